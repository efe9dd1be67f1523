"""A pytest plugin: a test that takes `perfcompat_cell` runs once for each cell of the gate.

Other projects load it as `perfcompat.plugin`; see docs/gating.md. It needs nothing beyond pytest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import pytest

from perfcompat.corpus.cases import (
    Case,
    load_cases_and_scenarios,
    recording_cells,
    without_recording,
)
from perfcompat.judging import gating
from perfcompat.judging.baseline import Baseline, load_baseline
from perfcompat.judging.findings import heading_of
from perfcompat.judging.gating import GateResult
from perfcompat.judging.side import Side
from perfcompat.readers import registry
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import RECORD_COMMAND, Delivery, cell_key, mode_of
from perfcompat.run.engine import Engine
from perfcompat.run.plan import Job, asked
from perfcompat.run.side import Writing, run_side
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import printable
from perfcompat.views.findings_report import evidence
from perfcompat.views.reproduce import Commands
from perfcompat.writing.kinds import KINDS, RECORDED

OPTIONS = {
    "reader": "a reader to test: a name, a perf binary, a TOML file, git:REV or model:MODEL",
    "baseline": "a baseline from 'perfcompat gate --update' to compare with; its known failures "
    "become expected failures. Without it, any broken rule fails the test",
    "rule": f"without a baseline, check only this rule (may be repeated): {', '.join(RULES)}",
    "cases": "a case file or directory to use instead of the built-in cases",
}
NO_RECORD = "test only how perf reads files, and not what it records"


@dataclass(frozen=True)
class Planned:
    """A cell that pytest collects before it is run. The cell of a fresh recording has no case."""

    reader: Reader
    name: str
    of_case: tuple[Case, Delivery, str] | None = None


@dataclass(frozen=True)
class CellTest:
    """One cell, already run."""

    cell: Cell
    gate_result: GateResult
    # What is wrong, with the commands that reproduce it.
    evidence: str

    def check(self) -> None:
        """Passes, fails or is an expected failure, as `perfcompat gate` would decide."""
        if self.cell.gap and self.gate_result.status == "not run":
            pytest.skip(printable(f"not run: {self.cell.gap}"))
        if self.cell.outcome == "not-run" and not self.cell.gap:
            pytest.fail(printable(f"the reader did not run: {self.cell.cause}"), pytrace=False)
        message = printable(f"{self.gate_result.status}: {self.gate_result.message}")
        if self.evidence or self.gate_result.fails:
            pytest.fail(printable(f"{message}\n{self.evidence}"), pytrace=False)
        if self.gate_result.status != "pass" and (
            self.cell.broken or self.cell.outcome != "complete"
        ):
            pytest.xfail(message)


@dataclass
class Gate:
    """Judges each cell with the code of `perfcompat gate`. Each perf makes its recordings once."""

    baseline: Baseline | None
    rules: Sequence[Rule]
    commands: Commands
    planned: list[Planned] = field(default_factory=list)
    recorded: dict[Reader, tuple[Side, dict[str, GateResult]]] = field(default_factory=dict)

    def _rule(self, side: Side, baseline: Baseline | None) -> tuple[Side, dict[str, GateResult]]:
        gate_results = (
            gating.by_baseline(side, baseline) if baseline else gating.by_rules(side, self.rules)
        )
        return side, {gate_result.name: gate_result for gate_result in gate_results}

    def _record(self, engine: Engine, reader: Reader) -> tuple[Side, dict[str, GateResult]]:
        if reader not in self.recorded:
            releases = registry.releases_beside(reader) if self.baseline else []
            results, paths = run_side(engine, reader, [], Writing(releases))
            self.commands = replace(self.commands, kept=paths)
            self.recorded[reader] = self._rule(Side(results, reader.info.name), self.baseline)
        if self.baseline:
            gating.require_recordings(self.recorded[reader][0], self.baseline)
        return self.recorded[reader]

    def run(self, engine: Engine, planned: Planned) -> CellTest:
        reader, own = planned.reader, [planned.name]
        if planned.of_case:
            case, delivery, command = planned.of_case
            job = Job(engine.prepare(case, mode_of(delivery)), reader, delivery, command)
            results = replace(engine.run_matrix([], [reader]), files=(job.file.info,))
            results = replace(results, cells=(engine.run_cell(*job),))
            side, gate_results = self._rule(Side(results, reader.info.name), self.baseline)
        else:
            side, gate_results = self._record(engine, reader)
            # Some cells are only known after recording, too late for pytest to collect them.
            # Their failures are reported in the test of the first recording.
            if planned is next(p for p in self.planned if p.reader is reader and not p.of_case):
                own += gate_results.keys() - {each.name for each in self.planned}
        gate_result = gate_results.get(planned.name)
        if not gate_result or not gate_result.cell:
            pytest.skip(f"not run: {'; '.join(side.results.notes) or 'the reader is missing'}")
        failing = (
            change
            for name in own
            if gate_results[name].fails
            for change in gate_results[name].changes
        )
        told = (
            line
            for c in failing
            for line in (heading_of(c), *evidence(c), f"$ {self.commands.of_change(side, c)}")
        )
        return CellTest(gate_result.cell, gate_result, "\n".join(filter(None, told)))


GATE = pytest.StashKey[Gate]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup(
        "perfcompat",
        "perfcompat, for tests that use the perfcompat_cell fixture (in pytest's configuration "
        "file, write perfcompat_reader, perfcompat_no_record and so on)",
    )
    for name, text in OPTIONS.items():
        group.addoption(f"--perfcompat-{name}", action="append", default=[], help=text)
        parser.addini(f"perfcompat_{name}", text, type="args")
    group.addoption("--perfcompat-no-record", action="store_true", help=NO_RECORD)
    parser.addini("perfcompat_no_record", NO_RECORD, type="bool")


def _values(config: pytest.Config, name: str) -> list[str]:
    """The command line overrides pytest's configuration file, whose paths are relative to it."""
    paths = {value: config.rootpath / value for value in config.getini(f"perfcompat_{name}")}
    configured = [str(path) if path.exists() else value for value, path in paths.items()]
    return list(config.getoption(f"perfcompat_{name}")) or configured


def _plan(config: pytest.Config) -> Gate:
    names, baselines, rules, paths = (_values(config, name) for name in OPTIONS)
    if not names:
        raise PerfcompatError(
            "name the reader with --perfcompat-reader, or perfcompat_reader in the configuration"
        )
    if unknown := set(rules) - set(RULES):
        raise PerfcompatError(f"no rule '{unknown.pop()}'; expected one of {', '.join(RULES)}")
    no_record = config.getoption("perfcompat_no_record") or config.getini("perfcompat_no_record")
    readers = registry.resolve_all(names)
    cases = load_cases_and_scenarios(Path(paths[-1]) if paths else None)
    baseline = load_baseline(Path(baselines[-1])) if baselines else None
    commands = Commands(cases, registry.with_names(names, readers), is_local=True)
    gate = Gate(baseline, [rule for rule in RULES if not rules or rule in rules], commands)
    for case in without_recording(cases) if no_record else cases:
        for reader, delivery, command in chain(*(asked(case, m, readers) for m in case.modes)):
            name = cell_key(case.id, delivery, command)
            gate.planned.append(Planned(reader, name, (case, delivery, command)))
    names = [each.name for each in gate.planned]
    beyond = list(gating.not_run(names, baseline, recording_cells(cases))) if baseline else []
    if dead := [gate_result.name for gate_result in beyond if gate_result.fails]:
        raise PerfcompatError(
            f"{baselines[-1]} has a stale entry, '{dead[0]}', which matches no test of this run; "
            "update the file with 'perfcompat gate --update'"
        )
    if not no_record and (baseline or not paths):
        fresh = [
            cell_key(RECORDED + name, kind.mode, RECORD_COMMAND) for name, kind in KINDS.items()
        ]
        fresh = list(dict.fromkeys([*fresh, *(gate_result.name for gate_result in beyond)]))
        gate.planned += (
            Planned(r, name) for r in readers if r.info.kind == "perf" for name in fresh
        )
    return gate


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "perfcompat_cell" not in metafunc.fixturenames:
        return
    stash = metafunc.config.stash
    try:
        if GATE not in stash:
            stash[GATE] = _plan(metafunc.config)
    except PerfcompatError as error:
        pytest.fail(printable(f"perfcompat: {error}"), pytrace=False)
    planned = stash[GATE].planned
    ids = [f"{each.reader.info.name}-{each.name}".replace(" ", "-") for each in planned]
    metafunc.parametrize("perfcompat_cell", planned, ids=ids, indirect=True)


@pytest.fixture(scope="session")
def perfcompat_engine() -> Iterator[Engine]:
    with Engine() as engine:
        yield engine


@pytest.fixture
def perfcompat_cell(request: pytest.FixtureRequest, perfcompat_engine: Engine) -> CellTest:
    try:
        return request.config.stash[GATE].run(perfcompat_engine, request.param)
    except PerfcompatError as error:
        pytest.fail(printable(f"perfcompat: {error}"), pytrace=False)
