"""The data that the page's scripts work on. templates/page/data.js unpacks it."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from perfcompat.corpus.routes import BY_ROUTE, DIRECT, route_of
from perfcompat.judging import agreement
from perfcompat.judging.errata import faults_by_cell
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.predictions import Predictions
from perfcompat.results.rules import RULES
from perfcompat.results.terms import DELIVERY_NAMES, file_name
from perfcompat.support.text import quote, series_of, version_key
from perfcompat.views import cell_text, glossary, grid, judged_fields
from perfcompat.views.page_comparisons import Comparisons
from perfcompat.views.page_faults import fault_entries
from perfcompat.views.page_packing import table
from perfcompat.views.reproduce import Commands
from perfcompat.views.scorecards import command_group

Value = str | int | Sequence[str]
# The page is for publishing, so its commands name no file of this machine.
COMMANDS = Commands()


def _judged(cell: Cell) -> list[str]:
    lines = [
        f"{label}: {names or judged_fields.ONLY_COUNTED}" for label, names in cell.judged.items()
    ]
    if cell.is_of_scenario and cell.outcome != "not-run":
        return ["the output of the command"]
    return lines or ["nothing"]


def _title(cell: Cell) -> str:
    """The command, as a user of perf knows it."""
    if not cell.is_of_scenario:
        return glossary.command_name(cell.command)
    name, route = cell.command.partition(BY_ROUTE)[0], route_of(cell.command)
    return name if route is DIRECT else f"{name}, when the recording comes {route.about}"


def _cells(results: Results, comparisons: Comparisons) -> list[dict[str, Value]]:
    faults = faults_by_cell(results)
    alike: dict[int, dict[str, Value]] = {}
    readings: dict[tuple[str, str, str], str] = {}

    def reading(reader: ReaderInfo, cell: Cell) -> str:
        if (key := (reader.name, cell.run, cell.outcome)) not in readings:
            readings[key] = COMMANDS.reading(reader, cell)
        return readings[key]

    def of_variant(cell: Cell) -> dict[str, Value]:
        file = results.file_of(cell)
        return {
            "case": cell.case,
            "delivery": cell.delivery,
            "command": cell.command,
            "title": _title(cell),
            "group": command_group(cell),
            "outcome": cell.outcome_name,
            "words": cell_text.outcome_words(cell),
            "broken": cell.broken,
            "mismatches": tuple(judged_fields.mismatch_lines(cell)),
            "output": cell.output,
            "breaches": tuple(cell_text.breaches(file, cell).values()),
            "gap": "" if cell.outcome == "not-run" else cell.gap,
            "judged": tuple(_judged(cell)),
            "write": COMMANDS.writing(file, cell),
        }

    def describe(reader: ReaderInfo, cell: Cell) -> dict[str, Value]:
        file, fault, diagnosis = results.file_of(cell), faults.get(cell), results.diagnosis_of(cell)
        model, variant = None, comparisons.variant_of(cell)
        if reader.model_column in results.by_name:
            model = results.cells_of(reader.model_column).get(cell.key)
        if variant not in alike:
            alike[variant] = of_variant(cell)
        return alike[variant] | {
            "reader": reader.name,
            "variant": variant,
            "fault": fault.id if fault else "",
            "expected": cell_text.expected(file, reader, cell),
            "seen": cell_text.seen(reader, cell),
            "model": agreement.compare(cell, model) if model else "",
            "predicted": cell_text.ending(model) if model else "",
            # A scenario's commands are the same for every reader, so they are stored once.
            "read": cell.run if cell.is_of_scenario else reading(reader, cell),
            "cause": diagnosis.cause if diagnosis else "",
            "aboutFix": cell_text.about_the_fix(diagnosis) if diagnosis else "",
            "fix": COMMANDS.converting(diagnosis) if diagnosis and diagnosis.fix else "",
        }

    # Most readers have the same result in a given cell, so this order compresses best.
    shown = {reader.name: reader for reader in grid.shown_readers(results)}
    by_key: dict[str, list[Cell]] = {}
    for cell in (cell for cell in results.cells if cell.reader in shown):
        by_key.setdefault(cell.key, []).append(cell)
    return [describe(shown[cell.reader], cell) for own in by_key.values() for cell in own]


def _readers(results: Results) -> list[dict[str, Value]]:
    """The newest perf comes first, as a phone has room for only the first few columns."""
    readers = grid.shown_readers(results)
    releases = [reader for reader in readers if reader.is_perf_release]
    own = [reader for reader in readers if reader.kind == "perf" and reader not in releases]
    others = [reader for reader in readers if reader.kind != "perf"]
    releases.sort(key=lambda reader: version_key(reader.version), reverse=True)
    return [
        {
            "name": reader.name,
            "label": reader.label,
            "evidence": grid.kind_of(reader),
            "note": reader.note,
            "main": reader.main_command,
            "release": series_of(reader.version) if reader.is_perf_release else "",
            "version": reader.version,
            "fetch": COMMANDS.fetching(reader),
            "shell": COMMANDS.entering_shell(reader),
        }
        for reader in (*own, *releases, *others)
    ]


def _row(row: grid.Row) -> dict[str, Value]:
    file = row.file
    return {
        "case": file.case,
        "delivery": row.delivery,
        "deliveryName": DELIVERY_NAMES[row.delivery],
        "group": file.group,
        "about": file.about,
        "class": file.class_,
        "writer": file.writer,
        "holds": file.holds,
        "file": quote(file_name(file.case, file.mode)),
        "arguments": "" if file.is_from_text else " ".join(file.arguments),
    }


def page_data(results: Results, predictions: Predictions) -> dict[str, Any]:
    groups, comparisons = (
        grid.rows_by_group(results),
        Comparisons(results, grid.shown_readers(results)),
    )
    changes, totals = comparisons.changes_and_totals()
    return {
        "tables": {
            "readers": table(_readers(results)),
            "rows": table([_row(row) for own in groups.values() for row in own]),
            "cells": table(_cells(results, comparisons)),
            "faults": table(fault_entries(results)),
            "changes": table(changes),
        },
        "totals": totals,
        "rules": RULES,
        "commands": {name: glossary.command_name(name) for name in glossary.COMMANDS},
        "worstFirst": grid.WORST_FIRST,
        "predictions": dataclasses.asdict(predictions),
    }
