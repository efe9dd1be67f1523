"""What users stored with an earlier release opens whole: every value in the file arrives."""

import dataclasses
import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from cells import gate_result_of
from perfcompat.corpus.cases import Case, load_cases
from perfcompat.judging import gating
from perfcompat.judging.accepted import load_accepted
from perfcompat.judging.baseline import load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.judging.side import Side
from perfcompat.readers.definition import load_definition
from perfcompat.results.predictions import load_predictions
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from perfcompat.support.locations import FIXTURES
from perfcompat.support.schema import key_of

RELEASED = FIXTURES / "released"


def assert_holds(loaded, stored):
    if isinstance(stored, list):
        for pair in zip(loaded, stored, strict=True):
            assert_holds(*pair)
    elif dataclasses.is_dataclass(loaded):
        names = {key_of(field): field.name for field in dataclasses.fields(loaded)}
        for key in stored.keys() - {"schema"}:
            assert_holds(getattr(loaded, names[key]), stored[key])
    else:
        assert loaded == stored


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("reader.toml", load_definition),
        ("fetched-reader.toml", load_definition),
    ],
)
def test_a_reader_keeps_every_value(name, load):
    assert_holds(load(RELEASED / name), tomllib.loads((RELEASED / name).read_text()))


@pytest.mark.parametrize("name", ["baseline.toml", "c83469d/baseline.toml"])
def test_a_baseline_keeps_every_value(name):
    baseline, stored = load_baseline(RELEASED / name), tomllib.loads((RELEASED / name).read_text())
    rows = {f"{case} {d}" for case, own in stored.pop("cases").items() for d in own.split()}
    commands = stored.pop("commands", ["script", "report", "inject", "read"])
    assert set(baseline.entries) == {f"{row} {command}" for row in rows for command in commands}
    assert_holds(baseline, stored)


@pytest.mark.parametrize("directory", [RELEASED, RELEASED / "c83469d"])
def test_a_baseline_passes_the_results_that_it_was_written_from(directory):
    side = Side(load_results(directory / "results.json"), "perf-6.12")
    baseline = load_baseline(directory / "baseline.toml")
    gate_results = [*gating.by_baseline(side, baseline), *gating.not_run(side.cells, baseline)]
    assert {
        gate_result.name for gate_result in gate_results if gate_result.status == "known"
    } == set(baseline.known)
    assert {gate_result.status for gate_result in gate_results} <= {"known", "pass", "waived"}


def test_accepted_changes_keep_every_value():
    path = RELEASED / "c83469d/accepted.toml"
    assert_holds(load_accepted(path), tomllib.loads(path.read_text())["accepted"])


def test_predictions_keep_every_value():
    path = RELEASED / "c83469d/predictions.json"
    assert_holds(load_predictions(path), json.loads(path.read_text()))


@pytest.mark.parametrize("name", ["results.json", "c83469d/results.json"])
def test_results_keep_every_value(tmp_path, name):
    results, stored = load_results(RELEASED / name), json.loads((RELEASED / name).read_text())
    # Two keys have other names now.
    for reader in filter(lambda reader: "twin" in reader, stored["readers"]):
        reader["model_column"] = reader.pop("twin")
    for cell, loaded in zip(stored["cells"], results.cells, strict=True):
        assert loaded.value_digests.get("tid and time") == cell.pop("samples_digest", None)
        assert cell.pop("value_digests", {}).items() <= loaded.value_digests.items()
    assert_holds(results, stored)
    save_results(results, tmp_path / "again.json")
    assert load_results(tmp_path / "again.json") == results


def test_an_update_keeps_the_waivers_and_the_known_cells_of_a_baseline(tmp_path):
    path = Path(shutil.copy(RELEASED / "baseline.toml", tmp_path))
    write_baseline(path, load_results(RELEASED / "results.json"), "perf-6.12")
    old, new = load_baseline(RELEASED / "baseline.toml"), load_baseline(path)
    assert new.waiver == old.waiver
    assert {name: text.replace(", warns", "") for name, text in new.known.items()} == old.known


def test_stored_results_that_have_lost_a_cell_are_noticed():
    results = load_results(RELEASED / "results.json")
    assert results.cell_counts == {name: len(results.cells_of(name)) for name in results.by_name}


@pytest.mark.parametrize("command", ["script", "report", "inject", "read", "added-later"])
def test_a_crash_fails_whether_or_not_the_baseline_knew_of_its_command(command):
    results = load_results(RELEASED / "results.json")
    cell = results.cells_of("perf-6.12")["own-plain file script"]
    crash = replace(cell, command=command, outcome="crashed", broken=("no-crash",))
    baseline = load_baseline(RELEASED / "baseline.toml")
    gate_result = gate_result_of(
        crash, results.file_of(cell), results.by_name["perf-6.12"], baseline
    )
    assert (gate_result.status, gate_result.fails) == ("new failure", True)


def test_a_case_file_keeps_every_value():
    plain, small, large, recording = load_cases(RELEASED / "cases.toml")
    assert (plain.modes, plain.rules) == (("file",), ("reads-old",))
    assert plain.compare == ("stack", "tasks")
    assert small.id == "own-unknown-8"
    assert large == Case(
        id="own-unknown-24",
        about="An unknown record of 24 bytes.",
        group="Stored cases",
        arguments=("--unknown", "200:24"),
        modes=("file", "pipe"),
        rules=("skips-unknown", "says-update"),
        expects_warning=True,
        reports=("example/parser/issues/1",),
    )
    assert (recording.recording, recording.writer) == (FIXTURES / "recordings/6.1.z.data", "6.1")
