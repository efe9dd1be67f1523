"""Adding a row to the table of probes is all that a new perf command takes."""

import argparse
import re
from dataclasses import replace

import pytest

from cells import gate_result_of
from perfcompat.cli import matrix
from perfcompat.corpus.cases import load_cases
from perfcompat.judging.baseline import load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.readers.perf import probes
from perfcompat.readers.perf.probes import Probe
from perfcompat.views import pages
from real_perf import perf


def count_sample_records(binary, trial):
    run = binary.run(trial, ["report", "-f", "--stats"])
    found = re.search(r"SAMPLE events: +(\d+)", run.stdout)
    return replace(run.reading, samples=trial.table((), [(b"", int(found[1]))] if found else []))


@pytest.fixture
def before_and_after(engine, few_cases, monkeypatch):
    """The results of perf 6.12 without the new probe, and with it."""
    files, readers = engine.prepare_all(load_cases(few_cases)), [perf("6.12")]
    before = engine.run_matrix(files, readers)
    monkeypatch.setitem(probes.PROBES, "stats", Probe(count_sample_records, is_usual=True))
    return before, engine.run_matrix(files, readers)


def test_its_cells_are_run_judged_and_shown(before_and_after):
    before, after = before_and_after
    assert [cell for cell in after.cells if cell.command != "stats"] == list(before.cells)
    assert after.cells_of("perf-6.12")["plain file stats"].outcome == "complete"
    assert 'data-command="stats"' in pages.html(after)
    row = "| unknown-user | **partial+w** (report, stats); **refused** (script, inject) |"
    assert row in pages.markdown(after)

    parser = argparse.ArgumentParser()
    matrix.configure(parser)
    assert parser.parse_args(["--command", "stats"]).command == ["stats"]


def test_a_baseline_from_before_it_passes_its_sound_cells_alone(tmp_path, before_and_after):
    before, after = before_and_after
    write_baseline(tmp_path / "baseline.toml", before, "perf-6.12")
    sound = after.cells_of("perf-6.12")["plain file stats"]
    crash = replace(sound, outcome="crashed", broken=("no-crash",))
    rest = after.file_of(sound), after.readers[0], load_baseline(tmp_path / "baseline.toml")
    assert [gate_result_of(c, *rest).status for c in (sound, crash)] == ["new case", "new failure"]
