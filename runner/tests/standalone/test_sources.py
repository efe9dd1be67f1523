"""A source of readers is a class and a row, and the cache does the rest."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from perfcompat.readers.definition import load_definition, shipped_definitions
from perfcompat.readers.executable import Executable
from perfcompat.readers.sources import SOURCES, cache
from perfcompat.readers.sources.source import Request, Source
from perfcompat.support.errors import PerfcompatError

REQUEST = Request(Path())


@dataclass(frozen=True)
class Echo(Source):
    says: str

    def install(self, directory, request):
        (directory / "echo").write_text(f"#!/bin/sh\necho {self.says}\n")
        (directory / "echo").chmod(0o755)
        if not self.says:
            raise PerfcompatError("the download broke off")

    def locate(self, directory):
        return Executable.local(directory / "echo") if (directory / "echo").exists() else None


@pytest.fixture(autouse=True)
def _own_cache_and_source(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setitem(SOURCES, "echo", Echo)


def source_in(tmp_path, table):
    path = tmp_path / "reader.toml"
    path.write_text(f'name = "own"\nkind = "perf"\nfetch = {table}\n')
    return load_definition(path).fetch


def output_of(source):
    return subprocess.check_output([cache.find("own", source).path], text=True)


def test_a_new_source_is_fetched_and_found(tmp_path):
    source = source_in(tmp_path, '{ source = "echo", says = "hello" }')
    assert cache.find("own", source) is None
    cache.fetch("own", source, REQUEST)
    assert output_of(source) == "hello\n"


def test_only_a_complete_fetch_replaces_the_old_copy(tmp_path):
    cache.fetch("own", Echo("old"), REQUEST)
    with pytest.raises(PerfcompatError, match="broke off"):
        cache.fetch("own", Echo(""), REQUEST)
    assert output_of(Echo("")) == "old\n"
    cache.fetch("own", Echo("new"), REQUEST)
    assert output_of(Echo("")) == "new\n"
    assert [path.name for path in (tmp_path / "perfcompat/readers").iterdir()] == ["own"]


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('{ source = "tape" }', 'fetch.source: expected one of "debian", .*got "tape"'),
        ("{ source = [] }", r"fetch.source: expected one of .*got \[\]"),
        ('{ source = "echo" }', "fetch.says: missing"),
        ('{ says = "hello" }', "fetch.says: unknown key; expected suites, package"),
        ('"debian"', 'fetch: expected a table, got "debian"'),
    ],
)
def test_a_mistyped_fetch_table_names_the_key(tmp_path, table, complaint):
    with pytest.raises(PerfcompatError, match=complaint):
        source_in(tmp_path, table)


def test_an_emulated_perf_is_not_among_the_defaults():
    definitions = {definition.name: definition for definition in shipped_definitions()}
    assert definitions["perf-6.1"].is_default_perf
    assert not definitions["perf-s390x"].is_default_perf
