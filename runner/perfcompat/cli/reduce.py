"""perfcompat reduce: a small recording, without private data, that fails as the given one does.

Beside it go its text form, in which the user can read all that they would send, and a case file.
"""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tomlkit
from rich.console import Console

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.files import from_recording
from perfcompat.explaining.trial import reading_probes
from perfcompat.programs import RefusedError
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.registry import resolve_all
from perfcompat.reducing import thinning
from perfcompat.reducing.failure import Behaviour, complaints, fails, observe
from perfcompat.reducing.reduction import PrivateValueError, Reduced, Reduction
from perfcompat.run.engine import Engine
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import copy_recording, link_target, parts_of, write_whole
from perfcompat.support.inputs import rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import count, listed, printable, quote, say

DETAILS = """\
Make a small copy of a failing recording, without private data, for a bug report.
"""

# A reader that has not got through a few kilobytes by then has hung on them.
HANG_SECONDS = 2


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a recording, or - for standard input")
    parser.add_argument(
        "--reader",
        action="append",
        required=True,
        metavar="R",
        help=f"{options.READER_HELP}; give a second to keep the difference between the two",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="the new recording; its text goes to OUT.jsonl, and a case file to OUT.toml",
    )
    parser.add_argument(
        "--command",
        choices=list(PROBES),
        metavar="NAME",
        help="the perf command that fails, as in matrix --command (script, then report)",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="FIELD",
        help="keep the values of this private field if the failure needs them",
    )
    options.add_timeout_option(parser)


class _Progress:
    """Says each stage on standard error. A terminal also shows how many files have been tried."""

    def __init__(self) -> None:
        self._status = Console(stderr=True).status("")
        self._trials = 0

    @contextmanager
    def stage(self, words: str) -> Iterator[None]:
        print(printable(words), file=sys.stderr, flush=True)
        with self._status:
            yield

    def count_trial(self) -> None:
        self._trials += 1
        self._status.update(f"{count(self._trials, 'file')} tried")


def _sentence(behaviour: Behaviour, *, quotes: bool) -> str:
    cell, info = behaviour.cell, behaviour.reader.info
    command = f" ({cell.command})" if info.kind == "perf" else ""
    result = cell.summary if fails(cell) else "reads it"
    message = next(iter(complaints(cell)), "") if quotes and fails(cell) else ""
    return ": ".join(filter(None, [info.label + command, result, message]))


def _case_file(reduced: Reduced, behaviours: Sequence[Behaviour], text_name: str) -> str:
    case = {
        "id": f"reduced-{reduced.file.info.digest[:8]}",
        "about": "; ".join(_sentence(each, quotes=False) for each in behaviours) + ".",
        "text_file": text_name,
        "args": shlex.join(reduced.damage.arguments),
        "modes": [reduced.file.info.mode],
        "probes": sorted({each.cell.command for each in behaviours} & PROBES.keys()),
    }
    given = {key: value for key, value in case.items() if value}
    return tomlkit.dumps({"schema": 1, "title": "Reduced recordings", "case": [given]})


def _reduce(
    arguments: argparse.Namespace, path: Path, open_engine: Callable[[float | None], Engine]
) -> tuple[Reduced, list[Behaviour]]:
    """The behaviours are those on the reduced file, so they hold nothing of the input either."""
    readers, progress = resolve_all(arguments.reader), _Progress()
    engine = open_engine(arguments.timeout)
    report = programs.check(path, "--every-command")
    if report["file"]["state"] == "not-perf":
        raise PerfcompatError(
            f"{quote(arguments.path)} is not a recording; 'perfcompat explain' says what it is"
        )
    with progress.stage(f"Running {listed(each.info.label for each in readers)} on the recording"):
        commands = [arguments.command] if arguments.command else reading_probes(report)
        behaviours = observe(engine, from_recording(path, engine.work), readers, commands)
    if not any(fails(each.cell) for each in behaviours):
        raise RefusedError(
            f"it does not fail in {listed((each.info.label for each in readers), 'or')}"
        )
    if any(each.cell.outcome == "hung" for each in behaviours):
        engine = open_engine(arguments.timeout or HANG_SECONDS)
    reduction = Reduction(engine, report["file"], behaviours, progress.count_trial)
    with progress.stage("Looking for the records that matter"):
        programs.dump_to(path, engine.work / "dump.jsonl")
        lines = reduction.thin(thinning.survey(engine.work / "dump.jsonl"))
    with progress.stage(f"Replacing private values and shrinking {count(len(lines), 'line')}"):
        reduced = reduction.finish(lines, arguments.keep)
    return reduced, [Behaviour(b.reader, b.again(engine, reduced.file)) for b in behaviours]


def _refuse(refusal: RefusedError) -> int:
    reason = str(refusal)
    if isinstance(refusal, PrivateValueError):
        keep = " ".join(f"--keep {quote(name)}" for name in refusal.fields)
        reason = (
            f"the failure goes away when the private values of {reason} are replaced. If you are "
            f"willing to share them, add {keep}"
        )
    print(printable(f"perfcompat: nothing was written: {reason}"), file=sys.stderr)
    return EXIT_FINDINGS


def run(arguments: argparse.Namespace) -> int:
    output = link_target(arguments.output)
    text, case = (Path(f"{arguments.output}.{suffix}") for suffix in ("jsonl", "toml"))
    if str(arguments.output) == "-" or (output.exists() and not output.is_file()):
        raise PerfcompatError(f"-o {arguments.output}: expected the name of a new or regular file")
    if not output.parent.is_dir():
        raise PerfcompatError(f"-o {arguments.output}: there is no directory {output.parent}")
    spare_inputs([output, text, case], map(Path, [arguments.path, *arguments.reader]))
    with rereadable(arguments.path) as path, ExitStack() as engines:
        try:
            reduced, behaviours = _reduce(
                arguments, path, lambda seconds: engines.enter_context(Engine(seconds=seconds))
            )
        except RefusedError as refusal:
            return _refuse(refusal)
        if reduced.file.path.is_dir() and output.exists():
            raise PerfcompatError(f"{output} exists, and the output is a directory")
        write_whole(text, programs.text_form(reduced.lines))
        write_whole(case, _case_file(reduced, behaviours, text.name))
        copy_recording(reduced.file.path, output)
    size = sum(part.stat().st_size for part in parts_of(output))
    kept = f" but {listed(reduced.kept)}, which you have allowed" if reduced.kept else ""
    say(
        f"Wrote {quote(arguments.output)}, of {size:,} bytes. It fails as the input did:",
        *(f"  {_sentence(each, quotes=True)}" for each in behaviours),
        f"Every private value is replaced or gone{kept}.",
        f"{quote(text)} shows all that it holds, and {quote(case)} makes a case of it.",
    )
    return EXIT_OK
