"""The small files beside the project that have the causes of public bug reports."""

import os
import re
import shutil

import pytest

from commands import apply_fix, convert, explain
from real_perf import perf, run_perf
from support import ROOT

REPORTED = ROOT.parent / "shared" / "reported"
pytestmark = pytest.mark.skipif(not REPORTED.is_dir(), reason="they are not beside the project")


@pytest.fixture(autouse=True)
def _among_the_files(tmp_path):
    """The JIT recordings name their jitdumps by relative paths."""
    shutil.copytree(REPORTED, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in [tmp_path, *tmp_path.rglob("*")]:
        path.chmod(0o700)


@pytest.mark.parametrize(
    ("name", "status", "facts"),
    [
        ("aio-zstd.data", 1, ["perf record -z --aio", "Holds 12 samples"]),
        ("jit-control.data", 0, ["which is valid"]),
        ("jit-flags.data", 0, ["will refuse the jitdump ./jit-4100002.dump: the jitdump's flags"]),
        ("jit-4100002.dump", 1, ["a jitdump", "flags have bits that no perf knows"]),
        ("jit-no-clockid.data", 0, ["Record again with perf record -k 1"]),
        ("spe-short-info.data", 1, ["too short for its decoder"]),
        ("spe-new-attr.data", 0, ["288 bytes of Arm SPE trace", "Fix: perfcompat convert"]),
        ("s390-aux.data", 0, ["misreads", "s390-samples-unswapped", "prints 28 samples"]),
        ("guest-only.data", 0, ["Holds 12 samples", "Pass --guestkallsyms FILE", "--guest-code"]),
        (
            "moved.data",
            0,
            ["machine: /opt/example/worker", "build id on this machine: /bin/sh", "perf archive"],
        ),
        ("symbol-archive.data", 1, ["a tarball made by perf archive", "-C ~/.debug"]),
    ],
)
def test_explain_says_what_the_reporter_needed(name, status, facts):
    text = explain(name, own_perf=perf("6.1").path, status=status)
    assert [fact for fact in facts if fact not in text] == []
    assert "Holds 0" not in text
    assert "newer than any" not in text
    assert bool(re.search("[Nn]o remedy|No conversion helps", text)) == (
        name == "spe-short-info.data"
    )


@pytest.mark.parametrize(
    ("name", "options", "word", "lines"),
    [
        ("aio-zstd", [], "cpu-clock", 12),
        ("spe-new-attr", [], "", 36),
        ("guest-only", ["--guest-code"], "cycles", 12),
        ("kcore", [], "example_kernel_loop", 12),
    ],
)
def test_perf_prints_all_of_the_copy(tmp_path, name, options, word, lines):
    convert(f"{name}.data", perf("6.1").path)
    printed = run_perf("6.1", "script", *options, "-i", "out.data", home=tmp_path, status=0).out
    assert sum(word in line for line in printed.splitlines()) == lines


def test_the_tarball_of_perf_archive_supplies_the_missing_binary(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    apply_fix(explain("symbol-archive.data", status=1))
    assert "/opt/example/worker" not in explain("moved.data", status=0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_of_another_user_needs_force():
    os.chown("jit-control.data", 4242, 4242)
    text = explain("jit-control.data", "--reader", perf("6.1").path, status=1)
    assert "belongs to another user, so perf refuses it without -f. Pass -f to perf" in text
