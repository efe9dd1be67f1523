"""Damaged and foreign framing: the checker names the true cause, and reads what can be read."""

import base64
import struct

import pytest

from support import (
    RECORDINGS,
    assemble,
    check,
    dump,
    generate,
    lines_of,
    patch,
    samples,
    stored_records,
    verdict,
)

SAMPLE = {"kind": "record", "name": "SAMPLE", "ip": 1, "tid": 2, "time": 3}
ATTR = {"kind": "attr", "type": 1, "size": 72, "sample_type": "IP|TID|TIME"}
OUTPUT = "résultat: all jobs are done\n".encode()


def found(path, **options):
    file = check(path, **options)["file"]
    return file.get("cause"), file["samples"]


def data_offset(path):
    return struct.unpack_from("<Q", path.read_bytes(), 40)[0]


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("mode", ["file", "pipe"])
def test_the_old_magic_is_read_and_comes_back(tmp_path, data, mode, endian):
    header = {"kind": "header", "old_magic": True, "mode": mode, "endian": endian}
    assemble([header, ATTR, SAMPLE], data)
    assert data.read_bytes().startswith(b"PERFFILE")
    assert (found(data), check(data)["file"]["endian"]) == ((None, 1), endian)
    assemble(dump(data), tmp_path / "copy.data")
    assert (tmp_path / "copy.data").read_bytes() == data.read_bytes()


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r\r\n"])
@pytest.mark.parametrize("name", ["7.3.data", "7.3.z.data", "6.1.pipe.data"])
def test_what_terminals_add_is_taken_out_again(data, name, line_end):
    data.write_bytes((RECORDINGS / name).read_bytes().replace(b"\n", line_end))
    assert found(data)[0] == found(data, piped=True)[0] == "through-terminal"
    assert samples(data) == samples(RECORDINGS / name)


@pytest.mark.parametrize("mode", ["file", "pipe"])
def test_the_generators_terminal_only_adds_carriage_returns(tmp_path, data, mode):
    generate(f"--mode {mode}", tmp_path / "plain.data")
    truth = generate(f"--mode {mode} --damage terminal", data)
    assert data.read_bytes() == (tmp_path / "plain.data").read_bytes().replace(b"\n", b"\r\n")
    assert (truth["class"], truth["bytes"]) == ("damaged", data.stat().st_size)


def test_a_recording_whose_only_line_end_is_its_own_is_intact(data):
    assemble([ATTR, SAMPLE | {"ip": "0x0a0d"}], data)
    assert data.read_bytes().count(b"\n") == data.read_bytes().count(b"\r\n") == 1
    assert found(data) == (None, 1)


def test_a_byte_lost_to_text_mode_is_named(data):
    assemble([ATTR, SAMPLE, SAMPLE | {"ip": "0x0a0d"}, *[SAMPLE] * 9], data, "--mode", "pipe")
    data.write_bytes(data.read_bytes().replace(b"\r\n", b"\n"))
    assert found(data)[0] == "lost-byte"


@pytest.mark.parametrize(
    ("encode", "cause"),
    [
        (lambda raw: raw.decode(errors="replace").encode(), "reencoded"),
        (lambda raw: raw.decode("latin-1").encode(), "reencoded"),
        (lambda raw: raw.decode("cp437").encode("utf-16"), "unicode-text"),
        (lambda raw: raw.decode("cp437").encode("utf-8-sig"), "unicode-text"),
        (base64.encodebytes, "base64-wrapper"),
        (lambda raw: raw.replace(b"PERFILE2", b"PERFILE3"), "newer-magic"),
    ],
)
@pytest.mark.parametrize("name", ["7.3.data", "6.1.pipe.data"])
def test_a_reencoding_is_named(data, name, encode, cause):
    data.write_bytes(encode((RECORDINGS / name).read_bytes()))
    assert found(data) == (cause, 0)


@pytest.mark.parametrize("lines", [1, 20, 100])
def test_the_samples_behind_a_programs_output_are_read(data, lines):
    generate("", data)
    raw, start, text = data.read_bytes(), data_offset(data), OUTPUT * lines
    spared = sum(kind == 9 and at >= start + len(text) for at, kind, _ in stored_records(raw))
    data.write_bytes(raw[:start] + text + raw[start + len(text) :])
    assert found(data) == ("overwritten", spared)
    assert verdict(data, "reference") == ("refused", "other", spared, "overwritten")


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (bytes(104), "blank-header"),
        (b"PERFILE2" + struct.pack("<Q", 104) + bytes(88), "blank-header"),
        (OUTPUT * 9, "header-overwritten"),
    ],
)
def test_the_events_of_a_file_without_a_header_are_found(tmp_path, data, start, cause):
    generate("--events 2", tmp_path / "plain.data")
    data.write_bytes(start + (tmp_path / "plain.data").read_bytes()[len(start) :])
    assert found(data) == (cause, 100)
    assert samples(data) == samples(tmp_path / "plain.data")


def test_an_event_that_is_guessed_is_said_to_be(data):
    exit_record = {"kind": "record", "name": "EXIT", "pid": 2, "tid": 2}
    assemble([ATTR | {"sample_id_all": 1}, SAMPLE, SAMPLE, exit_record], data)
    start = data_offset(data)
    data.write_bytes(bytes(start) + data.read_bytes()[start:])
    assert "guessed-event" in [flaw["cause"] for flaw in check(data)["file"]["flaws"]]
    assert found(data) == ("blank-header", 2)


def test_a_cut_zstd_block_is_noticed(data):
    truth = generate("--damage cut-block --compress aligned --split none --samples 30", data)
    assert found(data) == ("cut-compressed", truth["samples"]) == ("cut-compressed", 15)


def test_only_a_new_perf_reads_several_zstd_frames(data):
    generate("--compress unaligned --split frame", data)
    assert found(data) == (None, 100)
    assert verdict(data, "6.12") == ("refused", "other", 0, "zstd-frames")
    assert verdict(data, "7.3") == ("complete", "none", 100, None)


def test_tracing_data_inside_its_record_is_old_simpleperfs(tmp_path, data):
    generate("--tracepoint 12 --mode pipe --samples 4", data)
    raw = data.read_bytes()
    [at] = [at for at, kind, _ in stored_records(raw) if kind == 66]
    body = raw[at + 8 : at + 12 + struct.unpack_from("<I", raw, at + 8)[0]] + bytes(4)
    inline = {"kind": "record", "name": "TRACING_DATA", "layout": False, "rest": body.hex()}
    generate("--tracepoint 12 --samples 4", data)
    header, attr, *rest = (
        line for line in lines_of(dump(data)) if line.get("name") != "TRACING_DATA"
    )
    assemble([header, attr, *rest], data)
    assert found(data) == ("missing-tracepoint", 4)
    assemble([header, attr, inline, *rest], data)
    assert found(data) == (None, 4)
    assert verdict(data, "7.3")[::3] == ("refused", "no-tracing-data")
    assemble(dump(data), tmp_path / "copy.data")
    assert (tmp_path / "copy.data").read_bytes() == data.read_bytes()


def test_a_model_says_what_it_does_not_model(data):
    assemble([ATTR, SAMPLE], data)
    patch(data, 32, "<Q", 0)
    [reader] = check(data, "7.3")["readers"]
    assert (reader["cause"], reader["detail"]) == ("not-modelled", "a file without events")


def test_a_newer_feature_is_from_the_future_and_an_impossible_one_malformed(data):
    cache = {"kind": "feature", "name": "CACHE", "version": 2, "caches": []}
    assert '"future"' in assemble([ATTR, cache, SAMPLE], data, "--json").out
    assert verdict(data, "reference") == ("complete", "update", 1, None)
    cpus = {"kind": "feature", "name": "NRCPUS", "nr_cpus_avail": 1, "nr_cpus_online": 2}
    assert '"malformed"' in assemble([ATTR, cpus, SAMPLE], data, "--json").out


def test_a_cut_file_says_how_much_of_its_data_is_missing(data):
    generate("", data)
    whole = data.read_bytes()
    start, size = struct.unpack_from("<QQ", whole, 40)
    data.write_bytes(whole[: start + size - 1001])
    details = [flaw["detail"] for flaw in check(data)["file"]["flaws"]]
    assert f"the last 1001 of the data section's {size} bytes are missing" in details
