"""`perf evlist -v` and `-g`, which show each event's attr, its name and its group."""

from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.output.attr import attr_as_shown, parse_attr
from perfcompat.readers.perf.output.features import parse_groups
from perfcompat.readers.perf.output.patterns import find_all
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.events import described_events, groups


def _group_line(found: list[Line]) -> Line:
    return {"kind": "feature", "name": "GROUP_DESC", "groups": found}


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    runs = [perf.run(trial, ["evlist", "-f", "-v"])]
    wanted = [
        attr_as_shown(event.attr) | ({} if event.name is None else {"event_name": event.name})
        for event in described_events(trial.file.truth.lines)
    ]
    seen = [
        {"kind": "attr", "event_name": event["name"], **parse_attr(event["attr"], perf.release)}
        for event in find_all(r"^(?!#){name:s}: (?=type: |size: ){attr:rest}", runs[0].stdout)
    ]
    if stated := groups(trial.file.truth.lines):
        runs.append(perf.run(trial, ["evlist", "-f", "-g"]))
        wanted.append(_group_line(stated))
        seen.append(_group_line(parse_groups(runs[1].stdout)))
    return perf.answer(runs, wanted, seen)
