"""Answers for one reader: whether it reads a recording, why not, and what to do about it."""

from dataclasses import dataclass

from perfcompat.explaining import conversion, trial
from perfcompat.explaining.calibration import model_by_trial
from perfcompat.explaining.conversion import Original
from perfcompat.explaining.plain_run import PlainRun, plain_run
from perfcompat.explaining.remedy import Remedy
from perfcompat.explaining.trial import Attempt
from perfcompat.programs import Report
from perfcompat.readers.reading import Reader
from perfcompat.support.text import count, listed, series_of


@dataclass(frozen=True)
class ReaderFindings:
    attempt: Attempt
    remedy: Remedy
    # What else the runs have shown.
    sentences: list[str]
    run: PlainRun | None


def _with_trace_decoded(attempt: Attempt, run: PlainRun | None) -> Attempt:
    """Fails the attempt if perf cannot decode the hardware trace, which the probes do not try."""
    if not attempt.reads or not run or run.succeeded:
        return attempt
    said = f'it says "{run.messages[0]}"' if run.messages else "it fails without a message"
    return Attempt(
        False, "In a real run, perf script failed while decoding the trace.", "refused", said
    )


def _remedy(reader: Reader, original: Original, file: Report, attempt: Attempt) -> Remedy:
    if attempt.advice:
        return Remedy(advice=attempt.advice)
    if attempt.is_at_best:
        return Remedy(
            ["No conversion helps: only a reader that knows those record types can read them."],
            advice="Read the file with the tool that wrote it.",
        )
    if attempt.reads and file["state"] == "intact":
        return Remedy()
    model = model_by_trial(reader)
    if (
        trial.needs_force(original.path)
        and trial.attempt(reader, original.path, model, forced=True).reads
    ):
        return Remedy(
            ["With -f, perf reads the file."], advice="Pass -f to perf, or chown the file."
        )
    remedy = conversion.for_reader(
        original, reader, model, opens=attempt.reads or bool(attempt.passed)
    )
    if attempt.reads:
        return remedy if remedy.command else Remedy()
    if attempt.passed and not remedy.command:
        return Remedy(advice=f"Use {listed(attempt.passed, 'or')} instead.")
    return remedy


def answer_for(
    reader: Reader, original: Original, file: Report, *, is_large: bool
) -> ReaderFindings:
    sentences = []
    attempt = trial.attempt(reader, original.path, trial.model_of(reader))
    if not attempt.reads and (model := model_by_trial(reader)) != trial.model_of(reader):
        sentences.append(
            f"This perf reports version {reader.info.version}, but on test files it behaves like "
            f"perf {series_of(model)}."
        )
        attempt = trial.attempt(reader, original.path, model)
    run = None if is_large else plain_run(reader, original.path)
    if file["aux_type"]:
        attempt = _with_trace_decoded(attempt, run)
    if file["aux_bytes"] and run and run.succeeded:
        sentences.append(
            f"With the trace decoded, perf script prints {count(run.samples, 'sample')}."
        )
    return ReaderFindings(attempt, _remedy(reader, original, file, attempt), sentences, run)
