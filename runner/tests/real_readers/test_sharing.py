"""What is saved for others to see holds nothing of the machine, and nothing secret."""

import os
import shutil
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from commands import diff, matrix
from packed_page import in_plain_text
from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.sharing import shareable
from real_perf import perf, wrapped
from support import PERFCOMPAT, RECORDINGS, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

SECRET = "hunter2-token"


def assert_none_holds(paths, *words):
    texts = {path.name: in_plain_text(path.read_text()) for path in paths}
    assert texts
    assert [(name, word) for name in texts for word in words if word in texts[name]] == []


def test_results_and_pages_hold_no_path_and_no_value_of_env(tmp_path, fake):
    shutil.copy(RECORDINGS / "6.1.data", "own.data")
    Path("added.jsonl").write_text('{"kind": "record", "name": "COMM", "comm": "x"}\n')
    Path("cases.toml").write_text(
        'title = "Own"\n[[case]]\nid = "added"\nabout = ""\nadd_file = "added.jsonl"\n'
        '[[case]]\nid = "real"\nabout = ""\nrecording = "own.data"\nmodes = ["file"]\n'
    )
    parser = fake(f'echo "bad token $TOKEN in {tmp_path}/a/b.conf and $PWD" >&2; exit 1')
    environment = f'env = {{ TOKEN = "{SECRET}" }}\n'
    parser.write_text(
        environment + parser.read_text().replace('"$FILE"', f'"$FILE", "{tmp_path}/x"')
    )
    wrapped("6.12", tmp_path / "perf", '[ "$1" != inject ] || { echo "$TOKEN $0" >&2; exit 1; }')
    Path("perf.toml").write_text(f'name = "own"\nkind = "perf"\nprogram = "./perf"\n{environment}')
    _, results = matrix("--reader", parser, "--reader=perf.toml", "--cases=cases.toml")
    assert {"fake", "own"} == {
        c["reader"] for c in results["cells"] if "$TOKEN" in c.get("output", "")
    }
    assert_none_holds(Path("out").iterdir(), SECRET, str(tmp_path), str(Path.home()) + "/")
    for reader in (parser, "perf.toml"):
        reports = ("--junit=junit.xml", "--tap=tap.txt")
        run(PERFCOMPAT, "gate", "--reader", reader, "--cases=cases.toml", *reports, status=1)
        assert_none_holds([Path("junit.xml"), Path("tap.txt")], SECRET)
        assert_none_holds(Path("perfcompat-results").iterdir(), SECRET, str(tmp_path))


def test_verify_saves_no_path(tmp_path, data):
    shutil.copy(RECORDINGS / "6.1.data", data)
    run(PERFCOMPAT, "verify", data, "--reader", perf("6.12").path, "--out=out", status=0)
    assert_none_holds(Path("out").iterdir(), str(tmp_path))


def test_a_diff_keeps_the_machine_to_its_user(tmp_path):
    # Only the system-wide pipe is recorded, which keeps the run short.
    only_pipes = 'case "$*" in record*" -C "*) ;; record*|"stat record"*) exit 1 ;; esac'
    sides = [wrapped(series, tmp_path / series, only_pipes) for series in ("6.1", "7.3")]
    text = run(PERFCOMPAT, "diff", *sides, "--case=plain", "--out=out").out
    if "What perf record writes was not compared" in text:
        pytest.skip("perf cannot record here")
    private = (f'"{socket.gethostname()}"', os.uname().release, str(tmp_path))
    assert_none_holds(Path("out").glob("*.json"), *private)
    kept = list(Path("out/changed").rglob("recorded-*"))
    assert {path.stat().st_mode & 0o077 for path in kept} == {0}
    # The digests of a saved side are still those of a side that runs now.
    assert "No change" in diff("out/after.json", sides[1], "--case=plain", status=0)


def test_the_values_of_a_private_recording_are_not_saved():
    wrong = {"HEADER_HOSTNAME.hostname": "wanted 'alpha', saw 'beta'"}
    file = FileInfo("a", "file", "", "", "valid", "4.4", "", 1, is_private=True)
    flaws = {"MMAP.start at odds with this machine": "wanted 0xffffffff81000000, seen 0x0"}
    flaws["MMAP2.filename at odds with the workload"] = "wanted /srv/me/workload, seen x"
    cell = Cell("perf", "a", "file", "header", "wrong", "other", 0, 1, 1, mismatches=wrong)
    cell = replace(cell, cause="hostname: wanted 'alpha'", output="/srv/me/app not found")
    reader = ReaderInfo("perf", "perf", "7.3")
    saved = shareable(Results("", (reader,), (replace(file, details=flaws),), (cell,)))
    assert [word for word in ("alpha", "/srv", "0xffff") if word in repr(saved)] == []
    assert saved.cells[0].mismatches.keys() == wrong.keys()
    assert saved.files[0].details.keys() == flaws.keys()


def test_any_name_will_do_for_tmpdir(tmp_path):
    odd = tmp_path / "a,b c:d%s'é"
    odd.mkdir()
    cases = ("--case=plain", "--case=fields-build-ids", "--reader", perf("7.3").path)
    _, usual = matrix(*cases)
    _, results = matrix(*cases, env=os.environ | {"TMPDIR": str(odd)})
    assert results["cells"] == usual["cells"]
