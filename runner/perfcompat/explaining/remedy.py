"""What explain ends with: a command that has been tried, or the reason that there is none."""

import itertools
import os
import tempfile
from dataclasses import dataclass, field

from perfcompat.support.text import as_operand

LONGEST_STEM = 200


@dataclass(frozen=True)
class Remedy:
    sentences: list[str] = field(default_factory=list)
    # A shell command, or an empty string.
    command: str = ""
    # A sentence for explain's first paragraph that says what to do.
    advice: str = ""


@dataclass(frozen=True)
class Concern:
    """A problem outside the recording that would spoil the profile, such as a missing binary."""

    # A clause that can follow "Your perf reads it, but". It is empty if nothing is wrong.
    brief: str
    sentences: list[str]


def free_name(path: str, suffix: str, extension: str = ".data") -> str:
    """A name that is not taken, in the current directory if that can be written to."""
    base = os.path.basename(os.path.abspath(path))
    stem = f"{base.removesuffix('.data')[:LONGEST_STEM]}.{suffix}"
    if not os.access(".", os.W_OK):
        stem = os.path.join(tempfile.gettempdir(), stem)
    numbered = (f"{stem}.{number}{extension}" for number in itertools.count(1))
    names = itertools.chain([stem + extension], numbered)
    return as_operand(next(name for name in names if not os.path.lexists(name)))
