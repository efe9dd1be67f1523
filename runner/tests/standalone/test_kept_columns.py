"""A reader that can no longer be had keeps its recorded column, and a race its crash."""

from dataclasses import replace

from perfcompat.results.keeping import with_kept_columns, with_kept_races
from perfcompat.results.matrix import Cell, Diagnosis, FileInfo, ReaderInfo, Results


def results(series, digests):
    readers = tuple(ReaderInfo(f"perf-{each}", "perf", each, each) for each in series)
    files = tuple(
        FileInfo(case, "file", "", "", "valid", "", digest, 1) for case, digest in digests.items()
    )
    cells = tuple(
        Cell(reader.name, file.case, "file", "script", "complete", "none", 1, 1, 1)
        for file in files
        for reader in readers
    )
    return Results("0", readers, files, cells)


def test_it_keeps_its_place_and_only_the_cells_of_unchanged_files():
    earlier = results(["6.12", "7.2", "7.3"], {"same": "1", "changed": "2", "gone": "3"})
    told = tuple(Diagnosis("perf-7.2", case, "file", "why") for case in ("same", "changed"))
    new = results(["6.12", "7.3"], {"added": "4", "same": "1", "changed": "5"})
    joined = with_kept_columns(new, replace(earlier, diagnoses=told))
    assert list(joined.by_name) == ["perf-6.12", "perf-7.2", "perf-7.3"]
    assert list(joined.cells_of("perf-7.2")) == ["same file script"]
    assert joined.diagnoses == told[:1]
    assert joined.cells_of("perf-7.3") == new.cells_of("perf-7.3")


def test_a_flaky_scenario_keeps_its_hang_until_the_scenario_changes():
    def of_scenarios(digests, **outcome):
        plain = results(["7.1"], digests)
        return replace(plain, cells=tuple(replace(c, unit="line", **outcome) for c in plain.cells))

    digests = {"flaky": "1", "steady": "2", "edited": "3"}
    earlier = of_scenarios(digests, outcome="hung", broken=("no-crash",))
    new = of_scenarios(digests | {"edited": "4"})
    joined = with_kept_races(new, earlier, lambda cell: cell.case != "steady")
    assert [cell.outcome for cell in joined.cells] == ["hung", "complete", "complete"]
