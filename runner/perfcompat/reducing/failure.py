"""What it is for readers to fail on another file just as they did on the first."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from perfcompat.corpus.files import CorpusFile
from perfcompat.explaining.trial import NotJudgedError, delivery_of
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.run.engine import Engine

# A message is known by its first words, since later ones may be a path or an event's name.
TELLING_WORDS = 3
# It is also known by the record type that it names. A longer number is made of stray bytes.
RECORD_TYPE = re.compile(r"type:? (?:\w+ \()?(\d{1,5})\b")
# What perf says of the recording session, whatever else happens. It goes as the file shrinks.
ASIDE = re.compile(r"WARNING|Processed \d+|Check IO|AUX data|Are you running|\d+ (map|unprocess)")


def _gist(message: str) -> tuple[str, ...]:
    words = [word for word in message.split() if not re.search(r"[\d/$]", word)]
    return (*words[:TELLING_WORDS], *RECORD_TYPE.findall(message))


def _messages(cell: Cell) -> set[tuple[str, ...]]:
    lines = cell.output.splitlines()
    return {_gist(line) for line in lines if not ASIDE.match(line)}


def _wrong_fields(cell: Cell) -> set[str]:
    return set(cell.mismatches) if cell.outcome == "wrong" else set()


def fails(cell: Cell) -> bool:
    return cell.outcome != "complete" or bool(cell.broken)


@dataclass(frozen=True)
class Behaviour:
    """What one reader did with the input, under one command."""

    reader: Reader
    cell: Cell

    def is_shown_by(self, cell: Cell) -> bool:
        first = self.cell
        if (cell.outcome, cell.status) != (first.outcome, first.status):
            return False
        if not fails(first):
            return not fails(cell)
        if self.reader.info.kind == "model":
            return cell.cause == first.cause
        wrong = _wrong_fields(first)
        return (
            set(first.broken) <= set(cell.broken)
            and _messages(first) <= _messages(cell)
            and (bool(_messages(first)) or not _messages(cell))
            and (not wrong or bool(wrong & _wrong_fields(cell)))
        )

    def again(self, engine: Engine, file: CorpusFile) -> Cell:
        return engine.run_cell(file, self.reader, delivery_of(file), self.cell.command)


def _commands(reader: Reader, file: CorpusFile, asked: Sequence[str]) -> Sequence[str]:
    if reader.info.kind == "perf":
        return asked
    if not reader.commands(file, delivery_of(file)):
        raise NotJudgedError(
            f"{reader.info.label} needs the profiled program, which a recording lacks"
        )
    return [reader.info.main_command]


def observe(
    engine: Engine, file: CorpusFile, readers: Sequence[Reader], commands: Sequence[str]
) -> list[Behaviour]:
    """Under the first of perf's `commands` with which any reader fails, or else under the last."""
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
