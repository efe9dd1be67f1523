"""matrix/predictions.json is what the models say today, and what the real perfs did."""

from dataclasses import replace

import pytest

import predicting
import publish
from commands import convert
from perfcompat import programs
from perfcompat.results.predictions import load_predictions
from perfcompat.results.stored import load_results
from perfcompat.support.text import series_of, version_key
from support import GEN, IS_FULL, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RECORDED = load_predictions()
RESULTS = load_results(publish.RESULTS)


def span_of(prediction, release):
    return next(s for s in prediction.readers if version_key(release) <= version_key(s.last))


def verdicts(prediction):
    spans = (span_of(prediction, release) for release in RECORDED.releases)
    return [(span.outcomes, span.notice, span.cause) for span in spans]


def test_the_predictions_are_not_stale(engine):
    assert list(RECORDED.releases) == programs.history()["series"]
    assert RECORDED.checked == predicting.checked_releases()
    assert RECORDED.since == predicting.first_writers()
    assert RECORDED.unknown_record == predicting.unknown_record(engine)
    for recorded, each in zip(RECORDED.recordings, predicting.recordings(), strict=True):
        anew = predicting.predict(*each, with_fixes=IS_FULL)
        assert verdicts(recorded) == verdicts(anew), "run 'make predictions'"
        assert recorded == replace(anew, readers=anew.readers if IS_FULL else recorded.readers)


def test_real_perfs_did_what_is_predicted_of_their_release():
    departures, compared = [], 0
    for prediction in (each for each in RECORDED.recordings if each.case):
        file = next(file for file in RESULTS.files if file.case == prediction.case)
        delivery = "stored" if prediction.kind == "stored" else file.mode
        for perf in (reader for reader in RESULTS.readers if reader.is_perf_release):
            outcomes = span_of(prediction, series_of(perf.version)).outcomes
            for command in outcomes.keys() & {"script", "report"}:
                cell = RESULTS.cells_of(perf.name)[f"{file.case} {delivery} {command}"]
                compared += 1
                if (cell.outcome == "complete") != (outcomes[command] == "complete"):
                    departures.append(f"{perf.name} {cell.key}")
    assert (departures, compared > 150) == ([], True)


def test_the_generator_stands_in_well_for_a_real_recording():
    for kind, writer, real in predicting.recordings():
        if real and kind.arguments is not None:
            recorded = next(
                each
                for each in RECORDED.recordings
                if (each.kind, each.case) == (kind.name, real.id)
            )
            generated = predicting.predict(kind, writer, None, with_fixes=False)
            assert verdicts(generated) == verdicts(recorded), real.id


@pytest.mark.parametrize(
    ("kind", "writer", "reader"), [("z", "6.17", "4.19"), ("pipe", "5.4", "6.6")]
)
def test_a_predicted_fix_works(data, kind, writer, reader):
    prediction = next(p for p in RECORDED.recordings if (p.kind, p.writer) == (kind, writer))
    span = span_of(prediction, reader)
    run(GEN, *prediction.arguments, "-o", data, status=0)
    convert(data, *(word.replace("$RELEASE", reader) for word in span.fix[1:]))
    before, after = (programs.check(path, models=[reader]) for path in (data, "out.data"))
    assert [report["readers"][0]["samples"] for report in (before, after)] == [0, 100]
