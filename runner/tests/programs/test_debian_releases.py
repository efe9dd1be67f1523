"""Series of perf from a mirror that the tests make, sign and move."""

import hashlib
import shutil
import tarfile
from pathlib import Path

import pytest

from kernel_trees import MAKEFILE, PERF
from perfcompat.cli import make_parser
from perfcompat.readers import registry
from perfcompat.readers.sources import apt
from perfcompat.support.errors import PerfcompatError
from support import run

pytestmark = [
    pytest.mark.usefixtures("without_sanitizers"),
    pytest.mark.skipif(not shutil.which("apt-ftparchive"), reason="apt is not installed"),
]
# It stands for the dynamic loader, which is given --library-path and a path before the program.
LOADER = '#!/bin/sh\nshift 2\nexec "$@"\n'


class Mirror:
    def __init__(self, top):
        self.top, self.url = top / "debian", f"file:{top}/debian"
        self._gpg = ("gpg", "--homedir", top / "keys", "--batch", "--passphrase", "")
        (top / "keys").mkdir(mode=0o700)
        run(*self._gpg, "--quick-generate-key", "Test mirror", "ed25519", status=0)
        self.keyring = top / "keyring.gpg"
        run(*self._gpg, "--output", self.keyring, "--export", status=0)

    def pool(self, suite):
        (pool := self.top / "pool" / suite).mkdir(parents=True, exist_ok=True)
        return pool

    def add_source(self, suite, version):
        numbers = zip(("VERSION", "PATCHLEVEL", "SUBLEVEL"), version.split("."), strict=True)
        files = {
            "Makefile": "".join(f"{name} = {number}\n" for name, number in numbers),
            "tools/perf/Makefile": MAKEFILE,
            "tools/perf/perf.sh": PERF.format(mark="source"),
        }
        for name, text in files.items():
            Path("linux", name).parent.mkdir(parents=True, exist_ok=True)
            Path("linux", name).write_text(text)
        archive = self.pool(suite) / f"linux_{version}.orig.tar.xz"
        with tarfile.open(archive, "w:xz") as tar:
            tar.add("linux", f"linux-{version}")
        digest, size = hashlib.sha256(archive.read_bytes()).hexdigest(), archive.stat().st_size
        (self.pool(suite) / f"linux_{version}.stanza").write_text(
            f"Package: linux\nBinary: linux-perf\nVersion: {version}-1\nDirectory: pool/{suite}\n"
            f"Checksums-Sha256:\n {digest} {size} {archive.name}\n\n"
        )
        return archive

    def add_binary(self, suite, version):
        control = (
            f"Package: linux-perf\nVersion: {version}-1\nArchitecture: all\nMaintainer: none\n"
        )
        files = {
            "DEBIAN/control": f"{control}Description: perf\n",
            "usr/lib/any-linux-gnu/ld-linux.so.2": LOADER,
            "usr/bin/perf": PERF.format(mark="binary").replace("@VERSION@", version),
        }
        for name, text in files.items():
            Path("deb", name).parent.mkdir(parents=True, exist_ok=True)
            Path("deb", name).write_text(text)
        run("chmod", "-R", "755", "deb", status=0)
        run("dpkg-deb", "--build", "deb", self.pool(suite) / "linux-perf.deb", status=0)

    def publish(self):
        for pool in self.top.glob("pool/*"):
            suite = self.top / "dists" / pool.name
            shutil.rmtree(suite, ignore_errors=True)
            packages = run("apt-ftparchive", "packages", f"pool/{pool.name}", cwd=self.top).out
            architecture = run("dpkg", "--print-architecture").out.strip()
            for name, text in {
                f"binary-{architecture}/Packages": packages,
                "source/Sources": "".join(map(Path.read_text, pool.glob("*.stanza"))),
            }.items():
                (suite / "main" / name).parent.mkdir(parents=True)
                (suite / "main" / name).write_text(text)
            named = f"-oAPT::FTPArchive::Release::Codename={pool.name}"
            release = run("apt-ftparchive", named, "release", suite, status=0).stdout
            run(*self._gpg, "--output", suite / "InRelease", "--clearsign", input=release, status=0)

    def close(self):
        run("gpgconf", *self._gpg[1:3], "--kill", "gpg-agent")


@pytest.fixture
def mirror(tmp_path_factory, monkeypatch):
    # gpg's sockets need a short path.
    top = tmp_path_factory.mktemp("m")
    made = Mirror(top)
    monkeypatch.chdir(top)
    monkeypatch.setattr(apt, "KEYRINGS", [made.keyring])
    monkeypatch.setenv("XDG_CACHE_HOME", str(top / "cache"))
    monkeypatch.setenv("PERFCOMPAT_MIRROR", made.url)
    yield made
    made.close()


@pytest.fixture
def fetch(capfd):
    def run_in_this_process(*words, status):
        arguments = make_parser().parse_args(["readers", "fetch", *words])
        ended, said = arguments.run(arguments), capfd.readouterr().out
        assert ended == status, said
        return said

    return run_in_this_process


def origin_of(name):
    reader = registry.resolve(name)
    return reader.info.name, reader.info.version, run(reader.path).out.split()[-1]


def test_the_newest_point_release_whose_files_are_there_is_built(mirror, fetch):
    for version in ("6.16.3", "6.16.12", "6.17.1"):
        mirror.add_source("trixie-backports", version)
    mirror.add_source("sid", "6.16.13").unlink()
    mirror.publish()
    assert fetch("perf-6.16", status=0) == "perf-6.16: 6.16.12 fetched\n"
    assert origin_of("perf-6.16") == ("perf-6.16", "6.16.12", "source")
    assert [reader.info.name for reader in registry.released_perfs()] == ["perf-6.16"]


def test_an_archive_that_the_signed_index_does_not_vouch_for_is_not_built(mirror, fetch):
    archive = mirror.add_source("sid", "6.16.12")
    mirror.publish()
    archive.write_bytes(archive.read_bytes()[:-1] + b"!")
    assert "Hash Sum mismatch" in fetch("perf-6.16", status=2)
    with pytest.raises(PerfcompatError, match=r"run 'perfcompat readers fetch perf-6\.16'"):
        registry.resolve("perf-6.16")


def test_a_release_keeps_its_name_while_its_suite_moves(mirror, fetch):
    mirror.add_binary("forky", "7.2.12")
    mirror.add_source("forky", "7.2.12")
    mirror.add_source("forky", "7.1.13")
    mirror.publish()
    # The suites of the older releases are gone, which fails no set-up.
    said = fetch(status=0)
    assert "perf-5.10: no longer available" in said
    assert origin_of("perf-7.2") == ("perf-7.2", "7.2.12", "binary")
    assert fetch("perf-7.2", status=0) == "perf-7.2: 7.2.12 is in the cache\n"
    assert "perf-7.1: 7.1.13 fetched" in fetch("--all", status=0)

    mirror.add_binary("forky", "7.3.8")
    mirror.publish()
    fetch("perf-testing", "perf-7.2", "--refresh", status=0)
    assert origin_of("perf-7.2") == ("perf-7.2", "7.2.12", "source")
    assert origin_of("perf-7.3") == ("perf-7.3", "7.3.8", "binary")

    for path in mirror.pool("forky").glob("linux_*"):
        path.unlink()
    mirror.publish()
    assert "To build it from a Linux clone, use git:v7.2" in fetch(
        "perf-7.2", "--refresh", status=2
    )
    assert origin_of("perf-7.2") == ("perf-7.2", "7.2.12", "source")
    fetch("--all", status=0)


def test_a_binary_is_taken_before_the_source(mirror, fetch):
    mirror.add_binary("forky", "7.2.12")
    mirror.add_source("sid", "7.2.13")
    mirror.publish()
    fetch("perf-7.2", status=0)
    assert origin_of("perf-7.2") == ("perf-7.2", "7.2.12", "binary")


def test_a_mirror_that_has_nothing_is_an_error(mirror, fetch):
    assert "has no suite 'trixie'" in fetch(status=2)
