"""Compares each model's predictions with what the real perf of that release did.

A model agrees with its perf if both have the same outcome, the same kind of warning, the same
broken rules, and the same values in every field that was checked for both. Three kinds of cell
neither agree nor disagree:

- erratic: the model predicts that perf reads the wrong bytes, after which anything can happen;
- not modelled: the file has content that the model does not cover;
- unconfirmed: the samples agree, but the model predicts a fault in something else, such as the
  counters of perf stat, which was not checked in the real cell.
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
    """Whether the model predicts a fault in data that the real perf did not print."""
    if model.beyond_samples:
        return True
    shown = {f"SAMPLE.{name}" for name in real.judged.get("SAMPLE", "").split()}
    is_unseen = bool(model.mismatches) and shown.isdisjoint(model.mismatches)
    return is_unseen and real.outcome == "complete" and real.delivered == model.delivered


def differences(real: Cell, model: Cell) -> list[str]:
    """Lists the ways in which the model's cell differs from the real one."""
    found = []
    is_beyond = _is_beyond_the_real_cell(real, model)
    predicted = "complete" if is_beyond else model.outcome
    if real.outcome != predicted or real.outcome == "not-run":
        found.append("the outcome")
    # What a crash leaves on standard error is up to the C library and the shell.
    if real.notice != model.notice and not real.outcome == model.outcome == "crashed":
        found.append("the notice")
    # A declared gap excuses the real reader from some rules, but a model has no gaps.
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


def sentence(pairs: dict[Agreement, list[Pair]], *, brief: bool = False) -> str:
    """Empty if no model ran together with its real perf."""
    agree, disagree, erratic, not_modelled, unconfirmed = numbers = [*map(len, pairs.values())]
    if not (total := sum(numbers)):
        return ""
    text = (
        f"Models checked against {count(total, 'real perf script run')}: "
        f"{agree} agree, {disagree} disagree"
    )
    if not (undecided := total - agree - disagree):
        return f"{text}."
    reasons = {
        "the model predicts that perf misreads the file and could do anything (erratic)": erratic,
        "the file has content that the model does not cover (not modelled)": not_modelled,
        "the samples agree, but the model also predicts a fault in data that the run did not "
        "check, such as perf stat counters": unconfirmed,
    }
    details = [f"In {count(n, 'run')} ({n / total:.1%}), {why}." for why, n in reasons.items() if n]
    return " ".join([f"{text}, {undecided} cannot be compared.", *([] if brief else details)])
