"""Each real reader against its baseline, and each perf against its model."""

import pytest

from cells import gate_result_of, plan
from perfcompat.corpus.cases import load_cases_and_scenarios
from perfcompat.judging import agreement
from perfcompat.judging.baseline import load_baseline
from perfcompat.readers import registry
from perfcompat.results.stored import load_results
from perfcompat.support.locations import MATRIX
from support import IS_FULL, is_in_share

pytestmark = pytest.mark.usefixtures("without_sanitizers")

REAL = [*registry.default_perfs(), *registry.fetched_parsers()]
MODELS = {
    reader.info.model_column: registry.resolve(reader.info.model_column)
    for reader in REAL
    if reader.info.model_column
}
RECORDED = {
    reader.digest: reader.name for reader in load_results(MATRIX / "results.json").real_readers
}
OLDEST_AND_NEWEST = ("perf-5.10", "perf-7.3")
# A baseline describes one binary, and Debian's suites move.
BASELINES = {
    digest: load_baseline(MATRIX / "baselines" / f"{name}.toml")
    for digest, name in RECORDED.items()
}


def has_model(job):
    model = MODELS.get(job.reader.info.model_column)
    return job.command == "script" and model and model.info.checked


def has_baseline(job):
    """A waived cell passes however it ends, so running it would prove nothing."""
    baseline = BASELINES.get(job.reader.info.digest)
    return baseline and not baseline.waiver_for(job.key)


def is_run(job):
    """A run that is not full gives every case only to `perf script` of the oldest and newest."""
    if IS_FULL:
        return True
    if job.case.scenario:
        return job.reader.info.name == "perf-7.3" and is_in_share(job.case.id + job.command)
    if job.reader.info.kind == "perf" and job.reader.info.name not in OLDEST_AND_NEWEST:
        return job.command == "script" and is_in_share(job.reader.info.name + job.case.id)
    return has_model(job) or is_in_share(job.case.id)


def jobs_of(case):
    jobs = filter(is_run, plan(REAL, [case]))
    return [job for job in jobs if has_model(job) or has_baseline(job)]


def faults_of(job, engine):
    cell = job.run(engine)
    if cell.outcome == "not-run" and not cell.gap:
        yield f"not run: {cell.cause}"
    if has_model(job):
        model = MODELS[job.reader.info.model_column]
        predicted = job._replace(reader=model).run(engine)
        if agreement.compare(cell, predicted) == "disagrees":
            yield f"{cell.summary}, but its model says {predicted.summary}"
    if baseline := BASELINES.get(job.reader.info.digest):
        gate_result = gate_result_of(cell, job.file(engine).info, job.reader.info, baseline)
        if gate_result.fails:
            yield f"{gate_result.message}: {cell.output}"


@pytest.mark.parametrize(
    "case", list(filter(jobs_of, load_cases_and_scenarios())), ids=lambda case: case.id
)
def test_cells(case, engine, record_property):
    jobs = jobs_of(case)
    assert [(job.test_id, fault) for job in jobs for fault in faults_of(job, engine)] == []
    for label in {job.reader.info.label for job in jobs}:
        record_property("real reader", label)
