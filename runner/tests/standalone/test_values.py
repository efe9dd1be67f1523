"""Lines of the text form, compared value by value."""

from perfcompat.judging.values import compare_lines

from perfcompat.readers.reading import TextAnswer
from perfcompat.truth.lines import Hex


def record(name, **fields):
    return {"kind": "record", "name": name, **fields}


FIRST = record("MMAP2", pid=1, start=Hex(0x1000), pgoff=Hex(0x2000))
SECOND = record("MMAP2", pid=2, start=Hex(0x3000), pgoff=Hex(0x4000))


def compare(wanted, seen, **options):
    return compare_lines(TextAnswer(wanted, seen, **options))


def test_a_wrong_value_is_named_with_what_was_wanted_and_seen():
    found = compare([FIRST, SECOND], [SECOND | {"pgoff": 0}, FIRST])
    assert found.outcome == "wrong"
    assert found.mismatches == {"MMAP2.pgoff": "wanted 0x4000, saw 0x0"}
    assert (found.right, found.expected) == (7, 8)


def test_a_key_that_was_not_shown_is_neither_judged_nor_counted():
    found = compare([FIRST], [record("MMAP2", pid=1)])
    assert (found.outcome, list(found.judged["MMAP2"]), found.right) == ("complete", ["pid"], 2)


def test_a_missing_line_is_a_loss_and_an_invented_one_is_wrong():
    assert compare([FIRST, SECOND], [FIRST]).outcome == "partial"
    assert compare([FIRST], [FIRST, FIRST]).outcome == "wrong"


def test_an_optional_line_may_be_missing_but_not_wrong():
    optional = SECOND | {"optional": True}
    assert compare([FIRST, optional], [FIRST]).outcome == "complete"
    assert compare([FIRST, optional], [FIRST, SECOND | {"start": 0}]).outcome == "wrong"


def test_a_list_is_judged_on_its_length_too():
    found = compare([record("SAMPLE", callchain=[1, 2])], [record("SAMPLE", callchain=[1])])
    assert found.mismatches == {"SAMPLE.callchain.count": "wanted 2, saw 1"}


def test_the_order_counts_only_where_it_is_asked_for():
    assert compare([FIRST, SECOND], [SECOND, FIRST]).outcome == "complete"
    assert list(compare([FIRST, SECOND], [SECOND, FIRST], in_order=True).mismatches) == ["order"]


def test_a_record_and_a_feature_of_one_name_are_kept_apart():
    found = compare([{"kind": "feature", "name": "STAT"}], [record("STAT")])
    assert set(found.mismatches) == {"HEADER_STAT", "STAT"}
