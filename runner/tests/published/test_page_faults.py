"""The faults and the scorecards of the page, in a browser."""

import re

import pytest

from browser import DESKTOP, PHONE
from page_cells import CELLS, cells_where
from perfcompat.judging import errata, faults
from perfcompat.results.rules import RULES

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = errata.shipped_results()
RANKED = faults.ranked_faults(RESULTS)
NEWEST = faults.newest_perf(RESULTS)
# What perf does on purpose follows under a heading of its own.
LISTED = """
const entries = [...document.querySelectorAll("#faults > *")];
const end = entries.findIndex((entry) => entry.matches("h2"));
return entries.slice(0, end < 0 ? undefined : end).map((entry) => entry.id.slice("fault-".length));
"""
# For each table of a scorecard, its reader and its rows: the heading, and each count with its link.
SCORECARDS = """
const cellsOf = (link) => selection(new URLSearchParams(link.hash.slice(1))).cells;
const count = (td) => [td.textContent, td.firstElementChild ? cellsOf(td.firstElementChild) : []];
return [...document.querySelectorAll("#view-scorecards tr[data-reader]")].map((row) => [
    row.dataset.reader,
    row.dataset.command ?? null,
    [...row.cells].slice(1, -1).map(count).map(([text, own]) =>
        [text, own.map((cell) => `${squareName(cell)} ${cell.command}`)]),
]);
"""


def test_every_count_is_that_of_the_cells_that_it_links_to(browser, page):
    claimed = errata.assign(RESULTS)
    erratum_of = {f"{c.reader} {c.key}": e.id for e, cells in claimed.items() for c in cells}
    deliberate = {erratum.id for erratum in claimed if erratum.deliberate}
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
            *distinct, number = map(int, re.findall(r"\d+", text))
            assert (number, set(linked)) == (len(wanted), wanted)
            if rule and wanted and not reader.startswith("model:"):
                assert distinct == [len({erratum_of[name] for name in wanted} - deliberate)]


def test_following_a_count_shows_exactly_those_cells(browser, page):
    browser.open(page, "view=scorecards")
    browser.find('#scorecard a[href$="reader=perf-7.3&rule=no-silent-loss"]').click()
    wanted = cells_where("no-silent-loss", reader="perf-7.3")
    assert {"script", "inject"} <= {CELLS[name]["command"] for name in wanted}
    assert browser.shown_cells() == wanted
    assert browser.text("#count").startswith(f"{len(wanted)} tests in ")
    for link in range(4):
        browser.driver.back()
        agreement = browser.driver.find_elements("css selector", 'a[href*="model="]')[link]
        number = agreement.text.split()[0]
        agreement.click()
        assert browser.text("#count").startswith(f"{number} tests in ")


def ids(found):
    return [fault.erratum.id for fault in found]


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_first_screen_leads_to_the_five_worst_faults(browser, page, size):
    worst = [fault for fault in RANKED if NEWEST in fault.readers][:5]
    browser.open(page, size=size)
    links = browser.script(
        """return [...document.querySelectorAll("#worst li a")].map((link) =>
            [link.textContent, link.getBoundingClientRect().bottom < innerHeight])"""
    )
    assert links == [[fault.erratum.title.replace("`", ""), True] for fault in worst]
    browser.find("#worst li:last-child a").click()
    text, erratum = browser.text("article.named"), worst[-1].erratum
    assert f"{erratum.function}() in {erratum.file}" in text
    assert erratum.reproducer.check.strip() in text
    assert f"perfcompat show {erratum.id} --shell-test" in text
    top = browser.script('return document.querySelector(".named").getBoundingClientRect().top')
    assert -1 < top < size[1] / 2
    assert browser.script("return document.documentElement.scrollWidth") <= size[0]


def test_faults_can_be_narrowed_sorted_and_searched(browser, page):
    browser.open(page, "view=faults")
    assert browser.script(LISTED) == ids(RANKED)
    browser.choose('#fault-filters [name="reader"]', "hotspot")
    assert browser.script(LISTED) == ids(
        f for f in RANKED if RESULTS.by_name["hotspot"] in f.readers
    )
    browser.choose('#fault-filters [name="reader"]', NEWEST.name)
    own = sorted((f for f in RANKED if NEWEST in f.readers), key=lambda f: f.rank(NEWEST)[:2])
    assert browser.script(LISTED) == ids(own)
    browser.choose('#fault-filters [name="sort"]', "place")
    files = [
        next(f.erratum.file for f in RANKED if f.erratum.id == n) for n in browser.script(LISTED)
    ]
    assert files[0].startswith(("tools/lib", "tools/perf/a", "tools/perf/b"))
    assert files[-1].startswith("tools/perf/util/")
    browser.find("#search").send_keys("process_compressed()")
    assert "stat-record" in browser.script(LISTED)
    assert "script-stdin" not in browser.script(LISTED)
    browser.find("#search").clear()
    browser.find("#search").send_keys("SIGSEGV")
    assert "script-stdin" in browser.script(LISTED)
    assert "stat-record" not in browser.script(LISTED)
    browser.script('location.hash = "view=faults&reader=perf-9&fault=none"')
    browser.wait_for('byId("fault-count").value.includes("perf-9")')
    assert browser.text("#fault-count") == 'These results have no "perf-9" and no "none". 0 faults.'


def test_each_count_of_the_first_scorecard_is_that_of_the_faults_behind_it(browser, page):
    browser.open(page, "view=scorecards")
    heads = browser.script(
        """return [...document.querySelectorAll("#reaches thead th")]
            .map((head) => head.firstChild.textContent.trim())"""
    )
    assert heads[:4] == ["Reader", "Everyday", "New", "Fixed"]
    counts = browser.script(
        """return [...document.querySelectorAll("#reaches td a")].map((link) => {
            const passes = faultTest(new URLSearchParams(link.hash.slice(1)));
            const found = [...faults.values()].filter((own) => !own.deliberate && passes(own));
            return [Number(link.textContent), found.length];
        })"""
    )
    assert len(counts) > 80
    assert all(stated == found for stated, found in counts)
