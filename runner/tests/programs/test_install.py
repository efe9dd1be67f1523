"""Installed copies work with the checkout gone."""

import os
import shutil

import pytest

from perfcompat.support.locations import ROOT
from support import run


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_install_uninstall_dist_and_deb(tmp_path):
    clone = tmp_path / "clone"
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PERFCOMPAT", "MAKE"))
    }
    run("git", "clone", "-q", ROOT.as_uri(), clone, status=0)

    def make(*arguments):
        run("make", "-C", clone, "CFLAGS=-O0", *arguments, env=environment, status=0)

    make("install", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt/x")
    make("install", f"PREFIX={tmp_path}/with space")
    make("uninstall", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt/x")
    assert [path for path in (tmp_path / "staged").rglob("*") if not path.is_dir()] == []
    make("dist", "deb")
    assert "/history.def" in run("tar", "-tf", *clone.glob("build/*.tar.gz"), status=0).out
    run("dpkg-deb", "-x", *clone.glob("build/*.deb"), tmp_path / "deb", status=0)
    manual = {page.relative_to(clone) for page in clone.glob("docs/**/*.md")}
    assert any(page.parent.name == "format" for page in manual)
    shutil.rmtree(clone)

    for prefix in (tmp_path / "with space", tmp_path / "deb/usr"):
        arguments = [
            "matrix",
            "--case",
            "unknown-user",
            "--case",
            "real-6.1-threads",
            "--command",
            "script",
        ]
        done = run(prefix / "bin/perfcompat", *arguments, env=environment, status=0)
        assert done.out.splitlines()[-1].split() == [
            "model",
            "reference",
            "model",
            "yes",
            "yes",
            "none",
        ]
        assert len(list(prefix.glob("share/man/man1/perfcompat*.1*"))) == 3
        docs = prefix / "share/doc/perfcompat"
        assert {page.relative_to(docs) for page in docs.glob("docs/**/*.md")} == manual
