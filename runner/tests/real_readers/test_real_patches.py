"""A patch that adds a record type, applied to Debian's source and built. It takes ten minutes."""

import os
import re
from pathlib import Path

import pytest

from commands import diff, titles, unwrapped
from guides import assert_prints, examples_of
from kernel_trees import git, without_the_users_git
from perfcompat.readers.sources.debian_release import source_of
from perfcompat.readers.sources.source import NotOfferedError
from perfcompat.readers.sources.tree import export
from perfcompat.support.locations import ROOT
from power_patch import add_power_feature, add_power_record
from real_perf import perf
from support import IS_FULL

pytestmark = pytest.mark.skipif(not IS_FULL, reason="only 'make test FULL=1' builds a real perf")

NEW = "Change: this build writes a new record type 87 (POWER)"


def enter_clone(series, tmp_path, monkeypatch):
    without_the_users_git(tmp_path, monkeypatch)
    try:
        tree = source_of(series, os.environ.get("PERFCOMPAT_MIRROR", ""))
    except NotOfferedError as error:
        pytest.skip(str(error))
    export(tree, tree.perf_sources(), Path("linux"))
    for words in ("init -q", "add -f .", "commit -qm Linux", f"tag v{series}"):
        git(*words.split())
    monkeypatch.chdir("linux")


def test_a_correct_patch_passes_and_each_mistake_is_one_finding(tmp_path, monkeypatch):
    perf("6.12")
    enter_clone("7.3", tmp_path, monkeypatch)
    for mistake, finding in {
        "swap": "`nr_running` is not swapped in record type 87 (POWER)",
        "size": "record type 87 (POWER) has 28 bytes, which is not a multiple of 8",
        "inject": "perf inject drops record type 87 (POWER)",
    }.items():
        add_power_record(".", mistake)
        text = diff(status=1)
        assert titles(text) == [f"Regression: {finding}", NEW]
        if mistake == "swap":
            assert_prints(next(examples_of("docs/patches.md")), text)
        git("checkout", "-q", ".", tree=".")

    add_power_record(".")
    text = diff(status=0)
    assert titles(text) == [NEW]
    assert re.search(r"refused by .*6\.12", unwrapped(text))
    assert "perf inject keeps it, in either byte order." in text

    add_power_feature(".")
    diff("--case", "plain", status=0)
    recipe = re.search(r'title = "My patch".*?(?=```)', (ROOT / "docs/text.md").read_text(), re.S)
    Path("recipe.toml").write_text(recipe[0])
    for cases in ("recipe.toml", "perfcompat-results/new-types.toml"):
        diff("--cases", cases, "--no-record", "--out", "other", status=0)


def test_a_patch_on_an_older_tree_is_judged_by_that_tree(tmp_path, monkeypatch):
    enter_clone("6.16", tmp_path, monkeypatch)
    add_power_record(".")
    text = diff(status=0)
    assert "Change: this build writes a new record type 84 (POWER)" in titles(text)
    assert "From 6.17 on, perf uses this number for BPF_METADATA." in text
    assert "perf inject keeps it, in either byte order." in text
