"""perfcompat convert: rewrite a recording so that a given perf release reads it.

The generator does the rewriting. Its output is put in place only after the model of that release
has read it, and has found the input's values in it.
"""

import argparse
import os
import sys
from pathlib import Path

from perfcompat.converting import Converted, convert
from perfcompat.explaining.description import has_records
from perfcompat.programs import RefusedError
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import draft_of, link_target
from perfcompat.support.inputs import STANDARD_INPUT, is_stream, rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import count, printable, quote, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a recording, or - for standard input")
    parser.add_argument(
        "--for",
        dest="model",
        required=True,
        metavar="MODEL",
        help="the release that is to read it: 6.12, 5.10,-zstd",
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
        "--allow-loss", action="store_true", help="go on even if samples are lost or altered"
    )


def _source_of(path: str) -> Path:
    return Path("/dev/stdin" if path == STANDARD_INPUT else path)


def _check_paths(path: str, output: Path) -> None:
    if str(output) == "-" or (output.exists() and not output.is_file()):
        raise PerfcompatError(
            f"-o {output}: expected the name of a new or regular file, since the output is "
            "checked before it is put in place"
        )
    spare_inputs([output], [_source_of(path)])


def _put_in_place(draft: Path, output: Path) -> None:
    for part in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with part.open("rb") as stream:
            os.fsync(stream.fileno())
    if draft.is_dir() and output.exists():
        raise PerfcompatError(
            f"{output} exists, and the output is a directory; choose another name"
        )
    draft.replace(output)


def _convert(arguments: argparse.Namespace, model: str, draft: Path) -> Converted:
    options = [
        f"--{name}={value}" for name in ("mode", "compress") if (value := getattr(arguments, name))
    ]
    with rereadable(arguments.path) as path:
        if is_stream(arguments.path) and (source := _source_of(arguments.path)).is_file():
            # The output gets the copy's permissions.
            path.chmod(source.stat().st_mode & 0o777)
        try:
            return convert(path, model, draft, allow_loss=arguments.allow_loss, options=options)
        except PerfcompatError as error:
            message = str(error).replace(str(draft), str(arguments.output))
            if is_stream(arguments.path):
                name = "standard input" if arguments.path == STANDARD_INPUT else arguments.path
                message = message.replace(str(path), name)
            raise type(error)(message) from error


def _report(converted: Converted, model: str, output: Path) -> None:
    for change in converted.changes:
        records = f" ({count(change['records'], 'record')})" if change["records"] else ""
        say(f"  {'LOSS: ' if change['lossy'] else ''}{change['text']}{records}")
    written = count(converted.file["samples"], "sample")
    if has_records(converted.file, "AUXTRACE"):
        written += " and the hardware trace"
    if not converted.changes:
        written += ", nothing changed"
    claim = "reads all of it"
    if converted.losses:
        claim = "reads it, with the losses above"
    elif converted.exceptions:
        claim = "finds the input's values in it"
    say(f"Wrote {quote(output)}: {written}. The model of {model} {claim}.", *converted.caveats)


def run(arguments: argparse.Namespace) -> int:
    model = arguments.model.removeprefix("model:")
    output = arguments.output if str(arguments.output) == "-" else link_target(arguments.output)
    _check_paths(arguments.path, output)
    with draft_of(output) as draft:
        try:
            converted = _convert(arguments, model, draft)
        except RefusedError as refusal:
            print(printable(f"perfcompat: refused: {refusal}"), file=sys.stderr)
            return EXIT_FINDINGS
        _put_in_place(draft, output)
    _report(converted, model, arguments.output)
    return EXIT_OK
