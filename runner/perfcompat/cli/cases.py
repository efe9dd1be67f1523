"""perfcompat cases: list the cases."""

import argparse
import itertools

from perfcompat.cli import options as common
from perfcompat.readers.reading import shell_command
from perfcompat.support.errors import NOTHING_TO_REPORT
from perfcompat.support.text import say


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
