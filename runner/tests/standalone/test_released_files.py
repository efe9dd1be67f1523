"""What users stored with release 0.1.0 opens whole: every value in the file arrives."""

import dataclasses
import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from perfcompat.results.completeness import missing_cells

from perfcompat.corpus.cases import Case, load_cases
from perfcompat.judging import gating
from perfcompat.judging.accepted import load_accepted
from perfcompat.judging.baseline import load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.readers.definition import load_definition
from perfcompat.results.predictions import load_predictions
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
        ("baseline.toml", load_baseline),
        ("c83469d/baseline.toml", load_baseline),
    ],
)
def test_a_reader_or_a_baseline_keeps_every_value(name, load):
    assert_holds(load(RELEASED / name), tomllib.loads((RELEASED / name).read_text()))


def test_accepted_changes_keep_every_value():
    path = RELEASED / "c83469d/accepted.toml"
    assert_holds(load_accepted(path), tomllib.loads(path.read_text())["accepted"])


def test_predictions_keep_every_value():
    path = RELEASED / "c83469d/predictions.json"
    assert_holds(load_predictions(path), json.loads(path.read_text()))


@pytest.mark.parametrize("name", ["results.json", "c83469d/results.json"])
def test_results_are_saved_again_byte_for_byte(tmp_path, name):
    results = load_results(RELEASED / name)
    assert results.by_name["perf-6.12"].model_column == "model:6.12.117"
    results.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (RELEASED / name).read_bytes()


def test_an_update_keeps_every_value_of_a_baseline(tmp_path):
    path = Path(shutil.copy(RELEASED / "baseline.toml", tmp_path))
    write_baseline(path, load_results(RELEASED / "results.json"), "perf-6.12")
    stored = tomllib.loads((RELEASED / "baseline.toml").read_text())
    assert tomllib.loads(path.read_text()) == stored | {"ends_with": "end", "end": {}}


def test_stored_results_that_have_lost_a_cell_are_noticed():
    results = load_results(RELEASED / "results.json")
    for name in results.by_name:
        assert missing_cells(results, name) == 0
        lost = next(iter(results.cells_of(name).values()))
        fewer = replace(results, cells=tuple(cell for cell in results.cells if cell is not lost))
        assert missing_cells(fewer, name) == 1


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("script", "new failure"),
        ("report", "new failure"),
        ("inject", "new failure"),
        ("read", "new failure"),
        ("added-later", "new case"),
    ],
)
def test_a_baseline_gates_only_the_commands_of_its_day(command, status):
    cell = load_results(RELEASED / "results.json").cells_of("perf-6.12")["own-plain file script"]
    crash = replace(cell, command=command, outcome="crashed")
    assert gating.by_baseline(crash, load_baseline(RELEASED / "baseline.toml")).status == status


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
