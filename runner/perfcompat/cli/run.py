"""perfcompat run: start a reader with the environment and the limit on memory that cells have."""

import argparse
import os
import resource
from pathlib import Path

from perfcompat.cli import options
from perfcompat.readers.parser import ParserReader
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import pinned_environment
from perfcompat.readers.registry import resolve
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.handover import hand_over
from perfcompat.support.process import MIB, forbid_core_dumps


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reader", metavar="R", help=options.READER_HELP)
    parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="ARGUMENT", help="the reader's own arguments"
    )


def _argv_and_memory(name: str) -> tuple[tuple[str, ...], int]:
    is_program = os.path.isfile(name) and os.access(name, os.X_OK)
    if is_program and not name.lower().endswith(".toml"):
        return (os.path.abspath(name),), 0
    reader = resolve(name)
    if isinstance(reader, PerfReader):
        return reader.argv, 0
    if isinstance(reader, ParserReader):
        return reader.argv, reader.limits.memory_mb
    raise PerfcompatError(
        f"{name} is no program; 'perfcompat check --as {reader.info.version} FILE' replays it"
    )


def run(arguments: argparse.Namespace) -> int:
    argv, memory_mb = _argv_and_memory(arguments.reader)
    forbid_core_dumps()
    if memory_mb:
        resource.prlimit(0, resource.RLIMIT_AS, (memory_mb * MIB, memory_mb * MIB))
    hand_over(argv[0], [*argv, *arguments.words], pinned_environment(Path.cwd()))
