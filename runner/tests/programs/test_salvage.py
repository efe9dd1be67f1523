"""Damage costs only the records that it hit, and no record is made up of what is left."""

import random
import shutil

import pytest

from commands import convert, explain
from holes import check_holes, dumped_records, with_hole
from support import RECORDINGS, check, dump, generate, lines_of, named, samples, stored_records


@pytest.mark.usefixtures("without_sanitizers")
@pytest.mark.parametrize("name", ["5.10.data", "6.12.data", "7.3.data", "6.1.pipe.data"])
def test_random_holes_in_real_recordings(data, name):
    check_holes(RECORDINGS / name, data, seeds=40)


@pytest.mark.parametrize("endian", ["little", "big"])
def test_random_holes_among_several_events(tmp_path, data, endian):
    generate(f"--events 3 --samples 400 --endian {endian}", tmp_path / "sound.data")
    check_holes(tmp_path / "sound.data", data, seeds=40)


def test_a_zeroed_page_is_stated_with_its_size_and_its_file(data):
    generate("--mode dir --samples 2000", data)
    part = max(data.glob("data.*"), key=lambda path: path.stat().st_size)
    raw, ends, offset = part.read_bytes(), [0], 0
    while offset < len(raw):
        offset += int.from_bytes(raw[offset + 6 : offset + 8], "little")
        ends.append(offset)
    first, last = max(at for at in ends if at <= 4096), min(at for at in ends if at >= 8192)
    hit = sum(first <= at < last for at in ends)
    part.write_bytes(with_hole(raw, 4096, bytes(4096)))
    assert check(data)["file"]["samples"] == 2000 - hit
    assert f"skips {last - first:,} bytes of {part.name}" in explain(data, status=1)
    assert "--allow-loss" in convert(data, "6.12", status=1).err
    said = convert(data, "6.12", "--allow-loss").out
    assert f"skipped {last - first} of the {len(raw)} bytes of {part.name}" in said
    assert check("out.data")["file"]["samples"] == 2000 - hit


def test_a_zeroed_first_page_is_counted_too(data):
    generate("--samples 200", data)
    raw = data.read_bytes()
    behind = [(at, kind) for at, kind, _ in stored_records(raw) if at >= 4096]
    data.write_bytes(with_hole(raw, 0, bytes(4096)))
    file = check(data)["file"]
    assert file["samples"] == sum(kind == 9 for _, kind in behind)
    assert file["files"][0]["skipped"] == behind[0][0]


@pytest.mark.parametrize("start", [2048, 4096, 20000])
def test_a_hole_in_compressed_data_invents_nothing_and_says_what_is_lost(tmp_path, data, start):
    generate("--samples 20000 --compress unaligned", tmp_path / "sound.data")
    start += next(
        at for at, kind, _ in stored_records((tmp_path / "sound.data").read_bytes()) if kind == 81
    )
    data.write_bytes(with_hole((tmp_path / "sound.data").read_bytes(), start, bytes(1024)))
    assert set(dumped_records(data).values()) <= set(
        dumped_records(tmp_path / "sound.data").values()
    )
    [file] = check(data)["file"]["files"]
    assert file["bytes"] - start - 2000 < file["skipped"] < file["bytes"]


@pytest.mark.usefixtures("without_sanitizers")
@pytest.mark.parametrize("text", ["\n", "ok\n", "hello\n", "x" * 7, "résultat: all done\n" * 9])
@pytest.mark.parametrize("endian", ["little", "big"])
def test_a_programs_output_between_any_two_records_of_a_pipe_costs_nothing(data, text, endian):
    generate(f"--mode pipe --samples 6 --endian {endian}", data)
    raw, wanted = data.read_bytes(), samples(data)
    for at, _, _ in list(stored_records(raw))[1:]:
        data.write_bytes(raw[:at] + text.encode() + raw[at:])
        assert (check(data)["file"]["cause"], samples(data)) == ("text-in-stream", wanted), at


@pytest.mark.parametrize(
    "text", [b"hello\n", b"a line that is longer than the rest of its record\n" * 3]
)
def test_output_inside_a_record_of_a_pipe_is_taken_out(data, text):
    shutil.copy(RECORDINGS / "6.12.pipe.data", data)
    raw, wanted = data.read_bytes(), samples(data)
    at, _, size = [record for record in stored_records(raw) if record[1] == 9][3]
    for place in range(at + 8, at + size, 8):
        data.write_bytes(raw[:place] + text + raw[place:])
        assert samples(data) == wanted, place
    convert(data, "6.12")
    assert samples("out.data") == wanted


def test_records_inside_a_stack_dump_are_not_taken_for_records(data):
    """As when perf itself is profiled. The cut record's stack has a sample of another layout."""
    generate("--samples 40 --sample-type regs_user,stack_user", data)
    sound, raw = dumped_records(data), data.read_bytes()
    at, _, size = [record for record in stored_records(raw) if record[1] == 9][5]
    decoy = bytes([9, 0, 0, 0, 2, 0, 48, 0]) + random.Random(1).randbytes(40)
    raw = with_hole(with_hole(raw, at, bytes(16)), at + size - len(decoy), decoy)
    data.write_bytes(raw)
    assert set(dumped_records(data).values()) < set(sound.values())


def tracefs_from(recording, directory):
    [tracing] = named(lines_of(dump(recording)), "TRACING_DATA")
    event = directory / "events/raw_syscalls/sys_exit"
    event.mkdir(parents=True)
    (event / "id").write_text("21\n")
    (event / "format").write_text(tracing["systems"][0]["formats"][0]["text"])
    for name in ("header_page", "header_event"):
        (directory / "events" / name).write_text(tracing[name]["text"])
    (directory / "printk_formats").write_text("")
    return event


@pytest.mark.parametrize("source", ["file", "pipe", "tracefs"])
def test_a_killed_recording_gets_its_formats_when_asked(tmp_path, data, source):
    generate("--tracepoint 16 --damage unfinished", data)
    generate("--tracepoint 16", "file")
    generate("--tracepoint 16 --mode pipe", "pipe")
    tracefs_from("file", tmp_path / "tracefs")
    assert "--formats-from" in explain(data, status=1)
    assert "--allow-loss" in convert(data, "6.12", status=1).err
    said = convert(data, "6.12", "--formats-from", source).out
    assert "assumed that tracepoint 21 is raw_syscalls:sys_exit" in said
    assert "LOSS" not in said
    [ours], [theirs] = (
        named(lines_of(dump(path)), "TRACING_DATA") for path in ("out.data", "file")
    )
    assert ours["systems"] == theirs["systems"]


def test_the_formats_of_another_kernel_are_refused(tmp_path, data):
    generate("--tracepoint 16 --damage unfinished", data)
    generate("--tracepoint 16", "sound")
    event = tracefs_from("sound", tmp_path / "tracefs")
    text = (event / "format").read_text()
    (event / "format").write_text(text.replace("offset:16;", "offset:64;"))
    assert "different kernel" in convert(data, "6.12", "--formats-from", "tracefs", status=1).err
    (event / "id").write_text("22\n")
    complaint = convert(data, "6.12", "--formats-from", "tracefs", status=1).err
    assert "no format for tracepoint 21" in complaint
    assert not (tmp_path / "out.data").exists()
