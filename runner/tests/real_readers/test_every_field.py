"""Each field is altered in a case's file but not in its truth, and real perf must give that away.

perf inject is left out, since it copies bytes without understanding them.
"""

import functools
import itertools
import json
import shutil
import tomllib
from dataclasses import replace

import pytest

from described_fields import alterations, described_fields, label_of, values_of
from perfcompat import programs
from perfcompat.corpus.cases import load_cases, matches
from perfcompat.judging.cell_changes import on_one_file
from perfcompat.judging.side import WORSE
from perfcompat.support.files import digest
from perfcompat.support.locations import FIXTURES
from real_perf import perf
from support import CHECK, GEN, lines_of, patch, run, stored_records

pytestmark = pytest.mark.usefixtures("without_sanitizers")

FIELDS = described_fields()
CASES = [
    (case, mode)
    for mode in ("file", "dir", "pipe")
    for case in load_cases()
    if case.id.startswith("fields-") and mode in case.modes
]
# How many alterations of a field are tried before it counts as not shown.
TRIES_IF_SHOWN, TRIES_IF_LISTED = 100, 1


UNPRINTED = FIXTURES / "unprinted-fields.toml"
NOT_SHOWN = [
    pattern
    for entry in tomllib.loads(UNPRINTED.read_text())["unprinted"]
    for pattern in entry["fields"]
]


@functools.cache
def text_and_cells(engine, case, mode):
    reader, file = perf("7.3"), engine.prepare(case, mode)
    commands = [name for name in reader.commands(case, mode) if not name.startswith("inject")]
    lines = programs.dump(file.path)
    # The text form leaves out an index of AUX data that is as perf writes it.
    for feature in (line for line in lines if label_of(line) == "HEADER_AUXTRACE"):
        places = [
            (at, size) for at, kind, size in stored_records(file.path.read_bytes()) if kind == 71
        ]
        feature["entries"] = [{"file_offset": at, "sz": size} for at, size in places]
    return file, lines, [engine.run_cell(file, reader, mode, name) for name in commands]


def was_judged(field, cell):
    key = ".".join(field.path)
    return any(
        key in keys.split() and field.label in ("", label) for label, keys in cell.judged.items()
    )


def could_assemble(lines, path):
    text = "".join(json.dumps(line) + "\n" for line in lines).encode()
    shutil.rmtree(path, ignore_errors=True)
    return not run(GEN, "--assemble", "-", "-o", path, input=text).returncode


def assembled(field, lines, path):
    """Yields after writing each alteration that the generator accepts."""
    for altered in alterations(field, lines):
        if could_assemble(altered, path):
            yield


def patched(field, lines, source, path):
    """The generator refuses a selector that contradicts the fields after it, so its byte is sought.

    Yields after writing each file whose dump shows that only the selector has another value.
    """
    values = values_of(field, lines)
    for offset, byte in enumerate(source.read_bytes() if source.is_file() and values else b""):
        if byte not in values:
            continue
        for other in (byte - 1, byte + 1):
            shutil.copyfile(source, path)
            patch(path, offset, "B", other % 256)
            now = values_of(field, lines_of(run(CHECK, "--dump", path).out))
            if len(now) == len(values) and now != values:
                yield


def altered_files(engine, field, directory):
    """The cases and probes that judge the field by name come first, which saves time."""
    cases = [text_and_cells(engine, case, mode) for case, mode in CASES]
    cases.sort(key=lambda case: not any(was_judged(field, cell) for cell in case[2]))
    for file, lines, cells in cases:
        path = directory / file.path.name
        writings = assembled(field, lines, path)
        if field.role == "selector":
            writings = itertools.chain(writings, patched(field, lines, file.path, path))
        for _ in writings:
            if digest(path) != file.info.digest:
                best_first = sorted(cells, key=lambda cell: not was_judged(field, cell))
                yield replace(file, path=path), best_first


def goes_wrong(engine, file, cells):
    for sound in cells:
        cell = engine.run_cell(file, perf("7.3"), sound.delivery, sound.command)
        change = on_one_file(sound, cell)
        if cell.outcome != "complete" and change and change.direction == WORSE:
            return True
    return False


@pytest.mark.long_table
@pytest.mark.parametrize("field", FIELDS, ids=lambda field: field.name)
def test_an_altered_field_makes_a_cell_go_wrong(engine, tmp_path, field):
    is_listed = matches(field.name, NOT_SHOWN)
    files = altered_files(engine, field, tmp_path)
    tried = itertools.islice(files, TRIES_IF_LISTED if is_listed else TRIES_IF_SHOWN)
    results = []
    for file, cells in tried:
        results.append(goes_wrong(engine, file, cells))
        if results[-1]:
            break
    if is_listed:
        assert not any(results), f"perf shows it; take it out of {UNPRINTED.name}"
    else:
        assert results, f"give it a value in a fields-* case, or list it in {UNPRINTED.name}"
        assert any(results), "no cell went wrong"


@pytest.mark.parametrize(("case", "mode"), CASES, ids=lambda each: getattr(each, "id", each))
def test_without_an_alteration_the_same_steps_give_the_same_file(engine, data, case, mode):
    file, lines, _ = text_and_cells(engine, case, mode)
    assert could_assemble(lines, data)
    assert digest(data) == file.info.digest


def test_the_manual_lists_only_fields_that_exist():
    names = [field.name for field in FIELDS]
    assert NOT_SHOWN
    assert [each for each in NOT_SHOWN if not any(matches(n, [each]) for n in names)] == []
