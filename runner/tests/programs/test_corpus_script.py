"""The exported corpus has the full answers, and a script that needs nothing of perfcompat."""

import json
import re
import sys

import pytest

from support import PERFCOMPAT, dump, lines_of, named, run

CASES = ("plain", "big", "unknown-wraps-samples", "cut-record", "lost-only", "feature-sample-time")
CASES += ("read-future",)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export") / "corpus"
    run(PERFCOMPAT, "corpus", directory, *(f"--case={case}" for case in CASES), status=0)
    return directory


def check_py(corpus, name, lines, *options, status):
    text = "".join(json.dumps(line) + "\n" for line in lines)
    argv = [sys.executable, "-I", "-S", corpus / "check.py", corpus / f"{name}.answer.jsonl"]
    done = run(*argv, *options, input=text.encode(), status=status)
    return done.out + done.err


def test_the_index_tells_must_from_may(corpus):
    entries = {e["file"]: e for e in json.loads((corpus / "index.json").read_text())["files"]}
    assert all((corpus / entry["answer_file"]).is_file() for entry in entries.values())
    always = ["no-crash", "no-silent-loss"]
    for name, must, may in [
        ("plain.data", ["reads-old", "no-false-alarm"], []),
        ("lost-only.data", ["reads-old"], ["warn"]),
        ("unknown-wraps-samples.data", ["skips-unknown", "says-update"], ["warn"]),
        ("cut-record.data", [], ["warn", "refuse"]),
    ]:
        assert (entries[name]["must"], entries[name]["may"]) == (always + must, may)


@pytest.mark.parametrize("name", ["plain.data", "plain.pipe.data", "feature-sample-time.data"])
def test_the_answer_is_the_text_form_and_passes(corpus, name):
    lines = lines_of(dump(corpus / name))
    answer = lines_of((corpus / f"{name}.answer.jsonl").read_text())
    assert sorted(map(json.dumps, answer)) == sorted(map(json.dumps, lines))
    report = check_py(corpus, name, lines, status=0)
    assert "checked COMM: misc pid tid comm sample_id.pid" in report
    assert report.splitlines()[-1].startswith("pass: ")


def test_a_wrong_value_or_a_loss_fails(corpus):
    lines = lines_of(dump(corpus / "plain.data"))
    samples = named(lines, "SAMPLE")
    assert "expected 100 lines, got 99" in check_py(corpus, "plain.data", samples[1:], status=1)
    del samples[0]["pid"]
    assert "SAMPLE.pid: expected 4200, got none" in check_py(
        corpus, "plain.data", samples, status=1
    )
    named(lines, "COMM")[0].update({"comm": "dem", "\033[2J": 1})
    report = check_py(corpus, "plain.data", lines, status=1)
    assert "COMM.comm: expected 'demo', got 'dem'" in report
    assert r"COMM.\x1b[2J: the text form has no such key" in report


def test_the_plain_dump_says_what_else_is_wanted(tmp_path, corpus):
    (tmp_path / "plain.dump").write_text(dump(corpus / "plain.data"))
    samples = named(lines_of(dump(corpus / "big.data")), "SAMPLE")
    assert "COMM" not in check_py(corpus, "big.data", samples, status=0)
    report = check_py(corpus, "big.data", samples, "--plain", "plain.dump", status=1)
    assert "COMM: expected 3 lines, got 0" in report


def test_only_what_cannot_be_read_may_be_lost(corpus):
    cut = lines_of(dump(corpus / "cut-record.data", status=1))
    assert "pass, if the parser warned" in check_py(corpus, "cut-record.data", cut, status=0)
    name = "unknown-wraps-samples.data"
    samples = named(lines_of(dump(corpus / name)), "SAMPLE")
    assert "pass, if the parser warned" in check_py(corpus, name, samples, status=0)
    check_py(corpus, name, samples[1:], status=1)


def test_a_missing_or_wrong_answer_is_exit_2(corpus):
    assert "cannot read" in check_py(corpus, "nothing", [], status=2)
    done = run(corpus / "check.py", corpus / "plain.data.jsonl", input=b"", status=2)
    assert "plain.data.jsonl has changed since it was exported" in done.err


def test_one_command_judges_a_directory_of_dumps(tmp_path, corpus):
    def check_all(status):
        return run(sys.executable, "-I", "-S", corpus / "check.py", "dumps", status=status).out

    dumps, index = tmp_path / "dumps", json.loads((corpus / "index.json").read_text())
    dumps.mkdir()
    for name in (entry["file"] for entry in index["files"]):
        (dumps / f"{name}.dump").write_text(dump(corpus / name, status=None))
    version = run(PERFCOMPAT, "--version", status=0).out.split()[1]
    report = check_all(0)
    assert f"files of perfcompat {version}," in report
    assert "read-future.data: pass, if the parser warned" in report
    assert re.search(r"(?m)^not checked.* THROTTLE ", report)
    assert f"perfcompat {version} wrote" in (corpus / "README.md").read_text()

    samples = named(lines_of(dump(corpus / "big.data")), "SAMPLE")
    (dumps / "big.data.dump").write_text("".join(json.dumps(line) + "\n" for line in samples))
    report = check_all(1)
    assert f"big.data: FAIL; see {corpus}/format/container.md#byte-order\n" in report
    assert "  COMM: expected 3 lines, got 0" in report
    assert (corpus / "format/container.md").is_file()

    (dumps / "big.data.dump").unlink()
    assert check_all(1).endswith("0 fail and 1 have no dump.\n")
