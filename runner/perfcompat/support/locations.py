"""Where the programs, the data and the cache are.

ROOT is the top of a checkout, or PREFIX/share/perfcompat in an installed tree. The programs are in
build/ in the first case and in PREFIX/bin in the second, unless PERFCOMPAT_BIN says otherwise.
"""

import os
from pathlib import Path

from perfcompat.support.errors import PerfcompatError

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures"
MATRIX = ROOT / "matrix"
SHIPPED_READERS = MATRIX / "readers"
DEFAULT_OUT = Path("perfcompat-results")


def program(name: str) -> Path:
    if chosen := os.environ.get("PERFCOMPAT_BIN"):
        directories = [Path(chosen)]
    else:
        directories = [ROOT / "build", ROOT.parents[1] / "bin"]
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
