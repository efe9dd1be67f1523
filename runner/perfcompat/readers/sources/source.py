"""What every source of readers must be able to do."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.support.errors import PerfcompatError

TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class Request:
    """What a fetch depends on, apart from the reader's [fetch] table."""

    # The directory of the reader's TOML file.
    here: Path
    # The user's Debian mirror, if one was given.
    mirror: str = ""


class Source(ABC):
    """Where one reader comes from.

    Each subclass is a frozen dataclass whose fields are the keys of the reader's [fetch] table.
    """

    @property
    def needs_emulator(self) -> bool:
        """Whether the program is built for an architecture other than this machine's."""
        return False

    @abstractmethod
    def install(self, directory: Path, request: Request) -> None:
        """Puts the program and all that it needs into an empty directory, or raises.

        The directory is renamed afterwards.
        """

    @abstractmethod
    def locate(self, directory: Path) -> Executable | None:
        """Finds what `install` left. The directory need not exist."""


class CommandError(PerfcompatError):
    """A program that a source runs has failed. The message is what it said."""


def run_command(argv: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Gives the standard output of a program such as apt-get or git."""
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
            env={**os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise PerfcompatError(f"{argv[0]} is not installed") from error
    except subprocess.TimeoutExpired as error:
        raise PerfcompatError(f"{argv[0]} did not finish in {TIMEOUT_SECONDS} seconds") from error
    if done.returncode:
        said = done.stderr.strip() or done.stdout.strip()
        raise CommandError(said or f"{argv[0]} ended with status {done.returncode}")
    return done.stdout
