"""The one name of each outcome and idea, for the page and for docs/glossary.md."""

from collections.abc import Mapping
from typing import Any

from perfcompat.results.severity import HARMS, MET_BY


def _ranks(table: Mapping[Any, str]) -> str:
    return "; ".join(f"`{name}`, {meaning}" for name, meaning in table.items())


# The results file spells the last two `not-run`, and `erratic` with the cause `not-modelled`.
OUTCOMES = {
    "complete": "It ran to the end with nothing missing, and every value that it showed is right.",
    "partial": "It claimed success, but samples, records or features are missing. A cell says "
    "*all missing* if it showed none of them, and otherwise *some missing*.",
    "wrong": "It claimed success, but a value differs or something is invented.",
    "refused": "It stopped with an error.",
    "crashed": "It died of a signal or a panic. That is never a correct refusal.",
    "hung": "It passed its deadline, or its limit on output.",
    "erratic": "Of a model only: perf would go on with bytes that are not the record's, "
    "so anything may follow.",
    "not run": "The reader could not be started, or the machine or the build lacks what a "
    "scenario needs. That is never a pass.",
    "not modelled": "Of a model only: the file holds something that the model cannot follow.",
}

TERMS = {
    "perfcompat": "The test suite for the perf.data format that these results come from. In a "
    "clone of it, `make setup matrix` fetches real perf releases and runs every case, and "
    "`pip install .` installs it.",
    "attr": "`struct perf_event_attr`, which describes an event, as `perf evlist -v` prints it. "
    "It grows as the kernel gains features, and each recording states its size.",
    "end marker": "The last PERF_RECORD_HEADER_FEATURE that `perf record -o -` writes. It has no "
    "content, and its id is the writer's HEADER_LAST_FEATURE, which grows with each new feature.",
    "record type": "The PERF_RECORD_* number in a record's header. Those below 64 come from the "
    "kernel, and those from 64 on are perf's own.",
    "reader": "A program that reads perf.data: a build of perf, another parser, or a model.",
    "case": "One variant of the format, with the true value of all that is in it.",
    "scenario": "A case that is given to ordinary shell commands, such as `perf sched latency`.",
    "route": "Another way for a scenario's recording to reach a command, which must then print "
    "the same. `script@file-to-pipe` reads it through `perf inject -o -`.",
    "delivery": "How a recording reaches the reader: as a `file`, through a `pipe` as from `perf "
    "record -o -`, as such pipe data `stored` in a file, or as a `dir` from `--threads`.",
    "command": "One way of asking a reader, such as `script` or `inject`; case files call these "
    "`probes`. Another parser has only `read`. `record` says whether a perf wrote a sound file.",
    "cell": "One case, in one delivery, given to one command of one reader.",
    "square": "All the commands of one reader, on one case in one delivery.",
    "outcome": "How a cell ended.",
    "notice": "What the reader told its user: it *asks to update* (`update`), "
    "it *warns* of something else (`other`), or it says nothing (`none`).",
    "rule": "One of the six things that every reader is held to. An outcome alone breaks none: "
    "a damaged file may be refused.",
    "judged": "Compared with the true value. A field that the reader did not show is not judged, "
    "and has not passed. The fields are those of every record, feature and attr. Values that "
    "follow from several of them, such as a sample's function, are counted apart.",
    "fault": "One defect of a reader, however many cells it breaks. The errata explain those of "
    "the real readers. Other cells are one fault if they fail alike in a message or field.",
    "reach": f"Who meets a fault. Lists go by it first, in this order: {_ranks(MET_BY)}.",
    "harm": f"What a fault does. Within one reach, the order is: {_ranks(HARMS)}.",
    "first bad": "The oldest release of perf that shows a fault, among those that were run. The "
    "fault may have come with any release after the one that was run before it.",
    "flaw": "Something that is wrong with a file, and not with its reader.",
    "gap": "What a parser declares that it does not support. A clean refusal there breaks no rule.",
    "model": "The checker's replay of one perf release, which follows the format's history.",
    "model reference": "No real program, but what an ideal reader would do: a model that knows "
    "the whole format and has none of perf's faults.",
    "predicted": "Only a model ran, where *observed* means that a real reader did. It is "
    "*unchecked* if no real perf was held against that model.",
    "cause": "Why a cell ended so. A model names one of a fixed list.",
    "regression": "A cell that is worse in one reader than in another: it newly breaks a rule, or "
    "less of it is right. To end alike and be held to other rules is none. The totals of `diff` "
    "count findings, and not cells.",
    "finding": "The changes between two builds that have one cause, in `diff` and `gate`.",
    "baseline": "What one build did in every cell, stored for `perfcompat gate` to compare with.",
}

# For each command of a cell, what a user of perf would type, and what is looked at.
COMMANDS = {
    "script": ("perf script", "Each sample, with all of its fields."),
    "report": ("perf report", "The number of samples in each function."),
    "inject": ("perf inject", "Its output, which the same perf reads back with `perf script`."),
    "header": ("perf report --header-only", "Every feature that it prints."),
    "events": ("perf evlist -v", "Each attr, its name and its group."),
    "build-ids": ("perf buildid-list", "The build ids, and with `-H` those that samples hit."),
    "records": ("perf report -D", "The fields of each record."),
    "sideband": (
        "perf script --show-*-events",
        "The records beside the samples, such as PERF_RECORD_MMAP2 and PERF_RECORD_COMM.",
    ),
    "effects": (
        "perf script -F comm,dso,sym",
        "What the other records make of each sample: its command, file and function.",
    ),
    "histogram": ("perf report -F sample,period", "The sums by thread, cgroup and socket."),
    "counters": ("perf stat report", "Each counter, also in `perf script`, and their sums."),
    "inject-dump": ("perf inject (every field)", "Its output must keep all that its input has."),
    **{
        f"inject-{name}": (f"perf inject {option}", "Its output, field by field.")
        for name, option in (
            ("b", "-b"),
            ("buildid-all", "--buildid-all"),
            ("known-build-ids", "--known-build-ids"),
            ("mmap2-buildids", "--mmap2-buildids"),
            ("mmap2-buildid-all", "--mmap2-buildid-all"),
            ("jit", "--jit"),
            ("sched-stat", "--sched-stat"),
        )
    },
    "new-types": ("perf inject (new types)", "It must keep what no layout covers yet."),
    "read": ("a parser's own command", "The one command of a reader that is not perf."),
    "scenarios": ("other perf commands", "What each scenario's shell commands print."),
}


def command_name(command: str) -> str:
    return COMMANDS[command][0] if command in COMMANDS else command
