"""diff between models and between saved results."""

import os

import pytest

from commands import (
    DIFF_CASES,
    diff,
    titles,
)
from support import PERFCOMPAT, run


def test_worse_is_exit_1_and_better_is_not(tmp_path):
    worse = diff("model:7.3", "model:7.3,+double-skip", *DIFF_CASES, status=1)
    assert titles(worse) == ["Regression: it no longer skips what it does not know (skips-unknown)"]
    assert "complete, asks to update -> erratic, asks to update" in worse
    assert "in script on unknown-user (file" in " ".join(worse.split())
    assert "plain" not in worse
    assert "The writing half did not run" in worse
    assert titles(diff("model:6.12", "model:7.3", *DIFF_CASES, status=0))[0].startswith(
        "Improvement"
    )


def test_changes_come_worst_first(tmp_path):
    text = diff("model:7.3", "model:7.3,-zstd,-skip-unknown", *DIFF_CASES, status=1)
    assert titles(text) == [
        "Regression: it now loses or alters data in silence (no-silent-loss)",
        "Regression: it no longer skips what it does not know (skips-unknown)",
    ]


def test_saved_results_are_sides_too(tmp_path):
    for name in ("7.3", "6.12"):
        run(PERFCOMPAT, "matrix", "--reader", f"model:{name}", *DIFF_CASES, "--out", name, status=0)
    assert "No change in 9 cells." in diff("7.3", "7.3/results.json", status=0)
    assert titles(diff("7.3", "6.12", status=1)) == titles(
        diff("7.3", "model:6.12", *DIFF_CASES, status=1)
    )
    assert (tmp_path / "perfcompat-results/changed/unknown-user.data").is_file()


@pytest.mark.parametrize("side", ["absent.json", "./absent", os.devnull])
def test_a_missing_side_is_exit_2(tmp_path, side):
    assert side in run(PERFCOMPAT, "diff", "model:7.3", side, status=2).err
