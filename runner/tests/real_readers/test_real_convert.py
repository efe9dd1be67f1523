"""Real perf reads what convert writes for it."""

import re

import pytest

from commands import (
    ATTRS_LAST,
    convert,
)
from real_perf import perf, record, run_perf, script_lines
from support import (
    PUBLIC,
    RECORDINGS,
    assemble,
    check,
    dump,
    generate,
    listing,
    run,
    stored_records,
    verdict,
)

pytestmark = pytest.mark.usefixtures("without_sanitizers")


def sample_bytes(path):
    generate(f"--from {path} --mode file --compress none", "flat.data")
    with open("flat.data", "rb") as stream:
        flat = stream.read()
    return sorted(flat[at : at + size] for at, kind, size in stored_records(flat) if kind == 9)


def frames(series, path, home):
    text = run_perf(
        series,
        "script",
        "--ns",
        "--no-inline",
        "-F",
        "tid,time,ip,sym",
        "-i",
        path,
        home=home,
        status=0,
    ).out
    # Releases differ in the addresses that they print, and in how far they unwind the loader.
    entries = re.split(r"\n(?!\t)", re.sub(r"(?<=\n\t) *[0-9a-f]+", "", text))
    return sorted(" ".join(entry.split()) for entry in entries if "work" in entry)


@pytest.mark.long_table
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-g",
        "--call-graph dwarf",
        "-z",
        "-o -",
        "-z -o -",
        "--threads",
        "-e cpu-clock:u,task-clock:u",
    ],
)
def test_old_perf_reads_a_converted_new_recording(tmp_path, data, options):
    record("7.3", options, data)
    for series in ("6.12", "6.1", "5.10"):
        run("rm", "-rf", "out.data")
        convert(data, perf(series).model)
        assert (
            script_lines(series, "out.data", tmp_path) == script_lines("7.3", data, tmp_path) != []
        )
        assert frames(series, "out.data", tmp_path) == frames("7.3", data, tmp_path) != []
        assert sample_bytes("out.data") == sample_bytes(data)
        assert check("out.data", perf(series).model)["readers"][0]["notice"] == "none"


OLD_FILES = [RECORDINGS / name for name in ("6.1.inject.data", "5.10.stat.data", "7.3.stat.data")]

OLD_FILES += [
    path for path in PUBLIC if "armv7" in path.name or "header_features-4.16" in path.name
]


@pytest.mark.parametrize(
    ("series", "source"),
    [*(("7.3", path) for path in OLD_FILES), ("6.12", RECORDINGS / "5.10.pipe.data")],
    ids=lambda v: getattr(v, "name", v),
)
def test_new_perf_reads_a_converted_old_recording(tmp_path, series, source):
    assert run_perf(series, "script", "-f", "-i", source, home=tmp_path).returncode != 0
    convert(source, series)
    lines = script_lines(series, "out.data", tmp_path)
    assert len(lines) == (2 if "stat" in source.name else check(source)["file"]["samples"])


def test_a_pipe_whose_attrs_come_last_is_put_in_order(tmp_path):
    assert verdict(ATTRS_LAST, "7.3") == ("refused", "other", 0, "record-before-attr")
    assert "attrs moved ahead of the records" in convert(ATTRS_LAST, "7.3").out
    assert len(script_lines("7.3", "out.data", tmp_path)) == 100


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--group --read-format lost", "a lost count for each counter"),
        ("--sample-type weight_struct", "hold weight_struct"),
        ("--branch-type hw_index,counters", "branch counters"),
        ("--simd", "SIMD registers"),
    ],
)
def test_altering_samples_takes_a_flag(tmp_path, data, arguments, reason):
    generate(f"{arguments} --sample-type phys_addr", data)
    # The generator leaves these two at zero, which is no loss.
    assemble(re.sub(r'("lost"|"var2_w"):0', r"\1:7", dump(data)), data)
    assert reason in convert(data, "5.10", status=1).err
    assert list(tmp_path.iterdir()) == [data]
    assert "LOSS: " in convert(data, "5.10", "--allow-loss").out
    printed = script_lines("5.10", "out.data", tmp_path, "-G", "-F", "phys_addr")
    assert printed == sorted(f"{row['phys_addr']:x}" for row in listing(data))


@pytest.mark.parametrize(
    "arguments",
    [
        "--damage unfinished --compress aligned",
        "--damage cut-record",
        "--damage unfinished --mode dir",
        "--damage cut-header --mode pipe",
    ],
)
def test_the_whole_records_of_a_damaged_recording_are_recovered(tmp_path, data, arguments):
    truth = generate(arguments, data)
    assert "what is complete was kept" in convert(data, "6.12").out
    assert len(script_lines("6.12", "out.data", tmp_path)) == truth["samples"] >= 50
