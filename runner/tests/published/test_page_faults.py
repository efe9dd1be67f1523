"""The faults and the scorecards of the page, in a browser."""

import re

import pytest

import publish
from page_cells import CELLS, cells_where
from perfcompat.judging import errata
from perfcompat.results.rules import RULES
from perfcompat.results.stored import load_results

pytestmark = pytest.mark.usefixtures("without_sanitizers")

# For each table of a scorecard, its reader and its rows: the heading, and each count with its link.
SCORECARDS = """
const cellsOf = (link) => selection(new URLSearchParams(link.hash.slice(1))).cells;
const count = (td) => [td.textContent, td.firstElementChild ? cellsOf(td.firstElementChild) : []];
return [...document.querySelectorAll("#view-scorecards tbody tr")].map((row) => [
    row.dataset.reader,
    row.dataset.command ?? null,
    [...row.cells].slice(1, -1).map(count).map(([text, own]) =>
        [text, own.map((cell) => `${squareName(cell)} ${cell.command}`)]),
]);
"""


def test_every_count_is_that_of_the_cells_that_it_links_to(browser, page):
    claimed = errata.assign(load_results(publish.RESULTS))
    erratum_of = {f"{c.reader} {c.key}": e.id for e, cells in claimed.items() for c in cells}
    browser.open(page, "view=scorecards")
    rows = browser.script(SCORECARDS)
    assert {(reader, command) for reader, command, _ in rows} == {
        (cell["reader"], command) for cell in CELLS.values() for command in (None, cell["group"])
    }
    for reader, command, counts in rows:
        own = cells_where(reader=reader, group=command)
        for rule, (text, linked) in zip((None, "any", *RULES), counts, strict=True):
            wanted = {name for name in own if CELLS[name]["outcome"] != "not-run"}
            if rule:
                rules = set(RULES) if rule == "any" else {rule}
                wanted = {name for name in own if rules & set(CELLS[name].get("broken", ()))}
            *faults, number = map(int, re.findall(r"\d+", text))
            assert (number, set(linked)) == (len(wanted), wanted)
            if rule and wanted and not reader.startswith("model:"):
                assert faults == [len({erratum_of[name] for name in wanted})]


def test_following_a_count_shows_exactly_those_cells(browser, page):
    browser.open(page, "view=scorecards")
    browser.find('#scorecard a[href$="reader=perf-7.3&rule=no-silent-loss"]').click()
    wanted = cells_where("no-silent-loss", reader="perf-7.3")
    assert {"script", "inject"} <= {CELLS[name]["command"] for name in wanted}
    assert browser.shown_cells() == wanted
    assert browser.text("#count").startswith(f"{len(wanted)} cells in ")
    for link in range(4):
        browser.driver.back()
        agreement = browser.driver.find_elements("css selector", 'a[href*="model="]')[link]
        number = agreement.text.split()[0]
        agreement.click()
        assert browser.text("#count").startswith(f"{number} cells in ")
