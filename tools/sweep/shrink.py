"""Cuts a text down to the few lines, and the few keys of each, that still show something."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from texts import Text

from perfcompat.programs import Line

Item = TypeVar("Item")


def _fewest(items: Sequence[Item], still_shows: Callable[[list[Item]], bool]) -> list[Item]:
    """Tries to leave out ever smaller runs of the items, down to single ones."""
    kept = list(items)
    run = len(kept)
    while run:
        start = 0
        while start < len(kept):
            fewer = kept[:start] + kept[start + run :]
            if still_shows(fewer):
                kept = fewer
            else:
                start += run
        run //= 2
    return kept


def _fewest_keys(line: Line, still_shows: Callable[[Line], bool]) -> Line:
    def with_only(keys: Sequence[str]) -> Line:
        return {key: value for key, value in line.items() if key in ("kind", "name", *keys)}

    optional = [key for key in line if key not in ("kind", "name")]
    return with_only(_fewest(optional, lambda keys: still_shows(with_only(keys))))


def shrink(text: Text, still_shows: Callable[[Text], bool]) -> Text:
    def shows(lines: Sequence[Line]) -> bool:
        return still_shows(replace(text, lines=tuple(lines)))

    def shrink_line(number: int) -> Line:
        before, after = lines[:number], lines[number + 1 :]
        return _fewest_keys(lines[number], lambda line: shows([*before, line, *after]))

    lines = _fewest(text.lines, shows)
    # The attrs come first, and can lose their keys only after the records have lost theirs.
    for number in reversed(range(len(lines))):
        lines[number] = shrink_line(number)
    return replace(text, lines=tuple(_fewest(lines, shows)))
