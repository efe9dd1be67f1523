"""perfcompat corpus: export every case with its expected contents, and a script to check a parser.

The directory that it writes lets another project test its parser without perfcompat.
"""

import argparse
import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from perfcompat.cli import options
from perfcompat.comparing import check_command, comparer, dump_check
from perfcompat.corpus.answers import answer_lines, duties, freedoms
from perfcompat.corpus.files import CorpusFile
from perfcompat.corpus.text_keys import text_keys
from perfcompat.programs import Line, check, version
from perfcompat.results.rules import RULES, STATEMENTS
from perfcompat.results.terms import file_name
from perfcompat.run.engine import Engine
from perfcompat.support.errors import EXIT_OK, PerfcompatError
from perfcompat.support.files import copy_recording, draft_of
from perfcompat.support.locations import SPECIFICATION
from perfcompat.support.schema import SCHEMA
from perfcompat.support.text import count, say
from perfcompat.views.pages import TEMPLATES, render
from perfcompat.views.specification import section_for

DETAILS = """\
Export the test files with their expected contents, so that a project can test
its perf.data parser without perfcompat, perf or root.

    perfcompat corpus corpus
    mytool dump corpus/plain.data |
        corpus/check.py corpus/plain.data.answer.jsonl

DIR gets the files of every case (but no scenarios), and:
  NAME.answer.jsonl  everything in the file NAME, in the text form that
                     'perfcompat dump' prints
  index.json         what a reader must and may do with each file
  check.py           compares your parser's output with the answers, for one
                     file or for all, with the same code as 'matrix' uses
  format/            the specification of the format
  README.md          how to use all this

Exit status: 0 on success, 2 if DIR is not empty or on any other error.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="a new or empty directory")
    options.add_case_options(parser)


def _without_wide_numbers(value: Any) -> Any:
    """Many JSON parsers round an integer beyond 2^53, so those are written as decimal strings."""
    if isinstance(value, dict):
        return {key: _without_wide_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_wide_numbers, value))
    return f"{value:d}" if isinstance(value, int) and abs(value) > 2**53 else value


def _write_lines(path: Path, lines: Iterable[Line]) -> None:
    path.write_text("".join(json.dumps(_without_wide_numbers(line)) + "\n" for line in lines))


def _export_script(directory: Path) -> None:
    modules = (comparer, dump_check, check_command)
    text = "\n\n".join(Path(str(module.__file__)).read_text() for module in modules)
    text = re.sub(r"(?m)^from perfcompat\..*\n", "", text)
    (directory / "check.py").write_text(f"#!/usr/bin/env python3\n{text}")
    (directory / "check.py").chmod(0o755)
    (directory / "keys.json").write_text(json.dumps(text_keys(), indent=1) + "\n")


def _sample(file: CorpusFile, values: Line) -> Line:
    """Drops the values that the generator knows but the file does not store, such as a period."""
    marks = [name for name in ("event", "member", "inside", "stack") if values.get(name)]
    kept = (*file.fields, *marks) if file.truth.is_made_up else values
    return {name: values[name] for name in kept if name in values}


def _export(file: CorpusFile, directory: Path) -> dict[str, object]:
    info = file.info
    name = file_name(info.case, info.mode)
    reference = check(file.path)["readers"][0]
    copy_recording(file.path, directory / name)
    _write_lines(
        directory / f"{name}.jsonl", (_sample(file, each) for each in file.truth.sample_lines())
    )
    _write_lines(directory / f"{name}.answer.jsonl", answer_lines(file))
    return {
        "case": info.case,
        "about": info.about,
        "file": name,
        "sha256": info.digest,
        "mode": info.mode,
        "class": info.class_,
        "oldest": info.oldest,
        "rules": list(file.rules),
        "expected": {key: reference[key] for key in ("outcome", "notice", "samples")} | file.totals,
        "samples_file": f"{name}.jsonl",
        "answer_file": f"{name}.answer.jsonl",
        "must": duties(file),
        "may": freedoms(file),
        "specification": f"format/{section_for(info)}",
    }


def run(arguments: argparse.Namespace) -> int:
    target: Path = arguments.directory.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise PerfcompatError(f"{arguments.directory} exists and is not an empty directory")
    cases = [case for case in options.chosen_cases(arguments) if not case.scenario]
    target.parent.mkdir(parents=True, exist_ok=True)
    with Engine() as engine, draft_of(target) as draft:
        draft.mkdir()
        entries = engine.map(
            "exporting", lambda file: _export(file, draft), engine.prepare_all(cases)
        )
        if (engine.work / "symfs").exists():
            shutil.copytree(engine.work / "symfs", draft / "symfs")
        shutil.copytree(SPECIFICATION, draft / "format")
        index = {"schema": SCHEMA, "perfcompat": version(), "files": entries}
        (draft / "index.json").write_text(json.dumps(index, indent=1) + "\n")
        _export_script(draft)
        readme = render(
            TEMPLATES / "corpus.md", rules=RULES, statements=STATEMENTS, version=version()
        )
        (draft / "README.md").write_text(readme)
        draft.replace(target)
    say(
        f"Wrote {count(len(entries), 'file')} with their answers to {arguments.directory}; "
        "see README.md there."
    )
    return EXIT_OK
