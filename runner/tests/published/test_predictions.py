"""The models' other predictions, against the recorded results of real perf."""

import pytest

from perfcompat import programs
from perfcompat.corpus.cases import load_cases
from perfcompat.results.stored import load_results
from perfcompat.results.terms import DELIVERIES, cell_key
from publish import RESULTS, cases_by_cause
from support import check

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RECORDED = load_results(RESULTS)
PERFS = [reader for reader in RECORDED.real_readers if reader.kind == "perf"]
PROBES = {"report": "report", "stat report": "counters"}
FAILED = ("refused", "crashed", "hung")


def departures(file, delivery):
    models = [RECORDED.by_name[perf.model_column].version for perf in PERFS]
    report = check(file.path, *models, options=["--every-command"], piped=delivery == "pipe")
    for perf, verdict in zip(PERFS, report["readers"], strict=True):
        commands = verdict["commands"]
        for command in commands.keys() & PROBES.keys():
            cell = RECORDED.cells_of(perf.name).get(cell_key(file.id, delivery, PROBES[command]))
            # The counters probe runs perf script as well.
            ran = [command] if command == "report" else commands
            predicted = {commands[name]["outcome"] for name in ran}
            if not cell or "erratic" in predicted:
                continue
            # perf report exits 0 after it has failed on a pipe. No model can know of samples that
            # lie inside an unknown record.
            has_lost = command == "report" and cell.outcome == "partial" and not file.has_unknown
            has_failed = has_lost or cell.outcome in FAILED
            if predicted == {"complete"} and has_failed:
                yield f"{perf.name} {cell.key}: predicted complete, but {cell.summary}"
            if predicted & set(FAILED) and cell.outcome == "complete" and cell.expected:
                yield f"{perf.name} {cell.key}: predicted {predicted}, but complete"


def test_report_and_stat_report_end_as_predicted(engine):
    files = engine.prepare_all(load_cases())
    assert [
        departure
        for file in files
        for delivery in DELIVERIES[file.info.mode]
        for departure in departures(file, delivery)
    ] == []


def test_each_rule_has_a_case_that_a_real_perf_checks():
    verdicts = {c["name"] for c in programs.history()["causes"] if c["state"] == "intact"}
    assert verdicts - cases_by_cause(RECORDED).keys() == {
        # No recorded build behaves so.
        *("pipe-in-file", "split-record", "no-libbpf"),
        # No delivery gives a file to a pipe, and the generator never states too small a buffer.
        *("file-in-pipe", "unpack-overflow"),
        # These belong to other commands than perf script, and are checked by other tests.
        *("high-feature-id", "stat-aggregation", "stat-scale"),
        # Only the other probes show these, and test_errata.py holds the models to their cells.
        *("stat-intervals", "scale-unswapped", "jit-unswapped"),
        # This warning has words of its own, which name the feature.
        "unknown-feature",
    }
