"""How the gate ranks what it finds, what it writes for CI, and the files that it refuses."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cells import gate_result_of
from commands import titles
from perfcompat.judging.baseline import Baseline, load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo
from perfcompat.results.stored import load_results
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import FIXTURES
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

STORED = load_results(FIXTURES / "released/results.json")
WRONG_VALUES = {"outcome": "wrong", "right": 9, "unit": "value", "mismatches": {"COMM.pid": ""}}
# The attributes that junit-10.xsd of Jenkins's xUnit plugin allows in each of its versions.
JENKINS = {
    "testsuites": "name time tests failures errors",
    "testsuite": "name time tests failures errors skipped",
    "testcase": "name time classname",
    "failure": "type message",
    "error": "type message",
    "skipped": "type message",
    "system-out": "",
}


def gate(reader, *options, status):
    return run(PERFCOMPAT, "gate", "--reader", reader, *options, status=status)


def junit(path):
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        assert set(element.attrib) <= set(JENKINS[element.tag].split()), element.tag
    return root


def test_regressions_come_first_and_only_they_fail_on_request(fake, few_cases):
    options = ("--cases", few_cases, "--baseline", "base.toml")
    fails_on = 'case "$1" in *{}*) echo no good >&2; exit 1; esac; cat samples'.format
    gate(fake(fails_on("plain")), *options, "--update", status=0)
    text = gate(fake(fails_on("unknown")), *options, "--regressions-only", status=1).out
    assert titles(text) == [
        "Regression: unknown records or features are no longer skipped (rule skips-unknown)",
        "Improvement: a valid file is now read correctly (rule reads-old)",
    ]
    assert "\n  > no good\n  Seen with the parser on case unknown-user" in text
    gate(fake(), *options, status=1)
    text = gate(fake(), *options, "--regressions-only", status=0).out
    assert "passes: of 2 tests, 1 improved on the baseline and 1 passed." in text


@pytest.mark.parametrize(
    ("listed", "now", "status"),
    [
        ("partial 5/10", {"outcome": "partial", "right": 6}, "unexpected pass"),
        ("partial 5/10", {"outcome": "partial", "right": 4}, "new failure"),
        ("crashed, breaks no-crash", {"outcome": "hung", "broken": ("no-crash",)}, "changed"),
        ("partial 5/10, breaks no-silent-loss", {"broken": ("says-update",)}, "unexpected pass"),
        ("partial 5/10, breaks no-silent-loss", {"notice": "none"}, "new failure"),
        ("partial 5/10, breaks no-silent-loss", {"broken": ("no-crash",)}, "new failure"),
        ("partial 1/10", WRONG_VALUES, "new failure"),
        ("wrong 1/10", WRONG_VALUES, "unexpected pass"),
        ("partial 5/10", {}, "new failure"),
    ],
)
def test_the_direction_of_a_departure(listed, now, status):
    cell = replace(Cell("perf", "a", "file", "script", "refused", "other", 0, 10, 0), **now)
    file = FileInfo("a", "file", "", "", "valid", "4.4", "", 10)
    reader, baseline = ReaderInfo("perf", "perf", "7.3"), Baseline(known={cell.key: listed})
    assert gate_result_of(cell, file, reader, baseline).status == status


def test_a_mistyped_entry_is_named(tmp_path):
    Path("base.toml").write_text('[known]\n"a file script" = "fine, I think"\n')
    assert "known.a file script: expected a line" in gate("x", "--baseline=base.toml", status=2).err


def test_an_update_keeps_comments(tmp_path):
    path = tmp_path / "base.toml"
    write_baseline(path, STORED, "perf-6.12")
    clean = path.read_text()
    entry = re.search(r'^"own-unknown-8 file script" = .*', clean, re.MULTILINE)[0]
    commented = "# Ours.\n" + clean.replace(entry, f"# Reported upstream.\n{entry}  # Since 6.1.")
    stale = commented.replace('script" = "refused', 'script" = "hung')
    stale = stale.replace("[known]\n", '[known]\n"gone file script" = "hung"\n')
    path.write_text(stale, encoding="utf-16", newline="\r\n")
    write_baseline(path, STORED, "perf-6.12")
    assert path.read_text() == commented


def test_a_baseline_that_is_cut_short_anywhere_is_refused(tmp_path):
    path = tmp_path / "base.toml"
    write_baseline(path, STORED, "perf-6.12")
    lines = path.read_text().rstrip().splitlines(keepends=True)
    assert load_baseline(path).passing
    for length in range(lines.index('ends_with = "end"\n') + 1, len(lines)):
        path.write_text("".join(lines[:length]))
        with pytest.raises(PerfcompatError, match=r"was cut short|not valid TOML"):
            load_baseline(path)


def test_results_that_have_lost_a_cell_are_a_partial_run(fake, few_cases):
    gate(fake(), "--cases", few_cases, status=0)
    path = Path("perfcompat-results/gate.json")
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"cells": saved["cells"][:1], "files": saved["files"][:1]}))
    assert "partial run: fake lacks 1 of 2" in gate("fake", "--results", path, status=2).err


def test_junit_has_times_and_commands_that_run_anywhere(tmp_path, fake):
    Path("own.data").write_bytes((FIXTURES / "recordings/6.1.data").read_bytes())
    Path("added.jsonl").write_text('{"kind": "record", "name": "COMM", "comm": "x"}\n')
    Path("cases.toml").write_text(
        'title = "Own"\n[[case]]\nid = "added"\nabout = ""\nadd_file = "added.jsonl"\n'
        '[[case]]\nid = "real"\nabout = ""\nrecording = "own.data"\nmodes = ["file"]\n'
    )
    reader = fake('[ -s "$1" ] && exit 7')
    reader.write_text(reader.read_text().replace('"./fake.sh"', '"sh", "fake.sh"'))
    gate(reader.name, "--cases", "cases.toml", "--junit", "junit.xml", status=1)
    root = junit("junit.xml")
    assert [float(test.get("time")) > 0 for test in root.iter("testcase")] == [True, True]
    (tmp_path / "empty").mkdir()
    for failure in root.iter("failure"):
        command = re.search(r"^\$ (.*)", failure.text, re.MULTILINE)[1]
        run("bash", "-c", command, cwd="empty", env={"PATH": os.defpath}, status=7)
    assert root.get("failures") == "2"


def test_a_missing_reader_bails_out(tmp_path):
    done = gate("./absent", "--tap", "-", "--junit", "junit.xml", status=2)
    assert re.fullmatch(r"TAP version 13\nBail out! no reader './absent'.*\n", done.out)
    assert "no reader" in junit("junit.xml").find(".//error").get("message")
