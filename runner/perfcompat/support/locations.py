"""Where the programs, the data and the cache are, in a checkout or an installed tree."""

import os
from pathlib import Path

from perfcompat.support.errors import PerfcompatError

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures"
MATRIX = ROOT / "matrix"
DEFAULT_OUT = Path("perfcompat-results")


def program(name: str) -> Path:
    chosen = os.environ.get("PERFCOMPAT_BIN")
    for directory in [Path(chosen)] if chosen else [ROOT / "build", ROOT.parents[1] / "bin"]:
        if (directory / name).is_file():
            return directory / name
    raise PerfcompatError(
        f"{name} was not found; run 'make', or set PERFCOMPAT_BIN to its directory"
    )


def reader_cache() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base).absolute() / "perfcompat" / "readers"
