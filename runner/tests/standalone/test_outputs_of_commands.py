"""What counts as a lost value in any output, and how a route is put into a command."""

from dataclasses import replace

import pytest

from perfcompat.comparing.outputs import (
    PRINTED_PATTERN,
    Printed,
    compare_outputs,
    lines_of,
    names_in,
)
from perfcompat.corpus.cases import load_cases, recording_cells, without_recording
from perfcompat.corpus.routes import ROUTES
from perfcompat.corpus.scenarios import one_script
from perfcompat.judging.output_changes import on_one_scenario
from perfcompat.judging.side import BETTER, CHANGED, WORSE
from perfcompat.results.matrix import Cell
from perfcompat.support.errors import PerfcompatError

NAMES = {"server", "client", "hash_block"}
TABLE = """
Task     Runtime     Count  Address  State
-----------------------------------
server   12.340 ms   3      0x401230 S
client   0.875 ms    4      0x4012ff R *
"""
RAN = Cell("perf", "sched", "file", "latency", "complete", "none", 4, 4, 0, run="perf", unit="line")
CASE = 'title = "T"\n[[case]]\nid = "a"\nabout = "A."\n'


def printing(text):
    lines = lines_of(text)
    values = str(Printed.of(lines, NAMES))
    return replace(RAN, values=values, right=len(lines), expected=len(lines))


@pytest.mark.parametrize(
    ("old", "new", "direction", "told"),
    [
        ("   ", " ", None, ""),
        ("----------", "---", None, ""),
        ("0x401230", "0000401230", None, ""),
        ("12.340", "12.34", None, ""),
        ("Runtime", "CPU time", CHANGED, "another form"),
        (" ms", " msec, on CPU 123", CHANGED, "another form"),
        ("   3      0x401230", " times=3 at=4198960", CHANGED, "another form"),
        ("Task", "Added line 77777\nTask", CHANGED, "another form"),
        ("12.340", "123.40", WORSE, "prints '12.34',"),
        ("client", "[unknown]", WORSE, "prints 'client',"),
        ("client   0.875 ms    4      0x4012ff", "", WORSE, "'client', '4012ff', '0.875'"),
        ("ms   3", "ms   5", WORSE, "prints '3',"),
        ("ms   3", "ms, in all 5", WORSE, "prints '3',"),
        ("0x401230 S", "0x401230 R", WORSE, "prints 'S',"),
        (" *", "", WORSE, "prints '*',"),
        (" *", " (running)", CHANGED, "in place of *."),
        ("State", "", CHANGED, "another form"),
        ("*\n", "*\nclient 0.875 ms 4 0x4012ff R *", WORSE, "other values"),
    ],
)
def test_a_lost_value_is_a_regression_and_a_new_form_is_a_change(old, new, direction, told):
    assert old in TABLE
    change = on_one_scenario(printing(TABLE), printing(TABLE.replace(old, new)))
    assert (change and change.direction) == direction
    assert not change or told in f"{change.title} {change.detail}"


def test_values_that_change_places_are_a_regression():
    swapped = TABLE.replace("server", "x").replace("client", "server").replace("x  ", "client")
    assert on_one_scenario(printing(TABLE), printing(swapped)).direction == WORSE


def test_words_that_change_places_are_a_regression():
    swapped = TABLE.replace("30 S", "30 R *").replace("ff R *", "ff S")
    assert on_one_scenario(printing(TABLE), printing(swapped)).direction == WORSE


@pytest.mark.parametrize("line", ["", "no value", '7 * ** a*3 ; ; "\\" 0.50 server 7'])
def test_what_was_printed_is_read_back_as_it_was_stored(line):
    printed = Printed.of([line, line], NAMES)
    assert PRINTED_PATTERN.fullmatch(str(printed))
    assert Printed.parse(str(printed)) == printed


def test_an_option_that_is_gone_is_a_regression_and_a_need_that_is_not_met_is_none():
    lacking = replace(RAN, outcome="not-run", gap="this perf lacks the command or an option")
    assert on_one_scenario(RAN, lacking).direction == WORSE
    assert on_one_scenario(lacking, RAN).direction == BETTER
    never_started = replace(lacking, gap="it needs root", run="")
    assert on_one_scenario(RAN, never_started) is None
    assert on_one_scenario(never_started, RAN) is None


def test_names_come_from_strings_and_not_from_prose_inside_a_binary_file():
    found = names_in([b"\1\0/opt/demo/libx.so\0field: pid_t comm;\n\0", b"ffff t start_kernel\n"])
    assert found == {"demo", "libx", "ffff", "start_kernel"}


def test_the_first_line_that_differs_is_told():
    found = compare_outputs("output", ["a", "b", "c"], ["a", "c"])
    assert found.mismatches == {"output": "line 2: expected 'b', got nothing"}
    assert (found.right, found.is_wrong, found.has_lost_values) == (2, False, True)
    assert compare_outputs("output", ["a"], ["a", "a"]).is_wrong


@pytest.mark.parametrize(
    ("script", "piped"),
    [
        ("perf script -i $FILE | wc", "cat encoded.data | perf script -i - | wc"),
        ("a && X=1 perf b -i $FILE && c", "a && cat encoded.data | X=1 perf b -i - && c"),
        ("a; ! perf b -i $FILE", "a; ! cat encoded.data | perf b -i -"),
    ],
)
def test_a_pipe_goes_to_the_command_that_reads_the_recording(script, piped):
    assert ROUTES["pipe"].applied_to(script) == piped


def test_lines_are_joined_however_they_were_saved():
    text = "\n# A comment.\na |\n  b \\\n c\n\nd\n"
    assert one_script(text).split() == ["a", "|", "b", "c", "&&", "d"]
    assert one_script(text.replace("\n", "\r\n")) == one_script(text)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('setup = "true"', "require a .command. table"),
        ('args = "--events 2"\n[command]\nx.run = "true"', "only the keys id, about, setup"),
        ('[command]\nx = { run = "true", routes = ["pie"] }', "command.x.routes: .*got 'pie'"),
        ('[command]\nx = { run = "true", needs = ["luck"] }', "command.x.needs: .*got 'luck'"),
        ('[command]\nx = { run = "true", needs = ["record"] }', "command.x.prints: missing"),
        ('needs = ["record"]\n[command]\nx.run = "true"', "x.prints: missing"),
        ('[command]\nx = { run = "true", mask = ["("] }', r"command.x.mask\[1\]"),
        ('[command]\nx = { run = "true", since = "new" }', "command.x.since"),
        ('[command]\n"x y".run = "true"', "command.x y: expected lower-case"),
        ('[command]\nx = { run = "true", cases = ["b"] }', "no command runs on the case 'a'"),
        ('[command]\nx.run = "true"\ny = { run = "true", cases = ["b"] }', "y.cases: no case"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(tmp_path, rest, message):
    (tmp_path / "s.toml").write_text(CASE + rest)
    with pytest.raises(PerfcompatError, match=f"s.toml: .*{message}"):
        load_cases(tmp_path / "s.toml")


def test_no_record_leaves_out_just_the_commands_that_record(tmp_path):
    commands = 'x.run = "true"\ny = { run = "true", needs = ["record"], prints = "" }'
    (tmp_path / "s.toml").write_text(f"{CASE}[command]\n{commands}")
    cases = load_cases(tmp_path / "s.toml")
    assert without_recording(cases)[0].scenario.cell_commands == ("x",)
    assert recording_cells(cases) == {"a file y"}


def test_a_route_is_not_improved_by_losing_the_direct_run_that_it_was_compared_with():
    piped = replace(printing(TABLE), command="latency@pipe")
    before = replace(piped, outcome="wrong", right=3, broken=("no-silent-loss",))
    assert on_one_scenario(before, piped) is None
    emptied = replace(printing("Task"), command="latency@pipe")
    assert on_one_scenario(before, emptied).direction == WORSE
