"""Installed copies work with the checkout gone."""

import argparse
import functools
import gzip
import importlib
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from perfcompat import programs
from perfcompat.cli import COMMANDS
from perfcompat.results.stored import load_results
from perfcompat.support.locations import MATRIX, ROOT
from support import CHECK, GEN, IS_FULL, run

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")

ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PERFCOMPAT", "MAKE", "PYTHON", "PYTEST"))
} | {"CFLAGS": "-O0", "DEB_BUILD_OPTIONS": "noopt", "PIP_NO_INDEX": "1"}
# Choosing a licence and a maintainer's address is left to the project's owner.
LEFT_TO_THE_OWNER = ("copyright", "contact", "maintainer", "mail")
PLUGINS = ["perfcompat.plugin"]


@functools.cache
def baselines_of_the_recorded_readers():
    recorded = map(load_results, MATRIX.glob("*results.json"))
    return {f"{reader.name}.toml" for results in recorded for reader in results.real_readers}


def assert_runs_the_matrix(prefix):
    cases = ("--case", "unknown-user", "--case", "real-6.1-threads", "--case", "fields-bpf")
    arguments = ("matrix", *cases, "--command", "script", "--reader", "model:reference")
    done = run(prefix / "bin/perfcompat", *arguments, env=ENVIRONMENT, status=0)
    answer = ["an", "ideal", "reader", "yes", "yes", "not", "run", "predicted"]
    assert answer in [line.split() for line in done.out.splitlines()]
    # The commands on the page find the shipped files in this way.
    said = run(prefix / "bin/perfcompat", "--data-path", env=ENVIRONMENT, status=0).out
    data = Path(said.removesuffix("\n"))
    assert (data / "fixtures/recordings/6.1.threads").is_dir()
    listed = run(prefix / "bin/perfcompat", "cases", "--case", "sched", env=ENVIRONMENT, status=0)
    assert "perf sched latency" in listed.out
    assert (data / "fixtures/scenarios/sched/formats.txt").is_file()
    baselines = {path.name for path in data.glob("matrix/baselines/*")}
    assert baselines == baselines_of_the_recorded_readers()


def assert_has_the_full_pages(prefix):
    for name, reader in (("all-results.md", "perf 7.3"), ("optional-readers.md", "hotspot")):
        page = (prefix / "share/doc/perfcompat/docs" / name).read_text()
        assert re.search(rf"^\| Case \|.* {reader}", page, re.MULTILINE), name


def help_of(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"perfcompat.cli.{command}").configure(parser)
    return parser.format_help()


def assert_the_man_pages_have_every_option(read_page):
    helps = {"perfcompat": "".join(map(help_of, COMMANDS))}
    helps |= {program.name: run(program, "--help").out for program in (GEN, CHECK)}
    for name, text in helps.items():
        page = read_page(f"{name}.1").decode().replace("\\-", "-")
        options = set(re.findall(r"--\w[\w-]*\w\b(?!-)", text)) - {"--help"}
        assert {option for option in options if option not in page} == set(), name


def install_with_pip(directory, requirement):
    """No package index is asked, so the libraries are those of this Python."""
    run(
        sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", directory, status=0
    )
    pip = ("-m", "pip", "install", "--no-build-isolation", "--no-compile", requirement)
    run(directory / "bin/python", *pip, env=ENVIRONMENT, status=0)


def assert_the_plugin_loads(python, perfcompat=None):
    """If it is given, `perfcompat` says where the plugin is. Otherwise pytest must find it."""
    Path("own").mkdir(exist_ok=True)
    Path("own/test_own.py").write_text("def test(perfcompat_cell):\n    perfcompat_cell.check()\n")
    Path("own/conftest.py").write_text(f"pytest_plugins = {PLUGINS if perfcompat else []}\n")
    path = run(perfcompat, "--python-path", env=ENVIRONMENT).out.strip() if perfcompat else ""
    cases = ROOT / "fixtures/released/cases.toml"
    options = ("--perfcompat-reader=model:7.3", f"--perfcompat-cases={cases}", "-k", "own-plain")
    own_tests = (python, "-m", "pytest", "own", *options)
    assert "1 passed" in run(*own_tests, env=ENVIRONMENT | {"PYTHONPATH": path}, status=0).out


def make(*arguments, status=0):
    python = f"PYTHON={sys.executable}"
    return run("make", "-C", "clone", python, *arguments, env=ENVIRONMENT, status=status)


def assert_only_its_inputs_outdate_the_baselines(clone):
    make("--question")
    make("--question", "baselines", "BUILD=other", "--what-if=Makefile")
    waivers = next(clone.glob("matrix/waivers/*.toml")).relative_to(clone)
    for changed in ("matrix/results.json", "matrix/optional-results.json", waivers, waivers.parent):
        make("--question", f"--what-if={changed}", status=1)


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "-q", "--shared", ROOT, tmp_path / "clone", status=0)
    return tmp_path / "clone"


def test_install_uninstall_dist_and_wheel(tmp_path, clone):
    # The wheel comes first, so that it finds nothing built.
    make("dist", "wheel")
    make()
    assert_only_its_inputs_outdate_the_baselines(clone)
    assert_the_plugin_loads(sys.executable, clone / "build/perfcompat")
    make("install", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt/x")
    assert (tmp_path / "staged/opt/x/bin/perfcompat").exists()
    make("install", f"prefix={tmp_path}/with space")
    make("uninstall", f"DESTDIR={tmp_path}/staged", "prefix=/opt/x")
    assert [path for path in (tmp_path / "staged").rglob("*") if not path.is_dir()] == []
    assert run("git", "status", "--porcelain", cwd=clone, status=0).out == ""
    assert "/history.def" in run("tar", "-tf", *clone.glob("build/*.tar.gz"), status=0).out
    install_with_pip(tmp_path / "venv", *clone.glob("build/*-py3-none-linux_*.whl"))
    manual = {page.relative_to(clone) for page in clone.glob("docs/**/*.md")}
    assert any(page.parent.name == "format" for page in manual)
    shutil.rmtree(clone)

    prefix = tmp_path / "with space"
    assert_runs_the_matrix(prefix)
    assert_the_plugin_loads(sys.executable, prefix / "bin/perfcompat")
    man = prefix / "share/man/man1"
    assert_the_man_pages_have_every_option(lambda name: (man / name).read_bytes())
    assert_has_the_full_pages(prefix)
    docs = prefix / "share/doc/perfcompat"
    installed = {page.relative_to(docs) for page in docs.glob("docs/**/*.md")}
    assert installed == manual | {Path("docs/all-results.md"), Path("docs/optional-readers.md")}
    assert_runs_the_matrix(tmp_path / "venv")
    run("venv/bin/perfcompat-gen", "-o", "plain.data", env=ENVIRONMENT, status=0)
    run("venv/bin/perfcompat-check", "plain.data", env=ENVIRONMENT, status=0)
    assert_the_plugin_loads("venv/bin/python")
    # The plugin also loads through --python-path.
    assert_the_plugin_loads("venv/bin/python", "venv/bin/perfcompat")


@pytest.mark.usefixtures("clone")
def test_make_says_what_it_lacks(tmp_path):
    for target in ("baselines", "build/perfcompat"):
        said = make(target, f"PYTHON={sys.executable} -S", status=2).err
        assert "Run 'make setup', or name another with PYTHON=" in said
    no_tools = f"PYTHON=env PATH=/nonexistent {sys.executable}"
    said = make("install", "--old-file=all", no_tools, f"prefix={tmp_path}/usr", status=2).err
    assert "the man pages need argparse-manpage; run 'make setup'" in said
    assert not Path("usr").exists()


@pytest.mark.skipif(not IS_FULL, reason="it builds the same wheel again, so only a full run has it")
def test_pip_installs_from_a_git_url(tmp_path, clone):
    install_with_pip(tmp_path / "venv", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    assert_runs_the_matrix(tmp_path / "venv")
    assert_the_plugin_loads("venv/bin/python")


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
    assert_the_plugin_loads(sys.executable, "deb/usr/bin/perfcompat")
    man = Path("deb/usr/share/man/man1")
    assert_the_man_pages_have_every_option(
        lambda name: gzip.decompress((man / f"{name}.gz").read_bytes())
    )
    assert_has_the_full_pages(Path("deb/usr"))
    assert Path("deb/usr/share/doc/perfcompat/docs/format/README.md").exists()
    assert Path("deb/usr/lib/python3/dist-packages/perfcompat/plugin.py").exists()
