"""The terms that cases, results and baselines share. docs/glossary.md explains them.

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
# How messages name each delivery, after "a".
DELIVERY_NAMES: dict[Delivery, str] = {
    "file": "file",
    "pipe": "pipe",
    "stored": "saved pipe",
    "dir": "directory",
}
# The outcomes of a reader that reported success. Its output decides which of them applies.
RAN_TO_THE_END: tuple[Outcome, ...] = ("complete", "partial", "wrong")
# An erratic outcome with this cause is no fault of perf: the model just cannot predict the result.
NOT_MODELLED = "not-modelled"

# Each reader's main command. A model predicts `perf script`, and another
# parser has only the one command of its TOML file.
PERF_MAIN_COMMAND, PARSER_COMMAND = "script", "read"
# The cases with an unknown record type: one in perf's own range, and one in the kernel's.
UNKNOWN_USER_CASE, UNKNOWN_KERNEL_CASE = "unknown-user", "unknown-kernel"
# The first command checks whether a perf wrote a valid recording. The second checks how that perf
# handles the new types in its recording, for which perfcompat has no layout yet.
RECORD_COMMAND, NEW_TYPES_COMMAND = "record", "new-types"
# Listed among a cell's wrong fields if a line of perf script does not match the -F option.
UNREADABLE = "unreadable line"
# These bytes are appended to a new feature in its test file. perf ignores them, so they survive
# only if perf inject copies the feature instead of writing it again.
SPARE_BYTES = "5a" * 8
# The suffix of the id of the case that has a new type in the other byte order.
SWAPPED = "-swapped"
# What can be wrong with a field in that case. A mismatch is named as in "FIELD is not swapped".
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
