"""Runs apt with a private, empty state, so that it needs no root and changes nothing else.

Only Debian's own keys are trusted, whichever other repositories the machine uses.
"""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from perfcompat.readers.sources.commands import CommandError, run_command
from perfcompat.readers.sources.source import NotOfferedError
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError

URL = r"[a-z+]+:\S+"
KEYRINGS = [
    Path(f"/usr/share/keyrings/debian-archive-keyring.{suffix}") for suffix in ("gpg", "pgp")
]
WITHOUT_APT = (
    "Debian's packages are fetched with apt-get, which is not installed. Instead, build perf in "
    "a Linux clone by naming a reader such as git:v6.12, or fetch perf-6.3 from conda-forge"
)

# The machine's apt hooks are cleared, because they act on the real system. Its other settings,
# such as a proxy, stay in force.
_CONFIG = """\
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


def _keyring() -> Path:
    keyring = next((path for path in KEYRINGS if path.exists()), None)
    if not keyring:
        raise PerfcompatError("Debian's keys are missing; install debian-archive-keyring")
    return keyring


def _is_security(suite: str) -> bool:
    return suite.endswith(("-security", "/updates"))


def _archive_of(mirror: str, suite: str) -> str:
    """A mirror keeps the security suites in an archive of their own, beside the main one."""
    # From a file: URL, apt would use the packages where they lie, and download none.
    mirror = re.sub("^file:", "copy:", mirror)
    return re.sub(r"/debian/?$", "/debian-security", mirror) if _is_security(suite) else mirror


class PrivateApt:
    """An apt that sees no installed packages, so it downloads every dependency, down to libc."""

    def __init__(
        self,
        state: Path,
        mirror: str,
        suites: Sequence[str],
        architecture: str = "",
        *,
        with_sources: bool = False,
    ) -> None:
        self._state, self._mirror = state, mirror
        for directory in ("lists/partial", "cache/archives/partial", "empty"):
            (state / directory).mkdir(parents=True)
        (state / "status").touch()
        (state / "config").write_text(_CONFIG)
        (state / "sources.list").write_text(
            "".join(
                f"{kind} [signed-by={_keyring()}] {_archive_of(mirror, suite)} {suite} main\n"
                for suite in suites
                for kind in (("deb", "deb-src") if with_sources else ("deb",))
            )
        )
        self._options: dict[str, str | Path] = {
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
        if architecture:
            self._options["APT::Architecture"] = architecture

    def _run(self, *words: str, program: str = "apt-get") -> str:
        settings = (f"-o{key}={value}" for key, value in self._options.items())
        argv = [program, "-qq", "-c", str(self._state / "config"), *settings, *words]
        try:
            return run_command(argv, cwd=self._state / "cache/archives")
        except CommandError as error:
            raise self._explained(str(error)) from error

    def _explained(self, said: str) -> PerfcompatError:
        if gone := re.search(r"'\S+ (\S+) Release' (does not have|no longer has) a Release", said):
            return NotOfferedError(
                f"{self._mirror} has no suite '{gone[1]}'. If its name is right, Debian has moved "
                "it to the archive of old releases: give that archive's URL as --mirror, or as "
                "fetch.mirror in a TOML file"
            )
        errors = re.findall("^E: (.*)", said, re.MULTILINE)
        # An index can go on listing a version whose files are gone.
        is_gone = re.search(r"Unable to locate package|Failed to fetch .*(404 |No such file)", said)
        return (NotOfferedError if is_gone else CommandError)(errors[0] if errors else said)

    def update(self, *options: str) -> None:
        self._run(*options, "update")

    def versions(self, package: str, *, of_source: bool) -> list[str]:
        index = "Sources" if of_source else "Packages"
        table = self._run("madison", package, program="apt-cache")
        return re.findall(rf"^ *{re.escape(package)} \| +(\S+) \| .* {index}$", table, re.MULTILINE)

    def download_upstream_source(self, package: str, version: str) -> Path:
        """Gives the archive that holds the source without Debian's patches."""
        self._run(
            "source", "--download-only", "--tar-only", "--only-source", f"{package}={version}"
        )
        upstream = re.sub(r"^\d+:|-[^-]*$", "", version)
        return next((self._state / "cache/archives").glob(f"{package}_{upstream}.orig.tar.*"))

    def download(self, alone: Sequence[str], with_dependencies: Sequence[str]) -> list[Path]:
        if with_dependencies:
            install = ("install", "-y", "--download-only", "--no-install-recommends")
            self._run(*install, "--", *with_dependencies)
        if alone:
            self._run("download", "--", *alone)
        return sorted((self._state / "cache/archives").glob("*.deb"))


def _is_signed_by_debian(url: str, suite: str) -> bool:
    with scratch_directory() as state:
        try:
            apt = PrivateApt(state, url, [suite])
            apt.update("-oAcquire::IndexTargets::deb::Packages::DefaultEnabled=false")
        except (CommandError, NotOfferedError):
            return False
    return True


def _machine_sources(*options: str) -> list[list[str]]:
    """The machine's apt sources, each as its URL, suite, component and label."""
    form = "$(REPO_URI)\t$(RELEASE)\t$(COMPONENT)\t$(LABEL)"
    targets = run_command(["apt-get", "indextargets", *options, "--format", form])
    return [line.split("\t") for line in dict.fromkeys(targets.splitlines())]


def machine_mirror() -> str:
    """Finds Debian's mirror by its label, or by its signature if apt has no package lists yet."""
    for url, _, _, label in _machine_sources():
        if label == "Debian":
            return url
    for url, suite, component, _ in _machine_sources("--no-release-info"):
        if component == "main" and not _is_security(suite) and _is_signed_by_debian(url, suite):
            return url
    raise PerfcompatError(
        "found no reachable Debian mirror in this machine's apt sources; pass --mirror URL, or "
        "set PERFCOMPAT_MIRROR"
    )


def chosen_mirror(given: str) -> str:
    """The mirror that the user gave, or else the machine's."""
    if not shutil.which("apt-get"):
        raise PerfcompatError(WITHOUT_APT)
    if given and not re.fullmatch(URL, given):
        raise PerfcompatError(f"--mirror: expected a URL, got '{given}'")
    return given or machine_mirror()
