"""Compares each model's predictions with what the real perf of that release did.

The two agree if they end alike, give the same notice, break the same rules, and show the same
values in every field that both were judged on. Three kinds of cell neither agree nor disagree:

- erratic: the real perf loses its place in the file, and anything may follow;
- not modelled: the model has met content that it knows nothing about;
- unconfirmed: the samples agree, but the model predicts a fault in something else, such as the
  counters of perf stat, which the real cell was not judged on.
"""

from typing import Literal, get_args

from perfcompat.results.matrix import Cell, Results
from perfcompat.results.rules import EXCUSABLE
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.text import count

Agreement = Literal["agrees", "disagrees", "erratic", "not-modelled", "unconfirmed"]
# A real perf's cell and its model's.
Pair = tuple[Cell, Cell]


def _sample_differences(real: Cell, model: Cell) -> list[str]:
    if (real.right, real.delivered) != (model.right, model.delivered):
        return ["the number of samples"]
    return [
        name
        for name, digest in real.value_digests.items()
        if model.value_digests.get(name, digest) != digest
    ]


def _is_beyond_the_real_cell(real: Cell, model: Cell) -> bool:
    """The model's fault lies in something that the real perf has not shown."""
    if model.beyond_samples:
        return True
    shown = {f"SAMPLE.{name}" for name in real.judged.get("SAMPLE", "").split()}
    is_unseen = bool(model.mismatches) and shown.isdisjoint(model.mismatches)
    return is_unseen and real.outcome == "complete" and real.delivered == model.delivered


def differences(real: Cell, model: Cell) -> list[str]:
    """Names each thing in which the model's cell departs from the real one."""
    found = []
    is_beyond = _is_beyond_the_real_cell(real, model)
    predicted = "complete" if is_beyond else model.outcome
    if real.outcome != predicted or real.outcome == "not-run":
        found.append("the outcome")
    # What a crash leaves on standard error is up to the C library and the shell.
    if real.notice != model.notice and not real.outcome == model.outcome == "crashed":
        found.append("the notice")
    # A gap that the real reader declares excuses it, and a model declares none.
    excused = EXCUSABLE if real.gap else ()
    if not is_beyond and set(real.broken) != set(model.broken) - set(excused):
        found.append("the broken rules")
    # What perf prints before it stops depends on its queue of events, which is not modelled.
    ran = real.outcome in RAN_TO_THE_END and model.outcome in RAN_TO_THE_END
    if ran and (model.beyond_samples or not is_beyond):
        found += _sample_differences(real, model)
    return found


def compare(real: Cell, model: Cell) -> Agreement:
    if model.is_not_modelled:
        return "not-modelled"
    if model.outcome == "erratic":
        return "erratic"
    if differences(real, model):
        return "disagrees"
    return "unconfirmed" if _is_beyond_the_real_cell(real, model) else "agrees"


def measure(results: Results) -> dict[Agreement, list[Pair]]:
    pairs: dict[Agreement, list[Pair]] = {agreement: [] for agreement in get_args(Agreement)}
    for reader in results.readers:
        if reader.model_column in results.by_name:
            for key, model in results.cells_of(reader.model_column).items():
                if real := results.cells_of(reader.name).get(key):
                    pairs[compare(real, model)].append((real, model))
    return pairs


def sentence(pairs: dict[Agreement, list[Pair]]) -> str:
    """Empty if no model ran beside its perf."""
    agree, disagree, erratic, not_modelled, unconfirmed = numbers = [*map(len, pairs.values())]
    if not (total := sum(numbers)):
        return ""
    parts = [f"{agree} agree", f"{disagree} disagree"]
    parts += [f"{erratic} erratic ({erratic / total:.1%})" if erratic else "0 erratic"]
    parts += [f"{not_modelled} not modelled ({not_modelled / total:.1%})"] if not_modelled else []
    parts += (
        [f"{unconfirmed} with a predicted fault that samples cannot show"] if unconfirmed else []
    )
    return f"Models against real perf, in {count(total, 'script cell')}: {', '.join(parts)}."
