"""Tries the reader that the user has named on one recording."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.converting import GUEST_SAMPLES
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.explaining import known_bugs
from perfcompat.explaining.description import misread_trace, unknown_records
from perfcompat.explaining.releases import SKIPPED, Failure, failure_of, skipping
from perfcompat.programs import Report
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import RAN_TO_THE_END, Delivery
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import count, listed

# For each command that the models predict, the probe that runs it.
PROBE_OF_COMMAND = {"script": "script", "report": "report", "stat report": "counters"}
OWNER = "the file belongs to another user, so perf refuses it without -f"
TRACE_UNSWAPPED = "trace-unswapped"
ADVICE = {
    GUEST_SAMPLES: "Pass --guestkallsyms FILE to perf to see them.",
    TRACE_UNSWAPPED: "Read the file on an s390 machine.",
}
ENDINGS = {
    "complete": "read the file",
    "partial": "left something out",
    "wrong": "showed wrong values",
    "refused": "stopped with an error",
    "erratic": "gave no definite result",
}
NOTICES = {"update": " and asked for an update", "other": " and printed a warning"}


class NotJudgedError(PerfcompatError):
    """The reader could not be tested, so it has neither passed nor failed."""


@dataclass(frozen=True)
class Attempt:
    reads: bool
    sentence: str
    # If the reader fails: how it fails, and a clause that says why.
    outcome: str = "complete"
    why: str = ""
    # The reader gets all that perfcompat itself can read, so no converted copy would give it more.
    is_at_best: bool = False
    # A sentence on what to do, if the reader reaches the end of the file and no copy would help.
    advice: str = ""
    # The perf commands that read the file, though another does not.
    passed: tuple[str, ...] = ()

    @property
    def needs_no_copy(self) -> bool:
        return self.reads or bool(self.advice)


def needs_force(path: Path) -> bool:
    """Without -f, open_file_read() refuses a file that is neither root's nor the user's own."""
    return (path / "data" if path.is_dir() else path).stat().st_uid not in (0, os.geteuid())


def model_of(reader: Reader) -> str:
    """The reader's model or, if it has none, the release whose files it claims to read."""
    info = reader.info
    if info.kind == "model":
        return info.version
    return info.model_column.removeprefix("model:") or info.release


def delivery_of(file: CorpusFile) -> Delivery:
    """A user passes a recording by its file name, even if it holds pipe data."""
    return "stored" if file.info.mode == "pipe" else file.info.mode


def reading_probes(report: Report) -> list[str]:
    """The probes for the commands that the checker's --every-command report covers."""
    return [PROBE_OF_COMMAND[name] for name in report["readers"][0]["commands"]]


def what_happened(cell: Cell) -> str:
    """How a run ended, as words that can follow the reader's name."""
    words = ENDINGS.get(cell.outcome, cell.outcome)
    total = count(cell.expected, cell.unit)
    if cell.outcome == "partial" and cell.right < cell.expected:
        words = f"showed {cell.right} of the {total}"
    elif cell.outcome == "wrong" and cell.right < cell.expected:
        words += f" ({cell.right} of the {total} correct)"
    is_telling = cell.notice == "update" or cell.outcome in RAN_TO_THE_END
    return words + NOTICES.get(cell.notice, "") if is_telling else words


def _failed(sentence: str, failure: Failure) -> Attempt:
    return Attempt(
        False,
        sentence,
        failure.outcome,
        failure.reason,
        is_at_best=failure.cause == SKIPPED,
        advice=ADVICE.get(failure.cause, ""),
    )


def _predicted(model: str, failure: Failure | None) -> Attempt:
    if not failure:
        return Attempt(True, f"According to its model, perf {model} will read the whole file.")
    return _failed(f"According to its model, perf {model} {failure.prediction}.", failure)


def _cause_of(cell: Cell, file: Report, foreseen: Failure | None) -> Failure:
    """Uses the model's cause only if the reader failed in the way that the model predicts."""
    if cell.outcome == "wrong" and misread_trace(file):
        return Failure("wrong", TRACE_UNSWAPPED, misread_trace(file), "")
    if foreseen and foreseen.cause == GUEST_SAMPLES:
        if cell.outcome == "partial" and cell.right + file["guest_samples"] >= cell.expected:
            samples = count(file["guest_samples"], "sample")
            return replace(foreseen, reason=f"it leaves out the {samples} from a virtual machine")
    elif foreseen and foreseen.cause != SKIPPED and foreseen.outcome in ("erratic", cell.outcome):
        return replace(foreseen, outcome=cell.outcome)
    said = cell.output.partition("\n")[0].rstrip(".")
    why = f'it says "{said}"' if said else cell.cause or "it gives no reason"
    return Failure(cell.outcome, "", why, "")


def _run(reader: Reader, path: Path, commands: list[str], *, forced: bool) -> dict[str, Cell]:
    """Stops after the first command that fails."""
    cells = {}
    with Engine(forced=forced) as engine:
        file = from_recording(path, engine.work)
        delivery = delivery_of(file)
        probes = {f"perf {name}": PROBE_OF_COMMAND[name] for name in commands}
        if reader.info.kind == "parser":
            if not reader.commands(file, delivery):
                raise NotJudgedError("it needs the profiled program, and a recording has none")
            if not file.info.samples:
                raise NotJudgedError("only its samples can be checked, and the file has none")
            probes = {"": reader.info.main_command}
        for name, probe in probes.items():
            cells[name] = cell = engine.run_cell(file, reader, delivery, probe)
            if cell.outcome == "not-run":
                raise NotJudgedError(cell.cause)
            if cell.outcome != "complete":
                break
    return cells


def attempt(reader: Reader, path: Path, model: str, *, forced: bool = False) -> Attempt:
    """`model` supplies the cause of a failure. `forced` gives perf -f."""
    info = reader.info
    report = programs.check(path, "--every-command", models=[model])
    verdict = report["readers"][0]
    foreseen = failure_of(report["file"], verdict)
    if needs_force(path) and not forced:
        foreseen = Failure("refused", "owner", OWNER, "")
    if info.kind == "model":
        return _predicted(model, foreseen)
    if not info.model_column or (foreseen and foreseen.is_unknown):
        foreseen = None
    cells = _run(reader, path, list(verdict["commands"]), forced=forced)
    *passed, last = cells
    run = f"In a real run of {info.label}"
    if cells[last].outcome != "complete":
        failure = _cause_of(cells[last], report["file"], foreseen)
        who = f"{listed(passed)} read the file, but {last}" if passed else last or "it"
        sentence = f"{run}, {who} {what_happened(cells[last])}: {failure.reason}."
        failed = _failed(sentence + known_bugs.of_reader(failure, info), failure)
        why = f"in {last}, {failed.why}" if passed else failed.why
        return replace(failed, why=why, passed=tuple(passed))
    shown = "counter" if "stat report" in verdict["commands"] else "sample"
    who = listed(cells) or "it"
    sentence = f"{run}, {who} read every {shown}"
    if not report["file"]["samples"] and shown == "sample":
        sentence = f"{run}, {who} reached the end of the file"
    # The probes do not show everything, such as the aggregation that perf stat report chooses.
    if foreseen and foreseen.outcome == "wrong":
        doubt = "However, its model predicts wrong values that this run does not check"
        return _failed(f"{sentence}. {doubt}: {foreseen.reason}.", foreseen)
    # A reader that does not ask for an update may know the type, as a patched perf does.
    if unknown_records(report["file"]) and any(cell.notice == "update" for cell in cells.values()):
        skips = skipping(report["file"])
        return _failed(f"{sentence}. However, {skips.reason}.", skips)
    return Attempt(True, f"{sentence}.")
