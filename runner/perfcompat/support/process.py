"""Runs programs that may hang, flood their output or leave children behind.

Each runs in a process group of its own, under a deadline and a limit on output. The whole group is
killed when the program ends.
"""

import os
import resource
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from perfcompat.support import cleanup
from perfcompat.support.watchdog import kill_group

CHUNK = 1 << 16
MIB = 1 << 20
# A program whose standard output goes to a sink may warn of every sample. This much is kept.
STDERR_BESIDE_SINK = 4 * MIB

# The words that run a script. A command that fails fails its whole pipeline.
SHELL = ("bash", "-o", "pipefail", "-c")

# Takes a program's standard output piece by piece, so that it is never held whole.
Sink = Callable[[bytes], object]


@dataclass(frozen=True)
class Limits:
    # The timeout. A run that exceeds it is `hung`.
    seconds: float = 20
    # The limit on a parser's address space, in MiB. By default there is none, as a program built
    # with ASan requires.
    memory_mb: int = 0
    # The limit on output, in MiB. A run that exceeds it is `hung`.
    output_mb: int = 16


@dataclass(frozen=True)
class ProcessResult:
    # The exit status, or minus the number of the signal that killed it.
    status: int
    stdout: bytes
    stderr: bytes
    # The limit for which it was stopped, if it was.
    exceeded: Literal["time", "output"] | None


class _Exchange:
    """Feeds a child's input and collects its output until it exits or passes a limit."""

    def __init__(
        self,
        child: subprocess.Popen[bytes],
        source: IO[bytes] | None,
        limits: Limits,
        sink: Sink | None,
    ) -> None:
        assert child.stdout and child.stderr
        self.child, self.source, self.limits = child, source, limits
        self.output = {child.stdout.fileno(): bytearray(), child.stderr.fileno(): bytearray()}
        self.stdout_fd, self.sink, self.received = child.stdout.fileno(), sink, 0
        self.unsent = b""
        self.selector = selectors.PollSelector()
        for fd in self.output:
            os.set_blocking(fd, False)
            self.selector.register(fd, selectors.EVENT_READ)
        if child.stdin:
            os.set_blocking(child.stdin.fileno(), False)
            self.selector.register(child.stdin, selectors.EVENT_WRITE)

    def _feed(self) -> None:
        assert self.source and self.child.stdin
        self.unsent = self.unsent or self.source.read(CHUNK)
        with suppress(BrokenPipeError):
            if self.unsent:
                self.unsent = self.unsent[os.write(self.child.stdin.fileno(), self.unsent) :]
                return
        self.selector.unregister(self.child.stdin)
        self.child.stdin.close()

    def _collect(self, fd: int) -> None:
        chunk = os.read(fd, CHUNK)
        self.received += len(chunk)
        if self.sink and fd == self.stdout_fd:
            self.sink(chunk)
        elif not self.sink or len(self.output[fd]) < STDERR_BESIDE_SINK:
            self.output[fd] += chunk
        if not chunk:
            self.selector.unregister(fd)

    def run(self) -> Literal["time", "output"] | None:
        deadline = time.monotonic() + self.limits.seconds
        exit_fd = os.pidfd_open(self.child.pid)
        self.selector.register(exit_fd, selectors.EVENT_READ)
        try:
            while (left := deadline - time.monotonic()) > 0:
                ready = [key.fd for key, _ in self.selector.select(min(left, 3600))]
                # Waiting for end of file will not do, as a descendant may hold the pipes open.
                # The run is over when the child has exited and nothing is left to read.
                # poll() looks at one descriptor after the other, so the child may have written
                # and exited in between. Only a second look shows that it has not.
                if ready == [exit_fd] and len(self.selector.select(0)) == 1:
                    return None
                for fd in ready:
                    if fd in self.output:
                        self._collect(fd)
                    elif fd != exit_fd:
                        self._feed()
                if self.received > self.limits.output_mb * MIB:
                    return "output"
            return "time"
        finally:
            os.close(exit_fd)


def forbid_core_dumps() -> None:
    """Some readers crash on some cases, and should not leave core dumps behind."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def _limited(argv: Sequence[str], limits: Limits) -> list[str]:
    """A shell sets the limits, since subprocess's preexec_fn is not safe among threads."""
    script = f"ulimit -f {limits.output_mb * MIB // 512}; "
    if limits.memory_mb:
        script += f"ulimit -v {limits.memory_mb * 1024}; "
    return ["/bin/sh", "-c", script + 'exec "$@"', "sh", *argv]


class Supervisor:
    """Owns the processes that it starts, and their descendants, and ends them all on `close`."""

    def __init__(self) -> None:
        self._family = cleanup.Family()
        self._groups: set[int] = set()
        self._lock = threading.Lock()
        self._closed = False

    def run(
        self,
        argv: Sequence[str],
        limits: Limits,
        *,
        cwd: Path,
        env: Mapping[str, str],
        stdin: Path | None = None,
        confine: bool = False,
        sink: Sink | None = None,
    ) -> ProcessResult:
        """Feeds the file `stdin` through a pipe. `confine` also limits memory and file sizes."""
        with ExitStack() as stack:
            source = stack.enter_context(stdin.open("rb")) if stdin else None
            child = stack.enter_context(
                subprocess.Popen(
                    _limited(argv, limits) if confine else argv,
                    cwd=cwd,
                    env={**env, **self._family.variables},
                    stdin=subprocess.PIPE if source else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
            )
            try:
                cleanup.watch(child.pid)
                with self._lock:
                    self._groups.add(child.pid)
                    if self._closed:
                        raise InterruptedError
                exchange = _Exchange(child, source, limits, sink)
                exceeded = exchange.run()
            finally:
                # The group is killed before the child is reaped, while its pid cannot be reused.
                with self._lock:
                    self._groups.discard(child.pid)
                    kill_group(child.pid)
                cleanup.forget(child.pid)
        # After a flood, only the beginning of the output is worth keeping.
        kept = CHUNK if exceeded == "output" else None
        stdout, stderr = (bytes(stream[:kept]) for stream in exchange.output.values())
        return ProcessResult(child.returncode, stdout, stderr, exceeded)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for group in self._groups:
                kill_group(group)
        self._family.kill()
