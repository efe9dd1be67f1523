"""Reads the examples of a guide, so that a test can run them.

A `console` block has commands after "$ ", each followed by its output. An `sh` block has commands
alone. Any other block whose first line is "# NAME" is a file that later commands use.
"""

import re
from dataclasses import dataclass

from perfcompat.support.locations import ROOT


@dataclass(frozen=True)
class File:
    name: str
    text: str


@dataclass(frozen=True)
class Command:
    text: str
    # None if the guide does not show it.
    output: str | None = None


def examples_of(page):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    for language, text in blocks:
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
                yield Command(*example.split("\n", 1))
        elif language == "sh":
            yield from (Command(line.split("  # ")[0].strip()) for line in text.splitlines())
        elif named := re.match(r"# (\S+\.\w+)\n", text):
            yield File(named[1], text)


def _masked(text):
    """Numbers are not compared, since versions and totals depend on the mirror and the machine."""
    return " ".join(re.sub(r"\d+(\.\d+)*", "0", text).split())


def assert_prints(command, printed):
    """In a guide, "..." stands for what it leaves out."""
    pattern = ".*".join(re.escape(_masked(part)) for part in command.output.split("..."))
    assert re.fullmatch(pattern, _masked(printed)), f"{command.text} printed:\n{printed}"
