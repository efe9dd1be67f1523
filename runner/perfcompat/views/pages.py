"""The Markdown and HTML pages of a results file, made from the Jinja templates in templates/.

The HTML page is one file that works offline. Readers' messages are untrusted text, so every value
is escaped on its way into a page.
"""

import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup, escape

from perfcompat.judging import agreement
from perfcompat.results.matrix import Results
from perfcompat.results.predictions import load_predictions
from perfcompat.results.rules import REASONS, RULES, STATEMENTS
from perfcompat.results.terms import DELIVERY_NAMES
from perfcompat.support.files import write_whole
from perfcompat.support.text import count, one_line, printable
from perfcompat.views import answers, glossary, grid
from perfcompat.views.page_data import page_data
from perfcompat.views.page_faults import fault_context
from perfcompat.views.page_packing import packed

TEMPLATES = Path(__file__).parent / "templates"
PAGES = HTML_PAGE, MARKDOWN_PAGE = "matrix.html", "compatibility.md"


def _markdown(value: object) -> str:
    return re.sub(r"([\\`*\[\]<>|&]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(str(value)))


def _prose(text: str) -> Markup:
    """HTML for the two marks of Markdown that the glossary uses."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text))))
    return Markup(re.sub(r"(?<!\S)\*(\w[\w ]*)\*", r"<em>\1</em>", marked))


def _address(view: str, **filters: str | list[str] | None) -> str:
    """The URL fragment that shows one view with these filters. page/address.js reads it."""
    given = {name: value for name, value in filters.items() if value}
    return "#" + urlencode({"view": view, **given}, doseq=True, errors="replace")


def _term_link(name: str, text: str | None = None) -> Markup:
    """A link to the glossary's entry for an outcome, a rule, a command or another term."""
    if name not in {*glossary.OUTCOMES, *RULES, *glossary.COMMANDS, *glossary.TERMS}:
        return escape(text or name)
    address = _address("glossary", term=name)
    return Markup('<a class="term" href="{}">{}</a>').format(address, text or name)


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def render(template: Path, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=template.suffix == ".html",
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["md"] = _markdown
    environment.filters["prose"] = _prose
    environment.filters["counted"] = count
    environment.globals |= {"term_link": _term_link, "command_name": glossary.command_name}
    return environment.get_template(template.name).render(**values)


def _context(results: Results) -> dict[str, Any]:
    found, measured = answers.answers(results), agreement.measure(results)
    return {
        "results": results,
        "cases": len({file.case for file in results.files}),
        "question": answers.QUESTION,
        "headings": answers.HEADINGS,
        "answers": found,
        "sentences": answers.sentences(found),
        "agreement": measured,
        "agreement_sentence": agreement.sentence(measured),
        "kind_of": grid.kind_of,
        "rules": RULES,
        "statements": STATEMENTS,
        "outcomes": glossary.OUTCOMES,
        **fault_context(results),
    }


def markdown(results: Results) -> str:
    return render(
        TEMPLATES / "compatibility.md",
        **_context(results),
        readers=grid.shown_readers(results),
        groups=grid.rows_by_group(results),
        recordings=grid.recording_rows(results),
        endings=grid.endings,
        deliveries=DELIVERY_NAMES,
        notice_legend=grid.NOTICE_LEGEND,
    )


def html(results: Results) -> str:
    predictions = load_predictions()
    return render(
        TEMPLATES / "page" / "page.html",
        **_context(results),
        predictions=predictions,
        data=packed(page_data(results, predictions)),
        cells_link=partial(_address, "cells"),
        faults_link=partial(_address, "faults"),
        reasons=REASONS,
        terms=glossary.TERMS,
        perf_commands=glossary.COMMANDS,
    )


def write_pages(results: Results, out: Path) -> None:
    """Pages are for publishing, so `results` must have been through shareable()."""
    write_whole(out / HTML_PAGE, html(results))
    write_whole(out / MARKDOWN_PAGE, markdown(results))
