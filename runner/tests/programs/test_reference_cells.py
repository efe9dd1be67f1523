"""The reference model keeps every rule in every cell of the matrix."""

import pytest

from cells import plan
from perfcompat.corpus.cases import load_cases
from perfcompat.readers import registry

pytestmark = pytest.mark.usefixtures("without_sanitizers")


@pytest.mark.parametrize(
    "job", plan([registry.resolve("model:reference")], load_cases()), ids=lambda job: job.test_id
)
def test_reference_keeps_every_rule(job, engine):
    cell = job.run(engine)
    assert cell.broken == ()
    assert cell.outcome in ("complete", "partial", "refused")
