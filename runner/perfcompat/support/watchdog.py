"""Ends every process that carries a mark in its environment, once standard input is closed.

A Supervisor runs this as a process of its own and holds the other end of the pipe, so the readers
are ended even if the runner dies of SIGKILL. The mark also finds a descendant that has left its
process group. The arguments are the mark, and any directories to remove if the runner died.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress


def _kill_marked(mark: bytes) -> None:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environment:
            if mark in environment.read():
                os.kill(int(pid), signal.SIGKILL)


def main(mark: str, *scratch: str) -> None:
    # A Supervisor that closes in good order says so, and its owner then cleans up.
    runner_died = not sys.stdin.buffer.read()
    _kill_marked(mark.encode())
    if runner_died:
        for directory in scratch:
            shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
