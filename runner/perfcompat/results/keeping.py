"""When the results are recorded again, keeps the old ones that this run could not repeat.

Those are the cells of readers that are now unavailable, and crashes that depend on a race.
"""

from collections.abc import Callable
from dataclasses import replace

from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.terms import mode_of
from perfcompat.support.text import version_key


def _place(reader: ReaderInfo) -> tuple[int, tuple[int, ...]]:
    """perfs come first and models last, each oldest first. The others keep their order."""
    is_dated = reader.kind != "parser" and reader.release
    kind = ("perf", "parser", "model").index(reader.kind)
    return kind, version_key(reader.release) if is_dated else (1 << 16,)


def gone_from(earlier: Results, names: set[str]) -> list[ReaderInfo]:
    return [reader for reader in earlier.real_readers if reader.name not in names]


def with_kept_columns(new: Results, earlier: Results) -> Results:
    """An old cell is kept only if its case still generates exactly the same file."""
    kept = {reader.name: reader for reader in gone_from(earlier, set(new.by_name))}
    places = {(file.case, file.mode, file.digest): at for at, file in enumerate(new.files)}

    def place_in(results: Results, cell: Cell) -> int | None:
        return places.get((cell.case, mode_of(cell.delivery), results.file_of(cell).digest))

    old = [cell for cell in earlier.cells if cell.reader in kept]
    cells = [*new.cells, *(cell for cell in old if place_in(earlier, cell) is not None)]
    readers = sorted([*new.readers, *kept.values()], key=_place)
    rows = {(cell.reader, cell.case) for cell in cells}
    diagnoses = (d for d in earlier.diagnoses if d.reader in kept and (d.reader, d.case) in rows)
    joined = replace(new, readers=tuple(readers), cells=tuple(cells))
    columns = {reader.name: at for at, reader in enumerate(readers)}
    cells.sort(key=lambda cell: (place_in(joined, cell), cell.delivery, columns[cell.reader]))
    return replace(joined, cells=tuple(cells), diagnoses=(*new.diagnoses, *diagnoses))


def with_kept_races(new: Results, earlier: Results, is_flaky: Callable[[Cell], bool]) -> Results:
    """A flaky scenario keeps its crash or hang, as long as the perf and the scenario are the same.

    Otherwise an erratum would come and go by chance.
    """

    def run_of(results: Results, cell: Cell) -> tuple[str, ...]:
        reader = results.by_name[cell.reader]
        return reader.name, reader.digest, cell.key, results.file_of(cell).digest

    races = {
        run_of(earlier, cell): cell
        for cell in earlier.cells
        if cell.is_of_scenario and "no-crash" in cell.broken and is_flaky(cell)
    }
    return replace(new, cells=tuple(races.get(run_of(new, cell), cell) for cell in new.cells))
