"""diff between real perf builds, including what each of them records."""

import re
from pathlib import Path

import pytest

from commands import (
    DIFF_CASES,
    diff,
    reproducer,
    titles,
)
from perfcompat.results.stored import load_results
from real_perf import misreading, perf, record, recording_only, wrapped
from support import GEN, PLAIN, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")


@pytest.fixture
def two_releases(tmp_path, monkeypatch):
    """Every fetched release reads each recording, so a cache with fewer saves most of the time."""
    cache = tmp_path / "perfcompat/readers"
    cache.mkdir(parents=True)
    for series in ("6.12", "7.3"):
        home = Path(perf(series).path).parent
        (cache / home.name).symlink_to(home)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def patched_perf(tmp_path, script):
    """A perf that runs `script` after it has recorded, with the output's name in $out."""
    real = recording_only("6.12", "file", tmp_path / "perf.plain")
    path = tmp_path / "perf.patched"
    path.write_text(
        f'#!/bin/sh\n[ "$1" = record ] || [ "$2" = record ] ||\n'
        f'exec {real} "$@"\n'
        f'for word; do [ "$last" = -o ] && : ${{out:=$word}}; last=$word; '
        f'done\n{real} "$@" || exit\n{script}\n'
    )
    path.chmod(0o755)
    return path


def test_the_command_reproduces_the_change(tmp_path):
    text = diff(
        perf("7.3").info.name,
        perf("6.12").info.name,
        "--case",
        "unknown-user",
        "--no-record",
        status=1,
    )
    command = reproducer(text)
    assert "failed to process type: 200" in run("bash", "-c", command).err


def test_a_patch_to_the_writer_shows_who_can_no_longer_read(tmp_path, data, two_releases):
    record("6.12", "", data)
    rewrite = (
        f'[ -f "$out" ] && {PLAIN / GEN.name} --from $out --unknown 200:20 -o new && mv new '
        "$out; true"
    )
    text = diff(
        tmp_path / "perf.plain", patched_perf(tmp_path, rewrite), "--case", "plain", status=1
    )
    (regression,) = (title for title in titles(text) if title.startswith("Regression"))
    assert regression.startswith("Regression: record type 200 has 20 bytes, which is not a")
    words = " ".join(text.split())
    assert "this build, perf 6.12 and 7.3 can no longer read this build's files" in words
    # A machine may add causes of its own, such as having no tracefs.
    assert len(re.findall(r"this build could not record [^:]*: exit status 1", words)) == 1
    assert "Change: this build writes a new record type 200" in text


def test_a_kind_that_can_no_longer_be_recorded_has_its_own_reason(tmp_path, data, two_releases):
    """`stat-threads` fails on both sides, and its name has that of `threads` in it."""
    record("7.3", "--threads", data)
    cases = (
        'case "$*" in *" -o recorded-file "*) ;; *" -o recorded-threads "*) {} ;; '
        'record*|"stat record"*) exit 1 ;; esac'
    )
    before = wrapped("7.3", tmp_path / "perf.plain", cases.format(":"))
    after = wrapped("7.3", tmp_path / "perf.patched", cases.format("echo no threads >&2; exit 2"))
    text = diff(before, after, "--case", "plain", status=1)
    finding = text.partition("Regression: perf record now fails")[2].partition("Reproduce:")[0]
    said = " ".join(finding.split())
    assert "this build could not record the test case recorded-threads: no threads" in said


def test_where_recording_is_not_permitted_it_says_so(tmp_path):
    forbidden = patched_perf(
        tmp_path, "echo 'Access to performance monitoring is limited.' >&2; exit 255"
    )
    text = diff(forbidden, forbidden, "--case", "plain", status=0)
    assert "What perf record writes was not compared: recording failed." in text


def test_a_misread_field_is_named_with_the_value_wanted_and_seen(tmp_path):
    after = misreading(tmp_path / "perf.misreading", "s/^# nrcpus online : .*/# nrcpus online : 1/")
    text = diff("perf-7.3", after, "--case", "fields-bpf", "--no-record", status=1)
    assert "HEADER_NRCPUS.nr_cpus_online: expected 298, got 1" in text


def test_other_output_is_a_change_but_no_failure(tmp_path):
    after = misreading(tmp_path / "perf.misreading", "s/^# data offset /# data begins /")
    text = diff("perf-7.3", after, "--case", "fields-bpf", "--no-record", status=0)
    assert "Change: the output differs" in text
    assert "+# data begins" in text


def test_one_perf_shows_no_change_when_sides_and_releases_read_its_files(
    tmp_path, data, two_releases
):
    record("7.3", "", data)
    perf("6.12")
    text = diff("perf-7.3", "perf-7.3", *DIFF_CASES, status=0)
    assert "No change" in text
    assert "was not compared" not in text
    for writer, reader in (("before", "after"), ("after", "before")):
        cells = load_results(tmp_path / f"perfcompat-results/{writer}.json").cells
        probes = {c.command for c in cells if (c.reader, c.case) == (reader, "recorded-attached")}
        assert probes >= {"script", "header", "events", "records", "effects", "inject-dump"}
        outcomes = {cell.case: cell.outcome for cell in cells if cell.reader == "perf-6.12"}
        assert outcomes["recorded-file"] != "complete"
        assert outcomes["recorded-file-for-6.12"] == "complete"
