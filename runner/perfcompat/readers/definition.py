"""A reader's TOML file, as dataclasses that validate themselves.

The readers that ship with perfcompat are in matrix/readers/, and users write their own. The comment
above each field becomes the description of that key in docs/keys.md.
"""

import re
import shlex
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from perfcompat.corpus.cases import matches
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.sources import DEFAULT_SOURCE, SOURCES
from perfcompat.readers.sources.source import Source
from perfcompat.results.terms import Delivery
from perfcompat.support.locations import MATRIX, SHIPPED_READERS
from perfcompat.support.process import Limits
from perfcompat.support.schema import SchemaError, Variants, check_pattern, load

PLACEHOLDER = re.compile(r"\$(READER|FILE|OUT|SYMFS|ELF|HERE)\b")
GIT_PREFIX = "git:"
SAMPLE_GROUPS = ("tid", "time", "seconds", "ip", "function", "count")


@dataclass(frozen=True)
class Samples:
    """The [samples] table: where to find the samples in a parser's output."""

    # Where the parser prints its samples: `"stdout"`, `"stderr"`, or `"file"` for `$OUT`.
    from_: Literal["stdout", "stderr", "file"] = field(default="stdout", metadata={"key": "from"})
    # A regular expression with one group, which matches a number of samples. All the numbers found
    # are added up.
    count: str = ""
    # A regular expression that matches each sample. Its named groups are checked: `tid`, `time`
    # (nanoseconds), `seconds`, `ip` (hexadecimal) and `function`. Add a group `count` if one line
    # stands for several samples.
    each: str = ""
    # Added to each `ip`, for a parser that prints offsets. The profiled program is loaded at
    # 0x400000.
    ip_base: int = 0
    # `"first"` if the parser reports only the samples of a file's first event.
    events: Literal["all", "first"] = "all"

    @property
    def pattern(self) -> str:
        return self.count or self.each

    def __post_init__(self) -> None:
        if bool(self.count) == bool(self.each):
            raise SchemaError(
                "count", "expected a regular expression in exactly one of 'count' and 'each'"
            )
        if self.count and check_pattern("count", self.count).groups != 1:
            raise SchemaError(
                "count", r"expected one group around the number, as in 'samples: (\d+)'"
            )
        for group in check_pattern("each", self.each).groupindex:
            if group not in SAMPLE_GROUPS:
                raise SchemaError(
                    "each", f"expected groups named {', '.join(SAMPLE_GROUPS)}; got '{group}'"
                )


@dataclass(frozen=True)
class MessagePatterns:
    """The [lines] table: regular expressions that classify a reader's standard error."""

    # Lines that ask the user to update the tool.
    update: tuple[str, ...] = (r"(?i)\b(please|consider|try) (consider )?up(dat|grad)(e|ing)\b",)
    # Lines that say nothing about the file, and are ignored.
    noise: tuple[str, ...] = ()
    # Lines that show a failed run to be a crash and not a refusal, such as a panic message.
    crash: tuple[str, ...] = ()
    # Lines of standard output that count as warnings too.
    stdout: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Compiling them now reports a bad pattern while the file is being loaded.
        _ = self._patterns

    @cached_property
    def _patterns(self) -> dict[str, list[re.Pattern[str]]]:
        return {
            key: [check_pattern(f"{key}[{i}]", p) for i, p in enumerate(getattr(self, key), 1)]
            for key in ("update", "noise", "crash", "stdout")
        }

    def is_a(self, key: str, line: str) -> bool:
        return any(pattern.search(line) for pattern in self._patterns[key])

    def notices(self, stdout: str, stderr: str) -> list[str]:
        """The lines that count as warnings about the file."""
        lines = [
            line for line in stderr.split("\n") if line.strip() and not self.is_a("noise", line)
        ]
        if self.stdout:
            lines += [line for line in stdout.split("\n") if self.is_a("stdout", line)]
        return lines


@dataclass(frozen=True)
class Gap:
    """Something that a reader declares unsupported. A match in any one of the lists is enough."""

    # A sentence that says what is not supported.
    reason: str
    # Globs that match case ids.
    cases: tuple[str, ...] = ()
    # Names from [the format's history](history.md), such as `record-compressed`. The gap covers
    # every file that uses one, including real recordings. `perfcompat check --json` lists those of
    # a file as `file.rows`.
    rows: tuple[str, ...] = ()
    # Ways in which a recording reaches the reader: `"file"`, `"pipe"`, `"dir"`, or `"stored"` for
    # pipe data saved in a file.
    deliveries: tuple[Delivery, ...] = ()

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SchemaError("reason", "expected a sentence that says what is unsupported")
        if not (self.cases or self.rows or self.deliveries):
            raise SchemaError("cases", "expected at least one of 'cases', 'rows' and 'deliveries'")

    def covers(self, file: CorpusFile, delivery: Delivery) -> bool:
        uses_a_row = not set(self.rows).isdisjoint(file.history_rows)
        return uses_a_row or matches(file.id, self.cases) or delivery in self.deliveries


@dataclass(frozen=True)
class Definition:
    # The reader's name in results.
    name: str
    # `"perf"` for a build of perf, which needs `program` or `[fetch]` but no `command`.
    kind: Literal["parser", "perf"] = "parser"
    # For a shipped reader, the description that `perfcompat readers` prints.
    about: str = ""
    # The perf binary, or the program that `$READER` stands for. This is a path, a name on PATH, or
    # a commit to build, such as `git:../linux@v6.16`.
    program: str = ""
    # Variables for make when `program` is a commit, such as `EXTRA_CFLAGS=-fsanitize=undefined`.
    build_flags: str = ""
    # If true, a shipped reader is fetched and run only when you name it.
    optional: bool = False
    # How to run a parser: a list of words, or one string that is split into words. No shell runs
    # it. A relative program or script, such as `tools/dump.py`, is found from the TOML file's
    # directory.
    command: tuple[str, ...] | str = ()
    # The argument that replaces `$FILE` to make the parser read standard input, such as `"-"`.
    # Without it, the parser gets pipe data only saved in a file.
    stdin: str = ""
    # The parser's version, as shown in results.
    version: str = ""
    # The newest perf release whose files it claims to read, such as `"6.12"`. This selects the
    # rules that apply, and the model of a perf with backports. The default is a perf's own version,
    # or for a parser the newest known release.
    reads: str = ""
    # A table of environment variables to set. Only `$HERE` is expanded in the values. Results never
    # store the values.
    env: dict[str, str] = field(default_factory=dict, hash=False)
    # `"samples"` means that `[samples]` finds the samples in the parser's own output. `"dump"`
    # means that the parser prints the text form on standard output.
    output: Literal["samples", "dump"] = "samples"
    # How to find the samples in a parser's output.
    samples: Samples | None = None
    # How to classify a parser's messages.
    lines: MessagePatterns = field(default_factory=MessagePatterns)
    # The limits on each run.
    limits: Limits = field(default_factory=Limits)
    # What the reader does not support.
    gap: tuple[Gap, ...] = ()
    # Where to download the program, in place of `program`.
    fetch: Source | None = field(
        default=None, metadata={"variants": Variants("source", SOURCES, DEFAULT_SOURCE)}
    )

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.+-]*", self.name, re.ASCII):
            raise SchemaError("name", "expected ASCII letters, digits, '.', '+', '_' and '-'")
        if self.reads and not re.fullmatch(r"\d+\.\d+(\.\d+)?", self.reads, re.ASCII):
            raise SchemaError("reads", 'expected a perf release such as "6.12"')
        if not (
            0 < self.limits.seconds < 1e9
            and self.limits.output_mb > 0
            and self.limits.memory_mb >= 0
        ):
            raise SchemaError("limits", "expected positive numbers (memory_mb may also be 0)")
        self._check_environment()
        if self.build_flags and not self.program.startswith(GIT_PREFIX):
            raise SchemaError(
                "build_flags", 'applies only if program is a commit, such as "git:HEAD"'
            )
        if self.kind == "parser":
            self._check_parser()
        elif self.output == "dump":
            raise SchemaError("output", '"dump" is for parsers; remove it, since kind is "perf"')
        elif not (self.program or self.fetch):
            raise SchemaError("program", "missing; expected the path of a perf binary")

    def _check_environment(self) -> None:
        for name, value in self.env.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                raise SchemaError(f"env.{name}", "expected a name of letters, digits and '_'")
            if "\0" in value:
                raise SchemaError(f"env.{name}", "expected a value without a NUL character")
            if others := [used for used in PLACEHOLDER.findall(value) if used != "HERE"]:
                raise SchemaError(f"env.{name}", f"only $HERE is replaced here, not ${others[0]}")

    def _check_parser(self) -> None:
        if not self.words:
            raise SchemaError("command", 'missing; expected a list such as ["mytool", "$FILE"]')
        used = {name for word in self.words for name in PLACEHOLDER.findall(word)}
        if "FILE" not in used:
            raise SchemaError("command", "expected $FILE where the recording's path goes")
        if "READER" in used and not (self.program or self.fetch):
            raise SchemaError("program", "missing; expected the program that $READER stands for")
        if self.output == "dump" and self.samples:
            raise SchemaError("samples", 'remove this table; it is not used with output = "dump"')
        if self.output != "dump" and not self.samples:
            raise SchemaError(
                "samples", "missing; expected a table with 'count' or 'each', or output = \"dump\""
            )
        if self.samples and self.samples.from_ == "file" and "OUT" not in used:
            raise SchemaError("command", 'expected $OUT, since samples.from is "file"')

    @property
    def is_default_perf(self) -> bool:
        """Whether this perf is fetched and run by default. An emulated perf never is."""
        if self.optional or not self.fetch:
            return False
        return self.kind == "perf" and not self.fetch.needs_emulator

    @property
    def is_default_parser(self) -> bool:
        """Whether --parsers includes this reader."""
        return self.kind == "parser" and not self.optional

    @property
    def words(self) -> tuple[str, ...]:
        if not isinstance(self.command, str):
            return self.command
        try:
            return tuple(shlex.split(self.command))
        except ValueError as error:
            raise SchemaError("command", f"cannot be split into words ({error})") from error


def load_definition(path: Path) -> Definition:
    return load(Definition, path)


@cache
def shipped_definitions() -> tuple[Definition, ...]:
    return tuple(map(load_definition, sorted(SHIPPED_READERS.glob("*.toml"))))


def perf_message_patterns() -> MessagePatterns:
    return load(MessagePatterns, MATRIX / "perf-lines.toml")
