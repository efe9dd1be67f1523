"""The page's answer to "can this perf read that recording?", and links to it, in a browser."""

import re

import pytest

from browser import PHONE
from page_cells import CELLS, STORED

pytestmark = pytest.mark.usefixtures("without_sanitizers")

VERSION = next(each["version"] for each in STORED["readers"] if each["name"] == "perf-6.12")


@pytest.fixture
def answer(browser, page):
    def lines(reader, writer, kind):
        browser.visit(page, f"view=answers&read-by={reader}&written-by={writer}&kind={kind}")
        return browser.text("#verdict").split("\n")

    return lines


def test_an_observation_is_told_from_a_prediction(browser, answer):
    observed, predicted = answer("6.12", "7.3", "z"), answer("6.6", "7.3", "z")
    assert observed[0] == "perf 6.12 cannot read this file"
    assert observed[2].startswith(f"Observed: perf {VERSION} ran on a real recording")
    assert predicted[0] == "perf 6.6 cannot read this file (predicted)"
    assert re.match("Predicted: No real perf ran.* unchecked", predicted[2])
    for lines, release in ((observed, "6.12"), (predicted, "6.6")):
        assert lines[1].startswith("Read it with perf 6.19 or later")
        assert [line.partition(":")[0] for line in lines[3:5]] == ["perf script", "perf report"]
        assert "the perf_event_attr is 144 bytes, more than" in " ".join(lines)
        assert f"perfcompat convert perf.data --for {release}" in " ".join(lines)
    assert [label.split(" perf")[0] for label in browser.texts("#chooser label")[::2]] == [
        "Recorded with",
        "Read with",
    ]
    browser.find('#picture [data-writer="6.1"][data-reader="7.2"]').click()
    assert browser.text(".verdict").startswith("perf 7.2 can read this file")
    assert browser.address["written-by"] == ["6.1"]
    squares = browser.script(
        """return [...document.querySelectorAll("#picture .observed")].map(({dataset}) =>
            `perf-${dataset.reader} real-${dataset.writer}-z file script`)"""
    )
    assert set(squares) == {n for n in CELLS if re.fullmatch(r"perf-\S+ real-\S+-z file script", n)}


def test_a_yes_names_its_conditions_and_takes_the_commands_that_models_replay(browser, answer):
    lines = answer("6.19", "7.3", "z")
    assert lines[0] == "perf 6.19 can read this file, if it is built with zstd"
    assert "Another command: perf inject: crashed" in " ".join(lines)
    browser.find('#verdict [href*="cell="]').click()
    assert browser.texts(".cell[open] > summary b") == ["perf script"]
    browser.close_square()
    live, saved = answer("5.5", "5.5", "pipe"), answer("5.5", "5.5", "stored")
    assert live[0] == "perf 5.5 can read this live pipe (predicted)"
    assert saved[0] == "perf 5.5 cannot read this saved pipe (predicted)"
    assert live[1] == f"Saved to a file first: {saved[0]}."
    assert re.search("upstream.*RHEL.*perfcompat explain perf.data", browser.text("#upstream"))


def test_a_recording_that_is_lacking_is_explained(answer):
    stat = answer("7.3", "7.3", "stat")
    assert stat[0] == "perf 7.3 cannot read this file"
    assert stat[1].startswith("Read it with perf 6.19 to 7.1.")
    assert answer("7.3", "5.1", "z") == [
        "perf 5.1 has no perf record -z",
        "It was added in perf 5.2.",
    ]
    assert answer("7.1", "7.2", "stat")[2:] == [
        "Recorded with perf 6.12: perf 7.1 can read this file.",
        "Recorded with perf 7.3: perf 7.1 can read this file.",
    ]


def test_a_link_opens_at_its_answer_on_a_phone(browser, page):
    browser.open(page, f"view=answers&read-by={VERSION}&written-by=7.3&kind=z", PHONE)
    assert browser.text(".verdict") == "perf 6.12 cannot read this file"
    assert browser.is_in_sight(".verdict")
    assert not browser.is_in_sight(".lead")
    assert browser.text("#remarks") == ""
    browser.visit(page, "view=answers", PHONE)
    assert browser.is_in_sight("#origin")
    assert re.search("tests real perf.*make setup matrix.*pip install", browser.text("#origin"))


def test_nothing_in_a_link_is_replaced_in_silence(browser, page):
    for address, remark in {
        "read-by=5.14.0-427.el9": "perf 5.14.0-427.el9, but these results are for upstream 5.14.",
        "read-by=6.12.5": f"names perf 6.12.5, but these results are for upstream {VERSION}.",
        "kind=tape": 'the way of recording "tape", which this page does not have.',
        "view=cells&case=plain&cell=perf-6.12 no-case file": 'the cell "perf-6.12 no-case file"',
        "view=cells&case=plain&reader=perf-6.6": 'the reader "perf-6.6"',
        "view=nonsense": 'the view "nonsense"',
        "read-by=9.9": 'the release "9.9"',
    }.items():
        browser.visit(page, address, PHONE)
        assert remark in browser.text("#remarks")
        assert browser.is_in_sight("#remarks")
    assert browser.texts("#verdict .verdict") == []
    browser.visit(page, f"view=cells&case=plain&cell=perf-{VERSION} plain file")
    assert browser.text("#detail-title") == f"plain (file) in perf {VERSION}"
    assert browser.texts("#remarks") == [""]


def test_a_choice_by_keys_is_one_step_back_and_outlives_a_visit_to_the_glossary(browser, page):
    browser.visit(page, "view=answers")
    browser.script('byId("skip").focus()')
    assert browser.press("ENTER").get_attribute("id") == "written-by"
    browser.press("DOWN", "DOWN", "TAB", "DOWN", "TAB", "DOWN")
    chosen = browser.address
    assert [chosen[name] for name in ("written-by", "kind", "read-by")] == [
        ["7.1"],
        ["pipe"],
        ["6.17"],
    ]
    browser.driver.back()
    assert browser.address == {"view": ["answers"]}
    browser.driver.forward()
    for view in ("glossary", "answers"):
        browser.find(f'nav [data-view="{view}"]').click()
    assert browser.address == chosen
    assert browser.is_in_sight(".verdict")
