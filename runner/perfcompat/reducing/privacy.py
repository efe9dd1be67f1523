"""Replaces every value of a text that the format's description does not mark as PUBLIC.

A key that is not known here is private too, so a new field cannot leak before it is declared.

- A number becomes its rank among the text's private numbers. Ids still match, times keep their
  order and CPUs stay below their count, but no value survives.
- A string becomes letters from a to f, which are hexadecimal as well. It keeps its length.
- Bytes that no layout covers become zeros, or else such letters.
"""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from perfcompat import programs
from perfcompat.comparing.comparer import label_of
from perfcompat.corpus.text_keys import layout_named
from perfcompat.programs import Line, Report

# A visitor is called with the name of a private field, its description if any, and one value.
Visitor = Callable[[str, Report | None, Any], Any]

# These keys are not fields. They only say what a line is or how it is stored, so they are public.
PUBLIC_IN_A_LINE = ("kind", "name", "type", "id", "misc", "size", "event", "file", "inside")
PUBLIC_IN_THE_HEADER = (
    *("schema", "mode", "endian", "files", "attrs_last", "attr_size", "data_offset", "long_size"),
    *("old_magic", "header_size", "stale_attr_size"),
)
# In any width, these mean "none" or "any".
ALL_ONES = (2**16 - 1, 2**32 - 1, 2**64 - 1)
LETTERS = "abcdef"
NUMBERS: Report = {"number": True, "public": False, "layout": None, "constants": None}


@functools.cache
def _fields_of(layout: str) -> dict[str, Report]:
    fields: dict[str, Report] = {}
    for field in layout_named(layout)["fields"]:
        fields |= _fields_of(field["layout"]) if field["inline"] else {field["name"]: field}
    return fields


def _struct(layout: str) -> Report:
    return {**NUMBERS, "number": False, "layout": layout}


def _fields_of_line(line: Line) -> dict[str, Report]:
    if line["kind"] == "header":
        return {"event_types": _struct("perf_trace_event_type")}
    if line["kind"] == "attr":
        return _fields_of("perf_event_attr") | {"ids": NUMBERS}
    described = programs.described(f"{line['kind']}s").get(line.get("name", ""))
    if not described:
        return {}
    beside = {"sample_id": _struct("sample_id")}
    if described.get("payload"):
        beside["payload"] = _struct(described["payload"])
    return _fields_of(f"{line['kind'].upper()}_{described['name']}") | beside


def _visit_value(name: str, field: Report | None, value: Any, visit: Visitor) -> Any:
    is_count_of_zeros = name.endswith(".padding") and isinstance(value, int)
    if isinstance(value, bool) or is_count_of_zeros or (field and field["public"]):
        return value
    if isinstance(value, list):
        return [_visit_value(name, field, each, visit) for each in value]
    if not isinstance(value, dict):
        return visit(name, field, value)
    fields = _fields_of(field["layout"]) if field and field["layout"] else {}
    return {
        key: _visit_value(f"{name}.{key}", fields.get(key), each, visit)
        for key, each in value.items()
    }


def _visit_line(line: Line, visit: Visitor) -> Line:
    fields, label = _fields_of_line(line), label_of(line)
    public = PUBLIC_IN_A_LINE + (PUBLIC_IN_THE_HEADER if label == "header" else ())
    return {
        key: value
        if key in public and key not in fields
        else _visit_value(f"{label}.{key}", fields.get(key), value, visit)
        for key, value in line.items()
    }


def _number(field: Report | None, value: Any) -> int | None:
    if isinstance(value, str) and field and field["number"]:
        return int(value, 0)
    return value if isinstance(value, int) else None


def _is_marker(field: Report | None, number: int) -> bool:
    """Whether the number has a special meaning, such as PERF_CONTEXT_USER in a call chain."""
    named = (
        programs.described("constants")[field["constants"]]
        if field and field["constants"]
        else None
    )
    markers = [each["value"] % 2**64 for each in named["constants"]] if named else []
    return number in (-1, 0, 1, *ALL_ONES, *markers)


def _private_values(lines: Sequence[Line]) -> list[tuple[str, Report | None, Any]]:
    found = []
    for line in lines:
        _visit_line(line, lambda *each: found.append(each))
    return found


def private_fields(lines: Sequence[Line]) -> list[str]:
    """The names of the private fields in the lines, such as SAMPLE.stack_user.rest."""
    return sorted({name for name, _, _ in _private_values(lines)})


def _letters(index: int, length: int) -> str:
    digits = ""
    while index:
        index, digit = divmod(index, len(LETTERS))
        digits = LETTERS[digit] + digits
    return digits.rjust(length, LETTERS[0])[-length:] if length else ""


def without_private_values(
    lines: Sequence[Line], kept: Collection[str] = (), *, zeroes_bytes: bool = True
) -> list[Line]:
    """The values of the `kept` fields are preserved, even where they occur in other fields."""
    values = _private_values(lines)
    disclosed = {value for name, _, value in values if name in kept}
    numbers = (_number(field, value) for _, field, value in values)
    magnitudes = sorted({0, 1, *(abs(number) for number in numbers if number)})
    ranks = {magnitude: rank for rank, magnitude in enumerate(magnitudes)}
    strings: dict[str, int] = {}

    def replace(name: str, field: Report | None, value: Any) -> Any:
        number = _number(field, value)
        if value in disclosed or (number is not None and _is_marker(field, number)):
            return value
        if number is not None:
            return ranks[number] if number > 0 else -ranks[-number]
        if not isinstance(value, str) or (field and field.get("type") == "double"):
            return 2.0
        if name.endswith((".rest", ".padding")):
            return ("0" if zeroes_bytes else LETTERS[0]) * len(value.strip())
        # perf treats a name without a slash as not being a file, so keep the leading slash.
        root = "/" if value.startswith("/") else ""
        return root + _letters(strings.setdefault(value, len(strings)), len(value) - len(root))

    return [_visit_line(line, replace) for line in lines]
