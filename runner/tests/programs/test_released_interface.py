"""Scripts and test suites that were written against an earlier release keep working."""

import json
import os
import sys

from commands import diff, matrix
from perfcompat.support.locations import FIXTURES
from support import CHECK, PERFCOMPAT, run

RELEASED = FIXTURES / "released"

# Another project's test, which uses what the manual shows of the plugin.
OWN_TEST = """
def test_own(perfcompat_cell):
    assert (perfcompat_cell.cell.outcome, perfcompat_cell.cell.right) == ("complete", 100)
    perfcompat_cell.check()
"""


def test_the_plugin_hands_out_the_cell_and_takes_a_stored_baseline(tmp_path):
    (tmp_path / "test_own.py").write_text(OWN_TEST)
    (tmp_path / "base.toml").write_text('[cases]\nown-plain = "file"\n')
    done = run(
        *(sys.executable, "-m", "pytest", "-p", "perfcompat.plugin", "-k", "own-plain"),
        *("--perfcompat-reader=model:6.12", "--perfcompat-baseline=base.toml"),
        f"--perfcompat-cases={RELEASED / 'cases.toml'}",
        env={**os.environ, "PYTHONPATH": run(PERFCOMPAT, "--python-path").out.strip()},
        status=0,
    )
    assert "1 passed" in done.out


def test_a_stored_reader_on_stored_cases_gives_the_stored_results(tmp_path):
    environment = {**os.environ, "PATH": f"{CHECK.parent}:{os.environ['PATH']}"}
    stored = ["--reader", RELEASED / "reader.toml", "--cases", RELEASED / "cases.toml"]
    matrix(*stored, env=environment)
    text = diff(RELEASED / "results.json", "out", "--reader", "stored", status=0)
    assert "No change.\nCompared 8 tests " in text


def test_stored_results_pass_their_stored_baseline(tmp_path):
    stored = ["--results", RELEASED / "results.json", "--baseline", RELEASED / "baseline.toml"]
    done = run(PERFCOMPAT, "gate", "--reader", "perf-6.12", *stored, status=0)
    assert " ".join(done.out.split()).endswith(
        "perf 6.12.117 passes: of 24 tests, 6 passed, 15 showed faults that the baseline knows "
        "and 3 had a waiver."
    )


def test_stored_accepted_changes_still_cover_their_cells(tmp_path):
    stored = RELEASED / "c83469d"
    results = json.loads((stored / "results.json").read_text())
    for cell in results["cells"]:
        cell |= {"outcome": "complete", "right": cell["expected"], "broken": []}
    (tmp_path / "sound.json").write_text(json.dumps(results))
    sides = ("sound.json", stored / "results.json", "--reader", "perf-6.12")
    diff(*sides, status=1)
    diff(*sides, "--accept", stored / "accepted.toml", status=0)


def test_the_corpus_index_keeps_every_key_and_value(tmp_path):
    run(PERFCOMPAT, "corpus", "corpus", "--case", "unknown-user", status=0)
    stored = json.loads((RELEASED / "c83469d/index.json").read_text())
    index = json.loads((tmp_path / "corpus/index.json").read_text())
    assert index["schema"] == stored["schema"]
    for entry, old in zip(index["files"], stored["files"], strict=True):
        # The description is for people, and may be reworded.
        assert entry | old == entry | {"about": old["about"]}
        assert entry["about"]
