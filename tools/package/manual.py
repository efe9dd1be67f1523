"""Writes the pages that are installed but not committed, into the directory that is named.

help2man and argparse-manpage make the man pages from each program's own help. The two Markdown
pages have every cell of the recorded results.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from perfcompat.results.stored import load_results
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.locations import MATRIX, PACKAGE, program
from perfcompat.views.pages import markdown

RESULTS = {"all-results.md": "results.json", "optional-readers.md": "optional-results.json"}
PURPOSES = {
    "perfcompat": "the compatibility matrix and conformance suite for perf.data",
    "perfcompat-gen": "write a perf.data recording in any variant of the format",
    "perfcompat-check": "replay a perf.data recording as each perf release would",
}
FURTHER_SECTIONS = r""".SH ENVIRONMENT
.TP
.B PERFCOMPAT_BUILD_FLAGS
extra variables for make, such as DEBUG=0, used when perf is built for a reader such as git:HEAD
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
    if not shutil.which(argv[0]):
        raise PerfcompatError(f"the man pages need {argv[0]}; run 'make setup', or install it")
    # argparse-manpage imports the runner with the system's Python, which may lack its libraries.
    path = f"{PACKAGE.parent}:{sysconfig.get_path('purelib')}"
    fixed = {"COLUMNS": "100", "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output(argv, text=True, env=os.environ | fixed)


def _of_the_command() -> str:
    page = _output_of(["argparse-manpage", "--module=perfcompat.cli", "--function=make_parser"])
    # argparse-manpage 1.2 has no option for the line that whatis(1) shows.
    name = ".SH NAME\nperfcompat"
    return page.replace(name, rf"{name} \- {PURPOSES['perfcompat']}", 1) + FURTHER_SECTIONS


def main(out: Path) -> None:
    pages = {"perfcompat": _of_the_command()}
    for name in ("perfcompat-gen", "perfcompat-check"):
        pages[name] = _output_of(["help2man", "--no-info", "--name", PURPOSES[name], program(name)])
    for name, page in pages.items():
        write_whole(out / f"{name}.1", page + SEE_ALSO)
    for name, results in RESULTS.items():
        write_whole(out / name, markdown(load_results(MATRIX / results)))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except PerfcompatError as error:
        sys.exit(f"perfcompat: {error}")
