"""Every view says what a reader was judged on, and shows the rows that have no script cell."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from commands import matrix
from dumpers import dumper
from packed_page import cells_of
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from perfcompat.support.locations import FIXTURES
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers", "tmp_path")

TWO_FIELDS = "lines = named('SAMPLE'); lines = only('tid', 'period'); lines[0]['period'] = 7"


def pages():
    return [Path("out", name).read_text() for name in ("compatibility.md", "matrix.html")]


def test_the_matrix_and_its_pages_name_the_fields():
    text, _ = matrix("--reader", dumper(TWO_FIELDS), "--case", "call-chains")
    for view in (text, *pages()):
        summary = r"\b2 of \d{3} fields of the format\. 1 of the checked fields came out wrong"
        assert re.search(summary, view)
        assert "SAMPLE: tid, period (failed)" in view
    assert re.search(r"SAMPLE.period: expected 250000, got 7 \(at offset 0x\w+\)", text)
    assert "Cases: call-chains. See format/samples.md#record-sample" in text
    (cell,) = cells_of(pages()[1])
    assert cell["judged"] == ["SAMPLE: tid period"]
    assert cell["seen"] == "wrong; 299 of 300 values right; exit status 0"
    (mismatch,) = cell["mismatches"]
    assert mismatch.startswith("SAMPLE.period: expected 250000, got 7 (at offset 0x")


def test_bare_lines_do_not_look_like_full_ones():
    def fields(change):
        text, _ = matrix("--reader", dumper(change), "--case", "big")
        return int(re.search(r"(\d+) of \d+ fields", text)[1]), "SAMPLE: only counted" in text

    assert fields("lines = only()") == (0, True)
    number, only_counted = fields("")
    assert (number > 100, only_counted) == (True, False)


def test_a_pattern_counts_samples_and_no_field_of_an_empty_file(fake):
    text, _ = matrix("--reader", fake(), "--case", "big")
    assert "SAMPLE: tid, time\n" in text
    assert cells_of(pages()[1])[0]["seen"] == "complete; 100 of 100 samples right; exit status 0"
    text, _ = matrix("--reader", fake(), "--case", "no-samples")
    assert "SAMPLE: only counted" in text


def test_junit_and_tap_name_them_too():
    reports = ("--junit", "junit.xml", "--tap", "tap")
    run(PERFCOMPAT, "gate", "--reader", dumper(TWO_FIELDS), "--case", "big", *reports, status=1)
    for report in (Path("junit.xml").read_text(), Path("tap").read_text()):
        assert "Checked 2 of " in report
        assert "SAMPLE.period: expected 250000, got 7" in report
        assert "wrong (299 of 300 right)" in report


def test_released_results_say_that_it_was_not_recorded():
    text = run(PERFCOMPAT, "render", FIXTURES / "released/results.json", "--out", "out", status=0)
    for view in (text.out, *pages()):
        assert "do not say which fields were checked" in " ".join(view.split())
        assert not re.search(r"\d+ of \d+ fields", view)
    assert not re.search(r"\d+ of \d+$", text.out, re.MULTILINE)


def test_a_row_without_a_script_cell_shows_its_worst_command():
    matrix("--reader", "model:6.12", "--case", "big", "--case", "call-chains")
    results = load_results(Path("out"))
    cell = results.cells_of("model:6.12")["big file script"]
    cells = replace(cell, command="header"), replace(cell, command="records", outcome="wrong")
    save_results(replace(results, cells=cells), Path("made.json"))
    text = run(PERFCOMPAT, "render", "made.json", "--out", "out", status=0).out
    markdown, html = pages()
    assert re.search(r"big +f +wrong\n", text)
    assert "| big | wrong (records); complete (header) |" in markdown
    # A row that has no cell at all has not passed, and no command is named in vain.
    assert "call-chains" not in text
    assert "sideband" not in text + markdown
    assert set(re.findall(r'<tr .*data-command="(.*?)"', html)) == {"header", "records"}


def test_a_recording_that_a_reader_is_not_given_has_an_empty_cell(fake):
    reader = fake()
    reader.write_text(reader.read_text().replace('"$FILE"', '"$FILE", "$ELF"'))
    text, _ = matrix("--reader", reader, "--reader", "model:6.12", "--case", "real-6.12-file")
    assert " perf 6.12. | | complete |" in pages()[0]
    assert "fake: Checked nothing." in text
