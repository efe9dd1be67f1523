"""perfcompat diff: show what changed between two readers, or two saved results.

A side that is a reader is first run on the cases. If it is a real perf, it also records a few
files, which both sides and the fetched releases then read.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfcompat.cli import options
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile
from perfcompat.judging.accepted import add_accepted, load_accepted, spelling_of
from perfcompat.judging.change_kinds import Side
from perfcompat.judging.changes import Changes, find_changes
from perfcompat.judging.new_type_changes import type_files
from perfcompat.readers import registry
from perfcompat.readers.definition import GIT_PREFIX, load_definition
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Results, load_results
from perfcompat.results.sharing import shareable
from perfcompat.results.terms import ROLES
from perfcompat.run.engine import Engine
from perfcompat.run.side import Audience, add_recordings, own_recordings
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.inputs import is_stream, rereadable
from perfcompat.support.outputs import is_same_file, spare_inputs
from perfcompat.support.text import quote, say
from perfcompat.views.case_text import case_text
from perfcompat.views.changed_files import ChangedFiles
from perfcompat.views.diff_report import format_brief, format_changes, paragraph

# A longer text of a case is only saved.
MOST_CASE_LINES = 60
# The names of two outputs in --out.
CHANGED, NEW_TYPES = "changed", "new-types.toml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "before", metavar="BEFORE", help=f"a results file, or {options.READER_HELP}"
    )
    parser.add_argument("after", metavar="AFTER", help="the same")
    parser.add_argument(
        "--reader", metavar="NAME", help="the column to take from saved results that have several"
    )
    parser.add_argument(
        "--no-record", action="store_true", help="compare only reading, not what each side records"
    )
    parser.add_argument(
        "--with",
        dest="others",
        action="append",
        default=[],
        metavar="R",
        help="a further reader for what the sides record (beside the fetched releases)",
    )
    parser.add_argument(
        "--from",
        dest="sources",
        action="append",
        default=[],
        type=Path,
        metavar="RECORDING",
        help="a recording of your own for both sides to read",
    )
    parser.add_argument(
        "--accept", type=Path, metavar="FILE", help="let pass the intended changes in this file"
    )
    parser.add_argument(
        "--reason", metavar="TEXT", help="add this run's regressions to that file, for this reason"
    )
    parser.add_argument(
        "--brief", action="store_true", help="print at most 15 lines, for a commit message"
    )
    options.add_case_options(parser)
    options.add_engine_options(parser)
    options.add_out_option(parser)


@dataclass
class Operand:
    """BEFORE or AFTER on the command line, and what running it has left on this machine."""

    role: str
    argument: str
    source: Reader | Results
    # The paths of real recordings, by case.
    files: dict[str, Path] = field(default_factory=dict)


def _open(role: str, argument: str) -> Operand:
    path = Path(argument)
    if path.exists() and is_stream(path):
        # A pipe has no suffix to go by. Results are a JSON object, and no TOML begins like one.
        with rereadable(path) as copy:
            if copy.read_bytes().lstrip().startswith(b"{"):
                return Operand(role, argument, load_results(copy))
            reader = registry.from_definition(load_definition(copy), Path.cwd(), argument)
            return Operand(role, argument, reader)
    is_saved = path.suffix == ".json" or (path / "results.json").is_file()
    if is_saved and not argument.startswith(GIT_PREFIX):
        return Operand(role, argument, load_results(path))
    return Operand(role, argument, registry.resolve(argument))


def _other_readers(names: Sequence[str]) -> list[Reader]:
    """The fetched releases, and those of --with that are other programs."""
    readers = {reader.info.name: reader for reader in registry.released_perfs()}
    for reader in registry.resolve_all(names):
        name = reader.info.name
        if name in readers and readers[name].info.digest == reader.info.digest:
            continue
        if name in (*readers, *ROLES):
            reader.info = replace(reader.info, name=f"{name}.{len(readers) + 1}")
        readers[reader.info.name] = reader
    return list(readers.values())


def _run(
    operand: Operand,
    engine: Engine,
    files: Sequence[CorpusFile],
    arguments: argparse.Namespace,
    audience: Audience,
) -> Results:
    reader = operand.source
    assert not isinstance(reader, Results)
    results = engine.run_matrix(files, [reader], partial=bool(arguments.case))
    recorded: list[CorpusFile] = []
    if isinstance(reader, PerfReader) and not arguments.no_record:
        results, recorded = add_recordings(results, reader, engine, audience)
    operand.files = {f.info.case: f.path for f in (*files, *recorded) if f.info.recording}
    return replace(results, subject=operand.role)


def _columns(results: Results, chosen: str | None) -> list[str]:
    if results.subject:
        return [results.subject]
    if not chosen:
        return [reader.name for reader in results.real_readers or results.readers]
    if chosen not in results.by_name:
        names = ", ".join(results.by_name)
        raise PerfcompatError(f"the saved results have no reader '{chosen}', only {names}")
    return [chosen]


def _pairs(before: Results, after: Results, chosen: str | None) -> list[tuple[Side, Side]]:
    old, new = _columns(before, chosen), _columns(after, chosen)
    if len(old) == len(new) == 1:
        return [(Side(before, old[0]), Side(after, new[0]))]
    if shared := [name for name in old if name in new]:
        return [(Side(before, name), Side(after, name)) for name in shared]
    sides = f"{', '.join(old)} against {', '.join(new)}"
    raise PerfcompatError(f"cannot tell which readers to compare ({sides}); choose with --reader")


def _label(side: Side) -> str:
    info = side.results.by_name[side.reader]
    return info.note if side.results.subject else info.label


def _describe(operand: Operand, side: Side) -> str:
    info = side.results.by_name[side.reader]
    identity = info.commit or info.digest[:12] or "a prediction"
    return f"{operand.role + ':':<7} {operand.argument} is {identity}, {_label(side)}"


def _without_paths(side: Side) -> str:
    info = side.results.by_name[side.reader]
    if info.commit:
        return info.commit.partition(" ")[0]
    return f"{_label(side)} ({info.digest[:12] or 'a prediction'})"


def _new_case(before: Side, after: Side, out: Path, inputs: Sequence[Path]) -> list[str]:
    """Saves the text of a case for the new types, and gives the lines that tell of it."""
    new = [file for label, file in type_files(after).items() if label not in type_files(before)]
    path = out / NEW_TYPES
    # The user may have edited that file as advised, and given it to this run.
    if not new or any(is_same_file(path, given) for given in inputs):
        return []
    text = case_text(new)
    write_whole(path, text)
    advice = (
        f"To test the other byte order, give the fields in {path} their real types, which are "
        "guessed from the bytes, and pass that file as --cases."
    )
    lines = [f"  {line}".rstrip() for line in text.splitlines()]
    return ["", *paragraph(advice, hanging=""), *(["", *lines] * (len(lines) <= MOST_CASE_LINES))]


def _writing_note(before: Side, after: Side, arguments: argparse.Namespace) -> list[str]:
    notes = [*before.results.notes, *after.results.notes]
    if before.fresh_files and after.fresh_files:
        return notes
    if arguments.no_record:
        reason = "--no-record was given"
    elif notes:
        reason = "recording failed"
    else:
        reason = "it needs recordings by a real perf on both sides"
    return [f"The writing half did not run: {reason}.", *notes]


def _spare_inputs(
    operands: Sequence[Operand], inputs: Sequence[Path], arguments: argparse.Namespace
) -> None:
    roles = [operand.role for operand in operands if not isinstance(operand.source, Results)]
    outputs = [arguments.out / f"{role}.json" for role in roles]
    outputs += [] if arguments.brief else [arguments.out / CHANGED]
    if arguments.accept:
        spare_inputs([*outputs, arguments.out / NEW_TYPES], [arguments.accept])
        outputs += [arguments.accept] if arguments.reason else []
    spare_inputs(outputs, inputs)


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.reason is not None and not (arguments.accept and arguments.reason.strip()):
        raise PerfcompatError("--reason takes a sentence, and needs --accept FILE to write it to")
    if arguments.others and arguments.no_record:
        raise PerfcompatError("--with names readers for recordings, and --no-record makes none")
    if arguments.accept and not arguments.reason and not arguments.accept.exists():
        raise PerfcompatError(
            f"{arguments.accept} does not exist. To record the regressions of this run there as "
            f"intended, say why: --accept {quote(arguments.accept)} --reason 'TEXT'"
        )


def _print_brief(changes: Changes, sides: tuple[Side, Side], arguments: argparse.Namespace) -> None:
    limits = ["the cases that were not chosen"] * bool(arguments.case or arguments.cases)
    if not all(side.fresh_files for side in sides):
        limits.append("what the builds record")
    elif all(reader.name in ROLES for reader in sides[1].results.readers):
        limits.append("older readers")
    say(*format_brief(changes, " and ".join(map(_without_paths, sides)), limits))


def _print_full(
    changes: Changes, operands: Sequence[Operand], kept: ChangedFiles, arguments: argparse.Namespace
) -> None:
    for operand, side in zip(operands, kept.sides, strict=True):
        say(*paragraph(_describe(operand, side)))
    say(*format_changes(changes, kept.reproduce))
    notes = [f"The file of each change is in {kept.directory}."] * bool(kept.kept)
    if kept.has_private_files:
        notes.append(
            "Only you can read the recordings there. They describe this machine, and one made with "
            "-a or -C lists all its processes, so look before you send one."
        )
    notes += _writing_note(*kept.sides, arguments)
    if changes.regressions:
        notes.append("If a regression is intended, record it with --accept FILE --reason TEXT.")
    for note in dict.fromkeys(notes):
        say(*paragraph(note))


def _open_sides(
    operands: Sequence[Operand], others: Sequence[str]
) -> tuple[Audience, list[Reader]]:
    """Gives those who read the recordings, and every reader of this run."""
    sides = {each.role: each.source for each in operands if not isinstance(each.source, Results)}
    for role, reader in sides.items():
        label = f"perf {reader.info.version}" if reader.info.commit else reader.info.label
        label = "; ".join(filter(None, [label, reader.info.note]))
        # The column is named for its role, since a fetched release may have the reader's own name.
        reader.info = replace(reader.info, name=role, model_column="", note=label)
    perfs = [reader for reader in sides.values() if isinstance(reader, PerfReader)]
    if others and not perfs:
        raise PerfcompatError(
            "--with names readers for recordings, and neither side is a real perf"
        )
    audience = Audience(perfs, _other_readers(others) if perfs else [])
    return audience, [*sides.values(), *audience.others]


def _results_of(
    operands: Sequence[Operand],
    stack: ExitStack,
    cases: Sequence[Case],
    audience: Audience,
    arguments: argparse.Namespace,
) -> list[Results]:
    is_run = [not isinstance(operand.source, Results) for operand in operands]
    if arguments.sources and not any(is_run):
        raise PerfcompatError("--from needs a side that is a reader, and both are saved results")
    engine = stack.enter_context(options.open_engine(arguments))
    sources = {path: stack.enter_context(rereadable(path)) for path in arguments.sources}
    own = own_recordings(sources, engine.work)
    files = [*engine.prepare_all(cases), *own] if any(is_run) else []
    sides = []
    for operand in operands:
        results = operand.source
        if not isinstance(results, Results):
            results = _run(operand, engine, files, arguments, audience)
            shareable(results).save(arguments.out / f"{operand.role}.json")
        options.require_every_cell_ran(results)
        sides.append(results)
    return sides


def run(arguments: argparse.Namespace) -> int:
    _check_options(arguments)
    accept = arguments.accept
    accepted = load_accepted(accept) if accept and accept.exists() else ()
    cases = options.chosen_cases(arguments)
    operands = [_open("before", arguments.before), _open("after", arguments.after)]
    audience, readers = _open_sides(operands, arguments.others)
    inputs = options.inputs_of(arguments, cases, readers)
    _spare_inputs(operands, inputs, arguments)
    lasting = [path.absolute() for path in arguments.sources if not is_stream(path)]
    status = EXIT_OK
    with ExitStack() as stack:
        before, after = _results_of(operands, stack, cases, audience, arguments)
        for sides in _pairs(before, after, arguments.reader):
            changes = find_changes(*sides).accepting(accepted)
            if not changes.compared:
                raise PerfcompatError("the two sides have no cell in common")
            if arguments.reason and changes.regressions:
                add_accepted(
                    accept, arguments.reason, [spelling_of(*r) for r in changes.regressions]
                )
                accepted = load_accepted(accept)
                changes = changes.accepting(accepted)
            if changes.regressions:
                status = EXIT_FINDINGS
            if arguments.brief:
                _print_brief(changes, sides, arguments)
                continue
            recordings = [operand.files for operand in operands]
            kept = ChangedFiles(arguments.out / CHANGED, sides, recordings, readers, cases, lasting)
            for group in changes.groups.values():
                for change in group:
                    kept.keep(change)
            _print_full(changes, operands, kept, arguments)
            say(*_new_case(*sides, arguments.out, inputs))
    # Even without a regression, a later run must find the file that it is told to read.
    if arguments.reason and not accept.exists():
        add_accepted(accept, arguments.reason, [])
    return status
