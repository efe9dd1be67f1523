"""What `matrix`, `render` and `show` print of the recorded results."""

import os
import re
import shlex
from dataclasses import replace

import pytest

import publish
from perfcompat.judging import faults
from perfcompat.results.rules import RULES
from perfcompat.results.severity import in_short
from perfcompat.results.stored import load_results
from perfcompat.support.locations import SPECIFICATION
from perfcompat.views import answers, specification
from perfcompat.views.terminal import matrix_lines
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = load_results(publish.RESULTS)


def lines(results, width, full=False):
    return [line.plain.rstrip() for line in matrix_lines(results, ["Saved."], width, full=full)]


@pytest.mark.parametrize("width", [60, 80, 120])
def test_it_fits_one_screen_and_says_what_it_left_out(width):
    printed = lines(RESULTS, width)
    assert len(printed) <= 48
    assert max(map(len, printed)) <= width
    assert any("more readers not shown" in line for line in printed) == (width == 80)


def test_the_last_line_is_a_command_that_prints_the_rest(tmp_path, few_cases):
    options = ("--cases", few_cases, "--reader=model:6.12", "--out", "my results")
    last = run(PERFCOMPAT, "matrix", *options, status=0).out.splitlines()[-1]
    assert last == "To print the rest, run: perfcompat render --full 'my results'"
    full = run(PERFCOMPAT, *shlex.split(last.partition("perfcompat ")[2]), status=0).out
    assert ("unknown-user" in full, "To print the rest" in full) == (True, False)
    printed = run(PERFCOMPAT, "render", status=0).out.splitlines()
    assert (len(printed) <= 48, printed[-1].endswith(": perfcompat render --full")) == (True, True)


def test_the_first_screen_names_the_five_worst_faults_and_the_news():
    text = " ".join(" ".join(lines(RESULTS, 80)).split())
    newest = faults.newest_perf(RESULTS)
    own = [fault for fault in faults.ranked_faults(RESULTS) if newest in fault.readers]
    places = [
        text.index(f" {f.id}: {f.title} ({in_short('everyday', f.harm)}")
        for f in (fault.erratum for fault in own[:5])
    ]
    assert places == sorted(places)
    assert f"The worst of {len(own)} faults in {newest.label}" in text
    assert "'perfcompat show NAME' prints a fault's place" in text
    new = [fault for fault in own if fault.releases == [newest] and fault.last_good]
    news = rf"Since 7\.2\.\d+: {len(new)} new faults? \({new[0].erratum.id}.*, \d+ fixed"
    assert re.search(news, text)
    assert " total in everyday use new fixed " in text
    full = " ".join(" ".join(lines(RESULTS, 100, full=True)).split())
    assert " total everyday new fixed exchange " in full
    assert " exchange: a real recording from another perf release " in full


def test_a_run_of_one_case_shows_its_grid_before_any_counts():
    perfs = {reader.name: reader for reader in RESULTS.readers if reader.kind == "perf"}
    cells = tuple(cell for cell in RESULTS.cells if cell.case == "plain" and cell.reader in perfs)
    own = replace(RESULTS, readers=tuple(perfs.values()), cells=cells, partial=True)
    text = "\n".join(lines(own, 120))
    assert re.search(r"^  plain +f", text, re.MULTILINE)


def test_a_model_says_what_it_is_a_model_of():
    model = RESULTS.by_name[RESULTS.by_name["perf-6.16"].model_column]
    own = replace(RESULTS, readers=(model,), cells=tuple(RESULTS.cells_of(model.name).values()))
    assert any(re.match("model of perf 6.16.12 .* predicted$", line) for line in lines(own, 100))


def test_every_case_that_a_parser_fails_is_named_with_its_section():
    parser = replace(RESULTS.by_name["samply"], name="mine")
    cells = [replace(cell, reader="mine") for cell in RESULTS.cells_of("samply").values()]
    own = replace(RESULTS, readers=(parser,), cells=tuple(cells))
    text = " ".join(lines(own, 80))
    failing = {cell.case for cell in cells if cell.broken}
    assert f"fails {len(failing)} cases" in text
    assert failing <= set(re.split(r",? +|\. ", text))
    assert "See format/framing.md#unknown-types" in " ".join(text.split())
    assert f"The format's specification is in {SPECIFICATION}." in " ".join(text.split())


def test_each_section_that_a_case_points_to_exists():
    assert specification.SECTIONS.keys() <= {file.group for file in RESULTS.files}
    by_field = specification.section_for(RESULTS.files[0], ["MMAP2.pgoff"])
    assert by_field == "kernel-records.md#record-mmap2"
    by_case = {file.case: specification.section_for(file) for file in RESULTS.files}
    assert by_case["auxtrace"] == "framing.md#payloads"
    assert by_case["old-magic-big"] == "container.md#the-old-magic"
    assert set(specification.SECTIONS_OF_CASES) <= set(by_case.values())
    for section in {by_field, *by_case.values(), *specification.SECTIONS.values()}:
        page, _, anchor = section.partition("#")
        headings = re.findall(r"(?m)^#+ (.*)", (SPECIFICATION / page).read_text())
        assert anchor in ("", *(heading.lower().replace(" ", "-") for heading in headings))


def test_the_scorecard_counts_every_command_and_the_grid_shows_the_worst():
    printed = lines(RESULTS, 100, full=True)
    assert len(printed) > 300
    assert max(map(len, printed)) <= 100
    for reader in RESULTS.real_readers:
        cells = RESULTS.cells_of(reader.name).values()
        wanted = [sum(rule in cell.broken for cell in cells) for rule in RULES]
        by_rule = [line for line in printed if line.startswith(f"{reader.label} ")]
        by_rule = next(line for line in reversed(by_rule) if re.search(r"\d \(\d+\)", line))
        counted = re.findall(r" (?:\d+ \((\d+)\)|0\b)", by_rule.removeprefix(reader.label))
        assert [int(number or 0) for number in counted[1:]] == wanted
    assert re.search(r"unknown-simpleperf .* crashed(\+u)?!", "\n".join(printed))


def test_one_failing_command_spoils_a_yes():
    def reply(key, **changes):
        cells = tuple(
            replace(cell, **changes) if (cell.reader, cell.key) == ("perf-7.3", key) else cell
            for cell in RESULTS.cells
            if cell.case.startswith("unknown-")
        )
        found = answers.answers(replace(RESULTS, cells=cells))
        answer = next(answer for answer in found if answer.reader.name == "perf-7.3")
        skips, asks, _ = answer.replies
        return skips.text, asks.text, "7.3" in answers.sentences(found)[0]

    assert reply("") == ("yes", "yes", True)
    assert reply("unknown-user pipe inject", outcome="crashed") == ("partly", "yes", False)
    assert reply("unknown-user file report", notice="none") == ("yes", "partly", False)
    assert reply("unknown-user file script", outcome="hung") == ("no: hangs", "yes", False)
    assert reply("unknown-user file inject", outcome="not-run") == ("not run", "not run", False)


def test_show_gives_the_cause_the_fix_and_the_erratum_from_saved_results(tmp_path):
    bare = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    saved = ("--results", publish.RESULTS, "--reader", "perf-6.12", "--full")
    text = " ".join(run(PERFCOMPAT, "show", "real-7.3-z", *saved, status=0, env=bare).out.split())
    for fact in (
        "script from a file: refused; exit status 255 > incompatible file format",
        'Erratum attr-too-large: perf says only "incompatible file format"',
        "Cause, according to the model of this perf: the perf_event_attr is 144 bytes, more than",
        "convert real-7.3-z.data --for 6.12.",
        "readers fetch perf-6.12",
    ):
        assert fact in text
