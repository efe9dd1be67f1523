"""The first paragraph of explain's output: whether your perf reads the file, and what to do."""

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
    "erratic": "may fail on",
}


def _advice(remedy: Remedy) -> str:
    return remedy.advice or (
        "Run the command on the last line." if remedy.command else "No remedy is known."
    )


def for_reader(
    who: str, name: str, file: Report, attempt: Attempt, remedy: Remedy, concerns: Sequence[Concern]
) -> str:
    if not attempt.reads:
        why = attempt.why
        # A truncated file has also lost its features, and perf may fail on that first.
        if file["state"] in ("cut", "unfinished") and releases.damage_of(file) not in why:
            why = f"{releases.damage_of(file)}, and {why}"
        elif file["state"] == "malformed" and releases.damage_of(file) not in why:
            why += ". The file is also damaged, as described below"
        return f"{who} {VERBS[attempt.outcome]} {name}: {why}. {_advice(remedy)}"
    if file["state"] != "intact":
        advice = f" {_advice(remedy)}" if remedy.command or remedy.advice else ""
        part = "" if file["state"] == "malformed" else "what is left of "
        return f"{who} reads {part}{name}, but {releases.damage_of(file)}.{advice}"
    briefs = [concern.brief for concern in concerns if concern.brief]
    return f"{who} reads {name}{f', but {briefs[0]}' if briefs else ''}."


def for_no_reader(name: str, file: Report, models: list[Report]) -> str:
    reading = releases.by_failure(file, models)[None]
    prediction = (
        f"perfcompat predicts that {releases.span(reading, models)} can read {name}"
        if reading
        else f"perfcompat knows of no perf release that is sure to read all of {name}"
    )
    return f"There is no perf on PATH to try. {prediction}."
