"""The reference model keeps every rule in every cell of the matrix."""

import pytest

from perfcompat.corpus.cases import load_cases
from perfcompat.readers import registry
from perfcompat.run.plan import plan

pytestmark = pytest.mark.usefixtures("without_sanitizers")


@pytest.mark.parametrize(
    "job", plan([registry.resolve("model:reference")], load_cases()), ids=lambda job: job.test_id
)
def test_reference_keeps_every_rule(job, engine):
    file = engine.prepare(job.case, job.mode)
    cell = engine.run_cell(file, job.reader, job.delivery, job.command)
    assert cell.broken == ()
    assert cell.outcome in ("complete", "partial", "refused")
