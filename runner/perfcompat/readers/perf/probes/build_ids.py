"""`perf buildid-list`, which shows the header's build ids, and with -H those that samples hit."""

from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.output.patterns import find_all
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.address_space import dso_name
from perfcompat.truth.lines import features

LISTED, HIT = "listed file", "hit file"


def _line(name: str, filename: str, build_id: str) -> Line:
    """An id without a stated size is padded with zeros, which some releases print."""
    padded = build_id.ljust(40, "0") if name == HIT else build_id
    return {"kind": "summary", "name": name, "filename": dso_name(filename), "build_id": padded}


def _parse(name: str, text: str) -> list[Line]:
    files = find_all(r"^(?=[0-9a-f]){build_id:word} {filename:rest}", text)
    return [_line(name, file["filename"], file["build_id"]) for file in files]


def hit_files(file: CorpusFile) -> list[Line]:
    """The hit files that have a build id. Hits by callers are optional, since releases differ."""
    hits: dict[str, Line] = {}
    callers = [
        frame for sample in file.truth.resolved_samples for frame in sample.get("frames", [])
    ]
    for places, optional in ((file.truth.resolved_samples, False), (callers, True)):
        for place in places:
            if place.get("build_id"):
                line = _line(HIT, place["dso"], place["build_id"]) | {"optional": optional}
                hits.setdefault(place["dso"], line)
    return list(hits.values())


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    runs, wanted, seen = [], [], []
    stated = features(trial.file.truth.lines)
    if "BUILD_ID" in stated:
        runs.append(perf.run(trial, ["buildid-list", "-f"]))
        entries = stated["BUILD_ID"]["build_ids"]
        wanted += [_line(LISTED, entry["filename"], entry["build_id"]) for entry in entries]
        seen += _parse(LISTED, runs[0].stdout)
    # Any file may be hit in AUX data, so perf then lists them all.
    if "AUXTRACE" not in stated or not runs:
        runs.append(perf.run(trial, ["buildid-list", "-f", "-H"]))
        wanted += hit_files(trial.file)
        # perf adds the id of the running kernel to a recording that has none.
        known = {line["filename"] for line in wanted}
        seen += [line for line in _parse(HIT, runs[-1].stdout) if line["filename"] in known]
    return perf.answer(runs, wanted, seen)
