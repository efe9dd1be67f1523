"""Which differences between two sides' recordings are worse, and which cannot be compared."""

import pytest

from perfcompat.judging.accepted import add_accepted, load_accepted, spelling_of
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Side
from perfcompat.judging.writer_changes import writer_changes
from perfcompat.results.matrix import FileInfo, Results
from perfcompat.writing.audit import MACHINE, WORKLOAD, contrasted, flaw_of


def file(kind="file", setting="here", flaws=(), traits=None):
    return FileInfo(
        *(f"recorded-{kind}", "file", "", "", "valid", "6.1", "", 1),
        flaws=tuple(flaws),
        details=dict.fromkeys(flaws, "expected 1, got 2"),
        traits={"features": "", "records": "", "sample fields": "", **(traits or {})},
        setting=setting,
        origin="fresh",
    )


def changes(before, after):
    sides = (Side(Results("0", (), tuple(files), ()), "perf") for files in (before, after))
    return list(writer_changes(*sides))


def directions(before, after):
    return [change.direction for change in changes(before, after)]


@pytest.mark.parametrize(
    ("flaw", "heading"),
    [
        ("MMAP2.pgoff at odds with the workload", "writes a wrong PERF_RECORD_MMAP2.pgoff"),
        ("attr.config at odds with this machine", "writes a wrong perf_event_attr.config"),
        ("place of FORK at odds with the rest of the recording", 'fails the check "place of FORK"'),
        (
            "build-id: that of libc.so.6 is wrong",
            "writes a faulty recording: the build id of libc.so.6 is wrong (build-id)",
        ),
    ],
)
def test_a_flaw_is_printed_plainly_and_accepted_by_its_stored_name(flaw, heading):
    (change,) = changes([file()], [file(flaws=[flaw])])
    assert change.heading == f"perf record now {heading}"
    assert spelling_of(change) == f"recorded-file: it now writes {flaw}"


def test_an_accepted_flaw_stays_accepted_when_its_meaning_is_reworded(tmp_path):
    add_accepted(tmp_path / "a.toml", "Meant.", ["recorded-file: it now writes zeroed: old words"])
    (entry,) = load_accepted(tmp_path / "a.toml")
    same, other = (changes([file()], [file(flaws=[f"{c}: new words"])]) for c in ("zeroed", "cut"))
    assert [entry.covers(spelling_of(change)) for change in (*same, *other)] == [True, False]


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ({"CPUID.cpuid": "a"}, {"CPUID.cpuid": "b"}, [WORSE]),
        ({"CPUID": "present", "CPUID.cpuid": "a"}, {}, [WORSE]),
        ({}, {"CPUID": "present", "CPUID.cpuid": "a"}, [CHANGED]),
        ({"VERSION.version": "6.1"}, {"VERSION.version": "6.2"}, [CHANGED]),
        ({"attr[0].sample_type[bit 7]": "present"}, {}, [WORSE]),
        ({"BUILD_ID": "present"}, {}, [CHANGED]),
    ],
)
def test_traits_compare_only_in_one_setting(before, after, wanted):
    assert directions([file(traits=before)], [file(traits=after)]) == wanted
    assert directions([file(traits=before)], [file(traits=after, setting="there")]) == []


@pytest.mark.parametrize(
    ("setting", "witness", "is_news"),
    [
        ("here", MACHINE, True),
        ("there", WORKLOAD, True),
        ("there", MACHINE, False),
        # Results that were saved without a setting were not checked either.
        ("", WORKLOAD, False),
    ],
)
def test_a_flaw_is_news_if_the_other_side_would_have_shown_it(setting, witness, is_news):
    sound, flawed = [file(setting=setting)], [file(flaws=[flaw_of("COMM.pid", witness)])]
    assert directions(sound, flawed) == [WORSE] * is_news
    assert directions(flawed, sound) == [BETTER] * is_news


def test_a_reworded_flaw_of_the_checker_is_no_change():
    old = [file(flaws=["unfinished: old words"])]
    assert directions(old, [file(flaws=["unfinished: new words"])]) == []
    assert directions(old, [file(flaws=["zeroed: old words"])]) == [WORSE, BETTER]


def test_a_mended_field_is_not_also_worse_for_having_another_value():
    flawed = file(flaws=[flaw_of("ARCH.arch", MACHINE)], traits={"ARCH.arch": "x"})
    assert directions([flawed], [file(traits={"ARCH.arch": "x86_64"})]) == [BETTER]


def test_a_kind_that_needs_privilege_is_missed_only_in_one_setting():
    assert directions([file(), file("system")], [file()]) == [WORSE]
    assert directions([file(), file("system")], [file(setting="there")]) == []
    assert directions([file(), file("z")], [file(setting="there")]) == [WORSE]


def test_long_values_are_shown_where_they_differ():
    one, other = contrasted("a" * 500 + "b" + "c" * 500, "a" * 500 + "d" + "c" * 500)
    assert "abc" in one and "adc" in other and len(one) < 120
