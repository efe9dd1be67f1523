"""perfcompat cases: list the cases."""

import argparse
import itertools

from perfcompat.cli import options
from perfcompat.corpus.scenarios import one_script
from perfcompat.readers.reading import shell_command
from perfcompat.support.errors import EXIT_OK
from perfcompat.support.text import say

DETAILS = """\
List the test cases, by group. Each entry has the case's id, the layouts in
which it is written (file, pipe or dir), and what it tests. Below that are the
perfcompat-gen options that write it or, for a scenario, its shell commands.

    perfcompat cases --case 'unknown-*'

Exit status: 0 on success, 2 if no case matches or a case file is invalid.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_case_options(parser)


def run(arguments: argparse.Namespace) -> int:
    for group, cases in itertools.groupby(options.chosen_cases(arguments), lambda case: case.group):
        say(group)
        for case in cases:
            say(f"  {case.id} ({', '.join(case.modes)})", f"      {case.about}")
            if case.scenario:
                say(*(f"      {n}: {one_script(own.run)}" for n, own in case.scenario.commands))
            if case.arguments:
                say(f"      {shell_command(case.arguments)}")
            if case.text and case.text.inline:
                say(*(f"      {line}" for line in case.text.inline.strip().splitlines()))
            elif case.text:
                say(f"      {shell_command([case.text.option, case.text.path.name])}")
    return EXIT_OK
