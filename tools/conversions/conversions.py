"""Has each perf record every kind of recording, converts each for every other perf, and checks it.

The real target reads the copy with every perf command (probe) that applies to it. The output of a
command that shows samples or counters is compared with the original recording. The output of a
command that shows how data is stored is compared with the copy, since a conversion changes that.
"""

import argparse
import itertools
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perfcompat import programs
from perfcompat.converting import convert
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.readers import registry
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.results.matrix import Cell
from perfcompat.results.stored import load_results
from perfcompat.results.terms import DELIVERIES
from perfcompat.run import recorder
from perfcompat.run.engine import Engine
from perfcompat.run.plan import suitable_probes
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.locations import MATRIX
from perfcompat.support.text import count, say
from perfcompat.writing.kinds import KINDS, RECORDED

JUDGED_BY_ORIGINAL = ("script", "report", "inject", "effects", "histogram")


@dataclass(frozen=True)
class Crossing:
    """One recording, and the perf that it is converted for."""

    file: CorpusFile
    target: PerfReader

    def __str__(self) -> str:
        kind = self.file.id.removeprefix(RECORDED)
        return f"{kind} by {self.file.info.writer} for {self.target.info.version}"


@dataclass(frozen=True)
class Result:
    crossing: Crossing
    refusal: str = ""
    cells: Sequence[Cell] = ()


def read_with_every_probe(
    engine: Engine, perf: PerfReader, file: CorpusFile, original: CorpusFile
) -> Iterator[Cell]:
    delivery = DELIVERIES[file.info.mode][0]
    for command in perf.commands(replace(file, probes=suitable_probes(file)), delivery):
        judged = original if command in JUDGED_BY_ORIGINAL else file
        yield engine.run_cell(judged, perf, delivery, command)


def cross(engine: Engine, crossing: Crossing) -> Result:
    file, target = crossing.file, crossing.target
    path = file.path.with_name(f"{file.id}-for-{target.info.version}")
    try:
        convert(file.path, target.model, path)
    except programs.RefusedError as refusal:
        return Result(crossing, refusal=str(refusal))
    copy = from_recording(path, path.parent, path.name)
    fields = tuple(name for name in copy.fields if name in file.fields)
    as_original = replace(copy, truth=file.truth, fields=fields)
    return Result(crossing, cells=list(read_with_every_probe(engine, target, copy, as_original)))


def faults_of(cell: Cell) -> set[str]:
    if cell.outcome == "complete":
        return set()
    names = list(cell.mismatches) or [cell.outcome]
    # An inject that replaces one feature replaces all. The header probe judges them one by one.
    if cell.command.startswith("inject-"):
        names = ["features" if name.startswith("HEADER_") else name for name in names]
    return {f"{cell.command}: {name}" for name in names}


def own_faults(engine: Engine, perf: PerfReader, files: Sequence[CorpusFile]) -> set[str]:
    """What a perf gets wrong in its own recordings is not the fault of a conversion.

    Neither are its faults in matrix/results.json that concern how data is stored, as when an old
    perf inject replaces the features. A perf's own recordings cannot reveal those.
    """
    read = engine.map("reading", lambda f: list(read_with_every_probe(engine, perf, f, f)), files)
    recorded = load_results(MATRIX / "results.json").cells_of(perf.info.name).values()
    known = [cell for cell in recorded if cell.command not in JUDGED_BY_ORIGINAL]
    return {fault for cell in itertools.chain(known, *read) for fault in faults_of(cell)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--writer", action="append", default=[], help="a perf that records (default: all fetched)"
    )
    parser.add_argument(
        "--target", action="append", default=[], help="a perf to convert for (default: all fetched)"
    )
    parser.add_argument(
        "--kind", action="append", choices=KINDS, help="a kind of recording (default: all)"
    )
    return parser.parse_args()


def chosen_perfs(names: Sequence[str]) -> dict[str, PerfReader]:
    readers = registry.resolve_all(names) or registry.released_perfs()
    return {reader.model: reader for reader in readers if isinstance(reader, PerfReader)}


def main() -> int:
    arguments = parse_arguments()
    writers, targets = chosen_perfs(arguments.writer), chosen_perfs(arguments.target)
    kinds = arguments.kind or list(KINDS)
    with Engine() as engine:
        recorded = {
            name: recorder.record(engine, perf, engine.work / perf.info.version, kinds)[0]
            for name, perf in (writers | targets).items()
        }
        crossings = [
            Crossing(file, target)
            for writer, (name, target) in itertools.product(writers, targets.items())
            for file in recorded[writer]
            if writer != name
        ]
        if not crossings:
            raise PerfcompatError("this needs at least two perfs, and permission to record")
        results = engine.map("converting", lambda crossing: cross(engine, crossing), crossings)
        own = {name: own_faults(engine, perf, recorded[name]) for name, perf in targets.items()}
    tally: Counter[str] = Counter()
    for result in results:
        if result.refusal:
            say(f"Refused, {result.crossing}: {result.refusal}")
        for cell in result.cells:
            if new := faults_of(cell) - own[result.crossing.target.model]:
                say(f"WRONG, {result.crossing}, {', '.join(sorted(new))}: {cell.cause}")
                tally["wrong"] += 1
            else:
                tally["own" if faults_of(cell) else "right"] += 1
    refused = sum(bool(result.refusal) for result in results)
    say(
        f"{count(len(results), 'conversion')}, {refused} refused. Of the {tally.total()} perf "
        f"commands run on the copies, {tally['right']} showed the right values, {tally['own']} hit "
        f"only a bug that the target also has on other files, and {tally['wrong']} went wrong in "
        "another way."
    )
    return EXIT_FINDINGS if tally["wrong"] else EXIT_OK


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PerfcompatError as error:
        sys.exit(f"conversions: {error}")
