import os
import re

import pytest

from support import GEN, PERFCOMPAT, PLAIN, perf, record, run

CASES = ("--case", "plain", "--case", "unknown-user", "--case", "compress-aligned")


def diff(*arguments, status):
    text = run(PERFCOMPAT, "diff", *arguments, status=status).out
    assert max(map(len, text.splitlines())) <= 72
    assert text.isascii()
    return text


def titles(text):
    return re.findall(r"^(?:WORSE|CHANGED|BETTER): .*", text, re.MULTILINE)


def patched_perf(tmp_path, script):
    """A perf whose `record` is followed by `script`, with the output's name in $out."""
    path = tmp_path / "perf.patched"
    path.write_text(
        f'#!/bin/sh\n[ "$1" = record ] || exec {perf("6.12").path} "$@"\n'
        f'for word; do [ "$last" = -o ] && : ${{out:=$word}}; last=$word; '
        f'done\n{perf("6.12").path} "$@" || exit\n{script}\n'
    )
    path.chmod(0o755)
    return path


def test_worse_is_exit_1_and_better_is_not(tmp_path):
    worse = diff("model:7.3", "model:7.3,+double-skip", *CASES, status=1)
    assert titles(worse) == ["WORSE: now breaks skips-unknown"]
    assert "complete, asks to update -> erratic, asks to update" in worse
    assert "unknown-user (file: script)" in worse
    assert "plain" not in worse
    assert "The writing half did not run" in worse
    assert titles(diff("model:6.12", "model:7.3", *CASES, status=0))[0].startswith("BETTER")


def test_changes_come_worst_first(tmp_path):
    text = diff("model:7.3", "model:7.3,-zstd,-skip-unknown", *CASES, status=1)
    assert titles(text) == [
        "WORSE: now breaks no-silent-loss and reads-old",
        "WORSE: now breaks skips-unknown and says-update",
    ]


def test_the_command_reproduces_the_change(tmp_path):
    text = diff(
        perf("7.3").info.name,
        perf("6.12").info.name,
        "--case",
        "unknown-user",
        "--no-record",
        status=1,
    )
    command = re.search(r"Reproduce:\n((?:.*\\\n)*.*)", text)[1]
    assert "failed to process type: 200" in run("bash", "-c", command).err


def test_saved_results_are_sides_too(tmp_path):
    for name in ("7.3", "6.12"):
        run(PERFCOMPAT, "matrix", "--reader", f"model:{name}", *CASES, "--out", name, status=0)
    assert "No change in 9 cells." in diff("7.3", "7.3/results.json", status=0)
    assert titles(diff("7.3", "6.12", status=1)) == titles(
        diff("7.3", "model:6.12", *CASES, status=1)
    )
    assert (tmp_path / "perfcompat-results/changed/unknown-user.data").is_file()


def test_two_runs_of_one_perf_show_no_change(tmp_path, data):
    record("6.12", "", data)
    text = diff("perf-6.12", "perf-6.12", *CASES, status=0)
    assert "No change" in text
    assert "did not run" not in text


def test_a_patch_to_the_writer_shows_who_can_no_longer_read(tmp_path, data):
    record("6.12", "", data)
    rewrite = (
        f'[ -f "$out" ] && {PLAIN / GEN.name} --from $out --unknown 200:20 -o new && mv new '
        "$out; true"
    )
    text = diff("perf-6.12", patched_perf(tmp_path, rewrite), "--case", "plain", status=1)
    assert "WORSE: it now writes unaligned-size" in text
    assert re.search(r"recorded-file \(read by itself,[^)]*perf-6.12", text)
    assert "CHANGED: it writes other records: +200" in text


def test_where_recording_is_not_permitted_it_says_so(tmp_path):
    forbidden = patched_perf(
        tmp_path, "echo 'Access to performance monitoring is limited.' >&2; exit 255"
    )
    text = diff(forbidden, forbidden, "--case", "plain", status=0)
    assert "The writing half did not run: recording failed." in text


@pytest.mark.parametrize("side", ["absent.json", "./absent", os.devnull])
def test_a_missing_side_is_exit_2(tmp_path, side):
    assert side in run(PERFCOMPAT, "diff", "model:7.3", side, status=2).err
