"""A case file can hold or name lines of the text form, whole or added to the baseline."""

import pytest

from perfcompat.corpus.cases import load_cases
from perfcompat.results.stored import load_results
from perfcompat.support.files import digest
from perfcompat.views.reproduce import Commands
from support import GEN, PERFCOMPAT, run

SAMPLE = '{"kind": "record", "name": "SAMPLE", "ip": "0x401000", "tid": 7, "time": 1000}'
NEW_TYPE = '{"kind": "record", "name": "POWER", "type": 90, "fields": [{"type": "u64"}]}'


def write_case(directory, body):
    path = directory / "cases.toml"
    path.write_text(f'title = "Mine"\n[[case]]\nid = "mine"\nabout = "Mine."\n{body}\n')
    return path


def matrix(cases, out="out", status=0):
    return run(
        *(PERFCOMPAT, "matrix", "--cases", cases, "--reader", "model:7.3", "--out", out),
        status=status,
    )


@pytest.mark.parametrize(
    ("body", "samples", "class_"),
    [
        (f"text = '{SAMPLE}'", 1, "valid"),
        ("text_file = 'sample.jsonl'\nargs = '--endian big'", 1, "valid"),
        (f"add = '''\n{SAMPLE}\n\n{NEW_TYPE}\n'''\nmodes = ['pipe']", 101, "future"),
        ("add_file = 'sample.jsonl'\nargs = '--samples 3'", 4, "valid"),
    ],
)
def test_a_case_with_text_runs_and_can_be_repeated_by_hand(tmp_path, body, samples, class_):
    elsewhere = tmp_path / "my cases"
    elsewhere.mkdir()
    (elsewhere / "sample.jsonl").write_text(SAMPLE)
    case_file = write_case(elsewhere, body)
    matrix(case_file)
    results = load_results(tmp_path / "out")
    (file,), cell = results.files, results.cells[0]
    assert (file.samples, file.class_) == (samples, class_)
    assert (cell.outcome, cell.right) == ("complete", samples)
    local = Commands(load_cases(case_file), is_local=True)
    for write in (Commands().writing(file, cell), local.writing(file, cell)):
        script = f'PATH="$0:$PATH" TEXT=$1; {write}'
        run("bash", "-c", script, GEN.parent, elsewhere / "sample.jsonl", status=0)
        written = tmp_path / write.split()[-1]
        assert digest(written) == file.digest
        written.unlink()


def test_each_fills_the_text_too(tmp_path):
    path = tmp_path / "cases.toml"
    path.write_text(
        'title = "T"\n[[case]]\nid = "lost-{n}"\nabout = "A."\neach.n = [1, 2]\n'
        """add = '{"kind": "record", "name": "LOST", "lost": {n}}'\n"""
    )
    assert [case.text.inline[-11:] for case in load_cases(path)] == [' "lost": 1}', ' "lost": 2}']


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            f"add = '''\n{NEW_TYPE}\n{SAMPLE.replace('tid', 'tdi')}\n'''",
            "cases.toml: case mine, file mode: add, line 2: SAMPLE.tdi: no such field",
        ),
        ("text_file = 'absent.jsonl'", "absent.jsonl: No such file or directory"),
        ("text = ' '", "case[1].text: is empty"),
        ("text = 'x'\nadd = 'y'", "case[1].add: cannot be used together with 'text'"),
    ],
)
def test_a_mistake_in_a_cases_text_is_named(tmp_path, body, message):
    assert message in matrix(write_case(tmp_path, body), status=2).err


@pytest.mark.parametrize("body", [f"add = '{NEW_TYPE}'", "text_file = 'new.jsonl'"])
def test_diff_keeps_the_file_of_a_changed_case_with_text(tmp_path, body):
    (tmp_path / "new.jsonl").write_text(f"{NEW_TYPE}\n{SAMPLE}")
    cases = write_case(tmp_path, body)
    run(PERFCOMPAT, "diff", "model:7.3", "model:6.12", "--cases", cases, "--out", "out", status=1)
    (file,) = load_results(tmp_path / "out" / "after.json").files
    assert digest(tmp_path / "out" / "changed" / "mine.data") == file.digest


def test_results_from_different_text_are_not_compared(tmp_path):
    cases = write_case(tmp_path, "text_file = 'sample.jsonl'\n[[case]]\nid = 'b'\nabout = 'B.'")
    for out, text in (("before", SAMPLE), ("after", SAMPLE.replace("7", "8"))):
        (tmp_path / "sample.jsonl").write_text(text)
        matrix(cases, out)
    assert "mine" in run(PERFCOMPAT, "diff", "before", "after").out
    assert "mine" not in run(PERFCOMPAT, "diff", "before", "before").out


def test_results_from_the_same_text_in_two_directories_are_compared(tmp_path):
    for out in ("before", "after"):
        directory = tmp_path / f"cases-{out}"
        directory.mkdir()
        (directory / "sample.jsonl").write_text(SAMPLE)
        matrix(write_case(directory, "text_file = 'sample.jsonl'"), out)
    compared = run(PERFCOMPAT, "diff", "before", "after", status=0).out
    assert "No change.\nCompared 1 test " in compared
    assert "mine" not in compared
