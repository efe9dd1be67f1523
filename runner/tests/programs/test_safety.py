"""Hostile files, and a world that does not hold still."""

import json
import os
import pty
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from perfcompat.support.locations import FIXTURES
from support import (
    CHECK,
    GEN,
    PERFCOMPAT,
    PLAIN,
    capped,
    check,
    generate,
    patch,
    run,
    stored_records,
    wait_for,
)

PIPE_HEADER = b"PERFILE2" + struct.pack("<Q", 16)


def record(kind, body):
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


def attr_record(ids=()):
    return record(64, struct.pack(f"<II56x{len(ids)}Q", 1, 64, *ids))


def zstd_frame(content, window_log=17):
    return (
        b"\x28\xb5\x2f\xfd\0"
        + bytes([(window_log - 10) << 3])
        + struct.pack("<I", len(content) << 3)[:3]
        + content
    )


def too_many_events(path):
    path.write_bytes(PIPE_HEADER + attr_record() * 65537)


def too_many_ids(path):
    path.write_bytes(PIPE_HEADER + attr_record(range(8000)) * 530)


def huge_attr(path):
    generate("", path)
    patch(path, 16, "<Q", 1 << 40)


def huge_section(path):
    generate("", path)
    patch(path, sum(struct.unpack_from("<QQ", path.read_bytes(), 40)) + 8, "<Q", 1 << 32)
    os.truncate(path, 1 << 33)


def huge_window(path):
    path.write_bytes(
        PIPE_HEADER + attr_record() + record(81, zstd_frame(record(68, b""), window_log=31))
    )


def nested_compression(path):
    path.write_bytes(
        PIPE_HEADER
        + attr_record()
        + record(81, zstd_frame(record(81, zstd_frame(record(68, b"")))))
    )


def too_many_files(path):
    generate("--mode dir", path)
    for number in range(3, 16400):
        (path / f"data.{number}").touch()


@pytest.mark.parametrize(
    "write",
    [
        too_many_events,
        too_many_ids,
        huge_attr,
        huge_section,
        huge_window,
        nested_compression,
        too_many_files,
    ],
)
def test_past_a_limit_comes_a_refusal(data, write):
    write(data)
    done = run(
        PLAIN / CHECK.name,
        "--as",
        "reference",
        "--as",
        "7.3",
        data,
        status=1,
        **capped(memory_mb=160),
    )
    assert "over-limit" in done.out
    assert [line.split()[1] for line in done.out.splitlines() if line.startswith("reference")] == [
        "refused"
    ]
    assert (
        "limit"
        in run(
            PLAIN / GEN.name, "--from", data, "-o", "again", status=1, **capped(memory_mb=160)
        ).err
    )
    assert run(CHECK, data).returncode == 1


def test_a_large_file_needs_no_more_memory_than_a_small_one(data):
    small = capped(memory_mb=24)
    run(
        PLAIN / GEN.name,
        "--samples",
        "1000000",
        "--compress",
        "aligned",
        "-o",
        data,
        status=0,
        **small,
    )
    run(PLAIN / GEN.name, "--from", data, "--for", "6.12", "-o", "plain", status=0, **small)
    for path in (data, "plain"):
        assert (
            json.loads(run(PLAIN / CHECK.name, "--json", "--as", "all", path, **small).out)["file"][
                "samples"
            ]
            == 1000000
        )


def test_countless_unknown_types_are_counted_together(data):
    generate("--unknown 1000,count=5000,distinct", data)
    warnings = check(data)["readers"][0]["warnings"]
    assert (len(warnings), warnings[-1]) == (
        1025,
        "skipped 3976 records of further unknown types (only the first 1024 types are listed); "
        "please update your tool",
    )


@pytest.mark.parametrize(
    "path", sorted((FIXTURES / "findings").glob("*.data")), ids=lambda path: path.stem
)
def test_what_the_fuzzers_found(tmp_path, path):
    assert run(
        CHECK, "--as", "all", "--trace", "--symfs", tmp_path, "--samples-to", "samples", path
    ).returncode in (0, 1)
    for number, encoding in enumerate(
        [
            "--mode file",
            "--mode pipe --compress unaligned",
            "--mode dir --compress aligned",
            "--for 4.9",
            "--for 5.10,-zstd --mode pipe",
            "--for 7.3 --unknown 50:32",
        ]
    ):
        done = run(
            GEN, "--json", "--allow-loss", "--from", path, *encoding.split(), "-o", f"out{number}"
        )
        assert done.returncode in (0, 1), done.err
        if done.returncode == 0:
            file = check(f"out{number}")["file"]
            assert file["state"] in ("intact", "malformed")
            assert file["samples"] == json.loads(done.out)["samples"]
            assert "events-disagree" not in str(file["flaws"])


def tracing(data):
    """A checker that is certain to be in mid-file: its trace has filled the pipe."""
    generate("--samples 20000", data)
    checker = subprocess.Popen(
        [CHECK, "--trace", data], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    checker.stdout.read(1)
    return checker


def test_a_file_that_shrinks_is_an_error_not_a_signal(data):
    with tracing(data) as checker:
        os.truncate(data, 1000)
        assert b"shrank while it was being read" in checker.communicate()[1]
    assert checker.returncode == 2


def test_a_closed_output_pipe_ends_quietly(data):
    with tracing(data) as checker:
        checker.stdout.close()
        assert (checker.stderr.read(), checker.wait()) == (b"", 2)
    for command in (f"{GEN} --samples 90000 -o -", f"{PERFCOMPAT} cases"):
        assert run("sh", "-c", f"{command} | head -c 1").err == ""


def test_an_unreadable_file_is_named():
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        checker, secret = shutil.copy(PLAIN / CHECK.name, directory), Path(directory, "secret.data")
        secret.touch(mode=0)
        done = run(checker, secret, status=2, user=65534 if os.geteuid() == 0 else None)
    assert "secret.data: Permission denied" in done.err


def test_ctrl_c_wakes_a_checker_that_waits_on_a_pipe():
    with subprocess.Popen([CHECK, "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as checker:
        # More than a pipe holds, so the checker has started once this returns.
        checker.stdin.write(PIPE_HEADER + record(68, b"") * 20000)
        checker.stdin.flush()
        wait_for(lambda: checker.send_signal(signal.SIGINT) or checker.poll() is not None)
        assert (checker.returncode, checker.stderr.read()) == (
            -signal.SIGINT,
            b"perfcompat-check: interrupted\n",
        )


@pytest.mark.parametrize("mode", ["file", "dir"])
def test_ctrl_c_leaves_no_draft(tmp_path, data, mode):
    with subprocess.Popen(
        [GEN, "--samples", "900000000", "--mode", mode, "-o", data], stderr=subprocess.DEVNULL
    ) as generator:
        wait_for(lambda: any(tmp_path.iterdir()))
        generator.send_signal(signal.SIGINT)
    assert (generator.returncode, list(tmp_path.iterdir())) == (-signal.SIGINT, [])


def test_a_long_run_shows_progress_on_a_terminal():
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [GEN, "--samples", "900000000", "-o", os.devnull], stderr=terminal
    ) as generator:
        shown = os.read(screen, 100)
        generator.terminate()
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rwriting: ")


def test_text_in_mid_stream_costs_no_sample(data):
    generate("--mode pipe", data)
    whole = data.read_bytes()
    at = [offset for offset, kind, _ in stored_records(whole) if kind == 9][10]
    data.write_bytes(whole[:at] + b"[ perf record: Woken up 1 times ]\n" + whole[at:])
    file = check(data)["file"]
    assert (file["samples"], file["cause"], file["offset"]) == (100, "text-in-stream", at)
