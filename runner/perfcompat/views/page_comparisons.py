"""Compares every reader with every other, as `perfcompat diff` would, for page/comparison.js.

Most readers have the same result in a given cell. Equal results form one variant, and only the
variants are compared, which saves time.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

from perfcompat.judging.cell_changes import on_one_file
from perfcompat.judging.findings import group
from perfcompat.judging.output_changes import on_one_scenario
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.terms import PARSER_COMMAND, PERF_MAIN_COMMAND, cell_key

DIRECTIONS = {WORSE: "worse", CHANGED: "different", BETTER: "better"}
_content = attrgetter(*(f.name for f in fields(Cell) if f.compare and f.name != "reader"))


def _change(before: Cell, after: Cell) -> Change | None:
    if after.is_of_scenario:
        return on_one_scenario(before, after)
    if not (_has_run(before) and _has_run(after)):
        return None
    if before.command != after.command:
        # A parser is asked for other fields than perf script, and prints in its own way.
        before, after = (replace(cell, judged={}, printed="") for cell in (before, after))
    return on_one_file(before, after)


def _has_run(cell: Cell) -> bool:
    return not (cell.outcome == "not-run" and cell.gap)


class Comparisons:
    def __init__(self, results: Results, readers: Sequence[ReaderInfo]) -> None:
        numbers: dict[str, int] = {}
        self._variants: list[Cell] = []
        # For each reader, the number of its variant in each place.
        self._columns: dict[str, dict[str, int]] = {reader.name: {} for reader in readers}
        for reader in readers:
            for cell in results.cells_of(reader.name).values():
                number = numbers.setdefault(repr(_content(cell)), len(numbers))
                if number == len(self._variants):
                    self._variants.append(cell)
                self._columns[reader.name][self._place(cell)] = number

    @staticmethod
    def _place(cell: Cell) -> str:
        """A parser's one command is compared with perf script."""
        is_parsers = cell.command == PARSER_COMMAND and not cell.is_of_scenario
        return cell_key(cell.case, cell.delivery, PERF_MAIN_COMMAND) if is_parsers else cell.key

    def variant_of(self, cell: Cell) -> int:
        return self._columns[cell.reader][self._place(cell)]

    def changes_and_totals(self) -> tuple[list[dict[str, Any]], dict[str, dict[str, int]]]:
        """Each change between two variants, and for each two readers the totals of diff."""
        changes: dict[tuple[int, int], Change | None] = {}
        has_run = [_has_run(cell) for cell in self._variants]
        totals = {}
        for (one, old), (other, new) in itertools.permutations(self._columns.items(), 2):
            pairs = [(old[place], number) for place, number in new.items() if place in old]
            differing = [pair for pair in pairs if pair[0] != pair[1]]
            for before, after in set(differing) - changes.keys():
                changes[before, after] = _change(self._variants[before], self._variants[after])
            findings = group(filter(None, map(changes.get, differing)))
            totals[f"{one} {other}"] = {
                "cells": sum(has_run[before] and has_run[after] for before, after in pairs),
                **Counter(DIRECTIONS[finding.changes[0].direction] for finding in findings),
            }
        return [
            {
                "from": old,
                "to": new,
                "direction": DIRECTIONS[each.direction],
                "rank": each.rank,
                "title": each.heading,
            }
            for (old, new), each in sorted(changes.items())
            if each
        ], totals
