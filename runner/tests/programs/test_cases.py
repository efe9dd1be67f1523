"""The cases cover the history, the catalogue and the field reports, and none repeats another."""

from collections import defaultdict

import pytest

from perfcompat.corpus.cases import DELIVERIES, load_cases
from perfcompat.programs import calls as tools
from perfcompat.readers import registry as readers
from perfcompat.support.files import parts_of
from perfcompat.support.locations import FIXTURES
from support import GEN, check, run

CASES = load_cases()
ROWS = tools.history()["rows"]
FIELD_REPORTS = {
    "firefox-devtools/profiler/issues/5117",
    "google/autofdo/issues/17",
    "google/autofdo/issues/43",
    "google/autofdo/issues/108",
    "google/autofdo/issues/233",
    "google/perf_data_converter/commit/9f5fb3c1de36b4e747ff7cf788d866bd82577b08",
    "google/perf_data_converter/commit/9feb88d4fa8278d3f73109d6148117ab7fa7ad55",
    "google/perf_data_converter/issues/70",
    "google/perf_data_converter/issues/163",
    "KDAB/hotspot/issues/148",
    "KDAB/hotspot/issues/578",
    "KDAB/hotspot/issues/736",
    "mstange/linux-perf-data/issues/17",
    "andikleen/pmu-tools/issues/36",
    "facebookarchive/BOLT/pull/266",
}


@pytest.fixture
def specimens(engine):
    return engine.specimens(CASES)


def test_no_two_cases_have_the_same_bytes(specimens):
    by_digest = defaultdict(list)
    for specimen in specimens:
        by_digest[specimen.info.digest, specimen.info.mode, len(parts_of(specimen.path))].append(
            specimen.info.case
        )
    assert [cases for cases in by_digest.values() if len(cases) > 1] == []


def test_the_bytes_of_a_case_do_not_drift(specimens):
    recorded = {
        name: digest
        for digest, name in map(str.split, (FIXTURES / "digests.txt").read_text().splitlines())
    }
    # Compressed bytes depend on the version of libzstd.
    stable = {
        s.path.name: s.info.digest for s in specimens if not s.compressed and not s.info.recording
    }
    assert stable == {name: recorded.get(name) for name in stable}


def test_every_field_report_has_a_case():
    assert {report for case in CASES for report in case.reports} == FIELD_REPORTS


def test_every_change_to_what_perf_writes_has_a_case(specimens):
    used = {row for specimen in specimens for row in specimen.history_rows}
    assert {row["name"] for row in ROWS if row["kind"] not in ("reader", "build")} - used == set()


def switches(row):
    """Pairs of models that differ in this row alone."""
    versions = [row["first"]]
    if not row["ended"]:
        versions += ["7.4", *(row["backports"] or "").split()]
    return [(version, f"{version},-{row['name']}") for version in versions]


def test_switching_any_row_that_changes_reading_is_noticed(specimens, engine):
    pending = {row["name"]: switches(row) for row in ROWS if row["kind"] != "writer"}
    keys = ("outcome", "notice", "samples", "cause", "skipped_features")
    for specimen in specimens:
        for delivery in DELIVERIES[specimen.info.mode]:
            models = sorted(
                {model for pairs in pending.values() for pair in pairs for model in pair}
            )
            verdicts = check(specimen.path, *models, piped=delivery == "pipe")["readers"]
            seen = {verdict["model"]: [verdict[key] for key in keys] for verdict in verdicts}
            if "cpus" in specimen.facts:
                for model in (model for model in models if "cpu-map" in model or model == "7.4"):
                    seen[model].append(
                        engine.cell(
                            specimen, readers.resolve(f"model:{model}"), delivery, "script"
                        ).outcome
                    )
            pending = {
                name: pairs
                for name, pairs in pending.items()
                if all(
                    a == b
                    for one, other in pairs
                    for a, b in zip(seen[one], seen[other], strict=False)
                )
            }
    assert list(pending) == []


def test_every_specimen_of_the_catalogue_is_valid(data):
    for line in run(GEN, "--list").out.splitlines():
        run(GEN, *line.split(), "--samples", "2", "-o", data, status=0)
        assert check(data)["status"] == 0, line


def test_the_generator_and_the_checker_agree_on_what_is_sound(specimens):
    for specimen in specimens:
        if specimen.info.case != "compress-no-buffer":  # only perf needs that buffer size
            intact = check(specimen.path)["file"]["state"] == "intact"
            assert intact == (specimen.info.class_ in ("valid", "future")), specimen.info.case
