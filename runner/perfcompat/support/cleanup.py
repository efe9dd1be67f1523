"""Scratch directories and child processes that do not outlive this process, however it ends.

One watchdog serves the whole process, and is started when it is first needed.
"""

import atexit
import functools
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from perfcompat.support import watchdog

MARK_VARIABLE = "PERFCOMPAT_RUN"
# Every mark that this process gives out begins with this.
_OWN_MARK = os.urandom(16).hex()
_starting = threading.Lock()
_watchdogs: list[subprocess.Popen[bytes]] = []


@functools.cache
def _alarm() -> tuple[int, int]:
    """The two ends of a pipe on which the watchdog hears of a signal."""
    return os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)


def _start() -> None:
    with _starting:
        if _watchdogs:
            return
        mark = f"{MARK_VARIABLE}={_OWN_MARK}"
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", watchdog.__file__, mark, str(_alarm()[0])],
            pass_fds=[_alarm()[0]],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # With a mark it would be killed along with the processes that it cleans up after.
            env={name: value for name, value in os.environ.items() if name != MARK_VARIABLE},
            start_new_session=True,
        )
        _watchdogs.append(process)


def _tell(kind: bytes, subject: Path | int | str = "") -> None:
    """One write to a pipe is atomic, so threads and signal handlers need no lock for this."""
    text = str(subject.absolute() if isinstance(subject, Path) else subject)
    for process in _watchdogs:
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(kind + os.fsencode(text) + b"\0")


def watch(subject: Path | int) -> None:
    """Has a directory removed or a process group killed if this process dies before `forget`."""
    _start()
    _tell(watchdog.WATCH, subject)


def forget(subject: Path | int) -> None:
    _tell(watchdog.FORGET, subject)


@contextmanager
def scratch_directory(parent: Path | None = None, prefix: str = "perfcompat.") -> Iterator[Path]:
    """Gives a new private directory, by default in TMPDIR. It is removed even after SIGKILL."""
    directory = Path(parent or tempfile.gettempdir(), prefix + os.urandom(6).hex()).absolute()
    # The watchdog hears of it before it exists, so that there is no moment at which a kill leaks.
    watch(directory)
    try:
        directory.mkdir(0o700)
    except OSError:
        forget(directory)
        raise
    try:
        yield directory
    finally:
        watchdog.remove_tree(str(directory))
        forget(directory)


class Family:
    """The processes that are started with `variables` in their environment, and their descendants.

    They are killed if this process is.
    """

    def __init__(self) -> None:
        _start()
        self.variables = {MARK_VARIABLE: f"{_OWN_MARK}.{os.urandom(8).hex()}"}

    def kill(self) -> None:
        watchdog.kill_marked(f"{MARK_VARIABLE}={self.variables[MARK_VARIABLE]}")


def adopt_all_children() -> None:
    """Marks every child that inherits the environment, and has them killed on any handled signal.

    Only the owner of the process calls this.
    """
    os.environ.update(Family().variables)
    # If a worker thread takes the signal, Python runs no handler until the main thread wakes. But
    # the main thread waits for the worker, and the worker for its child, so the watchdog must be
    # notified directly.
    signal.set_wakeup_fd(_alarm()[1])


def stop_children() -> None:
    """From now on every marked process is killed, so that no thread stays waiting for one."""
    _tell(watchdog.STOPPING)


@atexit.register
def finish() -> None:
    """Ends the watchdog, and waits until it has cleaned up."""
    _tell(watchdog.FINISHED)
    while _watchdogs:
        _watchdogs.pop().communicate()
