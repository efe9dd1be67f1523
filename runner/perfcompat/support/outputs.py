"""Keeps a command from writing over what it reads, or one of its outputs over another."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from perfcompat.support.errors import PerfcompatError
from perfcompat.support.inputs import STANDARD_INPUT


class OverwriteError(PerfcompatError):
    """Nothing may be written, not even the report of this error."""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def is_same_file(one: Path, other: Path) -> bool:
    """Neither need exist. A device such as /dev/null is no file that could be replaced."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other) and (one.is_file() or one.is_dir())
    return _real(one) == _real(other)


def _would_change(output: Path, source: Path) -> bool:
    if is_same_file(output, source) or _real(output) in _real(source).parents:
        return True
    if not os.path.isfile(source / "data"):
        return False
    # perf takes every entry with such a name for a part of a directory recording.
    if _real(source) in _real(output).parents:
        top = _real(output).relative_to(_real(source)).parts[0]
        if top.startswith(("data", "kcore_dir")):
            return True
    return any(is_same_file(output, part) for part in source.glob("data*"))


def spare_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises if an output would overwrite an input. An output directory includes its contents."""
    outputs, inputs = list(outputs), list(inputs)
    if Path(STANDARD_INPUT) in inputs:
        # The shell may have opened one of the outputs for it.
        inputs.append(Path("/dev/stdin"))
    for source, output in itertools.product(inputs, outputs):
        if _would_change(output, source):
            raise OverwriteError(
                f"writing {output} would change the input {source}; choose another name"
            )
    for one, other in itertools.combinations(outputs, 2):
        if is_same_file(one, other):
            raise OverwriteError(f"two outputs would be written to {one}; choose another name")
