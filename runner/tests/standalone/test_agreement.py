"""When a model's cell agrees with the real perf's."""

import re
from dataclasses import replace

import pytest

from perfcompat.judging.agreement import compare, differences, measure, sentence
from perfcompat.results.matrix import Cell, Results
from perfcompat.views.grid import word

SOUND = Cell("perf", "case", "file", "script", "complete", "none", 10, 10, 10)
WRONG = replace(
    SOUND, outcome="wrong", right=0, broken=("reads-old",), value_digests={"ip": "1", "weight": "2"}
)
ERRATIC = replace(SOUND, outcome="erratic", cause="seek-in-pipe")
NOT_MODELLED = replace(ERRATIC, cause="not-modelled")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({}, []),
        ({"outcome": "partial"}, ["the outcome"]),
        ({"notice": "other"}, ["the notice"]),
        ({"broken": ()}, ["the broken rules"]),
        ({"delivered": 9}, ["the number of samples"]),
        ({"value_digests": {"ip": "1", "weight": "3"}}, ["weight"]),
        ({"value_digests": {"ip": "1"}}, []),
    ],
)
def test_each_difference_is_named(change, named):
    model = replace(WRONG, **change)
    assert differences(WRONG, model) == named
    assert compare(WRONG, model) == ("disagrees" if named else "agrees")


def test_a_fault_that_samples_cannot_show_is_no_agreement():
    assert compare(SOUND, replace(SOUND, outcome="wrong", beyond_samples=True)) == "unconfirmed"


def test_what_is_not_modelled_is_counted_apart_from_what_is_erratic():
    assert (compare(SOUND, ERRATIC), word(ERRATIC)) == ("erratic", "erratic")
    assert (compare(SOUND, NOT_MODELLED), word(NOT_MODELLED)) == ("not-modelled", "not modelled")
    pairs = measure(Results("0", (), (), ()))
    pairs |= {"agrees": [(SOUND, SOUND)], "erratic": [(SOUND, ERRATIC)]}
    pairs["not-modelled"] = [(SOUND, NOT_MODELLED)] * 2
    assert sentence(pairs, brief=True).endswith("runs: 1 agree, 0 disagree, 3 cannot be compared.")
    assert re.search(
        r"In 1 run \(25\.0%\), .* \(erratic\)\. In 2 runs \(50\.0%\), .* \(not modelled\)\.$",
        sentence(pairs),
    )
