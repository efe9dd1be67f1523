"""A model as a column of the matrix.

A model is perfcompat-check's prediction of what one perf release does with a file. It is run and
judged just as a real reader is, so that the two can be compared cell by cell.
"""

import json
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.comparing.tables import ABSENT, SampleTable
from perfcompat.corpus.cases import Case, lists_probe
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.definition import Gap
from perfcompat.readers.reading import KEPT_LINES, Reading, Trial, shell_command
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import PERF_MAIN_COMMAND, RAN_TO_THE_END, Delivery
from perfcompat.support.errors import EXIT_FINDINGS, PerfcompatError
from perfcompat.support.locations import program
from perfcompat.support.process import Limits


class ModelReader:
    gaps: tuple[Gap, ...] = ()
    variables: tuple[str, ...] = ()
    first_event_only = False
    here = Path()

    def __init__(self, model: str) -> None:
        if model == "all":
            raise PerfcompatError("model:all is not one reader; name each model")
        described = programs.describe_model(model)
        is_reference = model.startswith("reference")
        self.path = "perfcompat-check"
        self.info = ReaderInfo(
            name=f"model:{model}",
            kind="model",
            version=model,
            release="" if is_reference else model.split(",", maxsplit=1)[0],
            checked=described["checked"],
            note="newer than any known release" if described["beyond_history"] else "",
        )

    def commands(self, file: Case | CorpusFile, delivery: Delivery) -> tuple[str, ...]:
        is_asked = file.probes is None or lists_probe(file.probes, PERF_MAIN_COMMAND, delivery)
        return (PERF_MAIN_COMMAND,) if is_asked and not file.scenario else ()

    def _replay(self, trial: Trial, *options: str | Path) -> Reading:
        """Leaves the samples in `trial.out`."""
        file, model, piped = trial.file, self.info.version, trial.delivery == "pipe"
        argv = [program(self.path), "--as", model, "--json", "--samples-to", trial.out, *options]
        finished = trial.execute(
            list(map(str, [*argv, "-" if piped else file.path])),
            Limits(seconds=600),
            piped=file.path if piped else None,
        )
        if not 0 <= finished.status <= EXIT_FINDINGS or finished.stderr:
            complaint = finished.stderr.decode(errors="replace")
            raise PerfcompatError(f"the checker failed on {file.id}: {complaint}")
        report = json.loads(finished.stdout)
        verdict = report["readers"][0]
        messages = verdict["warnings"][:KEPT_LINES]
        if verdict["cause"]:
            meaning = ": ".join(filter(None, [verdict["meaning"], verdict.get("detail")]))
            messages.append(f"{meaning} (offset {verdict['offset']})")
        # Data that is missing from the file itself is not the reader's loss.
        flaws = [flaw["cause"] for flaw in report["file"]["flaws"]]
        is_loss = verdict["outcome"] == "partial" and verdict["cause"] not in flaws
        return Reading(
            ending=None if verdict["outcome"] in RAN_TO_THE_END else verdict["outcome"],
            notice=verdict["notice"],
            predicted=verdict["outcome"] if is_loss or verdict["outcome"] == "wrong" else None,
            run=shell_command([self.path, "--as", model, "-" if piped else "$FILE"], piped=piped),
            status=finished.status,
            output="\n".join(messages),
            cause=verdict["cause"] or "",
        )

    def _read_samples(self, trial: Trial, fields: tuple[str, ...]) -> Reading:
        """The model of an old release is not asked for the fields that were added after it."""
        symbols = ("--symfs", str(trial.file.symfs)) if "function" in fields else ()
        reading = self._replay(trial, "--columns", ",".join(fields) or "event", *symbols)
        table = SampleTable(fields, trial.out.open("rb"))
        trial.out.unlink()
        first = next(table.chunks(), [b""])[0].split(b" ")
        if unknown := [name for name, value in zip(fields, first, strict=False) if value == ABSENT]:
            return self._read_samples(trial, tuple(name for name in fields if name not in unknown))
        return replace(reading, samples=table)

    def read(self, trial: Trial, command: str) -> Reading:
        reading = self._read_samples(trial, trial.file.fields)
        if not trial.file.totals:
            return reading
        self._replay(trial)
        return replace(reading, totals=programs.read_listing(trial.out)[1])
