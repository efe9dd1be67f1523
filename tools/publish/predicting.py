"""Replays each release's recordings as every release, for matrix/predictions.json.

Where the suite has a real recording of that release, it is replayed. Otherwise the generator writes
as that release does.
"""

import itertools
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case, load_cases
from perfcompat.explaining import releases
from perfcompat.explaining.conversion import Original, convert_for_series
from perfcompat.programs import RefusedError, Report
from perfcompat.results.predictions import Prediction, Predictions, Span
from perfcompat.results.terms import NOT_MODELLED, UNKNOWN_USER_CASE, Delivery
from perfcompat.run.engine import Engine
from perfcompat.support.text import version_key


@dataclass(frozen=True)
class PredictedKind:
    name: str
    command: str
    # None if the generator cannot imitate it, so that only real recordings are replayed.
    arguments: tuple[str, ...] | None = None
    # The history row that came with the option, if 4.4 lacks it.
    since: str = ""
    delivery: Delivery = "file"

    def case_of(self, writer: str) -> str:
        """The case that its real recording has, if there is one."""
        return f"real-{writer}-{'pipe' if self.delivery == 'stored' else self.name}"


KINDS = (
    PredictedKind("file", "perf record", ()),
    PredictedKind("pipe", "perf record -o -", ("--mode", "pipe"), delivery="pipe"),
    PredictedKind("stored", "perf record -o - > FILE", ("--mode", "pipe"), delivery="stored"),
    PredictedKind("z", "perf record -z", ("--compress", "auto"), since="record-compressed"),
    PredictedKind(
        "threads", "perf record --threads", ("--mode", "dir"), since="directory", delivery="dir"
    ),
    PredictedKind("stat", "perf stat record", since="record-stat"),
    PredictedKind("inject", "perf inject -b"),
)


def _replay(path: Path, is_piped: bool) -> Report:
    models = programs.history()["series"]
    return programs.check(path, "--every-command", models=models, piped=is_piped)


def _span_of(file: Report, model: Report) -> Span:
    failure = releases.failure_of(file, model)
    outcomes = {
        command: NOT_MODELLED if verdict["cause"] == NOT_MODELLED else verdict["outcome"]
        for command, verdict in model["commands"].items()
    }
    cause = failure.reason if failure else ""
    return Span(model["model"], model["model"], outcomes, model["notice"], cause)


def _with_fix(span: Span, original: Original, file: Report) -> Span:
    if not span.cause:
        return span
    try:
        conversion = convert_for_series(original, file, span.first)
    except RefusedError as refusal:
        return replace(span, no_fix=str(refusal))
    options = tuple("$RELEASE" if word == span.first else word for word in conversion.options)
    return replace(span, fix=options, losses=tuple(conversion.converted.losses))


def _joined(spans: list[Span]) -> tuple[Span, ...]:
    alike = itertools.groupby(spans, lambda span: replace(span, first="", last=""))
    runs = (list(run) for _, run in alike)
    return tuple(replace(run[0], last=run[-1].last) for run in runs)


def predict(
    kind: PredictedKind, writer: str, real: Case | None, *, with_fixes: bool = True
) -> Prediction:
    with tempfile.TemporaryDirectory() as scratch:
        arguments: tuple[str, ...] = ()
        if real and real.recording:
            path = real.recording
        else:
            path = Path(scratch, "perf.data")
            arguments = ("--writer", writer, *(kind.arguments or ()))
            programs.generate(*arguments, "-o", path)
        report = _replay(path, is_piped=kind.delivery == "pipe")
        spans = [_span_of(report["file"], model) for model in report["readers"]]
        if with_fixes:
            original = Original(path.name, path, Path(scratch))
            spans = [_with_fix(span, original, report["file"]) for span in spans]
    return Prediction(kind.name, writer, real.id if real else "", arguments, _joined(spans))


def first_writers() -> dict[str, str]:
    first_releases = {row["name"]: row["first"] for row in programs.history()["rows"]}
    return {kind.name: first_releases[kind.since] for kind in KINDS if kind.since}


def recordings() -> list[tuple[PredictedKind, str, Case | None]]:
    """Each kind of recording, with each release that writes it, and its real recording if any."""
    cases = {case.id: case for case in load_cases()}
    since, found = first_writers(), []
    for kind, writer in itertools.product(KINDS, programs.history()["series"]):
        real = cases.get(kind.case_of(writer))
        has_option = version_key(writer) >= version_key(since.get(kind.name, writer))
        if real or (kind.arguments is not None and has_option):
            found.append((kind, writer, real))
    return found


def unknown_record(engine: Engine) -> tuple[Span, ...]:
    case = next(case for case in load_cases() if case.id == UNKNOWN_USER_CASE)
    report = _replay(engine.prepare(case, "file").path, is_piped=False)
    return _joined([_span_of(report["file"], model) for model in report["readers"]])


def checked_releases() -> tuple[str, ...]:
    series = programs.history()["series"]
    return tuple(release for release in series if programs.describe_model(release)["checked"])


def predict_all() -> Predictions:
    with Engine() as engine:
        return Predictions(
            releases=tuple(programs.history()["series"]),
            checked=checked_releases(),
            kinds={kind.name: kind.command for kind in KINDS},
            unknown_record=unknown_record(engine),
            recordings=tuple(engine.map("predicting", lambda each: predict(*each), recordings())),
            since=first_writers(),
        )
