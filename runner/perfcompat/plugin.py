"""A pytest plugin: a test that takes `perfcompat_cell` runs once for each cell of the matrix.

Other projects load it as `perfcompat.plugin`; see docs/gating.md. Its options, its fixtures and the
attributes of what they hand out are a stable interface. It needs nothing beyond pytest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from perfcompat.corpus.cases import Case, load_cases
from perfcompat.corpus.files import CorpusFile
from perfcompat.judging import gating
from perfcompat.judging.baseline import Baseline, load_baseline
from perfcompat.readers.reading import Reader
from perfcompat.readers.registry import resolve_all
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import Delivery, Mode
from perfcompat.run.engine import Engine
from perfcompat.run.plan import Job, plan
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import printable
from perfcompat.views.reproduce import from_scratch

OPTIONS = {
    "reader": "a reader to test: a name, a perf binary, a TOML file, git:REV or model:MODEL",
    "baseline": "what the reader is known to do; without it, the rules decide",
    "rule": "gate on this rule only",
    "cases": "a case file or directory, in place of the built-in cases",
}


@dataclass(frozen=True)
class Settings:
    jobs: list[Job]
    baseline: Baseline | None
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class CellTest:
    """One cell, already run."""

    cell: Cell
    reproduce: str
    settings: Settings

    def check(self) -> None:
        """Passes, fails or is an expected failure, as `perfcompat gate` would rule."""
        baseline = self.settings.baseline
        if self.cell.outcome == "not-run":
            pytest.fail(printable(f"the reader did not run: {self.cell.cause}"), pytrace=False)
        if baseline:
            ruling = gating.by_baseline(self.cell, baseline)
        else:
            ruling = gating.by_rules(self.cell, self.settings.rules)
        message = printable(f"{ruling.status}: {ruling.message}")
        if ruling.fails:
            pytest.fail(
                printable(f"{message}\n$ {self.reproduce}\n{self.cell.output}"), pytrace=False
            )
        if ruling.status != "pass" and (self.cell.broken or self.cell.outcome != "complete"):
            pytest.xfail(message)


class PluginEngine(Engine):
    """The engine that `perfcompat_engine` hands out.

    Other projects' tests call these methods, so their names and parameters are stable.
    """

    def specimen(self, case: Case, mode: Mode) -> CorpusFile:
        return self.prepare(case, mode)

    def specimens(self, cases: Sequence[Case]) -> list[CorpusFile]:
        return self.prepare_all(cases)

    def cell(self, specimen: CorpusFile, reader: Reader, delivery: Delivery, command: str) -> Cell:
        return self.run_cell(specimen, reader, delivery, command)

    def cells(
        self, specimens: Sequence[CorpusFile], readers: Sequence[Reader], only: Sequence[str] = ()
    ) -> list[Cell]:
        return self.run_cells(specimens, readers, only)

    def results(
        self,
        specimens: Sequence[CorpusFile],
        readers: Sequence[Reader],
        only: Sequence[str] = (),
        *,
        partial: bool = False,
    ) -> Results:
        return self.run_matrix(specimens, readers, only, partial=partial)


SETTINGS = pytest.StashKey[Settings]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("perfcompat")
    for name, text in OPTIONS.items():
        group.addoption(f"--perfcompat-{name}", action="append", default=[], help=text)
        parser.addini(f"perfcompat_{name}", text, type="args")


def _values(config: pytest.Config, name: str) -> list[str]:
    """The command line overrides pytest's configuration file, whose paths are relative to it."""
    values: list[str] = list(config.getoption(f"perfcompat_{name}"))
    if values:
        return values
    for value in config.getini(f"perfcompat_{name}"):
        path = config.rootpath / value
        values.append(str(path) if path.exists() else value)
    return values


def _read_settings(config: pytest.Config) -> Settings:
    readers, baselines, cases, rules = (
        _values(config, name) for name in ("reader", "baseline", "cases", "rule")
    )
    if not readers:
        raise PerfcompatError(
            "name the reader with --perfcompat-reader, or perfcompat_reader in the configuration"
        )
    if unknown := set(rules) - set(RULES):
        raise PerfcompatError(f"no rule '{unknown.pop()}'; expected one of {', '.join(RULES)}")
    jobs = plan(resolve_all(readers), load_cases(Path(cases[-1]) if cases else None))
    baseline = load_baseline(Path(baselines[-1])) if baselines else None
    if baseline and not baseline.cases:
        raise PerfcompatError(f"{baselines[-1]}: cases: missing, so every case would pass as new")
    if baseline and (dead := gating.dead_entries([job.key for job in jobs], baseline)):
        raise PerfcompatError(
            f"{baselines[-1]} has a dead entry, '{dead[0].key}'; update it with 'perfcompat "
            "gate --update'"
        )
    return Settings(jobs, baseline, tuple(rule for rule in RULES if not rules or rule in rules))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "perfcompat_cell" not in metafunc.fixturenames:
        return
    config = metafunc.config
    try:
        if SETTINGS not in config.stash:
            config.stash[SETTINGS] = _read_settings(config)
    except PerfcompatError as error:
        pytest.fail(printable(f"perfcompat: {error}"), pytrace=False)
    jobs = config.stash[SETTINGS].jobs
    metafunc.parametrize("perfcompat_cell", jobs, ids=[job.test_id for job in jobs], indirect=True)


@pytest.fixture(scope="session")
def perfcompat_engine() -> Iterator[PluginEngine]:
    with PluginEngine() as engine:
        yield engine


@pytest.fixture
def perfcompat_cell(request: pytest.FixtureRequest, perfcompat_engine: Engine) -> CellTest:
    job: Job = request.param
    file = perfcompat_engine.prepare(job.case, job.mode)
    cell = perfcompat_engine.run_cell(file, job.reader, job.delivery, job.command)
    return CellTest(
        cell,
        from_scratch(job.case, file.info, cell, job.reader),
        request.config.stash[SETTINGS],
    )
