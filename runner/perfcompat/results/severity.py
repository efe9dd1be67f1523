"""What triggers a fault (its reach) and what it does (its harm). Faults are ranked by these."""

from typing import Literal

Reach = Literal[
    "unrated", "everyday", "exchange", "rare", "foreign", "future", "damaged", "contrived"
]
Harm = Literal["silent", "crash", "refusal", "noise"]

# In both tables the worst comes first. A fault that nobody has looked into may be the worst of all.
MET_BY: dict[Reach, str] = {
    "unrated": "not known yet, since no erratum explains the fault",
    "everyday": "ordinary commands, with one perf on one machine",
    "exchange": "a real recording from another perf release",
    "rare": "uncommon commands, hardware or combinations of options",
    "foreign": "a real recording from another byte order or architecture",
    "future": "a file that a future perf may write",
    "damaged": "a truncated or corrupt file",
    "contrived": "a file that no known tool writes",
}
HARMS: dict[Harm, str] = {
    "silent": "wrong or missing data, with no warning",
    "crash": "a crash or a hang",
    "refusal": "an error instead of the result",
    "noise": "the right result, but with a false warning or without a necessary one",
}

_SHORT_HARMS: dict[Harm, str] = {
    "silent": "silently wrong or incomplete",
    "crash": "crashes or hangs",
    "refusal": "fails",
    "noise": "wrong or missing warning",
}
_SHORT_REACHES: dict[Reach, str] = {
    "unrated": "for a reason that no erratum explains",
    "everyday": "in everyday use",
    "exchange": "on another release's files",
    "rare": "in uncommon use",
    "foreign": "on another architecture's files",
    "future": "on a future perf's files",
    "damaged": "on damaged files",
    "contrived": "on contrived files",
}


def in_short(reach: Reach, harm: Harm) -> str:
    """As in "crashes or hangs, on damaged files"."""
    return f"{_SHORT_HARMS[harm]}, {_SHORT_REACHES[reach]}"
