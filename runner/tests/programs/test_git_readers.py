"""Readers that are built from a kernel tree, here a stand-in whose perf only says what it is."""

from pathlib import Path

import pytest

from kernel_trees import PERF, commit, git, said_by, start_in
from perfcompat.readers import registry
from perfcompat.readers.sources.perf_build import why_it_failed
from perfcompat.support.errors import PerfcompatError
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")


@pytest.fixture(autouse=True)
def _linux(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch)


def test_the_commit_is_built_and_the_checkout_is_left_alone(tmp_path, monkeypatch):
    Path("linux/tools/perf/perf.sh").write_text(PERF.format(mark="uncommitted"))
    before = {path: path.read_bytes() for path in Path("linux").rglob("*") if path.is_file()}
    monkeypatch.chdir("linux/tools")
    assert (said_by("git:HEAD~1"), said_by("git:@")) == ("debug 1, old", "debug 1, new")
    monkeypatch.chdir(tmp_path)
    assert before == {
        path: path.read_bytes() for path in Path("linux").rglob("*") if path.is_file()
    }


def test_a_candidate_keeps_its_rc_and_has_the_model_of_its_release():
    info = registry.resolve("git:linux@v6.16-rc7").info
    assert (info.name, info.version) == ("git-v6.16-rc7", "6.16.0-rc7")
    assert info.model_column == "model:6.16.0"
    assert info.commit == git("log", "-1", "--abbrev=12", '--format=%h ("%s")', "v6.16-rc7")


def test_a_build_is_known_by_its_content_and_flags(monkeypatch, capfd):
    first = registry.resolve("git:linux@HEAD").path
    assert "Building perf from" in capfd.readouterr().err
    commit("A driver", {"drivers/new.c": ""})
    assert registry.resolve("git:linux@HEAD@{0}").path == first
    assert capfd.readouterr().err == ""
    monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", "DEBUG=0")
    assert said_by("git:linux@HEAD") == "debug 0, new"


def test_a_toml_file_sets_the_flags_and_the_model():
    Path("own.toml").write_text(
        'name = "own"\nkind = "perf"\nprogram = "git:linux@HEAD"\nbuild_flags = "DEBUG=2"\n'
        'reads = "7.2"\n'
    )
    assert said_by("own.toml") == "debug 2, new"
    info = registry.resolve("own.toml").info
    assert (info.version, info.release, info.model_column) == ("6.16.0-rc7", "7.2", "model:7.2")


def test_a_url_is_fetched(tmp_path):
    assert said_by(f"git:{(tmp_path / 'linux').as_uri()}@v6.16-rc7") == "debug 1, old"


def test_a_failed_build_names_its_log_and_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", "FIRST='no-such-flex x.l'")
    said = run(PERFCOMPAT, "diff", "git:linux@HEAD~1", "git:linux@HEAD", status=2).err
    assert "Missing: no-such-flex." in said
    [log] = tmp_path.glob("cache/perfcompat/builds/*.log")
    assert f"The log is {log}" in said
    assert [path for path in log.parent.iterdir() if path.is_dir()] == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("a.c:1:10: fatal error: gelf.h: No such file or directory", "Missing: gelf.h."),
        ("Makefile.config:1: *** Error: bison is missing on this system", "Missing: bison."),
        ("/usr/bin/ld: cannot find -lz", "Missing: z."),
        ("util/a.c:3:1: error: expected ';'", "The first error: util/a.c:3:1: error"),
    ],
)
def test_what_a_log_says_is_missing(line, reason):
    assert reason in why_it_failed(f"  CC      util/a.o\n{line}\nmake: *** [all] Error 2\n")


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("git:", "expected git:REV or"),
        ("git:linux@--all", "expected git:REV or"),
        ("git:linux@v9", "has no commit 'v9'"),
        ("git:absent@HEAD", "cannot be read as a git repository"),
    ],
)
def test_a_mistyped_name_says_why(name, complaint):
    with pytest.raises(PerfcompatError, match=complaint):
        registry.resolve(name)
