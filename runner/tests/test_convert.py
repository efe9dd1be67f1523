import re
import signal
import subprocess

import pytest

from support import (
    GEN,
    PERFCOMPAT,
    PUBLIC,
    RECORDINGS,
    capped,
    check,
    generate,
    listing,
    perf,
    record,
    run,
    run_perf,
    samples,
    script_lines,
    stored_records,
    verdict,
    wait_for,
)


def convert(source, model, *options, status=0, **more):
    return run(
        PERFCOMPAT,
        "convert",
        source,
        "--for",
        model,
        "-o",
        "out.data",
        *options,
        status=status,
        **more,
    )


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


ATTRS_LAST = RECORDINGS / "7.3.overwrite.pipe.data"


def test_a_pipe_whose_attrs_come_last_is_put_in_order(tmp_path):
    assert verdict(ATTRS_LAST, "7.3") == ("refused", "other", 0, "record-before-attr")
    assert "attrs moved ahead of the records" in convert(ATTRS_LAST, "7.3").out
    assert len(script_lines("7.3", "out.data", tmp_path)) == 100


@pytest.mark.parametrize(
    "source", [*sorted({*RECORDINGS.iterdir()} - {ATTRS_LAST}), *PUBLIC], ids=lambda path: path.name
)
def test_a_recording_keeps_its_samples_through_each_encoding(tmp_path, source):
    expected = samples(source)
    for mode in ("file", "pipe", "dir"):
        for kind in ("none", "unaligned", "aligned"):
            generate(f"--from {source} --mode {mode} --compress {kind}", f"{mode}-{kind}")
            assert samples(f"{mode}-{kind}") == expected


def test_a_directory_is_merged_in_time_order(data):
    generate("--mode dir --compress aligned --samples 3000", data)
    assert "mode dir -> file, merged in time order" in convert(data, "5.10").out
    times = [row["time"] for row in listing("out.data")]
    assert (times, len(times)) == (sorted(times), 3000)


def test_every_change_is_listed(data):
    generate("--writer 7.3 --mode pipe --compress auto --unknown 200", data)
    assert [line.strip() for line in convert(data, "5.10,-zstd").out.splitlines()] == [
        "compression aligned -> none",
        "end marker 35 -> 30",
        "attr size 144 -> 120 (the rest was zeros)",
        "cleared flag bits 0x400000000 in the attrs",
        "cleared read-format bits 0x10 in the attrs",
        "dropped feature 31 (PMU_CAPS): the target does not know it",
        "dropped feature 33 (E_MACHINE): the target does not know it",
        "dropped feature 34 (CLN_SIZE): the target does not know it",
        "build-id entries written as records (1 record)",
        "type 74 (CPU_MAP): CPUs rewritten as a list (1 record)",
        "type 10 (MMAP2): build ids moved out to entries of their own (1 record)",
        "type 82 (FINISHED_INIT): dropped; the target does not know it (1 record)",
        "type 200 (unknown): dropped, with whatever it holds (1 record)",
        "Wrote out.data: 100 samples. The model of 5.10,-zstd reads all of it.",
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--group --read-format lost", "a lost count for each counter"),
        ("--sample-type weight_struct", "hold weight_struct"),
        ("--branch-type hw_index,counters", "branch counters"),
        ("--simd", "SIMD registers"),
        ("--deferred", "deferred records"),
    ],
)
def test_altering_samples_takes_a_flag(tmp_path, data, arguments, reason):
    generate(f"{arguments} --sample-type phys_addr", data)
    assert reason in convert(data, "5.10", status=1).err
    assert list(tmp_path.iterdir()) == [data]
    assert "LOSS: " in convert(data, "5.10", "--allow-loss").out
    printed = script_lines("5.10", "out.data", tmp_path, "-G", "-F", "phys_addr")
    assert printed == sorted(f"{row['phys_addr']:x}" for row in listing(data))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--damage zstd --compress aligned", "does not unpack"),
        ("--sample-type read --read-format 9", "newer than perfcompat"),
        ("--tracepoint 16 --damage unfinished", "no tracing data"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_the_reason(tmp_path, data, arguments, reason):
    generate(arguments, data)
    assert reason in convert(data, "6.12", status=1).err
    assert list(tmp_path.iterdir()) == [data]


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
    assert "kept the whole records" in convert(data, "6.12").out
    assert len(script_lines("6.12", "out.data", tmp_path)) == truth["samples"] >= 50


def test_the_input_is_spared_and_its_permissions_are_kept(tmp_path, data):
    generate("--writer 7.3", data)
    data.chmod(0o640)
    before = data.read_bytes()
    convert(data, "6.1")
    assert (tmp_path / "out.data").stat().st_mode & 0o777 == 0o640
    (tmp_path / "link").symlink_to(data)
    for output in (data, "link"):
        assert (
            "would change the input"
            in run(PERFCOMPAT, "convert", data, "--for", "6.1", "-o", output, status=2).err
        )
        assert "would change the input" in run(GEN, "--from", data, "-o", output, status=2).err
    assert data.read_bytes() == before


def test_a_pipe_can_be_converted_as_it_comes(tmp_path):
    convert("-", "6.12", input=(RECORDINGS / "5.10.pipe.data").read_bytes())
    assert samples("out.data") == samples(RECORDINGS / "5.10.pipe.data")


def test_a_full_disk_leaves_nothing(tmp_path, data):
    generate("--samples 9000", data)
    assert (
        "cannot write out.data" in convert(data, "6.1", status=2, **capped(file_bytes=100000)).err
    )
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_leaves_nothing_under_the_final_name(tmp_path, stop):
    argv = [PERFCOMPAT, "convert", "-", "--for", "6.1", "-o", "out.data"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as converter:
        converter.stdin.write(run(GEN, "--samples", "5000", "-o", "-").stdout)
        converter.stdin.flush()
        converter.send_signal(stop)
        converter.wait()
        if stop == signal.SIGTERM:
            wait_for(lambda: not any(tmp_path.iterdir()))
    assert not (tmp_path / "out.data").exists()
