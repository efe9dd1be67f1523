"""A Rust library as a reader: a small driver, built offline against Debian's copy of the crate."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.commands import CommandError, run_command
from perfcompat.readers.sources.debian import DebianTree, upstream_version
from perfcompat.readers.sources.source import Request, Source
from perfcompat.support.errors import PerfcompatError

_CRATES = "root/usr/share/cargo/registry"
_CARGO_CONFIG = f"""\
[source.crates-io]
replace-with = "debian"

[source.debian]
directory = "{_CRATES}"
"""


@dataclass(frozen=True, kw_only=True)
class DebianCrate(DebianTree, Source):
    # The directory of a Cargo package with one binary, relative to the TOML file. It is built
    # against the crate.
    driver: str
    # The `-dev` packages of C libraries to link statically from the same suite.
    c_packages: tuple[str, ...] = ()

    def _cargo_settings(self, build: Path, request: Request) -> list[str]:
        """Links only static libraries, so that the driver runs without the unpacked packages."""
        tree, libraries = build / "c", build / "c-libraries"
        libraries.mkdir()
        for package in self.c_packages:
            DebianTree(self.suites, package, mirror=self.mirror).unpack(tree, request)
        for library in tree.glob("usr/lib/*/*.a"):
            shutil.copy(library, libraries)
        # A panic names its source file, and results must not hold a path of the building machine.
        flags = [f"-Lnative={libraries}", f"--remap-path-prefix={build.resolve() / _CRATES}="]
        return [f"CPATH={tree / 'usr/include'}", "CARGO_ENCODED_RUSTFLAGS=" + "\x1f".join(flags)]

    def install(self, directory: Path, request: Request) -> None:
        if not shutil.which("cargo"):
            raise PerfcompatError("building this reader needs cargo, which is not installed")
        build = directory / "build"
        shutil.copytree(request.here / self.driver, build / "driver")
        version = self.unpack(build / "root", request)
        settings = self._cargo_settings(build, request)
        (build / ".cargo").mkdir()
        (build / ".cargo/config.toml").write_text(_CARGO_CONFIG)
        cargo = ["cargo", "install", "--quiet", "--offline", "--path", "driver", "--root", ".."]
        try:
            run_command(["env", *settings, *cargo], cwd=build)
        except CommandError as error:
            raise PerfcompatError(f"cargo could not build {self.driver}:\n{error}") from error
        shutil.rmtree(build)
        (directory / "version").write_text(version)

    def locate(self, directory: Path) -> Executable | None:
        program = min(directory.glob("bin/*"), default=None)
        if not program or not (directory / "version").is_file():
            return None
        version = upstream_version((directory / "version").read_text())
        return Executable(program, (str(program),), str(program), version)
