"""The recorded results, and all that is made from them."""

import argparse
import html
import importlib
import json
import os
import re
import shutil

import pytest

import publish
from perfcompat.cli import COMMANDS
from perfcompat.corpus.cases import load_cases
from perfcompat.judging import agreement, gating
from perfcompat.judging.baseline import load_baseline
from perfcompat.readers.definition import shipped_definitions
from perfcompat.results.matrix import load_results
from perfcompat.support.locations import MATRIX, ROOT
from perfcompat.views import pages
from support import CHECK, GEN, MARKUP, PERFCOMPAT, run

RESULTS = load_results(publish.RESULTS)
OPTIONAL = load_results(publish.OPTIONAL_RESULTS)
CHROMIUM = shutil.which("chromium")


def subcommand_parsers():
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"perfcompat.cli.{name}").configure(parser)
        yield parser


def test_the_generated_docs_are_not_stale():
    stale = [
        path.name for path, text in publish.generated_docs().items() if path.read_text() != text
    ]
    assert stale == [], "run 'make docs'"


def test_the_results_are_of_todays_cases_on_five_perfs_and_three_parsers():
    assert [(f.case, f.mode, f.about) for f in RESULTS.files] == [
        (c.id, m, c.about) for c in load_cases() for m in c.modes
    ], "run 'make results'"
    assert [reader.kind for reader in RESULTS.real_readers] == ["perf"] * 5 + ["parser"] * 3
    assert all(cell.outcome != "not-run" for cell in RESULTS.cells)


def test_each_optional_reader_has_results_of_todays_cases():
    optional = [definition.name for definition in shipped_definitions() if definition.optional]
    assert [reader.name for reader in OPTIONAL.real_readers] == optional
    assert OPTIONAL.files == RESULTS.files, "run 'make results'"
    assert all(cell.outcome != "not-run" for cell in OPTIONAL.cells)
    assert agreement.measure(OPTIONAL).disagreements == []


def test_the_man_pages_have_every_option():
    helps = {"perfcompat": "".join(parser.format_help() for parser in subcommand_parsers())}
    helps |= {program.name: run(program, "--help").out for program in (GEN, CHECK)}
    for name, text in helps.items():
        page = (ROOT / "docs/man" / f"{name}.1").read_text().replace("\\-", "-")
        options = set(re.findall(r"--\w[\w-]*\w\b(?!-)", text)) - {"--help"}
        assert {option for option in options if option not in page} == set(), "run 'make docs'"


def test_the_recorded_models_agree_and_are_seldom_erratic():
    measured = agreement.measure(RESULTS)
    assert measured.disagreements == []
    assert len(measured.erratic) < 0.03 * measured.total
    assert all(model.cause for _, model in measured.erratic)
    assert all(
        RESULTS.by_name[reader.model_column].checked
        for reader in RESULTS.real_readers
        if reader.kind == "perf"
    )


@pytest.mark.parametrize(
    "reader", [*RESULTS.real_readers, *OPTIONAL.real_readers], ids=lambda reader: reader.name
)
def test_the_baselines_match_the_results(reader):
    baseline, cells = (
        load_baseline(MATRIX / "baselines" / f"{reader.name}.toml"),
        (RESULTS if reader in RESULTS.readers else OPTIONAL).cells_of(reader.name),
    )
    assert {gating.by_baseline(cell, baseline).status for cell in cells.values()} <= {
        "pass",
        "known",
        "waived",
    }
    assert gating.dead_entries(list(cells), baseline) == []


def test_links_in_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("fixtures/*.md")]:
        for target in re.findall(r"\]\((?!#|https:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def in_browser(tmp_path, page, script, width=1280):
    """The value of a script that is run after the page's own."""
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    probe = f"<script>document.title = JSON.stringify((() => {{ {script} }})());</script></body>"
    (tmp_path / "page.html").write_text(page.replace("</body>", probe))
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync"
    )
    options = [
        *flags.split(),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={tmp_path}/profile",
        f"--window-size={width},900",
    ]
    dom = run(CHROMIUM, *options, "--dump-dom", (tmp_path / "page.html").as_uri(), status=0).out
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))


def test_the_page_filters_opens_a_cell_and_fits_a_phone(tmp_path):
    page = pages.html(RESULTS)
    assert not re.search(r"<(link|img)|\bsrc=|url\(", page)
    seen = in_browser(
        tmp_path,
        page,
        """
        const rows = () => document.querySelectorAll("section tbody tr:not([hidden])").length;
        const type = (id, value) => {
            byId(id).value = value;
            byId(id).dispatchEvent(new Event("input", {bubbles: true}));
            return rows();
        };
        const counts = [rows(), type("rule", "no-crash"), type("rule", "")];
        counts.push(type("search", "unknown-user"));
        const overflow = document.documentElement.scrollWidth - innerWidth;
        document.querySelector('section [data-cell="2 unknown-user file"]').click();
        return {counts, overflow, open: byId("detail").open, text: byId("detail").textContent};
        """,
        width=500,
    )
    everything, crashing, again, searched = seen["counts"]
    assert (everything == again > crashing > 0, searched) == (True, 3)
    assert (seen["overflow"] <= 0, seen["open"]) == (True, True)
    for fact in (
        "perf 6.12",
        "skips-unknown: a reader",
        "--unknown 200",
        "failed to process type: 200",
    ):
        assert fact in seen["text"]


def test_a_readers_markup_is_inert_on_the_page(tmp_path, fake, few_cases):
    reader = fake(
        MARKUP.replace(
            "<script>alert(1)",
            "</script><img src=x onerror=window.hacked=1><script>window.hacked=1",
        )
    )
    reader.write_text('version = "<img src=x> [red]|"\n' + reader.read_text())
    few_cases.write_text(few_cases.read_text().replace("Plain.", '\\"><img src=x>'))
    run(PERFCOMPAT, "matrix", "--reader", reader, "--cases", few_cases, "--out", "out", status=0)
    script = """document.querySelector("[data-cell]").click();
        return [Boolean(window.hacked), document.images.length, byId("detail").textContent];"""
    hacked, images, text = in_browser(tmp_path, (tmp_path / "out/matrix.html").read_text(), script)
    assert (hacked, images) == (False, 0)
    assert "<img src=x onerror" in text
    assert r"fake \<img src=x\> \[red\]\|" in (tmp_path / "out/compatibility.md").read_text()
