"""Puts a case's perf.data file on disk, together with the answer that a reader should give.

The full answer is in the text form: what the generator says it wrote, or the dump of a real
recording. Beside it is a listing of the samples, for the probes that show nothing else. That is the
generator's too for its own samples, and otherwise what the checker's reference model reads.
"""

import dataclasses
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case, CaseText
from perfcompat.corpus.judged_fields import IDENTITY, VALUES, fields_of_recording
from perfcompat.corpus.text_keys import PERF_RECORD_USER_TYPE_START
from perfcompat.programs import Line
from perfcompat.programs.listing import Listing, read_listing
from perfcompat.programs.reports import FileReport, GeneratorReport
from perfcompat.programs.tables import MOST_SAMPLES_IN_MEMORY, LargeListing
from perfcompat.results.matrix import FileInfo
from perfcompat.results.terms import FileClass, Mode, file_name
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import digest
from perfcompat.support.locations import FIXTURES
from perfcompat.support.text import version_key
from perfcompat.truth.address_space import Program
from perfcompat.truth.effects import resolved_samples
from perfcompat.truth.lines import comparable


@dataclass(frozen=True)
class CorpusFile:
    """The file of one case in one mode, ready to be given to readers."""

    case: Case
    info: FileInfo
    path: Path
    # The directory to pass as --symfs.
    symfs: Path
    truth: Listing | LargeListing
    # The sample fields that a reader is judged on, as far as it can print them.
    fields: tuple[str, ...]
    compressed: bool
    # It holds something that no release knows, which a reader has to skip.
    has_unknown: bool
    expects_warning: bool
    history_rows: tuple[str, ...] = ()
    # The path of the profiled ELF file under `symfs`.
    program: str = ""
    elf: Program = dataclasses.field(default_factory=Program)
    # Where the generator has stated every field, if it wrote the file.
    statement: Path | None = None

    @property
    def is_large(self) -> bool:
        return isinstance(self.truth, LargeListing)

    def text_form(self) -> list[Line]:
        if not self.statement:
            return programs.dump(self.path)
        return programs.parse_text(self.statement.read_bytes())

    @cached_property
    def lines(self) -> list[Line]:
        """The truth of every field. It is loaded only for the probes that need it."""
        return comparable(self.text_form())

    @cached_property
    def resolved_samples(self) -> list[Line]:
        return resolved_samples(self.lines, self.elf)

    @property
    def facts(self) -> dict[str, object]:
        """The facts that the case asks to have compared, with their true values."""
        if not self.case.compare:
            return {}
        return {name: fact for name, fact in self.truth.facts.items() if name in self.case.compare}


def _traits(report: FileReport) -> dict[str, str]:
    """What a given perf writes alike in every run, so that a difference is a change in perf."""
    # The kernel's known record types are left out, since they depend on the workload.
    own_records = (
        r
        for r in report["records"]
        if r["type"] is None or r["type"] >= PERF_RECORD_USER_TYPE_START or r["name"] == "unknown"
    )
    return {
        "attr size": " ".join(sorted({str(event["attr_size"]) for event in report["events"]})),
        "sample fields": " ".join(
            sorted({name for event in report["events"] for name in event["fields"]})
        ),
        "compression": report["compression"],
        "end marker": str(report.get("end_marker", "none")),
        "features": " ".join(
            feature["name"] or str(feature["id"]) for feature in report["features"]
        ),
        "records": " ".join(
            r["name"] if r["name"] != "unknown" else str(r["type"]) for r in own_records
        ),
    }


def _class_of(report: FileReport) -> FileClass:
    if report["state"] == "intact":
        return "future" if report["writer"]["future"] else "valid"
    return "malformed" if report["state"] == "malformed" else "damaged"


def _read_back(path: Path, listing: Path, *options: str | Path) -> tuple[FileReport, Listing]:
    report = programs.check(path, "--samples-to", listing, *options)["file"]
    truth = read_listing(listing)
    listing.unlink()
    return report, truth


def _no_symbols(work: Path) -> Path:
    directory = work / "no-symbols"
    directory.mkdir(exist_ok=True)
    return directory


def _recorder_warns(report: FileReport, samples: int) -> bool:
    """Whether perf is right to warn: about data that the recorder lost, or about no samples."""
    return bool(report["lost"] or report["aux_gaps"]) or not samples


def from_recording(case: Case, path: Path, work: Path) -> CorpusFile:
    """Describes a recording that already exists. `work` is a scratch directory."""
    report = programs.check(path)["file"]
    samples = report["samples"]
    truth: Listing | LargeListing
    # What a case asks to have compared beside the samples' values is only in a listing.
    if samples > MOST_SAMPLES_IN_MEMORY and not case.compare:
        truth = LargeListing(path.absolute(), work)
        # A record that reads counters yields a sample for each that has advanced, and a flawed
        # one yields none.
        if report["flaws"] or any("read" in event["fields"] for event in report["events"]):
            samples = truth.table(["inside"]).count
    else:
        truth = _read_back(path, work / f"{file_name(case.id, case.modes[0])}.samples")[1]
        samples = len(truth.rows)
    info = FileInfo(
        case=case.id,
        mode=report["mode"] or ("dir" if path.is_dir() else "file"),
        group=case.group,
        about=case.about,
        class_=_class_of(report),
        oldest=case.writer or report["writer"]["oldest"],
        digest=digest(path),
        samples=samples,
        recording=path.name,
        writer=case.writer,
        flaws=tuple(f"{flaw['cause']}: {flaw['meaning']}" for flaw in report["flaws"]),
        traits=_traits(report),
        is_private=not path.absolute().is_relative_to(FIXTURES),
    )
    return CorpusFile(
        case=case,
        info=info,
        path=path.absolute(),
        symfs=_no_symbols(work),
        truth=truth,
        fields=fields_of_recording(path, report, truth),
        compressed=report["compression"] != "none",
        has_unknown=any(record["name"] == "unknown" for record in report["records"]),
        expects_warning=case.expects_warning or _recorder_warns(report, samples),
        history_rows=tuple(report["rows"]),
    )


def _reencode(case: Case, mode: Mode, source: Path, work: Path) -> CorpusFile:
    path = work / file_name(case.id, mode)
    arguments = ("--mode", mode, *case.arguments)
    stated = programs.generate("--from", source, *arguments, "-o", path)
    file = from_recording(dataclasses.replace(case, modes=(mode,)), path, work)
    info = dataclasses.replace(
        file.info,
        class_=stated["class"],
        recording="",
        arguments=("--from", "$SOURCE", *arguments),
    )
    return dataclasses.replace(file, info=info, history_rows=tuple(stated["rows"]))


def _statement_of(path: Path) -> Path:
    return path.with_name(path.name + ".truth")


def _generate(case: Case, mode: Mode, path: Path, *arguments: str | Path) -> GeneratorReport:
    try:
        return programs.generate(*arguments, "--truth-to", _statement_of(path), "-o", path)
    except PerfcompatError as error:
        raise PerfcompatError(f"case {case.id}, {mode} mode: {error}") from error


def _generated_file(
    case: Case,
    mode: Mode,
    arguments: tuple[str, ...],
    path: Path,
    symfs: Path,
    stated: GeneratorReport,
    truth: Listing,
) -> CorpusFile:
    rows: Sequence[Container[str]] = truth.rows or [IDENTITY]
    return CorpusFile(
        case=case,
        info=FileInfo(
            case=case.id,
            mode=mode,
            group=case.group,
            about=case.about,
            class_=stated["class"],
            oldest=stated["oldest"],
            digest=digest(path),
            samples=len(truth.rows),
            arguments=arguments,
        ),
        path=path,
        symfs=symfs,
        truth=truth,
        fields=tuple(name for name in (*VALUES, *case.compare) if all(name in row for row in rows)),
        compressed=stated["compression"] != "none",
        has_unknown=stated["has_unknown"],
        expects_warning=case.expects_warning,
        history_rows=tuple(stated["rows"]),
        program=stated["program"],
        elf=Program(
            stated["program"], stated["program_build_id"], tuple(stated["program_symbols"])
        ),
        statement=_statement_of(path),
    )


def _synthesise(case: Case, mode: Mode, work: Path) -> CorpusFile:
    path, symfs = work / file_name(case.id, mode), work / "symfs"
    listing = path.with_name(path.name + ".samples")
    arguments = case.arguments
    if mode != "file":
        arguments = ("--mode", mode, *arguments)
    stated = _generate(case, mode, path, *arguments, "--symfs", symfs, "--samples-to", listing)
    truth = read_listing(listing)
    listing.unlink()
    return _generated_file(case, mode, arguments, path, symfs, stated, truth)


def _from_text(case: Case, text: CaseText, mode: Mode, work: Path) -> CorpusFile:
    path, lines = work / file_name(case.id, mode), text.path
    if text.inline:
        lines = path.with_name(path.name + ".jsonl")
        lines.write_text(text.inline, encoding="utf-8")
    symfs = work / "symfs"
    # The listing names functions only for the generator's own samples, which all lie in one.
    symbols = () if text.is_whole else ("--symfs", symfs)
    arguments = ("--mode", mode, *case.arguments, text.option)
    try:
        stated = _generate(case, mode, path, *arguments, lines, "--symfs", symfs)
    except PerfcompatError as error:
        if not text.inline:
            raise
        raise PerfcompatError(f"{text.path}: {error}".replace(str(lines), text.key)) from error
    report, truth = _read_back(path, path.with_name(path.name + ".samples"), *symbols)
    file = _generated_file(case, mode, (*arguments, text.operand), path, symfs, stated, truth)
    # Only reading shows some of what makes a file new, such as where off-CPU samples put values.
    oldest = max(stated["oldest"], report["writer"]["oldest"], key=version_key)
    info = dataclasses.replace(file.info, text=text.inline, oldest=oldest)
    # A text can be malformed in ways that only reading it shows, such as a CPU beyond NRCPUS.
    if report["state"] != "intact":
        info = dataclasses.replace(info, class_=_class_of(report))
    elif case.is_malformed:
        info = dataclasses.replace(info, class_="malformed")
    return dataclasses.replace(
        file,
        info=info,
        expects_warning=case.expects_warning or _recorder_warns(report, len(truth.rows)),
    )


def prepare_file(case: Case, mode: Mode, work: Path) -> CorpusFile:
    if case.recording:
        return from_recording(case, case.recording, work)
    if case.source:
        return _reencode(case, mode, case.source, work)
    if case.text:
        return _from_text(case, case.text, mode, work)
    return _synthesise(case, mode, work)
