"""perfcompat explain: whether your perf reads a recording, why not, and what to do.

The checker replays the file as every release in one pass, and the perf on PATH or the --reader is
run on it. explaining/ puts both into sentences. The command that is printed after "Fix:" is tried
first.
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
    known_bugs,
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
Say whether your perf can read a recording, why not, and what to do about it.

    perfcompat explain perf.data

explain describes the file, predicts which perf releases can read it, and runs
the perf on PATH on it (without -f). The predictions come from models of perf
script and perf report, or perf stat report for counters, and include each
release's known bugs. explain names a cause only if the real perf fails as its
model does. Otherwise it quotes perf's own message.

It recognises a file that was:
  - compressed, archived, encoded as base64 or captured with 2>&1;
  - passed through a terminal, re-encoded as text, or overwritten by the
    output of the profiled program;
  - never finalised, cut short, or separated from its data.N files;
  - written by simpleperf, by a newer perf than perfcompat knows, or by perf
    script or perf archive.
It also reports missing or mismatched binaries and kernel, why perf inject
--jit would refuse a jitdump (for the first five), how to see guest samples,
counters and hardware traces, and what perf's warnings mean.

If a command solves the problem, explain prints it after "Fix:". It first
tries the command in TMPDIR, which needs room for a copy of the file. The
command never replaces a file, and anything it loses is listed above it. With
no perf on PATH, it converts for the newest common release that fails.

Above a million samples, 256 MiB, or 4 MiB of hardware trace, the perf on PATH
is only predicted. Pass --reader perf to run it; that needs about 50 bytes in
TMPDIR for each sample.

Exit status (the perf on PATH does not affect it):
  0  the file is intact, and the --reader, if given, reads all of it
  1  the file is damaged or is not a recording, or the --reader fails on it
  2  the file exceeds a limit of perfcompat, the --reader cannot be tested on
     it (as when a parser needs the profiled program), or another error
"""

WIDTH = 100
# What the remedy calls a recording that came through a pipe.
SAVED_NAME = "perf.data"
# If a file exceeds any of these, perf may take minutes, so it is run only if --reader names it.
LARGE = {"samples": 1_000_000, "bytes": 256 << 20, "aux_bytes": 4 << 20}


@dataclass(frozen=True)
class Explanation:
    sentences: list[str]
    remedy: Remedy
    is_well: bool


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="a recording (file or directory) or a jitdump. A pipe, or - for standard input, is "
        "first copied to TMPDIR",
    )
    parser.add_argument(
        "--reader", metavar="R", help=f"{options.READER_HELP} (default: the perf on PATH)"
    )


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
    """Returns the reader to test, and the words that name it at the start of the first sentence."""
    if named:
        if named.info.kind == "model":
            return named, f"perfcompat predicts that perf {named.info.version}"
        return named, named.info.label
    own = perf_on_path()
    if own and _is_large(file):
        who = (
            "The file is large, so perf was not run (pass --reader perf to run it). perfcompat "
            f"predicts that your {own.info.label}"
        )
        return ModelReader(model_by_trial(own)), who
    return own, f"Your {own.info.label}" if own else ""


def _whole_directory(original: Original, reader: Reader | None) -> Remedy:
    """The remedy when the user names only the `data` file of a directory recording."""
    directory = original.path.parent
    if original.path.name != "data" or not any(directory.glob("data.*")):
        return Remedy(
            ["The samples are in the data.N files that perf record wrote next to this file."],
            advice="Fetch the whole directory.",
        )
    whole = replace(original, name=str(directory), path=directory)
    if reader and trial.attempt(reader, directory, model_by_trial(reader)).reads:
        remedy = Remedy()
    elif reader:
        remedy = conversion.for_reader(whole, reader, model_by_trial(reader))
    else:
        report = _replay(directory)
        remedy = conversion.for_releases(whole, report["file"], report["readers"])
    advice = f"Pass the directory, not this file: perf report -i {quote(as_operand(directory))}"
    return Remedy([advice, *remedy.sentences], remedy.command, "Give perf the directory.")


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
                f"{quote(given)} exceeds a limit of perfcompat ({flaw['detail']}), so it was not "
                "checked. The file may well be valid, and perf may read it"
            )


def _ask(reader: Reader, original: Original, file: Report) -> own_reader.ReaderFindings:
    try:
        return own_reader.answer_for(reader, original, file, is_large=_is_large(file))
    except trial.NotJudgedError as error:
        raise PerfcompatError(
            f"{reader.info.label} cannot be tested on this file: {error}"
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
        remedy = Remedy(
            ["There is no remedy: the file has no perf_event_attr, so no sample can be decoded."]
        )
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
    sentences += ["", *description.state(name, file), *known_bugs.of_writer(file)]
    if file["events"]:
        sentences += [*description.writer(file), *description.content(file)]
        sentences += releases.sentences(file, models)
    if answer:
        sentences += [answer.attempt.sentence, *answer.sentences]
    elif trial.needs_force(original.path):
        sentences.append(f"With any perf release, note that {trial.OWNER}.")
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
        say(f"The recording came from a pipe. Save it as {SAVED_NAME}, then run: {command}")
    elif command:
        say(f"Fix: {command}")
    return EXIT_OK if found.is_well else EXIT_FINDINGS
