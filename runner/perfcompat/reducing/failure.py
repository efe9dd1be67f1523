"""Decides whether a reader fails on a reduced file in the same way as on the input."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from perfcompat.corpus.files import CorpusFile
from perfcompat.explaining.trial import NotJudgedError, delivery_of
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.run.engine import Engine

# Messages are compared by their first words, ignoring numbers, paths and the names of features.
TELLING_WORDS = 3
VARYING_WORD = re.compile(r"[\d/$]|[A-Z_]{3}")
# The record type in a message is compared too. A number of over three digits is garbage.
RECORD_TYPE = re.compile(r"type:? (?:\w+ \()?(\d{1,3})\b")
# Warnings that are unrelated to the failure. A smaller file does not have to cause them.
ASIDE = re.compile(
    r"WARNING: perf.data is missing|Processed \d+|Check IO|AUX data|Are you running"
    r"|\d+ (map information|unprocessable)"
)

Gist = tuple[str, ...]


def _gists(messages: Iterable[str]) -> frozenset[Gist]:
    def gist(message: str) -> Gist:
        words = [word for word in message.split() if not VARYING_WORD.search(word)]
        return (*words[:TELLING_WORDS], *RECORD_TYPE.findall(message))

    return frozenset(map(gist, messages))


def complaints(cell: Cell) -> list[str]:
    return [line for line in cell.output.splitlines() if not ASIDE.match(line)]


def _wrong_fields(cell: Cell) -> set[str]:
    return set(cell.mismatches) if cell.outcome == "wrong" else set()


def _failed_rules(cell: Cell) -> set[str]:
    """An unnecessary warning does not count as a failure."""
    return {rule for rule in cell.broken if rule != "no-false-alarm"}


def fails(cell: Cell) -> bool:
    return cell.outcome != "complete" or bool(_failed_rules(cell))


@dataclass(frozen=True)
class Behaviour:
    """What one reader did with the input, under one command."""

    reader: Reader
    cell: Cell
    # The messages that the reader may print for a reduced file, or None to allow any.
    tolerated: frozenset[Gist] | None = None

    def is_shown_by(self, cell: Cell) -> bool:
        first = self.cell
        if (cell.outcome, cell.status) != (first.outcome, first.status):
            return False
        if self.tolerated is not None and not _gists(cell.output.splitlines()) <= self.tolerated:
            return False
        if not fails(first):
            return not fails(cell)
        if self.reader.info.kind == "model":
            return cell.cause == first.cause
        wrong = _wrong_fields(first)
        return (
            _failed_rules(first) <= set(cell.broken)
            and _gists(complaints(first)) <= _gists(complaints(cell))
            and (bool(complaints(first)) or not complaints(cell))
            and (not wrong or bool(wrong & _wrong_fields(cell)))
        )

    def with_nothing_beyond(self, cell: Cell) -> "Behaviour":
        """Returns a copy that allows only the messages printed for the input or in `cell`."""
        said = [*self.cell.output.splitlines(), *cell.output.splitlines()]
        return replace(self, tolerated=_gists(said))

    def again(self, engine: Engine, file: CorpusFile) -> Cell:
        return engine.run_cell(file, self.reader, delivery_of(file), self.cell.command)


def _commands(reader: Reader, file: CorpusFile, asked: Sequence[str]) -> Sequence[str]:
    if reader.info.kind == "perf":
        return asked
    if not reader.commands(file, delivery_of(file)):
        raise NotJudgedError(
            f"{reader.info.label} needs the profiled program, and a recording has none"
        )
    return [reader.info.main_command]


def observe(
    engine: Engine, file: CorpusFile, readers: Sequence[Reader], commands: Sequence[str]
) -> list[Behaviour]:
    """Runs the `commands` in turn until a reader fails, and returns each reader's last run."""
    behaviours: dict[str, Behaviour] = {}
    for own in itertools.zip_longest(*(_commands(reader, file, commands) for reader in readers)):
        for reader, command in zip(readers, own, strict=True):
            if command:
                cell = engine.run_cell(file, reader, delivery_of(file), command)
                if cell.outcome == "not-run":
                    raise NotJudgedError(f"{reader.info.label} did not run: {cell.cause}")
                behaviours[reader.info.name] = Behaviour(reader, cell)
        if any(fails(each.cell) for each in behaviours.values()):
            break
    return list(behaviours.values())
