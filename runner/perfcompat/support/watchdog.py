"""The process that cleans up after the runner, even if the runner dies of SIGKILL.

The runner holds the other end of standard input, so the end of that input is the runner's end. The
watchdog then kills the runner's descendants and removes its scratch directories. It knows the
descendants by a mark in their environment, which also finds one whose parent is gone, and by the
process groups that it is told of, which find one that has cleared its environment.

This file runs as a script, and so imports nothing of perfcompat. cleanup.py is the runner's side.
"""

import os
import select
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

# A message is one of these bytes and a NUL. The first two have a subject in between, which is the
# absolute path of a directory or the number of a process group.
WATCH, FORGET, STOPPING, FINISHED = b"+", b"-", b"!", b"."
PAUSE_SECONDS = 0.02
# A process that is stuck in the kernel does not die, and is waited for only this long.
PATIENCE_SECONDS = 5


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _kill_once(mark: str) -> bool:
    found = False
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environment:
            if mark.encode() in environment.read():
                os.kill(int(pid), signal.SIGKILL)
                found = True
    return found


def kill_marked(mark: str) -> None:
    """Returns when they are gone, with any that they forked meanwhile."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while _kill_once(mark) and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)


def remove_tree(directory: str) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    # What is left lies in directories that may not be written, as an archive can hold.
    for parent, names, _ in os.walk(directory):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(directory, ignore_errors=True)


def _messages(alarm: int) -> Iterator[bytes]:
    """Once the runner is stopping, there is an empty one for each pause."""
    rest, timeout = b"", None
    while True:
        sources = [sys.stdin.fileno()] if timeout else [sys.stdin.fileno(), alarm]
        ready = select.select(sources, [], [], timeout)[0]
        if alarm in ready:
            timeout = PAUSE_SECONDS
            yield STOPPING
        elif not ready:
            yield b""
        elif piece := os.read(sys.stdin.fileno(), 1 << 16):
            *whole, rest = (rest + piece).split(b"\0")
            if STOPPING in whole:
                timeout = PAUSE_SECONDS
            yield from whole
        else:
            return


def main(mark: str, alarm: int) -> None:
    """The descriptor `alarm` becomes readable when the runner gets a terminating signal."""
    # A service manager signals every process of a job, and this one must be the last to go.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    directories: set[str] = set()
    groups: set[str] = set()
    is_stopping = False
    for message in _messages(alarm):
        kind, subject = message[:1], os.fsdecode(message[1:])
        watched = groups if subject.isdigit() else directories
        is_stopping |= kind == STOPPING
        if kind == WATCH:
            watched.add(subject)
        elif kind == FORGET:
            # A child that has yet to be killed can make a directory again.
            if watched is groups or not is_stopping:
                watched.discard(subject)
        elif is_stopping:
            _kill_once(mark)
        elif kind == FINISHED:
            # What a finished run leaves is meant to stay, such as ssh's shared connection.
            break
    else:
        for group in groups:
            kill_group(int(group))
        kill_marked(mark)
        # A process shows no environment while it is inside execve().
        time.sleep(PAUSE_SECONDS)
        kill_marked(mark)
    for directory in directories:
        remove_tree(directory)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
