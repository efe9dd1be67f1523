"""Ranks the faults of a run, and says in which releases each one came and went."""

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
    # Those that show it, with the releases of perf first and in order.
    readers: Sequence[ReaderInfo]
    # The release before the first bad one, and the one after the last, where it was seen to be
    # free of the fault. One that lacks the command, or fails there for another reason, was not.
    last_good: ReaderInfo | None
    first_fixed: ReaderInfo | None
    # The newest perfs, if they show it on no file that is valid today.
    too_new_to_meet_it: Sequence[ReaderInfo]

    def reach_for(self, reader: ReaderInfo | None) -> Reach:
        """What an old perf meets in a newer one's recording still lies ahead for the newest."""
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
    """Whether `release` does well in a cell in which its neighbour `bad` shows the fault."""
    if not cells:
        return _was_gated(results, release)
    own = results.cells_of(release.name)
    is_older = version_key(release.version) < version_key(bad.version)
    same = (own[cell.key] for cell in cells if cell.reader == bad.name and cell.key in own)
    # No rule forbids an older perf to refuse the file, but then it never gets as far as the fault.
    return any(
        not cell.broken and (cell.outcome == "complete" if is_older else cell.outcome != "not-run")
        for cell in same
    )


def _was_gated(results: Results, release: ReaderInfo) -> bool:
    """The errata tell what `perfcompat gate` finds in the releases that perfcompat has checked."""
    model = results.by_name.get(release.model_column)
    return bool(model and model.checked)


def _is_latest(reader: ReaderInfo) -> bool:
    """Whether it is a perf than which none newer is known."""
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
    """The worst fault comes first, and what perf does on purpose after the last."""
    # A model has no faults of its own where its real perf ran too.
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
    """Says when it came and when it went, as far as the releases that were run can tell."""
    if not (first := fault.first_bad):
        return ""
    releases, last = releases_of(results), fault.releases[-1]
    if fault.last_good:
        came = f"First bad: {first.version}; {fault.last_good.version} is free of it."
    elif first == releases[0]:
        came = f"First bad: {first.version}, the oldest release that was run."
    else:
        came = f"First bad: {first.version}; it may be older."
    if fault.first_fixed:
        return f"{came} First fixed: {fault.first_fixed.version}."
    if last == releases[-1]:
        return f"{came} Not fixed in {last.version}, the newest that was run."
    return f"{came} Last seen in {last.version}; later releases may still have it."
