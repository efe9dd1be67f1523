"""The faults as the page shows them. templates/page/faults.js draws them."""

from typing import Any

from perfcompat.judging.faults import Fault, faults_and_deliberate, spelled
from perfcompat.results.matrix import Results
from perfcompat.results.severity import HARMS, MET_BY
from perfcompat.views import fault_text
from perfcompat.views.reproduce import Commands
from perfcompat.views.scorecards import newest_card, reach_columns, scorecards


def _entry(results: Results, fault: Fault) -> dict[str, Any]:
    erratum, first_bad = fault.erratum, fault.first_bad
    rating = "" if erratum.deliberate else HARMS[erratum.harm]
    return {
        "id": erratum.id,
        "title": erratum.title,
        "text": erratum.text.strip(),
        "summary": "; ".join(filter(None, [rating, spelled(results, fault.readers), fault.place])),
        "reach": erratum.reach,
        "harmRank": list(HARMS).index(erratum.harm),
        "futureFor": [reader.name for reader in fault.too_new_to_meet_it],
        "deliberate": "on purpose" if erratum.deliberate else "",
        "file": erratum.file,
        "readers": [reader.name for reader in fault.readers],
        "firstBad": first_bad.version if first_bad else "",
        "newIn": [first_bad.name] if first_bad and fault.last_good else [],
        "fixedIn": [fault.first_fixed.name] if fault.first_fixed else [],
        "facts": list(fault_text.facts(results, fault).items()),
        "reproduction": fault_text.reproduction(results, fault, Commands()),
        "prints": fault_text.faulty_output(fault),
        "steps": list(fault_text.next_steps(erratum).items()),
    }


def fault_entries(results: Results) -> list[dict[str, Any]]:
    """The worst comes first."""
    return [_entry(results, fault) for fault in faults_and_deliberate(results)]


def fault_context(results: Results) -> dict[str, Any]:
    """What the templates need to describe the faults."""
    cards = scorecards(results)
    return {
        "cards": cards,
        "newest": newest_card(results, cards),
        "reach_columns": reach_columns(cards),
        "met_by": MET_BY,
    }
