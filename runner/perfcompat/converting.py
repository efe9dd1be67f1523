"""Converts a recording for a release, and checks the result before anyone relies on it."""

from collections.abc import Sequence
from pathlib import Path

from perfcompat import programs
from perfcompat.programs import RefusedError, Word
from perfcompat.programs.reports import GeneratorReport
from perfcompat.support.text import as_operand, count


def _check_output(draft: Path, model: str, stated: GeneratorReport) -> None:
    report = programs.check(draft, models=[model])
    verdict, file = report["readers"][0], report["file"]
    if verdict["outcome"] != "complete":
        raise RefusedError(
            f"the output would not be read by {model} ({verdict['outcome']}): {verdict['meaning']}"
        )
    if verdict["samples"] != stated["samples"] or file["state"] not in ("intact", "malformed"):
        raise RefusedError(
            f"the output reads back as {file['state']}, with {verdict['samples']} of "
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
    _check_output(draft, model, stated)
    return stated
