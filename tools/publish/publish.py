"""Writes the generated files of the checkout.

`publish.py results` runs every reader, and records the results and baselines in matrix/.
`publish.py docs` only renders the pages of the manual from what is recorded there.
"""

import argparse
import importlib
import sys
from pathlib import Path

import manual_pages
import specification
from perfcompat import programs
from perfcompat.cli import COMMANDS
from perfcompat.corpus.cases import load_cases
from perfcompat.judging import errata
from perfcompat.judging.baseline import load_baseline, write_baseline
from perfcompat.readers import registry
from perfcompat.results.matrix import Results, load_results
from perfcompat.results.terms import file_name
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.locations import FIXTURES, MATRIX, ROOT
from perfcompat.support.text import listed
from perfcompat.views import pages
from perfcompat.views.reproduce import from_scratch

RESULTS = MATRIX / "results.json"
TEMPLATES = Path(__file__).parent / "templates"


def record_results() -> None:
    real = [*registry.released_perfs(), *registry.fetched_parsers()]
    with Engine() as engine:
        results = engine.run_matrix(
            engine.prepare_all(load_cases()), registry.with_models(real, registry.EXTRA_MODELS)
        )
    results.save(RESULTS)
    for reader in results.real_readers:
        path = MATRIX / "baselines" / f"{reader.name}.toml"
        write_baseline(
            path, results, reader.name, load_baseline(path).waiver if path.exists() else ()
        )


def _errata_page(results: Results) -> str:
    entries = []
    for erratum, cells in errata.assign(results)[0].items():
        if not cells:
            raise PerfcompatError(
                f"errata.toml: '{erratum.id}' matches no cell of the recorded results"
            )
        example = errata.example_of(erratum, cells)
        info = results.by_name[example.reader]
        affected = [
            reader.label
            for reader in results.readers
            if any(cell.reader == reader.name for cell in cells)
        ]
        entries.append(
            {
                "erratum": erratum,
                "affected": listed(affected),
                "rules": listed(
                    f"`{rule}`"
                    for rule in dict.fromkeys(rule for cell in cells for rule in cell.broken)
                ),
                "cells": len(cells),
                "example": example,
                "reader": info,
                "command": from_scratch(results.file_of(example), example, "$READER"),
            }
        )
    return pages.render(TEMPLATES / "errata.md", entries=entries)


def _manual_pages() -> dict[str, str]:
    parsers = {}
    for name, purpose in COMMANDS.items():
        parsers[name] = argparse.ArgumentParser(
            prog=f"perfcompat {name}", description=purpose, add_help=False
        )
        importlib.import_module(f"perfcompat.cli.{name}").configure(parsers[name])
    return {"perfcompat": manual_pages.from_parsers(parsers)} | {
        name: manual_pages.from_help(name, programs.help_text(name))
        for name in ("perfcompat-gen", "perfcompat-check")
    }


def generated_docs() -> dict[Path, str]:
    """Gives the text of each generated file, without running any reader."""
    results, docs = load_results(RESULTS), ROOT / "docs"
    return {
        docs / "compatibility.md": pages.markdown(results),
        FIXTURES / "digests.txt": "".join(
            f"{file.digest}  {file_name(file.case, file.mode)}\n" for file in results.files
        ),
        docs / "errata.md": _errata_page(results),
        docs / "history.md": pages.render(TEMPLATES / "history.md", **programs.history()),
        docs / "causes.md": pages.render(TEMPLATES / "causes.md", **programs.history()),
        **{
            docs / "format" / name: text
            for name, text in specification.render(programs.layouts()).items()
        },
        **{docs / "man" / f"{name}.1": text for name, text in _manual_pages().items()},
    }


def main(what: str) -> None:
    if what == "results":
        record_results()
    for path, text in generated_docs().items():
        write_whole(path, text)
    write_whole(ROOT / "build" / "matrix.html", pages.html(load_results(RESULTS)))


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except PerfcompatError as error:
        sys.exit(f"perfcompat: {error}")
