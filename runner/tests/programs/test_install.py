"""Installed copies work with the checkout gone."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from perfcompat import programs
from perfcompat.support.locations import ROOT
from support import IS_FULL, run

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")

ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PERFCOMPAT", "MAKE", "PYTHON", "PYTEST"))
} | {"CFLAGS": "-O0", "DEB_BUILD_OPTIONS": "noopt", "PIP_NO_INDEX": "1"}
# Choosing a licence and a maintainer's address is left to the project's owner.
LEFT_TO_THE_OWNER = ("copyright", "contact", "maintainer", "mail")


def assert_runs_the_matrix(prefix):
    cases = ("--case", "unknown-user", "--case", "real-6.1-threads", "--case", "fields-bpf")
    arguments = ("matrix", *cases, "--command", "script", "--reader", "model:reference")
    done = run(prefix / "bin/perfcompat", *arguments, env=ENVIRONMENT, status=0)
    answer = ["model", "reference", "yes", "yes", "not", "run", "predicted"]
    assert answer in [line.split() for line in done.out.splitlines()]
    # The commands on the page find the shipped files in this way.
    data = run(prefix / "bin/perfcompat", "--data-path", env=ENVIRONMENT, status=0).out
    assert Path(data.removesuffix("\n"), "fixtures/recordings/6.1.threads").is_dir()


def install_with_pip(directory, requirement):
    """No package index is asked, so the libraries are those of this Python."""
    run(
        sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", directory, status=0
    )
    pip = ("-m", "pip", "install", "--no-build-isolation", "--no-compile", requirement)
    run(directory / "bin/python", *pip, env=ENVIRONMENT, status=0)


def assert_the_plugin_loads(prefix):
    Path("own").mkdir()
    Path("own/test_own.py").write_text("def test(perfcompat_cell):\n    perfcompat_cell.check()\n")
    cases = ROOT / "fixtures/released/cases.toml"
    options = ("--perfcompat-reader=model:7.3", f"--perfcompat-cases={cases}", "-k", "own-plain")
    own_tests = (prefix / "bin/python", "-m", "pytest", "own", *options)
    assert "1 passed" in run(*own_tests, env=ENVIRONMENT, status=0).out
    # This is how release 0.1.0 said to load it.
    Path("own/conftest.py").write_text('pytest_plugins = ["perfcompat.plugin"]\n')
    path = run(prefix / "bin/perfcompat", "--python-path", env=ENVIRONMENT).out.strip()
    assert "1 passed" in run(*own_tests, env=ENVIRONMENT | {"PYTHONPATH": path}, status=0).out


def make(*arguments):
    run("make", "-C", "clone", *arguments, env=ENVIRONMENT, status=0)


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "-q", "--shared", ROOT, tmp_path / "clone", status=0)
    return tmp_path / "clone"


def test_install_uninstall_dist_and_wheel(tmp_path, clone):
    make("install", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt/x")
    assert (tmp_path / "staged/opt/x/bin/perfcompat").exists()
    make("install", f"prefix={tmp_path}/with space")
    make("uninstall", f"DESTDIR={tmp_path}/staged", "prefix=/opt/x")
    assert [path for path in (tmp_path / "staged").rglob("*") if not path.is_dir()] == []
    make("dist", "wheel", f"PYTHON={sys.executable}")
    assert "/history.def" in run("tar", "-tf", *clone.glob("build/*.tar.gz"), status=0).out
    install_with_pip(tmp_path / "venv", *clone.glob("build/*-py3-none-linux_*.whl"))
    manual = {page.relative_to(clone) for page in clone.glob("docs/**/*.md")}
    assert any(page.parent.name == "format" for page in manual)
    shutil.rmtree(clone)

    prefix = tmp_path / "with space"
    assert_runs_the_matrix(prefix)
    assert len(list(prefix.glob("share/man/man1/perfcompat*.1"))) == 3
    docs = prefix / "share/doc/perfcompat"
    assert {page.relative_to(docs) for page in docs.glob("docs/**/*.md")} == manual
    assert_runs_the_matrix(tmp_path / "venv")
    run("venv/bin/perfcompat-gen", "-o", "plain.data", env=ENVIRONMENT, status=0)
    run("venv/bin/perfcompat-check", "plain.data", env=ENVIRONMENT, status=0)
    assert_the_plugin_loads(tmp_path / "venv")


@pytest.mark.skipif(not IS_FULL, reason="it builds the same wheel again, so only a full run has it")
def test_pip_installs_from_a_git_url(tmp_path, clone):
    install_with_pip(tmp_path / "venv", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    assert_runs_the_matrix(tmp_path / "venv")
    assert_the_plugin_loads(tmp_path / "venv")


@pytest.mark.skipif(not shutil.which("dh"), reason="debhelper is not installed")
def test_the_debian_package(tmp_path, clone):
    make("deb")
    [package] = clone.glob(f"build/perfcompat_{programs.version()}_*.deb")
    run("dpkg-deb", "-x", package, "deb", status=0)
    if IS_FULL and shutil.which("lintian"):
        errors = [line for line in run("lintian", package).out.splitlines() if line[:2] == "E:"]
        assert [line for line in errors if not any(w in line for w in LEFT_TO_THE_OWNER)] == []
    shutil.rmtree(clone)
    assert_runs_the_matrix(tmp_path / "deb/usr")
    assert len(list(tmp_path.glob("deb/usr/share/man/man1/perfcompat*.1.gz"))) == 3
    assert Path("deb/usr/share/doc/perfcompat/docs/format/README.md").exists()
    assert Path("deb/usr/lib/python3/dist-packages/perfcompat/plugin.py").exists()
