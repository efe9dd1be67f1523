"""Patterns in which each value is spelt as in a scanf format, with the key that it belongs to.

`{pid:d}` is a decimal number that becomes the key `pid`, and `{a.b:x}` goes into the object `a`.
The rest is a regular expression, in which a space stands for any run of white space.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

from perfcompat.programs import Line
from perfcompat.support.text import hexadecimal, nanoseconds

PAGE_UNITS = {"B": 0, "K": 10, "M": 20, "G": 30, "T": 40}
HIGHEST_CPU = 0xFFFF


def cpu_list(text: str) -> list[int]:
    """From a list such as 0-3,8. A misread range can be huge, so it is cut at the highest CPU."""
    cpus: list[int] = []
    for first, last in re.findall(r"(-?\d+)(?:-(\d+))?", text):
        cpus += range(int(first), min(int(last or first), HIGHEST_CPU) + 1)
    return cpus


def page_size(text: str) -> int:
    return 0 if text == "N/A" else int(text[:-1]) << PAGE_UNITS[text[-1]]


def _signed(text: str) -> int:
    """perf prints some signed 32-bit fields with %u."""
    return (int(text) + 2**31) % 2**32 - 2**31


# For each conversion, what it matches and how that becomes a value.
CONVERSIONS: dict[str, tuple[str, Callable[[str], object]]] = {
    "d": (r"-?\d+", int),
    "s32": (r"-?\d+", _signed),
    "u32": (r"-?\d+", lambda text: int(text) % 2**32),
    "u64": (r"-?\d+", lambda text: int(text) % 2**64),
    "x": (r"(?:0x)?[0-9a-f]+", hexadecimal),
    "f": (r"-?\d+(?:\.\d+)?", float),
    "seconds": (r"\d+\.\d+", nanoseconds),
    "page": (r"\d+[BKMGT]|N/A", page_size),
    "cpus": (r"[-\d,]*", cpu_list),
    "word": (r"\S+", str),
    # Any text within the line, as little and as much as possible.
    "s": (r".*?", str),
    "rest": (r".*", str),
}
_PLACEHOLDER = re.compile(r"\{([\w.]+):(\w+)\}")


@functools.cache
def _compile(pattern: str) -> tuple[re.Pattern[str], list[tuple[str, str]]]:
    def group(placeholder: re.Match[str]) -> str:
        return f"({CONVERSIONS[placeholder[2]][0]})"

    expression = _PLACEHOLDER.sub(group, pattern.replace(" ", r"(?:[ \t]+)"))
    return re.compile(expression, re.MULTILINE), _PLACEHOLDER.findall(pattern)


def find_all(pattern: str, text: str) -> list[Line]:
    """The pattern's own groups must not capture. A key in a part that is absent is left out."""
    expression, placeholders = _compile(pattern)
    lines = []
    for match in expression.finditer(text):
        line: Line = {}
        for (key, conversion), found in zip(placeholders, match.groups(), strict=True):
            if found is not None:
                *parents, last = key.split(".")
                holder = functools.reduce(lambda at, name: at.setdefault(name, {}), parents, line)
                holder[last] = CONVERSIONS[conversion][1](found)
        lines.append(line)
    return lines


def find(pattern: str, text: str) -> Line:
    """The values of the first match, or an empty object if nothing matches."""
    return next(iter(find_all(pattern, text)), {})


def find_values(pattern: str, text: str) -> list[Any]:
    """For a pattern with one key: its value in each match."""
    return [value for line in find_all(pattern, text) for value in line.values()]


def merged(*parts: Line) -> Line:
    """Joins objects, and also the objects inside them that have the same key."""
    whole: Line = {}
    for part in parts:
        for key, value in part.items():
            both_objects = isinstance(value, dict) and isinstance(whole.get(key), dict)
            whole[key] = merged(whole[key], value) if both_objects else value
    return whole
