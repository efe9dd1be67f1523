"""A baseline: the results of one build, stored as a TOML file that a person can review.

The comments on the fields of Waiver and Baseline become docs/keys.md.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast, get_args

from perfcompat.comparing.outputs import PRINTED_PATTERN
from perfcompat.corpus.cases import matches
from perfcompat.judging.side import Side
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.rules import RULES
from perfcompat.results.terms import RAN_TO_THE_END, RECORD_COMMAND, Mode, Notice, Outcome
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import SchemaError, load

SCHEMA = 2
SCHEMA_1_KEYS = ("cases", "commands", "case_commands")
_ENTRY = re.compile(
    rf"(?P<outcome>{'|'.join(get_args(Outcome))})(?: (?P<right>\d+)/(?P<expected>\d+))?"
    r"(?:, (?P<notice>asks to update|warns))?(?:, breaks (?P<rules>.+))?"
)
_NOTICES: dict[str | None, Notice] = {"asks to update": "update", "warns": "other", None: "none"}


@dataclass(frozen=True)
class Waiver:
    """A glob over cell keys. The cells that it covers pass whatever their outcome."""

    # A glob that matches the names of tests.
    cells: str
    # A sentence that says why these tests are waived.
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SchemaError("reason", "expected a sentence that says why these tests are waived")

    def covers(self, key: str) -> bool:
        return matches(key, [self.cells])

    def is_stale(self, keys: Iterable[str]) -> bool:
        """Whether it covers none of the cells of a run."""
        return not any(map(self.covers, keys))


@dataclass(frozen=True)
class Baseline:
    # The build that the baseline describes.
    reader: str = ""
    # The release of perfcompat that wrote the file.
    perfcompat: str = ""
    # Digests that identify the machine and the permissions with which perf recorded.
    setting: str = ""
    # Tests that pass whatever their outcome. A waiver that names no test fails the gate as a `dead
    # entry`.
    waiver: tuple[Waiver, ...] = ()
    # The result of each test that is not complete or that breaks a rule. The gate detects a change
    # of outcome, warning or count.
    known: dict[str, str] = field(default_factory=dict)
    # The result of every other test.
    passing: dict[str, str] = field(default_factory=dict)
    # The wrong or missing fields of each test, and the defects of each recording. The gate detects
    # a newly wrong field, even if another was fixed.
    wrong: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The fields that were checked, as `"COMMAND: RECORD: FIELDS" = "CASE/DELIVERY ..."`. The gate
    # detects a field that is no longer printed.
    judged: dict[str, str] = field(default_factory=dict)
    # The values that each scenario command printed. The gate detects one that is lost or changed.
    values: dict[str, str] = field(default_factory=dict)
    # The properties of the recordings that perf made, each with the recordings that have it. The
    # gate detects a feature or record that is no longer written, but only on the same kind of
    # machine and with the same perfcompat release.
    traits: dict[str, str] = field(default_factory=dict)
    # If this is `"end"`, the file must have an `[end]` table.
    ends_with: Literal["", "end"] = ""
    # An empty table that is written last, so that a truncated file is detected.
    end: dict[str, str] | None = None

    def __post_init__(self) -> None:
        for name, entry in self.entries.items():
            if not _ENTRY.fullmatch(entry) or len(name.split()) not in (3, 5):
                table = "known" if name in self.known else "passing"
                example = '"plain file script" = "partial 5/10, breaks reads-old"'
                raise SchemaError(f"{table}.{name}", f"expected a line such as {example}")
        for name, values in self.values.items():
            if not PRINTED_PATTERN.fullmatch(values):
                raise SchemaError(
                    f"values.{name}", "not in the form that 'perfcompat gate --update' writes"
                )

    @cached_property
    def entries(self) -> dict[str, str]:
        return self.passing | self.known

    @cached_property
    def judged_by_cell(self) -> dict[str, dict[str, str]]:
        judged: dict[str, dict[str, str]] = {}
        for key, rows in self.judged.items():
            command, label, fields = [*map(str.strip, key.split(":", 2)), "", ""][:3]
            for row in rows.split():
                judged.setdefault(f"{row.replace('/', ' ')} {command}", {})[label] = fields
        return judged

    @cached_property
    def recordings(self) -> dict[str, FileInfo]:
        files = {}
        for name in self.entries:
            case, mode, command = name.split()[:3]
            if command == RECORD_COMMAND:
                own = (key for key, cases in self.traits.items() if case in cases.split())
                files[case] = FileInfo(
                    *(case, cast(Mode, mode), "", "", "valid", "", "", 0),
                    flaws=self.wrong.get(name, ()),
                    traits=dict(key.partition(" = ")[::2] for key in own),
                    setting=self.setting,
                    origin="fresh",
                )
        return files

    def waiver_for(self, name: str) -> Waiver | None:
        return next((waiver for waiver in self.waiver if waiver.covers(name)), None)

    def _as_it_was(self, name: str, now: Cell, perfcompat: str) -> Cell:
        """Rebuilds the baseline's cell. What the baseline does not store is copied from `now`."""
        entry = cast(re.Match[str], _ENTRY.fullmatch(self.entries[name]))
        broken = tuple(rule for rule in RULES if rule in (entry["rules"] or "").split())
        outcome = cast(Outcome, entry["outcome"])
        was = replace(now, outcome=outcome, broken=broken, printed="", right=now.expected)
        if now.is_of_scenario:
            # Another release of perfcompat may give the command another input.
            values = self.values.get(name, "") if self.perfcompat == perfcompat else ""
            gap = "it was not run" if outcome == "not-run" else ""
            was = replace(was, values=values, gap=gap, run="", transcript="")
        # Another release of perfcompat may count other values in a cell that passes.
        if entry["right"] and (outcome != "complete" or self.perfcompat == perfcompat):
            was = replace(was, right=int(entry["right"]), expected=int(entry["expected"]))
        if self.perfcompat:
            notice = _NOTICES[entry["notice"]]
            wrong = dict.fromkeys(self.wrong.get(name, ()), "")
            return replace(
                was, notice=notice, mismatches=wrong, judged=self.judged_by_cell.get(name, {})
            )
        # Schema 1 stores neither warnings nor wrong fields. The warning is inferred from the broken
        # rules, and the wrong fields from the outcome.
        if differing := set(broken) ^ set(now.broken):
            silent: Notice = "none" if now.notice != "none" else "other"
            asking: Notice = "other" if now.notice == "update" else "update"
            notice = asking if "says-update" in differing else now.notice
            was = replace(was, notice=silent if "no-false-alarm" in differing else notice)
        is_unknown = outcome == "wrong" or (outcome in RAN_TO_THE_END and now.outcome != "wrong")
        return replace(
            was, mismatches=now.mismatches if is_unknown and outcome != "complete" else {}
        )

    def as_side(self, after: Side) -> Side:
        """The baseline as the old build of a diff, limited to the cells that `after` has too."""
        results = after.results
        cells = [
            self._as_it_was(name, cell, results.perfcompat)
            for name, cell in after.cells.items()
            if name in self.entries and cell.command != RECORD_COMMAND
        ]
        # The recordings of this run must not be mistaken for the baseline's own recordings.
        files = [
            replace(f, origin="converted") if f.origin == "fresh" else f for f in results.files
        ]
        files += self.recordings.values()
        stored = replace(results, files=tuple(files), cells=tuple(cells), setting=self.setting)
        return Side(stored, after.reader)


def _from_schema_1(stored: dict[str, Any]) -> None:
    """Schema 1 does not list passing cells, so derive them from its cases and commands."""
    usual = stored.get("commands", ["script", "report", "inject", "read"])
    passing = stored.setdefault("passing", {})
    for case, deliveries in stored.get("cases", {}).items():
        commands = stored.get("case_commands", {}).get(case, "").split() or usual
        passing |= {f"{case} {d} {c}": "complete" for d in deliveries.split() for c in commands}
    for key in SCHEMA_1_KEYS:
        stored.pop(key, None)


def open_baseline(path: Path) -> Baseline:
    """Does not check that the baseline is complete, since it may be about to be rewritten."""
    return load(Baseline, path, "TOML", _from_schema_1, SCHEMA)


def load_baseline(path: Path) -> Baseline:
    baseline = open_baseline(path)
    advice = "Restore the file, or write it again with 'perfcompat gate --update'"
    if baseline.ends_with and baseline.end is None:
        raise PerfcompatError(f"{path} was cut short: its last table, [end], is missing. {advice}")
    if not (baseline.passing or baseline.perfcompat):
        raise PerfcompatError(
            f"{path}: the [passing] table is missing, so the baseline covers no test. {advice}"
        )
    return baseline
