"""How `perfcompat diff` speaks of the readers of a fresh recording."""

import re
from collections.abc import Iterable

from perfcompat.judging.change_kinds import SELF
from perfcompat.support.text import listed, version_key

ROLE_NAMES = {SELF: "this build", "after": "this build", "before": "the old build"}


def reader_names(columns: Iterable[str]) -> str:
    """As in "the old build and perf 7.2 and 7.3"."""
    columns = list(dict.fromkeys(columns))
    releases = [name for name in columns if re.fullmatch(r"perf-\d+\.\d+", name)]
    series = sorted((name.removeprefix("perf-") for name in releases), key=version_key)
    others = dict.fromkeys(ROLE_NAMES.get(name, name) for name in columns if name not in releases)
    return listed([*others, *(f"perf {name}" for name in series[:1]), *series[1:]])
