"""perfcompat reduce: make a small recording, without private data, that fails like the input.

It also writes the text form of that recording, so that the user can read everything that they would
send, and a case file.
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
from perfcompat.explaining.trial import reading_probes, what_happened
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
Shrink a recording that a reader fails on, and remove its private data, so
that you can attach it to a bug report.

    perfcompat reduce perf.data --reader perf-6.12 -o small.data

On the small file, the reader must have the same outcome and exit status as on
the input, and print the same messages apart from numbers and paths. If the
input is cut short, unfinished or corrupt, the small file is damaged in the
same way, and the "args" in the case file say how.

Only the fields that describe the file's layout, such as sample_type, keep
their values. Every other value is removed or replaced:
  - A number, such as an address, a pid or a time, becomes its rank among the
    file's numbers, so that ids still match and times keep their order.
  - A string or a build id becomes letters from a to f, of the same length.
  - Stack dumps, raw data, traces and unknown bytes become zeros or letters.
If the failure depends on a private value, reduce names the field and stops,
unless you allow that field with --keep.

Before you send the file, read OUT.jsonl, which shows everything in it as
text. A maintainer can run it with: perfcompat matrix --cases OUT.toml

After five minutes the search stops with the smallest file found so far. It
needs room in TMPDIR for up to five times the input's uncompressed size.
reduce does not reduce a jitdump or a kcore_dir.

Exit status:
  0  the small file was written
  1  nothing was written: no reader fails, the failure needs a private value,
     or no small file fails in the same way (as when the size is the cause)
  2  an error, such as an input that is not a recording
"""

# A reader that takes longer than this to read a few kilobytes is considered hung.
HANG_SECONDS = 2


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="a recording (file or directory). A pipe, or - for standard input, is first copied "
        "to TMPDIR",
    )
    parser.add_argument(
        "--reader",
        action="append",
        required=True,
        metavar="R",
        help=f"{options.READER_HELP}. It must fail on the input. If you give a second --reader, it "
        "too must behave as it did on the input, so the small file still shows how the two differ",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="the small recording; its text form goes to OUT.jsonl, and a case file to OUT.toml",
    )
    parser.add_argument(
        "--command",
        choices=list(PROBES),
        metavar="NAME",
        help="the perf command that fails, named as for matrix --command (default: try script, "
        "then report)",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="FIELD",
        help="keep the values of this private field, such as SAMPLE.raw.rest, if the failure "
        "depends on them; can be repeated",
    )
    options.add_timeout_option(parser)


class _Progress:
    """Prints each stage on standard error. A terminal also shows how many files have been tried."""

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
    command = f" (command {cell.command})" if info.kind == "perf" else ""
    result = what_happened(cell) if fails(cell) else "read the file"
    message = next(iter(complaints(cell)), "") if quotes and fails(cell) else ""
    return ": ".join(filter(None, [f"{info.label}{command} {result}", message]))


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
    """The behaviours are observed on the reduced file, so they leak nothing from the input."""
    readers, progress = resolve_all(arguments.reader), _Progress()
    engine = open_engine(arguments.timeout)
    report = programs.check(path, "--every-command")
    if report["file"]["state"] == "not-perf":
        raise PerfcompatError(
            f"{quote(arguments.path)} is not a perf.data recording; run 'perfcompat explain' to "
            "see what it is"
        )
    with progress.stage(f"Running {listed(each.info.label for each in readers)} on the recording"):
        commands = [arguments.command] if arguments.command else reading_probes(report)
        behaviours = observe(engine, from_recording(path, engine.work), readers, commands)
    if not any(fails(each.cell) for each in behaviours):
        labels = listed(each.info.label for each in readers)
        raise RefusedError(f"{labels} can read the recording, so there is no failure to reproduce")
    if any(each.cell.outcome == "hung" for each in behaviours):
        engine = open_engine(arguments.timeout or HANG_SECONDS)
    reduction = Reduction(engine, report["file"], behaviours, progress.count_trial)
    with progress.stage("Looking for the records that cause the failure"):
        programs.dump_to(path, engine.work / "dump.jsonl")
        lines = reduction.thin(thinning.survey(engine.work / "dump.jsonl"))
    with progress.stage(
        f"Replacing private values and shrinking {count(len(lines), 'line')} of text"
    ):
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
            raise PerfcompatError(
                f"the output is a directory, so it cannot replace {output}; choose another name"
            )
        write_whole(text, programs.text_form(reduced.lines))
        write_whole(case, _case_file(reduced, behaviours, text.name))
        copy_recording(reduced.file.path, output)
    size = sum(part.stat().st_size for part in parts_of(output))
    kept = f", except {listed(reduced.kept)}, which you allowed" if reduced.kept else ""
    say(
        f"Wrote {quote(arguments.output)} ({size:,} bytes). It reproduces the failure:",
        *(f"  {_sentence(each, quotes=True)}" for each in behaviours),
        f"All private values were replaced or removed{kept}.",
        f"Before you send the file, read {quote(text)}, which shows everything in it as text.",
        f"To run it as a test case: perfcompat matrix --cases {quote(case)}",
    )
    return EXIT_OK
