"""Runs perfcompat-gen and perfcompat-check, and hands back the JSON that they print.

All knowledge of the wire format is in those two C programs. No Python code reads a recording.
"""

import functools
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from typing import Any, cast

from perfcompat.programs import wide_numbers
from perfcompat.programs.reports import CheckReport, GeneratorReport, History, Layouts, Verdict
from perfcompat.support.errors import EXIT_FINDINGS, PerfcompatError
from perfcompat.support.locations import program
from perfcompat.support.text import as_operand

Word = str | os.PathLike[str]
# One line of the text form.
Line = dict[str, Any]


class RefusedError(PerfcompatError):
    """The generator declined, since samples would be lost or the source is no recording."""


def _call(name: str, arguments: Sequence[Word], piped: bytes | None = None) -> object:
    # Only the main thread lets a program show progress. Programs started by the workers would
    # draw over each other, and over the matrix's own progress bar.
    in_front = sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    terminal = [os.dup(sys.stderr.fileno())] if in_front else []
    environment = {**os.environ, "PERFCOMPAT_PARENT": str(os.getpid())}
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
        raise PerfcompatError(complaint or f"{name} ended with status {child.returncode}")
    return json.loads(stdout)


def generate(*arguments: Word) -> GeneratorReport:
    return cast(GeneratorReport, _call("perfcompat-gen", arguments))


def check(
    path: Word, *arguments: Word, models: Sequence[str] = (), piped: bool = False
) -> CheckReport:
    """Without `models`, the one verdict is that of the reference model.

    `piped` gives the file through a real pipe, which perf reads with other code than a stored one.
    """
    words = [*(f"--as={model}" for model in models), *arguments, "-" if piped else as_operand(path)]
    content = None
    if piped:
        with open(path, "rb") as stream:
            content = stream.read()
    return cast(CheckReport, _call("perfcompat-check", words, content))


@functools.cache
def _places_of_numbers() -> wide_numbers.Places:
    return wide_numbers.places_of_numbers(layouts())


def _places_in(line: Line) -> frozenset[str]:
    places = _places_of_numbers()
    return places.get((line["kind"], line.get("name")), places[line["kind"], None])


def parse_line(text: str) -> Line:
    """A line as the programs print it, with an int for each decimal number, however large."""
    return cast(Line, wide_numbers.loads(text, _places_in))


def format_line(line: Line) -> str:
    return wide_numbers.dumps(line, _places_in(line))


def parse_text(text: bytes) -> list[Line]:
    return [parse_line(line.decode()) for line in text.splitlines()]


def dump(path: Word) -> list[Line]:
    """The text form of a recording. A damaged one is given as far as it goes."""
    done = subprocess.run(
        [program("perfcompat-check"), "--dump", as_operand(path)], capture_output=True, check=False
    )
    if not 0 <= done.returncode <= EXIT_FINDINGS:
        complaint = done.stderr.decode(errors="replace").strip().removeprefix("perfcompat-check: ")
        raise PerfcompatError(complaint or f"perfcompat-check ended with status {done.returncode}")
    return parse_text(done.stdout)


def dumped_lines(path: Word, containing: bytes) -> Generator[Line, None, None]:
    """Some lines of the text form, as they come. Closing the generator ends the checker."""
    argv: list[Word] = [program("perfcompat-check"), "--dump", as_operand(path)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        yield from (parse_line(line.decode()) for line in child.stdout if containing in line)
    if not 0 <= child.returncode <= EXIT_FINDINGS:
        raise PerfcompatError(f"perfcompat-check --dump ended with status {child.returncode}")


@functools.cache
def history() -> History:
    return cast(History, _call("perfcompat-check", ["--history"]))


@functools.cache
def layouts() -> Layouts:
    return cast(Layouts, _call("perfcompat-check", ["--layouts"]))


def newest_series() -> str:
    return history()["series"][-1]


@functools.cache
def describe_model(model: str) -> Verdict:
    """Replays an empty file, to learn `checked` and `beyond_history`. A bad name is an error."""
    return check(os.devnull, models=[model])["readers"][0]


@functools.cache
def version() -> str:
    banner = subprocess.check_output([program("perfcompat-check"), "--version"], text=True)
    return banner.split()[-1]
