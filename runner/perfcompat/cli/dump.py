"""perfcompat dump: print a recording in the text form.

The checker takes over the process, so that the text streams and a closed pipe ends it at once.
"""

import argparse
import os
from typing import NoReturn

from perfcompat.support.handover import hand_over
from perfcompat.support.locations import program
from perfcompat.support.text import as_operand

DETAILS = """\
Print a recording as lines of JSON, which perfcompat-gen --assemble turns back.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a recording or jitdump, or - for standard input"
    )


def run(arguments: argparse.Namespace) -> NoReturn:
    checker = program("perfcompat-check")
    hand_over(checker, [checker.name, "--dump", as_operand(arguments.path)], os.environ)
