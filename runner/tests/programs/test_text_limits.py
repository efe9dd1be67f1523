"""A text that asks for too much is refused before it has taken that much memory."""

import json

import pytest

from support import GEN, PLAIN, capped, run

pytestmark = pytest.mark.usefixtures("tmp_path")

MIB = 1 << 20
THREAD_MAP = '{"kind": "record", "name": "THREAD_MAP", "entries": [%s]}\n'
SWITCH = '{"kind": "record", "name": "SWITCH", "flaw": %s}\n'
BOTH = pytest.mark.parametrize("option", ["--assemble", "--add"])


def generate_from(option, text, memory_mb, status):
    argv = [PLAIN / GEN.name, option, "-", "-o", "perf.data"]
    return run(*argv, input=text.encode(), status=status, **capped(memory_mb)).err


def features(count, **keys):
    return "".join(
        json.dumps({"kind": "feature", "id": 40 + i, **keys}) + "\n" for i in range(count)
    )


def listed(item, count):
    return ",".join([item] * count)


def nested(depth):
    return SWITCH % ("[" * (depth - 1) + "]" * (depth - 1))


TOO_MUCH = {
    "at most 128 MiB in all features together": lambda: features(10, size=64 * MIB),
    "at most 256 MiB in all lines together": lambda: features(10, padding=64 * MIB, size=8),
    "at most 67108864 in a line": lambda: features(
        1, fields=[{"type": "char[65535]", "value": [""] * 20000}]
    ),
    "at most 32 deep": lambda: nested(33),
    "at most 5000000 values": lambda: THREAD_MAP % listed("null", 5000000),
    "at most 256 keys": lambda: SWITCH % json.dumps(dict.fromkeys(range(257), 0)),
}


@BOTH
@pytest.mark.parametrize("message", TOO_MUCH)
def test_a_limit_is_named(data, option, message):
    assert message in generate_from(option, TOO_MUCH[message](), 400, status=2)
    assert not data.exists()


@BOTH
def test_payloads_that_are_only_asked_for_add_up(option):
    line = {"kind": "record", "name": "AUXTRACE", "payload": {"padding": 64 * MIB}}
    complaint = generate_from(option, (json.dumps(line) + "\n") * 5, 200, status=2)
    assert "line 5: AUXTRACE: sizes, counts and paddings need too many bytes" in complaint


def test_attrs_count_as_large_as_the_largest():
    text = '{"kind": "attr"}\n' * 8192 + '{"kind": "attr", "size": 4096}\n'
    assert "8193 attrs of up to 4096 bytes" in generate_from("--assemble", text, 64, status=2)


def test_the_ids_of_all_attrs_add_up():
    text = (json.dumps({"kind": "attr", "ids": [1] * 65536}) + "\n") * 65
    complaint = generate_from("--assemble", text, 128, status=2)
    assert "line 65: attr: expected at most 4194304 ids" in complaint


@pytest.mark.parametrize(
    ("lines", "message"),
    [(1, "a line of at most 64 MiB"), (64, "at most 64 MiB of text for --add")],
)
def test_added_text_has_a_limit(lines, message):
    text = SWITCH % f'"{"x" * (64 * MIB // lines)}"' * lines
    assert message in generate_from("--add", text, 200, status=2)


@BOTH
def test_endless_binary_input_is_refused_at_once(option):
    done = run(PLAIN / GEN.name, option, "/dev/zero", "-o", "perf.data", status=2, **capped(16))
    assert "line 1: expected text in UTF-8" in done.err


@BOTH
def test_within_the_limits_a_feature_is_held_once(option):
    generate_from(option, features(3, padding=48 * MIB, size=8) + nested(32), 80, status=0)
    generate_from(option, features(1, size=48 * MIB), 80, status=0)


def test_added_lines_are_held_as_text():
    generate_from("--add", SWITCH % "[{}, {}, {}]" * 20000, 24, status=0)


def test_a_mistake_is_named_by_its_line_however_far_the_parser_has_read_ahead():
    lines = ['{"kind": "record", "name": "SWITCH"}'] * 40000
    lines[20000], lines[20007], lines[30000] = '{"kind": "recrod"}', "{", "\0"
    assert "line 20001: kind" in generate_from("--assemble", "\n".join(lines), 200, status=2)


def test_a_comment_does_not_hide_lines_that_end_with_cr():
    text = '# A comment\r{"kind": "attr"}\r'
    assert "these end with CR" in generate_from("--assemble", text, 200, status=2)
