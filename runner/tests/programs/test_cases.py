"""The cases cover the history, the catalogue and the field reports, and none repeats another."""

from collections import defaultdict

import pytest

from perfcompat import programs
from perfcompat.corpus.cases import load_cases
from perfcompat.readers import registry
from perfcompat.results.terms import DELIVERIES
from perfcompat.support.files import parts_of
from perfcompat.support.locations import FIXTURES
from support import GEN, IS_FULL, check, run

CASES = load_cases()
ROWS = programs.history()["rows"]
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
    "google/perf_data_converter/commit/1d0aba0e912c5847e8891c251864d67e24f0aeb1",
    "KDAB/hotspot/issues/224",
    "mstange/linux-perf-data/pull/13",
    "google/autofdo/issues/54",
    "jlfwong/speedscope/pull/401",
    "mstange/samply/issues/870",
    "google/perf_data_converter/issues/179",
    "aclements/go-perf/commit/8deb9c13ee7685fd160f9d37a122978129819c26",
}

SERIES = programs.history()["series"]


@pytest.fixture
def files(engine):
    return engine.prepare_all(CASES)


def test_no_two_cases_give_the_same_bytes_to_the_same_probes(files):
    by_digest = defaultdict(list)
    for file in files:
        key = (file.info.digest, file.info.mode, len(parts_of(file.path)), file.probes)
        by_digest[key].append(file.info.case)
    assert [cases for cases in by_digest.values() if len(cases) > 1] == []


def test_the_bytes_of_a_case_do_not_drift(files):
    recorded = {
        name: digest
        for digest, name in map(str.split, (FIXTURES / "digests.txt").read_text().splitlines())
    }
    # Compressed bytes depend on the version of libzstd.
    stable = {
        s.path.name: s.info.digest for s in files if not s.compressed and not s.info.recording
    }
    assert stable == {name: recorded.get(name) for name in stable}, "run 'make results'"


def test_every_field_report_has_a_case():
    assert {report for case in CASES for report in case.reports} == FIELD_REPORTS


def test_every_change_to_what_perf_writes_has_a_case(files):
    used = {row for file in files for row in file.history_rows}
    assert {row["name"] for row in ROWS if row["kind"] not in ("reader", "build")} - used == set()


def switches(row):
    """Pairs of models that differ in this row alone."""
    versions = [row["first"]]
    if not row["ended"]:
        versions += ["7.4", *(row["backports"] or "").split()]
    elif row["ended"] in SERIES:
        versions.append(SERIES[SERIES.index(row["ended"]) - 1])
    if "without libbpf" in row["summary"]:
        versions = [f"{version},-libbpf" for version in versions]
    return [(version, f"{version},-{row['name']}") for version in versions]


def test_switching_any_row_that_changes_reading_is_noticed(files, engine, request):
    if not IS_FULL:
        request.getfixturevalue("without_sanitizers")
    pending = {row["name"]: switches(row) for row in ROWS if row["kind"] != "writer"}
    keys = ("outcome", "notice", "samples", "cause", "skipped_features", "commands")
    for file in files:
        for delivery in DELIVERIES[file.info.mode]:
            models = sorted(
                {model for pairs in pending.values() for pair in pairs for model in pair}
            )
            report = check(
                file.path, *models, options=["--every-command"], piped=delivery == "pipe"
            )
            seen = {each["model"]: [each[key] for key in keys] for each in report["readers"]}
            if "cpus" in file.compare:
                for model in (model for model in models if "cpu-map" in model or model == "7.4"):
                    seen[model].append(
                        engine.run_cell(
                            file, registry.resolve(f"model:{model}"), delivery, "script"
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


def test_every_entry_of_the_catalogue_is_valid(data):
    for line in run(GEN, "--list").out.splitlines():
        run(GEN, *line.split(), "--samples", "2", "-o", data, status=0)
        assert check(data)["status"] == 0, line


def test_the_generator_and_the_checker_agree_on_what_is_sound(files, without_sanitizers):
    for file in files:
        # Only perf needs that buffer size, and the checker holds few values against each other.
        if file.id != "compress-no-buffer" and not (file.case and file.case.is_malformed):
            intact = check(file.path)["file"]["state"] == "intact"
            assert intact == (file.info.class_ in ("valid", "future")), file.info.case
