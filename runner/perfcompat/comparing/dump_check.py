"""Reads a parser's dump for the comparer."""

# `perfcompat corpus` puts this file into check.py, after the comparer.

import json
from collections.abc import Iterable, Mapping

from perfcompat.comparing.comparer import Comparison, FlatLine, Line, compare, label_of

# For each label, the field that each key stands for, or "" if the key is not judged. A key inside
# an object is spelled as in "sample_id.time".
Keys = Mapping[str, Mapping[str, str]]
# The value of `optional` in a line that a parser may lose only if it tells its user.
WITH_NOTICE = "with-notice"
# These records only wrap other lines, and those lines are checked instead.
FRAMING = ("ATTR", "FEATURE", "COMPRESSED", "COMPRESSED2")
# The names of the records and features that have no layout.
UNKNOWN = ("unknown", "simpleperf")


def _flattened(line: object, keys: Keys, **unjudged: str) -> FlatLine | None:
    """Returns None for a line that is not checked, and raises ValueError for an invalid one."""
    if not isinstance(line, dict):
        raise ValueError("expected a JSON object")
    kind, name = line.get("kind"), line.get("name")
    if kind not in ("header", "attr", "feature", "record"):
        raise ValueError('expected a "kind" of header, attr, feature or record')
    if kind in ("header", "attr"):
        line = {key: value for key, value in line.items() if key != "name"}
    elif name in UNKNOWN or (kind == "record" and name in FRAMING):
        return None
    # A pipe carries this feature as the payload of a record.
    elif name == "TRACING_DATA" and kind == "record":
        payload = line["payload"] if isinstance(line.get("payload"), dict) else {}
        line = {**payload, "kind": "feature", "name": name, "optional": line.get("optional")}
        unjudged = {"optional": ""}
    elif label_of(line) not in keys or not str(name).isupper() or str(name).startswith("HEADER_"):
        raise ValueError(f'expected the "name" of a {kind}, or "unknown"')
    return FlatLine(line, {**keys[label_of(line)], **unjudged})


class Dump:
    def __init__(self, text: str, keys: Keys) -> None:
        self.keys = keys
        self.lines: list[FlatLine] = []
        # The lines and the keys that the text form does not have, each with its error message.
        self.bad_lines: list[str] = []
        self.bad_keys: dict[str, str] = {}
        # For each label, the fields that any of its lines has.
        self.fields: dict[str, set[str]] = {"SAMPLE": set()}
        for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
            try:
                if line.strip() and line[0] != "#" and (flat := _flattened(json.loads(line), keys)):
                    self._add(flat)
            except (ValueError, RecursionError) as error:
                problem = "expected JSON" if isinstance(error, json.JSONDecodeError) else error
                self.bad_lines.append(f"line {number}: {problem}, got {line.strip()[:80]!r}")

    def _add(self, line: FlatLine) -> None:
        keys = self.keys[line.label]
        for place in [place for place in line.values if place[0] not in keys]:
            key = place[0].removesuffix(".count")
            inner = [own for own in keys if own.startswith(f"{key}.") and keys[own]]
            if key != place[0] and (inner or key in keys):
                continue
            if line.values.pop(place) or not inner:
                problem = "the text form has no such key"
                if inner:
                    problem = f"expected an object, with keys such as {inner[0]}"
                self.bad_keys.setdefault(f"{line.label}.{key[:60]}", problem)
        self.lines.append(line)
        self.fields.setdefault(line.label, set()).update(name for name, _ in line.values)


def compare_dump(answer: Iterable[Line], dump: Dump, plain: Dump) -> Comparison:
    """Expects the samples, and every kind of line that is in `dump` or in the `plain` dump."""
    labels = dump.fields | plain.fields
    claims = {
        each: {"", *dump.fields.get(each, ()), *plain.fields.get(each, ())} for each in labels
    }
    lines = filter(None, (_flattened(line, dump.keys, optional="") for line in answer))
    found = compare((line for line in lines if line.label in claims), dump.lines, claims)
    found.judged = {"SAMPLE": {}} | found.judged
    found.expected += len(dump.bad_lines)
    amiss = ({"output": dump.bad_lines[0]} if dump.bad_lines else {}) | dump.bad_keys
    found.mismatches = amiss | found.mismatches
    found.is_wrong |= bool(amiss)
    return found
