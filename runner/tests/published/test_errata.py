"""Each erratum is a fault that its reader shows today, and that explain takes into account."""

import functools
from dataclasses import replace

import pytest

import publish
from perfcompat import programs
from perfcompat.corpus.cases import load_cases_and_scenarios
from perfcompat.explaining import releases
from perfcompat.judging import errata
from perfcompat.readers import registry
from perfcompat.results.stored import load_results
from perfcompat.results.terms import RAN_TO_THE_END, mode_of
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import load
from perfcompat.views.reproduce import Commands
from real_perf import SERIES
from shown_commands import assert_it_ends_as_the_cell_says

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = load_results(publish.RESULTS)
FAULTS = errata.assign(RESULTS)
CLAIMED = {erratum: FAULTS.get(erratum, []) for erratum in errata.load_errata()}
CLAIMED = {e: cells for e, cells in CLAIMED.items() if cells or not (e.recorded or e.other_builds)}
# The errata that name a model's cause, and those that must if the model has one.
OF_MODELS = [
    erratum
    for erratum, cells in CLAIMED.items()
    if erratum.model_cause
    or (cells and errata.example_of(erratum, cells).command in ("script", "report"))
]
CASES = {case.id: case for case in load_cases_and_scenarios()}


def test_every_fault_has_an_erratum():
    real = {reader.name for reader in RESULTS.real_readers}
    unclaimed = (cell for erratum, cells in FAULTS.items() if not erratum.text for cell in cells)
    assert [cell for cell in unclaimed if cell.reader in real] == []


def test_the_newest_perf_reads_every_valid_case_but_for_its_errata():
    newest = [reader for reader in RESULTS.real_readers if reader.kind == "perf"][-1]
    failing = {
        e.id
        for e, cells in CLAIMED.items()
        for c in cells
        if c.reader == newest.name and c.command == "script" and "reads-old" in c.broken
    }
    assert failing == {
        "empty-feature",
        "unpadded-cpu-map",
        "unaligned-build-id",
        "stat-record",
        "stat-cpu-index",
        "big-endian-pipe",
        "spe-without-time-conv",
        "attr-stride",
        "stat-cpu-of-the-reader",
        "old-pipe-order",
        "cpu-4096",
        "pmu-type",
        "guest-samples",
        "kallsyms-in-pipe",
    }


@functools.cache
def fetched():
    readers = registry.fetched(lambda definition: definition.name != "perf-s390x")
    return {reader.info.digest: reader for reader in readers}


def example_and_file(engine, erratum):
    """A cell that shows it, if possible of a reader that needs no build, and its file."""
    assert CLAIMED[erratum], "it claims no cell; run 'make results'"
    binaries = [cell for cell in CLAIMED[erratum] if cell.reader.removeprefix("perf-") in SERIES]
    example = errata.example_of(erratum, binaries or CLAIMED[erratum])
    return example, engine.prepare(CASES[example.case], mode_of(example.delivery))


def assert_the_fault(erratum, example, cell):
    """`cell` is a new judgement of the example's file."""
    cell = replace(cell, reader=example.reader)
    assert erratum.passes(cell, RESULTS.by_name[cell.reader]), (
        "the erratum does not claim this cell"
    )
    assert cell.broken == example.broken
    # A reader that allocates without end meets either the deadline or the limit on memory.
    if {cell.outcome, example.outcome} != {"hung", "crashed"}:
        assert cell.scored_outcome == example.scored_outcome
    # The signal of a crash can vary. Which value is wrong cannot.
    assert cell.outcome not in RAN_TO_THE_END or cell.cause == example.cause


ENDS_BY_CHANCE = {
    "sched-stats-record-hangs": "the hang needs perf to lose a race with its child",
    "compressed2-unswapped": "perf reads past its mapping, so its runs end in different ways",
}


@pytest.mark.long_table
@pytest.mark.parametrize("erratum", CLAIMED, ids=lambda erratum: erratum.id)
def test_an_erratums_command_shows_its_fault(tmp_path, engine, erratum):
    if reason := ENDS_BY_CHANCE.get(erratum.id):
        pytest.skip(reason)
    example, file = example_and_file(engine, erratum)
    reader = fetched().get(RESULTS.by_name[example.reader].digest)
    if not reader:
        pytest.skip(f"that build of {example.reader} has not been fetched")
    cell = engine.run_cell(file, reader, example.delivery, example.command)
    if cell.outcome == "not-run" and cell.gap:
        pytest.skip(cell.gap)
    assert_the_fault(erratum, example, cell)

    info = RESULTS.by_name[example.reader]
    shown = Commands().of(RESULTS.file_of(example), info, example)
    assert shown == Commands().of(file.info, info, replace(cell, outcome=example.outcome))
    assert_it_ends_as_the_cell_says(shown, tmp_path, file.info, cell)


@pytest.mark.parametrize("erratum", OF_MODELS, ids=lambda erratum: erratum.id)
def test_an_erratum_names_the_cause_and_the_row_that_its_model_goes_by(engine, erratum):
    example, file = example_and_file(engine, erratum)
    model = RESULTS.by_name[example.reader].model_column.removeprefix("model:")

    def causes(switch=""):
        options = {"models": [model + switch], "piped": example.delivery == "pipe"}
        (verdict,) = programs.check(file.path, "--every-command", **options)["readers"]
        return {each["cause"] for each in verdict["commands"].values()} - {None, "not-modelled"}

    assert erratum.model_cause in (causes() or {""})
    if row := erratum.history_row:
        assert erratum.model_cause not in causes(f",+{row}") & causes(f",-{row}")


def test_explain_never_says_that_a_release_reads_what_an_erratum_says_it_misreads(engine):
    """These probes all run perf script, perf report or perf stat report."""
    probes = ("script", "report", "counters", "effects", "histogram")
    runs = {
        (erratum.id, cell.case, cell.delivery, RESULTS.by_name[cell.reader].model_column)
        for erratum, cells in CLAIMED.items()
        for cell in cells
        # A wrong CPU map shows only under report -D.
        if cell.command in probes
        and cell.outcome != "complete"
        and "cpus.value" not in cell.mismatches
    }
    by_file = {}
    for name, case, delivery, model in runs:
        if model:
            by_file.setdefault((case, delivery), []).append((name, model.removeprefix("model:")))
    assert len(by_file) > 100
    missed = []
    for (case, delivery), wanted in by_file.items():
        path = engine.prepare(CASES[case], mode_of(delivery)).path
        models = [model for _, model in wanted]
        report = programs.check(path, "--every-command", models=models, piped=delivery == "pipe")
        missed += [
            (name, case, delivery, model)
            for (name, model), verdict in zip(wanted, report["readers"], strict=True)
            if not releases.failure_of(report["file"], verdict)
        ]
    assert missed == []


def test_a_fault_with_no_message_is_known_by_its_cause():
    wrong = next(c for c in RESULTS.cells if c.outcome == "wrong" and c.broken and not c.output)
    example = replace(wrong, cause="MMAP2.prot: expected 0x5, got 0x5000000")
    erratum = errata.Erratum("prot", "", "", readers=(wrong.reader,), cause="MMAP2.prot")
    assert erratum.passes(example, RESULTS.by_name[example.reader])
    for cause in ("MMAP2.pgoff: expected 0x1000, got 0x0", "MMAP2.prot: expected 0x5, got 0x0"):
        with pytest.raises(AssertionError):
            assert_the_fault(erratum, example, replace(example, cause=cause))


def test_an_erratum_cannot_claim_every_case(tmp_path):
    path = tmp_path / "erratum.toml"
    path.write_text('id = "all"\ntitle = "All"\ncases = ["plain", "*"]\n')
    with pytest.raises(PerfcompatError, match="cases: expected"):
        load(errata.Erratum, path)
    vague = errata.Erratum("all", "All", commands=("inject",))
    assert not any(vague.passes(cell, RESULTS.by_name[cell.reader]) for cell in RESULTS.cells)
