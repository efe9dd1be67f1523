"""Cuts a text down to the few lines, keys and elements that still reproduce a behaviour.

`perfcompat reduce` and the sweep of the models both use it.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from perfcompat.programs import Line

Item = TypeVar("Item")

# These keys say what a line is, so they are never removed.
FIXED_KEYS = ("kind", "name", "schema")
# A string is cut to a multiple of this length, which in hexadecimal is one 64-bit word.
STRING_STEP = 16
ZEROS = (0, "0x0")


def fewest(items: Sequence[Item], still_shows: Callable[[list[Item]], bool]) -> list[Item]:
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
        run = min(run, len(kept) + 1) // 2
    return kept


def _fewest_keys(line: Line, still_shows: Callable[[Line], bool], fixed: Sequence[str]) -> Line:
    def with_only(keys: Sequence[str]) -> Line:
        return {key: value for key, value in line.items() if key in fixed or key in keys}

    # An omitted key means zero, so the zeros are sorted together to be removed in one step.
    optional = sorted(line.keys() - fixed, key=lambda key: (line[key] not in ZEROS, key))
    return with_only(fewest(optional, lambda keys: still_shows(with_only(keys))))


def _shortest(text: str, still_shows: Callable[[str], bool]) -> str:
    while len(text) > 2 * STRING_STEP:
        half = text[: len(text) // 2 // STRING_STEP * STRING_STEP]
        if not still_shows(half):
            break
        text = half
    return text


def _smallest(value: Any, still_shows: Callable[[Any], bool], fixed: Sequence[str] = ()) -> Any:
    if isinstance(value, str):
        return _shortest(value, still_shows)
    if isinstance(value, dict):
        kept: Any = _fewest_keys(value, still_shows, fixed)
        places = [key for key in kept if key not in fixed]
    elif isinstance(value, list):
        kept = fewest(value, still_shows)
        places = list(range(len(kept)))
    else:
        return value
    for place in places:
        kept[place] = _smallest(kept[place], _at(kept, place, still_shows))
    return kept


def _at(container: Any, place: Any, still_shows: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Turns a test of a list or an object into a test of a new value for one of its elements."""

    def shows(value: Any) -> bool:
        changed = container.copy()
        changed[place] = value
        return still_shows(changed)

    return shows


def shrink(lines: Sequence[Line], still_shows: Callable[[list[Line]], bool]) -> list[Line]:
    kept = fewest(lines, still_shows)
    # Shrink the attrs early: one that stops being a tracepoint, say, no longer needs a feature.
    for number, line in enumerate(kept):
        if line["kind"] == "attr":
            kept[number] = _fewest_keys(line, _at(kept, number, still_shows), FIXED_KEYS)
    kept = fewest(kept, still_shows)
    # An attr can lose some of its keys only after the records have lost theirs.
    for number in reversed(range(len(kept))):
        kept[number] = _smallest(kept[number], _at(kept, number, still_shows), FIXED_KEYS)
    return fewest(kept, still_shows)
