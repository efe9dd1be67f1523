"""The terms that cases, results and baselines share. docs/rules.md explains each.

These spellings are stored in users' files, so they cannot change.
"""

from typing import Literal

# How a recording is laid out: what `perf record` writes by default, with `-o -` and with
# `--threads`.
Mode = Literal["file", "pipe", "dir"]
# How it reaches the reader. "stored" is pipe-mode data that is opened as a regular file.
Delivery = Literal["file", "pipe", "stored", "dir"]
Outcome = Literal[
    "complete", "partial", "wrong", "refused", "crashed", "hung", "erratic", "not-run"
]
# What a reader told its user: nothing, a warning of any kind, or a request to update.
Notice = Literal["none", "other", "update"]
# Where a file comes from: a case; the user's `diff --from`; a perf under test, during the run; a
# copy of such a recording for an older release; or a plain file with one new type from it. A
# scenario has a directory of files, which its setup makes.
Origin = Literal["case", "scenario", "own", "fresh", "converted", "new-type"]
FileClass = Literal["valid", "future", "malformed", "damaged"]

DELIVERIES: dict[Mode, tuple[Delivery, ...]] = {
    "file": ("file",),
    "pipe": ("pipe", "stored"),
    "dir": ("dir",),
}
# The outcomes of a reader that claimed success, which its samples then decide between.
RAN_TO_THE_END: tuple[Outcome, ...] = ("complete", "partial", "wrong")
# The cause of an erratic outcome that stands for no defect of perf: the model does not know.
NOT_MODELLED = "not-modelled"

# The command that a reader's column leads with. A model predicts `perf script`, and another
# parser has only the one command of its TOML file.
PERF_MAIN_COMMAND, PARSER_COMMAND = "script", "read"
# The cases that answer the first question, with a type of perf's own range and one of the kernel's.
UNKNOWN_USER_CASE, UNKNOWN_KERNEL_CASE = "unknown-user", "unknown-kernel"
# The command of the cell that says whether a perf wrote a sound recording, and that of the probe
# which asks what it does with the types that it wrote and no layout covers.
RECORD_COMMAND, NEW_TYPES_COMMAND = "record", "new-types"
# Among a cell's wrong fields, it stands for a line of perf script that is not as -F asks.
UNREADABLE = "unreadable line"
# These follow the content of a feature in such a file. perf passes over them, so they survive only
# if inject copies the feature, and not if it writes it anew.
SPARE_BYTES = "5a" * 8
# It ends the id of the case that holds a new type in the other byte order.
SWAPPED = "-swapped"
# What can be wrong there with a field. Each ends the name of a mismatch, after "is".
SWAP_FAULTS = ("not swapped", "swapped wrongly")
# The columns of the two readers that `perfcompat diff` compares.
ROLES = ("before", "after")


def mode_of(delivery: Delivery) -> Mode:
    return "pipe" if delivery == "stored" else delivery


def file_name(case_id: str, mode: Mode) -> str:
    return case_id + {"file": ".data", "pipe": ".pipe.data", "dir": ".dir"}[mode]


def cell_key(case_id: str, delivery: Delivery, command: str) -> str:
    """Names one of a reader's cells, as baselines and waivers spell it."""
    return f"{case_id} {delivery} {command}"
