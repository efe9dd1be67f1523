"""perfcompat convert: rewrite a recording so that a given perf release reads it.

The generator does the rewriting. Its output is put in place only after the model of that release
has read it, and has found the input's values in it. If the target is a program, that program must
read it too.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from perfcompat.converting import Converted, convert
from perfcompat.programs import RefusedError
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import draft_of, link_target
from perfcompat.support.inputs import STANDARD_INPUT, is_stream, rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import count, printable, quote, say, series_of

DETAILS = """\
Rewrite a recording so that a given perf release reads it.
"""

# A --for that begins so, or is a path, names a reader and not a model.
PROGRAM_NAMES = ("perf", "git:")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a recording, or - for standard input")
    parser.add_argument(
        "--for",
        dest="model",
        required=True,
        metavar="MODEL",
        help="the release that is to read it, as 6.12 or 5.10,-zstd; or a perf binary, as ./perf",
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="OUT", help="the new recording"
    )
    parser.add_argument(
        "--mode",
        choices=["file", "pipe", "dir"],
        help="of the output (a file; a pipe stays one if the target reads it, and a directory "
        "if it has a kcore_dir)",
    )
    parser.add_argument(
        "--compress",
        choices=["none", "auto"],
        help="auto is the target's own kind (the input's, if the target reads it)",
    )
    parser.add_argument(
        "--formats-from",
        metavar="PATH",
        help="a sound recording or a tracefs, with the tracepoint formats that this one lacks",
    )
    parser.add_argument(
        "--allow-loss", action="store_true", help="go on even if samples are lost or altered"
    )


def _source_of(path: str) -> Path:
    return Path("/dev/stdin" if path == STANDARD_INPUT else path)


def _check_paths(arguments: argparse.Namespace, output: Path) -> None:
    if str(output) == "-" or (output.exists() and not output.is_file()):
        raise PerfcompatError(
            f"-o {output}: expected the name of a new or regular file, since the output is "
            "checked before it is put in place"
        )
    others = filter(None, [arguments.formats_from, arguments.model])
    spare_inputs([output], [Path(arguments.path), *filter(Path.exists, map(Path, others))])


def _put_in_place(draft: Path, output: Path) -> None:
    for part in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with part.open("rb") as stream:
            os.fsync(stream.fileno())
    if draft.is_dir() and output.exists():
        raise PerfcompatError(
            f"{output} exists, and the output is a directory; choose another name"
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
        say(f"{reader.info.label} behaves as perf {series_of(model)} does on trial files.")
    for target, options in targets_for(reader, model):
        shutil.rmtree(draft, ignore_errors=True)
        converted = make(target, options)
        attempt = trial.attempt(reader, draft, target, forced=True)
        if attempt.needs_no_copy or (converted.losses and attempt.outcome in RAN_TO_THE_END):
            return converted, attempt.sentence + (
                f" Please {attempt.advice}." if attempt.advice else ""
            )
    raise RefusedError(f"{reader.info.label} does not read a converted copy: {attempt.why}")


def _convert_for_model(converted: Converted, model: str) -> tuple[Converted, str]:
    claim = "reads all of it"
    if converted.losses:
        claim = "reads it, with the losses above"
    elif converted.exceptions:
        claim = "finds the input's values in it"
    return converted, "\n".join([f"The model of {model} {claim}.", *converted.caveats])


def _convert(arguments: argparse.Namespace, draft: Path) -> tuple[Converted, str]:
    """Also says how the target reads the copy."""
    given = [
        f"--{name.replace('_', '-')}={value}"
        for name in ("mode", "compress", "formats_from")
        if (value := getattr(arguments, name))
    ]
    with rereadable(arguments.path) as path:
        if is_stream(arguments.path) and (source := _source_of(arguments.path)).is_file():
            # The output gets the copy's permissions.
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
    if converted.file["aux_bytes"]:
        written = f"{written} and " * bool(converted.file["samples"]) + "the hardware trace"
    if not converted.changes:
        written += ", nothing changed"
    say(f"Wrote {quote(output)}: {written}. {verdict}")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output if str(arguments.output) == "-" else link_target(arguments.output)
    _check_paths(arguments, output)
    with draft_of(output) as draft:
        try:
            converted, verdict = _convert(arguments, draft)
        except RefusedError as refusal:
            print(printable(f"perfcompat: refused: {refusal}"), file=sys.stderr)
            return EXIT_FINDINGS
        _put_in_place(draft, output)
    _report(converted, verdict, arguments.output)
    return EXIT_OK
