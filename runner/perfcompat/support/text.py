"""Makes text safe to print, and has small helpers for wording, numbers and versions.

File names, the strings in a recording and a reader's messages may all hold control characters or
bytes that are not UTF-8, so they pass through `printable` or `quote` on their way to the user.
"""

import os
import re
import shlex
from collections.abc import Iterable, Sequence


def _escape(character: str) -> str:
    code = ord(character)
    # Python's surrogateescape puts the bytes that are not UTF-8 in this range.
    if 0xDC80 <= code <= 0xDCFF:
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else character.encode("unicode_escape").decode()


def printable(text: str, keep: str = "\n") -> str:
    """Escapes every character that could control a terminal or is not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else _escape(c) for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def one_line(text: str) -> str:
    return printable(text, keep="")


def quote(word: str | os.PathLike[str]) -> str:
    """Quotes a word for the shell, in the $'...' form if it has unprintable characters."""
    text = os.fspath(word)
    if text.isprintable():
        return shlex.quote(text)
    plain = (
        chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\x{b:02x}" for b in os.fsencode(text)
    )
    return "$'" + "".join(plain) + "'"


def as_operand(path: str | os.PathLike[str]) -> str:
    """Spells a path so that no program takes it for an option."""
    text = os.fspath(path)
    return f"./{text}" if text.startswith("-") and text != "-" else text


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def from_to(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def some_of(items: Sequence[str], most: int = 4, separator: str = "") -> str:
    """A list that is cut after `most` items, unless that would leave out only one."""
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    return separator.join(items) if separator else listed(items)


def hexadecimal(text: str) -> int:
    return int(text, 16)


def nanoseconds(seconds: str) -> int:
    """From a decimal number of seconds, without the rounding that a float would bring."""
    whole, _, fraction = seconds.partition(".")
    return int(whole + fraction[:9].ljust(9, "0"))


def version_key(version: str) -> tuple[int, ...]:
    """For sorting. What follows the numbers, as in "5.10,-zstd" or "7.3.0-rc7", is left out."""
    return tuple(int(part) for part in re.split("[,-]", version)[0].split("."))


def series_of(version: str) -> str:
    """The series of "6.12.117" is "6.12"."""
    return ".".join(map(str, version_key(version)[:2]))
