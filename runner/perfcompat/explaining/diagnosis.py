"""Adds to a run's results a cause and a fix for each file that a reader failed to read.

The cause comes from the reader's model, so it is a prediction. The fix is an observation: the real
reader has read the converted copy.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.explaining import releases, trial
from perfcompat.explaining.conversion import Original, convert_for_reader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, Diagnosis, Results
from perfcompat.results.terms import DELIVERIES, NOT_MODELLED, PARSER_COMMAND, Delivery
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError

# A conversion only aims to make a file readable. The errata cover bugs in the other commands.
READING_COMMANDS = (*trial.PROBE_OF_COMMAND.values(), PARSER_COMMAND)


def _cause(file: CorpusFile, reader: Reader, delivery: Delivery, failed: Sequence[Cell]) -> str:
    """Returns an empty string unless the model and the real reader fail in the same command."""
    if not reader.info.model_column:
        return ""
    models = [trial.model_of(reader)]
    piped = delivery == "pipe" and not file.is_large
    report = programs.check(file.path, "--every-command", models=models, piped=piped)
    commands = {cell.command for cell in failed if cell.delivery == delivery}
    for name, verdict in report["readers"][0]["commands"].items():
        is_foreseen = verdict["outcome"] != "complete" and verdict["cause"] != NOT_MODELLED
        if is_foreseen and trial.PROBE_OF_COMMAND[name] in commands:
            return releases.reason(report["file"], verdict)
    return ""


def _fix(engine: Engine, file: CorpusFile, reader: Reader, failed: Sequence[Cell]) -> Diagnosis:
    found = Diagnosis(reader.info.name, file.id, failed[0].delivery)
    # A parser that needs the profiled program cannot be given a converted copy.
    if not reader.commands(replace(file, has_program=False, probes=None), "file"):
        return found
    # Each try could take as long as the reader's deadline, or need as much room as the file.
    if file.is_large or any(cell.outcome == "hung" for cell in failed):
        return found
    commands = dict.fromkeys([reader.info.main_command, *(cell.command for cell in failed)])
    with tempfile.TemporaryDirectory(dir=engine.work) as scratch:

        def reads(path: Path) -> bool:
            copy = replace(from_recording(path, Path(scratch), "copy"), compare=file.compare)
            delivery = DELIVERIES[copy.info.mode][-1]
            cells = (engine.run_cell(copy, reader, delivery, command) for command in commands)
            return all(cell.outcome == "complete" for cell in cells)

        original = Original(file.path.name, file.path, Path(scratch))
        try:
            conversion = convert_for_reader(original, reader, trial.model_of(reader), reads)
        except PerfcompatError as error:
            # Whatever went wrong with a copy, the run's own results are still good.
            reason = str(error).replace(str(original.draft), "the copy")
            return replace(found, no_fix=reason.replace(str(file.path), "the file"))
    return replace(found, fix=conversion.options, losses=tuple(conversion.converted.losses))


def with_diagnoses(
    results: Results, engine: Engine, files: Sequence[CorpusFile], readers: Sequence[Reader]
) -> Results:
    def failed_cells(file: CorpusFile, reader: Reader) -> list[Cell]:
        return [
            cell
            for delivery in DELIVERIES[file.info.mode]
            for cell in results.cells_in_row(reader.info, file.id, delivery)
            if cell.command in READING_COMMANDS and cell.outcome not in ("complete", "not-run")
        ]

    def diagnose(file: CorpusFile, reader: Reader, failed: Sequence[Cell]) -> list[Diagnosis]:
        fixed = _fix(engine, file, reader, failed)
        return [
            replace(fixed, delivery=delivery, cause=_cause(file, reader, delivery, failed))
            for delivery in dict.fromkeys(cell.delivery for cell in failed)
        ]

    work = [
        (file, reader, failed)
        for file in files
        for reader in readers
        if reader.info.kind != "model" and (failed := failed_cells(file, reader))
    ]
    found = engine.map(
        "converting the files that were not read", lambda each: diagnose(*each), work
    )
    telling = (each for own in found for each in own if each.cause or each.fix or each.no_fix)
    return replace(results, diagnoses=tuple(telling))
