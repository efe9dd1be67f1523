"""Says which releases read a file, by their models. Reading it means with every command."""

import itertools
from dataclasses import dataclass

from perfcompat.programs.reports import CommandVerdict, FileReport, Verdict
from perfcompat.support.text import listed

# Each outcome has the same name here as in the matrix.
VERBS = {
    "refused": "Refused by",
    "partial": "Partial, with samples lost, in",
    "wrong": "Wrong values in",
    "crashed": "Crashes",
    "hung": "Hangs",
    "erratic": "Erratic in",
    "not-run": "Not predicted for",
}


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


def reason(file: FileReport, verdict: CommandVerdict) -> str:
    if verdict["cause"] == "attr-too-large":
        size = max(event["attr_size"] for event in file["events"])
        return f"the attr, of {size} bytes, is larger than this release's"
    if verdict["cause"] == "not-modelled":
        return f"the models do not cover {verdict['detail']}"
    return verdict["meaning"]


def failure_of(file: FileReport, model: Verdict) -> Failure | None:
    commands = model["commands"]
    failing = [name for name, verdict in commands.items() if verdict["outcome"] != "complete"]
    if not failing:
        return None
    first, named = commands[failing[0]], ""
    if reading := [name for name in commands if name not in failing]:
        named = f" (perf {listed(failing)} only, not perf {listed(reading, 'or')})"
    return Failure(first["outcome"], first["cause"] or "", reason(file, first), named)


def by_failure(file: FileReport, models: list[Verdict]) -> dict[Failure | None, list[Verdict]]:
    """The releases that read the file come first, and then the others from the newest down."""
    groups: dict[Failure | None, list[Verdict]] = {None: []}
    for model in reversed(models):
        groups.setdefault(failure_of(file, model), []).append(model)
    return groups


def span(chosen: list[Verdict], models: list[Verdict]) -> str:
    """Such as "perf 5.8 to 5.12 and 6.1"."""
    names = {model["model"] for model in chosen}
    series = (model["model"] for model in models)
    runs = [list(run) for inside, run in itertools.groupby(series, names.__contains__) if inside]
    return "perf " + listed(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def sentences(file: FileReport, models: list[Verdict]) -> list[str]:
    groups, lines = by_failure(file, models), []
    for failure, chosen in groups.items():
        if failure:
            verb = "Not modelled for" if failure.is_unknown else VERBS[failure.outcome]
            lines.append(f"{verb} {span(chosen, models)}{failure.commands}: {failure.reason}.")
        elif chosen:
            lines.append(f"Read by {span(chosen, models)}.")
        elif any(other and other.is_unknown for other in groups):
            lines.append("No perf release is known to read all of it.")
        else:
            lines.append("No perf release reads all of it.")
    if file["compression"] != "none":
        lines.append("A perf built without zstd loses the compressed samples and says nothing.")
    commands = listed(f"perf {name}" for name in models[-1]["commands"])
    return [*lines, f"Those are the models' predictions for {commands}; --reader runs a real one."]
