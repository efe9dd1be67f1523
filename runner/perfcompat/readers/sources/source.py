"""What every source of readers must be able to do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.support.errors import PerfcompatError


class NotOfferedError(PerfcompatError):
    """The source answers, but no longer has the reader."""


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
