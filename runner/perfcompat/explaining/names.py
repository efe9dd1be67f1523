"""Chooses where a Fix puts its output."""

import itertools
import os
import tempfile

from perfcompat.support.text import as_operand

LONGEST_STEM = 200


def free_name(path: str, suffix: str, extension: str = ".data") -> str:
    """A name that is not taken, in the current directory if that can be written to."""
    base = os.path.basename(os.path.abspath(path))
    stem = f"{base.removesuffix('.data')[:LONGEST_STEM]}.{suffix}"
    if not os.access(".", os.W_OK):
        stem = os.path.join(tempfile.gettempdir(), stem)
    numbered = (f"{stem}.{number}{extension}" for number in itertools.count(1))
    names = itertools.chain([stem + extension], numbered)
    return as_operand(next(name for name in names if not os.path.lexists(name)))
