"""Whether one cell is worse than another."""

from dataclasses import replace

from perfcompat.judging.cell_changes import on_one_file
from perfcompat.judging.side import BETTER, CHANGED, WORSE
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import UNREADABLE

SOUND = Cell(
    *("perf", "case", "file", "records", "complete", "none", 10, 10, 0),
    unit="value",
    judged={"MMAP2": "prot pgoff"},
    printed="1",
    transcript="same\nold\n",
)
FAULTY = replace(
    SOUND, outcome="wrong", right=9, broken=("reads-old",), mismatches={"MMAP2.prot": "swapped"}
)


def change(before, after):
    found = on_one_file(before, after)
    return found.direction, dict(found.fields) or found.detail


def test_equal_cells_are_no_change():
    assert on_one_file(FAULTY, FAULTY) is None


def test_a_known_fault_does_not_hide_a_new_one_in_the_same_cell():
    other = replace(FAULTY, mismatches={"MMAP2.pgoff": "zero"})
    assert change(FAULTY, other) == (WORSE, {"MMAP2.pgoff": "zero"})


def test_a_field_that_is_no_longer_shown_is_worse_and_a_new_one_is_better():
    fewer = replace(SOUND, right=9, expected=9, judged={"MMAP2": "prot"})
    assert change(SOUND, fewer) == (WORSE, {"MMAP2.pgoff": "no longer shown"})
    assert on_one_file(fewer, SOUND).direction == BETTER


def test_a_mended_field_does_not_make_up_for_a_newly_wrong_one():
    before = replace(FAULTY, right=5)
    after = replace(FAULTY, right=8, mismatches={"MMAP2.ino": "cut to 32 bits"})
    assert change(before, after) == (WORSE, {"MMAP2.ino": "cut to 32 bits"})


def test_a_file_that_both_refuse_is_not_one_that_is_no_longer_read():
    """A build that calls itself a later release is held to read more."""
    refused = replace(SOUND, outcome="refused", notice="other", right=0)
    assert on_one_file(refused, replace(refused, broken=("reads-old",))).direction == CHANGED


def test_other_output_is_a_change_and_shows_its_first_line():
    other = replace(SOUND, printed="2", transcript="same\nnew\n")
    assert change(SOUND, other) == (CHANGED, "-old\n+new")


def test_a_line_that_cannot_be_parsed_is_shown():
    garbled = replace(SOUND, outcome="wrong", mismatches={UNREADABLE: ""}, transcript="same\nnew\n")
    assert on_one_file(SOUND, garbled).detail == "-old\n+new"


def test_output_is_not_compared_with_results_that_hold_none():
    assert on_one_file(replace(SOUND, printed=""), SOUND) is None


def test_a_file_that_is_now_read_is_better_although_it_draws_a_warning():
    warned = replace(SOUND, notice="other", broken=("no-false-alarm",))
    assert on_one_file(replace(FAULTY, notice="other"), warned).direction == BETTER
    assert on_one_file(SOUND, warned).direction == WORSE
