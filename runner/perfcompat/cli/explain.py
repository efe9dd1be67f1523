"""perfcompat explain: what a recording is, who reads it, and how to fix it.

The checker replays the file as every release in one pass, and this module puts its report into
sentences. With --reader, one real reader is run as well.
"""

import argparse
import itertools
import os
import textwrap
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import from_recording
from perfcompat.programs.reports import FileReport, Verdict
from perfcompat.readers.reading import Reader
from perfcompat.readers.registry import resolve
from perfcompat.run.engine import Engine
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK
from perfcompat.support.text import as_operand, count, listed, quote, say

WIDTH = 100
LONGEST_STEM = 200
# For each cause that means a recording inside something else, the command that gets it out.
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
READS = ("Read by", "")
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
    parser.add_argument("--reader", metavar="R", help=options.READER_HELP)


def _free_name(path: str, suffix: str) -> str:
    base = "perf" if path == "-" else os.path.basename(os.path.abspath(path))
    stem = f"{base.removesuffix('.data')[:LONGEST_STEM]}.{suffix}"
    numbered = (f"{stem}.{number}.data" for number in itertools.count(1))
    names = itertools.chain([f"{stem}.data"], numbered)
    return quote(as_operand(next(name for name in names if not os.path.lexists(name))))


def _not_a_recording(path: str, file: FileReport) -> list[str]:
    lines = [f"{quote(path)} is not a perf.data recording: {file['flaws'][0]['meaning']}."]
    if template := UNWRAP.get(file["cause"]):
        new = _free_name(path, "unwrapped")
        command = template.format(path=quote(as_operand(path)), new=new, start=file["offset"] + 1)
        lines.append(f"Fix: {command}")
    elif file["cause"] == "script-text":
        lines.append("Text cannot be turned back into a recording; ask for the perf.data itself.")
    return lines


def _state(path: str, file: FileReport) -> list[str]:
    lines = [f"{quote(path)}: {STATES[file['state']]}."]
    for flaw in file["flaws"]:
        # The features come last in a file, so any earlier cut loses them. That goes without saying.
        if flaw["cause"] == "cut-features" and file["cause"] != "cut-features":
            continue
        detail = f" ({flaw['detail']})" if flaw["detail"] else ""
        lines.append(f"At offset {flaw['first'][0]['offset']}, {flaw['meaning']}{detail}.")
    return lines


def _writer(file: FileReport) -> str:
    writer = file["writer"]
    if writer["tool"] == "simpleperf":
        who = "Android's simpleperf"
    elif writer["version"]:
        who = f"perf {writer['version']}"
    elif writer["future"]:
        who = "a perf newer than perfcompat knows"
    else:
        who = f"perf {writer['oldest']} or later (it does not say)"
    kernel = writer["kernel"] and f"kernel {writer['kernel']}"
    where = ", ".join(filter(None, [writer["arch"], kernel]))
    return f"Written by {who} on {where}." if where else f"Written by {who}."


def _content(file: FileReport) -> str:
    names = [event["name"] for event in file["events"] if event["name"]]
    events = listed(names) if 0 < len(names) <= 4 else count(len(file["events"]), "event")
    fields = {name for event in file["events"] for name in event["fields"]}
    unknown_records = sum(
        record["count"]
        for record in file["records"]
        if record["name"] == "simpleperf" or "unknown" in record["name"]
    )
    unknown_features = any(not feature["name"] for feature in file["features"])
    directory = f"a directory of {count(len(file['files']), 'file')}"
    traits = {
        directory if file["mode"] == "dir" else f"{file['mode']} mode": True,
        f"{file['bytes']:,} bytes": True,
        f"compressed ({file['compression']})": file["compression"] != "none",
        "big-endian": file["endian"] == "big",
        "call chains": "callchain" in fields,
        "stack dumps": "stack_user" in fields,
        "counters of perf stat": any(record["name"] == "STAT" for record in file["records"]),
        f"{file['lost']} lost": file["lost"],
        f"{count(unknown_records, 'record')} of types that perf does not have": unknown_records,
        "features that perf does not have": unknown_features,
    }
    present = ", ".join(text for text, has in traits.items() if has)
    return f"Holds {count(file['samples'], 'sample')} of {events}; {present}."


def _span(chosen: list[str], series: list[str]) -> str:
    runs = [list(run) for inside, run in itertools.groupby(series, chosen.__contains__) if inside]
    return "perf " + listed(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def _verdict(file: FileReport, model: Verdict) -> tuple[str, str]:
    if model["outcome"] == "complete":
        return READS
    if model["cause"] == "attr-too-large":
        size = max(event["attr_size"] for event in file["events"])
        return VERBS[model["outcome"]], f": its attr, of {size} bytes, is larger than theirs"
    return VERBS[model["outcome"]], f": {model['meaning']}"


def _releases(file: FileReport, models: list[Verdict]) -> list[str]:
    """Names the releases that read the file, and then the others from the newest down."""
    by_verdict: dict[tuple[str, str], list[str]] = {READS: []}
    for model in reversed(models):
        by_verdict.setdefault(_verdict(file, model), []).append(model["model"])
    series = [model["model"] for model in models]
    lines = [
        f"{verb} {_span(chosen, series)}{why}." if chosen else "No perf release reads all of it."
        for (verb, why), chosen in by_verdict.items()
    ]
    if file["compression"] != "none":
        lines.append("A perf built without zstd loses the compressed samples and says nothing.")
    return [*lines, "Those verdicts are the models' predictions; --reader runs a real one."]


def _model_for(reader: Reader) -> str:
    info = reader.info
    if info.kind == "model":
        return info.version
    return info.model_column.removeprefix("model:") or info.release


def _try_reader(reader: Reader, path: str, predicted: Verdict) -> tuple[bool, str]:
    info, foresees_failure = reader.info, predicted["outcome"] != "complete"
    if info.kind == "model" or path == "-":
        why = f": {predicted['meaning']}" if foresees_failure else ""
        return not why, f"Predicted for {predicted['model']}: {predicted['outcome']}{why}."
    with Engine() as engine:
        file = from_recording(Case("recording", "", ""), Path(path), engine.work)
        delivery = "stored" if file.info.mode == "pipe" else file.info.mode
        cell = engine.run_cell(file, reader, delivery, info.main_command)
    if cell.outcome == "complete":
        return True, f"Ran {info.label}: it reads every sample."
    why = (
        predicted["meaning"]
        if info.model_column and foresees_failure
        else cell.output.partition("\n")[0]
    )
    return False, ": ".join(filter(None, [f"Ran {info.label}", cell.summary, why])) + "."


def _fix(path: str, file: FileReport, target: str | None) -> list[str]:
    if file.get("cause") == "directory-part":
        directory = os.path.dirname(path) or "."
        if any(Path(directory).glob("data.*")) and os.path.basename(path) == "data":
            command = f"perf report -i {quote(as_operand(directory))}"
            return [f"Fix: name the directory, not this file: {command}"]
        return [
            "The samples lie in the data.N files that were beside it; fetch the whole directory."
        ]
    if not target or not file["events"]:
        return []
    name = _free_name(path, "for-" + target.split(",", maxsplit=1)[0])
    return [f"Fix: perfcompat convert {quote(as_operand(path))} --for {target} -o {name}"]


def _usual_target(models: list[Verdict], damaged: bool) -> str | None:
    """The release to convert for: the newest that fails, preferring one with a checked model."""
    failing = [model for model in models if damaged or model["outcome"] != "complete"]
    preferred = [model for model in failing if model["checked"]] or failing
    return preferred[-1]["model"] if preferred else None


def run(arguments: argparse.Namespace) -> int:
    path = arguments.path
    reader = resolve(arguments.reader) if arguments.reader else None
    own_model = _model_for(reader) if reader else ""
    series = programs.history()["series"]
    report = programs.check(path, models=[*series, own_model] if own_model else series)
    file, models = report["file"], report["readers"][: len(series)]
    if file["state"] == "not-perf":
        say(*_not_a_recording(path, file))
        return EXIT_FINDINGS

    lines = _state(path, file)
    if file["events"]:
        lines += [_writer(file), _content(file), *_releases(file, models)]
    damaged = file["state"] != "intact"
    reads, target = True, _usual_target(models, damaged)
    if reader:
        reads, line = _try_reader(reader, path, report["readers"][-1])
        lines.append(line)
        target = own_model if damaged or not reads else None
    wrapper = textwrap.TextWrapper(
        WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    for line in lines:
        say(*wrapper.wrap(line))
    say(*_fix(path, file, target))
    return EXIT_FINDINGS if damaged or not reads else EXIT_OK
