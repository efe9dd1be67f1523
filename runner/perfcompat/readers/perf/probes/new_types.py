"""What a patched perf does with the record types and features that perfcompat has no layout for.

`perf inject` must keep them. perf swaps a record in place before inject copies it, so from a file
of the other byte order the copy must have the bytes of the native file. A feature is copied
unswapped, so there the header that perf prints must be the native file's instead.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import VOLATILE, PerfBinary, PerfRun
from perfcompat.readers.perf.probes.inject import run_inject
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.terms import SWAP_FAULTS

# The generator names a big-endian machine in a big-endian file.
OF_THE_MACHINE = re.compile(r"# (arch|e_machine) ")
HEADER = ("report", "-f", "--header-only", "-I")


def type_label(line: Line) -> str:
    return f"feature {line['id']}" if line["kind"] == "feature" else f"record type {line['type']}"


def unknown_lines(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.get("name") == "unknown"]


def _summaries(lines: Sequence[Line], *, with_feature_bytes: bool) -> list[Line]:
    return [
        {"kind": "summary", "name": type_label(line)}
        | ({"bytes": line.get("rest", "")} if with_feature_bytes or "type" in line else {})
        for line in unknown_lines(lines)
    ]


def _typed_fields(file: CorpusFile) -> dict[str, list[Line]]:
    """By label, the fields that the case's text gives to each new record."""
    text = file.case.text if file.case else None
    source = (text.inline or text.path.read_text(encoding="utf-8-sig")) if text else ""
    lines = []
    for spelt in source.splitlines():
        with suppress(ValueError):
            lines.append(json.loads(spelt))
    return {type_label(line): line["fields"] for line in lines if {"type", "fields"} <= set(line)}


def _places(fields: Sequence[Line]) -> Iterator[tuple[str, slice]]:
    """Where each number and text lies. A field of varying size takes all that follows it."""
    offset = 0
    for position, each in enumerate(fields, 1):
        kind, value = each["type"].lstrip("_"), each.get("value")
        if kind == "bytes" and isinstance(value, str):
            offset += len(value) // 2
            continue
        if not (stated := re.fullmatch(r"[us](\d+)|char\[(\d+)]|double", kind)):
            yield "the rest", slice(offset, None)
            return
        size = int(stated[2]) if stated[2] else int(stated[1] or 64) // 8
        name = each.get("name", f"field {position}")
        for index in range(len(value)) if isinstance(value, list) else [None]:
            yield name if index is None else f"{name}[{index}]", slice(offset, offset + size)
            offset += size


def _by_field(wanted: Line, seen: Line, fields: Sequence[Line]) -> None:
    """Replaces the bytes in both summaries by the fields, so that a mismatch names its field."""
    native, copied = (bytes.fromhex(line.pop("bytes")) for line in (wanted, seen))
    for name, place in _places(fields):
        fault = SWAP_FAULTS[0] if copied[place] == native[place][::-1] else SWAP_FAULTS[1]
        key = name if native[place] == copied[place] else f"{name} is {fault}"
        wanted[key], seen[key] = native[place].hex(), copied[place].hex()


def _in_native_order(trial: Trial) -> CorpusFile | None:
    """None if the file has this machine's byte order already."""
    file = trial.file
    if not file.case or file.truth.lines[0].get("endian", "little") == sys.byteorder:
        return None
    case = replace(file.case, arguments=(*file.case.arguments, "--endian", sys.byteorder))
    (trial.directory / "native").mkdir()
    return prepare_file(case, file.info.mode, trial.directory / "native")


def _header_lines(run: PerfRun, unless_in: PerfRun) -> list[Line]:
    """One line that holds whatever the other run did not print."""
    own, other = (
        re.sub(VOLATILE, "", each.stdout, flags=re.MULTILINE).splitlines()
        for each in (run, unless_in)
    )
    differing = "; ".join(
        line for line in own if line not in other and not OF_THE_MACHINE.match(line)
    )
    return [{"kind": "summary", "name": "header", "as printed": differing or "no extra line"}]


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    native = _in_native_order(trial)
    runs = [run_inject(perf, trial)]
    if runs[0].reading.ending:
        return runs[0].reading
    # In a fresh recording, a feature that inject regenerated looks just like one that it kept.
    with_bytes = not native and not trial.file.info.recording
    wanted = _summaries(programs.dump((native or trial.file).path), with_feature_bytes=with_bytes)
    output = programs.dump(trial.out) if trial.out.exists() else []
    labels = {line["name"] for line in wanted}
    seen = [s for s in _summaries(output, with_feature_bytes=with_bytes) if s["name"] in labels]
    if native:
        typed = _typed_fields(trial.file)
        for line, copy in zip(wanted, seen, strict=False):
            if line["name"] == copy["name"] and line["name"] in typed:
                _by_field(line, copy, typed[line["name"]])
    if native and any(label.startswith("feature") for label in labels):
        swapped, plain = perf.run(trial, HEADER), perf.run(replace(trial, file=native), HEADER)
        runs.insert(0, swapped)
        wanted += _header_lines(plain, unless_in=swapped)
        seen += _header_lines(swapped, unless_in=plain)
    reading = perf.answer(runs, wanted, seen)
    return replace(reading, run=f"{reading.run} && perfcompat-check --dump $OUT")
