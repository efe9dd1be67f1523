"""Finds a conversion that helps. Each is tried in a scratch directory before it is offered."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from perfcompat import programs
from perfcompat.converting import GUEST_SAMPLES, Converted, convert
from perfcompat.explaining import releases, trial
from perfcompat.explaining.description import has_records
from perfcompat.explaining.remedy import Remedy, free_name
from perfcompat.programs import RefusedError, Report
from perfcompat.readers.definition import shipped_definitions
from perfcompat.readers.reading import Reader
from perfcompat.results.terms import NOT_MODELLED, RAN_TO_THE_END
from perfcompat.support.text import as_operand, quote, version_key

# A recording with none of these has nothing that a conversion could bring to light.
CONTENT = ("SAMPLE", "STAT", "AUXTRACE", "SCHEDSTAT_CPU")
# What is tried for a reader that fails on a copy for the release that it claims to read.
PLAINEST = ("--mode", "file", "--compress", "none")


@dataclass(frozen=True)
class Original:
    """The recording to convert."""

    # What the user calls it, and where it can be read.
    name: str
    path: Path
    scratch: Path

    @property
    def draft(self) -> Path:
        return self.scratch / "converted" / "draft"


@dataclass(frozen=True)
class Conversion:
    """A `perfcompat convert` that has been tried."""

    model: str
    # All of its options but -o.
    options: tuple[str, ...]
    converted: Converted


def _convert(original: Original, model: str, options: Sequence[str] = ()) -> Conversion:
    """Leaves the output as the original's draft, or raises a RefusedError."""
    shutil.rmtree(original.draft.parent, ignore_errors=True)
    original.draft.parent.mkdir()
    try:
        converted = convert(original.path, model, original.draft, allow_loss=True, options=options)
    except RefusedError as refusal:
        raise RefusedError(str(refusal).removeprefix(f"{as_operand(original.path)}: ")) from refusal
    if not has_records(converted.file, *CONTENT):
        raise RefusedError("a copy would hold no samples and no counters")
    if converted.losses:
        options = [*options, "--allow-loss"]
    return Conversion(model, ("--for", model, *options), converted)


def _remedy(original: Original, conversion: Conversion, *sentences: str) -> Remedy:
    new = free_name(original.name, "for-" + conversion.model.split(",", maxsplit=1)[0])
    words = [as_operand(original.name), *conversion.options, "-o", new]
    losses = (f"The Fix has this loss: {loss}." for loss in conversion.converted.losses)
    command = "perfcompat convert " + " ".join(map(quote, words))
    return Remedy([*sentences, *losses], command, "convert it with the Fix below")


def _gains(file: Report, before: Report, after: Report) -> bool:
    """Whether the release gets more from the copy, or is at least spared a complaint."""
    # No copy has the samples that the file has lost.
    flaws = (flaw["cause"] for flaw in file["flaws"])
    beyond_help = [None, GUEST_SAMPLES, *flaws]
    return any(
        verdict["outcome"] not in ("complete", "partial")
        or verdict["cause"] not in beyond_help
        or verdict["samples"] < after["samples"]
        or verdict["notice"] not in ("none", after["notice"])
        for verdict in before["commands"].values()
        if verdict["cause"] != NOT_MODELLED or after["cause"] != NOT_MODELLED
    )


def _targets(file: Report, models: list[Report]) -> Iterator[tuple[list[Report], str]]:
    """The releases to try for each way of failing, with the span of those that fail alike.

    Those that distributions ship, and whose model is checked against a real perf, come first, from
    the newest down. A release that reads a damaged file comes last, since at best it is spared a
    warning.
    """
    shipped = {each.name for each in shipped_definitions() if each.is_default_perf}

    def checked(group: list[Report]) -> list[Report]:
        own = [model for model in group if model["model"] in programs.checked_models()]
        return [model for model in own if f"perf-{model['model']}" in shipped] or own

    groups = releases.by_failure(file, models)
    # A release that skips unknown records gets as much of the file as a copy could give it.
    reading = groups.pop(None) + groups.pop(releases.skipping(file), [])
    failing = sorted(groups.values(), key=lambda group: not checked(group))
    for group in filter(None, [*failing, reading if file["state"] != "intact" else []]):
        yield checked(group) or group[:1], releases.span(group, models)


def convert_for_series(original: Original, file: Report, series: str) -> Conversion:
    """Where no real perf has checked the model, the copy relies on as little as it can."""
    if series in programs.checked_models():
        return _convert(original, programs.checked_models()[series])
    is_plain = file["mode"] != "pipe" and file["compression"] == "none"
    return _convert(original, series, () if is_plain else PLAINEST)


def _helpful_copy(original: Original, file: Report, targets: list[Report]) -> Conversion:
    """For the first target that would not misread its copy, or else for the first of all."""
    misread: list[Conversion] = []
    for target in targets:
        try:
            conversion = convert_for_series(original, file, target["model"])
            if not _gains(file, target, conversion.converted.verdict):
                raise RefusedError("it would get no more from a converted copy")
        except RefusedError:
            if not misread:
                raise
            break
        if not conversion.converted.misreadings:
            return conversion
        misread.append(conversion)
    return misread[0]


def for_releases(original: Original, file: Report, models: list[Report]) -> Remedy:
    """Where the first release that fails has no remedy, that is said, and the next is tried.

    A copy that its release would still misread is the Fix only if no other helps, and only for a
    release that cannot open the original.
    """
    sentences: list[str] = []
    last_resort = None
    for targets, span in _targets(file, models):
        try:
            conversion = _helpful_copy(original, file, targets)
            remedy = _remedy(original, conversion, *sentences, *conversion.converted.caveats)
            if not conversion.converted.misreadings:
                return remedy
            if not last_resort and targets[0]["outcome"] not in RAN_TO_THE_END:
                last_resort = remedy
            reason = conversion.converted.misreadings[0]
        except RefusedError as refusal:
            reason = str(refusal)
        failure = releases.failure_of(file, targets[0])
        # Nothing is known to be amiss with the one, and the other has an option for its remedy.
        if failure and failure.cause not in (NOT_MODELLED, GUEST_SAMPLES) and not sentences:
            sentences.append(f"There is no remedy for {span}: {reason}.")
    return last_resort or Remedy(sentences)


def targets_for(reader: Reader, model: str) -> list[tuple[str, Sequence[str]]]:
    """The models to convert for, each with its options, until the reader reads a copy."""
    choices: list[tuple[str, Sequence[str]]] = [(model, ())]
    if reader.info.kind != "model":
        choices.append((model, PLAINEST))
    if reader.info.kind == "parser":
        choices.append((min(programs.checked_models(), key=version_key), PLAINEST))
    elif model != trial.model_of(reader):
        choices.append((trial.model_of(reader), PLAINEST))
    return choices


def convert_for_reader(
    original: Original, reader: Reader, model: str, reads: Callable[[Path], bool]
) -> Conversion:
    """`reads` tells whether the reader reads a copy. If it reads none, a RefusedError says why."""
    reasons = []
    for target, options in targets_for(reader, model):
        try:
            conversion = _convert(original, target, options)
        except RefusedError as refusal:
            reasons.append(str(refusal))
            continue
        if reads(original.draft):
            return conversion
        reasons.append("it does not read all of a converted copy either")
    raise RefusedError(reasons[0])


def for_reader(original: Original, reader: Reader, model: str, *, opens: bool = False) -> Remedy:
    """The reader itself must read the copy. Unless it `opens` the original, one command will do."""

    def helps(copy: Path) -> bool:
        attempt = trial.attempt(reader, copy, model)
        return attempt.needs_no_copy or (
            attempt.outcome == "wrong" and bool(attempt.passed) and not opens
        )

    try:
        found = convert_for_reader(original, reader, model, helps)
    except RefusedError as refusal:
        return Remedy([f"There is no remedy for {reader.info.label}: {refusal}."])
    caveats = found.converted.caveats if reader.info.kind == "model" else []
    return _remedy(original, found, *caveats)
