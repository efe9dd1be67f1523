"""Makes an input that can be read only once, such as a pipe, into one that can be read again."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError

STANDARD_INPUT = "-"
# These name a descriptor of this process, so to a child they mean something else or nothing.
_OWN_DESCRIPTORS = ("/dev/stdin", "/dev/fd", "/proc/self/fd")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `rereadable` has to make a copy of it."""
    if os.fspath(path) == STANDARD_INPUT or Path(path).is_fifo():
        return True
    absolute = Path(os.path.abspath(path))
    return any(absolute.is_relative_to(place) for place in _OWN_DESCRIPTORS)


def _copy(path: str | os.PathLike[str], copy: Path) -> None:
    # Copies of this copy get its permissions, and perf keeps a recording private.
    copy.touch(mode=0o600)
    name = 0 if os.fspath(path) == STANDARD_INPUT else path
    # A buffered read goes on waiting for more, even though a signal came between two of its pieces.
    with copy.open("wb") as target, open(name, "rb", buffering=0, closefd=name != 0) as source:
        shutil.copyfileobj(source, target)


@contextmanager
def rereadable(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a path to the same bytes that can be opened many times, and by child processes.

    "-", a FIFO or /dev/fd/N is copied to a temporary file, which is removed afterwards. Any other
    path is given back as it is, even if nothing is there.
    """
    if not is_stream(path):
        yield Path(path)
        return
    with scratch_directory() as directory:
        copy = Path(directory, "stdin" if os.fspath(path) == STANDARD_INPUT else Path(path).name)
        try:
            _copy(path, copy)
        except OSError as error:
            raise PerfcompatError(
                f"cannot copy {path} to {directory.parent}: {error.strerror}"
            ) from error
        yield copy
