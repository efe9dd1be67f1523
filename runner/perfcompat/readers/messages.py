"""Tells whether a reader has said the same thing in two runs.

A line that is printed on every run often holds a time, a pid or a count, so two lines are compared
with their numbers left out. Only a count of zero is kept: "0 records skipped" is routine, and
"3 records skipped" is not.
"""

import re
from collections.abc import Iterable

# A number together with what is joined to it, as in a time, a date or a version; or else a word.
_TOKEN = re.compile(r"\d\w*(?:[.:,/-]\d\w*)*|\w+|\S")
_CALENDAR = re.compile(
    r"Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M"
)
_TIME_UNIT = re.compile(r"[nuµm]?s|[nuµm]?secs?|(nano|micro|milli)?seconds?")
_VARIES = "#"

Wording = tuple[str, ...]


def _split(line: str) -> tuple[Wording, frozenset[int]]:
    """Gives the line's words without their values, and the places of its counts of zero."""
    tokens = _TOKEN.findall(line)
    wording = tuple(
        _VARIES if re.search(r"\d", token) or _CALENDAR.fullmatch(token) else token
        for token in tokens
    )
    followers = [*tokens[1:], ""]
    zeros = frozenset(
        place
        for place, token in enumerate(tokens)
        if token == "0" and not _TIME_UNIT.fullmatch(followers[place])
    )
    return wording, zeros


class Messages:
    """The lines of one run. `line in messages` is true if one of them has the same wording."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._zeros: dict[Wording, set[frozenset[int]]] = {}
        for wording, zeros in map(_split, lines):
            self._zeros.setdefault(wording, set()).add(zeros)

    def __bool__(self) -> bool:
        return bool(self._zeros)

    def __contains__(self, line: str) -> bool:
        wording, zeros = _split(line)
        return any(own <= zeros for own in self._zeros.get(wording, ()))
