"""The matrix, render, readers and corpus commands, without a real reader."""

import json
import os
import subprocess

import pytest

from commands import (
    matrix,
)
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")


def test_without_a_real_reader_the_models_stand_alone(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    text, results = matrix("--case", "unknown-user", env=bare)
    assert "No real reader ran" in text
    assert {reader["kind"] for reader in results["readers"]} == {"model"}
    assert ("observed" in text, "predicted" in text) == (False, True)


def test_saved_results_give_the_same_view(tmp_path):
    text, _ = matrix("--reader", "model:6.12", "--case", "unknown-*", "--full")
    again = run(PERFCOMPAT, "render", "out", "--full", "--out", "again", status=0).out
    assert again.split("Written to")[0] == text.split("Saved in")[0]
    save_results(load_results(tmp_path / "out"), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == (tmp_path / "out/results.json").read_text()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"schema": 1, "readers": [', "not valid JSON"),
        ('{"schema": 2}', "please update your tool"),
        ('{"schema": 1}', "perfcompat: missing"),
        ("[]", "expected a table"),
    ],
)
def test_broken_results_are_refused(tmp_path, text, complaint):
    (tmp_path / "r.json").write_text(text)
    assert complaint in run(PERFCOMPAT, "render", "r.json", status=2).err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--reader", "nobody"], "no reader 'nobody'"),
        (["--reader", "/bin/true"], "is not perf"),
        (["--case", "nothing"], "no case matches"),
        (["--reader", "model:six"], "expected 'reference'"),
    ],
)
def test_a_bad_request_is_exit_2(tmp_path, arguments, complaint):
    assert complaint in run(PERFCOMPAT, "matrix", *arguments, status=2).err


def test_an_unsigned_mirror_is_refused_and_leaves_nothing(tmp_path):
    suite = tmp_path / "mirror/dists/trixie"
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    (suite / f"main/binary-{architecture}").mkdir(parents=True)
    (suite / f"main/binary-{architecture}/Packages").touch()
    (suite / "Release").write_text("Suite: trixie\nComponents: main\n")
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    done = run(
        PERFCOMPAT,
        "readers",
        "fetch",
        "perf-6.12",
        "--mirror",
        f"file://{tmp_path}/mirror",
        status=2,
        env=environment,
    )
    assert "perf-6.12: not fetched: " in done.out
    assert "not signed" in done.out
    assert list((tmp_path / "perfcompat/readers").iterdir()) == []


def test_the_corpus_stands_alone(tmp_path):
    run(
        PERFCOMPAT,
        "corpus",
        "corpus",
        "--case",
        "unknown-user",
        "--case",
        "dir",
        "--case",
        "cpus-range",
        status=0,
    )
    corpus = tmp_path / "corpus"
    entries = {
        entry["file"]: entry for entry in json.loads((corpus / "index.json").read_text())["files"]
    }
    assert entries["unknown-user.pipe.data"]["expected"] == {
        "outcome": "complete",
        "notice": "update",
        "samples": 100,
    }
    assert entries["cpus-range.data"]["expected"]["cpus"] == [2, 3, 4, 5]
    assert (
        run("sha256sum", corpus / "unknown-user.data").out.split()[0]
        == entries["unknown-user.data"]["sha256"]
    )
    assert len((corpus / entries["dir.dir"]["samples_file"]).read_text().splitlines()) == 100
    assert (corpus / "symfs/opt/demo/demo").read_bytes().startswith(b"\x7fELF")
    assert "not an empty directory" in run(PERFCOMPAT, "corpus", "corpus", status=2).err
