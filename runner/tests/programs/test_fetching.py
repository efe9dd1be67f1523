"""Fetching, against repositories and clients that the tests set up."""

import os
import shutil
from pathlib import Path

import pytest

from perfcompat.readers import registry
from perfcompat.readers.definition import load_definition
from perfcompat.readers.sources.apt import machine_mirror
from perfcompat.readers.sources.debian import DebianPackage, upstream_version
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import ROOT, SHIPPED_READERS
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="apt is not installed")

CONDA = """#!/bin/sh
echo "$*" > asked
mkdir -p "$5/bin" "$5/conda-meta"
echo '{"name": "tool", "version": "2.1"}' > "$5/conda-meta/tool-2.1-0.json"
printf '#!/bin/sh\\n' > "$5/bin/tool"
"""
OWN = 'name = "{name}"\ncommand = ["$READER", "$FILE"]\noutput = "dump"\n[fetch]\n{table}\n'


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("multiarch", "loader"),
    [
        ("powerpc64le-linux-gnu", "ld64.so.2"),
        ("i386-linux-gnu", "ld-linux.so.2"),
        ("arm-linux-gnueabihf", "ld-linux-armhf.so.3"),
    ],
)
def test_the_loader_is_found_whatever_the_machine_calls_itself(tmp_path, multiarch, loader):
    for name in (f"root/usr/lib/{multiarch}/{loader}", "root/usr/bin/perf", "version"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = DebianPackage(("trixie",), "linux-perf", program="usr/bin/perf").locate(tmp_path)
    assert found.argv[0].endswith(f"{multiarch}/{loader}")


def test_a_version_loses_only_debians_parts():
    versions = ["6.12.117-1", "7.3~rc7-1~exp1", "1:0.9-rc2-3", "2.0"]
    assert list(map(upstream_version, versions)) == ["6.12.117", "7.3-rc7", "0.9-rc2", "2.0"]


@needs_apt
def test_a_third_partys_repository_is_not_taken_for_a_mirror(tmp_path, monkeypatch):
    (tmp_path / "vendor/debian/dists/bookworm").mkdir(parents=True)
    (tmp_path / "vendor/debian/dists/bookworm/Release").write_text("Label: Vendor\n")
    (tmp_path / "empty").mkdir()
    (tmp_path / "sources.list").write_text(f"deb file:{tmp_path}/vendor/debian/ bookworm main\n")
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc::sourcelist "{tmp_path}/sources.list"; Dir::Etc::sourceparts "{tmp_path}/empty";'
        f'Dir::State::lists "{tmp_path}/empty"; Dir::Cache "{tmp_path}/empty";'
    )
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    with pytest.raises(PerfcompatError, match="found no reachable Debian mirror"):
        machine_mirror()


@needs_apt
def test_a_suite_that_the_mirror_has_dropped_is_named_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFCOMPAT_MIRROR", f"file:{tmp_path}/debian")
    said = run(PERFCOMPAT, "readers", "fetch", "--refresh", "perf-5.10", status=2).out
    assert f"file:{tmp_path}/debian has no suite 'bullseye'" in said
    assert "archive of old releases" in said


def test_make_passes_its_mirror_on():
    rule = "--eval=shown: ; @echo $$PERFCOMPAT_MIRROR"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
    done = run("make", "-sC", ROOT, rule, "shown", "MIRROR=file:/m", env=environment, status=0)
    assert done.out == "file:/m\n"


def test_without_apt_it_names_the_other_ways(monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    assert "git:v6.12" in run(PERFCOMPAT, "readers", "fetch", "perf-6.1", status=2).out
    said = run("/bin/sh", ROOT / "tools/setup/install-packages", "build", status=0).out
    for needed in ("elfutils-libelf-devel", "pacman -S", "python-tomlkit", "Python must be 3.11"):
        assert needed in said


def test_a_users_file_is_fetched_from_conda_forge_beside_the_shipped_readers(tmp_path, monkeypatch):
    (tmp_path / "micromamba").write_text(CONDA)
    (tmp_path / "micromamba").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    table = 'source = "conda-forge"\npackage = "tool"\nversion = "2"\nprogram = "bin/tool"'
    Path("own.toml").write_text(OWN.format(name="samply", table=table))
    with pytest.raises(PerfcompatError, match=r"readers fetch own\.toml"):
        registry.resolve("own.toml")
    assert run(PERFCOMPAT, "readers", "fetch", "own.toml", status=0).out == "samply: 2.1 fetched\n"
    assert Path("asked").read_text().endswith("--override-channels --channel conda-forge tool=2\n")
    assert registry.resolve("own.toml").info.version == "2.1"
    assert not (tmp_path / "perfcompat/readers/samply").exists()
    Path("own.toml").write_text(OWN.format(name="samply", table=table.replace('"2"', '"3"')))
    assert not registry.is_fetched(load_definition(Path("own.toml")))


def test_a_stored_copy_of_a_shipped_reader_still_finds_its_program():
    # An earlier release had no key `depends`.
    shipped = (SHIPPED_READERS / "hotspot.toml").read_text()
    Path("copy.toml").write_text(shipped.replace("\ndepends =", "\n# depends ="))
    assert registry.cache_name(load_definition(Path("copy.toml"))) == "hotspot"
