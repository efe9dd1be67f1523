"""A reader's program on this machine, whether it was fetched or named by the user."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

HERE = r"\$HERE\b"
SHORTEST_SECRET = 8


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
    # The commit that it was built from, as in: 1a2b3c4d5e6f ("perf: Fix this").
    commit: str = ""
    # It was built for another architecture, and runs under an emulator.
    is_emulated: bool = False
    # The variables of its TOML file. Their values may be secrets, and are never shown.
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def local(cls, file: Path, path: str = "") -> Self:
        return cls(file, (str(file),), path or str(file))

    def with_environment(self, variables: Mapping[str, str], here: Path) -> Self:
        """The variables become part of `argv`, so they hold wherever the program is started."""
        return replace(
            self,
            argv=(*launcher(variables, here), *self.argv),
            variables=variables,
        )


def launcher(variables: Mapping[str, str], here: Path) -> tuple[str, ...]:
    """The words that run the words after them with these variables set.

    A shell does it, since env(1) would take a program's path that holds '=' for a variable.
    """
    if not variables:
        return ()
    settings = [
        f"{name}={re.sub(HERE, lambda _: str(here), value)}" for name, value in variables.items()
    ]
    return ("/bin/sh", "-c", f'export {shlex.join(settings)}; exec "$@"', "sh")


def secret_names(variables: Mapping[str, str]) -> dict[str, str]:
    """Maps each value to the $NAME that hides it in messages. A short value may be a plain word."""
    return {value: f"${name}" for name, value in variables.items() if len(value) >= SHORTEST_SECRET}
