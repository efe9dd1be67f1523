"""The text of a case for the new types that a diff found, to test the other byte order with."""

import json
import sys
import textwrap
from collections.abc import Sequence

import tomlkit

from perfcompat.programs import Line
from perfcompat.results.matrix import FileInfo
from perfcompat.results.terms import NEW_TYPES_COMMAND, PERF_MAIN_COMMAND, SPARE_BYTES

# Room is left for the indentation in the report, and for the backslash that continues a line.
WIDTH = 66


def _guessed_fields(content: bytes) -> list[Line]:
    size = next(size for size in (8, 4, 1) if len(content) % size == 0)
    words = [content[start : start + size] for start in range(0, len(content), size)]
    values = [hex(int.from_bytes(word, sys.byteorder)) for word in words]
    return [{"type": f"u{8 * size}", "value": values}] if values else []


def _typed_line(file: FileInfo) -> str:
    line = json.loads(file.text)
    content = line.pop("rest")
    if line["kind"] == "feature":
        content = content.removesuffix(SPARE_BYTES)
    line["name"] = file.about.partition("(")[2].rstrip(")") or "NEW"
    line["fields"] = _guessed_fields(bytes.fromhex(content))
    return " \\\n  ".join(textwrap.wrap(json.dumps(line), WIDTH - 2, break_long_words=False))


def case_text(files: Sequence[FileInfo]) -> str:
    document = tomlkit.document()
    document["title"] = "New types"
    document.add(tomlkit.nl())
    document["case"] = cases = tomlkit.aot()
    for file in files:
        case = tomlkit.table()
        case["id"] = f"{file.case}-{{order}}"
        case["about"] = f"The new {file.about}."
        case["args"] = "--endian {order}"
        case["each"] = each = tomlkit.inline_table()
        each["order"] = ["little", "big"]
        case["probes"] = [PERF_MAIN_COMMAND, "report", NEW_TYPES_COMMAND]
        case["add"] = tomlkit.string(f"\n{_typed_line(file)}\n", multiline=True, escape=False)
        cases.append(case)
    return tomlkit.dumps(document)
