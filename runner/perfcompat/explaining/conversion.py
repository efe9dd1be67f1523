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

# A recording with none of these records has no data that is worth converting.
CONTENT = ("SAMPLE", "STAT", "AUXTRACE", "SCHEDSTAT_CPU")
# The fallback options, for a reader that fails on a copy made for the release that it supports.
PLAINEST = ("--mode", "file", "--compress", "none")


@dataclass(frozen=True)
class Original:
    """The recording to convert."""

    # The name that the user gave, and the path from which the recording can be read.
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
    """Writes the output to `original.draft`, or raises a RefusedError."""
    shutil.rmtree(original.draft.parent, ignore_errors=True)
    original.draft.parent.mkdir()
    try:
        converted = convert(original.path, model, original.draft, allow_loss=True, options=options)
    except RefusedError as refusal:
        raise RefusedError(str(refusal).removeprefix(f"{as_operand(original.path)}: ")) from refusal
    if not has_records(converted.file, *CONTENT):
        raise RefusedError("a converted copy would hold no samples and no counters")
    if converted.losses:
        options = [*options, "--allow-loss"]
    return Conversion(model, ("--for", model, *options), converted)


def _remedy(original: Original, conversion: Conversion, *sentences: str) -> Remedy:
    new = free_name(original.name, "for-" + conversion.model.split(",", maxsplit=1)[0])
    words = [as_operand(original.name), *conversion.options, "-o", new]
    if losses := [f"- {loss}." for loss in conversion.converted.losses]:
        losses.insert(
            0, "The conversion below needs --allow-loss, because data is lost or altered:"
        )
    command = "perfcompat convert " + " ".join(map(quote, words))
    return Remedy(
        [*sentences, *losses], command, "To convert the file, run the command on the last line."
    )


def _gains(file: Report, before: Report, after: Report) -> bool:
    """Whether the release reads more of the copy than of the original, or at least warns less."""
    # A conversion cannot restore samples that the file has lost.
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
    """For each group of releases that fail in the same way: which to try, and the group's name.

    Releases that distributions ship, and whose model is checked against a real perf, come first,
    newest first. A release that can read a damaged file comes last, since a conversion would at
    best save it a warning.
    """
    shipped = {each.name for each in shipped_definitions() if each.is_default_perf}

    def checked(group: list[Report]) -> list[Report]:
        own = [model for model in group if model["model"] in programs.checked_models()]
        return [model for model in own if f"perf-{model['model']}" in shipped] or own

    groups = releases.by_failure(file, models)
    # A release that skips unknown records already reads all that a copy could give it.
    reading = groups.pop(None) + groups.pop(releases.skipping(file), [])
    failing = sorted(groups.values(), key=lambda group: not checked(group))
    for group in filter(None, [*failing, reading if file["state"] != "intact" else []]):
        yield checked(group) or group[:1], releases.span(group, models)


def convert_for_series(original: Original, file: Report, series: str) -> Conversion:
    """If the model was never checked against a real perf, the copy is a plain uncompressed file."""
    if series in programs.checked_models():
        return _convert(original, programs.checked_models()[series])
    is_plain = file["mode"] != "pipe" and file["compression"] == "none"
    return _convert(original, series, () if is_plain else PLAINEST)


def _helpful_copy(original: Original, file: Report, targets: list[Report]) -> Conversion:
    """Converts for the first target that would not misread its copy, or else for the first one."""
    misread: list[Conversion] = []
    for target in targets:
        try:
            conversion = convert_for_series(original, file, target["model"])
            if not _gains(file, target, conversion.converted.verdict):
                raise RefusedError(
                    "perf would read no more from a converted copy than from the original"
                )
        except RefusedError:
            if not misread:
                raise
            break
        if not conversion.converted.misreadings:
            return conversion
        misread.append(conversion)
    return misread[0]


def for_releases(original: Original, file: Report, models: list[Report]) -> Remedy:
    """If no conversion helps the first release that fails, says so and tries the next release.

    A copy that its release would still misread is offered only if no other copy helps, and only
    for a release that cannot open the original.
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
        # Content that is not modelled may be read fine, and guest samples need only a perf option.
        if failure and failure.cause not in (NOT_MODELLED, GUEST_SAMPLES) and not sentences:
            sentences.append(f"No conversion helps {span}: {reason}.")
    return last_resort or Remedy(sentences)


def targets_for(reader: Reader, model: str) -> list[tuple[str, Sequence[str]]]:
    """The models to convert for, with their options, in the order in which to try them."""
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
    """`reads` returns whether the reader reads a copy. Raises RefusedError if no copy passes."""
    reasons = []
    for target, options in targets_for(reader, model):
        try:
            conversion = _convert(original, target, options)
        except RefusedError as refusal:
            reasons.append(str(refusal))
            continue
        if reads(original.draft):
            return conversion
        reasons.append("the reader also fails to read the whole of a converted copy")
    raise RefusedError(reasons[0])


def for_reader(original: Original, reader: Reader, model: str, *, opens: bool = False) -> Remedy:
    """Finds a copy that the reader itself reads.

    If the reader cannot even open the original (`opens` is false), a copy is also good enough when
    one command reads it and another shows wrong values.
    """

    def helps(copy: Path) -> bool:
        attempt = trial.attempt(reader, copy, model)
        return attempt.needs_no_copy or (
            attempt.outcome == "wrong" and bool(attempt.passed) and not opens
        )

    try:
        found = convert_for_reader(original, reader, model, helps)
    except RefusedError as refusal:
        return Remedy([f"No conversion helps {reader.info.label}: {refusal}."])
    caveats = found.converted.caveats if reader.info.kind == "model" else []
    return _remedy(original, found, *caveats)
