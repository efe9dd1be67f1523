"""A value in a text reaches the recording exactly, or the text is refused."""

import json
import struct

import pytest

from support import assemble, dump, lines_of, named, stored_records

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
