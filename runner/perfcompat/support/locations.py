"""Where the programs, the data and the cache are.

ROOT holds fixtures/, matrix/, docs/format/ and, in build/, the C programs or links to them. It is
the top of a checkout, PREFIX/share/perfcompat after `make install`, or a directory inside a wheel's
package.
"""

import os
from pathlib import Path

from perfcompat.support.errors import PerfcompatError

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent
FIXTURES = ROOT / "fixtures"
MATRIX = ROOT / "matrix"
SPECIFICATION = ROOT / "docs" / "format"
SHIPPED_READERS = MATRIX / "readers"
DEFAULT_OUT = Path("perfcompat-results")


def program(name: str) -> Path:
    path = Path(os.environ.get("PERFCOMPAT_BIN") or ROOT / "build", name)
    if path.is_file():
        return path
    raise PerfcompatError(
        f"{name} was not found; run 'make', or set PERFCOMPAT_BIN to its directory"
    )


def search_path() -> str:
    """PATH for a shell that is to find the C programs."""
    own = program("perfcompat-gen").absolute().parent
    return f"{own}{os.pathsep}{os.environ.get('PATH', os.defpath)}"


def cache_home() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base).absolute() / "perfcompat"


def reader_cache() -> Path:
    return cache_home() / "readers"


def boot_id() -> bytes:
    return Path("/proc/sys/kernel/random/boot_id").read_bytes()
