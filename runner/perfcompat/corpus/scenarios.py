"""The part of a case file that makes a case a scenario: its setup and its [command] table.

A scenario runs shell commands in place of the probes. Most of perf's real bugs are not wrong
fields: they need a certain route, size or file beside the recording, and show in a command that no
probe parses. The comments on the fields of Command become docs/keys.md.

The built-in scenarios in fixtures/scenarios/ use small profiles in the text form, short traces
(tracepoints/to-text.awk), damaged files (damage/expand.awk), hardware traces (listing.awk), ELF
files with fixed addresses, jitdumps, and a workload that touches numbered pages, each of which must
be recorded exactly once. Each awk script explains the syntax of its input. No scenario decodes
CoreSight, runs a Python or Perl script, converts to CTF, opens the TUI or records with a PMU.
"""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from perfcompat.corpus.routes import BY_ROUTE, ROUTE_SETS, ROUTES
from perfcompat.support.locations import FIXTURES
from perfcompat.support.schema import SchemaError, check_pattern, load

# A command that needs this is left out by --no-record.
RECORDS = "record"


@dataclass(frozen=True)
class Need:
    """Something that the machine or the build may lack."""

    # It completes "it needs ...".
    what: str
    # A shell command that succeeds if the need is met.
    test: str


@dataclass(frozen=True)
class _NeedsFile:
    need: dict[str, Need]


@functools.cache
def known_needs() -> dict[str, Need]:
    return load(_NeedsFile, FIXTURES / "needs.toml").need


def check_needs(names: tuple[str, ...]) -> None:
    for name in names:
        if name not in known_needs():
            raise SchemaError("needs", f"expected one of {', '.join(known_needs())}; got '{name}'")


def one_script(text: str) -> str:
    """Joins the lines, so that the first failure ends the script and a report can quote it.

    A line that ends with a backslash or a pipe continues on the next line.
    """
    joined = re.sub(r"(?:\\|(?<=\|)) *\r?\n", " ", text)
    lines = (re.sub(r"^\s*#.*", "", line).strip() for line in joined.splitlines())
    return " && ".join(filter(None, lines))


@dataclass(frozen=True)
class Command:
    # The commands, which bash runs with `pipefail` in a copy of the setup's directory. That copy is
    # also `$HOME`. `perf` is the build under test, and `$FILE` is the recording. Lines are joined
    # with `&&`, unless they end with a backslash or `|`.
    run: str
    # Globs that select the cases of this file to run the command on.
    cases: tuple[str, ...] = ("*",)
    # The other ways to pass `$FILE` to the command: a list of routes, or a set from the table
    # below, such as `"simple"`.
    routes: Literal["none", "pipe", "simple", "all"] | tuple[str, ...] = "pipe"
    # The expected standard output. Any run of white space counts as one space. A command that
    # records must have this key. Without it, the output is compared between routes and between
    # builds.
    prints: str | None = None
    # Regular expressions for text to remove from the output and the messages.
    mask: tuple[str, ...] = ()
    # What the machine or the build must have: names from `fixtures/needs.toml`, such as `root` or
    # `libdw`. `--no-record` skips commands that need `record`.
    needs: tuple[str, ...] = ()
    # The oldest perf release to run the command on, such as `"6.12"`. This is the first release
    # with the feature, or the oldest whose output has been examined.
    since: str = ""

    def __post_init__(self) -> None:
        if not one_script(self.run):
            raise SchemaError("run", "is empty; expected shell commands")
        for number, pattern in enumerate(self.mask, 1):
            check_pattern(f"mask[{number}]", pattern)
        if not isinstance(self.routes, str) and (unknown := set(self.routes) - set(ROUTES)):
            raise SchemaError("routes", f"expected {', '.join(ROUTES)}; got '{min(unknown)}'")
        if self.since and not re.fullmatch(r"\d+\.\d+", self.since):
            raise SchemaError("since", f"expected a release such as 6.12, got '{self.since}'")
        check_needs(self.needs)

    @property
    def route_names(self) -> tuple[str, ...]:
        if "$FILE" not in self.run:
            return ()
        return ROUTE_SETS[self.routes] if isinstance(self.routes, str) else self.routes


@dataclass(frozen=True)
class Scenario:
    setup: str
    # The directory of the case file, which is $HERE in the setup.
    here: Path
    commands: tuple[tuple[str, Command], ...]

    @property
    def cell_commands(self) -> tuple[str, ...]:
        """Each command by itself, and then by each of its routes."""
        return tuple(
            each
            for name, command in self.commands
            for each in (name, *(name + BY_ROUTE + route for route in command.route_names))
        )

    def command_of(self, cell_command: str) -> Command:
        return dict(self.commands)[cell_command.partition(BY_ROUTE)[0]]
