"""convert keeps every sample, lists its changes, and never harms its input."""

import signal
import subprocess

import pytest

from commands import (
    ATTRS_LAST,
    convert,
)
from support import (
    GEN,
    PERFCOMPAT,
    PUBLIC,
    RECORDINGS,
    capped,
    generate,
    listing,
    run,
    samples,
    wait_for,
)


@pytest.mark.long_table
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
    text = convert(data, "5.10,-zstd", "--allow-loss").out
    assert [line.strip() for line in text.splitlines()] == [
        "changed the compression from PERF_RECORD_COMPRESSED2 to none",
        "changed the id that marks the end of the features from 35 to 30",
        "attr size 144 -> 120 (only zeros were cut off)",
        "cleared flag bits 0x400000000 in the attrs",
        "cleared read-format bits 0x10 in the attrs",
        "dropped feature 31 (PMU_CAPS): the target does not know it",
        "dropped feature 33 (E_MACHINE): the target does not know it",
        "dropped feature 34 (CLN_SIZE): the target does not know it",
        "build-id entries written as records (1 record)",
        "type 74 (CPU_MAP): CPUs rewritten as a list (1 record)",
        "type 10 (MMAP2): build ids moved to separate build-id entries (1 record)",
        "type 82 (FINISHED_INIT): dropped; the target does not know it (1 record)",
        "LOSS: type 200 (unknown): dropped, although it may contain samples (1 record)",
        "Wrote out.data: 100 samples.",
        "perfcompat's model of perf 5.10,-zstd reads the file, with the losses listed above.",
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--damage zstd --compress aligned", "does not decompress"),
        ("--sample-type read --read-format 9", "newer than perfcompat"),
        ("--tracepoint 16 --damage unfinished", "no tracing data"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_the_reason(tmp_path, data, arguments, reason):
    generate(arguments, data)
    assert reason in convert(data, "6.12", status=1).err
    assert list(tmp_path.iterdir()) == [data]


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
        converter.wait(timeout=60)
        if stop == signal.SIGTERM:
            wait_for(lambda: not any(tmp_path.iterdir()))
    assert not (tmp_path / "out.data").exists()
