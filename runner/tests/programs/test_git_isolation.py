"""The user's repository is only read, and nothing around a commit changes what is built of it."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kernel_trees import PERF, commit, git, make_tree, said_by, start_in, url_of
from perfcompat.readers import registry
from perfcompat.readers.sources.kernel_tree import find_commit
from perfcompat.readers.sources.tree import export
from perfcompat.support.errors import PerfcompatError

pytestmark = pytest.mark.usefixtures("without_sanitizers")


@pytest.fixture(autouse=True)
def _linux(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch)


def state_of(tree):
    """A directory's time also tells of a lock that has come and gone."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in Path(tree).absolute().rglob("*")
    }


def script(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)
    return str(Path(path).absolute())


def exported(name):
    tree = find_commit(name, Path.cwd())
    export(tree, tree.perf_sources(), Path("exported").absolute())
    return Path("exported")


@pytest.mark.parametrize("is_url", [True, False], ids=["url", "path"])
@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GIT_DIR", ".git/worktrees/bisected"),
        ("GIT_COMMON_DIR", ".git"),
        ("GIT_OBJECT_DIRECTORY", ".git/objects"),
        ("GIT_WORK_TREE", "."),
        ("GIT_SHALLOW_FILE", ".git/shallow"),
        ("GIT_QUARANTINE_PATH", ".git/objects"),
        ("GIT_NAMESPACE", "."),
    ],
)
def test_a_named_repository_is_not_the_current_one(tmp_path, monkeypatch, is_url, variable, value):
    make_tree("other", mark="other")
    git("worktree", "add", "-q", "../bisected")
    before = state_of("linux")
    monkeypatch.setenv(variable, str(tmp_path / "linux" / value))
    assert said_by(f"git:{url_of('other') if is_url else 'other'}@HEAD") == "debug 1, other"
    assert state_of("linux") == before


def test_a_bare_revision_is_of_the_repository_that_git_dir_names(monkeypatch):
    make_tree("other", mark="other")
    Path("other/own.toml").write_text('name = "own"\nkind = "perf"\nprogram = "git:HEAD"\n')
    assert said_by("other/own.toml") == "debug 1, other"
    before = state_of("linux")
    monkeypatch.setenv("GIT_DIR", "linux/.git")
    assert said_by("git:HEAD") == said_by("other/own.toml") == "debug 1, new"
    assert state_of("linux") == before


def test_the_build_finds_no_repository(tmp_path, monkeypatch):
    names = [*git("rev-parse", "--local-env-vars").split(), "srctree"]
    probe = script("probe", f"env >{tmp_path}/env; git rev-parse --git-dir >{tmp_path}/found; true")
    monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", f"FIRST={probe}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "linux/.cache"))
    for name in names:
        monkeypatch.setenv(name, "" if "CONFIG" in name else str(tmp_path / "linux/.git"))
    registry.resolve("git:linux@HEAD")
    assert not {line.split("=")[0] for line in Path("env").read_text().splitlines()} & set(names)
    assert Path("found").read_text() == ""


def test_settings_in_the_environment_still_reach_a_fetch(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{url_of('linux')}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "file:///short")
    assert said_by("git:file:///short@HEAD") == "debug 1, new"


def test_files_are_exported_as_they_are_stored():
    odd = os.fsdecode(b"lib/\xff\r\n\tname")
    files = {"lib/ignored": "a\n", "lib/marked": "$Format:%H$ $Id$\n", odd: "b\n", "lib/c": ""}
    script("linux/lib/tool", "")
    Path("linux/lib/link").symlink_to("tool")
    commit("More", files | {".gitattributes": "ignored export-ignore\nmarked export-subst\n"})
    git("replace", git("rev-parse", "HEAD:lib/c"), git("rev-parse", "HEAD:Makefile"))
    Path("linux/.git/info/attributes").write_text("* ident filter=up\n")
    Path("gitconfig").write_text('[core]\nautocrlf = true\n[filter "up"]\nsmudge = tr a-z A-Z\n')
    tree = exported("linux@HEAD")
    assert {name: (tree / name).read_bytes().decode() for name in files} == files
    assert (tree / "lib/link").readlink() == Path("tool")
    assert [os.access(tree / "lib" / name, os.X_OK) for name in ("tool", "c")] == [True, False]


def test_a_path_that_leaves_the_tree_is_refused():
    def tree_of(listing):
        return git("mktree", input=f"{listing}\n".encode())

    tree = tree_of(f"100644 blob {git('rev-parse', 'HEAD:Makefile')}\tescaped")
    for _ in range(2):
        tree = tree_of(f"040000 tree {tree}\t..")
    top = tree_of(f"{git('ls-tree', 'HEAD')}\n040000 tree {tree}\tlib")
    with pytest.raises(PerfcompatError, match="a path that git forbids"):
        exported(f"linux@{git('commit-tree', '-m', 'Odd', top)}")
    assert not Path("escaped").exists()


def test_no_hook_or_template_takes_part(tmp_path):
    script("hooks/reference-transaction", f"touch {tmp_path}/ran")
    Path("template").mkdir()
    Path("template/config").write_text('[protocol "file"]\nallow = never\n')
    Path("gitconfig").write_text(
        f"[core]\nhooksPath = {tmp_path}/hooks\n[init]\ntemplateDir = {tmp_path}/template\n"
    )
    assert said_by(f"git:{url_of('linux')}@HEAD") == "debug 1, new"
    assert not Path("ran").exists()


def clone_partly(kind):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--no-checkout", f"--filter={kind}", url_of("linux"), "partial", tree=".")


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_built_without_being_filled_in(kind):
    clone_partly(kind)
    before = state_of("partial")
    assert said_by("git:partial@HEAD~1") == "debug 1, old"
    commit("Later", {"later": ""})
    with pytest.raises(PerfcompatError, match="has no commit"):
        registry.resolve(f"git:partial@{git('rev-parse', 'HEAD')}")
    assert state_of("partial") == before


def test_a_partial_clone_whose_remote_is_gone_says_so():
    clone_partly("blob:none")
    shutil.rmtree("linux")
    with pytest.raises(PerfcompatError, match=r"cannot read the files .*linux' does not appear"):
        registry.resolve("git:partial@HEAD")


def test_a_lost_object_is_named():
    blob = git("rev-parse", "HEAD:tools/perf/perf.sh")
    Path("linux/.git/objects", blob[:2], blob[2:]).unlink()
    with pytest.raises(PerfcompatError, match=r"of tools/perf/perf\.sh is missing"):
        registry.resolve("git:linux@HEAD")


def test_sha256_is_read_and_fetched_whatever_the_default(monkeypatch):
    make_tree("long", "--object-format=sha256", mark="long")
    whole_id = git("rev-parse", "HEAD", tree="long")
    for name in ("long@HEAD", f"{url_of('long')}@HEAD", f"{url_of('long')}@{whole_id}"):
        assert said_by(f"git:{name}") == "debug 1, long"
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert said_by(f"git:{url_of('linux')}@HEAD") == "debug 1, new"


def test_bare_repositories_may_have_to_be_explicit():
    git("clone", "-q", "--bare", ".", "../bare.git")
    Path("gitconfig").write_text("[safe]\nbareRepository = explicit\n")
    assert said_by(f"git:{url_of('linux')}@HEAD") == said_by("git:bare.git@HEAD") == "debug 1, new"


def test_fetches_at_once_all_succeed():
    ids = {name: git("rev-parse", name) for name in ("HEAD", "v6.16-rc7")}
    url, names = url_of("linux"), [*ids] * 3
    with ThreadPoolExecutor(len(names)) as pool:
        found = pool.map(lambda name: find_commit(f"{url}@{name}", Path()).id, names)
    assert list(found) == [ids[name] for name in names]
    [cached] = Path("cache/perfcompat/git").glob("*/")
    git("--git-dir=.", "fsck", tree=cached)


def test_a_moved_branch_is_followed_past_stale_locks_and_only_what_is_new_is_sent():
    commit("Large", {"large": os.urandom(100_000).hex()})
    name = f"git:{url_of('linux')}@HEAD"
    assert said_by(name) == "debug 1, new"
    [cached] = Path("cache/perfcompat/git").glob("*/")
    for path in (cached / "shallow", cached / "config", *cached.glob("refs/perfcompat/*")):
        Path(f"{path}.lock").touch()
    commit("Newer", {"tools/perf/perf.sh": PERF.format(mark="newer")})
    git("tag", "-am", "A tag", "v7")
    assert said_by(name) == said_by(f"git:{url_of('linux')}@v7") == "debug 1, newer"
    assert sum(pack.stat().st_size > 50_000 for pack in cached.glob("objects/pack/*.pack")) == 1


@pytest.mark.parametrize(
    ("tree", "revision", "cause"),
    [
        ("linux", "HEAD~1", "has no branch or tag 'HEAD~1'"),
        ("linux", "1" * 40, "not our ref"),
        ("absent", "HEAD", "does not appear to be a git repository"),
    ],
)
def test_a_failed_fetch_names_its_cause(tree, revision, cause):
    with pytest.raises(PerfcompatError, match=cause) as failure:
        registry.resolve(f"git:{url_of(tree)}@{revision}")
    assert ("a full commit id" in str(failure.value)) == (revision == "HEAD~1")
