"""The rules that a reader is held to. docs/rules.md says when each applies."""

from typing import Literal, get_args

Rule = Literal[
    "no-crash", "no-silent-loss", "reads-old", "skips-unknown", "says-update", "no-false-alarm"
]

# The order matters: it ranks the rules, with the worst to break first.
RULES: tuple[Rule, ...] = get_args(Rule)

STATEMENTS: dict[Rule, str] = {
    "no-crash": "never crashes, hangs or prints a sanitizer report",
    "no-silent-loss": "never claims success with samples or values missing or wrong and no notice",
    "reads-old": "reads, whole, every valid file no newer than itself",
    "skips-unknown": "steps over a well-framed record or feature that it does not know",
    "says-update": "asks the user to update when it skips or refuses something newer",
    "no-false-alarm": "prints no warning on a valid file no newer than itself",
}

REASONS: dict[Rule, str] = {
    "no-crash": "recordings come from other machines, and often arrive cut",
    "no-silent-loss": "a wrong profile looks just like a right one",
    "reads-old": "that is the one promise that perf makes",
    "skips-unknown": "otherwise each new type strands every installed reader",
    "says-update": '"incompatible file format" sends people looking for damage',
    "no-false-alarm": "people learn to ignore warnings",
}

# A gap that a reader's TOML file declares excuses these, but only if the reader refused cleanly.
EXCUSABLE: tuple[Rule, ...] = ("reads-old", "skips-unknown", "says-update")
