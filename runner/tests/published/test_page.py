"""The page in a browser."""

import re
from pathlib import Path

import pytest

import publish
from browser import PHONE
from page_cells import CELLS, STORED, cells_where
from perfcompat.support.locations import FIXTURES
from support import MARKUP, PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")


def test_it_is_one_small_file_with_its_date_and_version(page):
    text = page.read_text()
    assert len(text.encode()) < 3_000_000
    assert not re.search(r"<(link|img)|\bsrc=|url\((?!#)", text)
    assert f"perfcompat {STORED['perfcompat']}, run on {STORED['date']}" in text
    assert not re.search(rf"{re.escape(str(publish.ROOT))}/|\$READER", text)


def test_the_first_answer_is_that_of_every_command(browser, page):
    browser.open(page)
    rows = browser.script(
        """return [...document.querySelectorAll("#answers tbody tr")].map((row) =>
            [...row.querySelectorAll("a")].map((link) => [link.hash, link.textContent]))"""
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
    assert re.fullmatch(r"Yes, in perf 7\.2\.\d+ and perf 7\.3\.\d+\.", browser.text(".lead"))


def test_a_square_looks_like_its_worst_command(browser, page):
    browser.open(page, "view=cells")
    assert browser.shown_cells() == CELLS.keys()
    looks = browser.script(
        """return Object.fromEntries([...document.querySelectorAll("#grid a")].map((link) =>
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
        "the attr, of 144 bytes, is larger",
        "perfcompat convert real-7.3-z.data --for 6.12.",
        "says-update: its message does not ask to update",
        "29 samples, all right, or else a request to update",
        "refused; exit status 255",
    ):
        assert fact in text
    browser.reload()
    assert browser.text("#detail") == text
    browser.find('#detail [data-command="script"] a').click()
    assert "A larger attr is an 'incompatible file format'" in browser.text("article.named")
    browser.driver.back()
    assert browser.text("#detail") == text
    browser.find("#close").click()
    browser.wait_for('!byId("detail").open')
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


def test_a_comparison_shows_only_what_differs(browser, page):
    def behaviour(cell):
        is_counted = cell["outcome"] in ("partial", "wrong")
        # The warnings of a reader that stops go without saying.
        has_ended = cell["outcome"] != "complete" and not is_counted
        return (
            cell["outcome"],
            cell["notice"] == "update" if has_ended else cell["notice"],
            cell.get("broken"),
            is_counted and cell["expected"] - cell["right"],
            sorted(cell.get("mismatches", ())),
        )

    browser.open(page, "view=cells&rule=any")
    browser.choose("#compare", "perf-6.1")
    browser.choose("#with", "perf-6.12")
    pairs = [(name, name.replace("6.1", "6.12", 1)) for name in cells_where(reader="perf-6.1")]
    differing = [pair for pair in pairs if behaviour(CELLS[pair[0]]) != behaviour(CELLS[pair[1]])]
    broken = cells_where("any")
    assert browser.shown_cells() == {n for pair in differing if broken & set(pair) for n in pair}
    browser.find(".chip").click()
    browser.reload()
    assert browser.shown_cells() == {name for pair in differing for name in pair}
    assert f"differ in {len(differing)} of the {len(pairs)} cells" in browser.text("#count")
    assert 0 < len(differing) < len(pairs) / 2
    browser.choose("#with", "samply")
    assert {"perf-6.1 unknown-user file script", "samply unknown-user file read"} <= (
        browser.shown_cells()
    )


def test_the_search_covers_descriptions_outcomes_and_messages(browser, page):
    message = "incompatible file format"
    browser.open(page)
    for words, wanted in {
        "Big endian": cells_where(case="big"),
        "crash": cells_where(outcome="crashed"),
        message: {name for name, cell in CELLS.items() if message in cell.get("output", "")},
    }.items():
        browser.find("#search").clear()
        browser.find("#search").send_keys(words)
        found = browser.shown_cells()
        assert wanted <= found
        assert "perf-7.3 plain file script" not in found
        assert browser.address["search"] == [words]


def test_the_chooser_tells_an_observation_from_a_prediction(browser, page):
    browser.open(page)
    browser.choose("#kind", "z")
    browser.choose("#written-by", "7.3")
    browser.choose("#read-by", "6.12")
    observed = browser.text("#verdict")
    assert observed.startswith("No observed")
    browser.choose("#read-by", "6.6")
    browser.reload()
    predicted = browser.text("#verdict")
    assert predicted.startswith("No predicted, unchecked\nNo real perf ran.")
    for text, release in ((observed, "6.12"), (predicted, "6.6")):
        assert "the attr, of 144 bytes, is larger" in text
        assert f"perfcompat convert perf.data --for {release}" in text
    browser.find('#picture [data-writer="6.1"][data-reader="7.2"]').click()
    assert browser.text("#verdict").startswith("Yes observed\nperf 7.2.")
    assert browser.address["written-by"] == ["6.1"]
    browser.choose("#written-by", "4.4")
    assert browser.text("#verdict").startswith("Not known")
    squares = browser.script(
        """return [...document.querySelectorAll("#picture .observed")].map(({dataset}) =>
            `perf-${dataset.reader} real-${dataset.writer}-z file script`)"""
    )
    assert set(squares) == {n for n in CELLS if re.fullmatch(r"perf-\S+ real-\S+-z file script", n)}
    browser.choose("#kind", "pipe")
    browser.choose("#written-by", "5.10")
    assert "Stored in a file: inject is partial." in browser.text("#verdict")


def test_the_keyboard_alone_gets_from_the_top_into_a_square_and_back(browser, page):
    browser.open(page)
    assert browser.press(*["TAB"] * 7, "ENTER").get_attribute("id") == "read-by"
    browser.press("DOWN")
    assert browser.address["read-by"] == ["6.17"]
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


@pytest.mark.parametrize("size", [PHONE, (1280, 900)])
def test_the_heads_and_the_newest_readers_stay_in_sight(browser, page, size):
    browser.open(page, size=size)
    for view in ("answers", "scorecards", "faults", "glossary", "cells"):
        browser.find(f'nav [href="#view={view}"]').click()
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
    browser.open(tmp_path / "out/matrix.html", "view=nonsense&read-by=9.9&cell=nothing")
    assert "on a day that was not recorded" in browser.text("#origin")
    assert browser.text("#verdict").startswith("No predicted")
    judged = browser.script("return distinct(cells.flatMap((cell) => cell.judged))")
    assert judged == ["nothing"]
    assert "do not say which fields were judged" in browser.text("body")


def test_a_readers_markup_is_inert(browser, tmp_path, fake, few_cases):
    markup = "</script><img src=x onerror=window.hacked=1><script>window.hacked=1"
    reader = fake(MARKUP.replace("<script>alert(1)", markup))
    reader.write_text('version = "<img src=x> [red]|"\n' + reader.read_text())
    few_cases.write_text(few_cases.read_text().replace("Plain.", '\\"><img src=x>'))
    run(PERFCOMPAT, "matrix", "--reader", reader, "--cases", few_cases, "--out", "out", status=0)
    browser.open(tmp_path / "out/matrix.html", "view=faults")
    assert "<img src=x onerror" in browser.text("#faults")
    browser.find("#faults a").click()
    browser.find("[data-square]").click()
    assert "<img src=x onerror" in browser.text("#detail")
    assert browser.script("return [Boolean(window.hacked), document.images.length]") == [False, 0]
    assert r"fake \<img src=x\> \[red\]\|" in Path("out/compatibility.md").read_text()
