"""A model as a column of the matrix.

A model is perfcompat-check's prediction of what one perf release does with a file. It is run and
judged just as a real reader is, so that the two can be compared cell by cell.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.programs.listing import comparable_values, read_listing
from perfcompat.programs.reports import CheckReport
from perfcompat.programs.tables import ABSENT, SampleTable
from perfcompat.readers.definition import Gap
from perfcompat.readers.perf.output.columns import COLUMNS
from perfcompat.readers.reading import KEPT_LINES, Reading, Trial, shell_command
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import PERF_MAIN_COMMAND, RAN_TO_THE_END, Delivery, Outcome
from perfcompat.support.errors import EXIT_FINDINGS, PerfcompatError
from perfcompat.support.locations import program
from perfcompat.support.process import Limits


def _fault_of_the_reader(report: CheckReport) -> Outcome | None:
    """A verdict of `partial` is none if it only says that the file itself has lost something."""
    verdict = report["readers"][0]
    flaws = [flaw["cause"] for flaw in report["file"]["flaws"]]
    if verdict["outcome"] == "wrong":
        return "wrong"
    if verdict["outcome"] == "partial" and verdict["cause"] not in flaws:
        return "partial"
    return None


class ModelReader:
    gaps: tuple[Gap, ...] = ()
    variables: tuple[str, ...] = ()
    first_event_only = False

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
            note="newer than the history table" if described["beyond_history"] else "",
        )

    def commands(self, case: Case, delivery: Delivery) -> tuple[str, ...]:
        if case.probes is None or case.lists_probe(PERF_MAIN_COMMAND, delivery):
            return (PERF_MAIN_COMMAND,)
        return ()

    def _replay(self, trial: Trial, *options: str | Path) -> tuple[CheckReport, Reading]:
        """The reading still lacks its samples."""
        file, model = trial.file, self.info.version
        piped = trial.delivery == "pipe"
        argv = [program(self.path), "--as", model, "--json", *options, "-" if piped else file.path]
        finished = trial.execute(
            list(map(str, argv)), Limits(seconds=600), piped=file.path if piped else None
        )
        if not 0 <= finished.status <= EXIT_FINDINGS or finished.stderr:
            raise PerfcompatError(
                f"the checker failed on {file.info.case}: "
                f"{finished.stderr.decode(errors='replace')}"
            )
        report: CheckReport = json.loads(finished.stdout)
        verdict = report["readers"][0]
        messages = verdict["warnings"][:KEPT_LINES]
        if verdict["cause"]:
            meaning = ": ".join(filter(None, [verdict["meaning"], verdict.get("detail")]))
            messages.append(f"{meaning} (offset {verdict['offset']})")
        return report, Reading(
            ending=None if verdict["outcome"] in RAN_TO_THE_END else verdict["outcome"],
            notice=verdict["notice"],
            predicted=_fault_of_the_reader(report),
            run=shell_command([self.path, "--as", model, "-" if piped else "$FILE"], piped=piped),
            status=finished.status,
            output="\n".join(messages),
            cause=verdict["cause"] or "",
        )

    def _read_table(self, trial: Trial, fields: tuple[str, ...]) -> Reading:
        if not fields:
            report, reading = self._replay(trial)
            return replace(reading, samples={(): report["readers"][0]["samples"]})
        _, reading = self._replay(trial, "--columns", ",".join(fields), "--samples-to", trial.out)
        table = SampleTable.taken_from(trial.out, fields)
        if table.count:
            first = zip(fields, next(table.chunks())[0].split(b" "), strict=True)
            known = tuple(name for name, value in first if value != ABSENT)
            if known != fields:
                return self._read_table(trial, known)
        return replace(reading, fields=fields, table=table)

    def read(self, trial: Trial, command: str) -> Reading:
        """The model of an old release is not asked for the fields that were added after it."""
        file = trial.file
        if file.is_large:
            return self._read_table(trial, tuple(name for name in COLUMNS if name in file.fields))
        symbols: Sequence[str | Path] = ("--symfs", file.symfs) if "function" in file.fields else ()
        _, reading = self._replay(trial, "--samples-to", trial.out, *symbols)
        listing = read_listing(trial.out)
        fields = tuple(name for name in file.fields if not listing.rows or name in listing.rows[0])
        samples = comparable_values(listing.rows, fields)
        return replace(reading, samples=samples, fields=fields, facts=listing.facts)
