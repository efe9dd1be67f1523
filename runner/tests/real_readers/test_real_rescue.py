"""Salvage and reduce, on what a real perf records and with real perfs as the readers."""

import re

import pytest

from commands import apply_fix, convert, explain
from holes import check_holes, with_hole
from real_perf import SPIN, perf, record, run_perf, script_lines
from support import PERFCOMPAT, RECORDINGS, check, generate, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")
SECRET = "hunter2-in-the-environment"
KEEPER = b"""
#include <stdlib.h>
#include <string.h>
int main() {
    char password[64];
    strcpy(password, getenv("PASSWORD"));
    for (volatile int i = 0; i < 30000000; i++);
}"""
LONG_SPIN = SPIN.replace(b"30000000", b"100000000")


@pytest.mark.parametrize(
    "options", ["-F 5000", "-F 5000 -g -o -", "--call-graph dwarf,256 -F 2000"]
)
def test_random_holes_in_a_fresh_recording(tmp_path, data, options):
    check_holes(record("7.3", options, tmp_path / "sound.data", LONG_SPIN), data, seeds=30)


def test_a_pipe_that_was_captured_with_the_programs_output(tmp_path, data):
    record("6.12", "", data)
    command = '"$0" record -e cpu-clock:u -o - sh -c "echo hello; ./spin" > perf.data 2>&1'
    run("sh", "-c", command, perf("6.12").path, status=0)
    by_hand = re.sub(rb"hello\n|\[ perf record: .*\]\n", b"", data.read_bytes())
    (tmp_path / "by-hand").write_bytes(by_hand)
    assert check("by-hand")["file"]["state"] == "intact"
    text = explain(data, own_perf=perf("6.12").path, status=1)
    assert "there is text among the records" in text
    assert "--allow-loss" not in text
    apply_fix(text)
    [copy] = tmp_path.glob("perf.for-*")
    assert script_lines("6.12", copy, tmp_path) == script_lines("6.12", "by-hand", tmp_path) != []


def test_perf_shows_the_fields_of_a_killed_recording_that_was_given_its_formats(tmp_path, data):
    generate("--tracepoint 16 --damage unfinished", data)
    generate("--tracepoint 16", "sound")
    convert(data, perf("6.12").path, "--formats-from", "sound")
    ours, theirs = (script_lines("6.12", p, tmp_path, "-F", "trace") for p in ("out.data", "sound"))
    assert ours == theirs
    assert ours[0].startswith("NR ")


def reduce(path, *series, status=0):
    readers = [word for each in series for word in ("--reader", perf(each).path)]
    return run(PERFCOMPAT, "reduce", path, *readers, "-o", "small", status=status)


def ending(series, path, home):
    done = run_perf(series, "script", "-F", "tid", "-i", path, home=home)
    return done.returncode, re.sub(r"0x\w+|\[\w+\]|\S*(small|perf.data)\S*", "", done.err)


def test_a_secret_on_the_stack_does_not_survive(tmp_path, data, monkeypatch):
    monkeypatch.setenv("PASSWORD", SECRET)
    record("7.3", "--call-graph dwarf,1024", data, KEEPER)
    assert SECRET.encode() in data.read_bytes()
    reduce(data, "6.12", "7.3")
    for path in tmp_path.glob("small*"):
        assert len(path.read_bytes()) < 1000
        assert not re.search(f"hunter2|{b'hunter2'.hex()}|spin".encode(), path.read_bytes())
    assert ending("6.12", "small", tmp_path) == ending("6.12", data, tmp_path)
    assert ending("7.3", "small", tmp_path)[0] == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: raw[:8192],
        lambda raw: raw[:8203],
        lambda raw: with_hole(raw, 48, bytes(8))[:9000],
        lambda raw: with_hole(raw, 8192, bytes(4096)),
    ],
    ids=["cut-at-a-page", "cut", "unfinished", "hole"],
)
def test_a_damaged_file_ends_in_perf_as_it_did(tmp_path, data, damage):
    generate("--writer 6.12 --samples 2000", data)
    data.write_bytes(damage(data.read_bytes()))
    reduce(data, "6.12")
    assert (tmp_path / "small").stat().st_size <= 4096
    assert ending("6.12", "small", tmp_path) == ending("6.12", data, tmp_path)
    assert ending("6.12", data, tmp_path)[0]


def test_a_recording_that_perf_reads_is_not_reduced(tmp_path):
    complaint = reduce(RECORDINGS / "6.12.data", "6.12", status=1).err
    assert re.search(r"perf 6\.12\S* can read the recording", complaint)
    assert not list(tmp_path.iterdir())
