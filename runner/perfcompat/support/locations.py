"""Where the programs, the data and the cache are.

ROOT holds fixtures/ and matrix/. It is the top of a checkout, PREFIX/share/perfcompat after `make
install`, or a directory inside the package when that came from a wheel. The C programs are in
build/, in PREFIX/bin and in ROOT/bin in those three cases, unless PERFCOMPAT_BIN says otherwise.
"""

import os
from pathlib import Path

from perfcompat.support.errors import PerfcompatError

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent
FIXTURES = ROOT / "fixtures"
MATRIX = ROOT / "matrix"
SHIPPED_READERS = MATRIX / "readers"
DEFAULT_OUT = Path("perfcompat-results")


def program(name: str) -> Path:
    if chosen := os.environ.get("PERFCOMPAT_BIN"):
        directories = [Path(chosen)]
    else:
        directories = [ROOT / "build", ROOT / "bin", ROOT.parent.parent / "bin"]
    for directory in directories:
        if (directory / name).is_file():
            return directory / name
    raise PerfcompatError(
        f"{name} was not found; run 'make', or set PERFCOMPAT_BIN to its directory"
    )


def cache_home() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base).absolute() / "perfcompat"


def reader_cache() -> Path:
    return cache_home() / "readers"
