"""perfcompat explain: what a recording is, who reads it, and how to fix it."""

import argparse
import itertools
import os
import textwrap
from pathlib import Path

from .. import tools
from ..cases import Case
from ..engine import Engine
from ..errors import FINDINGS, NOTHING_TO_REPORT
from ..readers import resolve
from ..reading import Reader
from ..specimen import from_recording
from ..text import count, listed, operand, quote, say
from ..tools import Json
from . import common

WIDTH = 100
UNWRAP = {
    "gzip-wrapper": "gzip -dc {path} > {new}",
    "xz-wrapper": "xz -dc {path} > {new}",
    "zstd-wrapper": "zstd -dc {path} > {new}",
    "bzip2-wrapper": "bzip2 -dc {path} > {new}",
    "tar-wrapper": "tar -xf {path}",
    "zip-wrapper": "unzip {path}",
    "text-before-header": "tail -c +{start} {path} > {new}",
}
STATES = {
    "intact": "intact",
    "unfinished": "damaged (unfinished)",
    "cut": "damaged (cut short)",
    "malformed": "damaged (malformed)",
}
VERBS = {
    "refused": "Refused by",
    "partial": "Loses samples in",
    "wrong": "Misread by",
    "crashed": "Crashes",
    "erratic": "Unreliable in",
    "not-run": "Not predicted for",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a recording, or - for standard input")
    parser.add_argument("--reader", metavar="R", help=common.READER_HELP)


def _free_name(path: str, suffix: str) -> str:
    stem = (
        "perf"
        if path == "-"
        else os.path.abspath(path).rpartition("/")[2].removesuffix(".data")[:200]
    )
    names = (
        f"{stem}.{suffix}{f'.{number}' if number else ''}.data" for number in itertools.count()
    )
    return quote(operand(next(name for name in names if not os.path.lexists(name))))


def _foreign(path: str, file: Json) -> list[str]:
    lines = [f"{quote(path)} is not a perf.data recording: {file['flaws'][0]['meaning']}."]
    if command := UNWRAP.get(file["cause"]):
        lines.append(
            "Fix: "
            + command.format(
                path=quote(operand(path)),
                new=_free_name(path, "unwrapped"),
                start=file["offset"] + 1,
            )
        )
    elif file["cause"] == "script-text":
        lines.append(
            "Text cannot be turned back into a recording; ask for the perf.data that it was "
            "made from."
        )
    return lines


def _writer(file: Json) -> str:
    writer = file["writer"]
    who = "Android's simpleperf" if writer["tool"] == "simpleperf" else f"perf {writer['version']}"
    if writer["tool"] == "perf" and not writer["version"]:
        who = (
            "a perf newer than perfcompat knows"
            if writer["future"]
            else f"perf {writer['oldest']} or later (it does not say)"
        )
    where = ", ".join(
        filter(None, [writer["arch"], writer["kernel"] and f"kernel {writer['kernel']}"])
    )
    return f"Written by {who}" + (f" on {where}" if where else "") + "."


def _content(file: Json) -> str:
    names = [event["name"] for event in file["events"] if event["name"]]
    events = listed(names) if 0 < len(names) <= 4 else count(len(file["events"]), "event")
    fields = {name for event in file["events"] for name in event["fields"]}
    unknown = sum(
        record["count"]
        for record in file["records"]
        if record["name"] == "simpleperf" or "unknown" in record["name"]
    )
    traits = {
        {
            "file": "file mode",
            "pipe": "pipe mode",
            "dir": f"a directory of {count(len(file['files']), 'file')}",
        }[file["mode"]]: True,
        f"{file['bytes']:,} bytes": True,
        f"compressed ({file['compression']})": file["compression"] != "none",
        "big-endian": file["endian"] == "big",
        "call chains": "callchain" in fields,
        "stack dumps": "stack_user" in fields,
        "counters of perf stat": any(record["name"] == "STAT" for record in file["records"]),
        f"{file['lost']} lost": bool(file["lost"]),
        f"{count(unknown, 'record')} of types that perf does not have": bool(unknown),
        "features that perf does not have": any(
            not feature["name"] for feature in file["features"]
        ),
    }
    return (
        f"Holds {count(file['samples'], 'sample')} of {events}; "
        f"{', '.join(text for text, has in traits.items() if has)}."
    )


def _span(models: list[Json], everyone: list[Json]) -> str:
    runs = [
        [m["model"] for m in run]
        for inside, run in itertools.groupby(everyone, models.__contains__)
        if inside
    ]
    return "perf " + listed(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def _releases(file: Json, models: list[Json]) -> list[str]:
    def verdict(model: Json) -> tuple[str, str]:
        if model["cause"] == "attr-too-large":
            size = max(event["attr_size"] for event in file["events"])
            return model["outcome"], f"its attr, of {size} bytes, is larger than theirs"
        return model["outcome"], model["meaning"] if model["outcome"] != "complete" else ""

    lines = []
    for outcome, meaning in sorted(
        dict.fromkeys(map(verdict, reversed(models))), key=lambda pair: pair[0] != "complete"
    ):
        span = _span([model for model in models if verdict(model) == (outcome, meaning)], models)
        lines.append(
            f"Read by {span}." if outcome == "complete" else f"{VERBS[outcome]} {span}: {meaning}."
        )
    if not lines[0].startswith("Read by"):
        lines.insert(0, "No perf release reads all of it.")
    if file["compression"] != "none":
        lines.append("A perf built without zstd loses the compressed samples and says nothing.")
    return [*lines, "Those verdicts are the models' predictions; --reader runs a real one."]


def _try_reader(reader: Reader, path: str, report: Json) -> tuple[bool, str]:
    info = reader.info
    if info.kind == "model" or path == "-":
        predicted = report["readers"][-1]
        why = f": {predicted['meaning']}" if predicted["outcome"] != "complete" else ""
        return not why, f"Predicted for {predicted['model']}: {predicted['outcome']}{why}."
    with Engine() as engine:
        specimen = from_recording(Case("recording", "", ""), Path(path), engine.work)
        delivery = "stored" if specimen.info.mode == "pipe" else specimen.info.mode
        cell = engine.cell(specimen, reader, delivery, info.main_command)
    if cell.outcome == "complete":
        return True, f"Ran {info.label}: it reads every sample."
    predicted = report["readers"][-1]
    why = (
        predicted.get("meaning")
        if info.twin and predicted["outcome"] != "complete"
        else cell.output.partition("\n")[0]
    )
    return False, f"Ran {info.label}: {cell.summary}" + (f": {why}" if why else "") + "."


def _fix(path: str, file: Json, target: str | None) -> list[str]:
    if file.get("cause") == "directory-part":
        directory = os.path.dirname(path) or "."
        if any(Path(directory).glob("data.*")) and os.path.basename(path) == "data":
            return [
                (
                    "Fix: name the directory, not this file: perf report -i "
                    f"{quote(operand(directory))}"
                )
            ]
        return [
            "The samples lie in the data.N files that were beside it; fetch the whole directory."
        ]
    if not target or not file["events"]:
        return []
    name = _free_name(path, "for-" + target.split(",", maxsplit=1)[0])
    return [f"Fix: perfcompat convert {quote(operand(path))} --for {target} -o {name}"]


def _usual_target(models: list[Json], damaged: bool) -> str | None:
    """The newest release that fails, among those that a binary has checked; for damage, the
    newest of all."""
    failing = [model for model in models if damaged or model["outcome"] != "complete"]
    return next(
        (
            str(model["model"])
            for model in [*(m for m in reversed(failing) if m["checked"]), *reversed(failing)]
        ),
        None,
    )


def run(arguments: argparse.Namespace) -> int:
    path = arguments.path
    reader = resolve(arguments.reader) if arguments.reader else None
    own_model = ""
    if reader:
        own_model = (
            reader.info.version
            if reader.info.kind == "model"
            else reader.info.twin.removeprefix("model:") or reader.info.release
        )
    series = tools.history()["series"]
    report = tools.check(path, models=[*series, *filter(None, [own_model])])
    file, models = report["file"], report["readers"][: len(series)]
    if file["state"] == "not-perf":
        say(*_foreign(path, file))
        return FINDINGS

    damaged = file["state"] != "intact"
    lines = [f"{quote(path)}: {STATES[file['state']]}."]
    for flaw in file["flaws"]:
        if flaw["cause"] != "cut-features" or file["cause"] == "cut-features":
            lines.append(
                f"At offset {flaw['first'][0]['offset']}, {flaw['meaning']}"
                + (f" ({flaw['detail']})" if flaw["detail"] else "")
                + "."
            )
    lines += [_writer(file), _content(file), *_releases(file, models)] if file["events"] else []
    reads, target = True, _usual_target(models, damaged)
    if reader:
        reads, line = _try_reader(reader, path, report)
        lines.append(line)
        target = own_model if damaged or not reads else None
    say(
        *(
            part
            for line in lines
            for part in textwrap.wrap(
                line, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        )
    )
    say(*_fix(path, file, target))
    return FINDINGS if damaged or not reads else NOTHING_TO_REPORT
