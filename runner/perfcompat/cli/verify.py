"""perfcompat verify: check the models against the real perf releases, on any recordings.

Each real perf and its model read the user's files, and every disagreement is listed.
"""

import argparse
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.explaining.trial import what_happened
from perfcompat.judging import agreement
from perfcompat.readers import registry
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Results
from perfcompat.results.sharing import save_results
from perfcompat.results.terms import PERF_MAIN_COMMAND
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.inputs import rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import count, one_line, say
from perfcompat.views.judged_fields import judged_in
from perfcompat.views.terminal import disagreement_lines

DETAILS = """\
Check perfcompat's models of perf against the real perf releases, on your own
recordings.

    perfcompat verify perf.data ~/recordings

A model predicts what one perf release does with a file. verify runs each real
perf script and its model on each recording, and lists every disagreement. It
compares each value that all events of the recording have and that perf script
prints, except symbols and call chains. It also lists the runs that neither
agree nor disagree, such as those for which the model makes no prediction.

When it searches a directory, verify names each file that it skips. If a file
cannot be read, it continues with the others and fails at the end.

Above 20,000 samples, perf's output is compared as a stream, so memory use
stays bounded. That needs about 50 bytes in TMPDIR for each sample and each
perf that is running. The results are saved as verify.json in --out.

Exit status:
  0  no model disagrees with its perf
  1  a model disagrees with its perf
  2  a file could not be read, no recording or perf was found, or another
     error
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a recording, or a directory to search for recordings",
    )
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help="a real perf to compare with its model; can be repeated (default: every fetched perf)",
    )
    options.add_engine_options(parser)
    options.add_out_option(parser)


def _why_skipped(path: Path) -> str:
    """Returns an empty string if the file is a recording."""
    if not path.is_dir() and not path.is_file():
        return "it is not a regular file"
    file = programs.check(path)["file"]
    return str(file["flaws"][0]["meaning"]) if file["state"] == "not-perf" else ""


@dataclass
class _Search:
    """Collects recordings, and prints which files it skips."""

    found: list[Path] = field(default_factory=list)
    unreadable: int = 0

    def add(self, path: Path) -> None:
        """A file that the user names explicitly is used even if it is not a recording."""
        if path.is_dir() and not (path / "data").is_file():
            for child in sorted(path.iterdir()):
                self._consider(child)
        elif path not in self.found:
            self.found.append(path)

    def _consider(self, path: Path) -> None:
        try:
            if not path.is_dir() or (path / "data").is_file():
                reason = _why_skipped(path)
            else:
                reason = "it is a link to a directory" if path.is_symlink() else ""
            if not reason:
                self.add(path)
                return
        except (PerfcompatError, OSError) as error:
            reason = str(error.strerror if isinstance(error, OSError) else error)
            self.unreadable += 1
        say(one_line(f"Skipped {path}: {reason}."))


def _read(arguments: argparse.Namespace, paths: list[Path], perfs: list[Reader]) -> Results:
    with ExitStack() as stack:
        copies = [stack.enter_context(rereadable(path)) for path in paths]
        engine = stack.enter_context(options.open_engine(arguments))

        def examine(number: int) -> CorpusFile:
            return from_recording(copies[number], engine.work, f"recording-{number}")

        files = engine.map("checking", examine, range(len(paths)))
        return engine.run_matrix(files, registry.with_models(perfs), [PERF_MAIN_COMMAND])


def _named_by_path(results: Results, paths: list[Path]) -> Results:
    names = {
        file.case: one_line(str(path)) for file, path in zip(results.files, paths, strict=True)
    }
    return replace(
        results,
        files=tuple(replace(file, case=names[file.case]) for file in results.files),
        cells=tuple(replace(cell, case=names[cell.case]) for cell in results.cells),
    )


def run(arguments: argparse.Namespace) -> int:
    perfs = registry.resolve_all(arguments.reader) if arguments.reader else registry.default_perfs()
    for reader in perfs:
        if not reader.info.model_column:
            say(f"Skipped {reader.info.label}: perfcompat has no model of it.")
    perfs = [reader for reader in perfs if reader.info.model_column]
    if not perfs:
        raise PerfcompatError(
            "there is no real perf to check the models against; run 'perfcompat readers fetch'"
        )
    search = _Search()
    for path in arguments.paths:
        search.add(path)
    paths = search.found
    if not paths:
        raise PerfcompatError(f"no recording was found in {', '.join(map(str, arguments.paths))}")
    saved = arguments.out / "verify.json"
    spare_inputs([saved], [*paths, *options.inputs_of(arguments, readers=perfs)])
    results = _read(arguments, paths, perfs)
    save_results(results, saved)
    results = _named_by_path(results, paths)
    options.require_every_cell_ran(results.cells)
    measured = agreement.measure(results)
    undecided = {
        "predicts that perf misparses the file, with any result": measured["erratic"],
        "makes no prediction": measured["not-modelled"],
        "predicts a fault in something other than the samples": measured["unconfirmed"],
    }
    for words, pairs in undecided.items():
        for real, model in pairs:
            say(
                f"{real.case} ({real.delivery}): {model.reader} {words} (cause: {model.cause}). "
                f"The real perf {what_happened(real)}."
            )
    for real, model in measured["disagrees"]:
        say(
            *disagreement_lines(real, model),
            *(f"  > {line}" for line in real.output.splitlines()[:3]),
        )
    labels = ", ".join(reader.info.label for reader in perfs)
    fields = judged_in(
        cell for cell in results.cells if results.by_name[cell.reader].kind == "perf"
    )
    say(
        f"{count(len(paths), 'recording')}, read by {labels}.",
        fields.sentence,
        *(f"  {line}" for line in fields.lines),
        agreement.sentence(measured),
    )
    if search.unreadable:
        raise PerfcompatError(f"{count(search.unreadable, 'file')} could not be read; see above")
    return EXIT_FINDINGS if measured["disagrees"] else EXIT_OK
