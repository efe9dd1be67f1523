"""Runs perfcompat-gen and perfcompat-check, and returns the JSON that they print.

All knowledge of the wire format is in those two C programs. No Python code reads a recording.
"""

import functools
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from perfcompat.support.errors import EXIT_FINDINGS, PerfcompatError
from perfcompat.support.locations import program
from perfcompat.support.text import as_operand, series_of

Word = str | os.PathLike[str]
# One line of the text form.
Line = dict[str, Any]
# What a program prints with --json, or a part of that.
Report = dict[str, Any]
# This variable lists history rows, separated by commas. The programs then act as if they had no
# layout for the types that those rows introduced.
WITHOUT_ROWS = "PERFCOMPAT_WITHOUT_ROWS"
# By default the programs print an integer above 2^53 as a string, so that jq does not round it.
_EXACT = {"PERFCOMPAT_EXACT_NUMBERS": "1"}


class RefusedError(PerfcompatError):
    """The generator refused, because samples would be lost or the source is not a recording."""


def _call(name: str, arguments: Sequence[Word], piped: bytes | None = None) -> Report:
    # Only the main thread lets a program show progress. Programs started by the workers would
    # draw over each other, and over the matrix's own progress bar.
    in_front = sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    terminal = [os.dup(sys.stderr.fileno())] if in_front else []
    environment = {**os.environ, **_EXACT, "PERFCOMPAT_PARENT": str(os.getpid())}
    if terminal:
        environment["PERFCOMPAT_PROGRESS_FD"] = str(terminal[0])
    with subprocess.Popen(
        [program(name), "--json", *arguments],
        stdin=None if piped is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=terminal,
        env=environment,
    ) as child:
        for descriptor in terminal:
            os.close(descriptor)
        try:
            stdout, stderr = child.communicate(piped)
        except KeyboardInterrupt:
            child.send_signal(signal.SIGTERM)
            child.wait()
            raise
    complaint = stderr.decode(errors="replace").strip().removeprefix(f"{name}: ")
    if child.returncode == EXIT_FINDINGS and not stdout:
        raise RefusedError(complaint)
    if not 0 <= child.returncode <= EXIT_FINDINGS or complaint:
        raise PerfcompatError(complaint or f"{name} exited with status {child.returncode}")
    return cast(Report, json.loads(stdout))


def generate(*arguments: Word) -> Report:
    return _call("perfcompat-gen", arguments)


def check(path: Word, *arguments: Word, models: Sequence[str] = (), piped: bool = False) -> Report:
    """Runs the checker. Without `models`, the only verdict is that of the reference model.

    `piped` sends the file through a real pipe. perf reads a pipe with different code than it uses
    for pipe data that is stored in a file.
    """
    # When a model is named, the checker treats a jitdump like any other file that is not perf.data.
    words = [f"--as={model}" for model in models or ["reference"]]
    operand = "-" if piped else as_operand(path)
    return _call(
        "perfcompat-check",
        [*words, *arguments, operand],
        Path(path).read_bytes() if piped else None,
    )


def check_jitdump(path: Word) -> Report | None:
    """The checker's report of a jitdump, or None if the file is not a jitdump."""
    file: Report = _call("perfcompat-check", [as_operand(path)])["file"]
    return file if file.get("format") == "jitdump" else None


def record_structs(perf: Path) -> list[Report]:
    """Each struct perf_record_* in that binary's debug information, if it has any."""
    return list(_call("perfcompat-structs", [perf])["structs"])


@contextmanager
def _dumping(
    path: Word, options: Sequence[str], out: int | IO[bytes]
) -> Iterator[IO[bytes] | None]:
    argv: list[Word] = [program("perfcompat-check"), "--dump", *options, as_operand(path)]
    with subprocess.Popen(
        argv, stdout=out, stderr=subprocess.PIPE, env=os.environ | _EXACT
    ) as child:
        assert child.stderr
        yield child.stdout
        complaint = child.stderr.read().decode(errors="replace").strip()
    if not 0 <= child.returncode <= EXIT_FINDINGS:
        raise PerfcompatError(
            complaint or f"perfcompat-check exited with status {child.returncode}"
        )


def dumped_lines(path: Word, *options: str, containing: bytes = b"") -> Generator[Line, None, None]:
    """Streams as much of the text form as can be read. Closing the generator ends the checker."""
    with _dumping(path, options, subprocess.PIPE) as lines:
        yield from (json.loads(line) for line in lines or () if containing in line)


def dump_to(path: Word, text: Path) -> None:
    with text.open("wb") as stream, _dumping(path, (), stream):
        pass


def dump(path: Word, *options: str) -> list[Line]:
    return list(dumped_lines(path, *options))


def text_form(lines: Sequence[Line]) -> str:
    """The text that `perfcompat-gen --assemble` reads."""
    return "".join(json.dumps(line) + "\n" for line in lines)


def read_listing(path: Path) -> tuple[list[Line], Line]:
    """The samples that the checker wrote with --samples-to, and the totals of its other lines."""
    samples: list[Line] = []
    totals: Line = {"cpus": None, "lost": 0, "gaps": 0, "tasks": []}
    for line in map(json.loads, path.read_bytes().splitlines()):
        if "task" in line:
            totals["tasks"].append(line["task"])
        elif "cpus" in line:
            totals["cpus"] = line["cpus"] if totals["cpus"] is None else totals["cpus"]
        elif counted := line.keys() & {"lost", "gaps"}:
            totals |= {name: totals[name] + line[name] for name in counted}
        else:
            samples.append(line)
    return samples, totals


@functools.cache
def history() -> Report:
    return _call("perfcompat-check", ["--history"])


@functools.cache
def layouts() -> Report:
    return _call("perfcompat-check", ["--layouts"])


@functools.cache
def described(kind: str) -> dict[str, Report]:
    """The format description's "records", "features", "structs" or "constants", by name."""
    return {each["name"]: each for each in layouts()[kind]}


def newest_series() -> str:
    return str(history()["series"][-1])


def checked_models() -> dict[str, str]:
    """Maps each series that was checked against a real perf to its model, such as "5.10,-zstd"."""
    builds = history()["checked"]
    return {series_of(each): ",".join([series_of(each), *each.split(",")[1:]]) for each in builds}


@functools.cache
def describe_model(model: str) -> Report:
    """The model's `checked` and `beyond_history` flags. An invalid name raises an error."""
    return dict(_call("perfcompat-check", ["--history", f"--as={model}"])["models"][0])


@functools.cache
def version() -> str:
    banner = subprocess.check_output([program("perfcompat-check"), "--version"], text=True)
    return banner.split()[-1]
