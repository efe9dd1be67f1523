"""A series of perf from Debian: its binary while a suite has one, and otherwise built from source.

apt checks the source archive against the suite's signed index, just as it does a binary.
"""

import re
import shutil
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources import perf_build
from perfcompat.readers.sources.apt import PrivateApt, chosen_mirror
from perfcompat.readers.sources.debian import DebianPackage, check_origin, upstream_version
from perfcompat.readers.sources.source import NotOfferedError, Request, Source
from perfcompat.readers.sources.tree import EXECUTABLE, LINK, PERF_SOURCES, PLAIN, File, Snapshot
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.schema import SchemaError
from perfcompat.support.text import listed, series_of, version_key

SERIES = r"\d+\.\d+"
# The backports keep the source of series whose binaries have long been replaced.
SUITES = ("trixie-backports", "forky", "sid")
BINARY_PACKAGE, SOURCE_PACKAGE, PROGRAM = "linux-perf", "linux", "usr/bin/perf"


class Offer(NamedTuple):
    """One version of perf that a suite lists."""

    suite: str
    apt: PrivateApt
    package: str
    debian_version: str

    @property
    def version(self) -> str:
        return upstream_version(self.debian_version)


@contextmanager
def _offers(suites: Sequence[str], mirror: str) -> Iterator[list[Offer]]:
    """Binaries come first, and then the newest. A suite that the mirror lacks offers nothing."""
    offers, failures = [], []
    with scratch_directory() as state:
        for number, suite in enumerate(suites):
            apt = PrivateApt(state / str(number), mirror, [suite], with_sources=True)
            try:
                apt.update()
            except NotOfferedError as error:
                failures.append(error)
                continue
            offers += [
                Offer(suite, apt, package, version)
                for package in (BINARY_PACKAGE, SOURCE_PACKAGE)
                for version in apt.versions(package, of_source=package == SOURCE_PACKAGE)
            ]
        if len(failures) == len(suites):
            raise failures[0]
        offers.sort(key=lambda offer: version_key(offer.version), reverse=True)
        offers = [offer for offer in offers if "-rc" not in offer.version]
        yield sorted(offers, key=lambda offer: offer.package != BINARY_PACKAGE)


def offered_series(request: Request) -> list[str]:
    with _offers(SUITES, chosen_mirror(request.mirror)) as offers:
        return sorted({series_of(offer.version) for offer in offers}, key=version_key)


def _perf_sources_of(offer: Offer) -> Snapshot:
    archive = offer.apt.download_upstream_source(SOURCE_PACKAGE, offer.debian_version)
    files = {}
    with tarfile.open(archive, "r|*") as members:
        for member in members:
            path = member.name.partition("/")[2]
            if not PERF_SOURCES.match(path):
                continue
            if member.issym():
                files[path] = File(LINK, member.linkname.encode())
            elif member.isfile() and (stream := members.extractfile(member)):
                files[path] = File(EXECUTABLE if member.mode & 0o100 else PLAIN, stream.read())
    return Snapshot(f"Debian's source of Linux {offer.version}", files)


def source_of(series: str, mirror: str) -> Snapshot:
    """The source of the series' newest point release, for benchmarks and tests that edit perf."""
    with _offers(SUITES, chosen_mirror(mirror)) as offers:
        for offer in offers:
            if (offer.package, series_of(offer.version)) == (SOURCE_PACKAGE, series):
                return _perf_sources_of(offer)
    raise NotOfferedError(f"the mirror no longer has the source of Linux {series}")


@dataclass(frozen=True)
class DebianRelease(Source):
    # A series such as `"6.16"`. Its newest point release is used.
    series: str
    # The Debian suites to search.
    suites: tuple[str, ...] = SUITES
    # A mirror for this reader alone, which overrides `--mirror`.
    mirror: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(SERIES, self.series, re.ASCII):
            raise SchemaError("series", 'expected a series of Linux, such as "6.16"')
        check_origin(self.suites, self.mirror)

    def _binary(self, suite: str) -> DebianPackage:
        """A backports suite takes its libraries from the suite that it is based on."""
        suites = tuple(dict.fromkeys([suite.removesuffix("-backports"), suite]))
        return DebianPackage(suites, BINARY_PACKAGE, mirror=self.mirror, program=PROGRAM)

    def _take(self, offer: Offer, directory: Path, request: Request) -> None:
        if offer.package == BINARY_PACKAGE:
            self._binary(offer.suite).install(directory, request)
            return
        perf_build.build_release(_perf_sources_of(offer), directory, f"perf-{offer.version}")
        (directory / "version").write_text(offer.debian_version)

    def install(self, directory: Path, request: Request) -> None:
        mirror = chosen_mirror(self.mirror or request.mirror)
        with _offers(self.suites, mirror) as offers:
            for offer in offers:
                if series_of(offer.version) != self.series:
                    continue
                try:
                    self._take(offer, directory, request)
                    return
                except NotOfferedError:
                    shutil.rmtree(directory)
                    directory.mkdir()
        raise NotOfferedError(
            f"{mirror} has neither a binary nor the source of perf {self.series} in "
            f"{listed(self.suites, 'or')}. To build it from a Linux clone, use git:v{self.series}"
        )

    def locate(self, directory: Path) -> Executable | None:
        program, version = directory / "perf", directory / "version"
        if not (program.is_file() and version.is_file()):
            return self._binary(self.suites[0]).locate(directory)
        return Executable(
            program, (str(program),), str(program), upstream_version(version.read_text())
        )
