"""Alters one thing in a valid text.

Every field of the format is as likely to be picked as any other, however few files have it. The
fields include the counts and sizes that a dump leaves out, which the assembler lets a text force.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from texts import Text

from perfcompat.comparing.comparer import label_of
from perfcompat.corpus.text_keys import text_keys
from perfcompat.programs import Line

# The way from a line to a value inside it.
Steps = tuple[str | int, ...]

# These keys say what a line is or where it goes, and hold none of its content.
_STRUCTURE = ("kind", "name", "schema", "event", "file", "files", "inside", "flaw", "layout")
# A dump leaves these out of most lines, where they would mean nothing.
_NEVER_ADDED = (*_STRUCTURE, "type", "id", "as_record", "aligned")
_SMALL = (0, 1, 2, 3, 4, 7, 8, 16, 20, 21, 63, 64, 65)
# The limits of each width of integer, and perf's MAX_NR_CPUS.
_EDGES = tuple(2**bits + step for bits in (8, 11, 12, 15, 16, 31, 32, 63, 64) for step in (-1, 0))
_ODD_STRINGS = ("", " ", "0", "-1", "1-0", "0-4096", "%s%n", "a/b:c,d", "[x]", "\u00e9", "x" * 300)
# How often a whole line is dropped, repeated or moved, in place of a change to a field.
_SHARE_OF_WHOLE_LINES = 0.1


@dataclass(frozen=True)
class _Place:
    text: Text
    line: int
    steps: Steps


def _dotted(steps: Steps) -> str:
    return ".".join(step for step in steps if isinstance(step, str))


def _steps_to_values(value: object, keys: Sequence[str], steps: Steps = ()) -> Iterator[Steps]:
    """`keys` are all that this kind of line can have, of which it gives some."""
    if isinstance(value, list):
        for index, item in enumerate(value[:2]):
            yield (*steps, index)
            yield from _steps_to_values(item, keys, (*steps, index))
    elif isinstance(value, dict):
        for key in keys:
            prefix, _, name = key.rpartition(".")
            if prefix == _dotted(steps) and name not in value and name not in _NEVER_ADDED:
                yield (*steps, name)
        for name, item in value.items():
            if steps or name not in _STRUCTURE:
                yield (*steps, name)
                yield from _steps_to_values(item, keys, (*steps, name))


def _other_number(number: int, random: Random) -> int:
    choices = (
        random.choice(_SMALL),
        random.choice(_EDGES),
        number + random.choice((-8, -1, 1, 8)),
        number ^ 1 << random.randrange(8),
        number ^ 1 << random.randrange(32),
        number ^ 1 << random.randrange(64),
    )
    return random.choice(choices)


def _other_string(text: str, random: Random) -> str:
    if re.fullmatch("0x[0-9a-f]+", text):
        return hex(_other_number(int(text, 16), random))
    if not text:
        return random.choice(_ODD_STRINGS)
    # An even place keeps a string of hexadecimal bytes whole.
    place = random.randrange(0, len(text), 2)
    changed = text[:place] + f"{random.randrange(256):02x}" + text[place + 2 :]
    return random.choice((random.choice(_ODD_STRINGS), text[:place], text * 2, changed))


def _other_value(name: str | int, value: object, random: Random) -> object:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return _other_number(value, random)
    if isinstance(value, str):
        return _other_string(value, random)
    if isinstance(value, list):
        return random.choice(([], value[1:], value[:-1], value + value[-1:], value[::-1]))
    if isinstance(value, dict):
        return {}
    if name == "rest":
        return random.randbytes(random.choice((1, 4, 8, 24))).hex()
    if name in ("size", "padding"):
        return random.randrange(0, 128, random.choice((4, 8)))
    return _other_number(0, random)


def _alter_field(place: _Place, random: Random) -> Text:
    lines = list(place.text.lines)
    line = lines[place.line] = copy.deepcopy(lines[place.line])
    *way, name = place.steps
    holder: Any = line
    for step in way:
        holder = holder[step]
    value = holder.get(name) if isinstance(holder, dict) else holder[name]
    holder[name] = _other_value(name, value, random)
    change = f"{label_of(line)}.{_dotted(place.steps)} = {holder[name]!r:.40}"
    return Text(f"{place.text.story}, line {place.line + 1}: {change}", tuple(lines))


def _alter_line(place: _Place, random: Random) -> Text:
    lines: list[Line] = list(place.text.lines)
    line = lines[place.line]
    verb = random.choice(("dropped", "repeated", "moved"))
    if verb != "repeated":
        del lines[place.line]
    if verb != "dropped":
        lines.insert(random.randint(1, len(lines)), line)
    return Text(f"{place.text.story}, line {place.line + 1}: {label_of(line)} {verb}", tuple(lines))


class Alterations:
    def __init__(self, texts: Sequence[Text]) -> None:
        fields: defaultdict[tuple[str, str], list[_Place]] = defaultdict(list)
        lines: defaultdict[str, list[_Place]] = defaultdict(list)
        for text in texts:
            for number, line in enumerate(text.lines):
                label = label_of(line)
                lines[label].append(_Place(text, number, ()))
                # A key that stands for no field is a count, a size or the like.
                forcible = [
                    key
                    for key, field in text_keys().get(label, {}).items()
                    if not field or key.endswith("rest")
                ]
                for steps in _steps_to_values(line, forcible):
                    fields[label, _dotted(steps)].append(_Place(text, number, steps))
        self._by_field = [fields[key] for key in sorted(fields)]
        self._by_label = [lines[label] for label in sorted(lines)]

    @property
    def field_count(self) -> int:
        return len(self._by_field)

    def draw(self, random: Random) -> Text:
        """The result may be a text that cannot be assembled, such as one with 300 in a u8."""
        if random.random() < _SHARE_OF_WHOLE_LINES:
            return _alter_line(random.choice(random.choice(self._by_label)), random)
        return _alter_field(random.choice(random.choice(self._by_field)), random)
