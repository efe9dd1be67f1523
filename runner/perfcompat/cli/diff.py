"""perfcompat diff: show what changed between two readers, or two sets of saved results.

BEFORE and AFTER are the two "sides". A side that is a reader is first run on the cases. If it is a
real perf, it also makes a few recordings, which both sides and the fetched releases then read.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from perfcompat.cli import options
from perfcompat.cli.diff_series import changes_nothing, fill_in_sides, judge_each
from perfcompat.corpus.files import CorpusFile
from perfcompat.judging.accepted import add_accepted, load_accepted, spelling_of, with_reason
from perfcompat.judging.changes import Difference, find_changes
from perfcompat.judging.findings import ROLE_NAMES, Finding, group, reader_names
from perfcompat.judging.new_type_changes import new_types
from perfcompat.judging.side import Change, Side
from perfcompat.readers import registry
from perfcompat.readers.definition import GIT_PREFIX, load_definition
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from perfcompat.results.terms import ROLES
from perfcompat.run import reuse
from perfcompat.run.engine import Engine
from perfcompat.run.side import Writing, own_recordings, run_side
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.inputs import is_stream, rereadable
from perfcompat.support.outputs import is_same_file, spare_inputs
from perfcompat.support.text import count, quote, say
from perfcompat.views.case_text import case_text, has_types
from perfcompat.views.changed_files import CHANGED_FILES, PRIVATE_NOTE, ChangedFiles
from perfcompat.views.findings_report import format_brief, format_findings, format_totals, paragraph

DETAILS = """\
Compare two builds of perf, and report what the new one breaks, changes or
fixes. Both builds read every case. Each also records a test workload, and
the other build and the fetched perf releases read those recordings. Any
other reader, or saved results, can take the place of a build.

    perfcompat diff                  # in a Linux clone: test your patches
    perfcompat diff git:HEAD         # test only the uncommitted changes
    perfcompat diff perf-6.12 ./perf --case 'unknown-*' --no-record

Without arguments, AFTER is the working tree and BEFORE is the merge base with
the branch's upstream. If the branch has no upstream, BEFORE is the newest
commit that it shares with a remote or with a tag such as v7.3, or, in a clone
without remotes, with master or main.

Each run saves before.json and after.json in --out. Pass that before.json as
BEFORE to run only the new build; the old build then does not read the new
build's recordings.

A new record type or feature is found and tested automatically, unless you
pass --no-record. The test of byte swapping takes struct perf_record_NAME from
the build's debug information. It leaves out unions, bit-fields and all but
the first element of an array, and is skipped for a feature or a build without
debug information. The report says what was not tested. To cover the rest,
give the fields their types in new-types.toml in --out, and pass that file as
--cases.

On an older tree, your new type may have a number that a later release uses
for something else. The build is then tested with its own meaning, the cases
that need the later meaning are not run, and the report says so.

A new feature takes the id with which older pipes mark the end of their
features. A patched perf older than 7.1 then refuses those pipes, and a later
one's perf inject turns them into files that it refuses. Both are real
regressions, and are reported.

Exit status: 0 if there is no regression, 1 if there is one, and 2 if the
comparison could not be made. With --each it is 1 if any commit regresses, and
otherwise 2 if any commit does not build.
"""

# The case for a new type is printed too, unless it has more lines than this.
MOST_CASE_LINES = 60
NEW_TYPES = "new-types.toml"
REUSED = (
    "The old build did not repeat {}, in which its last run gave the same result as this build "
    "gives now. --no-reuse runs them all."
)


def configure(parser: argparse.ArgumentParser) -> None:
    sides = {
        "before": f"the old build: a results file, or {options.READER_HELP} (default: the "
        "upstream merge base of the Linux clone that you are in)",
        "after": "the new build, in the same forms (default: git:., the clone's working tree)",
    }
    for role, text in sides.items():
        # With nargs="?", argparse would not let an option stand between the two.
        parser.add_argument(role, metavar=f"[{role.upper()}]", help=text).required = False
    parser.add_argument(
        "--each",
        action="store_true",
        help="compare each commit from BEFORE to AFTER with the one before it, and name the first "
        "bad commit; each commit's results go into a numbered directory of --out",
    )
    parser.add_argument(
        "--reader", metavar="NAME", help="the reader to compare, if saved results hold several"
    )
    options.add_record_option(parser)
    parser.add_argument(
        "--with",
        dest="others",
        action="append",
        default=[],
        metavar="R",
        help="also have reader R, a perf or another parser, read what the two builds record, as "
        "the fetched releases do; a release that fails on a recording also gets a converted copy",
    )
    parser.add_argument(
        "--from",
        dest="sources",
        action="append",
        default=[],
        type=Path,
        metavar="RECORDING",
        help="also have both builds read this recording of yours, as the case from-NAME",
    )
    parser.add_argument(
        "--accept", type=Path, metavar="FILE", help="ignore the intended regressions listed in FILE"
    )
    parser.add_argument(
        "--reason",
        metavar="TEXT",
        help="add all regressions of this run to the --accept file, with TEXT as the reason",
    )
    parser.add_argument(
        "--brief",
        action="store_true",
        help="print at most 15 lines, without local paths, for a commit message",
    )
    parser.add_argument(
        "--no-reuse",
        action="store_true",
        help="run the old build in every test; by default a test is skipped if the old build's "
        "last run since this boot gave the same result there as the new build gives now",
    )
    options.add_case_options(parser)
    options.add_engine_options(parser)
    options.add_out_option(parser)


def _open(role: str, argument: str) -> Reader | Results:
    path = Path(argument)
    if path.exists() and is_stream(path):
        # A pipe has no suffix to go by. Results begin with "{", which a TOML file never does.
        with rereadable(path) as copy:
            if copy.read_bytes().lstrip().startswith(b"{"):
                return load_results(copy)
            reader = registry.from_definition(load_definition(copy), Path.cwd(), argument)
    elif argument.startswith(GIT_PREFIX) or not (
        path.suffix == ".json" or (path / "results.json").is_file()
    ):
        reader = registry.resolve(argument)
    else:
        return load_results(path)
    label = f"perf {reader.info.version}" if reader.info.commit else reader.info.label
    note = "; ".join(filter(None, [label, reader.info.note]))
    # The reader is renamed "before" or "after", since a fetched release may have the same name.
    return registry.renamed(reader, role, model_column="", note=note)


def _releases(builds: Sequence[Reader], names: Sequence[str]) -> list[Reader]:
    """The fetched releases, and the readers of --with that are other programs."""
    if names and not builds:
        raise PerfcompatError(
            "--with adds a reader for what BEFORE and AFTER record, but neither is a real perf"
        )
    readers = [*registry.released_perfs(), *registry.resolve_all(names)] if builds else []
    distinct = {(reader.info.name, reader.info.digest): reader for reader in readers}
    return registry.with_distinct_names(distinct.values(), taken=ROLES)


def _columns(results: Results, chosen: str | None) -> list[str]:
    if results.subject:
        return [results.subject]
    if not chosen:
        return [reader.name for reader in results.real_readers or results.readers]
    results.require_reader(chosen, "a results file")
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
    return side.info.note if side.reader in ROLES else side.info.label


def _without_paths(side: Side) -> str:
    if commit := side.info.commit.partition(" ")[0]:
        # HEAD's id will change when this report is added to its commit message.
        return "the working tree" if commit.endswith("+") else commit
    return f"{_label(side)}, {side.info.digest[:12] or 'a prediction'}"


def _identity(side: Side) -> str:
    if side.info.commit:
        return f"{side.info.commit}, {_label(side)}"
    digest = side.info.digest[:12]
    return f"{_label(side)} ({f'digest {digest}' if digest else 'a prediction'})"


def _new_case(before: Side, after: Side, out: Path, inputs: Sequence[Path]) -> list[str]:
    """Saves a case file for the new types, and returns the lines to print about it."""
    new, path = new_types(before, after), out / NEW_TYPES
    # The user may have edited that file as advised, and given it to this run.
    if not new or any(is_same_file(path, given) for given in inputs):
        return []
    text = case_text(new)
    write_whole(path, text)
    if all(map(has_types, new)):
        return paragraph(f"A test case for the new types was saved as {path}.")
    advice = (
        f"A test case for the new types was saved as {path}. To test byte swapping too, split the "
        "raw bytes in that file into typed fields, add the other byte order to each.order, and "
        "pass the file as --cases."
    )
    lines = [f"  {line}".rstrip() for line in text.splitlines()]
    return [
        "",
        *paragraph(advice, hanging=""),
        *(["", *lines] if len(lines) <= MOST_CASE_LINES else []),
    ]


def _writing_note(before: Side, after: Side, arguments: argparse.Namespace) -> list[str]:
    notes = [*before.results.notes, *after.results.notes]
    if before.recordings and after.recordings:
        if all(reader.name in ROLES for reader in after.results.readers):
            notes.append(
                "No older perf read the recordings. Run 'perfcompat readers fetch', or name one, "
                "as in --with git:v6.12."
            )
        else:
            others = (each.name for each in after.results.readers if each.name != after.reader)
            notes.append(f"This build's recordings were also given to {reader_names(others)}.")
        return notes
    if arguments.no_record:
        reason = "--no-record was given"
    elif notes:
        reason = "recording failed"
    else:
        reason = "both BEFORE and AFTER must be a real perf, or results with its recordings"
    return [f"What perf record writes was not compared: {reason}.", *notes]


def _spare_inputs(
    run: Sequence[Reader], inputs: Sequence[Path], arguments: argparse.Namespace
) -> None:
    outputs = [arguments.out / f"{reader.info.name}.json" for reader in run]
    outputs += [] if arguments.brief else [arguments.out / CHANGED_FILES]
    if arguments.accept:
        spare_inputs([*outputs, arguments.out / NEW_TYPES], [arguments.accept])
        outputs += [arguments.accept] if arguments.reason else []
    spare_inputs(outputs, inputs)


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.reason is not None and not (arguments.accept and arguments.reason.strip()):
        raise PerfcompatError("--reason needs a text, and --accept FILE to write it to")
    if arguments.others and arguments.no_record:
        raise PerfcompatError("--with adds a reader for recordings, but --no-record makes none")
    if arguments.accept and not arguments.reason and not arguments.accept.exists():
        raise PerfcompatError(
            f"{arguments.accept} does not exist. To create it and accept the regressions of this "
            f"run, give a reason: --accept {quote(arguments.accept)} --reason 'TEXT'"
        )
    # Report a mistake in the file now, and not after the long run.
    if arguments.accept and arguments.accept.exists():
        load_accepted(arguments.accept)


def _accepting(changes: Sequence[Change], arguments: argparse.Namespace) -> list[Change]:
    path = arguments.accept
    entries = load_accepted(path) if path and path.exists() else ()
    changes = [with_reason(change, entries) for change in changes]
    regressions = [spelling_of(change) for change in changes if change.is_regression]
    # Create the file even if there is no regression, or a later --accept would not find it.
    if arguments.reason and (regressions or not path.exists()):
        add_accepted(path, arguments.reason, regressions)
        entries = load_accepted(path)
    return [with_reason(change, entries) for change in changes]


def _untested(sides: tuple[Side, Side], arguments: argparse.Namespace) -> list[str]:
    limits = ["the cases that were not selected"] if arguments.case or arguments.cases else []
    if not all(side.recordings for side in sides):
        limits.append("what perf record writes")
    elif all(reader.name in ROLES for reader in sides[1].results.readers):
        limits.append("whether older perfs can read the recordings")
    return limits


def _print_full(
    findings: list[Finding],
    difference: Difference,
    kept: ChangedFiles,
    arguments: argparse.Namespace,
) -> None:
    for role, side in zip(ROLES, kept.sides, strict=True):
        given = getattr(arguments, role)
        say(*paragraph(f"{role + ':':<7} {ROLE_NAMES[role]}, {given}, is {_identity(side)}"))
    for change in difference.changes:
        kept.keep(change)
    say("", *format_findings(findings, kept.sides[1].results, kept.reproduce))
    say(*format_totals(findings, difference))
    notes = [f"The input files that show the changes are in {kept.directory}."] if kept.kept else []
    notes += [PRIVATE_NOTE] if kept.has_fresh_recordings else []
    notes += _writing_note(*kept.sides, arguments)
    if any(finding.changes[0].is_regression for finding in findings):
        notes.append("If a regression is intended, accept it with --accept FILE --reason TEXT.")
    for note in dict.fromkeys(notes):
        say(*paragraph(note))


def _run_sides(
    engine: Engine,
    operands: Sequence[Reader | Results],
    files: Sequence[CorpusFile],
    releases: Sequence[Reader],
    arguments: argparse.Namespace,
) -> tuple[list[Results], list[dict[str, Path]], int]:
    """Returns each side's results and recordings, and the number of cells that BEFORE skipped.

    AFTER runs first, since BEFORE can skip the cells where it is known to give the same result.
    """
    results: list[Results] = []
    paths: list[dict[str, Path]] = []
    known: dict[str, Cell] = {}
    for operand in reversed(operands):
        if isinstance(operand, Results):
            side, recordings = operand, dict[str, Path]()
        else:
            if results and isinstance(operands[-1], PerfReader) and not arguments.no_reuse:
                known = reuse.cells_like(operand, results[0])
            others = [o for o in operands if isinstance(o, PerfReader) and o is not operand]
            writing = None if arguments.no_record else Writing(releases, others)
            side, recordings = run_side(engine, operand, files, writing, known)
            side = replace(side, partial=bool(arguments.case))
            save_results(side, arguments.out / f"{operand.info.name}.json")
            reuse.remember(operand, side)
        options.require_every_cell_ran(side.cells)
        results.insert(0, side)
        paths.insert(0, recordings)
    return results, paths, len(known)


def _compare(arguments: argparse.Namespace) -> int:
    cases = options.chosen_cases(arguments)
    operands = [_open(role, getattr(arguments, role)) for role in ROLES]
    readers = [each for each in operands if not isinstance(each, Results)]
    if arguments.sources and not readers:
        raise PerfcompatError(
            "--from needs a reader to run, but BEFORE and AFTER are saved results"
        )
    builds: list[Reader] = [reader for reader in readers if isinstance(reader, PerfReader)]
    releases = _releases(builds, arguments.others)
    inputs = options.inputs_of(arguments, cases, [*readers, *releases])
    _spare_inputs(readers, inputs, arguments)
    status = EXIT_OK
    with ExitStack() as stack:
        engine = stack.enter_context(options.open_engine(arguments))
        sources = {path: stack.enter_context(rereadable(path)) for path in arguments.sources}
        own = own_recordings(sources, engine.work)
        files = [*engine.prepare_all(cases), *own] if readers else []
        results, paths, reused = _run_sides(engine, operands, files, releases, arguments)
        for sides in _pairs(results[0], results[1], arguments.reader):
            difference = find_changes(*sides)
            if not difference.compared:
                raise PerfcompatError("nothing to compare: BEFORE and AFTER have no test in common")
            changes = _accepting(difference.changes, arguments)
            if any(change.is_regression for change in changes):
                status = EXIT_FINDINGS
            if arguments.brief:
                names = " and ".join(
                    f"{ROLE_NAMES[role]} ({_without_paths(side)})"
                    for role, side in zip(ROLES, sides, strict=True)
                )
                say(*format_brief(group(changes), difference, names, _untested(sides, arguments)))
                continue
            lasting = [path.absolute() for path in arguments.sources if not is_stream(path)]
            directory = arguments.out / CHANGED_FILES
            kept = ChangedFiles(directory, sides, paths, [*readers, *releases], cases, lasting)
            _print_full(group(changes), difference, kept, arguments)
            if reused:
                say(*paragraph(REUSED.format(count(reused, "test"))))
            say(*_new_case(*sides, arguments.out, inputs))
    return status


def run(arguments: argparse.Namespace) -> int:
    _check_options(arguments)
    is_bare = not arguments.before
    fill_in_sides(arguments)
    if is_bare and changes_nothing(arguments):
        return EXIT_OK
    return judge_each(arguments, _compare) if arguments.each else _compare(arguments)
