"""Lines of the text form, compared value by value."""

from perfcompat.comparing import comparer
from perfcompat.comparing.comparer import FlatLine, Hex
from perfcompat.comparing.tables import line_of


def record(name, **fields):
    return {"kind": "record", "name": name, **fields}


FIRST = record("MMAP2", pid=1, start=Hex(0x1000), pgoff=Hex(0x2000))
SECOND = record("MMAP2", pid=2, start=Hex(0x3000), pgoff=Hex(0x4000))


def compare(wanted, seen, **options):
    return comparer.compare(map(FlatLine, wanted), map(FlatLine, seen), **options)


def outcome(found):
    return "wrong" if found.is_wrong else "partial" if found.lost_lines else "complete"


def test_a_wrong_value_is_named_with_what_was_wanted_and_seen():
    found = compare([FIRST, SECOND], [SECOND | {"pgoff": 0}, FIRST])
    assert outcome(found) == "wrong"
    assert found.mismatches == {"MMAP2.pgoff": "expected 0x4000, got 0x0"}
    assert (found.right, found.expected) == (7, 8)


def test_a_key_that_was_not_shown_is_neither_judged_nor_counted():
    found = compare([FIRST], [record("MMAP2", pid=1)])
    assert (outcome(found), list(found.judged["MMAP2"]), found.right) == ("complete", ["pid"], 2)


def test_a_missing_line_is_a_loss_and_an_invented_one_is_wrong():
    assert outcome(compare([FIRST, SECOND], [FIRST])) == "partial"
    assert outcome(compare([FIRST], [FIRST, FIRST])) == "wrong"


def test_an_optional_line_may_be_missing_but_not_wrong():
    optional = SECOND | {"optional": True}
    assert outcome(compare([FIRST, optional], [FIRST])) == "complete"
    assert outcome(compare([FIRST, optional], [FIRST, SECOND | {"start": 0}])) == "wrong"


def test_a_list_is_judged_on_its_length_too():
    found = compare([record("SAMPLE", callchain=[1, 2])], [record("SAMPLE", callchain=[1])])
    assert found.mismatches == {"SAMPLE.callchain.count": "expected 2, got 1"}


def test_the_order_counts_only_where_it_is_asked_for():
    assert outcome(compare([FIRST, SECOND], [SECOND, FIRST])) == "complete"
    assert list(compare([FIRST, SECOND], [SECOND, FIRST], in_order=True).mismatches) == ["order"]


def test_a_record_and_a_feature_of_one_name_are_kept_apart():
    found = compare([{"kind": "feature", "name": "STAT"}], [record("STAT")])
    assert set(found.mismatches) == {"HEADER_STAT", "STAT"}


def test_a_mismatch_quotes_its_lists():
    wanted, seen = (line_of(["stack"], row) for row in (b"run_job,main,", b"(cookie),"))
    (text,) = compare([wanted], [seen]).mismatches.values()
    assert text == "expected 'run_job,main', got '(cookie)'"
