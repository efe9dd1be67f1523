"""Prepares a perf.data file for the readers, together with the values that they should find.

The file comes from a case, or is a recording that already exists.
"""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from perfcompat import programs
from perfcompat.comparing.outputs import names_in
from perfcompat.corpus.cases import Case
from perfcompat.corpus.held_types import MAGICS, types_in, types_of_rows
from perfcompat.corpus.scenarios import Scenario
from perfcompat.corpus.text_keys import PERF_RECORD_USER_TYPE_START
from perfcompat.programs import Line, Report
from perfcompat.results.matrix import FileInfo
from perfcompat.results.rules import Rule
from perfcompat.results.terms import FileClass, Mode, Origin, file_name
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import digest
from perfcompat.support.locations import FIXTURES, search_path
from perfcompat.support.process import SHELL, Limits, Supervisor
from perfcompat.support.text import version_key
from perfcompat.truth.address_space import Program
from perfcompat.truth.file_truth import Truth
from perfcompat.truth.lines import attrs, comparable
from perfcompat.truth.samples import SPELLINGS, TOTALS, printable_fields, totals

# A file with more samples is given only to commands whose output is compared as a stream.
MOST_SAMPLES_IN_MEMORY = 20_000


@dataclass(frozen=True)
class CorpusFile:
    info: FileInfo
    path: Path
    # The directory to pass as --symfs.
    symfs: Path
    truth: Truth
    # The sample fields that a reader is judged on, as far as it can print them.
    fields: tuple[str, ...]
    compressed: bool
    # It holds something that no release knows, which a reader has to skip.
    has_unknown: bool
    expects_warning: bool
    history_rows: tuple[str, ...] = ()
    # The next four are copied from the Case.
    rules: tuple[Rule, ...] = ()
    compare: tuple[str, ...] = ()
    probes: tuple[str, ...] | None = None
    has_program: bool = False
    # The PERF_AUXTRACE_* type of a recording's hardware trace.
    aux_type: int = 0
    # The case that the generator wrote it from, so that it can write a variant.
    case: Case | None = None
    # For a scenario, `path` is the directory that its setup made. `names` are the words found in
    # those files, which count as values when a command prints them.
    scenario: Scenario | None = None
    names: frozenset[str] = frozenset()
    # Why the setup failed. This is an error only if the machine has all that the scenario needs.
    setup_failure: str = ""

    @property
    def id(self) -> str:
        return self.info.case

    @property
    def is_large(self) -> bool:
        return self.info.samples > MOST_SAMPLES_IN_MEMORY

    @property
    def totals(self) -> Line:
        """The true values of the totals that the case's `compare` asks for."""
        return {name: totals(self.truth.lines)[name] for name in TOTALS if name in self.compare}


def _traits(report: Report) -> dict[str, str]:
    """Properties that do not vary between runs of one perf, so a difference is a change in perf."""
    # The kernel's known record types are left out, since they depend on the workload.
    own_records = (
        r
        for r in report["records"]
        if r["type"] is None or r["type"] >= PERF_RECORD_USER_TYPE_START or r["name"] == "unknown"
    )
    events = report["events"]
    return {
        "attr size": " ".join(sorted({str(event["attr_size"]) for event in events})),
        "sample fields": " ".join(sorted({name for event in events for name in event["fields"]})),
        "compression": report["compression"],
        "end marker": str(report.get("end_marker", "none")),
        "features": " ".join(each["name"] or str(each["id"]) for each in report["features"]),
        "records": " ".join(
            r["name"] if r["name"] != "unknown" else str(r["type"]) for r in own_records
        ),
    }


def _class_of(report: Report) -> FileClass:
    if report["state"] == "intact":
        return "future" if report["writer"]["future"] else "valid"
    return "malformed" if report["state"] == "malformed" else "damaged"


def _recorder_warns(report: Report, samples: int) -> bool:
    """Whether perf is right to warn: about data that the recorder lost, or about no samples."""
    return bool(report["lost"] or report["aux_gaps"]) or not samples


def _judged_fields(truth: Truth, events: Sequence[Line], compare: Sequence[str]) -> tuple[str, ...]:
    fields = printable_fields(events) - ({"stack"} - set(compare))
    if not truth.symfs:
        fields -= {"function", "stack"}
    # perf prints both sets of registers in the same way. If a sample has no regs_intr, its
    # regs_user would be mistaken for them.
    if {"regs_intr", "regs_user"} <= fields and any(
        b"" in rows for rows in truth.table(["regs_intr"]).chunks()
    ):
        fields.discard("regs_intr")
    # With only lists to print, a sample could be a blank line.
    if fields <= {"regs_intr", "regs_user", "branch_stack"}:
        return ()
    return tuple(name for name in SPELLINGS if name in fields)


def from_recording(
    path: Path, work: Path, name: str = "recording", about: str = "", origin: Origin = "case"
) -> CorpusFile:
    """Describes a recording that already exists. `work` is a scratch directory."""
    report, truth = programs.check(path)["file"], Truth(path.absolute())
    samples = report["samples"]
    # A record with PERF_SAMPLE_READ yields one sample for each counter that has advanced, and a
    # malformed record yields none.
    if report["flaws"] or any("read" in event["fields"] for event in report["events"]):
        samples = truth.table(()).count
    with closing(programs.dumped_lines(path, containing=b'"kind":"attr"')) as lines:
        events = list(map(comparable, islice(lines, len(report["events"]))))
    flaws = {f"{each['cause']}: {each['meaning']}": each for each in report["flaws"]}
    info = FileInfo(
        case=name,
        mode=report["mode"] or ("dir" if path.is_dir() else "file"),
        group="Recordings",
        about=about,
        class_=_class_of(report),
        oldest=report["writer"]["oldest"],
        digest=digest(path),
        samples=samples,
        recording=path.name,
        flaws=tuple(flaws),
        details={flaw: each["detail"] for flaw, each in flaws.items() if each["detail"]},
        offsets={flaw: each["first"][0]["offset"] for flaw, each in flaws.items()},
        traits=_traits(report),
        origin=origin,
        holds=types_of_rows(report["rows"]),
        is_private=not path.absolute().is_relative_to(FIXTURES),
    )
    (work / "no-symbols").mkdir(exist_ok=True)
    return CorpusFile(
        info=info,
        path=path.absolute(),
        symfs=work / "no-symbols",
        truth=truth,
        fields=_judged_fields(truth, events, ()),
        compressed=report["compression"] != "none",
        has_unknown=any(record["name"] == "unknown" for record in report["records"]),
        expects_warning=_recorder_warns(report, samples),
        history_rows=tuple(report["rows"]),
        aux_type=report["aux_type"],
    )


def _reencoded(case: Case, source: Path, mode: Mode, work: Path) -> CorpusFile:
    path, arguments = work / file_name(case.id, mode), ("--mode", mode, *case.arguments)
    stated = programs.generate("--from", source, *arguments, "-o", path)
    file, arguments = from_recording(path, work), ("--from", "$SOURCE", *arguments)
    info = replace(file.info, class_=stated["class"], recording="", arguments=arguments)
    return replace(file, info=info, history_rows=tuple(stated["rows"]))


def _generated(case: Case, mode: Mode, work: Path) -> CorpusFile:
    path, symfs, text = work / file_name(case.id, mode), work / "symfs", case.text
    stated, inline = (path.with_name(path.name + end) for end in (".truth", ".jsonl"))
    arguments = ("--mode", mode, *case.arguments) if text or mode != "file" else case.arguments
    if text and text.inline:
        inline.write_text(text.inline, encoding="utf-8")
    source = (text.option, inline if text.inline else text.path) if text else ()
    try:
        said = programs.generate(
            *arguments, *source, "--symfs", symfs, "--truth-to", stated, "-o", path
        )
    except PerfcompatError as error:
        message = f"case {case.id}, {mode} mode: {error}"
        if text and text.inline:
            message = f"{text.path}: {message}".replace(str(inline), text.key)
        raise PerfcompatError(message) from error
    elf = Program(said["program"], said["program_build_id"], tuple(said["program_symbols"]))
    # Functions are checked only for the generator's own samples, since each of those is known to
    # lie in a function.
    truth = Truth(path, stated, not text, elf, symfs if case.has_program else None)
    samples = truth.table(()).count
    info = FileInfo(case.id, mode, "", "", said["class"], said["oldest"], digest(path), samples)
    info, warns = replace(info, arguments=arguments, holds=types_of_rows(said["rows"])), False
    if text:
        # Some things that make a text new or malformed show only when the file is read back, such
        # as where off-CPU samples put their values, or a CPU beyond NRCPUS.
        report = programs.check(path)["file"]
        claimed = "malformed" if case.is_malformed else info.class_
        warns = _recorder_warns(report, samples)
        info = replace(
            info,
            class_=claimed if report["state"] == "intact" else _class_of(report),
            oldest=max(info.oldest, report["writer"]["oldest"], key=version_key),
            arguments=(*arguments, text.option, text.operand),
            text=text.inline,
            holds=types_of_rows([*said["rows"], *report["rows"]]),
        )
    return CorpusFile(
        info=info,
        path=path,
        symfs=symfs,
        truth=truth,
        fields=_judged_fields(truth, attrs(truth.lines) if samples else (), case.compare),
        compressed=said["compression"] != "none",
        has_unknown=said["has_unknown"],
        expects_warning=warns,
        history_rows=tuple(said["rows"]),
        case=case,
    )


def _set_up(case: Case, scenario: Scenario, work: Path) -> CorpusFile:
    path = work / f"{case.id}.scenario"
    path.mkdir()
    environment = {"PATH": search_path(), "HERE": str(scenario.here), "LC_ALL": "C"}
    # $HERE is quoted here, so that the case file need not do it.
    script = re.sub(r"(?<!\")\$HERE\b", '"$HERE"', scenario.setup)
    with closing(Supervisor()) as supervisor:
        done = supervisor.run([*SHELL, script], Limits(60), cwd=path, env=os.environ | environment)
    said = done.stderr.decode(errors="replace").strip() or f"exit status {done.status}"
    parts = {part: part.read_bytes() for part in sorted(path.rglob("*")) if part.is_file()}
    contents = list(parts.values())
    recipe = hashlib.sha256(repr(scenario.commands).encode() + b"".join(contents)).hexdigest()
    info = FileInfo(case.id, "file", "", "", "valid", "", recipe, 0)
    holds = types_in(part for part, content in parts.items() if content.startswith(MAGICS))
    info = replace(info, setup=scenario.setup, origin="scenario", holds=holds)
    return CorpusFile(
        *(info, path, path, Truth(path), (), False, False, False),
        scenario=scenario,
        names=names_in(contents),
        setup_failure=said if done.status else "",
    )


def prepare_file(case: Case, mode: Mode, work: Path) -> CorpusFile:
    if case.scenario:
        file = _set_up(case, case.scenario, work)
    elif case.recording:
        file = from_recording(case.recording, work)
    elif case.source:
        file = _reencoded(case, case.source, mode, work)
    else:
        file = _generated(case, mode, work)
    info = replace(file.info, case=case.id, group=case.group, about=case.about)
    return replace(
        file,
        info=replace(info, writer=case.writer, oldest=case.writer or info.oldest),
        expects_warning=file.expects_warning or case.expects_warning,
        rules=case.rules,
        compare=case.compare,
        probes=case.probes,
        has_program=case.has_program,
    )
