"""convert calls a loss whatever may be one, and nothing that is not."""

import json
import os
import re
import resource
import shutil
import struct
from pathlib import Path

import pytest

from commands import convert, explain
from perfcompat.corpus.cases import load_cases
from support import (
    GEN,
    PERFCOMPAT,
    assemble,
    check,
    dump,
    generate,
    lines_of,
    named,
    patch,
    run,
    samples,
    stored_records,
)

pytestmark = pytest.mark.usefixtures("tmp_path")

CASES = {case.id: case for case in load_cases()}
COMPRESSED2 = 83


def offsets_of(path, wanted):
    return [at for at, kind, _ in stored_records(path.read_bytes()) if kind == wanted]


@pytest.fixture
def next_compression(data):
    generate("--compress aligned --samples 1000", data)
    for offset in offsets_of(data, COMPRESSED2):
        patch(data, offset, "<I", 87)
    return data


@pytest.mark.parametrize("model", ["6.12", "7.3"])
def test_dropping_bytes_that_nobody_understands_is_a_loss(tmp_path, next_compression, model):
    refusal = convert(next_compression, model, status=1).err
    assert "type 87 (unknown): dropped, although it may contain samples" in refusal
    assert list(tmp_path.iterdir()) == [next_compression]
    text = convert(next_compression, model, "--allow-loss").out
    assert "LOSS: type 87" in text
    assert "reads the whole file" not in text


def test_skipping_such_bytes_is_not_reading_them(next_compression):
    text = explain(next_compression, status=0)
    assert "perf 7.2 to 7.3 will read only part of the file: it skips" in text
    assert not re.search(r"\d will read the whole file", text)
    text = explain(next_compression, "--reader", "model:7.3", status=1)
    assert "No conversion helps: only a reader that knows those record types" in text


def test_an_unknown_record_without_content_is_no_loss(data):
    generate("--unknown 200:8", data)
    assert "LOSS" not in convert(data, "6.12").out


def test_a_record_that_is_too_short_to_read_is_a_loss(data):
    generate("", data)
    lines = lines_of(dump(data))
    named(lines, "MMAP2")[0]["size"] = 32
    assemble(lines, data)
    assert "too small for its content" in convert(data, "6.12", status=1).err


@pytest.mark.parametrize(("tail", "status"), [(bytes(64), 0), (bytes(8) + b"\x28\xb5\x2f\xfd", 1)])
def test_only_zeros_may_follow_the_records_of_a_killed_recorder(data, tail, status):
    generate("--damage unfinished", data)
    data.write_bytes(data.read_bytes() + tail)
    convert(data, "6.12", status=status)


def without_padding(path, stated):
    """Gives each COMPRESSED2 of a pipe the data_size `stated`, and takes its padding off."""
    old = path.read_bytes()
    new = bytearray(old[:16])
    for offset, kind, size in stored_records(old):
        record = old[offset : offset + size]
        if kind == COMPRESSED2:
            packed = record[16 : 16 + struct.unpack_from("<Q", record, 8)[0]]
            record = struct.pack("<IHHQ", kind, 0, 16 + len(packed), stated) + packed
        new += record
    path.write_bytes(new)


@pytest.mark.parametrize("stated", [0, 20, 1 << 40])
def test_compressed_data_is_found_whatever_size_is_stated(data, stated):
    generate("--mode pipe --compress aligned", data)
    wanted = samples(data)
    without_padding(data, stated)
    assert check(data)["file"]["cause"] == "compressed-size"
    assert "LOSS" not in convert(data, "6.12").out
    assert samples("out.data") == wanted


@pytest.mark.parametrize(("writer", "is_known"), [("", True), ("7.0.13", True), ("7.3.8", False)])
def test_explain_names_the_bug_that_writes_such_a_size(data, writer, is_known):
    Path("version").write_text(
        json.dumps({"kind": "feature", "name": "VERSION", "version": writer})
    )
    generate("--mode pipe --compress aligned --no-feature version --add version", data)
    without_padding(data, 20)
    said = explain(data, status=1)
    assert ("such files: see 'perfcompat show z-aio-size'." in said) == is_known


KCORE_FILES = {
    "kcore_dir/kallsyms": b"ffffffff81000000 T _text\n",
    "kcore_dir/modules": b"",
    "kcore_dir/kcore": bytes(range(256)) * 2000,
    "kcore_dir__4300/kallsyms": b"ffffffff82000000 T _text\n",
}


@pytest.fixture(params=["--files 0", "--files 3"])
def with_kcore(request, data):
    generate(f"--writer 7.3 --mode dir {request.param}", data)
    for name, content in KCORE_FILES.items():
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_bytes(content)
    (data / "kcore_dir/kcore").chmod(0o400)
    return data


@pytest.mark.parametrize("options", [(), ("--mode", "dir")])
def test_kcore_dir_is_carried_over(with_kcore, options):
    assert "LOSS" not in convert(with_kcore, "6.1", *options).out
    assert {name: Path("out.data", name).read_bytes() for name in KCORE_FILES} == KCORE_FILES
    assert Path("out.data/kcore_dir/kcore").stat().st_mode & 0o777 == 0o400
    assert samples("out.data") == samples(with_kcore)


@pytest.mark.parametrize(("model", "options"), [("6.1", ("--mode", "file")), ("5.4", ())])
def test_an_output_that_cannot_hold_kcore_dir_is_a_loss(with_kcore, model, options):
    assert "kcore_dir needs a directory" in convert(with_kcore, model, *options, status=1).err
    assert (
        "LOSS: kcore_dir needs a directory"
        in convert(with_kcore, model, *options, "--allow-loss").out
    )


def test_kcore_dir_is_part_of_the_input_and_of_the_draft(tmp_path, with_kcore):
    output = with_kcore / "kcore_dir/kallsyms"
    for argv in ((GEN, "--from"), (PERFCOMPAT, "convert", "--for", "6.1")):
        assert "would change the input" in run(*argv, with_kcore, "-o", output, status=2).err
    os.mkfifo(with_kcore / "kcore_dir__4300/fifo")
    assert "is not a regular file" in run(GEN, "--from", with_kcore, "-o", "copy", status=1).err
    assert list(tmp_path.iterdir()) == [with_kcore]


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_frame_that_was_mapped_while_its_sample_waited_is_mapped_before_it(engine, order):
    lines = lines_of(dump(engine.prepare(CASES["fields-deferred"], "file").path))
    first, *_, last = named(lines, "SAMPLE")
    [mapping] = named(lines, "MMAP2")
    mapping["sample_id"]["time"] = int(last["time"]) + 1
    assemble(lines, "late.data", "--endian", order)
    assert "LOSS" not in convert("late.data", "6.12").out
    before = {
        (int(line["start"], 16), int(line["pgoff"], 16), line["len"], line["filename"])
        for line in named(lines_of(dump("out.data")), "MMAP2")
        if int(line["sample_id"]["time"]) < int(first["time"])
    }
    assert before == {
        (0x55AA11220000 + offset, 0x1000 + offset, "0x1", "/opt/demo/demo")
        for offset in (0x24E, 0x1DA, 0x75)
    }


def test_intervals_that_the_target_adds_up_are_a_loss(engine):
    path = engine.prepare(CASES["fields-counters-in-intervals"], "file").path
    assert "adds the counts of each interval" in convert(path, "7.3", status=1).err
    assert "LOSS: perf stat report in 7.3" in convert(path, "7.3", "--allow-loss").out
    text = explain(path, status=0)
    assert "perf 6.2 to 7.3 will show wrong values (in perf stat report, but not" in text
    assert "No conversion helps perf 6.2 to 7.3" in text
    assert "--allow-loss" not in text


def test_the_fix_is_for_a_release_that_shows_the_intervals_rightly(engine, data):
    lines = lines_of(dump(engine.prepare(CASES["fields-counters-in-intervals"], "file").path))
    for attr in (line for line in lines if line["kind"] == "attr"):
        attr["size"] = 144
    assemble(lines, data)
    assert explain(data, status=0).endswith("--for 6.1 -o perf.for-6.1.data")


def test_values_that_are_all_zero_are_no_loss(data):
    generate("--group --read-format lost --sample-type code_page_size", data)
    convert(data, "5.10", status=1)
    lines = lines_of(dump(data))
    for sample in named(lines, "SAMPLE"):
        sample["code_page_size"] = 0
        for counter in sample["read"]["values"]:
            counter["lost"] = 0
    assemble(lines, data)
    assert "LOSS" not in convert(data, "5.10").out
    named(lines, "SAMPLE")[7]["read"]["values"][1]["lost"] = 1
    assemble(lines, data)
    assert "1 of the samples hold a lost count" in convert(data, "5.10", status=1).err


def test_the_samples_of_a_guest_are_kept(engine):
    path = engine.prepare(CASES["guest-samples"], "file").path
    text = convert(path, "6.1").out
    assert "--guestkallsyms" in text
    assert "LOSS" not in text
    assert named(lines_of(dump("out.data")), "SAMPLE") == named(lines_of(dump(path)), "SAMPLE")


def test_a_trace_that_no_model_covers_is_copied(engine, data):
    lines = lines_of(dump(engine.prepare(CASES["arm-spe-v1"], "file").path))
    for attr in (line for line in lines if line["kind"] == "attr"):
        attr["size"] = 136
    trace = {"kind": "record", "name": "AUXTRACE", "payload": {"rest": "71" * 16}}
    assemble([line for line in lines if line["kind"] != "header"] + [trace], data)
    text = convert(data, "6.1").out
    assert "not known whether perf 6.1 reads the copy" in text
    assert "reads the whole file" not in text
    assert named(lines_of(dump("out.data")), "AUXTRACE")[0]["payload"] == trace["payload"]
    assert "--for 6.1 -o" in explain(data, status=0)


@pytest.mark.parametrize(
    ("model", "is_unchecked"), [("6.15", True), ("9.9", True), ("6.12", False)]
)
def test_an_unchecked_model_is_said_to_be(data, model, is_unchecked):
    generate("", data)
    assert (f"for perf {model} is unchecked" in convert(data, model).out) == is_unchecked


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


def test_a_directory_may_have_more_files_than_the_process_has_descriptors(data):
    limited = {"preexec_fn": few_descriptors}
    run(GEN, "--mode=dir", "--files=200", "-o", data, status=0, **limited)
    convert(data, "6.1", **limited)
    assert samples("out.data") == samples(data)


def recorded_with_threads(path, command, ring_buffers, *options):
    generate("--writer 6.12", "plain.data")
    lines = lines_of(dump("plain.data"))
    named(lines, "CMDLINE")[0]["cmdline"] = command
    named(lines, "ID_INDEX")[0]["entries"][-1]["idx"] = ring_buffers - 1
    assemble(lines, path, "--mode", "dir", *options)


@pytest.mark.parametrize("command", [["perf", "record", "--threads"], ["perf"]])
@pytest.mark.parametrize("lost", ["data.0", "data.1", "data.2"])
def test_a_directory_that_lacks_a_file_is_not_intact(data, command, lost):
    recorded_with_threads(data, command, 3)
    explain(data, status=0)
    (data / lost).unlink()
    text = explain(data, status=1)
    assert f"is missing, and with it all that was recorded on its CPU ({lost})" in text
    assert not re.search(r"\d will read the whole file", text)
    assert "is missing" in convert(data, "6.1", status=1).err


def test_a_directory_that_perfcompat_makes_lacks_none(data):
    recorded_with_threads(data, ["perf"], 12)
    assert check(data)["file"]["state"] == "intact"
    assert len(list(data.iterdir())) == 13
    shutil.rmtree(data)
    recorded_with_threads(data, ["perf", "record"], 12, "--files=2")
    assert check(data)["file"]["state"] == "intact"


def test_a_file_beyond_a_limit_is_not_called_damaged(data):
    generate("--mode dir", data)
    for number in range(3, 16385):
        os.link(data / "data.0", data / f"data.{number}")
    done = run(PERFCOMPAT, "explain", data, status=2)
    assert done.out == ""
    assert "exceeds a limit of perfcompat (more than 16384 files in the directory)" in done.err
