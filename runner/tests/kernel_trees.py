"""A stand-in for a Linux tree, whose perf only says what it is."""

import subprocess
from pathlib import Path

from perfcompat.readers import registry
from support import run

MAKEFILE = """\
VERSION := $(shell cut -d'"' -f2 ../../PERF-VERSION-FILE)
$(O)/perf:
\t$(FIRST)
\tsed 's/@VERSION@/$(VERSION)/; s/@DEBUG@/$(DEBUG)/' perf.sh > $@ && chmod +x $@
"""
PERF = "#!/bin/sh\necho 'perf version @VERSION@'\necho 'debug @DEBUG@, {mark}'\n"


def git(*words, tree="linux", **options):
    identity = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    return run("git", "-C", tree, *identity, *words, status=0, **options).out.strip()


def commit(subject, files, tree="linux"):
    for name, text in files.items():
        Path(tree, name).parent.mkdir(parents=True, exist_ok=True)
        Path(tree, name).write_text(text)
    git("add", ".", tree=tree)
    git("commit", "-qm", subject, tree=tree)


def make_tree(tree, *options, mark="new"):
    """Its perf says "old" at the tag v6.16-rc7, and `mark` one commit later."""
    run("git", "init", "-q", *options, tree, status=0)
    version = "VERSION = 6\nPATCHLEVEL = 16\nSUBLEVEL = 0\nEXTRAVERSION = -rc7\n"
    perf = {"tools/perf/Makefile": MAKEFILE, "tools/perf/perf.sh": PERF.format(mark="old")}
    commit("Linux 6.16-rc7", {"Makefile": version, **perf}, tree)
    git("tag", "v6.16-rc7", tree=tree)
    commit("perf: Change it", {"tools/perf/perf.sh": PERF.format(mark=mark)}, tree)


def without_the_users_git(directory, monkeypatch):
    # Under a hook or `git bisect run`, these would turn the tests on the developer's repository.
    for name in run("git", "rev-parse", "--local-env-vars", status=0).out.split():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(directory / "gitconfig"))


def start_in(directory, monkeypatch):
    """Makes the tree `linux` there, with a cache and git settings of the test's own."""
    monkeypatch.chdir(directory)
    without_the_users_git(directory, monkeypatch)
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory / "cache"))
    monkeypatch.delenv("PERFCOMPAT_BUILD_FLAGS", raising=False)
    make_tree("linux")


def url_of(tree):
    return Path(tree).absolute().as_uri()


def said_by(name):
    return subprocess.check_output([registry.resolve(name).path], text=True).splitlines()[1]
