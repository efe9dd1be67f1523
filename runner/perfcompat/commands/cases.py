"""perfcompat cases: list the cases."""

import argparse
import itertools

from ..errors import NOTHING_TO_REPORT
from ..reading import shell_command
from ..text import say
from . import common


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_case_options(parser)


def run(arguments: argparse.Namespace) -> int:
    for group, cases in itertools.groupby(common.chosen_cases(arguments), lambda case: case.group):
        say(group)
        for case in cases:
            say(f"  {case.id} ({', '.join(case.modes)})", f"      {case.about}")
            if case.arguments:
                say(f"      {shell_command(case.arguments)}")
    return NOTHING_TO_REPORT
