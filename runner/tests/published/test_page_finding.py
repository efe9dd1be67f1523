"""Searching the page's cells, and comparing two readers, in a browser."""

import re

import pytest

import publish
from browser import PHONE
from page_cells import CELLS, STORED, cells_where
from perfcompat.corpus.cases import load_cases_and_scenarios
from perfcompat.judging.changes import find_changes
from perfcompat.judging.findings import group
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Side
from perfcompat.results.stored import load_results
from perfcompat.views.findings_report import format_totals

pytestmark = pytest.mark.usefixtures("without_sanitizers")

COMPARED = "view=cells&compare=perf-6.12&with=perf-7.2"


def whole_rows(names):
    rows = {tuple(name.split()[1:3]) for name in names}
    return {name for name in CELLS if tuple(name.split()[1:3]) in rows}


def cases_in(names):
    return {CELLS[name]["case"] for name in names}


def test_the_search_covers_descriptions_outcomes_and_messages(browser, page):
    message = "incompatible file format"
    browser.visit(page, "")
    for words, wanted in {
        "Big endian": cells_where(case="big"),
        "crash": cells_where(outcome="crashed"),
        message: {name for name, cell in CELLS.items() if message in cell.get("output", "")},
    }.items():
        browser.script(
            'byId("search").value = arguments[0]; byId("search").dispatchEvent(new Event("input"))',
            words,
        )
        found = browser.shown_cells()
        assert whole_rows(wanted) <= found
        assert "perf-7.3 plain file script" not in found
        assert browser.address["search"] == [words]
    framed = browser.script(
        'return [...document.querySelectorAll(".found a")].map((link) => link.dataset.square)'
    )
    assert "perf-6.12 real-7.3-z file" in framed
    assert "perf-7.3 real-7.3-z file" not in framed


def test_the_search_box_stays_with_the_faults(browser, page):
    browser.visit(page, "view=faults&reader=perf-7.3")
    browser.find("#search").send_keys("z")
    assert browser.address == {"view": ["faults"], "reader": ["perf-7.3"], "search": ["z"]}


def test_a_type_finds_the_whole_rows_of_the_files_that_hold_it(browser, page):
    browser.visit(page, "view=cells&search=PERF_RECORD_COMPRESSED2")
    found = browser.shown_cells()
    assert found == whole_rows(found)
    assert cells_where(case="real-7.3-z") | cells_where(case="big-compress-aligned") <= found
    # Theirs is PERF_RECORD_COMPRESSED.
    assert not cases_in(found) & {"real-6.12-z", "compress-unaligned"}

    browser.visit(page, "view=cells&reader=perf-7.3&search=header_cpu_topology")
    found = cases_in(browser.shown_cells())
    about = {file["case"] for file in STORED["files"] if "CPU_TOPOLOGY" in file["about"]}
    assert {*about, "topology-offline-cpus", "real-7.3-file"} <= found
    assert not found & {"plain", "bad-mem-topology-count"}
    heads = list(dict.fromkeys(head.split()[0] for head in browser.texts('#grid [scope="row"]')))
    assert max(map(heads.index, about)) < heads.index("topology-offline-cpus")


def test_a_run_stores_the_types_as_the_recorded_results_have_them(engine):
    chosen = ("big-compress-aligned", "real-7.3-pipe", "groups-before-attrs", "spe-trace-v1")
    stored = {(file["case"], file["mode"]): file.get("holds") for file in STORED["files"]}
    files = engine.prepare_all([case for case in load_cases_and_scenarios() if case.id in chosen])
    held = {file.id: file.info.holds for file in files}
    assert [list(file.info.holds) for file in files] == [stored[f.id, f.info.mode] for f in files]
    assert {"PERF_RECORD_HEADER_ATTR", "HEADER_CPU_TOPOLOGY"} <= set(held["real-7.3-pipe"])
    assert "PERF_RECORD_AUXTRACE" in held["spe-trace-v1"]


def test_a_comparison_ranks_and_counts_as_diff_does(browser, page):
    results = load_results(publish.RESULTS)
    difference = find_changes(Side(results, "perf-6.12"), Side(results, "perf-7.2"))
    changed = {
        direction: {
            f"{reader} {change.cell.key}"
            for change in difference.changes
            for reader in ("perf-6.12", "perf-7.2")
            if change.direction == direction
        }
        for direction in (WORSE, CHANGED, BETTER)
    }
    browser.visit(page, "view=cells&case=plain")
    browser.choose("#compare", "perf-6.12")
    browser.choose("#with", "perf-7.2")
    browser.find(".chip").click()
    assert browser.shown_cells() == set().union(*changed.values())
    better, worse, other = (len(changed[each]) // 2 for each in (BETTER, WORSE, CHANGED))
    assert re.fullmatch(
        rf"perf 7\.2\.\d+ is better than perf 6\.12\.\d+ in {better} tests, worse in {worse}, "
        rf"and neither better nor worse in {other}\.",
        browser.text("#count"),
    )
    printed = " ".join(format_totals(group(difference.changes), difference))
    found, cells = re.match(r"Found (.*?)\..*? Compared (\d+ tests)", printed).groups()
    assert browser.text("#totals").endswith(f" {found} in {cells}.")

    browser.choose("#change", "worse")
    assert browser.shown_cells() == changed[WORSE]
    assert all(text.startswith("▼ Worse: ") for text in browser.texts("#grid td:last-child"))
    headings = browser.script(
        'return [...document.querySelectorAll("#grid .group")].map((row) => row.textContent)'
    )
    assert (headings[0], headings[-1]) == ("Regressions that break no-crash", "Other regressions")
    assert len(headings) == len(set(headings))
    browser.choose("#change", "different")
    assert browser.shown_cells() == changed[CHANGED]
    assert any("different rules apply" in text for text in browser.texts("#grid td"))
    assert browser.texts("#grid :is(.broken, .fatal, .good)") == []


def test_a_parser_is_compared_with_perf_script_on_what_both_show(browser, page):
    browser.visit(page, "view=cells&compare=perf-6.1&with=samply&case=plain&case=unknown-user")
    shown = browser.shown_cells()
    assert {"perf-6.1 unknown-user file script", "samply unknown-user file read"} <= shown
    assert "samply plain file read" not in shown


def test_a_comparison_has_the_whole_width_of_a_phone_for_each_side(browser, page):
    browser.visit(page, f"{COMPARED}&case=unknown-user", PHONE)
    sides = browser.script(
        """return [...document.querySelectorAll("#grid td a")].slice(0, 2).map((link) => {
            const {left, right} = link.getBoundingClientRect();
            return [left < 20 && right > 330 && right <= innerWidth,
                getComputedStyle(link, "::before").content];
        })"""
    )
    assert [(fits, name[:9]) for fits, name in sides] == [(True, '"perf 6.1'), (True, '"perf 7.2')]
