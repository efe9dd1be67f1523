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
# The group of the files that a perf under test recorded during the run.
FRESH_GROUP = "Fresh recordings"
# The group of their copies for the releases that cannot read them as they are.
CONVERTED_GROUP = "Converted recordings"
# The group of the plain files that each hold a type which a perf under test wrote and no layout
# covers, and the probe that asks what that perf itself does with such types.
NEW_TYPES_GROUP, NEW_TYPES_COMMAND = "New types of the recordings", "new-types"
# The files of these groups differ from run to run.
RECORDED_GROUPS = (FRESH_GROUP, CONVERTED_GROUP, NEW_TYPES_GROUP)
# These follow the content of a feature in such a file. perf passes over them, so they survive only
# if inject copies the feature, and not if it writes it anew.
SPARE_BYTES = "5a" * 8
# The group of the user's own recordings, from `perfcompat diff --from`.
OWN_GROUP = "Your recordings"
# The columns of the two readers that `perfcompat diff` compares.
ROLES = ("before", "after")


def mode_of(delivery: Delivery) -> Mode:
    return "pipe" if delivery == "stored" else delivery


def file_name(case_id: str, mode: Mode) -> str:
    return case_id + {"file": ".data", "pipe": ".pipe.data", "dir": ".dir"}[mode]


def row_key(case_id: str, delivery: str) -> str:
    """Names a row of the matrix, which has a cell for each reader and command."""
    return f"{case_id} {delivery}"


def cell_key(case_id: str, delivery: Delivery, command: str) -> str:
    """Names one of a reader's cells, as baselines and waivers spell it."""
    return f"{row_key(case_id, delivery)} {command}"


def row_of(key: str) -> str:
    """The row key that a cell key starts with."""
    return key.rpartition(" ")[0]
