"""Tries the reader that the user has named on one recording."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.converting import GUEST_SAMPLES
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.explaining.description import misread_trace, unknown_records
from perfcompat.explaining.releases import SKIPPED, Failure, failure_of, skipping
from perfcompat.programs import Report
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import Delivery
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import count, listed

# For each command that the models predict, the probe that runs it.
PROBE_OF_COMMAND = {"script": "script", "report": "report", "stat report": "counters"}
OWNER = "the file belongs to another user, so perf refuses it without -f"
TRACE_UNSWAPPED = "trace-unswapped"
ADVICE = {
    GUEST_SAMPLES: "pass --guestkallsyms FILE to see them",
    TRACE_UNSWAPPED: "read it on an s390 machine",
}


class NotJudgedError(PerfcompatError):
    """Nothing can be said of the reader, for good or bad."""


@dataclass(frozen=True)
class Attempt:
    reads: bool
    sentence: str
    # Unless it reads the file: how it fails, and a clause that says why.
    outcome: str = "complete"
    why: str = ""
    # It gets all that perfcompat itself can read, so no converted copy would give it more.
    is_at_best: bool = False
    # What to do, if it gets to the end of the file and no copy could make it show more.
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
    """For a reader without a model, the release whose files it claims to read."""
    info = reader.info
    if info.kind == "model":
        return info.version
    return info.model_column.removeprefix("model:") or info.release


def delivery_of(file: CorpusFile) -> Delivery:
    """As a user gives it to a reader: by its name, even if it was written to a pipe."""
    return "stored" if file.info.mode == "pipe" else file.info.mode


def reading_probes(report: Report) -> list[str]:
    """For the checker's report with --every-command."""
    return [PROBE_OF_COMMAND[name] for name in report["readers"][0]["commands"]]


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
        return Attempt(True, f"Predicted for {model}: complete.")
    outcome = "not modelled" if failure.is_unknown else failure.outcome
    sentence = f"Predicted for {model}: {outcome}{failure.commands}: {failure.reason}."
    return _failed(sentence, failure)


def _cause_of(cell: Cell, file: Report, foreseen: Failure | None) -> Failure:
    """The model's cause counts only if the reader has failed in a way that it allows for."""
    if cell.outcome == "wrong" and misread_trace(file):
        return Failure("wrong", TRACE_UNSWAPPED, misread_trace(file), "")
    if foreseen and foreseen.cause == GUEST_SAMPLES:
        if cell.outcome == "partial" and cell.right + file["guest_samples"] >= cell.expected:
            samples = count(file["guest_samples"], "sample")
            return replace(foreseen, reason=f"it leaves out the {samples} of a virtual machine")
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
                raise NotJudgedError("it needs the profiled program, which a recording lacks")
            if not file.info.samples:
                raise NotJudgedError("it is judged on samples, and the file has none")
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
    if cells[last].outcome != "complete":
        failure = _cause_of(cells[last], report["file"], foreseen)
        which = f"{listed(passed)} reads it, but not {last}" if passed else ""
        parts = [f"Ran {info.label}", which, cells[last].summary, failure.reason]
        failed = _failed(": ".join(filter(None, parts)) + ".", failure)
        why = f"in {last}, {failed.why}" if passed else failed.why
        return replace(failed, why=why, passed=tuple(passed))
    shown = "counter" if "stat report" in verdict["commands"] else "sample"
    sentence = f"Ran {info.label}: it reads every {shown}"
    if not report["file"]["samples"] and shown == "sample":
        sentence = f"Ran {info.label}: it gets to the end"
    elif passed:
        sentence += f", with {listed(cells)}"
    # The probes do not show everything, such as the aggregation that perf stat report chooses.
    if foreseen and foreseen.outcome == "wrong":
        return _failed(f"{sentence}. Yet by its model it misreads it: {foreseen.reason}.", foreseen)
    # A reader that does not ask for an update may know the type, as a patched perf does.
    if unknown_records(report["file"]) and any(cell.notice == "update" for cell in cells.values()):
        skips = skipping(report["file"])
        return _failed(f"{sentence}. Yet {skips.reason}.", skips)
    return Attempt(True, f"{sentence}.")
