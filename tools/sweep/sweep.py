"""Searches for files on which a model and its real perf disagree.

Each file is a valid one with a single alteration, drawn by its number and the seed alone. Every
real perf and its model read it. A disagreement is shrunk to a few lines of the text form, which are
saved, and can be kept as a case.
"""

import argparse
import itertools
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from alterations import Alterations
from texts import Text, read_text, valid_texts

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.judging import agreement
from perfcompat.programs import Line
from perfcompat.readers import registry
from perfcompat.readers.reading import Reader
from perfcompat.reducing.shrink import shrink
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import DELIVERIES, PERF_MAIN_COMMAND, Delivery
from perfcompat.run.engine import Engine
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.text import count, say

# A real perf and its model.
Readers = tuple[Reader, Reader]


@dataclass(frozen=True)
class ModelCheck:
    readers: Readers
    verdict: agreement.Agreement
    model: Cell
    # The real perf is not run where the model claims nothing.
    real: Cell | None

    @property
    def why_undecided(self) -> str:
        """The last line of a model's output is its verdict, with the place in brackets."""
        verdict = self.model.output.splitlines()[-1].rpartition(" (")[0]
        return f"{self.model.cause}: {verdict.rpartition(': ')[2]}"

    @property
    def kind(self) -> tuple[str, ...]:
        """Shrinking must keep this, or it would drift to another disagreement."""
        if not self.real:
            return ()
        return (self.real.outcome, *agreement.differences(self.real, self.model))


@dataclass(frozen=True)
class Tried:
    name: str
    text: Text
    checks: list[ModelCheck]

    @property
    def disagreements(self) -> list[ModelCheck]:
        return [found for found in self.checks if found.verdict == "disagrees"]


@contextmanager
def assembled(text: Text, work: Path) -> Iterator[CorpusFile | None]:
    """Gives None if the assembler refuses the text."""
    directory = Path(tempfile.mkdtemp(dir=work))
    source, path = directory / "text.jsonl", directory / "perf.data"
    source.write_text(str(text), encoding="utf-8")
    try:
        try:
            programs.generate("--assemble", source, "-o", path)
        except PerfcompatError as error:
            if str(source) not in str(error):
                raise PerfcompatError(f"{text.story}: {error}") from error
            yield None
        else:
            yield from_recording(path, directory, "altered")
    finally:
        shutil.rmtree(directory)


def compare(engine: Engine, file: CorpusFile, readers: Readers, delivery: Delivery) -> ModelCheck:
    model = engine.run_cell(file, readers[1], delivery, PERF_MAIN_COMMAND)
    if model.outcome == "erratic":
        return ModelCheck(readers, agreement.compare(model, model), model, None)
    real = engine.run_cell(file, readers[0], delivery, PERF_MAIN_COMMAND)
    return ModelCheck(readers, agreement.compare(real, model), model, real)


class Sweep:
    def __init__(self, engine: Engine, arguments: argparse.Namespace) -> None:
        perfs = registry.resolve_all(arguments.reader) or registry.released_perfs()
        if not perfs:
            raise PerfcompatError("there is no real perf; run 'perfcompat readers fetch'")
        self.readers = [(perf, registry.resolve(perf.info.model_column)) for perf in perfs]
        self.engine = engine

    def try_saved(self, path: Path) -> Tried:
        text = read_text(path)
        with assembled(text, self.engine.work) as file:
            if not file:
                raise PerfcompatError(f"{path} does not assemble")
            found = [
                compare(self.engine, file, pair, delivery)
                for delivery in DELIVERIES[file.info.mode]
                for pair in self.readers
            ]
        return Tried(path.stem, text, found)

    def try_altered(self, alterations: Alterations, name: str) -> Tried:
        random = Random(name)
        while True:
            text = alterations.draw(random)
            with assembled(text, self.engine.work) as file:
                if file:
                    delivery = random.choice(DELIVERIES[file.info.mode])
                    found = [compare(self.engine, file, pair, delivery) for pair in self.readers]
                    return Tried(name, text, found)

    def search(self, arguments: argparse.Namespace) -> list[Tried]:
        if arguments.again:
            return self.engine.map("reading", self.try_saved, arguments.again)
        texts = valid_texts(self.engine, arguments.case)
        alterations = Alterations(texts)
        say(f"Altering {alterations.field_count} fields of {count(len(texts), 'valid file')}.")
        names = [f"{arguments.seed}-{number}" for number in range(arguments.files)]
        return self.engine.map("sweeping", lambda name: self.try_altered(alterations, name), names)

    def shrunk(self, tried: Tried) -> Text:
        first = tried.disagreements[0]

        def still_disagrees(lines: Sequence[Line]) -> bool:
            with assembled(Text("", tuple(lines)), self.engine.work) as file:
                if not file or first.model.delivery not in DELIVERIES[file.info.mode]:
                    return False
                found = compare(self.engine, file, first.readers, first.model.delivery)
                return found.verdict == "disagrees" and found.kind == first.kind

        return Text(tried.text.story, tuple(shrink(tried.text.lines, still_disagrees)))


def account_of(tried: Tried) -> list[str]:
    lines = [f"File {tried.name}: {tried.text.story}"]
    for found in tried.disagreements:
        real, model = found.real, found.model
        assert real
        lines += [
            f"  {real.reader} ({real.delivery}): {real.summary}, notice {real.notice}; its model: "
            f"{model.summary}, notice {model.notice}, {model.cause or 'no cause'}; they differ in "
            f"{', '.join(agreement.differences(real, model))}",
            *(f"    > {line}" for line in real.output.splitlines()[:2]),
        ]
    return lines


def summary_of(sweep: Sweep, tried: Sequence[Tried]) -> list[str]:
    cells = list(itertools.chain.from_iterable(file.checks for file in tried))
    totals = Counter(cell.verdict for cell in cells)
    undecided = Counter(cell.why_undecided for cell in cells if not cell.real)
    return [
        f"{count(len(tried), 'file')}, read by {count(len(sweep.readers), 'perf')}:",
        *(
            f"  {verdict:<13}{totals[verdict]:>6} {totals[verdict] / len(cells):>6.1%}"
            for verdict in ("agrees", "disagrees", "erratic", "not-modelled", "unconfirmed")
        ),
        "Where the models claim nothing:",
        *(f"  {times:>6} {why}" for why, times in undecided.most_common()),
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000, help="how many to try (%(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="another one gives other files")
    parser.add_argument(
        "--again", type=Path, nargs="+", help="try these saved texts, and no others"
    )
    parser.add_argument("--case", action="append", default=[], help="start from these cases only")
    parser.add_argument("--reader", action="append", default=[], help="a perf (every fetched one)")
    parser.add_argument("--shrink", type=int, default=20, help="shrink so many (%(default)s)")
    parser.add_argument("--out", type=Path, default=Path("build/sweep"), help="(%(default)s)")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    with Engine(seconds=10) as engine:
        sweep = Sweep(engine, arguments)
        tried = sweep.search(arguments)
        failed = [file for file in tried if file.disagreements]
        texts = engine.map("shrinking", sweep.shrunk, failed[: arguments.shrink])
    texts += [file.text for file in failed[arguments.shrink :]]
    for file, text in zip(failed, texts, strict=True):
        path = arguments.out / f"{file.name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {text.story}\n{text}", encoding="utf-8")
        say(*account_of(file), f"  {count(len(text.lines), 'line')} in {path}")
    say(*summary_of(sweep, tried))
    return EXIT_FINDINGS if failed else EXIT_OK


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PerfcompatError as error:
        sys.exit(f"sweep: {error}")
