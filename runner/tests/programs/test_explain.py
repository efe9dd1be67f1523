"""explain names what a file is, and the fix that it prints works."""

import os
import re
import shutil

import pytest

from commands import (
    apply_fix,
    explain,
)
from support import CHECK, PERFCOMPAT, RECORDINGS, assemble, check, generate, lines_of, run


def test_a_new_file_is_explained_and_fixed_for_an_old_reader(tmp_path):
    text = explain(RECORDINGS / "7.3.z.data", status=0)
    for fact in (
        "intact.",
        "Written by perf 7.3.8",
        "samples of cpu-clock:u",
        "- perf 6.19 to 7.3 will read the whole file.",
        "- perf 4.4 to 6.18 will refuse the file: the perf_event_attr is 144 bytes",
    ):
        assert fact in text
    apply_fix(text)
    assert check("7.3.z.for-6.12.data", "6.12")["status"] == 0


@pytest.mark.parametrize(
    ("arguments", "status", "fact"),
    [
        ("--mode dir", 0, "a directory of 4 files"),
        ("--mode pipe", 0, "pipe mode"),
        ("--mode pipe --damage trailing-text", 1, "2>&1"),
        ("--damage unfinished", 1, "perf record did not finish"),
        ("--damage cut-record", 1, "damaged (cut short)"),
        ("--unknown 32769:21 --feature 129", 0, "Written by Android's simpleperf"),
    ],
)
def test_files_as_people_have_them(data, arguments, status, fact):
    truth = generate(arguments, data)
    text = explain(data, status=status)
    assert fact in text
    apply_fix(text)
    [fixed] = data.parent.glob("perf.for-*")
    assert (check(fixed)["status"], check(fixed)["file"]["samples"]) == (0, truth["samples"])


@pytest.mark.parametrize(
    ("command", "fact"),
    [
        ("gzip <", "gzip"),
        ("xz <", "an xz"),
        ("zstd <", "zstd"),
        ("base64 <", "base64"),
        ("echo Lowering the rate; cat", "2>&1"),
    ],
)
def test_a_wrapper_is_named_and_unwrapped(tmp_path, data, command, fact):
    generate("--mode pipe", data)
    run("sh", "-c", f"({command} perf.data) > wrapped", status=0)
    text = explain("wrapped", status=1)
    assert fact in text
    apply_fix(text)
    assert (tmp_path / "wrapped.unwrapped.data").read_bytes() == data.read_bytes()


@pytest.mark.parametrize(
    ("command", "fact"),
    [
        ("tar -cf x perf.data", "a tar archive"),
        (": > x", "the file is empty"),
        (
            "echo '  demo  4200 [001]  1000.000250:  250000 cpu-clock:  401446 parse_line' > x",
            "as perf script prints it",
        ),
        ("echo hello > x", "this is text"),
        ("cp /bin/true x", "magic number"),
        ("mkdir x", "no file named data"),
        ("head -c 50 perf.data > x", "ends inside its header"),
    ],
)
def test_what_is_no_recording_is_named(data, command, fact):
    generate("", data)
    run("sh", "-c", command, status=0)
    assert fact in explain("x", status=1)


def test_the_data_file_alone_points_to_its_directory(tmp_path, data):
    generate("--mode dir", data)
    text = explain(data / "data", status=1)
    assert f"Pass the directory, not this file: perf report -i {data}" in text
    apply_fix(text)
    assert check(*tmp_path.glob("perf.for-*"))["file"]["samples"] == 100
    assert "The samples are in the data.N files" in explain(
        shutil.copy(data / "data", tmp_path), status=1
    )


@pytest.mark.parametrize(
    "name",
    ["two  words.data", os.fsdecode(b"caf\xe9\x1b[2J.data"), "./-dash.data", "it's $HOME.data"],
)
def test_odd_names_survive_the_fix(tmp_path, name):
    shutil.copy(RECORDINGS / "7.3.data", name)
    text = run(PERFCOMPAT, "explain", name, "--reader", "model:6.12", status=1).stdout.decode()
    assert text.replace("\n", "").isprintable()
    apply_fix(text)
    assert len(list(tmp_path.iterdir())) == 2


def test_an_archive_is_unpacked_beside_the_users_files(tmp_path, data):
    generate("", data)
    before = data.read_bytes()
    run("tar", "-czf", "x", "perf.data", status=0)
    data.write_text("newer work")
    apply_fix(explain("x", status=1))
    assert (tmp_path / "x.unwrapped/perf.data").read_bytes() == before
    assert data.read_text() == "newer work"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo hello | gzip", "The unpacked content is not a recording either: this is text"),
        ("gzip < perf.data | head -c 300", "gzip cannot unpack the file"),
        ("tar -c -C /bin true", "nothing in the archive is a recording"),
        ("iconv -f latin1 -t utf-16 perf.data", "Copy the original in binary mode"),
    ],
)
def test_where_unwrapping_would_not_help_there_is_no_fix(data, command, reason):
    generate("", data)
    run("sh", "-c", f"{command} > x", status=0)
    text = explain("x", status=1)
    assert reason in text
    assert "Fix" not in text


def test_a_fix_says_what_it_loses(tmp_path, data):
    generate("--tracepoint 16 --damage unfinished", data)
    text = explain(data, status=1)
    assert "because data is lost or altered: - there is no tracing data" in text
    assert "--allow-loss" in text
    apply_fix(text)


def test_without_a_perf_the_first_sentence_is_a_prediction():
    text = explain(RECORDINGS / "7.3.data", status=0)
    assert text.startswith(
        "There is no perf on PATH to try. perfcompat predicts that perf 6.19 to 7.3"
    )
    assert "Its samples have the fields ip, tid, time" in text


@pytest.mark.parametrize("name", ["6.12.stat.data", "../cases/text/arm-spe-v2.jsonl"])
def test_a_file_of_counters_or_trace_is_not_said_to_hold_nothing(data, name):
    if name.endswith(".jsonl"):
        trace = {"kind": "record", "name": "AUXTRACE", "payload": {"padding": 64}}
        lines = lines_of((RECORDINGS / name).read_text())
        assemble([*(line for line in lines if line.get("name") != "SAMPLE"), trace], data)
    else:
        shutil.copy(RECORDINGS / name, data)
    assert re.search("Holds (counters|[0-9]+ bytes of Arm SPE trace) of", explain(data, status=0))


def test_binaries_that_are_missing_or_of_another_build_are_named(tmp_path, data):
    build_id, home = "ab" * 20, {"HOME": str(tmp_path)}
    lines = [{"kind": "attr", "type": 1, "sample_type": "IP|TID"}]
    for number, path in enumerate(["/no/such/program", str(CHECK), "/no/samples/here", "//anon"]):
        place = {"start": (number + 1) << 20, "len": 4096, "build_id": build_id}
        lines.append({"kind": "record", "name": "MMAP2", "pid": 7, "filename": path} | place)
        if "samples" not in path:
            lines.append({"kind": "record", "name": "SAMPLE", "pid": 7, "ip": place["start"]})
    assemble(lines, data)
    text = explain(data, status=0, **home)
    assert "not on this machine: /no/such/program (1 sample). Profiled binaries that have" in text
    assert f"a different build id on this machine: {CHECK} (1 sample). To get function" in text
    assert "perf archive" in text
    (tmp_path / f".debug/.build-id/ab/{build_id[2:]}").mkdir(parents=True)
    assert "perf archive" not in explain(data, status=0, **home)


@pytest.mark.parametrize("with_recording", [False, True])
def test_both_tarballs_of_perf_archive_are_unpacked_where_perf_looks(
    tmp_path, data, monkeypatch, with_recording
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / ".build-id/ab").mkdir(parents=True)
    (tmp_path / ".build-id/ab/cdef").write_text("a binary")
    generate("", data)
    run("tar", "-cjf", "perf.symbols.tar.bz2", ".build-id", status=0)
    run("tar", "-cjf", "all", "perf.data", "perf.symbols.tar.bz2", status=0)
    text = explain("all" if with_recording else "perf.symbols.tar.bz2", status=1)
    assert ("tarball made by perf archive --all" in text) == with_recording
    apply_fix(text)
    assert (tmp_path / "home/.debug/.build-id/ab/cdef").read_text() == "a binary"
    assert (tmp_path / "all.unwrapped/perf.data").exists() == with_recording
