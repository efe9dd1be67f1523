"""diff between models and between saved results."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from commands import (
    DIFF_CASES,
    diff,
    titles,
    unwrapped,
)
from perfcompat.judging.changes import find_changes
from perfcompat.judging.findings import group
from perfcompat.judging.side import WORSE, Change, Side
from perfcompat.results.stored import load_results
from perfcompat.support.locations import MATRIX
from perfcompat.views.findings_report import command_lines, format_brief, format_findings
from support import PERFCOMPAT, RECORDINGS, run

NOT_SKIPPED = "unknown records or features are no longer skipped (rule skips-unknown)"


def test_worse_is_exit_1_and_better_is_not(tmp_path):
    worse = diff("model:7.3", "model:7.3,+double-skip", *DIFF_CASES, status=1)
    assert titles(worse) == [f"Regression: {NOT_SKIPPED}"]
    asks = 'with a "please update" message'
    assert f"Before: correct, {asks}. Now: refused, {asks}." in unwrapped(worse)
    assert "Seen with perf script on case unknown-user (file" in unwrapped(worse)
    assert "plain" not in worse
    assert "What perf record writes was not compared" in worse
    assert titles(diff("model:6.12", "model:7.3", *DIFF_CASES, status=0))[0].startswith(
        "Improvement"
    )


def test_changes_come_worst_first(tmp_path):
    text = diff("model:7.3", "model:7.3,-zstd,-skip-unknown", *DIFF_CASES, status=1)
    assert titles(text) == [
        "Regression: data is now silently lost or altered (rule no-silent-loss)",
        f"Regression: {NOT_SKIPPED}",
    ]


def test_saved_results_are_sides_too(tmp_path):
    for name in ("7.3", "6.12"):
        run(PERFCOMPAT, "matrix", "--reader", f"model:{name}", *DIFF_CASES, "--out", name, status=0)
    assert "No change.\nCompared 9 tests " in diff("7.3", "7.3/results.json", status=0)
    assert titles(diff("7.3", "6.12", status=1)) == titles(
        diff("7.3", "model:6.12", *DIFF_CASES, status=1)
    )
    assert (tmp_path / "perfcompat-results/changed/unknown-user.data").is_file()


@pytest.mark.parametrize("side", ["absent.json", "./absent", os.devnull])
def test_a_missing_side_is_exit_2(tmp_path, side):
    assert side in run(PERFCOMPAT, "diff", "model:7.3", side, status=2).err


ONE_CASE = ("--case", "unknown-first")
SKIPS_TWICE = ("model:7.3", "model:7.3,+double-skip", *ONE_CASE)


def test_an_accepted_regression_passes_and_hides_no_other(tmp_path):
    accept = ("--accept", "intended.toml")
    assert "--reason" in run(PERFCOMPAT, "diff", *SKIPS_TWICE, *accept, status=2).err
    Path("intended.toml").write_text("# For the series of May.\n")
    diff(*SKIPS_TWICE, *accept, status=1)
    diff(*SKIPS_TWICE, *accept, "--reason", 'It is "faster".', status=0)
    assert Path("intended.toml").read_text().startswith("# For the series of May.\n")
    text = diff(*SKIPS_TWICE, *accept, status=0)
    assert titles(text) == [f"Accepted: {NOT_SKIPPED}"]
    assert 'It is "faster".' in text
    # The same cell now fails in another way.
    diff("model:7.3", "model:7.3,-skip-unknown", *ONE_CASE, *accept, status=1)


def test_a_clear_refusal_is_better_than_a_silent_loss(tmp_path, fake, few_cases):
    silent, clear = fake("sed 1d samples", "silent"), fake("echo cannot >&2; exit 1", "clear")
    text = diff(silent, clear, "--cases", few_cases, "--case", "plain", status=0)
    assert titles(text) == [
        "Improvement: a file is now refused, where data used to be silently lost"
    ]


def test_your_own_recording_is_read_by_both_sides_and_the_brief_has_no_path(tmp_path):
    own = shutil.copy(RECORDINGS / "6.1.z.data", tmp_path / "My Server.data")
    arguments = ("model:7.3", "model:7.3,-zstd", "--case", "plain", "--from", own)
    assert f"'{own}'" in run(PERFCOMPAT, "diff", *arguments, status=1).out
    brief = diff(*arguments, "--brief", status=1)
    assert "from-my-server.data" in brief
    assert "/" not in brief
    assert "not a readable" in run(PERFCOMPAT, "diff", *arguments[:-1], __file__, status=2).err


def test_the_brief_has_at_most_15_lines_however_much_has_changed():
    results = load_results(MATRIX / "results.json")
    difference = find_changes(Side(results, "perf-7.3"), Side(results, "perf-5.10"))
    lines = format_brief(
        group(difference.changes), difference, "a and b", ["what perf record writes"]
    )
    assert len(lines) in (14, 15)
    assert lines[-3].endswith("more; see the full report")
    assert " ".join(" ".join(lines[-2:]).split()) == (
        f"Not tested: what perf record writes and {len(difference.not_run)} tests that this "
        "machine or a build cannot run."
    )


def test_a_lesser_symptom_is_not_passed_off_as_the_one_in_the_heading():
    results = load_results(MATRIX / "results.json")
    cell = results.cells_of("perf-7.3")["plain file script"]
    changes = [
        Change(WORSE, rank, "a title", replace(cell, command=command), f"Now: {now}.")
        for rank, command, now in ((2, "script", "refused"), (5, "report", "complete, warns"))
    ]
    text = unwrapped("\n".join(format_findings(group(changes), results, lambda _: "true")))
    assert "  Seen with perf script on case plain (file). Now: refused." in text
    assert "  Another symptom is seen with perf report" in text


@pytest.mark.parametrize(("first", "is_added"), [(2**63, True), (8192, False)])
def test_a_wide_test_value_is_followed_by_an_everyday_one(first, is_added):
    results = load_results(MATRIX / "results.json")
    cell = results.cells_of("perf-7.3")["plain file script"]
    changes = [
        Change(WORSE, 1, "a title", replace(cell, case=case), "Now: wrong.", (("size", text),))
        for case, text in (
            ("plain", f"expected {first}, got 0"),
            ("private", "the values are not saved"),
            ("real", "expected 4096, got 0"),
        )
    ]
    text = "\n".join(format_findings(group(changes), results, lambda _: "true"))
    added = [line for line in text.splitlines() if "everyday" in line]
    assert added == ["  With an everyday value, in real: size: expected 4096, got 0"] * is_added


def test_a_long_path_in_a_command_is_split_after_a_slash():
    path = "/home/me/" + "/".join(["linux-next-of-today"] * 6) + "/perf"
    lines = command_lines(f"echo {path}")
    assert max(map(len, lines)) <= 72
    assert {line[-2:] for line in lines[1:-1]} == {"/\\"}
    assert run("bash", "-c", "\n".join(lines), status=0).out == f"{path}\n"


def test_git_ignores_the_default_directory_of_results(tmp_path):
    run("git", "init", "-q", status=0)
    run(PERFCOMPAT, "diff", "model:6.12", "model:7.3", "--case", "plain", status=0)
    assert (tmp_path / "perfcompat-results/after.json").exists()
    assert run("git", "status", "--porcelain", status=0).out == ""
