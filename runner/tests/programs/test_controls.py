"""A parser's message counts for or against a case only if the case caused it."""

import os
import sys

import pytest

from commands import explain, matrix
from perfcompat.readers.messages import Messages
from support import PERFCOMPAT, generate, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

BANNER = 'echo "fake 1.2, pid $$, $(date +%T.%N): reading ${1##*/} ($(wc -c <"$1") bytes)" >&2; '
LOSES_ONE = 'case "$1" in */unknown*) sed 1d samples;; *) cat samples;; esac'


def cells(reader, *options):
    """The notice and the broken rules of each case."""
    _, results = matrix("--reader", reader, *options)
    return {
        cell["case"]: (cell["notice"], cell.get("broken", []))
        for cell in results["cells"]
        if cell["reader"] == "fake"
    }


@pytest.fixture
def mute(fake):
    """A fake reader that says only what its misbehaviour does."""

    def write(misbehaviour, extra=""):
        path = fake(f"exec 2>&3; {misbehaviour}", extra=extra)
        script = path.with_suffix(".sh")
        script.write_text(script.read_text().replace("\n", "\nexec 3>&2 2>/dev/null\n", 1))
        return path

    return write


def test_a_banner_is_no_false_alarm_and_excuses_no_loss(mute, few_cases):
    assert cells(mute(BANNER + LOSES_ONE), "--cases", few_cases) == {
        "plain": ("none", []),
        "unknown-user": ("none", ["no-silent-loss", "skips-unknown", "says-update"]),
    }


def test_the_run_need_not_have_a_plain_case(tmp_path, mute):
    reader = mute(BANNER + LOSES_ONE)
    assert "no-silent-loss" in cells(reader, "--case", "unknown-first")["unknown-first"][1]
    # A case of the user's with that id is not taken for it.
    (tmp_path / "own.toml").write_text(
        'title = "t"\n[[case]]\nid = "plain"\nabout = "a"\nargs = "--samples 7"\n'
    )
    reader = mute(BANNER + 'cat samples; [ "$(wc -l <samples)" = 100 ] || echo few >&2')
    assert cells(reader, "--cases", "own.toml") == {"plain": ("other", ["no-false-alarm"])}


def test_a_banner_cannot_ask_for_an_update(fake, mute, few_cases):
    nagging = "echo 'please update to fake 2.0' >&2; cat samples"
    assert cells(mute(nagging), "--cases", few_cases) == {
        "plain": ("none", []),
        "unknown-user": ("none", ["says-update"]),
    }
    assert cells(fake(nagging), "--cases", few_cases)["unknown-user"] == ("update", [])


def test_a_banner_on_a_pipe_is_learnt_from_a_pipe(mute):
    reader = mute('echo "reading $1" >&2; cat samples')
    reader.write_text('stdin = "-"\n' + reader.read_text())
    _, results = matrix("--reader", reader, "--case", "plain")
    assert [(c["delivery"], c["notice"]) for c in results["cells"] if c["reader"] == "fake"] == [
        ("file", "none"),
        ("pipe", "none"),
        ("stored", "none"),
    ]


def test_the_reasons_of_a_reader_that_refuses_everything_are_kept(mute, few_cases):
    reader = mute("echo 'please update' >&2; exit 1")
    assert cells(reader, "--cases", few_cases)["plain"] == ("update", ["reads-old"])


def test_explain_quotes_the_reason_and_not_the_banner(mute, data):
    generate("--samples 7", data)
    reader = mute(BANNER + '[ "$(wc -l <samples)" = 100 ] || { echo too few >&2; exit 1; }')
    text = explain(data, "--reader", reader, status=1)
    assert 'In a real run of fake, it stopped with an error: it says "too few".' in text


def test_the_plugin_knows_a_banner_too(tmp_path, mute, few_cases):
    mute(BANNER + LOSES_ONE)
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["perfcompat.plugin"]\n')
    (tmp_path / "test_own.py").write_text(
        "def test_perf_data(perfcompat_cell):\n    perfcompat_cell.check()\n"
    )
    options = ("--perfcompat-reader=fake.toml", f"--perfcompat-cases={few_cases}")
    environment = {**os.environ, "PYTHONPATH": run(PERFCOMPAT, "--python-path").out.strip()}
    done = run(sys.executable, "-m", "pytest", "-q", *options, env=environment, status=1)
    assert "1 failed, 1 passed" in done.out
    assert "breaks no-silent-loss" in done.out


def test_a_warning_about_the_sentinel_is_held_against_its_own_case_alone(mute):
    # Like hotspot, it has one wording for both fields that it does not parse.
    reader = mute(
        "cat samples; if grep -q 'phys_addr\\|regs_intr' samples; then "
        'echo "$(wc -c <"$1") bytes not parsed" >&2; fi'
    )
    assert cells(
        reader, *("--case=sample-weight", "--case=sample-regs-intr", "--case=sample-phys-addr")
    ) == {
        "sample-weight": ("none", []),
        "sample-regs-intr": ("other", ["no-false-alarm"]),
        "sample-phys-addr": ("other", ["no-false-alarm"]),
    }


def test_a_warning_about_the_sentinel_still_tells_of_a_loss(mute):
    reader = mute("if grep -q phys_addr samples; then echo dropped >&2; else cat samples; fi")
    assert cells(reader, "--case=sample-weight") == {"sample-weight": ("other", ["reads-old"])}


@pytest.mark.parametrize(
    ("routine", "line", "is_same"),
    [
        ("I20261231 23:59:59.9 77 a.cc:1] up", "I20270101 0:00:00.0  8123 a.cc:1] up", True),
        ("Thu Dec 31 11:59 PM: at 0x7f3a", "Fri Jan  1 12:00 AM: at 0x55c0de", True),
        ("100 samples in 0 ms", "0 samples in 12 ms", True),
        ("100 samples, 0 skipped", "50 samples, 0 skipped", True),
        ("100 samples, 0 skipped", "99 samples, 1 skipped", False),
        ("skipped:0", "skipped:10", False),
        ("reading 1 file", "skipping 1 file", False),
    ],
)
def test_lines_are_the_same_but_for_their_numbers(routine, line, is_same):
    assert (line in Messages([routine])) == is_same
