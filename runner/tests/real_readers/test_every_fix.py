"""Every "Fix:" command that explain prints works as printed, and real perf reads the result."""

import argparse
import re

import pytest

from commands import apply_fix
from perfcompat.cli import explain
from perfcompat.corpus.cases import load_cases
from perfcompat.results.terms import file_name
from perfcompat.support.files import copy_recording
from perfcompat.support.text import version_key
from real_perf import SERIES, run_perf
from support import FIELD_INPUTS, PLAIN

pytestmark = pytest.mark.usefixtures("without_sanitizers")

CASE_FILES = {
    file_name(case.id, mode): (case, mode) for case in load_cases() for mode in case.modes
}


@pytest.fixture(autouse=True)
def _without_a_perf_on_path(monkeypatch):
    """The command then converts for the newest release that fails, whatever this machine has."""
    monkeypatch.setattr(explain, "perf_on_path", lambda: None)


def check_the_fix(source, tmp_path, capsys):
    copy_recording(source, tmp_path / "perf.data")
    explain.run(argparse.Namespace(path="perf.data", reader=None))
    text = capsys.readouterr().out
    if "\nFix: " not in text:
        is_read = re.search("perf 4.4 to .* will read the whole", text) and (
            "will refuse the file" not in text
        )
        reasons = "no remedy|No conversion helps|data.N files that|--guestkallsyms"
        assert is_read or re.search(reasons, " ".join(text.split())), text
        return
    apply_fix(text, PLAIN)
    [result] = set(tmp_path.iterdir()) - {tmp_path / "perf.data"}
    # A release that was not fetched is stood in for by the next that was.
    target = re.search(r"--for (\S+)", text)
    wanted = version_key(target[1]) if target else version_key(SERIES[-1])
    series = next((series for series in SERIES if version_key(series) >= wanted), SERIES[-1])
    options = ("-f", "--itrace=e", "-G", "-F", "event", "-i", result)
    assert run_perf(series, "script", *options, home=tmp_path, status=0).out.strip()


@pytest.mark.long_table
@pytest.mark.parametrize("name", CASE_FILES)
def test_the_fix_of_a_case(name, engine, tmp_path, capsys):
    check_the_fix(engine.prepare(*CASE_FILES[name]).path, tmp_path, capsys)


@pytest.mark.parametrize("path", FIELD_INPUTS, ids=lambda path: path.name)
def test_the_fix_of_a_field_input(path, tmp_path, capsys):
    check_the_fix(path, tmp_path, capsys)
