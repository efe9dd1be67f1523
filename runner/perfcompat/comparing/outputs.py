"""Compares a command's output, in any format, with the right answer or another build's output.

Nothing here depends on the command. A "value" is a number, or a word that also occurs as a name in
the command's input, such as a comm or a symbol.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

from perfcompat.comparing.comparer import Comparison
from perfcompat.support.files import short_digest

# Shorter words turn up in any file by chance, so they do not count as names.
LEAST_LETTERS = 4
LONGEST_VALUE = 100
# A number, which may be hexadecimal or be followed by its unit, or else a word.
_TOKEN = re.compile(
    r"(?:0x)?(?P<hex>(?=[a-f]*\d)[\da-f]+)\b(?!\.\d)|(?P<decimal>\d+(?:\.\d+)?)|\w+"
)
_PADDING = re.compile(r"^0+(?=\w)|\.0*$|(?<=\.)(\d*?)0+$")
_RULE = re.compile(r"([^\w\s\0])\1+")
# The placeholder that replaces each value, leaving only the layout of a line.
_VALUE = "\0"
# The stored form: two digests, the values, a semicolon and the words. main*3 means main 3 times.
_THEN_WORDS, _COUNTED = ";", r"(\S+?)(?:\*(\d{1,9}))?(?!\S)"
PRINTED_PATTERN = re.compile(r"\s*\w+\s+\w+\s[\w.*\s]*;.*", re.DOTALL)


def contrasted(one: object, other: object) -> tuple[str, str]:
    """Formats two values. Long ones are cut down to the part where they begin to differ."""
    texts = ["nothing" if value is None else str(value) or '""' for value in (one, other)]
    if max(map(len, texts)) > LONGEST_VALUE:
        pairs = enumerate(zip(*texts, strict=False))
        same = next((i for i, (a, b) in pairs if a != b), min(map(len, texts)))
        start = max(0, same - LONGEST_VALUE // 4)
        end = start + LONGEST_VALUE
        texts = [f"{'...' if start else ''}{t[start:end]}{'...' if t[end:] else ''}" for t in texts]
    return texts[0], texts[1]


def lines_of(text: str) -> list[str]:
    """Releases pad their columns differently, so a run of white space counts as one space."""
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def compare_outputs(name: str, wanted: Sequence[str], seen: Sequence[str]) -> Comparison:
    """Here `right` and `expected` count lines. The first difference is reported under `name`."""
    found = Comparison(right=len(wanted), expected=len(wanted))
    if wanted == seen:
        return found
    steps = SequenceMatcher(None, wanted, seen).get_opcodes()
    found.right = sum(end - start for step, start, end, _, _ in steps if step == "equal")
    _, start, end, seen_start, seen_end = next(step for step in steps if step[0] != "equal")
    due = repr(wanted[start]) if start < end else None
    came = repr(seen[seen_start]) if seen_start < seen_end else None
    text = "line {}: expected {}, got {}".format(start + 1, *contrasted(due, came))
    found.add_mismatch(name, text, None, is_wrong=found.right < len(seen))
    found.has_lost_values = found.right < found.expected
    return found


def names_in(contents: Iterable[bytes]) -> frozenset[str]:
    """The words of the strings in binary files, and all the words of text files."""
    strings = (
        string
        for content in contents
        for string in (
            re.findall(rb"(?<![!-~])[!-~]++(?=\0)", content) if b"\0" in content else [content]
        )
    )
    words = re.findall(rb"\w{%d,}" % LEAST_LETTERS, b" ".join(strings))
    return frozenset(word.decode() for word in words)


def _other_spellings(number: str) -> list[str]:
    spellings = []
    with suppress(ValueError):
        spellings.append(str(int(number, 16)))
        spellings.append(f"{int(number):x}")
    return spellings


def _spelled(counts: Counter[str]) -> list[str]:
    return [f"{token}*{times}" if times > 1 else token for token, times in counts.items()]


def _counted(text: str) -> Counter[str]:
    return Counter({token: int(times or 1) for token, times in re.findall(_COUNTED, text)})


@dataclass(frozen=True)
class Printed:
    """What results and baselines keep of an output, to compare another build's output with."""

    # Two digests: of the distinct lines with their values removed, and of the whole output.
    layout: str
    whole: str
    values: Counter[str]
    # perf's own words and marks on the lines that have a value, such as "ms" or a task's state.
    words: Counter[str]

    @classmethod
    def of(cls, lines: Sequence[str], names: Container[str]) -> Self:
        values: list[str] = []

        def take(token: re.Match[str]) -> str:
            number = token["hex"] or token["decimal"]
            if not number and token[0] not in names:
                return token[0]
            # Padding with zeros does not change a number.
            values.append(_PADDING.sub(r"\1", number) if number else token[0])
            return _VALUE

        # Shorten runs such as "-----", whose length depends on the widest value in the column.
        forms = [_RULE.sub(r"\1", _TOKEN.sub(take, line)) for line in lines]
        beside = " ".join(form.replace(_VALUE, " ") for form in forms if _VALUE in form)
        words = re.findall(r"\w+|[!-~]", beside)
        digests = short_digest(repr(sorted(set(forms)))), short_digest(repr((forms, values)))
        return cls(*digests, Counter(values), Counter(words))

    @classmethod
    def parse(cls, text: str) -> Self:
        layout, whole, rest = text.split(maxsplit=2)
        values, _, words = rest.partition(_THEN_WORDS)
        return cls(layout, whole, _counted(values), _counted(words))

    def __str__(self) -> str:
        counts = [*_spelled(self.values), _THEN_WORDS, *_spelled(self.words)]
        return " ".join([self.layout, self.whole, *counts])

    def lost_in(self, later: "Printed") -> list[str]:
        """Returns the values and words that `later` no longer prints, longest first.

        A number that only changed between decimal and hexadecimal is not lost. Nor is a word, if
        `later` has a new word that may have replaced it.
        """
        added = later.values - self.values
        lost = [
            value
            for value, times in (self.values - later.values).items()
            if sum(added[other] for other in _other_spellings(value)) < times
        ]
        if not lost and later.words.keys() <= self.words.keys():
            lost = list(self.words - later.words)
        return sorted(lost, key=len, reverse=True)
