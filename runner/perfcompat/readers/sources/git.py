"""Runs git so that no setting or variable makes it write to, or use, the wrong repository.

Hooks, templates and automatic maintenance never run. Credentials, proxies and insteadOf still apply
to a fetch, even when they come from `git -c`.
"""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from perfcompat.readers.sources.commands import run_command

# git lists these as local to a repository, but they hold settings such as a proxy or credentials.
# git itself passes them on to submodules, so they are kept here too.
_SETTINGS = ("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT")
# These belong to one repository as well, although git does not list them.
_UNLISTED = ("GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE")
_NO_SIDE_EFFECTS = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=", "-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false", "-c", "fetch.writeCommitGraph=false"),
)
# A partial clone would fetch missing objects into itself. Older versions of git lack
# GIT_NO_LAZY_FETCH, and can be stopped only by allowing no protocol.
READ_ONLY = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}


@functools.cache
def repository_variables() -> frozenset[str]:
    """The variables that tie git to one repository, as set in a hook or by `git bisect run`."""
    return frozenset([*run_command(["git", "rev-parse", "--local-env-vars"]).split(), *_UNLISTED])


def detached_environment() -> dict[str, str]:
    """The user's environment, without what ties git to the current repository."""
    dropped = repository_variables().difference(_SETTINGS)
    return {name: value for name, value in os.environ.items() if name not in dropped}


@dataclass(frozen=True)
class Repository:
    # The directory that git runs in.
    path: Path
    environment: Mapping[str, str] = field(repr=False)
    options: tuple[str, ...] = ()

    @classmethod
    def own(cls, git_directory: Path, cwd: Path | None = None) -> Self:
        """A bare repository of perfcompat's. git is told where it is, and does not search."""
        environment = detached_environment() | {"GIT_DEFAULT_REF_FORMAT": "files"}
        return cls(cwd or git_directory, environment, (f"--git-dir={git_directory}",))

    @classmethod
    def create(cls, git_directory: Path, hash_name: str, lender: Path | None = None) -> Self:
        """Creates an empty repository that can also read the objects in the directory `lender`."""
        git_directory.mkdir()
        repository = cls.own(git_directory)
        repository.git("init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}")
        if lender:
            (git_directory / "objects/info/alternates").write_bytes(bytes(lender) + b"\n")
        return repository

    def git(self, *words: str | Path, stdin: str = "", stdout: IO[bytes] | None = None) -> str:
        argv = ["git", "-C", str(self.path), *_NO_SIDE_EFFECTS, *self.options, *words]
        return run_command(argv, environment=self.environment, stdin=stdin, stdout=stdout)

    def fetch(self, *words: str, stdin: str = "") -> None:
        """Takes only what is asked for, and keeps it as one pack."""
        only = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        self.git("-c", "fetch.unpackLimit=1", "fetch", "--quiet", *only, *words, stdin=stdin)
