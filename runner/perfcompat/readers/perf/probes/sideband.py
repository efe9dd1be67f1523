"""`perf script --show-*-events`, which shows some records with their sample_id and misc."""

import re

from perfcompat.programs import Line
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.patterns import find, merged
from perfcompat.readers.perf.output.records import as_shown, parse_record
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.lines import all_samples_have, attrs, constants, records

# The records that each option shows. Errors in an instruction trace are shown under --itrace=e.
SHOWN_BY = {
    "--show-task-events": ("COMM", "FORK", "EXIT"),
    "--show-mmap-events": ("MMAP", "MMAP2"),
    "--show-switch-events": ("SWITCH", "SWITCH_CPU_WIDE"),
    "--show-namespace-events": ("NAMESPACES",),
    "--show-cgroup-events": ("CGROUP",),
    "--show-lost-events": ("LOST",),
    "--show-bpf-events": ("KSYMBOL", "BPF_EVENT", "BPF_METADATA"),
    "--show-text-poke-events": ("TEXT_POKE",),
    "--itrace=e": ("AUXTRACE_ERROR",),
}
# perf prints a letter for each mode whose bits are all set, so some modes get several.
CPUMODE_LETTERS = {
    "K": "KERNEL",
    "U": "USER",
    "KUH": "HYPERVISOR",
    "G": "GUEST_KERNEL",
    "KGg": "GUEST_USER",
}
_RECORD = re.compile(r"^(.*?)(?:PERF_RECORD_(\w+)|instruction trace(?= error type))", re.MULTILINE)
_STAMP = r"{pid:d}/{tid:d} (?:\[{cpu:d}\] )?(?:(?=[A-Z]){letters:word} )?(?:{time:seconds}:)?"


def cpumode_of(letters: str) -> int:
    name = CPUMODE_LETTERS.get(re.sub("[MESp]", "", letters))
    return constants("misc")[name] if name else 0


def _parse(text: str) -> list[Line]:
    lines = []
    heads = list(_RECORD.finditer(text))
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        name = head[2] or "AUXTRACE_ERROR"
        record = parse_record(name, text[head.end() : following.start() if following else None])
        if stamp := find(_STAMP, head[1]):
            letters = stamp.pop("letters", "")
            misc: Line = {"cpumode": cpumode_of(letters)}
            if name == "MMAP2":
                misc["MMAP_DATA"] = "M" in letters
            record = merged(record, {"misc": misc, "sample_id": stamp})
        lines.append(record)
    return lines


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    lines = trial.file.truth.lines
    columns = ["pid", "tid", "misc"]
    columns += [name for name in ("cpu", "time") if all_samples_have(lines, name.upper())]
    options = [option for option in SHOWN_BY if option not in READ_OPTIONS]
    run = perf.run(
        trial, ["script", *READ_OPTIONS, "--ns", "-G", "-F", ",".join(columns), *options]
    )
    names = [name for shown in SHOWN_BY.values() for name in shown]
    events = attrs(lines)
    wanted = [as_shown(record, events) for record in records(lines, *names)]
    for record in records(wanted, "FORK", "EXIT"):
        # Without a sample_id, print_event_with_time() puts the record's own time in its place.
        if not record.get("sample_id"):
            record["sample_id"] = {"time": record["time"]}
    return perf.answer([run], wanted, _parse(run.stdout))
