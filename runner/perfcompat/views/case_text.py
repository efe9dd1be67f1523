"""Writes a case file for the new types that a diff found, to test them in both byte orders."""

import json
import sys
import textwrap
from collections.abc import Sequence

import tomlkit

from perfcompat.judging.new_type_changes import NewType
from perfcompat.results.terms import NEW_TYPES_COMMAND, PERF_MAIN_COMMAND, SPARE_BYTES

# Room is left for the indentation in the report, and for the backslash that continues a line.
WIDTH = 66


def _typed_line(new: NewType) -> str:
    line = json.loads((new.swapped or new.file).text)
    line.pop("padding", None)
    if content := line.pop("rest", "").removesuffix(SPARE_BYTES):
        line["fields"] = [{"type": "bytes", "value": content}]
    line["name"] = new.file.about.partition("(")[2].rstrip(")") or "NEW"
    return " \\\n  ".join(textwrap.wrap(json.dumps(line), WIDTH - 2, break_long_words=False))


def has_types(new: NewType) -> bool:
    """Whether its fields are known, from the build's debug information."""
    return bool(new.swapped and '"fields"' in new.swapped.text)


def case_text(types: Sequence[NewType]) -> str:
    document = tomlkit.document()
    document["title"] = "New types"
    document.add(tomlkit.nl())
    document["case"] = cases = tomlkit.aot()
    for new in types:
        file = new.file
        case = tomlkit.table()
        case["id"] = f"{file.case}-{{order}}"
        case["about"] = f"The new {file.about}."
        case["args"] = "--endian {order}"
        case["each"] = each = tomlkit.inline_table()
        # Untyped bytes are written the same in both orders, so a perf that correctly swaps the
        # fields would fail the test.
        each["order"] = ["little", "big"] if has_types(new) else [sys.byteorder]
        case["probes"] = [PERF_MAIN_COMMAND, "report", NEW_TYPES_COMMAND]
        case["add"] = tomlkit.string(f"\n{_typed_line(new)}\n", multiline=True, escape=False)
        cases.append(case)
    return tomlkit.dumps(document)
