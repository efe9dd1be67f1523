"""Fetches a reader from a Debian suite, without root and without changing the system."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.definition import Fetch
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import draft_of
from perfcompat.support.locations import reader_cache

KEYRINGS = [
    Path(f"/usr/share/keyrings/debian-archive-keyring.{suffix}") for suffix in ("gpg", "pgp")
]
EMULATOR = Fetch(suites=("bookworm",), package="qemu-user-static", program="")
TIMEOUT_SECONDS = 900

# The machine's other settings, such as its proxy, stay in force. Its hooks act on the system.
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


@dataclass(frozen=True)
class Fetched:
    program: Path
    # Starts the program with its own suite's loader and libraries.
    argv: tuple[str, ...]
    # The same as one executable, for people.
    launcher: Path
    package_version: str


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


def machine_mirror() -> str:
    for options, pattern in (([], r"^(\S+) Debian$"), (["--no-release-info"], r"^(\S+/debian/) ")):
        targets = _run(["apt-get", "indextargets", *options, "--format", "$(REPO_URI) $(LABEL)"])
        if found := re.search(pattern, targets, re.MULTILINE):
            return found[1]
    raise PerfcompatError("this machine's apt settings name no Debian mirror; pass --mirror URL")


def _unpack(fetch: Fetch, mirror: str, state: Path, root: Path) -> str:
    """Unpacks the package and all that it depends on, and gives its version."""
    keyring = next((path for path in KEYRINGS if path.exists()), None)
    if not keyring:
        raise PerfcompatError("Debian's keys are missing; install debian-archive-keyring")
    for directory in ("lists/partial", "cache/archives/partial", "empty"):
        (state / directory).mkdir(parents=True)
    (state / "status").touch()
    (state / "config").write_text(_APT_CONFIG)
    (state / "sources.list").write_text(
        "".join(f"deb [signed-by={keyring}] {mirror} {suite} main\n" for suite in fetch.suites)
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
        **({"APT::Architecture": fetch.architecture} if fetch.architecture else {}),
    }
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
            f"{fetch.package}/{fetch.suites[-1]}",
        ]
    )
    version = ""
    for package in sorted((state / "cache/archives").glob("*.deb")):
        _run(["dpkg-deb", "-x", str(package), str(root)])
        if package.name.startswith(f"{fetch.package}_"):
            version = _run(["dpkg-deb", "-f", str(package), "Version"]).strip()
    shutil.rmtree(state)
    for unused in ("doc", "icons", "locale", "man"):
        shutil.rmtree(root / "usr/share" / unused, ignore_errors=True)
    return version


def _locate(fetch: Fetch, home: Path) -> tuple[Path, tuple[str, ...]] | None:
    root = home / "root"
    machine = fetch.architecture or platform.machine()
    libraries = [
        path for prefix in ("usr/lib", "lib") for path in root.glob(f"{prefix}/{machine}-linux-*")
    ]
    loader = next(
        (path for library in libraries for path in sorted(library.glob("ld*.so.*"))), None
    )
    program = next(root.glob(fetch.program), None)
    if not loader or not program:
        return None
    emulator = [home / f"emulator/usr/bin/qemu-{machine}-static"] if fetch.architecture else []
    return program, tuple(
        map(str, (*emulator, loader, "--library-path", ":".join(map(str, libraries)), program))
    )


def find_fetched(name: str, fetch: Fetch) -> Fetched | None:
    home = reader_cache() / name
    found = _locate(fetch, home)
    return Fetched(*found, home / "run", (home / "version").read_text()) if found else None


def fetch_reader(name: str, fetch: Fetch, mirror: str) -> None:
    if not re.fullmatch(r"[a-z+]+:\S+", mirror):
        raise PerfcompatError(f"--mirror: expected a URL, got '{mirror}'")
    home = reader_cache() / name
    home.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(home) as draft:
        draft.mkdir()
        (draft / "version").write_text(_unpack(fetch, mirror, draft / "apt", draft / "root"))
        if fetch.architecture:
            _unpack(EMULATOR, mirror, draft / "apt", draft / "emulator")
        found = _locate(fetch, draft)
        if not found:
            raise PerfcompatError(
                f"{fetch.package} of {fetch.suites[-1]} no longer holds {fetch.program}"
            )
        argv = [word.replace(str(draft), str(home)) for word in found[1]]
        (draft / "run").write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
        (draft / "run").chmod(0o755)
        if home.exists():
            home.rename(draft.with_name("old"))
        draft.rename(home)
