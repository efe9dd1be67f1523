import json
import os
import subprocess
from pathlib import Path

import pytest

from perfcompat.results.matrix import load_results
from support import GEN, PERFCOMPAT, RECORDINGS, SERIES, perf, run


def matrix(*arguments, **options):
    done = run(PERFCOMPAT, "matrix", "--out", "out", *arguments, status=0, **options)
    return done.out, json.loads(Path("out/results.json").read_text())


def outcomes(results, reader, command="script"):
    return {
        (c["case"], c["delivery"]): (c["outcome"], c["notice"])
        for c in results["cells"]
        if (c["reader"], c["command"]) == (reader, command)
    }


def test_the_first_question_is_answered_from_real_runs(tmp_path):
    readers = [f"--reader={perf(series).info.name}" for series in ("5.10", "6.12", "7.3")]
    text, results = matrix(*readers, "--case", "unknown-user", "--case", "compress-*aligned")
    for delivery in ("file", "pipe", "stored"):
        assert outcomes(results, "perf-6.12")["unknown-user", delivery] == ("refused", "other")
        assert outcomes(results, "perf-6.12")["compress-aligned", delivery] == ("refused", "other")
        assert outcomes(results, "perf-7.3")["unknown-user", delivery] == ("complete", "update")
        assert outcomes(results, "perf-5.10")["compress-unaligned", delivery] == ("partial", "none")
    # report exits 0 after an abort, so only its samples give it away.
    assert outcomes(results, "perf-6.12", "report")["unknown-user", "file"] == ("partial", "other")
    assert [line.split()[2:] for line in text.splitlines()[-2:]] == [
        ["real", "no,", "stops", "no", "none"],
        ["real", "yes", "yes", "none"],
    ]
    assert " 0 disagree" in text
    assert max(map(len, text.splitlines())) <= 100
    assert "\x1b" not in text
    injected = [
        c
        for c in results["cells"]
        if (c["reader"], c["case"], c["command"]) == ("perf-7.3", "compress-aligned", "inject")
    ]
    assert {cell["decompressed"] for cell in injected} == {False}
    assert not any("/" in cell["run"] + cell.get("output", "") for cell in results["cells"])


def test_an_inject_that_decompresses_is_seen_to(tmp_path):
    other = tmp_path / "perf"
    other.write_text(
        f'#!/bin/sh\n[ "$1" = inject ] && exec {GEN} --compress none -o "$4" --from "$6"\n'
        f'exec {perf("6.12").path} "$@"\n'
    )
    other.chmod(0o755)
    _, results = matrix(
        "--reader", other, "--case", "compress-whole-records", "--command", "inject"
    )
    assert [(c["outcome"], c["decompressed"]) for c in results["cells"]] == [("complete", True)]


def test_without_a_real_reader_the_models_stand_alone(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    text, results = matrix("--case", "unknown-user", env=bare)
    assert "No real reader ran" in text
    assert {reader["kind"] for reader in results["readers"]} == {"model"}
    assert "real" not in [line[25:29] for line in text.splitlines()]


def test_a_release_newer_than_the_history_runs_without_a_model(tmp_path):
    future = tmp_path / "perf"
    future.write_text(
        '#!/bin/sh\n[ "$1" = version ] && exec echo perf version 9.1.rc2\nexec '
        f'{perf("6.12").path} "$@"\n'
    )
    future.chmod(0o755)
    text, results = matrix("--reader", future, "--case", "plain")
    assert "9.1 is newer than the history table" in text
    assert outcomes(results, "perf")["plain", "file"] == ("complete", "none")


def test_a_users_own_recording_runs_the_matrix(tmp_path):
    _, results = matrix(
        "--from",
        RECORDINGS / "6.1.z.data",
        "--reader",
        perf("6.12").info.name,
        "--command",
        "script",
    )
    cells = outcomes(results, "perf-6.12")
    assert {cells["plain", "dir"][0], cells["compress-unaligned", "pipe"][0]} == {"complete"}
    assert {cells["compress-aligned", "file"][0], cells["unknown-user", "file"][0]} == {"refused"}


def test_saved_results_give_the_same_view(tmp_path):
    text, _ = matrix("--reader", "model:6.12", "--case", "unknown-*")
    again = run(PERFCOMPAT, "render", "out", "--out", "again", status=0).out
    assert again.split("Written to")[0] == text.split("Saved in")[0]
    load_results(tmp_path / "out").save(tmp_path / "copy.json")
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


@pytest.mark.parametrize("series", SERIES)
def test_report_reads_a_pipe_whatever_its_event_ids(tmp_path, series):
    """These ids fill every bucket of perf's hash, of which --no-group would corrupt one."""
    (tmp_path / "ids.toml").write_text(
        'title = "Ids"\n[[case]]\nid = "ids"\nabout = "many ids"\n'
        'args = "--events 64"\nmodes = ["pipe"]\n'
    )
    name = perf(series).info.name
    _, results = matrix("--reader", name, "--cases", "ids.toml")
    assert set(outcomes(results, name, "report").values()) == {("complete", "none")}
