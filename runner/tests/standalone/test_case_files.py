"""Reading a case file."""

import pytest

from perfcompat.corpus.cases import load_cases
from perfcompat.support.errors import PerfcompatError


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('id = "a"', "case[1].about: missing; expected a string"),
        (
            'id = "a"\nabout = "b"\nmodes = ["tape"]',
            'case[1].modes[1]: expected one of "file", "pipe", "dir"',
        ),
        ('id = "a"\nabout = "b"\ncontrol = "--seed 2"', "case[1].control: needs 'args' too"),
        ('id = "../a"\nabout = "b"', "id: expected lower-case letters"),
        ('id = "a"\nabout = "b"\neach.n = [1, 2]', "'a' is used twice"),
    ],
)
def test_a_mistyped_case_names_the_key(tmp_path, text, complaint):
    (tmp_path / "own.toml").write_text(f'title = "t"\n[[case]]\n{text}\n')
    with pytest.raises(PerfcompatError) as raised:
        load_cases(tmp_path)
    assert complaint in str(raised.value)


def test_a_directory_is_searched_whatever_the_case_of_the_suffix(tmp_path):
    (tmp_path / "OWN.TOML").write_text('title = "t"\n[[case]]\nid = "a"\nabout = "b"\n')
    assert [case.id for case in load_cases(tmp_path)] == ["a"]
