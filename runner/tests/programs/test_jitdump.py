"""Jitdumps are dumped, assembled and checked. The files here are packed without the product."""

import json
import re
import struct
from pathlib import Path

import pytest

from commands import explain
from perfcompat.support.locations import FIXTURES, ROOT
from support import CHECK, GEN, PERFCOMPAT, assemble, check, dump, lines_of, run

pytestmark = pytest.mark.usefixtures("tmp_path")

PID, ADDRESS = 4200, 0x7F0000100000
FILE = Path("jit-4200.dump")
HEADER_LINE = {"kind": "header", "format": "jitdump"}


def header(order="<", version=1, flags=0, more=b"", size=None):
    size = 40 + len(more) if size is None else size
    return struct.pack(f"{order}6I2Q", 0x4A695444, version, size, 62, 0, PID, 7, flags) + more


def record(number, layout="", *values, order="<", more=b""):
    body = struct.pack(order + layout, *values) + more
    return struct.pack(f"{order}IIQ", number, 16 + len(body), 1000 + number) + body


def load(order="<", index=1, size=2, more=b"hot_loop\0\xeb\xfe"):
    return record(0, "2I4Q", PID, PID + 1, 5, ADDRESS, size, index, order=order, more=more)


def move(order="<", index=1):
    return record(1, "2I5Q", PID, PID + 1, 6, ADDRESS, ADDRESS + 64, 2, index, order=order)


def source_lines(order="<", address=ADDRESS, count=2):
    values = (address, count, address, 31, 4, b"a.js\0", address + 1, 32, 0, b"\xff\0")
    return record(2, "2QQ2i5sQ2i2s", *values, order=order)


def unwinding(order="<", header_size=1):
    return record(4, "3Q", 3, header_size, 8, order=order, more=b"\1\2\3\0\0")


def every_record(order):
    return [
        header(order, flags=1, more=bytes(8)),
        source_lines(order),
        unwinding(order),
        load(order),
        record(77, order=order),
        move(order),
        record(3, order=order),
    ]


def comes_back(content):
    FILE.write_bytes(content)
    text = run(CHECK, "--dump", FILE).stdout
    return run(GEN, "--assemble", "-", "-o", "-", input=text, status=0).stdout == content


@pytest.mark.parametrize(("order", "endian"), [("<", "little"), (">", "big")])
def test_every_field_is_dumped_by_its_name(order, endian):
    assert comes_back(b"".join(every_record(order)))
    first, *records = lines_of(run(PERFCOMPAT, "dump", FILE, status=0).out)
    assert first == HEADER_LINE | {
        "schema": 1,
        "endian": endian,
        "magic": "0x4a695444",
        "version": 1,
        "elf_mach": 62,
        "pid": PID,
        "timestamp": 7,
        "flags": "0x1",
        "padding": 8,
    }
    assert [(line.pop("kind"), line.pop("id"), line.pop("timestamp")) for line in records] == [
        ("record", number, 1000 + number) for number in (2, 4, 0, 77, 1, 3)
    ]
    entries = [
        {"addr": hex(ADDRESS), "lineno": 31, "discrim": 4, "name": "a.js"},
        {"addr": hex(ADDRESS + 1), "lineno": 32, "discrim": 0, "name": {"hex": "ff"}},
    ]
    function = {"pid": PID, "tid": PID + 1, "code_index": 1}
    assert records == [
        {"name": "CODE_DEBUG_INFO", "code_addr": hex(ADDRESS), "entries": entries},
        {"name": "CODE_UNWINDING_INFO", "eh_frame_hdr_size": 1, "mapped_size": 8}
        | {"unwinding_data": "010203", "padding": 2},
        {"name": "CODE_LOAD", **function, "vma": "0x5", "code_addr": hex(ADDRESS)}
        | {"sym": "hot_loop", "code": "ebfe"},
        {},
        {"name": "CODE_MOVE", **function, "vma": "0x6", "old_code_addr": hex(ADDRESS)}
        | {"new_code_addr": hex(ADDRESS + 64), "code_size": 2},
        {"name": "CODE_CLOSE"},
    ]


def test_the_byte_order_changes_unless_bytes_have_no_layout(data):
    FILE.write_bytes(b"".join(every_record("<")))
    assemble(dump(FILE), data, "--endian=big")
    assert data.read_bytes() == b"".join(every_record(">"))
    FILE.write_bytes(header() + record(77, "I", 5))
    assert "cannot be byte-swapped" in assemble(dump(FILE), "copy", "--endian=big", status=1).err
    assert not Path("copy").exists()


@pytest.mark.parametrize("piped", [False, True])
def test_the_report_says_what_it_holds(piped):
    large = load(index=2, size=300_000, more=b"large\0" + bytes(300_000))
    *parts, close = every_record("<")
    FILE.write_bytes(b"".join([*parts, large, close]))
    report = check(FILE, piped=piped)
    file = report["file"]
    assert (report["status"], file["state"], file["refused"]) == (0, "intact", False)
    assert (file["bytes"], file["code_bytes"]) == (FILE.stat().st_size, 300_002)
    assert list(file["records"].values()) == [2, 1, 1, 1, 1, 1]
    assert (file["header"]["total_size"], file["header"]["clock"]) == (48, "arch")
    table = run(PERFCOMPAT, "check", FILE, status=0).out
    assert "2  CODE_LOAD, with 300002 bytes of code" in table
    assert "TIME_CONV" in table


# The sound beginning, what follows it, and the flaw that lies there.
FLAWED = [
    (b"", header(version=2), "jit-version"),
    (b"", header(">", flags=1 << 63), "jit-flags"),
    (b"", header(size=41), "cut-jit-header"),
    (b"", header(size=24) + load(), "bad-header"),
    (header(), load()[:15], "cut-record-header"),
    (header(), load()[:-1], "cut-record"),
    (header(), struct.pack("<IIQ", 0, 2**32 - 1, 0), "cut-record"),
    (header() + load(), bytes(200_000), "bad-record-size"),
    (header(), load(size=3), "short-record"),
    (header(), load(size=0, more=b"endless"), "short-record"),
    (header(), source_lines(count=2**63), "short-record"),
    (header(), record(1, "I", PID), "short-record"),
    (header(), unwinding(header_size=4), "jit-unwinding-size"),
    (header() + load(), load(), "jit-index-reused"),
    (header() + load(), move(index=2), "jit-move-without-load"),
    (header() + source_lines(address=64), load(), "jit-stray-lines"),
    (header() + record(3), load(), "jit-after-close"),
]


@pytest.mark.parametrize(("sound", "rest", "cause"), FLAWED, ids=[row[2] for row in FLAWED])
def test_a_flaw_is_named_with_its_place(sound, rest, cause):
    assert comes_back(sound + rest)
    report = check(FILE)
    flaws = [(flaw["cause"], flaw["first"]) for flaw in report["file"]["flaws"]]
    assert (report["status"], flaws) == (1, [(cause, [{"offset": len(sound)}])])
    assert cause in run(CHECK, FILE, status=1).out
    assert cause in run(CHECK, "--dump", FILE, status=1).err
    page = (ROOT / "docs/format/jitdump.md").read_text()
    (row,) = re.findall(rf"^\|.*`{cause}`.*", page, re.MULTILINE)
    assert report["file"]["refused"] == ("It refuses" in row)


def test_a_record_beyond_the_limit_is_not_checked():
    with FILE.open("wb") as file:
        file.write(header() + struct.pack("<IIQ", 77, 65 << 20, 0))
        file.truncate(40 + (65 << 20))
    assert "not checked; jitdump" in run(CHECK, FILE, status=1).out


def test_a_cut_at_any_length_is_found_and_comes_back():
    parts = every_record(">")
    whole = b"".join(parts)
    ends = {len(b"".join(parts[:count])) for count in range(len(parts) + 1)}
    for length in range(4, len(whole)):
        done = run(CHECK, "--dump", "-", input=whole[:length], status=int(length not in ends))
        assert done.err.startswith("-: cut\n") == (length not in ends), length
        assert assemble(done.out, "-").stdout == whole[:length], length


@pytest.mark.parametrize(
    ("lines", "options", "complaint"),
    [
        ([{"kind": "header", "format": "other"}], [], "jitdump"),
        ([HEADER_LINE | {"mode": "pipe"}], [], "no such field"),
        ([HEADER_LINE | {"schema": 2}], [], "please update"),
        ([HEADER_LINE], ["--compress=aligned"], "only encoding option"),
        ([HEADER_LINE, HEADER_LINE], [], "line 2: expected a record"),
        ([HEADER_LINE, {"kind": "record"}], [], "line 2: name: missing"),
        ([HEADER_LINE, {"kind": "record", "name": "COMM"}], [], "CODE_LOAD"),
        ([HEADER_LINE, {"kind": "record", "name": "CODE_LOAD", "sim": 1}], [], "CODE_LOAD.sim"),
        ([HEADER_LINE, {"kind": "record", "name": "CODE_LOAD", "code_size": 2**40}], [], "at most"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(lines, options, complaint):
    done = assemble(lines, "-", *options, status=2)
    assert complaint in done.err
    assert not done.stdout


@pytest.mark.parametrize("text", ["runtime", "pair-runtime", "frames-runtime"])
def test_the_scenarios_jitdumps_are_intact(text):
    path = FIXTURES / "scenarios" / "jit" / f"{text}.jsonl"
    made = json.loads(run(GEN, "--json", "--assemble", path, "-o", FILE, status=0).out)
    assert (made["format"], check(FILE)["file"]["state"]) == ("jitdump", "intact")


def test_explain_tells_a_jitdump_from_a_recording():
    FILE.write_bytes(header() + load())
    assert "be made with perf record -k 1" in explain(FILE, status=0)
    assert check(FILE, "7.3")["file"]["state"] == "not-perf"
    FILE.write_bytes(header(flags=0x5A00) + load())
    said = " ".join(run(PERFCOMPAT, "explain", FILE, status=1).out.split())
    assert "refuses it (bits 0x5a00)" in said
