"""Readers from Debian's suites, fetched without root and without changing the system.

The package and everything that it depends on are unpacked into one tree, and the program is
started through that tree's own dynamic loader.
"""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.apt import URL, PrivateApt, chosen_mirror
from perfcompat.readers.sources.commands import run_command
from perfcompat.readers.sources.source import Request, Source
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import SchemaError

# qemu's names for Debian's architectures, where the two differ.
QEMU_NAMES = {
    "amd64": "x86_64",
    "arm64": "aarch64",
    "armel": "arm",
    "armhf": "arm",
    "loong64": "loongarch64",
    "powerpc": "ppc",
    "ppc64el": "ppc64le",
}


def upstream_version(version: str) -> str:
    """Without Debian's epoch and revision: "1:7.3~rc7-1~exp1" is "7.3-rc7"."""
    return re.sub(r"^\d+:|-[^-]*$", "", version).replace("~", "-")


def check_origin(suites: Sequence[str], mirror: str) -> None:
    if not suites or not all(re.fullmatch(r"\w[\w./-]*", suite) for suite in suites):
        raise SchemaError("suites", 'expected the names of suites, such as ["trixie"]')
    if mirror and not re.fullmatch(URL, mirror):
        raise SchemaError("mirror", "expected a URL")


@dataclass(frozen=True)
class DebianTree:
    """The keys of a [fetch] table that say which packages to unpack.

    `depends` and `mirror` say how to get the program, not which program it is. They are therefore
    left out of comparisons and of repr(), from which the name in the cache is made.
    """

    # Debian suites. The package comes from the last one, and the others supply its dependencies. A
    # `-security` suite is taken from the mirror's security archive.
    suites: tuple[str, ...]
    # The name of the package.
    package: str
    # The package's Debian architecture, if it is not this machine's. The program then runs under
    # qemu.
    architecture: str = ""
    # The packages to unpack in place of the package's own dependencies.
    depends: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # A mirror for this reader alone, which overrides `--mirror`.
    mirror: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        check_origin(self.suites, self.mirror)

    def unpack(self, root: Path, request: Request) -> str:
        """Gives the package's version."""
        mirror = chosen_mirror(self.mirror or request.mirror)
        state = root.with_name("apt")
        apt = PrivateApt(state, mirror, self.suites, self.architecture)
        apt.update()
        own = [f"{self.package}/{self.suites[-1]}"]
        packages = apt.download(own, self.depends) if self.depends else apt.download([], own)
        version = ""
        for package in packages:
            run_command(["dpkg-deb", "-x", package, root])
            if package.name.startswith(f"{self.package}_"):
                version = run_command(["dpkg-deb", "-f", package, "Version"]).strip()
        shutil.rmtree(state)
        for unused in ("doc", "icons", "locale", "man"):
            shutil.rmtree(root / "usr/share" / unused, ignore_errors=True)
        return version


QEMU = DebianTree(suites=("bookworm",), package="qemu-user-static")


@dataclass(frozen=True, kw_only=True)
class DebianPackage(DebianTree, Source):
    # A glob for the program's path in the package, where `*` can stand for the multiarch directory.
    program: str
    # If the program is a module or a script, a glob for the interpreter that `$READER` starts.
    interpreter: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.program or self.program.startswith("/"):
            raise SchemaError("program", 'expected a relative path, such as "usr/bin/perf"')
        if self.interpreter.startswith("/"):
            raise SchemaError("interpreter", "expected a relative path")

    @property
    def needs_emulator(self) -> bool:
        return bool(self.architecture)

    def install(self, directory: Path, request: Request) -> None:
        (directory / "version").write_text(self.unpack(directory / "root", request))
        if self.needs_emulator:
            QEMU.unpack(directory / "emulator", request)
        if not self.locate(directory):
            raise PerfcompatError(
                f"the package {self.package} in {self.suites[-1]} does not contain {self.program}"
            )

    def locate(self, directory: Path) -> Executable | None:
        root = directory / "root"
        # A tree holds one architecture. Its multiarch name need not begin with that of uname -m.
        libraries = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*")]
        loaders = [path for library in libraries for path in sorted(library.glob("ld*.so.*"))]
        # Some libraries load a private library from a subdirectory, by its full path.
        private = (path.parent for library in libraries for path in library.glob("*/lib*.so"))
        libraries += sorted(set(private) - {library / "gconv" for library in libraries})
        program = min(root.glob(self.program), default=None)
        started = min(root.glob(self.interpreter or self.program), default=None)
        # An incomplete cache entry counts as not fetched, so that fetching again repairs it.
        if not loaders or not program or not started or not (directory / "version").is_file():
            return None
        argv = [str(loaders[0]), "--library-path", ":".join(map(str, libraries)), str(started)]
        if self.needs_emulator:
            machine = QEMU_NAMES.get(self.architecture, self.architecture)
            argv.insert(0, str(directory / f"emulator/usr/bin/qemu-{machine}-static"))
        version = upstream_version((directory / "version").read_text())
        return Executable(program, tuple(argv), str(program), version)
