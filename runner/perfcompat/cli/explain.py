"""perfcompat explain: whether your perf reads a recording, why not, and what to do.

The checker replays the file as every release in one pass, and the perf on PATH or the --reader is
run on it. explaining/ puts both into sentences. A Fix is tried before it is printed.
"""

import argparse
import os
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.explaining import (
    binaries,
    conversion,
    description,
    jit,
    lead,
    own_reader,
    releases,
    trial,
    warnings,
)
from perfcompat.explaining.calibration import model_by_trial
from perfcompat.explaining.conversion import Original
from perfcompat.explaining.remedy import Remedy
from perfcompat.explaining.unwrapping import unwrap
from perfcompat.programs import Report
from perfcompat.readers.model import ModelReader
from perfcompat.readers.reading import Reader
from perfcompat.readers.registry import perf_on_path, resolve
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.inputs import is_stream, rereadable
from perfcompat.support.text import as_operand, quote, say

DETAILS = """\
Say whether your perf reads a recording, why not, and what to do.
"""

WIDTH = 100
# What the remedy calls a recording that came through a pipe.
SAVED_NAME = "perf.data"
# Beyond any of these perf may take minutes, so it runs only if --reader names it.
LARGE = {"samples": 1_000_000, "bytes": 256 << 20, "aux_bytes": 4 << 20}


@dataclass(frozen=True)
class Explanation:
    sentences: list[str]
    remedy: Remedy
    is_well: bool


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a recording or a jitdump, or - for standard input"
    )
    parser.add_argument("--reader", metavar="R", help=f"{options.READER_HELP} (the perf on PATH)")


def _tell(*sentences: str) -> None:
    wrapper = textwrap.TextWrapper(
        WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    for sentence in sentences:
        say(*wrapper.wrap(sentence) or [""])


def _replay(path: Path) -> Report:
    series = programs.history()["series"]
    return programs.check(path, "--every-command", "--symfs=/", models=series)


def _is_large(file: Report) -> bool:
    return any(file[key] > most for key, most in LARGE.items())


def _choose_reader(named: Reader | None, file: Report) -> tuple[Reader | None, str]:
    """Also gives the words for it."""
    if named:
        is_model = named.info.kind == "model"
        return named, f"By its model, perf {named.info.version}" if is_model else named.info.label
    own = perf_on_path()
    if own and _is_large(file):
        who = f"By its model (--reader perf would run it), your {own.info.label}"
        return ModelReader(model_by_trial(own)), who
    return own, f"Your {own.info.label}" if own else ""


def _whole_directory(original: Original, reader: Reader | None) -> Remedy:
    """For the header file of a directory recording, given without its directory."""
    directory = original.path.parent
    if original.path.name != "data" or not any(directory.glob("data.*")):
        return Remedy(
            ["Its samples lie in the data.N files; fetch the whole directory."],
            advice="fetch the whole directory",
        )
    whole = replace(original, name=str(directory), path=directory)
    if reader and trial.attempt(reader, directory, model_by_trial(reader)).reads:
        remedy = Remedy()
    elif reader:
        remedy = conversion.for_reader(whole, reader, model_by_trial(reader))
    else:
        report = _replay(directory)
        remedy = conversion.for_releases(whole, report["file"], report["readers"])
    advice = f"Name the directory, not this file: perf report -i {quote(as_operand(directory))}"
    return Remedy([advice, *remedy.sentences], remedy.command, "give perf the directory")


def _explain_other_file(given: str, original: Original, file: Report) -> Explanation:
    if jitdump := programs.check_jitdump(original.path):
        return Explanation(
            jit.about_jitdump(given, jitdump), Remedy(), jitdump["state"] == "intact"
        )
    sentence = f"{quote(given)} is not a perf.data recording: {file['flaws'][0]['meaning']}."
    return Explanation(
        [sentence], unwrap(original.name, original.path, file, original.scratch), False
    )


def _check_limits(given: str, file: Report) -> None:
    for flaw in file["flaws"]:
        if flaw["cause"] == "over-limit":
            raise PerfcompatError(
                f"{quote(given)} is beyond a limit of perfcompat ({flaw['detail']}), so nothing is "
                "known of it. The file may well be sound, and perf may read it"
            )


def _ask(reader: Reader, original: Original, file: Report) -> own_reader.ReaderFindings:
    try:
        return own_reader.answer_for(reader, original, file, is_large=_is_large(file))
    except trial.NotJudgedError as error:
        raise PerfcompatError(
            f"{reader.info.label} cannot be judged on this file: {error}"
        ) from error


def _explain(given: str, original: Original, named: Reader | None) -> Explanation:
    report, name = _replay(original.path), "standard input" if given == "-" else quote(given)
    file, models = report["file"], report["readers"]
    if file["state"] == "not-perf":
        return _explain_other_file(given, original, file)
    _check_limits(given, file)
    reader, who = _choose_reader(named, file)
    answer = _ask(reader, original, file) if reader else None
    if file.get("cause") == "directory-part":
        remedy = _whole_directory(original, reader)
    elif not file["events"] and file["state"] != "intact":
        remedy = Remedy(["There is no remedy: without an attr, no sample can be read."])
    else:
        remedy = answer.remedy if answer else conversion.for_releases(original, file, models)
    concerns = [
        *jit.concerns(original.name, report),
        *binaries.concerns(report["symbols"], original.path),
    ]

    if answer:
        sentences = [lead.for_reader(who, name, file, answer.attempt, remedy, concerns)]
    else:
        sentences = [lead.for_no_reader(name, file, models)]
    sentences += ["", *description.state(name, file)]
    if file["events"]:
        sentences += [*description.writer(file), *description.content(file)]
        sentences += releases.sentences(file, models)
    if answer:
        sentences += [answer.attempt.sentence, *answer.sentences]
    elif trial.needs_force(original.path):
        sentences.append(f"Whatever the release, {trial.OWNER}.")
    sentences += warnings.sentences(report, answer.run if answer else None)
    sentences += [sentence for concern in concerns for sentence in concern.sentences]
    # The exit status must not depend on which perf a machine happens to have.
    reads = not (named and answer) or answer.attempt.reads
    return Explanation(sentences, remedy, reads and file["state"] == "intact")


def run(arguments: argparse.Namespace) -> int:
    given = os.fspath(arguments.path)
    named = resolve(arguments.reader) if arguments.reader else None
    was_piped = is_stream(given)
    with rereadable(given) as path, scratch_directory() as scratch:
        found = _explain(given, Original(SAVED_NAME if was_piped else given, path, scratch), named)
    _tell(*found.sentences, *found.remedy.sentences)
    if (command := found.remedy.command) and was_piped:
        say(f"A pipe cannot be read again. Save it as {SAVED_NAME}, then run: {command}")
    elif command:
        say(f"Fix: {command}")
    return EXIT_OK if found.is_well else EXIT_FINDINGS
