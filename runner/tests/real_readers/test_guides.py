"""Runs the commands of each guide in order, and compares their output with what the guide shows."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from guides import Command, File, assert_prints, examples_of
from kernel_trees import commit, git, without_the_users_git
from perfcompat.cli import COMMANDS, make_parser
from perfcompat.support.locations import FIXTURES, ROOT, cache_home
from real_perf import perf
from support import CHECK, GEN, PLAIN, RECORDINGS, run

GUIDES = ["README.md"] + [
    f"docs/{page.name}"
    for page in sorted(ROOT.glob("docs/*.md"))
    if not page.read_text().startswith("<!-- Generated")
]
MAY_EXIT_1 = ("perfcompat diff", "perfcompat gate", "perfcompat check")
# These download and build for minutes, and CI runs them by itself. Only their spelling is checked.
NOT_RUN = ("make ", "perfcompat readers fetch")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def in_a_linux_clone(few_cases, monkeypatch):
    """Its perf only starts the real 7.3, and its last commit breaks `perf inject`."""
    without_the_users_git(Path.cwd(), monkeypatch)
    cache = Path("cache/perfcompat").absolute()
    cache.mkdir(parents=True)
    (cache / "readers").symlink_to(cache_home() / "readers")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache.parent))
    start = f'exec {perf("7.3").path} "$@"\n'
    git("init", "-q", "linux", tree=".")
    tree = {
        "Makefile": "VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 0\nEXTRAVERSION =\n",
        "tools/perf/Makefile": "$(O)/perf: perf.sh\n\tinstall perf.sh $@\n",
        "tools/perf/perf.sh": f"#!/bin/sh\n{start}",
    }
    commit("Linux 7.3", tree)
    git("tag", "v7.3")
    commit("Add a comment", {"tools/perf/perf.sh": f"#!/bin/sh\n# perf\n{start}"})
    commit("Break it", {"tools/perf/perf.sh": f'#!/bin/sh\n[ "$1" = inject ] && exit 1\n{start}'})
    monkeypatch.chdir("linux")
    return {"diff": f"--cases {few_cases} --no-record"}


def beside_a_perf(few_cases, monkeypatch):
    Path("perf").symlink_to(perf("7.2").path)
    # This scenario has the regression of 7.3 that the guide shows.
    scenario = (FIXTURES / "scenarios/symbols.toml").read_text()
    Path("cases").mkdir()
    Path("cases/symbols.toml").write_text(scenario.replace("$HERE", str(FIXTURES / "scenarios")))
    shutil.copy(few_cases, "cases")
    plugin = "-p perfcompat.plugin --perfcompat-no-record --perfcompat-cases=cases"
    monkeypatch.setenv("PYTEST_ADDOPTS", plugin)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "runner"))
    script(Path("bin/pytest"), f'exec {sys.executable} -m pytest "$@"')
    return {"gate": "--no-record --cases cases"}


def beside_a_parser(few_cases, _):
    parser = ROOT / "runner/tests/example_parser.py"
    script(Path("mytool"), f'exec {sys.executable} -S {parser} "$@"')
    return {
        "matrix": "--case 'unknown-*' --case 'compress-*'",
        "gate": f"--cases {few_cases}",
        "corpus": "--case plain",
    }


def beside_a_recording(*_):
    shutil.copy(RECORDINGS / "7.3.z.data", "perf.data")
    Path("bin/perf").symlink_to(perf("6.12").path)
    return {"matrix": "--reader perf-7.3"}


# Each sets the scene, and gives the options that keep a subcommand's run short.
SCENES = {
    "docs/patches.md": in_a_linux_clone,
    "docs/gating.md": beside_a_perf,
    "docs/parsers.md": beside_a_parser,
    "docs/recordings.md": beside_a_recording,
    "docs/text.md": beside_a_recording,
}


@pytest.mark.parametrize("page", GUIDES)
def test_the_commands_of_a_guide_print_what_it_shows(page, few_cases, tmp_path, monkeypatch):
    for series in ("6.12", "7.3"):
        perf(series)
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{PLAIN}:{os.defpath}")
    monkeypatch.setenv("PERFCOMPAT_BIN", str(PLAIN))
    options = SCENES[page](few_cases, monkeypatch) if page in SCENES else {}
    for example in examples_of(page):
        if isinstance(example, File):
            Path(example.name).write_text(example.text)
        elif not example.text.startswith(NOT_RUN):
            text = example.text
            for name, more in options.items():
                text = text.replace(f"perfcompat {name}", f"perfcompat {name} {more}")
            done = run("bash", "-o", "pipefail", "-c", f"exec 2>&1; {text}")
            allowed = (0, 1) if text.startswith(MAY_EXIT_1) else (0,)
            assert done.returncode in allowed, f"{text}\n{done.out}"
            # test_real_patches.py compares that output, since it takes a real patch and its build.
            if example.output is not None and page != "docs/patches.md":
                assert_prints(example, done.out)


def help_of(words):
    """The help of the command that the words begin with."""
    programs = {"gen": GEN, "check": CHECK}
    name = words[0].partition("-")[2] or "".join(words[1:2])
    if name in programs:
        return run(programs[name], "--help", status=0).out
    if name in COMMANDS:
        return make_parser([name])._subparsers._group_actions[0].choices[name].format_help()
    assert not name or name.startswith("--") or name == "workload", words
    return make_parser([]).format_help()


@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_names_only_real_options_and_make_targets(page):
    commands = [each.text for each in examples_of(page) if isinstance(each, Command)]
    commands += re.findall(r"(?<!`)`((?:perfcompat|make)[ -][^`]+)`", (ROOT / page).read_text())
    targets = re.findall(r"^  (\S+)", run("make", "-s", "help", cwd=ROOT, status=0).out, re.M)
    for words in (shlex.split(text.partition(" | ")[0]) for text in commands):
        if words[0] == "make":
            assert {word for word in words[1:] if "=" not in word} <= set(targets), words
        elif words[0].startswith("perfcompat") and words[1:2] != ["run"] and "/" not in words[0]:
            known = re.findall(r"--[\w-]+", help_of(words))
            assert {word for word in words if word.startswith("--")} <= set(known), words
