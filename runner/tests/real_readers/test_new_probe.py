"""Adding a row to the table of probes is all that a new perf command takes."""

import argparse
import re
from dataclasses import replace

import pytest

from perfcompat.cli import matrix
from perfcompat.corpus.cases import load_cases
from perfcompat.judging import gating
from perfcompat.judging.baseline import load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.readers.perf import probes
from perfcompat.readers.perf.probe import Probe
from perfcompat.views import pages
from real_perf import perf


def count_sample_records(binary, trial, fields):
    run = binary.run(trial, ["report", "-f", "--stats"])
    found = re.search(r"SAMPLE events: +(\d+)", run.stdout)
    return replace(run.reading, samples={(): int(found[1])} if found else {})


@pytest.fixture
def before_and_after(engine, few_cases):
    """The results of perf 6.12 without the new probe, and with it."""
    files, readers = engine.prepare_all(load_cases(few_cases)), [perf("6.12")]
    before = engine.run_matrix(files, readers)
    probes.PROBES.append(Probe("stats", shows=(), ask=count_sample_records))
    try:
        yield before, engine.run_matrix(files, readers)
    finally:
        probes.PROBES.pop()


def test_its_cells_are_run_judged_and_shown(before_and_after):
    before, after = before_and_after
    assert [cell for cell in after.cells if cell.command != "stats"] == list(before.cells)
    assert after.cells_of("perf-6.12")["plain file stats"].outcome == "complete"
    assert "--stats" in pages.html(after)
    row = "| unknown-user | **partial+w** (report, stats); **refused** (script, inject) |"
    assert row in pages.markdown(after)

    parser = argparse.ArgumentParser()
    matrix.configure(parser)
    assert parser.parse_args(["--command", "stats"]).command == ["stats"]


def test_its_cells_are_new_to_an_old_baseline_and_gated_by_a_new_one(tmp_path, before_and_after):
    def status(results, cell):
        write_baseline(tmp_path / "baseline.toml", results, "perf-6.12")
        return gating.by_baseline(cell, load_baseline(tmp_path / "baseline.toml")).status

    before, after = before_and_after
    crash = replace(after.cells_of("perf-6.12")["plain file stats"], outcome="crashed")
    assert (status(before, crash), status(after, crash)) == ("new case", "new failure")
