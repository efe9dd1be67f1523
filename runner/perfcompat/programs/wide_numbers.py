"""Integers beyond 2^53, which the programs print as decimal strings since jq would round them.

A comm can be all digits too, so only its place tells whether such a string is a number. A place is
spelled as in "sample_id.time", and the items of a list have the place of the list.
"""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

_LARGEST_BARE = 2**53
_QUOTED = re.compile(r'"-?[1-9][0-9]{15,19}"')
_DIGITS = re.compile(r"-?[1-9][0-9]{15,19}")

# The places that hold numbers, for each `kind` of line and its `name`.
Places = dict[tuple[str, str | None], frozenset[str]]


def _places_in(
    layout: Mapping[str, Any], known: Mapping[str, Mapping[str, Any]], prefix: str = ""
) -> Iterator[str]:
    for field in layout["fields"]:
        place = prefix + field["name"]
        if field["number"]:
            yield place
        elif field["layout"]:
            inner = prefix if field["inline"] else f"{place}."
            yield from _places_in(known[field["layout"]], known, inner)


def places_of_numbers(described: Mapping[str, Any]) -> Places:
    known = {struct["name"]: struct for struct in described["structs"]}
    known |= {f"RECORD_{record['name']}": record for record in described["records"]}
    trailer = frozenset(_places_in(known["sample_id"], known, "sample_id."))
    places: Places = {
        ("header", None): frozenset({"attr_size", *_places_in(known["event_types"], known)}),
        ("attr", None): frozenset({"ids", *_places_in(known["perf_event_attr"], known)}),
        ("feature", None): frozenset({"id"}),
        ("record", None): trailer,
    }
    for feature in described["features"]:
        places["feature", feature["name"]] = frozenset(_places_in(feature, known))
    for record in described["records"]:
        own = {"size", *_places_in(record, known)}
        if record["payload"]:
            own.update(_places_in(known[record["payload"]], known, "payload."))
        places["record", record["name"]] = trailer | own
    return places


def _changed(value: Any, places: Container[str], change: Callable[[Any], Any], place: str) -> Any:
    if isinstance(value, dict):
        prefix = f"{place}." if place else ""
        return {key: _changed(item, places, change, prefix + key) for key, item in value.items()}
    if isinstance(value, list):
        return [_changed(item, places, change, place) for item in value]
    return change(value) if place in places else value


def _bare(value: object) -> object:
    return int(value) if isinstance(value, str) and _DIGITS.fullmatch(value) else value


def _quoted(value: object) -> object:
    return f"{value:d}" if isinstance(value, int) and abs(value) > _LARGEST_BARE else value


def loads(text: str, places_of: Callable[[Any], Container[str]]) -> Any:
    """`places_of` is given what was parsed. Most texts have no such string, and need no walk."""
    parsed = json.loads(text)
    return _changed(parsed, places_of(parsed), _bare, "") if _QUOTED.search(text) else parsed


def dumps(value: object, places: Container[str]) -> str:
    return json.dumps(_changed(value, places, _quoted, ""))
