"""The perfcompat command: its table of subcommands, its signals and its exit status.

Each subcommand is the module of that name in this package. It has `configure(parser)` to add its
options, and `run(arguments)`, which returns the exit status. Its `DETAILS` are the paragraphs that
--help and the man page print above the options.
"""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from types import FrameType

from perfcompat import programs
from perfcompat.support import cleanup
from perfcompat.support.errors import EXIT_ERROR, EXIT_OK, PerfcompatError
from perfcompat.support.handover import hand_over
from perfcompat.support.locations import PACKAGE, ROOT, program
from perfcompat.support.text import printable

COMMANDS = {
    "matrix": "run every test case through every reader, and report each reader's faults",
    "diff": "compare two builds of perf (or two readers, or saved results) and list the changes",
    "gate": "fail if a reader breaks the rules or differs from its baseline; for CI",
    "verify": "check the models of perf against real perf releases, on your recordings",
    "corpus": "export the test files with their expected contents, to test a parser elsewhere",
    "readers": "list the available readers, or download or build perf releases and parsers",
    "cases": "list the test cases",
    "show": "describe one known fault or test case, or print a test or a bug report for it",
    "run": "run a reader by hand, in the same environment as the tests use",
    "render": "print saved results, and write them as HTML and Markdown pages",
    "explain": "say whether your perf can read a recording and, if not, why and what to do",
    "convert": "rewrite a recording so that a given perf release can read it",
    "reduce": "make a small copy of a failing recording, without private data, for a bug report",
    "dump": "print a recording as JSON lines, from which 'gen --assemble' can rebuild it",
}
QUESTIONS = {
    "--version": ("the version", lambda: f"perfcompat {programs.version()}"),
    "--python-path": (
        "the directory from which pytest can load the plugin",
        lambda: PACKAGE.parent,
    ),
    "--data-path": ("the directory that holds fixtures/ and matrix/", lambda: ROOT),
}
PROGRAMS = {
    "gen": ("perfcompat-gen", "writes synthetic recordings"),
    "check": ("perfcompat-check", "validates a recording and predicts how each perf reads it"),
}


class Stopped(KeyboardInterrupt):
    """A terminating signal, as an exception, so that everything is cleaned up on the way out."""


def _stop(number: int, _frame: FrameType | None) -> None:
    cleanup.stop_children()
    raise Stopped(number)


def _die_of(number: int) -> None:
    """Dying of the signal itself tells the calling shell that the command was interrupted."""
    signal.signal(number, signal.SIG_DFL)
    cleanup.finish()
    # After a hangup there is no terminal to write to.
    with suppress(OSError):
        print("perfcompat: interrupted", file=sys.stderr)
    signal.raise_signal(number)


def _unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python ignores a Stopped raised in a finalizer. The children are dead by then, so exit."""
    if isinstance(unraisable.exc_value, Stopped):
        _die_of(unraisable.exc_value.args[0])
    sys.__unraisablehook__(unraisable)


def make_parser(chosen: Container[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="perfcompat",
        description="Test how perf releases and other parsers (the readers) handle perf.data "
        "files. 'perfcompat COMMAND --help' describes a command.",
        epilog="Exit status: 0 if there is nothing to report, 1 if a problem was found, 2 if the "
        "command could not do its job.",
    )
    for option, (what, answer) in QUESTIONS.items():
        parser.add_argument(
            option, dest="answer", action="store_const", const=answer, help=f"print {what}"
        )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        # Only the chosen command is imported, which keeps convert within its memory budget.
        if name in chosen:
            module = importlib.import_module(f"perfcompat.cli.{name}")
            command.description = module.DETAILS
            command.set_defaults(run=module.run)
            module.configure(command)
    for name, (target, purpose) in PROGRAMS.items():
        commands.add_parser(name, help=f"run {target}, which {purpose}")
    return parser


def _dispatch(argv: Sequence[str]) -> int:
    if argv and argv[0] in PROGRAMS:
        path = program(PROGRAMS[argv[0]][0])
        hand_over(path, [path.name, *argv[1:]], os.environ)
    cleanup.adopt_all_children()
    parser = make_parser(argv[:1])
    arguments, rest = parser.parse_known_args(argv)
    # argparse cannot take a list of operands that follows an option, as in `fetch --refresh NAME`.
    if "names" in arguments and not any(word.startswith("-") for word in rest):
        arguments.names = [*arguments.names, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if arguments.answer:
        print(arguments.answer())
        return EXIT_OK
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return EXIT_ERROR
    status: int = arguments.run(arguments)
    sys.stdout.flush()
    return status


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    sys.unraisablehook = _unraisable
    # A run keeps every file's expected values in memory. By default, the garbage collector would
    # scan them over and over.
    gc.set_threshold(100_000)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # A signal that the caller ignores, as nohup does SIGHUP, stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        return _dispatch(sys.argv[1:])
    except Stopped as stopped:
        _die_of(stopped.args[0])
    except BrokenPipeError:
        # Otherwise Python reports the broken pipe again when it flushes stdout on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except PerfcompatError as error:
        print(printable(f"perfcompat: {error}"), file=sys.stderr)
    except MemoryError:
        print("perfcompat: out of memory", file=sys.stderr)
    except OSError as error:
        print(
            printable(f"perfcompat: {error.filename or 'error'}: {error.strerror}"), file=sys.stderr
        )
    return EXIT_ERROR


def generator_main() -> int:
    """The perfcompat-gen entry point of a wheel, where the C program is inside the package."""
    sys.argv.insert(1, "gen")
    return main()


def checker_main() -> int:
    """Likewise for perfcompat-check."""
    sys.argv.insert(1, "check")
    return main()
