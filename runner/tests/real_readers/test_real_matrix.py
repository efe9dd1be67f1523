"""The matrix command with real perf releases as its readers."""

import pytest

from commands import (
    matrix,
    outcomes,
)
from real_perf import SERIES, perf
from support import GEN, RECORDINGS

pytestmark = pytest.mark.usefixtures("without_sanitizers")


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
    assert [line.split()[2:] for line in text.splitlines() if line.endswith("observed")][1:] == [
        ["no:", "refuses", "the", "file", "no", "not", "run", "observed"],
        ["yes", "yes", "not", "run", "observed"],
    ]
    fixes = {(d["reader"], d["case"], d["delivery"]): d for d in results["diagnoses"]}
    assert "perf-7.3" not in {reader for reader, _, _ in fixes}
    without_zstd = fixes["perf-5.10", "compress-unaligned", "pipe"]
    assert "zstd" in without_zstd["cause"]
    assert without_zstd["fix"] == ["--for", perf("5.10").model]
    assert " 0 disagree" in " ".join(text.split())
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


def test_a_release_newer_than_the_history_runs_without_a_model(tmp_path):
    future = tmp_path / "perf"
    future.write_text(
        '#!/bin/sh\n[ "$1" = version ] && exec echo perf version 9.1.rc2\nexec '
        f'{perf("6.12").path} "$@"\n'
    )
    future.chmod(0o755)
    text, results = matrix("--reader", future, "--case", "plain")
    assert "9.1 is newer than any release" in text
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
