"""Packs the page's data. templates/page/load.js and data.js unpack it."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from typing import Any

from perfcompat.support.text import printable


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _printable(value: Any) -> Any:
    if isinstance(value, tuple):
        return [*map(_printable, value)]
    return printable(value) if isinstance(value, str) else value


def table(items: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A column for each key: its distinct values, and for each item the index of its value.

    gzip alone would make the cells as small, but the browser would then parse ten times the text.
    """
    columns = {}
    for key in items[0] if items else ():
        values: dict[Any, int] = {}
        places = [values.setdefault(_frozen(item[key]), len(values)) for item in items]
        columns[key] = {"values": [*map(_printable, values)], "places": places}
    return {"length": len(items), "columns": columns}


def packed(data: Mapping[str, Any]) -> str:
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
