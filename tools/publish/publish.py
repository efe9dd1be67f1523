"""Writes the generated files of the checkout.

`publish.py results` runs every reader, and records the results in matrix/.
`publish.py optional` does that for the optional parsers alone.
`publish.py predictions` records only what the models predict for every writer and reader.
`publish.py docs` only renders the pages of the manual from what is recorded there.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

import compatibility
import keys
import predicting
import specification
from perfcompat import programs
from perfcompat.corpus.cases import load_cases_and_scenarios
from perfcompat.explaining.diagnosis import with_diagnoses
from perfcompat.judging import agreement, errata, faults
from perfcompat.readers import registry
from perfcompat.readers.reading import Reader
from perfcompat.results.keeping import gone_from, with_kept_columns, with_kept_races
from perfcompat.results.matrix import Results
from perfcompat.results.predictions import PREDICTIONS, load_predictions
from perfcompat.results.rules import REASONS, STATEMENTS
from perfcompat.results.severity import HARMS, MET_BY
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from perfcompat.results.terms import file_name
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.locations import FIXTURES, MATRIX, ROOT
from perfcompat.support.schema import save_json
from perfcompat.support.text import listed
from perfcompat.views import answers, fault_text, glossary, pages
from perfcompat.views.reproduce import Commands

RESULTS = MATRIX / "results.json"
OPTIONAL_RESULTS = MATRIX / "optional-results.json"
TEMPLATES = Path(__file__).parent / "templates"
GENERATED_MARKS = (
    "<!-- `make docs` generates this part. -->",
    "<!-- End of the generated part. -->",
)


def record(path: Path, real: Sequence[Reader], extra_models: Sequence[str] = ()) -> None:
    """A reader of the earlier results that is not among these keeps its column."""
    earlier = load_results(path)
    gone = gone_from(earlier, {reader.info.name for reader in real})
    for reader in gone:
        print(f"{reader.label} is not fetched, and keeps the cells whose files are unchanged.")
    kept_models = [reader.model_column.removeprefix("model:") for reader in gone]
    readers = registry.with_models(real, [*filter(None, kept_models), *extra_models])
    with Engine() as engine:
        files = engine.prepare_all(load_cases_and_scenarios())
        results = with_diagnoses(engine.run_matrix(files, readers), engine, files, readers)
    results = with_kept_races(results, earlier, lambda c: bool(errata.why_flaky(c.reader, c.key)))
    save_results(with_kept_columns(results, earlier), path)


def record_results() -> None:
    optional = registry.fetched(lambda each: each.optional and each.kind == "perf")
    real = [*registry.released_perfs(), *optional, *registry.fetched_parsers()]
    record(RESULTS, real, registry.EXTRA_MODELS)


def record_optional_results() -> None:
    record(OPTIONAL_RESULTS, registry.fetched(lambda each: each.optional and each.kind != "perf"))


def _headlines(results: Results) -> dict[str, Any]:
    """What both the README and the compatibility page show of the recorded results."""
    newest, alike = faults.newest_perf(results), defaultdict(list)
    for answer in answers.answers(results):
        if answer.reader.kind != "model":
            alike[tuple(reply.verdict for reply in answer.replies)].append(answer.reader)
    ranked = faults.ranked_faults(results)
    open_faults = [fault for fault in ranked if newest in fault.readers]
    return {
        "newest": newest,
        "releases": faults.releases_of(results),
        "open_faults": sorted(open_faults, key=lambda fault: fault.rank(newest)),
        "fixed_faults": [each for each in ranked if each.releases and newest not in each.readers],
        "spelled": partial(faults.spelled, results),
        "unknown_record": [(faults.spelled(results, own), said) for said, own in alike.items()],
    }


def _errata_page(results: Results) -> str:
    newest = faults.newest_perf(results)
    found = faults.faults_and_deliberate(results)
    found.sort(key=lambda fault: (fault.erratum.deliberate, fault.rank(newest)))
    if idle := set(errata.load_errata()) - {fault.erratum for fault in found}:
        raise PerfcompatError(
            f"no cell of the recorded results matches {listed(sorted(each.id for each in idle))}"
        )
    return pages.render(
        TEMPLATES / "errata.md",
        newest=newest,
        met_by=MET_BY,
        harms=HARMS,
        entries=[
            {
                "is_open": newest in fault.readers,
                "reach": fault.reach_for(newest),
                "erratum": fault.erratum,
                "seen_in": faults.spelled(results, fault.readers),
                "facts": fault_text.facts(results, fault),
                "reproduction": Markup(fault_text.reproduction(results, fault, Commands())),
            }
            for fault in found
        ],
    )


def cases_by_cause(results: Results) -> dict[str, str]:
    """For each cause, the first case in which a model gives it and its real perf ran too."""
    columns = {reader.model_column for reader in results.real_readers}
    cells = [cell for cell in results.cells if cell.reader in columns and cell.output]
    found = {}
    for cause in programs.history()["causes"]:
        showing = (c for c in cells if c.cause == cause["name"] or cause["meaning"] in c.output)
        if cell := next(showing, None):
            found[cause["name"]] = cell.case
    return found


def _checked_models(results: Results) -> str:
    """A model is checked if a real perf ran the cases beside it, and never departed from it."""
    disagreeing = {model.reader for _, model in agreement.measure(results)["disagrees"]}
    columns = [reader.model_column for reader in results.real_readers]
    models = [
        results.by_name[name].version
        for name in columns
        if name in results.by_name and name not in disagreeing
    ]
    return (
        "/* Generated by `make docs` from matrix/results.json: the models that are checked. */\n"
        + "".join(f'"{model}",\n' for model in models)
    )


def _with_generated_part(page: Path, template: str, **values: Any) -> str:
    """Gives a page that is written by hand, with the part between its two marks rendered again."""
    start, end = GENERATED_MARKS
    before, rest = page.read_text().split(start)
    generated = pages.render(TEMPLATES / template, **values)
    return f"{before}{start}\n{generated}{end}{rest.partition(end)[2]}"


def generated_docs() -> dict[Path, str]:
    """Gives the text of each generated file, without running any reader."""
    results, docs = load_results(RESULTS), ROOT / "docs"
    headlines = _headlines(results)
    return {
        docs / "compatibility.md": pages.render(
            TEMPLATES / "compatibility.md", **headlines, **compatibility.context(load_predictions())
        ),
        docs / "keys.md": keys.render(),
        FIXTURES / "digests.txt": "".join(
            f"{file.digest}  {file_name(file.case, file.mode)}\n"
            for file in results.files
            if file.origin != "scenario"
        ),
        ROOT / "lib/format/history/checked.def": _checked_models(results),
        docs / "errata.md": _errata_page(results),
        docs / "glossary.md": pages.render(
            TEMPLATES / "glossary.md", outcomes=glossary.OUTCOMES, terms=glossary.TERMS
        ),
        docs / "judging.md": _with_generated_part(
            docs / "judging.md", "rules.md", statements=STATEMENTS, reasons=REASONS
        ),
        ROOT / "README.md": _with_generated_part(ROOT / "README.md", "readme.md", **headlines),
        docs / "history.md": pages.render(TEMPLATES / "history.md", **programs.history()),
        docs / "causes.md": pages.render(
            TEMPLATES / "causes.md", **programs.history(), shown_by=cases_by_cause(results)
        ),
        **{
            docs / "format" / name: text
            for name, text in specification.render(programs.layouts()).items()
        },
    }


def main(what: str) -> None:
    if what == "results":
        record_results()
    if what in ("results", "optional"):
        record_optional_results()
    if what in ("results", "predictions"):
        save_json(predicting.predict_all(), PREDICTIONS)
    for path, text in generated_docs().items():
        write_whole(path, text)
    write_whole(ROOT / "build" / "matrix.html", pages.html(load_results(RESULTS)))


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except PerfcompatError as error:
        sys.exit(f"perfcompat: {error}")
