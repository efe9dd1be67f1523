"""The definitions of the outcomes and terms, for the page and for docs/glossary.md."""

from collections.abc import Mapping
from typing import Any

from perfcompat.results.severity import HARMS, MET_BY


def _ranks(table: Mapping[Any, str]) -> str:
    return ", ".join(f"`{name}` ({meaning})" for name, meaning in table.items())


# The results file spells the last two `not-run`, and `erratic` with the cause `not-modelled`.
OUTCOMES = {
    "complete": "The reader finished, nothing is missing, and every value it printed is right.",
    "partial": "The reader reported success, but samples, records or features are missing. Shown "
    "as *some data missing* or, for example, *all samples missing*.",
    "wrong": "The reader reported success, but printed a wrong value or something that is not in "
    "the file.",
    "refused": "The reader stopped with an error.",
    "crashed": "The reader was killed by a signal, or panicked.",
    "hung": "The reader exceeded its time limit or its limit on output.",
    "erratic": "Only for models: perf would go on to use bytes that do not belong to the record, "
    "so the result cannot be predicted.",
    "not run": "The reader could not be started, or the machine or the build lacks something that "
    "a scenario needs. This never counts as a pass.",
    "not modelled": "Only for models: the file has content that the model does not cover.",
}

TERMS = {
    "perfcompat": "The test suite for the perf.data format that produced these results. In its "
    "source tree, `make setup matrix` fetches real perf releases and runs every case, and "
    "`pip install .` installs it.",
    "attr": "`struct perf_event_attr`, which describes an event. It grows as the kernel gains "
    "features, so each recording states its size.",
    "end marker": "The last PERF_RECORD_HEADER_FEATURE that `perf record -o -` writes. It has no "
    "content, and its id is the writer's HEADER_LAST_FEATURE, which grows with each new feature.",
    "record type": "The PERF_RECORD_* number in a record's header. Types below 64 are *kernel "
    "records*. Types from 64 up are *perf's own*, which the perf tool defines.",
    "reader": "A program that reads perf.data: a build of perf, another parser, or a model.",
    "case": "A test file whose correct contents are known. For example, `unknown-user` has one "
    "record of an unknown type among its samples.",
    "scenario": "A case that runs ordinary shell commands, such as `perf sched latency`, and "
    "checks their output.",
    "route": "Another way of passing a scenario's recording to a command, which must not change "
    "the output. For example, `script@file-to-pipe` passes it through `perf inject -o -`.",
    "delivery": "How a recording reaches the reader: as a `file`; through a `pipe`, as from `perf "
    "record -o -`; as pipe data that was saved to a file (`stored`, shown as *saved pipe*); or "
    "as a directory (`dir`), as from `perf record --threads`.",
    "command": "One way of running a reader on a file, such as `script` or `inject`. Case files "
    "call these `probes`. A parser other than perf has only `read`. The command `record` checks "
    "whether a perf wrote a valid file.",
    "test": "One run: one command of one reader, on one case in one delivery. For example, "
    "`perf script` of perf 6.12 reading the case `plain` from a pipe.",
    "cell": "What stored files and the links of the results page call a test.",
    "square": "One entry of the grid: all the commands of one reader on one case in one delivery. "
    "It shows their worst outcome, in the order crashed, hung, wrong, partial, erratic, refused.",
    "outcome": "How a test ended, such as complete, refused or crashed.",
    "notice": "What the reader told the user: it *asks to update* the tool (`update`), it *warns* "
    "about something else (`other`), or it says nothing (`none`).",
    "rule": "One of six requirements for every reader, such as `no-crash`. Failing to read a file "
    "does not always break a rule: a reader may refuse a damaged file.",
    "judged": "Checked against the correct value. A field that the reader does not print is not "
    "checked, and does not count as passed. *Derived values* are those that are no single field, "
    "such as a sample's function, and are counted separately.",
    "fault": "One bug in a reader, however many tests it breaks. Failing tests that no erratum "
    "explains are grouped by their message or wrong field, which can split one bug or merge two.",
    "erratum": "The description of one known fault, such as `stat-record`. `perfcompat show "
    "stat-record` prints it. Behaviour that perf intends has an erratum too, but is not counted "
    "as a fault.",
    "reach": f"What triggers a fault. Faults are ranked by this first: {_ranks(MET_BY)}. A fault "
    "that takes a newer perf's recording counts as `future` for the newest perf.",
    "harm": f"What a fault does. Faults of the same reach are ranked by this: {_ranks(HARMS)}.",
    "first bad": "The oldest tested release of perf that shows a fault. The fault may have come "
    "from an untested release before that one.",
    "new, fixed": "A fault is new in a release if the previous tested release was seen not to have "
    "it, and fixed if this release was seen not to have it. A release that lacks the command, or "
    "fails for another reason, proves neither.",
    "flaw": "Something wrong with a file, as opposed to a fault in a reader.",
    "gap": "Something that a parser's TOML file declares as unsupported, such as compression. The "
    "parser may refuse such a file without breaking a rule.",
    "model": "A simulation of how one perf release reads a file, such as `model:6.16`. It predicts "
    "the result without running that perf.",
    "model reference": "The model of an ideal reader, which knows the whole format and has none of "
    "perf's faults. It is not a real program.",
    "predicted": "The result comes from a model, whereas an *observed* result comes from running a "
    "real reader. A prediction is *unchecked* if its model was never compared with a real perf.",
    "cause": "The reason for a test's outcome. A model gives one from a fixed list.",
    "regression": "A test in which one reader does worse than another: it breaks a rule that the "
    "other keeps, or gets less of the file right. The same result is no regression just because "
    "different rules apply to the two readers. `diff` counts regressions by finding, not by test.",
    "finding": "In `diff` and `gate`, a group of changed tests that have the same cause.",
    "baseline": "The saved result of every test for one build, which `perfcompat gate` compares "
    "other builds with.",
}

# For each command of a cell, what a user of perf would type, and what is checked.
COMMANDS = {
    "script": ("perf script", "Checks every field of each sample."),
    "report": ("perf report", "Checks the number of samples in each function."),
    "inject": ("perf inject", "Checks its output by reading it with the same `perf script`."),
    "header": ("perf report --header-only", "Checks every feature that it prints."),
    "events": ("perf evlist -v", "Checks each attr, its name and its group."),
    "build-ids": (
        "perf buildid-list",
        "Checks the build ids, and with `-H` those that have samples.",
    ),
    "records": ("perf report -D", "Checks the fields of each record."),
    "sideband": (
        "perf script --show-*-events",
        "Checks the records other than samples, such as PERF_RECORD_MMAP2 and PERF_RECORD_COMM.",
    ),
    "effects": (
        "perf script -F comm,dso,sym",
        "Checks the command, file and function that perf resolves each sample to.",
    ),
    "histogram": ("perf report -F sample,period", "Checks the sums by thread, cgroup and socket."),
    "counters": ("perf stat report", "Checks each counter, also in `perf script`, and their sums."),
    "inject-dump": ("perf inject (every field)", "Checks that the output keeps all of the input."),
    **{
        f"inject-{name}": (f"perf inject {option}", "Checks the output, field by field.")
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
    "new-types": (
        "perf inject (new types)",
        "Checks that the output keeps the types that perfcompat does not know yet.",
    ),
    "read": ("a parser's own command", "The only command of a reader other than perf."),
    "scenarios": ("other perf commands", "Checks what each scenario's shell commands print."),
}


def command_name(command: str) -> str:
    return COMMANDS[command][0] if command in COMMANDS else command
