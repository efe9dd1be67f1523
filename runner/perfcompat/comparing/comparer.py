"""Compares the lines that a reader printed with the expected lines, value by value.

Two lines are compared on the keys that both have, and on those that the reader claims to show. Any
other key is missing from `judged`, and has not passed.
"""

# `perfcompat corpus` puts this file into check.py, so it imports only the standard library.

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

# One line of the text form. A wanted line may have the key `optional`. If that is true, the line
# is judged only where it was shown.
Line = dict[str, Any]
# A field such as "sample_id.time", and the indexes in the lists that lead to one of its values.
Place = tuple[str, tuple[int, ...]]
# For each label, the fields that a reader must show wherever they are not zero.
Claims = Mapping[str, set[str]]

# These keys identify a line, and are not compared as values.
_IDENTITY = {"kind": "", "name": "", "optional": ""}
# To find the closest match for a wrong line, it is compared with this many of the missing lines,
# and with those that share a value with it which at most this many lines have.
_CANDIDATES = 64
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,16}|0|-?[1-9][0-9]{0,19}")


class Hex(int):
    """An address or a mask, which messages show as the text form does."""

    def __repr__(self) -> str:
        return hex(self)


def text_of(string: Line) -> str:
    """A string that is oddly padded or not UTF-8 is an object in the text form."""
    if "hex" in string:
        return bytes.fromhex(str(string["hex"])).decode(errors="replace")
    return str(string["text"])


def label_of(line: Line) -> str:
    """A record and a feature can have the same name, such as BUILD_ID or STAT."""
    if line["kind"] == "feature":
        return f"HEADER_{line.get('name')}"
    return str(line.get("name", line["kind"]))


def _flatten(value: Any, place: Place, keys: Mapping[str, str]) -> Iterator[tuple[Place, object]]:
    key, indexes = place
    name = keys.get(key, key)
    if key in keys and (value is None or not name):
        return
    if isinstance(value, list):
        yield (f"{name}.count", indexes), len(value)
        for index, item in enumerate(value):
            yield from _flatten(item, (key, (*indexes, index)), keys)
    elif isinstance(value, dict) and key in keys and ("text" in value or "hex" in value):
        yield from _flatten(text_of(value), place, keys)
    elif isinstance(value, dict) and (value or key not in keys):
        for inner, item in value.items():
            yield from _flatten(item, (f"{key}.{inner}" if key else inner, indexes), keys)
    elif type(value) is str and _NUMBER.fullmatch(value):
        yield (name, indexes), Hex(value, 16) if value[:2].lower() == "0x" else int(value)
    else:
        yield (name, indexes), None if value == {} else value


class FlatLine:
    """`keys` gives the field that a key stands for, or "" if the key is not judged."""

    def __init__(self, line: Line, keys: Mapping[str, str] = _IDENTITY) -> None:
        self.line, self.label = line, label_of(line)
        self.values = dict(_flatten(line, ("", ()), keys))

    def agreement(self, other: "FlatLine") -> int:
        return sum(self.values.get(place, self) == value for place, value in other.values.items())


@dataclass
class Comparison:
    # Each line counts as one value, in addition to the values in it.
    right: int = 0
    expected: int = 0
    # For each label, the fields that were compared.
    judged: dict[str, dict[str, None]] = field(default_factory=dict)
    # For each field or label that was wrong or missing, the first mismatch and its expected line.
    mismatches: dict[str, str] = field(default_factory=dict)
    culprits: dict[str, FlatLine] = field(default_factory=dict)
    is_wrong: bool = False
    has_lost_values: bool = False
    lost_lines: list[Line] = field(default_factory=list)

    def add_mismatch(self, name: str, text: str, wanted: FlatLine | None, is_wrong: bool) -> None:
        self.mismatches.setdefault(name, text)
        self.is_wrong |= is_wrong
        if wanted:
            self.culprits.setdefault(name, wanted)


# The wanted line that goes with each line that was shown.
Pairs = dict[FlatLine, FlatLine]


def _equal_pairs(wanted: Sequence[FlatLine], seen: Sequence[FlatLine], claimed: set[str]) -> Pairs:
    """Lines of one label have few different sets of keys, so an index for each set is fast."""

    def by_shape(lines: Sequence[FlatLine]) -> dict[frozenset[Place], list[FlatLine]]:
        shapes = defaultdict(list)
        for line in lines:
            shape = () if claimed else line.values
            shapes[frozenset(shape)].append(line)
        return shapes

    def content(line: FlatLine, shared: frozenset[Place]) -> object:
        items = line.values.items()
        return frozenset((p, v) for p, v in items if p in shared or (v and p[0] in claimed))

    pairs: Pairs = {}
    wanted_shapes = by_shape(wanted)
    # Lines with more keys are paired first, so that a line with fewer does not take their match.
    for shape, own in sorted(by_shape(seen).items(), key=lambda item: -len(item[0])):
        for other in sorted(wanted_shapes, key=lambda other: -len(other & shape)):
            shared, taken, index = other & shape, set(pairs.values()), defaultdict(list)
            for line in reversed(wanted_shapes[other]):
                if line not in taken:
                    index[content(line, shared)].append(line)
            for line in own:
                if line not in pairs and (equal := index.get(content(line, shared))):
                    pairs[line] = equal.pop()
    return pairs


def _pair(wanted: Sequence[FlatLine], seen: Sequence[FlatLine], claimed: set[str]) -> Pairs:
    """Pairs a wrong line with the closest expected one, so it is not counted as lost and extra."""
    pairs = _equal_pairs(wanted, seen, claimed)
    taken = set(pairs.values())
    unpaired = dict.fromkeys(line for line in wanted if line not in taken)
    holders = defaultdict(list)
    for line in unpaired:
        for item in line.values.items():
            holders[item].append(line)
    for line in [line for line in seen if line not in pairs][: len(unpaired)]:
        rare = (holders[item] for item in line.values.items() if len(holders[item]) <= _CANDIDATES)
        sharing = (each for own in rare for each in own if each in unpaired)
        pairs[line] = max(
            dict.fromkeys([*islice(unpaired, _CANDIDATES), *sharing]),
            key=lambda each: (each.agreement(line), not each.line.get("optional")),
        )
        del unpaired[pairs[line]]
    return pairs


def _shown(value: object, like: object) -> str:
    if isinstance(like, Hex) and isinstance(value, int):
        return hex(value)
    return "none" if value is None else repr(value)[:60]


def _compare_values(
    wanted: FlatLine, seen: FlatLine, claimed: Container[str], found: Comparison
) -> None:
    for place in wanted.values | seen.values:
        name, due, came = place[0], wanted.values.get(place), seen.values.get(place)
        is_shared = place in wanted.values and place in seen.values
        if not (due is not None or came if name in claimed else is_shared):
            continue
        found.judged[wanted.label][name] = None
        found.expected += 1
        if due == came or (name in claimed and not (due or came)):
            found.right += 1
            continue
        is_lost = came is None and name in claimed
        found.has_lost_values |= is_lost
        text = f"expected {_shown(due, due)}, got {_shown(came, due)}"
        found.add_mismatch(f"{wanted.label}.{name}", text, wanted, not is_lost)


def _compare_label(
    label: str, wanted: list[FlatLine], seen: list[FlatLine], claimed: set[str], found: Comparison
) -> Pairs:
    if claimed:
        # If lines cannot be told apart, assume that the missing ones are those that may be missing.
        wanted = sorted(wanted, key=lambda own: ("optional" in own.line, "inside" in own.line))
    pairs = _pair(wanted, seen, claimed)
    shown = {due: came for came, due in pairs.items()}
    for due in filter(shown.__contains__, wanted):
        found.judged.setdefault(label, {})
        # A malformed line has no fields to compare.
        if due.line.get("layout", True) or not claimed:
            _compare_values(due, shown[due], claimed, found)
    lost = [own for own in wanted if own not in shown and own.line.get("optional") is not True]
    found.lost_lines += (own.line for own in lost)
    found.right += len(pairs)
    found.expected += len(seen) + len(lost)
    if lost or len(seen) > len(pairs):
        lines = len(pairs) + len(lost)
        text = f"expected {lines} line{'' if lines == 1 else 's'}, got {len(seen)}"
        found.add_mismatch(label, text, lost[0] if lost else None, len(seen) > len(pairs))
    return pairs


def _compare_order(wanted: list[FlatLine], shown: list[FlatLine], found: Comparison) -> None:
    """Both lists hold the wanted records that were shown."""
    found.judged["order"] = {}
    found.expected += 1
    for place, (due, came) in enumerate(zip(wanted, shown, strict=True), 1):
        if came is not due:
            text = f"expected {due.label} {place} of {len(wanted)} next, got {came.label}"
            found.add_mismatch("order", f"{text} {wanted.index(came) + 1}", due, True)
            return
    found.right += 1


def compare(
    wanted: Iterable[FlatLine],
    seen: Iterable[FlatLine],
    claims: Claims | None = None,
    *,
    in_order: bool = False,
) -> Comparison:
    """With `in_order`, the records must also come in the order in which they are wanted."""
    wanted, seen, found, pairs = list(wanted), list(seen), Comparison(), Pairs()
    by_label: dict[str, tuple[list[FlatLine], list[FlatLine]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((wanted, seen)):
        for line in lines:
            by_label[line.label][side].append(line)
    for label, sides in by_label.items():
        pairs |= _compare_label(label, *sides, (claims or {}).get(label, set()), found)
    records = dict.fromkeys(pairs[s] for s in seen if s in pairs and s.line["kind"] == "record")
    if in_order and len(records) > 1:
        _compare_order([line for line in wanted if line in records], list(records), found)
    return found
