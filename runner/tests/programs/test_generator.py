"""perfcompat-gen writes what it is asked to, and states the truth about it."""

import json
import struct

import pytest

from support import (
    GEN,
    assemble,
    capped,
    check,
    dump,
    generate,
    lines_of,
    listing,
    named,
    run,
    stored_records,
)


def types_in(path):
    return [kind for _, kind, _ in stored_records(path.read_bytes())]


def test_the_same_arguments_give_the_same_bytes():
    first, again, other = (
        run(GEN, "--compress", "aligned", "--seed", seed, "-o", "-").stdout for seed in "112"
    )
    assert first == again != other


def test_the_truth_is_stated(data):
    truth = generate("--samples 50", data)
    assert truth["functions"] == {
        "hash_block": 20,
        "sort_keys": 15,
        "parse_line": 10,
        "write_output": 5,
    }
    assert (truth["class"], truth["oldest"], truth["bytes"]) == (
        "valid",
        "4.1",
        data.stat().st_size,
    )
    assert types_in(data).count(9) == truth["samples"] == 50


@pytest.mark.parametrize("mode", ["file", "pipe", "dir"])
@pytest.mark.parametrize("compress", ["unaligned", "aligned"])
def test_the_truth_marks_every_compressed_record(tmp_path, data, mode, compress):
    truth = tmp_path / "truth"
    generate(f"--mode {mode} --compress {compress} --record lost --truth-to {truth}", data)
    stated, dumped = (
        sorted((line["name"], line["inside"]) for line in lines_of(text) if "inside" in line)
        for text in (truth.read_text(), dump(data))
    )
    assert stated == dumped
    assert "LOST" in dict(stated)


def test_the_truth_marks_a_compressed_attr_and_feature(tmp_path, data):
    lines = [{"kind": "attr"}, {"kind": "feature", "name": "HOSTNAME", "hostname": "x"}]
    text = [{"kind": "header", "mode": "pipe"}, *(line | {"inside": 83} for line in lines)]
    assemble(text, data, "--truth-to", tmp_path / "truth")
    assert (tmp_path / "truth").read_text() == dump(data)


@pytest.mark.parametrize("shift", [None, 0, 8])
def test_the_truth_has_the_auxtrace_index_as_the_dump_has(tmp_path, data, shift):
    generate("--auxtrace", data)
    lines = lines_of(dump(data))
    if shift is not None:
        named(lines, "AUXTRACE")[-1]["entries"] = [
            {"file_offset": at + shift, "sz": size}
            for at, kind, size in stored_records(data.read_bytes())
            if kind == 71
        ]
    assemble(lines, data, "--truth-to", tmp_path / "truth")
    stated = named(lines_of((tmp_path / "truth").read_text()), "AUXTRACE")[-1]
    assert stated == named(lines_of(dump(data, status=None)), "AUXTRACE")[-1]
    assert ("entries" in stated) == bool(shift)


def test_the_truth_goes_to_standard_error_beside_a_pipe():
    done = run(GEN, "--json", "-o", "-", status=0)
    assert json.loads(done.err)["bytes"] == len(done.stdout)


@pytest.mark.parametrize(
    ("arguments", "file_class", "oldest"),
    [
        ("--compress unaligned", "valid", "5.2"),
        ("--compress aligned", "valid", "6.16"),
        ("--mode dir", "valid", "5.18"),
        ("--mode pipe --end-marker 35", "valid", "7.1"),
        ("--unknown 200", "future", "4.1"),
        ("--unknown 200:20", "malformed", "4.1"),
        ("--damage cut-record", "damaged", "4.1"),
    ],
)
def test_class_and_oldest_writer_are_derived(data, arguments, file_class, oldest):
    truth = generate(arguments, data)
    assert (truth["class"], truth["oldest"]) == (file_class, oldest)


@pytest.mark.parametrize(
    ("kind", "wrapper", "aligned"), [("unaligned", 81, False), ("aligned", 83, True)]
)
def test_compression_is_one_zstd_stream_split_inside_records(tmp_path, kind, wrapper, aligned):
    generate("", tmp_path / "plain")
    generate(f"--compress {kind}", tmp_path / "packed")
    plain, packed = (tmp_path / "plain").read_bytes(), (tmp_path / "packed").read_bytes()
    records = [
        packed[at : at + size] for at, kind, size in stored_records(packed) if kind == wrapper
    ]
    pieces = [r[16 : 16 + struct.unpack_from("<Q", r, 8)[0]] if aligned else r[8:] for r in records]
    assert all(len(record) % 8 == 0 for record in records) == aligned
    assert [piece.startswith(b"\x28\xb5\x2f\xfd") for piece in pieces] == [True] + [False] * (
        len(pieces) - 1
    )
    # perf never ends its frame; an empty last block does that for the zstd program.
    unpacked = [
        run("zstd", "-d", input=b"".join(some) + b"\1\0\0", status=0).stdout
        for some in (pieces[:1], pieces)
    ]
    assert len(unpacked[0]) % 8 == 4
    assert unpacked[1].startswith(
        b"".join(plain[at : at + size] for at, kind, size in stored_records(plain) if kind == 9)
    )


@pytest.mark.parametrize(("place", "samples_before"), [("first", 0), ("middle", 50), ("last", 100)])
def test_an_unknown_record_goes_where_it_is_asked(data, place, samples_before):
    generate(f"--unknown 200:40,at={place}", data)
    types = types_in(data)
    assert types[: types.index(200)].count(9) == samples_before
    assert [size for _, kind, size in stored_records(data.read_bytes()) if kind == 200] == [40]


def test_a_wrapping_record_hides_samples(data):
    truth = generate("--unknown 200,wrap=30", data)
    assert (truth["samples"], truth["hidden_samples"], types_in(data).count(9)) == (70, 30, 70)


@pytest.mark.parametrize(
    ("release", "attr_size", "marker", "wrapper"),
    [
        ("5.10", 120, 30, 81),
        ("6.1", 128, 32, 81),
        ("6.12", 136, 32, 81),
        ("6.16", 136, 32, 83),
        ("7.3", 144, 35, 83),
    ],
)
def test_a_writer_writes_as_its_release(data, release, attr_size, marker, wrapper):
    generate(f"--writer {release} --mode pipe --compress auto", data)
    file = check(data)["file"]
    assert (file["events"][0]["attr_size"], file["end_marker"]) == (attr_size, marker)
    assert wrapper in types_in(data)
    assert (82 in types_in(data)) == (release != "5.10")


@pytest.mark.parametrize(
    "options", ["", "--mode pipe", "--mode dir", "--mode dir --compress aligned"]
)
def test_max_size_limits_all_files_together(data, options):
    truth = generate(f"--samples 100000 --max-size 40K {options}", data)
    report = check(data)
    sizes = [path.stat().st_size for path in (sorted(data.iterdir()) if data.is_dir() else [data])]
    assert 38 << 10 < sum(sizes) <= 40 << 10
    assert [part["bytes"] for part in report["file"]["files"]] == sizes
    assert (report["status"], report["file"]["samples"], report["file"]["bytes"]) == (
        0,
        truth["samples"],
        sum(sizes),
    )


def test_suppressing_overwrite_records_changes_neither_samples_nor_gaps(tmp_path):
    present, suppressed = tmp_path / "present", tmp_path / "suppressed"
    counts = [
        generate(f"--auxtrace --aux-overwrite {path.name}", path)["records"]["AUX"]
        for path in (present, suppressed)
    ]
    assert counts == [6, 4]
    assert listing(present) == listing(suppressed)
    assert check(present)["file"]["aux_gaps"] == check(suppressed)["file"]["aux_gaps"] == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--samples many", "--samples: expected a number"),
        ("--mode tape", "expected one of file, pipe, dir; got 'tape'"),
        ("--unknown 9", "type 9 is SAMPLE"),
        ("--unknown 200:4", "--unknown SIZE: expected a number from 8 to 65535"),
        ("--unknown 200,inside", "need --compress"),
        ("--writer 3.2", "the oldest release covered is 4.4"),
        ("--writer 4.19 --compress auto", "5.2 or later"),
        ("--record nonesuch", "--list names them"),
        ("--max-size 100", "is too small"),
        ("--from x --samples 5", "--samples applies only to synthetic records"),
        ("--frobnicate", "unknown option '--frobnicate'"),
    ],
)
def test_a_bad_request_is_named_and_spares_the_old_file(tmp_path, data, arguments, complaint):
    data.write_text("old")
    assert complaint in run(GEN, *arguments.split(), "-o", data, status=2).err
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(data, "old")]


@pytest.mark.parametrize("mode", ["file", "pipe", "dir"])
def test_a_full_disk_leaves_nothing(tmp_path, data, mode):
    done = run(
        GEN, "--mode", mode, "--samples", "9000", "-o", data, status=2, **capped(file_bytes=20000)
    )
    assert "cannot write" in done.err
    assert list(tmp_path.iterdir()) == []


def test_only_a_recording_directory_is_replaced(data):
    generate("--mode dir --files 5", data)
    generate("--mode dir --files 1", data)
    assert sorted(path.name for path in data.iterdir()) == ["data", "data.0"]
    (data / "notes.txt").touch()
    assert "not a directory recording" in run(GEN, "--mode", "dir", "-o", data, status=2).err
