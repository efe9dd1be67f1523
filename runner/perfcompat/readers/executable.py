"""A reader's program on this machine, whether it was fetched or named by the user."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Executable:
    # The binary itself, whose digest identifies the reader in results.
    file: Path
    # The words that start it. For a fetched program they begin with its own dynamic loader.
    argv: tuple[str, ...]
    # What a person types to start it.
    path: str
    # As its source states it, if it has one.
    version: str = ""
    # It was built for another architecture, and runs under an emulator.
    is_emulated: bool = False

    @classmethod
    def local(cls, file: Path, path: str = "") -> Self:
        return cls(file, (str(file),), path or str(file))
