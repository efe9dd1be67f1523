"""Has help2man and argparse-manpage make the man pages from each program's own help."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from perfcompat.support.locations import PACKAGE, program

PURPOSES = {
    "perfcompat": "the compatibility matrix and conformance suite for perf.data",
    "perfcompat-gen": "write a perf.data recording in any variant of the format",
    "perfcompat-check": "replay a perf.data recording as each perf release would",
}
FURTHER_SECTIONS = r""".SH ENVIRONMENT
.TP
.B PERFCOMPAT_BUILD_FLAGS
variables for make, when perf is built for a reader such as git:HEAD
.TP
.B PERFCOMPAT_MIRROR
the Debian mirror that readers are fetched from
.SH FILES
.TP
.I $XDG_CACHE_HOME/perfcompat
the readers that were fetched or built; by default under ~/.cache
"""
SEE_ALSO = """.SH SEE ALSO
perfcompat(1), perfcompat-gen(1), perfcompat-check(1), and the manual in share/doc/perfcompat.
"""


def _output_of(argv: Sequence[str | Path]) -> str:
    # A fixed width and date keep the pages the same from one run to the next.
    fixed = {"COLUMNS": "100", "SOURCE_DATE_EPOCH": "1798329600", "PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.check_output(argv, text=True, env=os.environ | fixed)


def _of_the_command() -> str:
    page = _output_of(["argparse-manpage", "--module=perfcompat.cli", "--function=make_parser"])
    # argparse-manpage 1.2 has no option for the line that whatis(1) shows.
    name = ".SH NAME\nperfcompat"
    return page.replace(name, rf"{name} \- {PURPOSES['perfcompat']}", 1) + FURTHER_SECTIONS


def render() -> dict[str, str]:
    pages = {"perfcompat": _of_the_command()}
    for name in ("perfcompat-gen", "perfcompat-check"):
        pages[name] = _output_of(["help2man", "--no-info", "--name", PURPOSES[name], program(name)])
    return {name: page + SEE_ALSO for name, page in pages.items()}
