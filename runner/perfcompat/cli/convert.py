"""perfcompat convert: rewrite a recording so that a given perf release reads it.

The generator does the rewriting. Its output is put in place only after the model of that release
has read it, and has found the input's values in it. If the target is a program, that program must
read it too. converting.py lists what is changed for which target.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from perfcompat.converting import Converted, convert
from perfcompat.explaining.description import has_records
from perfcompat.programs import RefusedError
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import draft_of, link_target
from perfcompat.support.inputs import STANDARD_INPUT, is_stream, rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import count, printable, quote, say, series_of

DETAILS = """\
Rewrite a recording so that a given perf release, the target, can read it.

    perfcompat convert perf.data --for 5.10 -o old.data

convert changes whatever the target would refuse or misread, and lists every
change. For an older perf it trims perf_event_attr, decompresses, and drops
records and features that the target does not know. For a newer perf it pads
unaligned records and drops invalid features. From a damaged recording it
keeps every intact record. It merges a directory into one file, unless there
is a kcore_dir. The output gets the input's permissions, and the input is
never changed.

convert refuses to lose or alter a value unless you pass --allow-loss. It then
marks each such change with "LOSS:". These count as losses:
  - a sample field that the target does not know, unless it is always zero
    (of a weight_struct, the first weight is kept);
  - a record of a type that no release knows, since it may hold samples;
  - damage in the middle of the file, or a missing data.N file;
  - a tracepoint whose format is missing (see --formats-from);
  - a kcore_dir that the output cannot hold, since perf would then take kernel
    symbols from the machine that it runs on;
  - a bug in the target that no conversion avoids. For example, from 6.2 on
    perf stat report adds up the intervals.

Before it keeps the output, convert checks that perfcompat's model of the
target reads it, and finds the input's values in it. Data that no model
covers, such as an Arm SPE trace, is copied and compared with the input, and
convert says that it does not know whether the target reads it. It also says
so if the model has never been checked against a real perf.

If --for names a binary, convert first runs it on small test files for a few
seconds to find which release it behaves like, since a distribution's "5.14"
may read like 6.12. That binary must then read the output.

Exit status:
  0  the output was written
  1  the conversion was refused, and nothing was written
  2  an error, such as a bad option or a full disk
"""

# A --for value that begins with one of these, or is a path, names a program and not a model.
PROGRAM_NAMES = ("perf", "git:")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="a recording (file or directory). A pipe, or - for standard input, is first copied "
        "to TMPDIR",
    )
    parser.add_argument(
        "--for",
        dest="model",
        required=True,
        metavar="MODEL",
        help="the target: a release such as 6.12, or 5.10,-zstd for one built without zstd; or a "
        "binary such as ./perf, or perf for the one on PATH",
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="OUT", help="the new recording"
    )
    parser.add_argument(
        "--mode",
        choices=["file", "pipe", "dir"],
        help="the form of the output (default: file, except that pipe data stays pipe data if the "
        "target reads it correctly, and a directory with a kcore_dir stays a directory)",
    )
    parser.add_argument(
        "--compress",
        choices=["none", "auto"],
        help="auto compresses as the target's perf record -z would (default: keep the input's "
        "compression if the target can read it)",
    )
    parser.add_argument(
        "--formats-from",
        metavar="PATH",
        help="take missing tracepoint formats, as after perf record was killed, from an intact "
        "recording of the same events or from tracefs (/sys/kernel/tracing). PATH must come from "
        "the kernel that made the recording, since each kernel numbers its tracepoints "
        "differently. convert prints the name that it finds for each number, and refuses a format "
        "that does not fit the size of the samples",
    )
    parser.add_argument(
        "--allow-loss", action="store_true", help="convert even if data is lost or altered"
    )


def _source_of(path: str) -> Path:
    return Path("/dev/stdin" if path == STANDARD_INPUT else path)


def _check_paths(arguments: argparse.Namespace, output: Path) -> None:
    if str(output) == "-" or (output.exists() and not output.is_file()):
        raise PerfcompatError(
            f"-o {output}: expected the name of a new or regular file, because convert has to "
            "read the output back to check it"
        )
    others = filter(None, [arguments.formats_from, arguments.model])
    spare_inputs([output], [Path(arguments.path), *filter(Path.exists, map(Path, others))])


def _put_in_place(draft: Path, output: Path) -> None:
    for part in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with part.open("rb") as stream:
            os.fsync(stream.fileno())
    if draft.is_dir() and output.exists():
        raise PerfcompatError(
            f"the output is a directory, so it cannot replace {output}; choose another name"
        )
    draft.replace(output)


def _convert_for_program(
    name: str, draft: Path, make: Callable[[str, Sequence[str]], Converted]
) -> tuple[Converted, str]:
    # Imported here, since the readers would put a plain conversion over its memory budget.
    from perfcompat.explaining import trial
    from perfcompat.explaining.calibration import model_by_trial
    from perfcompat.explaining.conversion import targets_for
    from perfcompat.readers.registry import resolve

    reader = resolve(name)
    model = model_by_trial(reader)
    if model != trial.model_of(reader):
        say(f"On test files, {reader.info.label} behaves like perf {series_of(model)}.")
    for target, options in targets_for(reader, model):
        shutil.rmtree(draft, ignore_errors=True)
        converted = make(target, options)
        attempt = trial.attempt(reader, draft, target, forced=True)
        if attempt.needs_no_copy or (converted.losses and attempt.outcome in RAN_TO_THE_END):
            return converted, f"{attempt.sentence} {attempt.advice}".rstrip()
    raise RefusedError(f"{reader.info.label} cannot read the converted copy: {attempt.why}")


def _convert_for_model(converted: Converted, model: str) -> tuple[Converted, str]:
    claim = "reads the whole file"
    if converted.losses:
        claim = "reads the file, with the losses listed above"
    elif converted.exceptions:
        claim = "finds the input's values in the file"
    verdict = f"perfcompat's model of perf {model} {claim}."
    return converted, "\n".join([verdict, *converted.caveats])


def _convert(arguments: argparse.Namespace, draft: Path) -> tuple[Converted, str]:
    """Returns the conversion, and sentences that say how the target reads the copy."""
    given = [
        f"--{name.replace('_', '-')}={value}"
        for name in ("mode", "compress", "formats_from")
        if (value := getattr(arguments, name))
    ]
    with rereadable(arguments.path) as path:
        if is_stream(arguments.path) and (source := _source_of(arguments.path)).is_file():
            # The output inherits the permissions of this temporary copy of the input.
            path.chmod(source.stat().st_mode & 0o777)

        def make(model: str, options: Sequence[str] = ()) -> Converted:
            allow_loss = arguments.allow_loss
            return convert(path, model, draft, allow_loss=allow_loss, options=[*options, *given])

        try:
            if (
                "/" in arguments.model
                or arguments.model.startswith(PROGRAM_NAMES)
                or arguments.model.endswith(".toml")
            ):
                return _convert_for_program(arguments.model, draft, make)
            model = arguments.model.removeprefix("model:")
            return _convert_for_model(make(model), model)
        except PerfcompatError as error:
            message = str(error).replace(str(draft), str(arguments.output))
            if is_stream(arguments.path):
                name = "standard input" if arguments.path == STANDARD_INPUT else arguments.path
                message = message.replace(str(path), name)
            raise type(error)(message) from error


def _report(converted: Converted, verdict: str, output: Path) -> None:
    for change in converted.changes:
        records = f" ({count(change['records'], 'record')})" if change["records"] else ""
        say(f"  {'LOSS: ' if change['lossy'] else ''}{change['text']}{records}")
    written = count(converted.file["samples"], "sample")
    if not converted.file["samples"] and has_records(converted.file, "STAT"):
        written = "the counters, which perf stat report shows"
    elif converted.file["aux_bytes"]:
        trace = "the hardware trace"
        written = f"{written} and {trace}" if converted.file["samples"] else trace
    if not converted.changes:
        written += ", and nothing needed changing"
    say(f"Wrote {quote(output)}: {written}.", verdict)


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output if str(arguments.output) == "-" else link_target(arguments.output)
    _check_paths(arguments, output)
    with draft_of(output) as draft:
        try:
            converted, verdict = _convert(arguments, draft)
        except RefusedError as refusal:
            print(printable(f"perfcompat: not converted: {refusal}"), file=sys.stderr)
            return EXIT_FINDINGS
        _put_in_place(draft, output)
    _report(converted, verdict, arguments.output)
    return EXIT_OK
