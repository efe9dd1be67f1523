"""Notices a full file system, on which a program fails through no fault of its own."""

import os
from pathlib import Path

from perfcompat.support.errors import PerfcompatError
from perfcompat.support.process import MIB, ProcessResult

# Readers run in parallel. By the time that one has failed for lack of space, the others may have
# freed theirs. So the check requires more free space than they could have been using.
SPARE_BYTES, SPARE_FILES, SPARE_OUTPUTS = 8 * MIB, 64, 4


def require_room(directory: Path, process: ProcessResult, written: Path) -> None:
    """Call it after a program has run in `directory`. `written` is its output, if it made one."""
    status = os.statvfs(directory)
    free = status.f_bavail * status.f_frsize
    needed = SPARE_BYTES + SPARE_OUTPUTS * (written.stat().st_size if written.is_file() else 0)
    # A file system that has no limit on blocks or on files gives a total of 0.
    if status.f_blocks and free < needed:
        problem = f"has only {free / MIB:.1f} MiB free"
    elif status.f_files and status.f_favail < SPARE_FILES:
        problem = "has run out of inodes"
    elif b"Disk quota exceeded" in process.stderr:
        problem = "has reached your quota"
    else:
        return
    raise PerfcompatError(
        f"the file system of TMPDIR {problem}, so the readers cannot be judged. Make room, or set "
        "TMPDIR to another directory"
    )
