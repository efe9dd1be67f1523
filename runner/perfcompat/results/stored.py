"""Loads results. Files from earlier perfcompat releases are upgraded here, and nowhere else."""

import itertools
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from perfcompat.results.matrix import Results
from perfcompat.results.terms import DELIVERIES
from perfcompat.support.schema import load

# Older results have no `origin` for a file, so it is derived from the file's group.
_ORIGINS = {
    "Your recordings": "own",
    "Fresh recordings": "fresh",
    "Converted recordings": "converted",
    "New types of the recordings": "new-type",
}
# How many commands the first release ran on each delivery of each file, by kind of reader.
_FIRST_COMMANDS = {"perf": 3, "model": 1}


def _renamed(stored: dict[str, Any]) -> None:
    for reader in stored["readers"]:
        if "twin" in reader:
            reader["model_column"] = reader.pop("twin")
    for file in stored["files"]:
        if "origin" not in file and file["group"] in _ORIGINS:
            file["origin"] = _ORIGINS[file["group"]]
    for cell in stored["cells"]:
        if "samples_digest" in cell:
            cell.setdefault("value_digests", {})["tid and time"] = cell.pop("samples_digest")


def _planned_cells(results: Results) -> dict[str, int]:
    """The first release stored no cell counts, but they can be derived from its list of files."""
    counts: Counter[str] = Counter()
    files = [file for file in results.files if not file.is_of_this_run]
    for reader in results.readers:
        # A parser is not given pipes or real recordings unless it says that it takes them.
        cells, is_parser = results.cells_of(reader.name).values(), reader.kind == "parser"
        takes_pipes = not is_parser or any(cell.delivery == "pipe" for cell in cells)
        takes_any = not is_parser or any(not results.file_of(cell).has_program for cell in cells)
        taken = (DELIVERIES[file.mode] for file in files if takes_any or file.has_program)
        rows = sum(takes_pipes or each != "pipe" for each in itertools.chain(*taken))
        counts[reader.name] = rows * _FIRST_COMMANDS.get(reader.kind, 1)
    return counts


def load_results(path: Path) -> Results:
    results = load(Results, path / "results.json" if path.is_dir() else path, "JSON", _renamed)
    if results.cell_counts:
        return results
    note = "These results do not say which fields were checked, so no field is shown as passed."
    return replace(results, cell_counts=_planned_cells(results), notes=(*results.notes, note))
