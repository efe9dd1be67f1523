"""What `matrix`, `render` and `show` print of the recorded results."""

import os
import re
from dataclasses import replace

import pytest

import publish
from perfcompat.results.rules import RULES
from perfcompat.results.stored import load_results
from perfcompat.views import answers
from perfcompat.views.terminal import matrix_lines
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = load_results(publish.RESULTS)


def lines(results, width, full=False):
    return [line.plain.rstrip() for line in matrix_lines(results, ["Saved."], width, full=full)]


@pytest.mark.parametrize("width", [50, 80, 120])
def test_it_fits_one_screen_and_says_what_it_left_out(width):
    printed = lines(RESULTS, width)
    assert len(printed) <= 48
    assert max(map(len, printed)) <= width
    assert any("no room for" in line for line in printed) == (width < 80)
    assert "--full prints the rest" in " ".join(printed)


def test_the_scorecard_counts_every_command_and_the_grid_shows_the_worst():
    printed = lines(RESULTS, 100, full=True)
    assert len(printed) > 300
    assert max(map(len, printed)) <= 100
    for reader in RESULTS.real_readers:
        cells = RESULTS.cells_of(reader.name).values()
        wanted = [sum(rule in cell.broken for cell in cells) for rule in RULES]
        by_rule = [line for line in printed if line.startswith(f"{reader.label} ")][-2]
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
    assert reply("unknown-user file script", outcome="hung") == ("no: hung", "yes", False)
    assert reply("unknown-user file inject", outcome="not-run") == ("not run", "not run", False)


def test_show_gives_the_cause_the_fix_and_the_erratum_from_saved_results(tmp_path):
    bare = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    saved = ("--results", publish.RESULTS, "--reader", "perf-6.12")
    text = " ".join(run(PERFCOMPAT, "show", "real-7.3-z", *saved, status=0, env=bare).out.split())
    for fact in (
        "file script: refused; exit status 255 > incompatible file format",
        "Erratum attr-too-large: A larger attr",
        "By the model, the attr, of 144 bytes, is larger",
        "convert real-7.3-z.data --for 6.12.",
        "readers fetch perf-6.12",
    ):
        assert fact in text
