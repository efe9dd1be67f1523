"""Scenarios with a real perf that a wrapper gives a fault, through diff and gate alike."""

import re
import signal
from pathlib import Path

import pytest

from commands import diff, reproducer, titles, unwrapped
from perfcompat.results.stored import load_results
from real_perf import perf, wrapped
from support import PERFCOMPAT, PLAIN, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

SCENARIO = """
title = "A profile"

[[case]]
id = "profile"
about = "A few samples."
setup = "perfcompat-gen --samples 5 --sample-type=-callchain --symfs . -o perf.data"

[command]
times = { run = "perf script -F time --ns -i $FILE", routes = ["pipe", "file-to-pipe"] }
table = { run = "perf report --stdio --symfs . -s sym -i $FILE", routes = "none" }
count = { run = "perf script -F tid -i $FILE | wc -l", routes = "none", prints = "5" }
"""
OPTIONS = ("--cases", "profile.toml", "--no-record")


@pytest.fixture(autouse=True)
def scenario(tmp_path, monkeypatch):
    perf("7.3")
    (tmp_path / "profile.toml").write_text(SCENARIO)


def edited(tmp_path, words, edit):
    """perf 7.3, whose output goes through `edit` if its arguments match `words`."""
    line = f'case "$*" in {words}) {perf("7.3").path} "$@" | {edit}; exit ;; esac'
    return wrapped("7.3", tmp_path / "perf.faulty", line)


def gate(reader, *options, status):
    words = ("gate", "--reader", reader, "--baseline", "baseline.toml", *OPTIONS, *options)
    return unwrapped(run(PLAIN / PERFCOMPAT.name, *words, status=status).out)


@pytest.mark.parametrize(
    ("words", "edit", "title"),
    [
        (
            '"script -F time"*" -i -"',
            "sed 2d",
            "perf script now leaves out part of its output when the recording comes through a "
            "pipe (test times)",
        ),
        (
            "inject*",
            "tail -c +17",
            "perf script now fails when the recording comes through perf inject, from a file "
            "to a pipe (test times)",
        ),
        (
            "report*",
            "sed s/hash_block/0x401200/",
            "perf report prints different values, or fewer (test table)",
        ),
        ('"script -F tid"*', "sed p", "perf script now prints wrong output (test count)"),
        ("report*", "{ cat; echo odd >&2; }", "perf report now prints a warning (test table)"),
        (
            "report*",
            "{ echo 'Error: unknown option `stdio' >&2; cat >/dev/null; false; }",
            "perf report now lacks a subcommand or option (test table)",
        ),
    ],
)
def test_diff_and_gate_both_name_the_command_and_the_route(tmp_path, words, edit, title):
    faulty = edited(tmp_path, words, edit)
    assert titles(diff("perf-7.3", faulty, *OPTIONS, status=1)) == [f"Regression: {title}"]
    gate("perf-7.3", "--update", status=0)
    assert f"Regression: {title}" in " ".join(gate(faulty, "--regressions-only", status=1).split())


def test_a_reworded_heading_is_only_a_change(tmp_path):
    faulty = edited(tmp_path, "report*", "sed s/Overhead/Share/")
    assert [
        each.split(":")[0] for each in titles(diff("perf-7.3", faulty, *OPTIONS, status=0))
    ] == ["Change"]
    gate("perf-7.3", "--update", status=0)
    gate(faulty, "--regressions-only", status=0)


def test_the_shown_command_repeats_the_cell_and_spares_the_users_files(tmp_path):
    text = diff(
        "perf-7.3", edited(tmp_path, '"script -F time"*" -i -"', "sed 2d"), *OPTIONS, status=1
    )
    (tmp_path / "perf.data").write_text("mine")
    command = reproducer(text)
    assert len(run("bash", "-c", command, status=0).out.splitlines()) == 4
    assert (tmp_path / "perf.data").read_text() == "mine"


def test_a_built_in_scenario_is_set_up_by_its_name(tmp_path):
    edit = "sed 's/Switches/Turns/; s/Count/Turns/; s/500.007622/500.009999/'"
    faulty = edited(tmp_path, '"sched latency"*', edit)
    text = diff("perf-7.3", faulty, "--case", "sched-old-kernel", "--no-record", status=1)
    assert titles(text) == [
        "Regression: perf sched latency prints different values, or fewer (test sched-latency)"
    ]
    # The heading of the table differs first, but a value matters more.
    assert re.search(r"\n  -.* 500\.007622 .*\n  \+.* 500\.009999 ", unwrapped(text))
    command = reproducer(text)
    assert ("--setup" in command, "formats.txt" in command) == (True, False)
    assert " 500.009999 s " in run("bash", "-c", command, status=0).out
    assert not (tmp_path / "perf.data").exists()
    for words, complaint in (
        (("--setup", "sched"), "--setup needs --env"),
        (("--env", "--setup", "plain"), "no scenario is named 'plain'"),
    ):
        assert complaint in run(PERFCOMPAT, "run", *words, "perf-7.3", status=2).err


def test_what_cannot_run_is_named_and_never_passes(tmp_path):
    rows = 'later = { run = "true", since = "99.1" }\ntool.run = "no-such-tool"\n'
    (tmp_path / "profile.toml").write_text(f'{SCENARIO}{rows}option.run = "perf script --novel"')
    text = unwrapped(diff("perf-7.3", "perf-7.3", *OPTIONS, status=0))
    assert "No change.\nCompared 5 tests " in text
    for told in (text, gate("perf-7.3", "--update", status=0)):
        words = " ".join(told.split())
        assert "Not run: test later (it needs a later perf)." in words
        assert "Not run: test tool (it needs no-such-tool)." in words
        assert "Not run: test option (this perf lacks the command or an option)." in words
    assert "5 passed and 3 did not run" in gate("perf-7.3", status=0)


def test_a_setup_that_fails_ends_the_run_with_its_message(tmp_path):
    (tmp_path / "profile.toml").write_text(SCENARIO.replace("--samples 5", "--samples many"))
    done = run(PERFCOMPAT, "diff", "perf-7.3", "perf-7.3", *OPTIONS, status=2)
    assert re.search("case profile: setup: .*'many'", done.err)


def test_the_old_build_is_run_again_only_where_the_new_one_differs(tmp_path, monkeypatch):
    (tmp_path / "perfcompat").mkdir()
    (tmp_path / "perfcompat/readers").symlink_to(Path(perf("7.3").path).parents[1])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    counted = f'counted.run = "perf script -F tid -i perf.data && echo >> {tmp_path}/runs"'
    (tmp_path / "profile.toml").write_text(SCENARIO + counted)

    def runs_of(after, *options, status):
        (tmp_path / "runs").write_text("")
        text = unwrapped(diff("perf-7.3", after, *OPTIONS, *options, status=status))
        return len((tmp_path / "runs").read_text()), text

    sound = wrapped("7.3", tmp_path / "perf.sound")
    assert runs_of(sound, status=0)[0] == 2
    first = load_results(Path("perfcompat-results/before.json")).cells
    runs, text = runs_of(sound, status=0)
    assert (runs, "did not repeat 6 tests" in text) == (1, True)
    assert load_results(Path("perfcompat-results/before.json")).cells == first
    assert runs_of(sound, "--no-reuse", status=0)[0] == 2
    runs, text = runs_of(edited(tmp_path, '"script -F tid"*', "sed 1d"), status=1)
    assert (runs, "did not repeat 4 tests" in text) == (2, True)


def test_saved_results_do_not_name_the_host_that_a_command_printed(tmp_path):
    (tmp_path / "profile.toml").write_text(f'{SCENARIO}host = {{ run = "uname -n", prints = "?" }}')
    diff("perf-7.3", "perf-7.3", *OPTIONS, status=0)
    cell = load_results(Path("perfcompat-results/after.json")).cells[-1]
    assert cell.cause == "output: line 1: expected '?', got '<host>'"
    assert cell.mismatches == {"output": "line 1: expected '?', got '<host>'"}


@pytest.mark.parametrize(
    ("needs", "failures", "outcome"),
    [(["record"], 1, "complete"), (["record"], 2, "wrong"), ([], 1, "wrong")],
)
def test_only_a_command_that_records_is_given_a_second_try(tmp_path, needs, failures, outcome):
    count = f"echo >> {tmp_path}/runs && [ $(wc -l < {tmp_path}/runs) -gt {failures} ]"
    row = f'tries = {{ run = "{count} && echo right || echo wrong", prints = "right"'
    (tmp_path / "profile.toml").write_text(f"{SCENARIO}{row}, needs = {needs} }}")
    options = ("--cases", "profile.toml", "--command", "tries", "--out", "out")
    run(PLAIN / PERFCOMPAT.name, "matrix", "--reader", "perf-7.3", *options)
    (cell,) = load_results(Path("out")).cells
    if cell.gap:
        pytest.skip(cell.gap)
    assert cell.outcome == outcome


def test_a_crash_is_not_hidden_by_a_filter_that_then_fails(tmp_path):
    row = 'found = { run = "perf evlist -i perf.data | grep cpu | cut -c1", prints = "c" }'
    (tmp_path / "profile.toml").write_text(SCENARIO + row)
    faulty = wrapped("7.3", tmp_path / "perf.faulty", '[ "$1" = evlist ] && kill -SEGV $$')
    text = diff("perf-7.3", faulty, *OPTIONS, status=1)
    assert titles(text) == ["Regression: perf evlist now crashes (test found)"]
    command = reproducer(text)
    run("bash", "-c", f"{command}; exit", status=128 + signal.SIGSEGV)
