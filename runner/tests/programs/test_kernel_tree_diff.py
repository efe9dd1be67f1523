"""`perfcompat diff` in a kernel tree, here a stand-in: its sides, its builds and its cache."""

import argparse
from pathlib import Path

import pytest

from kernel_trees import PERF, commit, git, said_by, start_in
from perfcompat.cli.diff_series import fill_in_sides, judge_each
from perfcompat.readers import registry
from perfcompat.readers.sources import perf_build
from perfcompat.support.errors import PerfcompatError
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

# It notes each source that it compiles, as make decides by their times.
INCREMENTAL = """\
OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard *.c))
$(O)/perf: $(OBJECTS)
\t{ sed 's/@VERSION@/6.16/' perf.sh; cat $(O)/*.o; } > $@ && chmod +x $@
$(O)/%.o: %.c
\t! grep -q error $< && cp $< $@ && echo $< >> $(COMPILED)
"""


@pytest.fixture(autouse=True)
def _linux(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch)


def sides(monkeypatch, tree="linux", before=None):
    with monkeypatch.context() as inside:
        inside.chdir(f"{tree}/tools")
        arguments = argparse.Namespace(before=before, after=None)
        fill_in_sides(arguments)
    return arguments.before, arguments.after


def short(revision, tree="linux"):
    return "git:" + git("rev-parse", "--short=12", revision, tree=tree)


def test_without_arguments_the_upstream_merge_base_meets_the_working_tree(monkeypatch):
    git("clone", "-q", "linux", "clone", tree=".")
    base = short("HEAD")
    commit("Mine", {"tools/perf/mine.c": ""}, "clone")
    commit("Theirs", {"tools/perf/theirs.c": ""})
    git("fetch", "-q", tree="clone")
    assert sides(monkeypatch, "clone") == (base, "git:.")
    git("checkout", "-q", "--detach", tree="clone")
    assert sides(monkeypatch, "clone") == (base, "git:.")
    assert sides(monkeypatch, "clone", "perf-6.12") == ("perf-6.12", "git:.")


def test_without_an_upstream_the_series_begins_at_the_trunk_or_the_release(monkeypatch):
    git("branch", "-M", "master")
    assert sides(monkeypatch)[0] == short("v6.16-rc7")
    git("checkout", "-qb", "topic")
    commit("Mine", {"tools/perf/mine.c": ""})
    assert sides(monkeypatch)[0] == short("master")
    git("branch", "-D", "master")
    git("tag", "-d", "v6.16-rc7")
    with pytest.raises(PerfcompatError, match="cannot tell where your patches begin"):
        sides(monkeypatch)


def test_a_tree_without_a_patch_to_perf_is_not_built():
    git("tag", "v6.16")
    commit("A driver", {"drivers/new.c": ""})
    assert run(PERFCOMPAT, "diff", cwd="linux", status=0).out.startswith("Nothing to test")
    assert not Path("cache/perfcompat/builds").exists()


def test_the_brief_does_not_cite_the_commit_that_it_will_be_added_to():
    sides = ("git:linux@HEAD", "git:linux@.")
    text = run(PERFCOMPAT, "diff", *sides, "--case", "plain", "--no-record", "--brief").out
    assert f"the old build ({short('HEAD')[4:]}) and this build (the working tree)" in " ".join(
        text.split()
    )


def test_elsewhere_it_asks_for_the_sides():
    assert "this directory is not in a Linux clone" in run(PERFCOMPAT, "diff", status=2).err


def test_the_working_tree_is_built_as_it_would_be_committed(capfd):
    commit("Ignore", {".gitignore": "*.o\n"})
    Path("linux/tools/perf/perf.sh").write_text(PERF.format(mark="uncommitted"))
    Path("linux/tools/perf/new.c").touch()
    Path("linux/tools/perf/in-tree.o").touch()
    assert said_by("git:linux@.") == "debug 1, uncommitted"
    assert git("status", "--short") == "M tools/perf/perf.sh\n?? tools/perf/new.c"
    capfd.readouterr()
    commit("Now committed", {})
    assert said_by("git:linux@HEAD") == "debug 1, uncommitted"
    assert "Building" not in capfd.readouterr().err


def test_only_what_has_changed_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", f"COMPILED={tmp_path}/compiled")

    def build(**files):
        for name, text in files.items():
            Path(f"linux/tools/perf/{name}.c").write_text(f"echo {text}\n")
        Path("compiled").write_text("")
        said = run(registry.resolve("git:linux@.").path).out.split("\n")[2:-1]
        return said, sorted(Path("compiled").read_text().split())

    commit("Sources", {"tools/perf/Makefile": INCREMENTAL})
    assert build(a="a1", b="b1") == (["a1", "b1"], ["a.c", "b.c"])
    assert build(b="b2") == (["a1", "b2"], ["b.c"])
    with pytest.raises(perf_build.BuildError):
        build(b="error")
    assert build(b="b3") == (["a1", "b3"], ["b.c"])
    Path("linux/tools/perf/b.c").unlink()
    assert build() == (["a1"], ["a.c"])
    commit("Other flags", {"tools/perf/Makefile": INCREMENTAL + "CFLAGS = -O2\n"})
    assert build() == (["a1"], ["a.c"])


def test_the_cache_keeps_the_builds_that_were_used_last(tmp_path, monkeypatch):
    monkeypatch.setattr(perf_build, "MOST_BUILDS", 3)
    base = Path(registry.resolve("git:linux@HEAD").path)
    for number in range(5):
        monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", f"DEBUG={number + 2}")
        said_by("git:linux@HEAD")
        monkeypatch.delenv("PERFCOMPAT_BUILD_FLAGS")
        assert base.exists()
        said_by("git:linux@HEAD")
    kept = [
        len(list(tmp_path.glob(f"cache/perfcompat/{each}")))
        for each in ("*/*/perf", "objects/*", "builds/*.log")
    ]
    assert kept == [3, 2, 3]


def each(before, after, capsys):
    """Stands in for the comparison, by which a build regresses if it is the first to say "bad"."""

    def compare(arguments):
        old, new = ("bad" in said_by(side) for side in (arguments.before, arguments.after))
        return int(new and not old)

    status = judge_each(argparse.Namespace(before=before, after=after, out=Path("out")), compare)
    return status, " ".join(capsys.readouterr().out.split())


def test_each_commit_is_judged_and_the_first_bad_one_is_named(capsys):
    commit("A driver", {"drivers/new.c": ""})
    commit("Break it", {"tools/perf/perf.sh": PERF.format(mark="bad")})
    commit("Go on", {"tools/perf/perf.sh": PERF.format(mark="still bad")})
    status, said = each("git:linux@v6.16-rc7", "git:linux@.", capsys)
    assert status == 1
    for verdict in ('it") passes', 'driver") changes nothing', 'it") regresses', 'on") passes'):
        assert verdict in said
    assert said.endswith(f'The first bad commit is {short("HEAD~1")[4:]} ("Break it").')
    assert "working tree" not in said

    Path("linux/tools/perf/perf.sh").write_text(PERF.format(mark="mended"))
    status, said = each("git:linux@HEAD~1", "git:linux@.", capsys)
    assert (status, "uncommitted changes) passes" in said) == (0, True)


def test_a_commit_that_does_not_build_is_named_and_does_not_pass(capsys):
    sound = Path("linux/tools/perf/Makefile").read_text()
    commit("Typo", {"tools/perf/Makefile": "$(error typo)"})
    commit("Mend", {"tools/perf/Makefile": sound + "\n"})
    status, said = each("git:linux@HEAD~2", "git:linux@HEAD", capsys)
    assert status == 2
    assert '("Typo") does not build' in said
    assert '("Mend") passes' in said


@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        ("perf-6.12", "git:linux@HEAD", "--each needs two commits"),
        ("git:linux@HEAD", "git:linux@HEAD~1", "HEAD is not an ancestor of HEAD~1"),
        ("git:linux@HEAD", "git:linux@.", "there is no commit after"),
    ],
)
def test_what_is_no_series_is_refused(before, after, complaint):
    assert complaint in run(PERFCOMPAT, "diff", before, "--each", after, status=2).err
