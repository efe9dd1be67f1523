"""The sentence that explain begins with: whether your perf reads the file, why not, what to do."""

from collections.abc import Sequence

from perfcompat.explaining import releases
from perfcompat.explaining.remedy import Concern, Remedy
from perfcompat.explaining.trial import Attempt
from perfcompat.programs import Report

VERBS = {
    "refused": "cannot read",
    "crashed": "crashes on",
    "hung": "hangs on",
    "partial": "shows only part of",
    "wrong": "misreads",
    "erratic": "may not read",
}


def _advice(remedy: Remedy) -> str:
    return remedy.advice or ("run the Fix below" if remedy.command else "no remedy is known")


def for_reader(
    who: str, name: str, file: Report, attempt: Attempt, remedy: Remedy, concerns: Sequence[Concern]
) -> str:
    if not attempt.reads:
        why = attempt.why
        # A cut also takes the features away, and perf may stumble over that first.
        if file["state"] in ("cut", "unfinished") and releases.damage_of(file) not in why:
            why = f"{releases.damage_of(file)}, and {why}"
        return f"{who} {VERBS[attempt.outcome]} {name}: {why}; {_advice(remedy)}."
    if file["state"] != "intact":
        advice = f"; {_advice(remedy)}" if remedy.command or remedy.advice else ""
        part = "" if file["state"] == "malformed" else "what is left of "
        return f"{who} reads {part}{name}, but {releases.damage_of(file)}{advice}."
    briefs = [concern.brief for concern in concerns if concern.brief]
    return f"{who} reads {name}{f', but {briefs[0]}' if briefs else ''}."


def for_no_reader(name: str, file: Report, models: list[Report]) -> str:
    reading = releases.by_failure(file, models)[None]
    who = (
        f"{releases.span(reading, models)} should read"
        if reading
        else "no perf is sure to read all of"
    )
    return f"There is no perf on PATH to try, but by the models {who} {name}."
