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
Print a recording as text: one line of JSON for the header and for each
perf_event_attr, feature and record. perfcompat-gen --assemble turns that text
back into a recording, so you can search a recording or edit it:

    perfcompat dump perf.data | jq -c 'select(.name != "MMAP2")' |
        perfcompat-gen --assemble - -o edited.data

The lines come in file order, and compressed records are unpacked. A damaged
file is printed as far as it can be read, and the damage is described on
standard error. For more options, use perfcompat-check --dump.

Exit status:
  0  the file is intact
  1  the file is damaged or is not a recording
  2  an error, such as a file that cannot be opened
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="a recording (file or directory) or a jitdump, or - for standard input",
    )


def run(arguments: argparse.Namespace) -> NoReturn:
    checker = program("perfcompat-check")
    hand_over(checker, [checker.name, "--dump", as_operand(arguments.path)], os.environ)
