"""Says which releases read a file, by their models. Reading it means with every command."""

import itertools
from dataclasses import dataclass

from perfcompat.explaining.description import unknown_records
from perfcompat.programs import Report
from perfcompat.support.text import count, listed

# Each outcome has the same name here as in the matrix.
VERBS = {
    "refused": "Refused by",
    "partial": "Partial, with samples lost, in",
    "wrong": "Wrong values in",
    "crashed": "Crashes",
    "hung": "Hangs",
    "erratic": "Erratic in",
}
# The cause of a failure that is none to the models, since skipping is what the rules ask for.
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
    def verb(self) -> str:
        if self.cause == SKIPPED:
            return "Read only in part by"
        return "Not modelled for" if self.is_unknown else VERBS[self.outcome]


def reason(file: Report, verdict: Report) -> str:
    if verdict["cause"] == "attr-too-large":
        size = max(event["attr_size"] for event in file["events"])
        return f"the attr, of {size} bytes, is larger than this release's"
    if verdict["cause"] == "not-modelled":
        return f"the models do not cover {verdict['detail']}"
    return str(verdict["meaning"])


def damage_of(file: Report) -> str:
    """The flaw that says the most of a damaged file."""
    return next(str(flaw["meaning"]) for flaw in file["flaws"] if flaw["cause"] == file["cause"])


def skipping(file: Report) -> Failure:
    """What is said of a release that steps over the records which nobody knows."""
    skipped = count(unknown_records(file), "record")
    reason = f"it skips {skipped} of a type that no release knows, which may hold samples"
    return Failure("partial", SKIPPED, reason, "")


def failure_of(file: Report, model: Report) -> Failure | None:
    commands = model["commands"]
    failing = [name for name, verdict in commands.items() if verdict["outcome"] != "complete"]
    if not failing:
        return skipping(file) if unknown_records(file) else None
    first, named = commands[failing[0]], ""
    if reading := [name for name in commands if name not in failing]:
        named = f" (perf {listed(failing)} only, not perf {listed(reading, 'or')})"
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
    return "perf " + listed(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def sentences(file: Report, models: list[Report]) -> list[str]:
    groups, lines = by_failure(file, models), []
    for failure, chosen in groups.items():
        if failure:
            releases = span(chosen, models)
            lines.append(f"{failure.verb} {releases}{failure.commands}: {failure.reason}.")
        elif chosen:
            lines.append(f"Read by {span(chosen, models)}.")
        elif any(other and other.is_unknown for other in groups):
            lines.append("No perf release is known to read all of it.")
        else:
            lines.append("No perf release reads all of it.")
    if file["compression"] != "none":
        lines.append("A perf built without zstd loses the compressed samples and says nothing.")
    commands = listed(f"perf {name}" for name in models[-1]["commands"])
    return [*lines, f"Those are the models' predictions for {commands}."]
