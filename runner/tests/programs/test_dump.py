"""The dump shows every byte of a recording, so that the assembler can give it back."""

import itertools
import struct
import subprocess
from pathlib import Path

import pytest

from perfcompat.corpus.cases import load_cases
from perfcompat.support.files import digest
from perfcompat.support.locations import FIXTURES
from support import (
    CHECK,
    GEN,
    PERFCOMPAT,
    PLAIN,
    PUBLIC,
    RECORDINGS,
    assemble,
    capped,
    check,
    dump,
    generate,
    lines_of,
    named,
    run,
    samples,
    stored_records,
)

REAL = [*sorted(RECORDINGS.iterdir()), *PUBLIC]
GENERATED = [(case, mode) for case in load_cases() if not case.recording for mode in case.modes]

# The places where a recording by Linux perf has bytes that the format says nothing about.
OPAQUE = {
    "AUXTRACE.payload": "a hardware trace",
    "SAMPLE.aux": "a snapshot of a hardware trace",
    "SAMPLE.raw": "whatever the PMU or the tracepoint defines",
    "SAMPLE.stack_user": "a copy of the user stack",
    "BPF_BTF.btfs": "BTF, which is a format of its own",
    "BPF_PROG_INFO.infos.data.jited_prog_insns": "machine code",
    "BPF_PROG_INFO.infos.data.xlated_prog_insns": "BPF instructions",
}


def places_of_rest(value, path):
    if isinstance(value, list):
        for item in value:
            yield from places_of_rest(item, path)
    elif isinstance(value, dict):
        if "rest" in value:
            yield path
        for key, item in value.items():
            yield from places_of_rest(item, f"{path}.{key}")


def rest_in(path):
    lines = lines_of(dump(path, status=None))
    return {at for line in lines for at in places_of_rest(line, line.get("name", line["kind"]))}


@pytest.mark.long_table
@pytest.mark.parametrize(("case", "mode"), GENERATED, ids=lambda item: getattr(item, "id", item))
def test_a_generated_case_comes_back_from_its_dump(engine, data, case, mode):
    file = engine.prepare(case, mode)
    dumped = run(CHECK, "--dump", file.path)
    is_intact = check(file.path)["file"]["state"] == "intact"
    assert dumped.returncode == (0 if is_intact else 1)
    assemble(dumped.out, data)
    if is_intact and file.compressed:
        assert dump(data) == dumped.out
    elif is_intact:
        assert digest(data) == file.info.digest


@pytest.mark.parametrize("path", REAL, ids=lambda path: path.name)
def test_rest_holds_only_what_is_opaque_in_a_real_recording(path):
    # Without an attr before them, nothing says what the records hold.
    flaws = [flaw["cause"] for flaw in check(path)["file"]["flaws"]]
    if "record-before-attr" in flaws:
        assert rest_in(path)
    else:
        assert rest_in(path) <= set(OPAQUE)


def test_opaque_bytes_are_shown_as_rest(data):
    generate("--auxtrace --sample-type raw,stack_user,aux", data)
    assert rest_in(data) == {place for place in OPAQUE if not place.startswith("BPF")}


def test_the_lines_are_those_of_the_design(data):
    generate("--samples 1 --sample-type -callchain", data)
    lines = lines_of(dump(data))
    assert lines[0] == {"kind": "header", "schema": 1, "mode": "file", "endian": "little"}
    assert [kind for kind, _ in itertools.groupby(line["kind"] for line in lines)] == [
        *("header", "attr", "record", "feature")
    ]
    assert named(lines, "HOSTNAME") == [
        {"kind": "feature", "name": "HOSTNAME", "hostname": "demo-host"}
    ]
    assert named(lines, "COMM")[1] == {
        "kind": "record",
        "name": "COMM",
        "misc": "0x0",
        "pid": 4200,
        "tid": 4201,
        "comm": "demo-worker",
        "sample_id": {"pid": 0, "tid": 0, "time": 0},
    }
    (sample,) = named(lines, "SAMPLE")
    assert list(sample) == ["kind", "name", "misc", "ip", "pid", "tid", "time", "period"]
    assert sample["ip"].startswith("0x401")
    assert (sample["time"], sample["period"]) == (10**12, 250000)


@pytest.mark.long_table
@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("compress", ["none", "unaligned", "aligned"])
@pytest.mark.parametrize(("source", "mode"), itertools.product(["file", "pipe", "dir"], repeat=2))
def test_a_dump_can_be_assembled_in_any_encoding(tmp_path, data, source, mode, compress, endian):
    options = "--writer 7.3 --samples 40 --events 2 --sample-type cpu,branch_stack,regs_user"
    generate(f"{options} --mode {source} --compress auto", data)
    copy = tmp_path / "copy"
    assemble(dump(data), copy, "--mode", mode, "--compress", compress, "--endian", endian)
    file = check(copy)["file"]
    assert (file["state"], file["mode"], file["compression"]) == ("intact", mode, compress)
    assert file["endian"] == endian
    assert samples(copy) == samples(data)
    assert named(lines_of(dump(copy)), "CPU_TOPOLOGY") == named(
        lines_of(dump(data)), "CPU_TOPOLOGY"
    )


@pytest.mark.parametrize("path", REAL, ids=lambda path: path.name)
def test_a_real_recording_says_the_same_when_turned_big_endian(data, path):
    text = dump(path, status=None)
    # A record that comes before any attr has no layout to be swapped by.
    options = ["--allow-loss"] if '"flaw":"record-before-attr"' in text else []
    assemble(text, data, "--endian", "big", *options)
    # Damage is not copied, and a big-endian file gains a HOSTNAME if it has none.
    before, after = (
        [line for line in lines_of(side)[1:] if line.get("hostname") != ""]
        for side in (text, dump(data, status=None))
    )
    assert data.is_dir() or data.read_bytes().startswith(b"2ELIFREP")
    assert after == before


@pytest.mark.parametrize("mode", ["file", "pipe"])
def test_standard_input_gives_the_same_text(data, mode):
    generate(f"--mode {mode} --compress aligned", data)
    assert run(PERFCOMPAT, "dump", "-", input=data.read_bytes(), status=0).out == dump(data)


def with_offsets(path):
    return lines_of(run(CHECK, "--dump", "--offsets", path, status=0).out)


@pytest.mark.parametrize("mode", ["file", "pipe", "dir"])
def test_offsets_are_a_last_key_that_the_assembler_ignores(tmp_path, data, mode):
    generate(f"--mode {mode} --auxtrace", data)
    header, *lines = with_offsets(data)
    assemble([header, *lines], tmp_path / "copy")
    assert digest(tmp_path / "copy") == digest(data)
    assert {line.popitem()[0] for line in lines} == {"at"}
    assert [header, *lines] == lines_of(dump(data))


def test_offsets_lead_to_the_attrs_records_and_features_of_a_file(data):
    generate("--events 2 --auxtrace", data)
    stored, lines = data.read_bytes(), with_offsets(data)
    at = {
        kind: [line["at"] for line in lines if line["kind"] == kind]
        for kind in ("attr", "record", "feature")
    }
    entry_size, attrs, attrs_size, start, size = struct.unpack_from("<5Q", stored, 16)
    assert at["attr"] == list(range(attrs, attrs + attrs_size, entry_size))
    assert at["record"] == [offset for offset, _, _ in stored_records(stored)]
    table = stored[start + size :][: 16 * len(at["feature"])]
    assert at["feature"] == [offset for offset, _ in struct.iter_unpack("<QQ", table)]


def test_offsets_of_a_pipe_are_those_of_its_records(data):
    generate("--mode pipe", data)
    piped = run(CHECK, "--dump", "--offsets", "-", input=data.read_bytes(), status=0)
    assert [line["at"] for line in lines_of(piped.out)[1:]] == [
        offset for offset, _, _ in stored_records(data.read_bytes())
    ]


def test_offsets_in_a_directory_count_from_the_start_of_each_file(data):
    generate("--mode dir --files 2", data)
    lines = with_offsets(data)
    for number in (0, 1):
        stored, offsets = (data / f"data.{number}").read_bytes(), [0]
        while offsets[-1] < len(stored):
            offsets.append(offsets[-1] + struct.unpack_from("<H", stored, offsets[-1] + 6)[0])
        assert [line["at"] for line in lines if line.get("file") == number] == offsets[:-1]


def test_a_compressed_sample_is_at_the_record_that_completes_it(data):
    generate("--mode pipe --compress aligned", data)
    stored, offsets = data.read_bytes(), [s["at"] for s in named(with_offsets(data), "SAMPLE")]
    wrappers = [(at, at + size) for at, kind, size in stored_records(stored) if kind == 83]
    assert len(set(offsets)) > 1
    assert set(offsets) <= {at for at, _ in wrappers}
    for at, end in wrappers:
        readable = named(lines_of(run(CHECK, "--dump", "-", input=stored[:end]).out), "SAMPLE")
        assert len(readable) == sum(offset <= at for offset in offsets)


def test_offsets_need_the_dump(data):
    assert "--offsets needs --dump" in run(CHECK, "--offsets", data, status=2).err


@pytest.mark.parametrize("name", ["kcore_dir", "kcore_dir__4200"])
def test_the_dump_says_that_it_leaves_out_kcore_dir(data, name):
    generate("--mode dir", data)
    assert run(CHECK, "--dump", data, status=0).err == ""
    (data / name).mkdir()
    assert "kcore_dir is not part of the dump" in run(CHECK, "--dump", data, status=0).err


def test_a_damaged_file_is_dumped_as_far_as_it_goes(data):
    generate("--damage cut-record", data)
    done = run(PERFCOMPAT, "dump", data, status=1)
    assert len(named(lines_of(done.out), "SAMPLE")) == 50
    assert "cut-record: the file ends inside a record" in done.err


def test_a_flawed_record_keeps_its_bytes_and_names_its_flaw(tmp_path, data):
    generate("--record comm,size=12", data)
    text = dump(data, status=1)
    assert [line["flaw"] for line in lines_of(text) if "flaw" in line] == ["short-record"]
    assemble(text, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == data.read_bytes()


def test_compressed_records_without_their_feature_are_not_mended(data):
    lines = [{"kind": "header"}, {"kind": "record", "name": "SAMPLE", "ip": 1, "inside": 81}]
    assemble(lines, data)
    assert (check(data)["file"]["compression"], check(data)["file"]["features"]) == (
        "unaligned",
        [],
    )
    assemble(lines[1:], data)
    assert named(lines_of(dump(data)), "COMPRESSED")


def test_what_is_no_recording_gives_no_text(data):
    data.write_text("hello\n")
    done = run(PERFCOMPAT, "dump", data, status=1)
    assert (done.out, "this is text" in done.err) == ("", True)


@pytest.mark.parametrize("name", [b"\xff\xfe", b"\x1b[2J\x07", "\u202e\u0085é".encode(), b'"\\'])
def test_any_string_survives_and_stays_text(tmp_path, data, name):
    generate("", data)
    data.write_bytes(data.read_bytes().replace(b"demo-worker", name.ljust(11, b"x")))
    text = dump(data)
    assert text.replace("\n", "").isprintable()
    assemble(text, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == data.read_bytes()


def test_a_recording_can_be_edited_with_jq(tmp_path, data):
    generate("", data)
    edit = 'if .name == "COMM" then .comm = "a-much-longer-name" else . end | select(.tid != 4201)'
    edited = run("jq", "-c", edit, input=dump(data).encode(), status=0).out
    assemble(edited, tmp_path / "copy")
    lines = lines_of(dump(tmp_path / "copy"))
    assert {line["comm"] for line in named(lines, "COMM")} == {"a-much-longer-name"}
    assert {line["tid"] for line in named(lines, "SAMPLE")} == {4200, 4202}


def test_head_ends_the_dump_without_a_complaint(data):
    generate("--samples 20000", data)
    done = run("sh", "-c", '"$0" dump "$1" | head -n 1', PERFCOMPAT, data, status=0)
    assert (len(lines_of(done.out)), done.err) == (1, "")


def test_a_live_pipe_is_dumped_as_it_arrives(data):
    generate("--mode pipe --samples 1", data)
    pipe = subprocess.PIPE
    with subprocess.Popen([CHECK, "--dump", "-"], stdin=pipe, stdout=pipe) as dumping:
        dumping.stdin.write(data.read_bytes())
        dumping.stdin.flush()
        assert any(b'"SAMPLE"' in line for line in dumping.stdout)
        dumping.stdin.close()
        dumping.stdout.read()


def test_the_dump_and_the_assembler_need_no_memory_for_the_records(tmp_path, data):
    run(PLAIN / GEN.name, "--samples", "300000", "-o", data, status=0)
    command = '"$0" --dump perf.data | "$1" --assemble - -o copy'
    run("sh", "-c", command, PLAIN / CHECK.name, PLAIN / GEN.name, status=0, **capped(16))
    assert data.stat().st_size > 16 << 20
    assert (tmp_path / "copy").read_bytes() == data.read_bytes()


def test_a_stored_text_of_schema_1_keeps_its_meaning(data):
    stored = FIXTURES / "text"
    assemble((stored / "schema-1.jsonl").read_text(), data)
    assert data.read_bytes() == (stored / "schema-1.data").read_bytes()


@pytest.mark.parametrize(
    "arguments",
    ["--sample-type read,phys_addr --read-format 8", "--sample-type phys_addr --branch-type 30"],
)
def test_a_field_that_an_unknown_one_has_shifted_is_stated_but_not_dumped(data, arguments):
    generate(arguments, data, "--truth-to", "truth")
    generate("--sample-type phys_addr", "plain")
    stated = named(lines_of(Path("truth").read_text()), "SAMPLE")[0]
    assert stated["phys_addr"] == named(lines_of(dump("plain")), "SAMPLE")[0]["phys_addr"]
    assert named(lines_of(dump(data)), "SAMPLE")[0].keys() == {
        "kind",
        "name",
        "misc",
        "layout",
        "rest",
    }
