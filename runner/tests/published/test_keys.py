"""docs/keys.md, which is made from the comments on the fields that TOML files are loaded into."""

import dataclasses
import re
import typing
from typing import Literal

import pytest

import keys
from perfcompat.corpus.cases import CaseFile
from perfcompat.judging.accepted import Accepted, load_accepted
from perfcompat.judging.baseline import Baseline, open_baseline
from perfcompat.readers.definition import Definition, load_definition
from perfcompat.readers.sources import SOURCES
from perfcompat.support.errors import PerfcompatError

PAGE = keys.render()


@dataclasses.dataclass
class Described:
    # A comment of
    # two lines.
    name: str
    # Where from.
    from_: Literal["a", "b"] = dataclasses.field(default="a", metadata={"key": "from"})
    # It has no default worth showing.
    note: str = ""


@dataclasses.dataclass
class Undescribed:
    # This comment belongs to the first field only.
    first: int
    second: int


def tables_in(hint):
    """Every dataclass that a value of this type can hold."""
    is_table = dataclasses.is_dataclass(hint)
    parts = typing.get_type_hints(hint).values() if is_table else typing.get_args(hint)
    return ({hint} if is_table else set()).union(*map(tables_in, parts))


def test_a_key_is_described_by_its_comment_its_values_and_its_default():
    assert keys.describe(Described) == {
        "name": "A comment of two lines. Required.",
        "from": 'Where from. Values: `"a"` or `"b"`. Default: `"a"`.',
        "note": "It has no default worth showing.",
    }


def test_a_key_without_a_comment_is_an_error_that_names_it():
    with pytest.raises(PerfcompatError, match=r"Undescribed\.second needs a comment"):
        keys.describe(Undescribed)


def test_the_page_has_every_key_of_every_table():
    roots = (Definition, CaseFile, Baseline, Accepted, *SOURCES.values())
    for table in set().union(*map(tables_in, roots)):
        for kind in filter(dataclasses.is_dataclass, table.__mro__):
            for key, text in keys.describe(kind).items():
                assert f"\n| `{key}` | {text} |\n" in PAGE.replace(r"\|", "|"), (kind, key)
    for source in SOURCES:
        assert f'`source = "{source}"`' in PAGE


def test_the_headings_are_those_that_the_guides_link_to():
    headings = ["Reader files", "Case files", "Scenarios", "Baselines", "Accepted changes"]
    assert re.findall("^## (.*)", PAGE, re.MULTILINE) == headings


def test_the_examples_load(tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    for text, load in zip(examples, (load_definition, open_baseline, load_accepted), strict=True):
        (tmp_path / "example.toml").write_text(text)
        assert load(tmp_path / "example.toml")
