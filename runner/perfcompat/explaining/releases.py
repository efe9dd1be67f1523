"""Predicts which releases read a file. A release counts only if all its commands read it."""

import itertools
from dataclasses import dataclass

from perfcompat.explaining.description import unknown_records
from perfcompat.programs import Report
from perfcompat.support.text import count, from_to, listed

# For each outcome, what a release is predicted to do.
PREDICTIONS = {
    "refused": "will refuse the file",
    "partial": "will miss samples",
    "wrong": "will show wrong values",
    "crashed": "will crash",
    "hung": "will hang",
    "erratic": "will misparse the file, with unpredictable results",
}
# The cause for a release that skips unknown records. The models count that as success, since the
# rules ask for it, but the user may still be missing samples.
SKIPPED = "skipped"


@dataclass(frozen=True)
class Failure:
    """How a release fails on a file, in the first of its commands that does."""

    outcome: str
    cause: str
    reason: str
    # Names the commands that fail and those that do not, unless all of them fail.
    commands: str

    @property
    def is_unknown(self) -> bool:
        return self.cause == "not-modelled"

    @property
    def prediction(self) -> str:
        """The rest of a sentence that begins with the releases, such as "perf 4.4 to 6.18"."""
        if self.cause == SKIPPED:
            what = "will read only part of the file"
        else:
            what = "may or may not read the file" if self.is_unknown else PREDICTIONS[self.outcome]
        return f"{what}{self.commands}: {self.reason}"


def reason(file: Report, verdict: Report) -> str:
    if verdict["cause"] == "attr-too-large":
        size = max(event["attr_size"] for event in file["events"])
        return f"the perf_event_attr is {size} bytes, more than this release supports"
    if verdict["cause"] == "unpack-size" and file["compression"] == "none":
        return (
            "this release rejects the buffer size in HEADER_COMPRESSED, which perf stat record "
            "leaves at 0"
        )
    if verdict["cause"] == "not-modelled":
        return f"perfcompat's models do not cover {verdict['detail']}"
    return str(verdict["meaning"])


def damage_of(file: Report) -> str:
    """Describes the main flaw of a damaged file."""
    return next(str(flaw["meaning"]) for flaw in file["flaws"] if flaw["cause"] == file["cause"])


def skipping(file: Report) -> Failure:
    """The failure of a release that skips records whose type no release knows."""
    skipped = count(unknown_records(file), "record")
    reason = f"it skips {skipped} of a type that no release knows, and so may miss samples"
    return Failure("partial", SKIPPED, reason, "")


def failure_of(file: Report, model: Report) -> Failure | None:
    commands = model["commands"]
    failing = [name for name, verdict in commands.items() if verdict["outcome"] != "complete"]
    if not failing:
        return skipping(file) if unknown_records(file) else None
    first, named = commands[failing[0]], ""
    if reading := [name for name in commands if name not in failing]:
        named = f" (in perf {listed(failing)}, but not in perf {listed(reading, 'or')})"
    return Failure(first["outcome"], first["cause"] or "", reason(file, first), named)


def by_failure(file: Report, models: list[Report]) -> dict[Failure | None, list[Report]]:
    """The releases that read the file come first, and then the others from the newest down."""
    groups: dict[Failure | None, list[Report]] = {None: []}
    for model in reversed(models):
        groups.setdefault(failure_of(file, model), []).append(model)
    return groups


def span(chosen: list[Report], models: list[Report]) -> str:
    """Such as "perf 5.8 to 5.12 and 6.1"."""
    names = {model["model"] for model in chosen}
    series = (model["model"] for model in models)
    runs = [list(run) for inside, run in itertools.groupby(series, names.__contains__) if inside]
    return "perf " + listed(from_to(run[0], run[-1]) for run in runs)


def sentences(file: Report, models: list[Report]) -> list[str]:
    commands = listed(f"perf {name}" for name in models[-1]["commands"])
    lines = [f"Predictions for {commands}, from perfcompat's model of each release:"]
    groups = by_failure(file, models)
    for failure, chosen in groups.items():
        if failure:
            which = "such a release" if chosen[1:] else "this release"
            prediction = failure.prediction.replace("this release", which)
            lines.append(f"- {span(chosen, models)} {prediction}.")
        elif chosen:
            lines.append(f"- {span(chosen, models)} will read the whole file.")
        elif any(other and other.is_unknown for other in groups):
            lines.append("- No perf release is known to read the whole file.")
        else:
            lines.append("- No perf release will read the whole file.")
    if file["compression"] != "none":
        lines.append("- A perf built without zstd will silently miss the compressed samples.")
    return lines
