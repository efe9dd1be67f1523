"""Who meets a fault, and what it does to them. Every list of faults goes by these two."""

from typing import Literal

Reach = Literal[
    "unrated", "everyday", "exchange", "rare", "foreign", "future", "damaged", "contrived"
]
Harm = Literal["silent", "crash", "refusal", "noise"]

# In both tables the worst comes first. A fault that nobody has looked into may be the worst of all.
MET_BY: dict[Reach, str] = {
    "unrated": "not known yet, since no erratum explains it",
    "everyday": "ordinary commands of one perf on one machine",
    "exchange": "a real recording from another release",
    "rare": "uncommon commands, hardware or combinations of options",
    "foreign": "a real recording from another byte order or architecture",
    "future": "what a later perf may write",
    "damaged": "a cut or spoiled file",
    "contrived": "a file that no known writer makes",
}
HARMS: dict[Harm, str] = {
    "silent": "wrong or missing data, with no message",
    "crash": "a crash or a hang",
    "refusal": "an error in place of the answer",
    "noise": "the right answer, with a false warning or without a due one",
}
