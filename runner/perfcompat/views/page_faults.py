"""The faults as the page shows them. templates/page/faults.js draws them."""

from collections.abc import Sequence
from typing import Any

from perfcompat.judging.faults import deliberate_behaviour, ranked_faults
from perfcompat.results.matrix import Results


def fault_entries(results: Results) -> list[dict[str, str | Sequence[str]]]:
    """The worst comes first."""
    return [
        {"id": fault.erratum.id, "title": fault.erratum.title, "text": fault.erratum.text.strip()}
        for fault in (*ranked_faults(results), *deliberate_behaviour(results))
    ]


def fault_context(results: Results) -> dict[str, Any]:
    """What the templates need to tell of the faults."""
    return {}
