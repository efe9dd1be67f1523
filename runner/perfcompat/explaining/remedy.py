"""What explain ends with: a command that has been tried, or the reason that there is none."""

from dataclasses import dataclass, field

from perfcompat.converting import Converted


@dataclass(frozen=True)
class Remedy:
    sentences: list[str] = field(default_factory=list)
    # A line for a shell, or nothing.
    command: str = ""


@dataclass(frozen=True)
class Conversion:
    """A `perfcompat convert` that has been tried."""

    model: str
    # All of its options but -o.
    options: tuple[str, ...]
    converted: Converted
