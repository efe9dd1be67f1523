"""A value in a text reaches the recording exactly, or the text is refused."""

import json
import struct

import pytest

from support import assemble, dump, lines_of, stored_records

LOST = '{"kind": "record", "name": "LOST", "lost": %s}'
COMM = '{"kind": "record", "name": "COMM", %s}'
TYPED = '{"kind": "record", "type": 90, "fields": [{"type": "%s", "value": %s}]}'


def body_of(path):
    """Of the first record."""
    data = path.read_bytes()
    at, _, size = next(iter(stored_records(data)))
    return data[at + 8 : at + size]


def refusal(text, path, *options):
    complaint = assemble(text, path, *options, status=2).err
    assert not path.exists()
    return complaint


@pytest.mark.parametrize(
    "text",
    [
        "{'kind':'record','name':'MMAP','filename':'/usr/lib/x86_64-linux-gnu/libc.so.6'}",
        COMM % "\"comm\": 'x86_64'",
        COMM % "'comm': \"x\"",
        COMM % '"comm": 0x10',
        COMM % '"pid": 010',
        COMM % '"pid": 1,',
        COMM % '"pid": /* one */ 1',
        COMM % '"pid": True',
        COMM % '"comm": "a\tb"',
        TYPED % ("double", "NaN"),
    ],
)
def test_only_json_is_accepted(data, text):
    assert "line 1: expected JSON, with keys, strings and hexadecimal" in refusal(text, data)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COMM % r'"comm\u0000x": "a"', 'expected no NUL in a key; got one after "comm"'),
        (COMM % r'"pid": 1, "p\u0069d": 2', 'a key is given twice: "pid"'),
        (COMM % '"comm": {"text": null, "text": "a"}', 'a key is given twice: "text"'),
        (COMM % r'"comm": "\ud800"', r"ud800 is half of a surrogate pair"),
        (COMM % r'"comm": "\udc00\ud800"', r"udc00 is half of a surrogate pair"),
        (COMM % r'"comm": "\ud800\u0041"', r"ud800 is half of a surrogate pair"),
        (COMM % r'"comm": "\ud800\\udc00"', r"ud800 is half of a surrogate pair"),
        (COMM % '"comm": 12345678901234567890', "COMM.comm: expected a string"),
        (LOST % 2**64, "got 18446744073709551616"),
        (TYPED % ("s64", -(2**63) - 1), "got -9223372036854775809"),
    ],
)
def test_what_a_parser_could_take_for_something_else_is_refused(data, text, message):
    assert message in refusal(text, data)


@pytest.mark.parametrize(
    "name", ["\U0001d800", "\U0001dfff", "\U0010ffff", "\U00010000", r"\ud800", "it's 0x10: 007"]
)
def test_a_string_keeps_every_character(data, name):
    assemble(COMM % f'"comm": {json.dumps(name)}', data)
    assert body_of(data)[8:].rstrip(b"\0") == name.encode()


@pytest.mark.parametrize("number", [2**63 - 1, 2**63, 2**64 - 1, -(2**63)])
@pytest.mark.parametrize("spelling", ["%d", '"%d"'])
def test_every_integer_of_64_bits_is_exact(data, spelling, number):
    assemble(TYPED % ("s64", spelling % number), data)
    assert body_of(data) == struct.pack("<Q", number % 2**64)


@pytest.mark.parametrize(
    ("spelling", "number"),
    [("1.8446744073709551615e19", 2**64 - 1), ("1200e-2", 12), ("0.05E+2", 5), ("-0", 0)],
)
def test_a_whole_number_may_have_a_point_or_an_exponent(data, spelling, number):
    assemble(TYPED % ("u64", spelling), data)
    assert body_of(data) == struct.pack("<Q", number)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOST % "9223372036854775808.25", "LOST.lost: expected a whole number"),
        (LOST % "1.00000000000000000000001", "LOST.lost: expected a whole number"),
        (LOST % "1e-9999", "LOST.lost: expected a whole number"),
        (LOST % "2e19", "LOST.lost: expected a whole number"),
        (LOST % r'"12\u000034"', "LOST.lost: expected a whole number"),
        (COMM % '"pid": true', "COMM.pid: expected a whole number"),
        (COMM % '"size": false', "COMM.size: expected a whole number"),
        (COMM % '"padding": true', "COMM.padding: expected a whole number"),
        (COMM % r'"misc": "USER\u0000|COMM_EXEC"', "COMM.misc: expected a whole number"),
        (r'{"kind": "record", "name": "COMM\u0000x"}', "no record type is named"),
        (r'{"kind": "attr\u0000x"}', "kind: expected one of"),
        ('{"kind": "attr", "sample_type": "PERF_SAMPLE_PHYSICAL_ADDR"}', "expected a number, or"),
        (TYPED % (r"u8\u0000x", 1), "type: expected u8"),
        (TYPED % ("double", '"0x10"'), "or its bits as 0x and 16 hexadecimal digits"),
        (TYPED % ("double", '"-0x10"'), "or its bits as 0x and 16 hexadecimal digits"),
        (TYPED % ("double", "1e-400"), "a decimal number that a double can hold"),
    ],
)
def test_a_value_is_not_taken_for_one_that_it_resembles(data, text, message):
    assert message in refusal(text, data)


def test_names_keep_their_prefix_and_flags_are_true_or_false(data):
    attr = {"kind": "attr", "sample_type": "PERF_SAMPLE_PHYS_ADDR|ip", "disabled": True}
    assemble([attr], data)
    written = lines_of(dump(data))[1]
    assert (written["sample_type"], written["disabled"]) == ("0x80001", 1)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        *(
            (COMM % f'"{key}": null', f"COMM.{key}")
            for key in ("misc", "size", "rest", "padding", "sample_id", "event", "file", "flaw")
        ),
        (COMM % '"comm": {"hex": null}', "COMM.comm.hex"),
        ('{"kind": null}', "kind"),
        ('{"kind": "record", "name": null}', "name"),
        ('{"kind": "feature", "id": null}', "id"),
        ('{"kind": "attr", "ids": null}', "attr.ids"),
        ('{"kind": "header", "mode": null, "files": 2}', "header.mode"),
        (TYPED % ("u8", "null"), "fields[0].value"),
    ],
)
def test_null_is_named_as_the_mistake(data, text, key):
    assert f"line 1: {key}: expected a value, or the key left out; got null" in refusal(text, data)


def padded_comm(comm, padding):
    return {"kind": "record", "name": "COMM", "comm": comm, "padding": padding}


@pytest.mark.parametrize(
    ("padding", "written"),
    [(16, bytes(16)), ("0x10", bytes(16)), ("8", bytes(8)), ("16 ", b"\x16"), ("0016", b"\0\x16")],
)
def test_a_padding_is_a_number_of_zeros_or_bytes(data, padding, written):
    assemble([padded_comm("1234567", padding)], data)
    assert body_of(data)[16:] == written.ljust(8, b"\0")


@pytest.mark.parametrize(
    "lines",
    [
        [padded_comm("123456", "16")],
        [{"kind": "header"}, padded_comm("12345", "16")],
        [{"kind": "header"}, padded_comm({"text": "123456", "padding": "16"}, 0)],
    ],
)
def test_a_padding_that_could_be_either_is_refused(data, lines):
    assert 'write 16 for the zeros, or "16 " with a space' in refusal(lines, data)


@pytest.mark.parametrize(
    "line",
    [
        padded_comm("123456", "16 "),
        padded_comm("123", "12345678 "),
        {"kind": "feature", "name": "BUILD_ID", "build_ids": [{"padding": "1234 "}]},
    ],
)
def test_a_stored_dump_with_such_a_padding_gives_its_bytes(tmp_path, data, line):
    assemble([{"kind": "attr"}, line], data)
    text, copy = dump(data), tmp_path / "copy"
    assert assemble(text, copy).err == ""
    assert copy.read_bytes() == data.read_bytes()
    # An earlier release printed no space.
    assert (
        "read 1 quoted padding of decimal digits as hexadecimal bytes"
        in assemble(text.replace(' "', '"'), copy).err
    )
    assert copy.read_bytes() == data.read_bytes()


@pytest.mark.parametrize(("endian", "order"), [("little", "<"), ("big", ">")])
def test_raw_data_takes_typed_fields(data, endian, order):
    fields = [{"type": "u16", "value": 258}, {"type": "s32", "value": [-2, 3]}]
    sample = {"kind": "record", "name": "SAMPLE", "raw": {"fields": fields}}
    assemble([sample], data, "--endian", endian)
    (line,) = (line for line in lines_of(dump(data)) if line.get("name") == "SAMPLE")
    assert line["raw"] == {"rest": struct.pack(f"{order}Hii2x", 258, -2, 3).hex()}
