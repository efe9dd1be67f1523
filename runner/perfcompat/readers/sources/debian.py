"""Readers from Debian's suites, fetched without root and without changing the system.

apt runs with a private, empty state, so it downloads the package and everything that it depends
on, down to libc. All of that is unpacked into one tree, and the program is started through that
tree's own dynamic loader.
"""

import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.source import Source
from perfcompat.support.errors import PerfcompatError

KEYRINGS = [
    Path(f"/usr/share/keyrings/debian-archive-keyring.{suffix}") for suffix in ("gpg", "pgp")
]
TIMEOUT_SECONDS = 900

# The machine's apt hooks are cleared, because they act on the real system. Its other settings,
# such as a proxy, stay in force.
_APT_CONFIG = """\
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
#clear APT::Architectures;
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none";
Acquire::IndexTargets::deb::Contents-deb::DefaultEnabled "false";
Debug::NoLocking "true";
"""


def _run(argv: list[str]) -> str:
    try:
        done = subprocess.run(
            argv,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
            env={**os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise PerfcompatError(
            f"{argv[0]} is not installed; fetching needs Debian's apt and dpkg"
        ) from error
    except subprocess.TimeoutExpired as error:
        raise PerfcompatError(f"{argv[0]} did not finish in {TIMEOUT_SECONDS} seconds") from error
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if line.startswith("E: ")]
        raise PerfcompatError(lines[0].removeprefix("E: ") if lines else done.stderr.strip())
    return done.stdout


def _machine_mirror() -> str:
    """Where apt has no package lists yet, and so no labels, the URL has to tell."""
    for options, pattern in (([], r"^(\S+) Debian$"), (["--no-release-info"], r"^(\S+/debian/) ")):
        targets = _run(["apt-get", "indextargets", *options, "--format", "$(REPO_URI) $(LABEL)"])
        if found := re.search(pattern, targets, re.MULTILINE):
            return found[1]
    raise PerfcompatError("this machine's apt settings name no Debian mirror; pass --mirror URL")


def _unpack(wanted: "DebianPackage", mirror: str, state: Path, root: Path) -> str:
    """Unpacks the package and all that it depends on, and gives its version."""
    keyring = next((path for path in KEYRINGS if path.exists()), None)
    if not keyring:
        raise PerfcompatError("Debian's keys are missing; install debian-archive-keyring")
    for directory in ("lists/partial", "cache/archives/partial", "empty"):
        (state / directory).mkdir(parents=True)
    (state / "status").touch()
    (state / "config").write_text(_APT_CONFIG)
    (state / "sources.list").write_text(
        "".join(f"deb [signed-by={keyring}] {mirror} {suite} main\n" for suite in wanted.suites)
    )
    options = {
        "Dir::Etc::sourcelist": state / "sources.list",
        "Dir::Etc::sourceparts": state / "empty",
        "Dir::Etc::preferences": state / "none",
        "Dir::Etc::preferencesparts": state / "empty",
        "Dir::State::lists": state / "lists",
        "Dir::State::status": state / "status",
        "Dir::State::extended_states": state / "extended_states",
        "Dir::Cache": state / "cache",
        "Dir::Log": state,
        "APT::Sandbox::User": "root",
    }
    if wanted.architecture:
        options["APT::Architecture"] = wanted.architecture
    apt = [
        "apt-get",
        "-qq",
        "-c",
        str(state / "config"),
        *(f"-o{key}={value}" for key, value in options.items()),
    ]
    _run([*apt, "update"])
    _run(
        [
            *apt,
            "install",
            "-y",
            "--download-only",
            "--no-install-recommends",
            "--",
            f"{wanted.package}/{wanted.suites[-1]}",
        ]
    )
    version = ""
    for package in sorted((state / "cache/archives").glob("*.deb")):
        _run(["dpkg-deb", "-x", str(package), str(root)])
        if package.name.startswith(f"{wanted.package}_"):
            version = _run(["dpkg-deb", "-f", str(package), "Version"]).strip()
    shutil.rmtree(state)
    for unused in ("doc", "icons", "locale", "man"):
        shutil.rmtree(root / "usr/share" / unused, ignore_errors=True)
    return version


@dataclass(frozen=True)
class DebianPackage(Source):
    # The package is taken from the last suite. The others are there for its dependencies.
    suites: tuple[str, ...]
    package: str
    # A glob inside the unpacked tree, where * can stand for the multiarch directory.
    program: str
    # Debian's name for the architecture of the package, if it is not this machine's.
    architecture: str = ""

    @property
    def needs_emulator(self) -> bool:
        return bool(self.architecture)

    def install(self, directory: Path, mirror: str | None) -> None:
        mirror = mirror or _machine_mirror()
        if not re.fullmatch(r"[a-z+]+:\S+", mirror):
            raise PerfcompatError(f"--mirror: expected a URL, got '{mirror}'")
        version = _unpack(self, mirror, directory / "apt", directory / "root")
        (directory / "version").write_text(version)
        if self.needs_emulator:
            _unpack(QEMU, mirror, directory / "apt", directory / "emulator")
        if not self.locate(directory):
            raise PerfcompatError(
                f"{self.package} of {self.suites[-1]} no longer holds {self.program}"
            )

    def locate(self, directory: Path) -> Executable | None:
        root = directory / "root"
        machine = self.architecture or platform.machine()
        libraries = [*root.glob(f"usr/lib/{machine}-linux-*"), *root.glob(f"lib/{machine}-linux-*")]
        loaders = [path for library in libraries for path in sorted(library.glob("ld*.so.*"))]
        program = next(root.glob(self.program), None)
        # An entry that has lost a part counts as not fetched, so that fetching mends it.
        if not loaders or not program or not (directory / "version").is_file():
            return None
        argv = [str(loaders[0]), "--library-path", ":".join(map(str, libraries)), str(program)]
        if self.needs_emulator:
            argv.insert(0, str(directory / f"emulator/usr/bin/qemu-{machine}-static"))
        upstream_version = (directory / "version").read_text().partition("-")[0]
        return Executable(program, tuple(argv), str(program), upstream_version)


QEMU = DebianPackage(suites=("bookworm",), package="qemu-user-static", program="")
