"""Text from files and readers, made safe to show, and small helpers for wording."""

import os
import shlex
from collections.abc import Iterable


def _escape(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:  # how Python carries a byte that is not UTF-8
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else character.encode("unicode_escape").decode()


def printable(text: str, keep: str = "\n") -> str:
    """Spells out whatever could steer a terminal or is not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else _escape(c) for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def one_line(text: str) -> str:
    return printable(text, keep="")


def quote(word: str | os.PathLike[str]) -> str:
    """A shell word that is also safe to print."""
    text = os.fspath(word)
    if text.isprintable():
        return shlex.quote(text)
    plain = (
        chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\x{b:02x}" for b in os.fsencode(text)
    )
    return "$'" + "".join(plain) + "'"


def as_operand(path: str | os.PathLike[str]) -> str:
    """A path that no program will take for an option."""
    text = os.fspath(path)
    return f"./{text}" if text.startswith("-") and text != "-" else text


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def hexadecimal(text: str) -> int:
    return int(text, 16)


def nanoseconds(seconds: str) -> int:
    """From a decimal number of seconds, without the rounding that a float would bring."""
    whole, _, fraction = seconds.partition(".")
    return int(whole + fraction[:9].ljust(9, "0"))


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(",", maxsplit=1)[0].split("."))


def series_of(version: str) -> str:
    return ".".join(map(str, version_key(version)[:2]))
