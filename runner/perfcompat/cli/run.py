"""perfcompat run: start a reader with the same environment and memory limit as in a test."""

import argparse
import os
import resource
import shlex
import tempfile
from pathlib import Path

from perfcompat.cli import options
from perfcompat.corpus.cases import SCENARIOS, load_cases
from perfcompat.readers.parser import ParserReader
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.perf.shell import EXIT_WITH_A_CRASH, install_launcher
from perfcompat.readers.reading import pinned_environment, pinned_variables
from perfcompat.readers.registry import resolve
from perfcompat.support.errors import EXIT_OK, PerfcompatError
from perfcompat.support.handover import hand_over
from perfcompat.support.process import MIB, forbid_core_dumps
from perfcompat.views.reproduce import Commands

DETAILS = """\
Run a reader by hand, in the same environment as perfcompat's tests.

  perfcompat run perf-6.12 report --stdio -i perf.data

The reader does not see your perf config, build-id cache, locale, time zone,
debuginfod servers or pager, and Rust backtraces are off. HOME is the current
directory. The variables in the reader's TOML file are set, and so is a
parser's memory limit. This can decide the outcome: after some failures, perf
returns whatever errno its start-up left behind.

There is no timeout, so put 'timeout 20' before a command that may hang.

Exit status: that of the reader, or 2 if it could not be started.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--env",
        action="store_true",
        help="do not run R, but print shell commands that make 'perf' mean R, as it does in a "
        "scenario; this leaves a directory .bin.* in the current directory",
    )
    parser.add_argument(
        "--setup",
        metavar="CASE",
        help="with --env, also print the commands that write the input files of this built-in "
        "scenario; they overwrite files such as perf.data, so run them in an empty directory",
    )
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
        f"{name} is a model, not a program. To see its prediction, run "
        f"'perfcompat check --as {reader.info.version} FILE'"
    )


def _setup_of(name: str) -> str:
    scenario = next((case.scenario for case in load_cases(SCENARIOS) if case.id == name), None)
    if not scenario:
        raise PerfcompatError(f"--setup: no scenario is named '{name}'; see 'perfcompat cases'")
    return Commands(is_local=True).setup(scenario.setup, scenario.here)


def _print_environment(name: str, case: str | None) -> int:
    reader, setup = resolve(name), _setup_of(case) if case else ""
    if not isinstance(reader, PerfReader):
        raise PerfcompatError(f"--env works only with a real perf, which {name} is not")
    directory = Path(tempfile.mkdtemp(prefix=".bin.", dir=Path.cwd()))
    variables = pinned_variables(Path.cwd()) | install_launcher(reader.executable, directory)
    print(f"set -o pipefail; {EXIT_WITH_A_CRASH}")
    print("export", *(f"{k}={shlex.quote(v)}" for k, v in variables.items()))
    if setup:
        print(setup)
    return EXIT_OK


def run(arguments: argparse.Namespace) -> int:
    if arguments.env:
        return _print_environment(arguments.reader, arguments.setup)
    if arguments.setup:
        raise PerfcompatError("--setup needs --env")
    return _start(arguments)


def _start(arguments: argparse.Namespace) -> int:
    argv, memory_mb = _argv_and_memory(arguments.reader)
    forbid_core_dumps()
    if memory_mb:
        resource.prlimit(0, resource.RLIMIT_AS, (memory_mb * MIB, memory_mb * MIB))
    hand_over(argv[0], [*argv, *arguments.words], pinned_environment(Path.cwd()))
