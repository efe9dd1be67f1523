"""The rules that every reader should follow. docs/judging.md says when each applies."""

from typing import Literal, get_args

Rule = Literal[
    "no-crash", "no-silent-loss", "reads-old", "skips-unknown", "says-update", "no-false-alarm"
]

# The order matters: it ranks the rules, with the worst to break first.
RULES: tuple[Rule, ...] = get_args(Rule)

# Each statement completes "A reader...".
STATEMENTS: dict[Rule, str] = {
    "no-crash": "never crashes, hangs or triggers a sanitizer report",
    "no-silent-loss": "warns or fails whenever samples or values are missing or wrong",
    "reads-old": "completely reads every valid file that uses nothing newer than the reader",
    "skips-unknown": "skips an unknown record or feature whose size is valid, and reads the rest",
    "says-update": "asks the user to update the tool when it skips or refuses something newer",
    "no-false-alarm": "prints no warning for a valid file that uses nothing newer than the reader",
}

# Each reason completes "..., because".
REASONS: dict[Rule, str] = {
    "no-crash": "recordings come from other machines, and are often truncated",
    "no-silent-loss": "a wrong profile looks just like a correct one",
    "reads-old": "backward compatibility is the one promise that perf makes about the format",
    "skips-unknown": "otherwise every new type breaks all the readers that are already installed",
    "says-update": 'a message such as "incompatible file format" suggests that the file is corrupt',
    "no-false-alarm": "false warnings teach people to ignore the real ones",
}

# A reader may break these on a file that its TOML file declares as unsupported (a gap), but only by
# refusing the file cleanly.
EXCUSABLE: tuple[Rule, ...] = ("reads-old", "skips-unknown", "says-update")
