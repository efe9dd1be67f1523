"""The page in a browser."""

import re
from pathlib import Path

import pytest

import publish
from browser import DESKTOP, PHONE
from packed_page import in_plain_text
from page_cells import CELLS, STORED, cells_where
from perfcompat.support.locations import FIXTURES
from support import MARKUP, PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")


def test_it_is_one_small_file_with_its_date_and_version(page):
    text = page.read_text()
    assert len(text.encode()) < 3_000_000
    assert not re.search(r"<(link|img)|\bsrc=|url\((?!#)", text)
    assert re.search(rf"perfcompat {STORED['perfcompat']} .*\s.* on {STORED['date']}", text)
    assert not re.search(rf"{re.escape(str(publish.ROOT))}/|\$READER", in_plain_text(text))


def test_the_first_answer_is_that_of_every_command(browser, page):
    browser.open(page)
    rows = browser.script(
        """return [...document.querySelectorAll("#answers tbody tr")].map((row) =>
            [...row.querySelectorAll("td a")].map((link) => [link.hash, link.textContent]))"""
    )
    assert len(rows) == len({cell["reader"] for cell in CELLS.values()})
    for (skips_link, skips), (_, asks), (_, skips_kernel_type) in rows:
        reader = re.search("reader=([^&]*)", skips_link)[1].replace("%3A", ":")
        user, kernel = (
            [CELLS[name] for name in cells_where(reader=reader, case=case)]
            for case in ("unknown-user", "unknown-kernel")
        )
        for answer, own in ((skips, user), (skips_kernel_type, kernel)):
            assert (answer == "yes") == all(c["outcome"] == "complete" or "gap" in c for c in own)
        assert (asks == "yes") == all(cell["notice"] == "update" for cell in user)
    assert re.fullmatch(
        r"perf 7\.2\.\d+ and 7\.3\.\d+: unknown types of perf's own are skipped "
        "and the user is asked "
        r"to update, but unknown kernel records are not skipped\.",
        browser.text(".lead"),
    )


def test_a_square_looks_like_its_worst_command(browser, page):
    browser.open(page, "view=cells")
    assert browser.shown_cells() == CELLS.keys()
    looks = browser.script(
        """return Object.fromEntries([...document.querySelectorAll("#grid td a")].map((link) =>
            [link.dataset.square, `${link.parentElement.classList[0]} ${link.textContent}`]))"""
    )
    marked = {square for square, look in looks.items() if re.match("(broken|fatal) ✕", look)}
    assert marked == {name.rpartition(" ")[0] for name in cells_where("any")}
    for name, cell in CELLS.items():
        assert cell["outcome"] == "complete" or "good" not in looks[name.rpartition(" ")[0]]
    assert looks["perf-7.3 unknown-simpleperf file"].startswith("fatal ✕ crashed")


def test_an_open_square_has_an_address_that_survives_a_reload(browser, page):
    browser.open(page, "view=cells&search=real-7.3-z")
    browser.find('[data-square="perf-6.12 real-7.3-z file"]').click()
    text = browser.text("#detail")
    for fact in (
        "incompatible file format (rerun with -v",
        "the perf_event_attr is 144 bytes, more than",
        "perfcompat convert real-7.3-z.data --for 6.12.",
        "says-update: its message does not mention updating",
        "29 samples read correctly, or else a request to update",
        "refused; exit status 255",
    ):
        assert fact in text
    browser.reload()
    assert browser.text("#detail") == text
    browser.find('#detail [data-command="script"] [href*="fault="]').click()
    title = 'perf says only "incompatible file format" for a file with a larger perf_event_attr'
    assert title in browser.text("article.named")
    browser.driver.back()
    assert browser.text("#detail") == text
    browser.close_square()
    assert browser.address == {"view": ["cells"], "search": ["real-7.3-z"]}


def test_after_back_the_controls_and_the_cells_match_the_address(browser, page):
    def tick(name, value):
        browser.find(f'[data-filter="{name}"] summary').click()
        browser.find(f'input[name="{name}"][value="{value}"]').click()

    def state():
        script = 'return [...document.querySelectorAll("input:checked")].map((box) => box.value)'
        return browser.script(script), browser.shown_cells()

    browser.open(page, "view=cells&rule=no-crash")
    tick("reader", "hotspot")
    tick("outcome", "hung")
    hung = (["hotspot", "no-crash", "hung"], cells_where(reader="hotspot", outcome="hung"))
    assert state() == hung
    browser.driver.get("about:blank")
    browser.driver.back()
    browser.wait_until_ready()
    assert state() == hung
    browser.driver.back()
    assert state() == (["hotspot", "no-crash"], cells_where("no-crash", reader="hotspot"))
    browser.driver.back()
    assert state() == (["no-crash"], cells_where("no-crash"))


def test_a_square_opens_on_the_command_that_was_asked_for(browser, page):
    cell = "cell=perf-7.3 compress-split-block file"
    for wanted, command in (
        ("command=script", "perf script refused"),
        ("search=compress-split-block+warns", "perf report all samples missing"),
        ("rule=no-silent-loss", "perf inject ✕ all samples missing"),
    ):
        browser.visit(page, f"view=cells&case=compress-split-block&{wanted}&{cell}")
        assert browser.texts(".cell[open] > summary") == browser.texts(".cell > summary")[:1]
        assert browser.text(".cell summary") == command
    # The status is that of the perf script which reads what inject wrote.
    told = browser.text(".cell[open]")
    assert "perf inject exits with 0, but perf script fails on its output (status 255)" in told
    assert not re.search("exit status|claimed success", told)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_closing_a_square_leaves_the_visitor_at_it(browser, page, size):
    name = "perf-6.12 real-7.3-z file"
    square = f'[data-square="{name}"]'
    browser.visit(page, f"view=cells&search=real-&cell={name}", size)
    browser.close_square()
    assert browser.is_in_sight(square)
    place = browser.script("return arguments[0].getBoundingClientRect().top", browser.find(square))
    assert browser.press("ENTER").text == "Close"
    browser.find("#detail .term").click()
    browser.driver.back()
    browser.close_square()
    assert browser.script("return document.activeElement.getBoundingClientRect().top") == place


def test_the_page_speaks_of_perfs_commands_and_links_its_own_words(browser, page):
    browser.visit(page, "view=cells&case=attr-176&case=fields-records&reader=perf-7.3")
    assert {"perf script --show-*-events", "perf script -F comm,dso,sym"} <= set(
        browser.texts('[data-filter="command"] label')
    )
    assert not re.search("sideband|effects|partial", " ".join(browser.texts("#filters, #grid td")))
    browser.visit(page, "view=cells&case=real-5.10-pipe&cell=perf-6.12 real-5.10-pipe pipe")
    assert "all samples missing, warns; 0 of 63 samples right" in browser.text("#detail")
    assert "it failed on a real recording of perf 5.10" in browser.text("#detail")
    breaches = " ".join(browser.script("return distinct(cells.flatMap((cell) => cell.breaches))"))
    assert "newest part dates from perf 4.1" in breaches
    assert "could have written" not in breaches
    for address, words, meaning in (
        ("view=cells&case=plain&cell=perf-6.12 end-marker-21 pipe", "end marker", "HEADER_LAST"),
        (
            "view=cells&case=grown-samples&cell=perf-7.3 grown-samples file",
            "attr",
            "struct perf_event_attr",
        ),
        ("view=answers", "model reference", "an ideal reader"),
    ):
        browser.visit(page, address, PHONE)
        browser.driver.find_element("link text", words).click()
        assert browser.address == {"view": ["glossary"], "term": [words]}
        assert browser.is_in_sight("dt.named")
        assert meaning in browser.text("dt.named + dd")
    linked = browser.script(
        """return [...document.querySelectorAll("a.term")].map((link) =>
            new URLSearchParams(link.hash).get("term"))"""
    )
    assert set(linked) <= set(browser.script("return [...glossaryEntries.keys()]"))
    assert re.match(
        r"\d+ of \d+ fields of the format, \d+ derived values", browser.texts(".judged")[0]
    )


def test_the_keyboard_alone_gets_from_the_top_into_a_square_and_back(browser, page):
    browser.open(page)
    assert browser.press("TAB").get_attribute("id") == "search"
    first = browser.press("unknown-user", "ENTER").get_attribute("data-square")
    assert first == "perf-7.3 unknown-user file"
    square = browser.press("RIGHT", "RIGHT", "DOWN")
    assert square.get_attribute("data-square") == "perf-7.1 unknown-user pipe"
    assert browser.press("ENTER").text == "Close"
    assert "Unsupported header type 200" in browser.text("#detail")
    browser.press("ESCAPE")
    browser.wait_for('!byId("detail").open')
    assert browser.press("UP").get_attribute("data-square") == "perf-7.1 unknown-user file"
    assert browser.script("return document.querySelectorAll(\"#grid [tabindex='0']\").length") == 1


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_heads_and_the_newest_readers_stay_in_sight(browser, page, size):
    browser.visit(page, "", size)
    for view in ("answers", "scorecards", "faults", "glossary", "cells"):
        browser.find(f'nav [data-view="{view}"]').click()
        assert browser.script("return document.documentElement.scrollWidth") <= size[0]
    heads = browser.script(
        """scrollTo(0, 2000);
        byId("grid-frame").scrollTop = 2000;
        return [...document.querySelectorAll("#grid thead th")].filter((head) => {
            const {top, right} = head.getBoundingClientRect();
            return Math.abs(top) < 2 && right <= innerWidth;
        }).map((head) => head.textContent);"""
    )
    assert [head[:8] for head in heads[:3]] == ["Case", "perf 7.3", "perf 7.2"]


def test_released_results_claim_no_date_no_fields_and_no_observation(browser, tmp_path):
    run(PERFCOMPAT, "render", FIXTURES / "released/results.json", "--out", "out", status=0)
    browser.open(tmp_path / "out/matrix.html", "view=nonsense&cell=nothing")
    assert "on a day that was not recorded" in browser.text("#origin")
    assert browser.text(".verdict").endswith("cannot read this file (predicted)")
    judged = browser.script("return distinct(cells.flatMap((cell) => cell.judged))")
    assert judged == ["nothing"]
    assert "do not say which fields were checked" in browser.text("body")


def test_a_readers_markup_is_inert(browser, tmp_path, fake, few_cases):
    markup = "</script><img src=x onerror=window.hacked=1><script>window.hacked=1"
    reader = fake(MARKUP.replace("<script>alert(1)", markup))
    reader.write_text('version = "<img src=x> [red]|"\n' + reader.read_text())
    few_cases.write_text(few_cases.read_text().replace("Plain.", '\\"><img src=x>'))
    run(PERFCOMPAT, "matrix", "--reader", reader, "--cases", few_cases, "--out", "out", status=0)
    browser.open(tmp_path / "out/matrix.html", "view=faults")
    assert "<img src=x onerror" in browser.text("#faults")
    browser.find("#faults summary").click()
    browser.find('#faults [href*="view=cells"]').click()
    browser.find("[data-square]").click()
    assert "<img src=x onerror" in browser.text("#detail")
    assert browser.script("return [Boolean(window.hacked), document.images.length]") == [False, 0]
    assert r"fake \<img src=x\> \[red\]\|" in Path("out/compatibility.md").read_text()
