"""Converts a recording for a release, and checks the result before anyone relies on it.

There are two checks. The release's model must read the output with each of its commands, and the
values that the release takes from the output must be those that the input's writer meant.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from perfcompat import programs
from perfcompat.programs import RefusedError, Report, Word
from perfcompat.results.terms import NOT_MODELLED, RAN_TO_THE_END
from perfcompat.support.text import as_operand, count

# perf leaves these out on purpose until an option asks for them, so the copy has lost nothing.
GUEST_SAMPLES = "guest-samples"


def differing_values(path: Word, converted: Word, model: str) -> list[str]:
    """The kinds of value that `model` does not find in `converted` as they were meant in `path`."""
    meant = programs.check(path, "--values", models=["reference"])["values"]
    found = programs.check(converted, "--values", models=[model])["values"]
    return [kind for kind in meant | found if meant.get(kind) != found.get(kind)]


class Converted(NamedTuple):
    """What a conversion wrote, and what is known of how the release reads that."""

    # The checker's report of the output.
    file: Report
    # How the output differs from the input. The losses are `lossy`.
    changes: list[Report]
    # The losses that come from a defect of the release, which no copy could avoid.
    misreadings: list[str]
    # Sentences that say where "it reads all of it" would be too much to claim.
    exceptions: list[str]
    # The verdict of the release's model on the output.
    verdict: Report

    @property
    def caveats(self) -> list[str]:
        """Sentences on what the verdict does not vouch for."""
        model = self.verdict["model"]
        if self.verdict["beyond_history"]:
            doubt = f"perf {model} is newer than perfcompat, which takes it for the newest it knows"
        elif not self.verdict["checked"] and not model.startswith("reference"):
            doubt = "no real perf of that release and build has been run against it"
        else:
            return self.exceptions
        return [*self.exceptions, f"The model of {model} is unchecked: {doubt}."]

    @property
    def losses(self) -> list[str]:
        return [change["text"] for change in self.changes if change["lossy"]]


def _read_back(draft: Path, model: str, stated: Report) -> Report:
    report = programs.check(draft, "--every-command", models=[model])
    file = report["file"]
    if file["samples"] != stated["samples"] or file["state"] not in ("intact", "malformed"):
        raise RefusedError(
            f"the output reads back as {file['state']}, with {file['samples']} of "
            f"{count(stated['samples'], 'sample')}"
        )
    return report


def _exception(verdict: Report, model: str) -> str:
    if verdict["cause"] == NOT_MODELLED:
        return (
            f"It is not known whether perf {model} reads the copy, since the model does not cover "
            f"{verdict['detail']}."
        )
    if verdict["cause"] == GUEST_SAMPLES:
        return f"The copy has every sample for perf {model}, but {verdict['meaning']}."
    return ""


def _misreadings(commands: dict[str, Report], model: str) -> list[str]:
    """Raises a RefusedError if a command would not even run to its end."""
    found = []
    for command, verdict in commands.items():
        if verdict["outcome"] == "complete" or _exception(verdict, model):
            continue
        if verdict["outcome"] not in RAN_TO_THE_END:
            raise RefusedError(
                f"the output would not be read by {model} (perf {command}: {verdict['outcome']}): "
                f"{verdict['meaning']}"
            )
        found.append(f"perf {command} of {model} misreads any copy: {verdict['meaning']}")
    return found


def convert(
    path: Word, model: str, draft: Path, *, allow_loss: bool = False, options: Sequence[str] = ()
) -> Converted:
    """Writes `draft`, and reads `path` more than once.

    A RefusedError says why `model` cannot be given the recording. The caller removes the draft.
    """
    if allow_loss:
        options = [*options, "--allow-loss"]
    stated = programs.generate("--from", as_operand(path), "--for", model, *options, "-o", draft)
    report = _read_back(draft, model, stated)
    verdict = report["readers"][0]
    misreadings = _misreadings(verdict["commands"], model)
    losses = list(misreadings)
    if differing := differing_values(path, draft, model):
        losses.append(f"to {model}, these values are not the input's: {', '.join(differing)}")
    if losses and not allow_loss:
        raise RefusedError(f"{losses[0]}. Pass --allow-loss to accept that")
    exceptions = (_exception(each, model) for each in verdict["commands"].values())
    return Converted(
        report["file"],
        [*stated["changes"], *({"text": loss, "records": 0, "lossy": True} for loss in losses)],
        misreadings,
        list(dict.fromkeys(filter(None, exceptions))),
        verdict,
    )
