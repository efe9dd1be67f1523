"""Calls the two C programs, which hold all knowledge of the format."""

import functools
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from perfcompat.support.errors import EXIT_FINDINGS, PerfcompatError
from perfcompat.support.locations import program
from perfcompat.support.text import as_operand

Json = dict[str, Any]
Word = str | os.PathLike[str]


class RefusedError(PerfcompatError):
    """The generator declined, since samples would be lost or the source is no recording."""


def _call(name: str, arguments: Sequence[Word]) -> Json:
    # Workers would draw over each other, and over the matrix's own progress bar.
    in_front = sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    terminal = [os.dup(sys.stderr.fileno())] if in_front else []
    with subprocess.Popen(
        [program(name), "--json", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=terminal,
        env={**os.environ, "PERFCOMPAT_PROGRESS_FD": str(terminal[0])} if terminal else None,
    ) as child:
        for descriptor in terminal:
            os.close(descriptor)
        try:
            stdout, stderr = child.communicate()
        except KeyboardInterrupt:
            child.send_signal(signal.SIGTERM)
            child.wait()
            raise
    complaint = stderr.decode(errors="replace").strip().removeprefix(f"{name}: ")
    if child.returncode == EXIT_FINDINGS and not stdout:
        raise RefusedError(complaint)
    if not 0 <= child.returncode <= EXIT_FINDINGS or complaint:
        raise PerfcompatError(complaint or f"{name} ended with status {child.returncode}")
    report: Json = json.loads(stdout)
    return report


def generate(*arguments: Word) -> Json:
    return _call("perfcompat-gen", arguments)


def check(path: Word, *arguments: Word, models: Sequence[str] = ()) -> Json:
    return _call(
        "perfcompat-check", [*(f"--as={model}" for model in models), *arguments, as_operand(path)]
    )


@functools.cache
def history() -> Json:
    return _call("perfcompat-check", ["--history"])


def newest_series() -> str:
    return str(history()["series"][-1])


@functools.cache
def describe_model(model: str) -> Json:
    """Raises PerfcompatError if the name is not a model's."""
    reader: Json = check(os.devnull, models=[model])["readers"][0]
    return reader


@functools.cache
def version() -> str:
    return subprocess.check_output([program("perfcompat-check"), "--version"], text=True).split()[
        -1
    ]


def read_listing(path: Path) -> list[Json]:
    lines: list[Json] = json.loads(b"[" + path.read_bytes().rstrip().replace(b"\n", b",") + b"]")
    return lines


def help_text(name: str) -> str:
    return subprocess.check_output([program(name), "--help"], text=True)
