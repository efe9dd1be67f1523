"""perfcompat verify: hold the models against the real readers, on any recordings.

Each real perf and its model read the user's files, and every disagreement is listed.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.judging import agreement
from perfcompat.readers import registry
from perfcompat.results.terms import PERF_MAIN_COMMAND
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.text import count, one_line, say
from perfcompat.views.basis import basis_of
from perfcompat.views.terminal import disagreement_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a recording, or a directory to search for them",
    )
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help="a perf to hold its model against (every fetched perf)",
    )
    options.add_engine_options(parser)
    options.add_out_option(parser)


def _recordings(path: Path, *, named: bool = True) -> Iterator[Path]:
    """Searches a directory. A file that the user `named` is taken even if it is no recording."""
    if path.is_dir() and not (path / "data").is_file():
        for child in sorted(path.iterdir()):
            if child.is_file() or (child.is_dir() and not child.is_symlink()):
                yield from _recordings(child, named=False)
    elif named or programs.check(path)["file"]["state"] != "not-perf":
        yield path


def run(arguments: argparse.Namespace) -> int:
    perfs = registry.resolve_all(arguments.reader) if arguments.reader else registry.default_perfs()
    for reader in perfs:
        if not reader.info.model_column:
            say(f"{reader.info.label} is left out: no model stands for it.")
    perfs = [reader for reader in perfs if reader.info.model_column]
    if not perfs:
        raise PerfcompatError(
            "there is no real perf to hold the models against; run 'perfcompat readers fetch'"
        )
    paths = list(dict.fromkeys(found for path in arguments.paths for found in _recordings(path)))
    if not paths:
        raise PerfcompatError(f"no recording was found in {', '.join(map(str, arguments.paths))}")

    with options.open_engine(arguments) as engine:

        def examine(number: int) -> CorpusFile:
            file = from_recording(
                Case(f"recording-{number}", "", "Recordings"), paths[number], engine.work
            )
            name = one_line(str(paths[number]))
            return replace(
                file,
                case=replace(file.case, id=name),
                info=replace(file.info, case=name),
            )

        results = engine.run_matrix(
            engine.map("checking", examine, range(len(paths))),
            registry.with_models(perfs),
            [PERF_MAIN_COMMAND],
        )
    results.save(arguments.out / "verify.json")
    options.require_every_cell_ran(results)
    measured = agreement.measure(results)
    undecided = {
        "is erratic": measured.erratic,
        "does not know": measured.not_modelled,
        "predicts a fault that samples cannot show": measured.unconfirmed,
    }
    for words, pairs in undecided.items():
        for real, model in pairs:
            say(
                f"{real.case} ({real.delivery}): {model.reader} {words} ({model.cause}); the "
                f"real one: {real.summary}"
            )
    for real, model in measured.disagreements:
        say(
            *disagreement_lines(real, model),
            *(f"  > {line}" for line in real.output.splitlines()[:3]),
        )
    labels = ", ".join(reader.info.label for reader in perfs)
    basis = basis_of(cell for cell in results.cells if results.by_name[cell.reader].kind == "perf")
    say(
        f"{count(len(paths), 'recording')}, read by {labels}.",
        basis.sentence,
        *(f"  {line}" for line in basis.lines),
        measured.sentence,
    )
    return EXIT_FINDINGS if measured.disagreements else EXIT_OK
