"""Writes outputs so that they appear whole or not at all, and takes digests.

An output is made under a temporary name beside its destination, and then renamed into place.
"""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Gives an unused name beside `path`. Whatever is not renamed away from it is removed."""
    with ExitStack() as stack:
        try:
            scratch = scratch_directory(path.absolute().parent, ".perfcompat-draft.")
            directory = stack.enter_context(scratch)
        except OSError as error:
            raise PerfcompatError(f"cannot write {path}: {error.strerror}") from error
        yield directory / "draft"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for its turn. The kernel drops the lock when its holder dies, so it is never stale."""
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def keep_newest(paths: Iterable[Path], most: int) -> None:
    """Bounds a cache, by removing the files or directories that were changed longest ago."""
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns)[most:]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def link_target(path: Path) -> Path:
    """An output that is a symbolic link is written through, and not replaced."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise PerfcompatError(f"cannot write {path}: {error.strerror}") from error
    return Path(os.path.realpath(path))


def write_whole(path: Path, text: str) -> None:
    try:
        # Something like /dev/stdout or a FIFO must be written to, and not replaced.
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8")
            return
        path = link_target(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(path) as draft:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise PerfcompatError(f"cannot write {path}: {error.strerror}") from error


def copy_recording(source: Path, target: Path) -> None:
    """Copies a file or a directory recording, with its permissions."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(target) as draft:
        if source.is_dir():
            shutil.copytree(source, draft)
            draft.chmod(draft.stat().st_mode | 0o700)
            shutil.rmtree(target, ignore_errors=True)
        else:
            shutil.copy(source, draft)
        draft.replace(target)


def parts_of(path: Path) -> list[Path]:
    """The files of a directory recording in name order, or else the one file."""
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.is_file())
    return [path]


def short_digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def digest(path: Path) -> str:
    # Imported here because it loads OpenSSL, which would put convert over its memory budget.
    import hashlib

    sha = hashlib.sha256()
    for part in parts_of(path):
        with part.open("rb") as stream:
            while chunk := stream.read(1 << 20):
                sha.update(chunk)
    return sha.hexdigest()
