"""Converts a recording for a release, and checks the result before anyone relies on it.

There are two checks. The release's model must read all of the output with each of its commands,
and the values that the release takes from the output must be those that the input's writer meant.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, cast

from perfcompat import programs
from perfcompat.programs import RefusedError, Word
from perfcompat.programs.reports import CommandVerdict, GeneratorReport
from perfcompat.support.text import as_operand, count

# For these the generator asks for --allow-loss, and no output could do better.
UNAVOIDABLE_CAUSES = ("guest-samples", "stat-scale")


class ValuesReport(TypedDict):
    """The output of perfcompat-check --values: a digest for each kind of value that is there."""

    values: dict[str, str]


def _values(path: Word, model: str) -> dict[str, str]:
    return cast(ValuesReport, programs.check(path, "--values", models=[model]))["values"]


def differing_values(path: Word, converted: Word, model: str) -> list[str]:
    """The kinds of value that `model` does not find in `converted` as they were meant in `path`."""
    meant, found = _values(path, "reference"), _values(converted, model)
    return [kind for kind in meant | found if meant.get(kind) != found.get(kind)]


def _check_verdict(verdict: CommandVerdict, command: str, model: str) -> None:
    if verdict["outcome"] == "complete" or verdict["cause"] in UNAVOIDABLE_CAUSES:
        return
    if verdict["cause"] == "not-modelled":
        raise RefusedError(
            f"it is not known whether perf {command} of {model} would read the output: "
            f"the model does not cover {verdict['detail']}. perfcompat-gen --from, with --for, "
            "writes it without that check"
        )
    raise RefusedError(
        f"the output would not be read by {model} (perf {command}: {verdict['outcome']}): "
        f"{verdict['meaning']}"
    )


def _check_reading(draft: Path, model: str, stated: GeneratorReport) -> None:
    report = programs.check(draft, "--every-command", models=[model])
    file = report["file"]
    for command, verdict in report["readers"][0]["commands"].items():
        _check_verdict(verdict, command, model)
    if file["samples"] != stated["samples"] or file["state"] not in ("intact", "malformed"):
        raise RefusedError(
            f"the output reads back as {file['state']}, with {file['samples']} of "
            f"{count(stated['samples'], 'sample')}"
        )


def convert(
    path: Word, model: str, draft: Path, *, allow_loss: bool = False, options: Sequence[str] = ()
) -> GeneratorReport:
    """Writes `draft`, and returns what it holds and its `changes`, of which the losses are `lossy`.

    `path` is read more than once. A RefusedError says why `model` cannot be given the recording;
    the caller then removes the draft.
    """
    if allow_loss:
        options = [*options, "--allow-loss"]
    stated = programs.generate("--from", as_operand(path), "--for", model, *options, "-o", draft)
    _check_reading(draft, model, stated)
    if differing := differing_values(path, draft, model):
        loss = f"to {model}, these values are not the input's: {', '.join(differing)}"
        if not allow_loss:
            raise RefusedError(f"{loss}. Pass --allow-loss to accept that")
        stated["changes"].append({"text": loss, "records": 0, "lossy": True})
    return stated
