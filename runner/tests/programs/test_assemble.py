"""The assembler takes text as people type it, and says what is wrong with the rest."""

import json
import struct

import pytest

from support import (
    GEN,
    assemble,
    check,
    dump,
    generate,
    lines_of,
    listing,
    named,
    run,
    stored_records,
)

TYPED = """\
{"kind": "feature", "name": "HOSTNAME", "hostname": "demo-host"}
{"kind": "record", "name": "COMM", "pid": 4200, "tid": 4201, "comm": "demo-worker"}
{"kind": "record", "name": "SAMPLE", "ip": "0x401446", "pid": 4200, "tid": 4201, "time": 1000}
"""
ATTR = '{"kind": "attr", "sample_type": "IP|TID"}\n'


def record(name, **fields):
    return {"kind": "record", "name": name, **fields}


def bodies(path, wanted):
    data = path.read_bytes()
    return [data[at + 8 : at + size] for at, kind, size in stored_records(data) if kind == wanted]


def test_three_lines_make_a_recording(data):
    assemble(TYPED, data)
    assert check(data)["status"] == 0
    assert listing(data) == [{"tid": 4201, "time": 1000, "ip": 0x401446}]


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace("\n", "\r\n"),
        "\ufeff" + TYPED,
        "\n \t\n" + TYPED.replace("\n", "  \n\n"),
        "# A comment.\n" + TYPED.rstrip(),
        TYPED.replace('"0x401446"', "4199494").replace("4200", '"0x1068"'),
        TYPED.replace("4200", '"4200"').replace("4201", "4201.0").replace("1000", "1e3"),
        TYPED.replace("COMM", "PERF_RECORD_COMM").replace("HOSTNAME", "header_hostname"),
        "".join(json.dumps(line, sort_keys=True) + "\n" for line in lines_of(TYPED)),
    ],
)
def test_text_as_people_type_it_gives_the_same_bytes(tmp_path, data, text):
    assemble(TYPED, tmp_path / "clean")
    assemble(text, data)
    assert data.read_bytes() == (tmp_path / "clean").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (record("COMM", cmom="x"), "COMM.cmom: no such field; expected one of pid, tid, comm,"),
        (record("COMM", pid=2**32), "COMM.pid: expected a whole number from -2147483648 to 42949"),
        (record("LOST", lost=2**64), "LOST.lost: expected a whole number from 0 to 1844674407370"),
        (record("LOST", lost=-1), "LOST.lost: expected a whole number from 0 to"),
        (record("LOST", lost=1.5), "LOST.lost: expected a whole number"),
        (record("LOST", lost=None), "LOST.lost: expected a value, or the key left out"),
        (record("COMM", comm=7), "COMM.comm: expected a string"),
        (record("COMM", comm="x" * 70000), "COMM: the record takes 70024 bytes; expected at most"),
        (record("COMM", misc="USRE"), "COMM.misc: expected a number, or with | between them any"),
        (record("COMM", sample_id={}), "COMM.sample_id: this field is allowed only if an earlier"),
        (
            record("SAMPLE", addr=1),
            "SAMPLE.addr: this field is allowed only if sample_type has ADDR",
        ),
        (record("SAMPLE", event=1), "SAMPLE.event: expected a whole number from 0 to 0"),
        (record("CMOM"), "name: no record type is named 'CMOM'"),
        (record("BPF_EVENT", tag="123"), "BPF_EVENT.tag: expected a string of hexadecimal digits"),
        (record("THREAD_MAP", entries=[{}, {"comm": "x" * 17}]), "entries[1].comm: expected at mo"),
        (record("NEW", type=90, fields=[{"type": "int"}]), "NEW.fields[0].type: expected u8, u16"),
        (
            record("NEW", type=90, fields=[{"type": "u8", "name": "level", "value": 256}]),
            "NEW.fields[0].level: expected a whole number from 0 to 255; got 256",
        ),
        ({"kind": "attr", "precise_ip": 4}, "attr.precise_ip: expected a whole number from 0 to 3"),
        ({"kind": "attr", "size": 64, "config3": 1}, "attr: size is 64, but the non-zero fields"),
        ({"kind": "header"}, "expected the header line before all others"),
        ({"name": "COMM"}, "kind: missing; expected header, attr, feature or record"),
        ('{"kind": "record", "name": "COMM", "pid": 1, "pid": 2}', "a key is given twice"),
        ('{"kind": "record",', "the line ends inside its JSON"),
        ("{kind: record}", "expected JSON"),
        ("// A comment.", "expected one JSON object in braces, or a comment that begins with #"),
        ("{}\r{}", "expected lines that end with LF or CRLF"),
    ],
)
@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_a_mistake_is_named_with_its_line_and_leaves_no_output(tmp_path, line, message, output):
    text = ATTR + "\n" + (line if isinstance(line, str) else json.dumps(line)) + "\n"
    (tmp_path / "in.jsonl").write_text(text)
    done = run(GEN, "--assemble", "in.jsonl", "-o", output, status=2)
    assert done.err.startswith("perfcompat-gen: in.jsonl, line 3: ")
    assert message in done.err
    assert (done.stdout, [path.name for path in tmp_path.iterdir()]) == (b"", ["in.jsonl"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "is empty"),
        (TYPED.encode("utf-16"), "line 1: expected text in UTF-8"),
        (b'{"kind": "header", "schema": 2}', "please update your tool"),
    ],
)
def test_a_file_that_is_no_such_text_is_named_for_what_it_is(tmp_path, data, content, message):
    (tmp_path / "in").write_bytes(content)
    assert message in run(GEN, "--assemble", "in", "-o", data, status=2).err


@pytest.mark.parametrize("option", ["--assemble", "--add"])
def test_the_text_is_never_overwritten(tmp_path, option):
    (tmp_path / "in").write_text(TYPED)
    assert "would change the input" in run(GEN, option, "in", "-o", "./in", status=2).err
    assert (tmp_path / "in").read_text() == TYPED


@pytest.mark.parametrize("options", ["--from x", "--samples 3", "--writer 6.1", "--add x"])
def test_assemble_goes_with_no_other_source_of_records(data, options):
    assert "--assemble" in assemble(TYPED, data, *options.split(), status=2).err


@pytest.mark.parametrize(("endian", "order"), [("little", "<"), ("big", ">")])
def test_typed_fields_are_written_in_the_files_byte_order(data, endian, order):
    fields = [
        {"type": "u32", "value": 1},
        {"type": "s16", "value": [-2, 3]},
        {"type": "__u64", "value": "0x0405"},
        {"type": "double", "value": 0.5},
        {"type": "char[4]", "value": "ab"},
        {"type": "bytes", "value": "0607"},
        {"type": "char[]", "value": "name"},
    ]
    assemble([record("POWER", type=90, fields=fields)], data, "--endian", endian)
    expected = struct.pack(f"{order}IhhQd4s2s10s", 1, -2, 3, 0x405, 0.5, b"ab", b"\6\7", b"name")
    assert bodies(data, 90) == [expected]


def test_a_patchs_type_keeps_its_meaning_once_a_release_has_taken_its_name(data):
    fields = [{"type": "u64", "value": 5}]
    feature = {"kind": "feature", "name": "NRCPUS", "id": 40, "fields": fields}
    lines = [record("THREAD_MAP", type=number, fields=fields) for number in (73, 90)]
    # In this record, "type" is a field, and the typed fields are appended to it.
    assemble([feature, *lines, record("CPU_MAP", type=2, end_cpu=1, fields=fields)], data)
    five = struct.pack("<Q", 5)
    assert bodies(data, 73) == bodies(data, 90) == [five]
    assert bodies(data, 74) == [struct.pack("<4H", 2, 0, 0, 1) + five]
    (written,) = (line for line in lines_of(dump(data, 1)) if line.get("id") == 40)
    assert written["rest"] == five.hex()


def test_counts_are_computed_unless_the_text_forces_them(data):
    maps = [record("THREAD_MAP", entries=[{"pid": 5}] * 2), record("THREAD_MAP", nr=9)]
    stated = json.loads(assemble(maps, data, "--json").out)
    assert [(body[0], len(body)) for body in bodies(data, 73)] == [(2, 56), (9, 224)]
    assert stated["class"] == "valid"
    stated = json.loads(assemble([record("THREAD_MAP", nr=9, entries=[])], data, "--json").out)
    assert bodies(data, 73) == [struct.pack("<Q", 9)]
    assert (stated["class"], check(data)["file"]["state"]) == ("malformed", "malformed")


def test_an_attr_that_is_spelt_as_a_record_gives_later_records_their_layout(data):
    attr = record("ATTR", attr={"sample_type": "TID|TIME"}, padding=4, aligned=False)
    assemble([{"kind": "header", "mode": "pipe"}, attr, record("SAMPLE", time=5)], data)
    assert bodies(data, 9) == [struct.pack("<QQ", 0, 5)]


def test_a_forced_size_cuts_the_record(data):
    assemble([record("LOST", id=1, lost=2, size=16)], data)
    assert bodies(data, 2) == [struct.pack("<Q", 1)]


def test_the_attrs_of_a_file_get_one_size(data):
    attrs = [
        {"kind": "attr", "sample_type": "ID"},
        {"kind": "attr", "sample_type": "ID", "config2": 1},
    ]
    assert "padded every attr to the size of the largest one, 72 bytes" in assemble(attrs, data).err
    assert [event["attr_size"] for event in check(data)["file"]["events"]] == [72, 72]


@pytest.mark.parametrize("field", ["stack_user", "raw"])
def test_bytes_that_cannot_be_swapped_need_allow_loss(tmp_path, field):
    sample = record(
        "SAMPLE", **{field: {"rest": "01" + "00" * (7 if field == "stack_user" else 3)}}
    )
    text, big = [{"kind": "header", "endian": "little"}, *[sample] * 3], tmp_path / "big"
    loss = (
        'the raw bytes in "rest" cannot be byte-swapped, since their layout is unknown '
        "(3 lines, starting at line 2)"
    )
    assert f"{loss}. Pass --allow-loss" in assemble(text, big, "--endian", "big", status=1).err
    assert not big.exists()
    assert f"LOSS: {loss}\n" in assemble(text, big, "--endian", "big", "--allow-loss").err


@pytest.mark.parametrize(
    "line",
    [
        record("AUXTRACE", payload={"rest": "0102"}),
        record("SAMPLE", aux={"rest": "0102030405060708"}),
        record("NEW", type=90, rest="0000"),
        {"kind": "feature", "name": "BPF_BTF", "btfs": [{"rest": "9feb"}]},
    ],
)
def test_bytes_that_need_no_swapping_are_no_loss(data, line):
    done = assemble([{"kind": "header", "endian": "little"}, line], data, "--endian", "big")
    assert "rest" not in done.err


def test_a_feature_that_is_too_large_for_a_pipe_needs_allow_loss(data):
    lines = [{"kind": "feature", "name": "HOSTNAME", "hostname": "x" * 65536}]
    loss = "feature 3 (HOSTNAME) has 65604 bytes, too many for a pipe"
    assert loss in assemble(lines, data, "--mode", "pipe", status=1).err
    assert assemble(lines, data, "--mode", "pipe", "--allow-loss").err == f"LOSS: {loss}\n"


def add(tmp_path, lines, options="", status=0):
    (tmp_path / "add.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return run(GEN, "--add", "add.jsonl", *options.split(), "-o", "perf.data", status=status)


def test_added_records_go_where_they_say_and_follow_the_latest_sample(tmp_path, data):
    lines = [record("SWITCH", misc=number, at=at) for number, at in enumerate(["last", "first"])]
    add(tmp_path, [*lines, record("COMM", comm="late")], "--samples 4")
    records = [
        line
        for line in lines_of(dump(data))
        if line.get("name") in ("SWITCH", "SAMPLE") or line.get("comm") == "late"
    ]
    assert [line["name"][:2] for line in records] == ["SW", "SA", "SA", "CO", "SA", "SA", "SW"]
    assert (records[0]["misc"], records[-1]["misc"]) == ("0x1", "0x0")
    before, comm = records[2:4]
    assert (comm["tid"], comm["sample_id"]["time"]) == (before["tid"], before["time"])


@pytest.mark.parametrize("mode", ["file", "pipe", "dir"])
def test_an_added_feature_replaces_the_baselines(tmp_path, data, mode):
    add(tmp_path, [{"kind": "feature", "name": "HOSTNAME", "hostname": "other"}], f"--mode {mode}")
    assert [line["hostname"] for line in named(lines_of(dump(data)), "HOSTNAME")] == ["other"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"kind": "attr"}, "line 2: kind: expected feature or record"),
        (record("COMM", at="end"), "line 2: COMM.at: expected one of first, middle, last"),
        (record("COMM", name_="x"), "line 2: COMM.name_: no such field"),
    ],
)
def test_a_mistake_in_added_text_leaves_no_output(tmp_path, data, line, message):
    assert message in add(tmp_path, [record("SWITCH"), line], status=2).err
    assert not data.exists()


def test_a_read_record_follows_the_read_format_of_its_event(data):
    generate("--writer 6.1 --record read", data)
    assert bodies(data, 8)[0][8:32] == struct.pack(
        "<QQQ", 123456, named(lines_of(dump(data)), "READ")[0]["id"], 0
    )
    generate("--group --record read", data)
    assert check(data)["file"]["state"] == "intact"
