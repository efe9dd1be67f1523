"""No output replaces an input, and a reader is not judged by what the machine did."""

import os
import shutil
from pathlib import Path

import pytest

from perfcompat.support import room
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.process import ProcessResult
from support import GEN, PERFCOMPAT, RECORDINGS, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

GATE = "gate --reader fake.toml --cases cases.toml"
DIFF = "diff fake.toml fake.toml --cases cases.toml"


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        f"{GATE} --baseline k.toml --junit k.toml",
        f"{GATE} --baseline k.toml --tap link",
        f"{GATE} --baseline k.toml --junit k.toml --case plain",
        f"{GATE} --junit cases.toml",
        f"{GATE} --junit fake.toml",
        f"{GATE} --tap fake.sh",
        f"{GATE} --junit same --tap same",
        f"{GATE} --baseline cases.toml --update",
        "gate --reader fake --results out/gate.json --junit out/gate.json",
        "matrix --reader fake.toml --from out/results.json --out out",
        "render out/matrix.html --out out",
        f"{DIFF} --from out/changed/plain.data --out out",
        f"{DIFF} --accept cases.toml --reason Intended.",
        "diff out/after.json fake.toml --cases cases.toml --out out",
    ],
)
def test_no_output_replaces_an_input(tmp_path, fake, few_cases, command):
    fake()
    run(PERFCOMPAT, *GATE.split(), "--baseline=k.toml", "--update", "--out=out", status=0)
    Path("link").symlink_to("k.toml")
    Path("out/changed").mkdir()
    for name in ("results.json", "changed/plain.data"):
        shutil.copy(RECORDINGS / "6.1.data", f"out/{name}")
    for name in ("matrix.html", "after.json"):
        shutil.copy("out/gate.json", f"out/{name}")
    before = contents(tmp_path)
    run(PERFCOMPAT, *command.split(), status=2)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("option", ["--samples-to", "--truth-to"])
def test_the_generator_writes_no_two_outputs_to_one_file(tmp_path, option):
    assert "same file" in run(GEN, option, "./x.data", "-o", "x.data", status=2).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("misbehaviour", ["kill -SEGV $$", "exit 1"])
def test_no_baseline_stands_for_a_program_that_reads_nothing(fake, few_cases, misbehaviour):
    fake(misbehaviour)
    done = run(PERFCOMPAT, *GATE.split(), "--baseline=k.toml", "--update", status=2)
    assert "fake reads no file at all" in done.err
    assert not Path("k.toml").exists()
    stored = ("--reader=fake", "--results=perfcompat-results/gate.json")
    run(PERFCOMPAT, "gate", *stored, "--baseline=k.toml", "--update", status=2)


def test_a_baseline_may_hold_only_cases_that_a_sound_reader_refuses(tmp_path, fake):
    Path("cases.toml").write_text(
        'title = ""\n[[case]]\nid = "new"\nabout = ""\nargs = "--unknown 200"\n'
    )
    fake('case "$1" in */new.data) exit 1 ;; esac; cat samples')
    run(PERFCOMPAT, *GATE.split(), "--baseline=k.toml", "--update", status=0)


@pytest.mark.parametrize(
    ("changed", "stderr", "problem"),
    [
        ({4: 100}, b"", "has only 0.4 MiB free"),
        ({7: 0}, b"", "has run out of inodes"),
        ({}, b"write: Disk quota exceeded", "has reached your quota"),
    ],
)
def test_a_lack_of_room_is_named(tmp_path, monkeypatch, changed, stderr, problem):
    roomy = [4096, 4096, *[1 << 20] * 6, 0, 255]
    status = os.statvfs_result([changed.get(place, value) for place, value in enumerate(roomy)])
    monkeypatch.setattr(os, "statvfs", lambda _: status)
    with pytest.raises(PerfcompatError, match=problem):
        room.require_room(tmp_path, ProcessResult(1, b"", stderr, None), tmp_path / "out")


def test_a_full_tmpdir_gives_no_verdict(tmp_path, fake, few_cases):
    """The reader itself fills the file system, as perf inject does with its output."""
    Path("small").mkdir()
    mount = 'mount -t tmpfs -o size=12m tmpfs small && TMPDIR=$PWD/small exec "$@"'
    private = ("unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh")
    if run(*private, "true").returncode:
        pytest.skip("this machine does not let a user mount a tmpfs")
    fake(
        'case "$1" in */unknown-user.data) head -c 15M /dev/zero >big || exit ;; esac; cat samples'
    )
    done = run(*private, PERFCOMPAT, *GATE.split(), "--baseline=k.toml", "--update", status=2)
    assert "the file system of TMPDIR has only" in done.err
    assert not Path("k.toml").exists()
