"""A short sweep finds no disagreement, and one against a lying perf finds and shrinks some."""

import re

from real_perf import SERIES, perf, wrapped
from support import assemble, lines_of, named, run_tool


def test_a_short_sweep_finds_no_disagreement(tmp_path):
    readers = [f"--reader={perf(series).info.name}" for series in SERIES]
    report = run_tool("sweep/sweep.py", "--files=100", "--case=*fields-*", *readers, status=0).out
    # In an unconfirmed cell the samples agree too, and the model predicts a fault beside them.
    assert sum(map(int, re.findall(r"(?:agrees|unconfirmed) +(\d+)", report))) > 400


def test_a_disagreement_is_shrunk_to_a_text_that_shows_it(tmp_path, data):
    liar = wrapped("6.12", tmp_path / "perf", after="| sed s/4201/4299/")
    options = ("--files=2", "--case=plain", "--shrink=1", "--out=found", "--reader", liar)
    assert "they differ in the outcome" in run_tool("sweep/sweep.py", *options, status=1).out
    shrunk = sorted((tmp_path / "found").iterdir())[0]
    lines = lines_of(shrunk.read_text())
    assert [sample["tid"] for sample in named(lines, "SAMPLE")] == [4201]
    assert len(lines) <= 3
    assemble(shrunk.read_text(), data)
    run_tool("sweep/sweep.py", "--again", shrunk, "--shrink=0", "--reader", liar, status=1)
    run_tool("sweep/sweep.py", "--again", shrunk, "--reader", perf("6.12").path, status=0)
