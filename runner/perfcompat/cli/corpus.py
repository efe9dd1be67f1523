"""perfcompat corpus: export every case with its expected answer."""

import argparse
import json
import shutil
from pathlib import Path

from perfcompat.cli import options as common
from perfcompat.corpus.files import Specimen, file_name
from perfcompat.programs.calls import Json, check
from perfcompat.results.rules import RULES, STATEMENTS
from perfcompat.run.engine import Engine
from perfcompat.support.errors import NOTHING_TO_REPORT, Trouble
from perfcompat.support.files import copy_recording, draft_of
from perfcompat.support.schema import SCHEMA
from perfcompat.support.text import count, say
from perfcompat.views.pages import TEMPLATES, render


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="a new or empty directory")
    common.add_case_options(parser)


def _export(specimen: Specimen, directory: Path) -> Json:
    info = specimen.info
    name = file_name(info.case, info.mode)
    reference = check(specimen.path)["readers"][0]
    copy_recording(specimen.path, directory / name)
    (directory / f"{name}.jsonl").write_text(
        "".join(json.dumps(row) + "\n" for row in specimen.truth.rows)
    )
    return {
        "case": info.case,
        "about": info.about,
        "file": name,
        "sha256": info.digest,
        "mode": info.mode,
        "class": info.class_,
        "oldest": info.oldest,
        "rules": list(specimen.case.rules),
        "expected": {key: reference[key] for key in ("outcome", "notice", "samples")}
        | specimen.facts,
        "samples_file": f"{name}.jsonl",
    }


def run(arguments: argparse.Namespace) -> int:
    target: Path = arguments.directory.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Trouble(f"{arguments.directory} exists and is not an empty directory")
    cases = common.chosen_cases(arguments)
    target.parent.mkdir(parents=True, exist_ok=True)
    with Engine() as engine, draft_of(target) as draft:
        draft.mkdir()
        entries = engine.map(
            "exporting", lambda specimen: _export(specimen, draft), engine.specimens(cases)
        )
        if (engine.work / "symfs").exists():
            shutil.copytree(engine.work / "symfs", draft / "symfs")
        (draft / "index.json").write_text(
            json.dumps({"schema": SCHEMA, "files": entries}, indent=1) + "\n"
        )
        readme = render(TEMPLATES / "corpus.md", rules=RULES, statements=STATEMENTS)
        (draft / "README.md").write_text(readme)
        draft.replace(target)
    say(
        f"Wrote {count(len(entries), 'file')} with their answers to {arguments.directory}; "
        "its README.md explains them."
    )
    return NOTHING_TO_REPORT
