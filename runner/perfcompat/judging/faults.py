"""Ranks the faults of a run, and finds the releases in which each appeared and was fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

from perfcompat.judging.errata import Erratum, assign, example_of, load_errata
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.predictions import load_predictions
from perfcompat.results.severity import HARMS, MET_BY, Reach
from perfcompat.support.text import listed, series_of, version_key


@dataclass(frozen=True)
class Fault:
    erratum: Erratum
    # A fault that only `perfcompat gate` can see, in what a perf has just recorded, has no cells.
    cells: Sequence[Cell]
    # The readers that show the fault, with the releases of perf first and in order.
    readers: Sequence[ReaderInfo]
    # The releases just before and just after the bad ones, if they were seen not to have the fault.
    # A release that lacks the command, or fails the same cells for another reason, does not count.
    last_good: ReaderInfo | None
    first_fixed: ReaderInfo | None
    # The newest perfs, if they show the fault only on files that no release writes yet.
    too_new_to_meet_it: Sequence[ReaderInfo]

    def reach_for(self, reader: ReaderInfo | None) -> Reach:
        """A fault that takes a newer perf's recording counts as `future` for the newest perf."""
        return "future" if reader in self.too_new_to_meet_it else self.erratum.reach

    def rank(self, reader: ReaderInfo | None = None) -> tuple[int, int, bool]:
        """Of two with the same reach and harm, a regression comes first."""
        reach, harm = self.reach_for(reader), self.erratum.harm
        return list(MET_BY).index(reach), list(HARMS).index(harm), not self.last_good

    @property
    def releases(self) -> list[ReaderInfo]:
        return [reader for reader in self.readers if reader.is_perf_release]

    @property
    def first_bad(self) -> ReaderInfo | None:
        return next(iter(self.releases), None)

    @property
    def example(self) -> Cell | None:
        return example_of(self.erratum, list(self.cells)) if self.cells else None

    @property
    def place(self) -> str:
        erratum = self.erratum
        return f"{erratum.function}() in {erratum.file}" if erratum.function else erratum.file


def releases_of(results: Results) -> list[ReaderInfo]:
    """The releases of perf that were run, the oldest first."""
    releases = (reader for reader in results.readers if reader.is_perf_release)
    return sorted(releases, key=lambda reader: version_key(reader.version))


def newest_perf(results: Results) -> ReaderInfo | None:
    """A build of the user's own counts as newer than the release that it comes from."""
    return max(
        (reader for reader in results.readers if reader.kind == "perf"),
        key=lambda reader: (version_key(reader.release or "0")[:2], not reader.is_perf_release),
        default=None,
    )


def _is_free(results: Results, release: ReaderInfo, bad: ReaderInfo, cells: Sequence[Cell]) -> bool:
    """Whether `release` passes a cell in which the adjacent release `bad` shows the fault."""
    if not cells:
        return _was_gated(results, release)
    own = results.cells_of(release.name)
    is_older = version_key(release.version) < version_key(bad.version)
    same = (own[cell.key] for cell in cells if cell.reader == bad.name and cell.key in own)
    # An older perf may refuse the file without breaking a rule, but then it never reaches the
    # faulty code. So it must have read the file completely.
    return any(
        not cell.broken and (cell.outcome == "complete" if is_older else cell.outcome != "not-run")
        for cell in same
    )


def _was_gated(results: Results, release: ReaderInfo) -> bool:
    """Whether the errata cover what `perfcompat gate` finds in this release's own recordings.

    They belong only beside the built-in cases, which have a real recording of each such release.
    """
    model = results.by_name.get(release.model_column)
    recording = f"real-{series_of(release.version)}-file"
    return bool(model and model.checked) and any(file.case == recording for file in results.files)


def _is_latest(reader: ReaderInfo) -> bool:
    """Whether it is a perf of the newest known release, or newer."""
    newest = version_key(load_predictions().releases[-1])
    return reader.kind == "perf" and version_key(reader.release or "0") >= newest


def _fault(results: Results, erratum: Erratum, cells: Sequence[Cell]) -> Fault:
    releases, names = releases_of(results), {cell.reader for cell in cells}
    bad = [
        release
        for release in releases
        if release.name in names
        or (
            not (cells or results.partial)
            and _was_gated(results, release)
            and any(own.covers(release) for own in erratum.recorded)
        )
    ]
    others = [reader for reader in results.readers if reader.name in names and reader not in bad]

    def neighbour(end: int, step: int) -> ReaderInfo | None:
        place = releases.index(bad[end]) + step if bad else -1
        if place in range(len(releases)) and _is_free(results, releases[place], bad[end], cells):
            return releases[place]
        return None

    today = {cell.reader for cell in cells if results.file_of(cell).class_ == "valid"}
    too_new = [
        reader
        for reader in (*bad, *others)
        if erratum.reach == "exchange" and reader.name in names - today and _is_latest(reader)
    ]
    last_good = None if erratum.may_extend == "earlier" else neighbour(0, -1)
    first_fixed = None if erratum.may_extend == "later" else neighbour(-1, 1)
    return Fault(erratum, cells, [*bad, *others], last_good, first_fixed, too_new)


def faults_and_deliberate(results: Results) -> list[Fault]:
    """The faults, worst first, followed by the errata for what perf does on purpose."""
    # A model's cells are not counted as faults if its real perf ran too.
    models = {reader.model_column for reader in results.readers}
    claimed = {
        erratum: [cell for cell in cells if cell.reader not in models]
        for erratum, cells in assign(results).items()
    }
    errata = dict.fromkeys([*load_errata(), *claimed])
    found = (_fault(results, erratum, claimed.get(erratum, [])) for erratum in errata)
    shown = (fault for fault in found if fault.readers)
    return sorted(shown, key=lambda fault: (fault.erratum.deliberate, fault.rank()))


def ranked_faults(results: Results) -> list[Fault]:
    """The worst comes first. What perf does on purpose is no fault."""
    return [fault for fault in faults_and_deliberate(results) if not fault.erratum.deliberate]


def spelled(results: Results, readers: Sequence[ReaderInfo]) -> str:
    """Names some of the readers that were run, as in "perf 5.10 to 6.12 and 7.3"."""
    runs: list[list[str]] = [[]]
    for release in releases_of(results):
        if release in readers:
            runs[-1].append(series_of(release.version))
        else:
            runs.append([])
    spans = [span for run in runs for span in ([f"{run[0]} to {run[-1]}"] if run[2:] else run)]
    others = [reader.label for reader in readers if not reader.is_perf_release]
    return listed([*(f"perf {span}" for span in spans[:1]), *spans[1:], *others])


def life(results: Results, fault: Fault) -> str:
    """Says when the fault appeared and when it was fixed, among the releases that were run."""
    if not (first := fault.first_bad):
        return ""
    releases, last = releases_of(results), fault.releases[-1]
    if fault.last_good:
        came = f"First bad: {first.version}; last good: {fault.last_good.version}."
    elif first == releases[0]:
        came = f"First bad: {first.version}, the oldest release tested."
    else:
        came = f"First bad: {first.version}, but older releases may have the fault too."
    if fault.first_fixed:
        return f"{came} First fixed: {fault.first_fixed.version}."
    if last == releases[-1]:
        return f"{came} Not fixed in {last.version}, the newest release tested."
    return f"{came} Last seen in {last.version}; later releases may still have it."
