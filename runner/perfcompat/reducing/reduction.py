"""The search for a small recording on which the readers behave as they did on the input.

Each candidate is a text that is assembled, damaged as the input was, and given to the readers.
"""

import shutil
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.programs import Line, RefusedError, Report
from perfcompat.reducing import privacy, thinning
from perfcompat.reducing.damage import Damage, damages_for, with_damage
from perfcompat.reducing.failure import Behaviour
from perfcompat.reducing.shrink import fewest, shrink
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import listed

# After this long, the search stops with the smallest file found so far.
SEARCH_SECONDS = 300
LARGEST_TEXT = 8 << 20
# The samples keep these fields. Without them, a plain `perf script` would refuse the file.
USUAL_FIELDS = {"ip", "tid", "time", "period"}
PAGE_SIZE = 4096
# The attrs of any candidate end before this.
FAR_OFFSET = 1 << 20


class PrivateValueError(RefusedError):
    """The failure goes away unless some private fields keep their values."""

    def __init__(self, fields: Sequence[str]) -> None:
        super().__init__(listed(fields))
        self.fields = fields


@dataclass(frozen=True)
class Reduced:
    lines: list[Line]
    damage: Damage
    # The file that the generator makes from the lines and the damage.
    file: CorpusFile
    # The private fields that have kept their values.
    kept: list[str]


class Reduction:
    def __init__(
        self,
        engine: Engine,
        file: Report,
        behaviours: Sequence[Behaviour],
        on_trial: Callable[[], None],
    ) -> None:
        """`file` is the checker's report of the input."""
        self._engine, self._input, self._behaviours = engine, file, behaviours
        self._on_trial = on_trial
        self._usual_fields = USUAL_FIELDS & {name for e in file["events"] for name in e["fields"]}
        self._needs_sample = any(each.cell.expected for each in behaviours) and file["samples"]
        self._text, self._candidate = engine.work / "candidate.jsonl", engine.work / "candidate"
        self._damage = Damage()
        # A candidate with a flaw of its own could fail in the same way for another reason.
        self._flaws: set[str] | None = {flaw["cause"] for flaw in file["flaws"]}
        self._deadline = time.monotonic() + SEARCH_SECONDS

    def _assemble(self) -> int:
        shutil.rmtree(self._candidate, ignore_errors=True)
        self._candidate.unlink(missing_ok=True)
        programs.generate("--assemble", self._text, *self._damage.arguments, "-o", self._candidate)
        return self._candidate.stat().st_size

    def _write(self, lines: Sequence[Line]) -> list[Line]:
        """Returns the lines as they were assembled."""
        header, *rest = lines

        def size_with(**changes: int) -> int:
            self._text.write_text(programs.text_form([header | changes, *rest]), encoding="utf-8")
            return self._assemble()

        size = size_with()
        if not self._damage.ends_at_page:
            return list(lines)
        data_size = size_with(data_offset=FAR_OFFSET) - FAR_OFFSET
        data_offset = size + -size % PAGE_SIZE - data_size
        size_with(data_offset=data_offset)
        return [header | {"data_offset": data_offset}, *rest]

    def _judge(self, write: Callable[[], object]) -> CorpusFile | None:
        self._on_trial()
        try:
            write()
            file = from_recording(self._candidate, self._engine.work)
        except PerfcompatError:
            # For example, the text has lost an attr which a later line needs.
            return None
        if self._flaws is not None and not _causes(file) <= self._flaws:
            return None
        # Without a sample, every reader gets all of them right.
        if self._needs_sample and not file.info.samples:
            return None
        if not self._usual_fields <= set(file.info.traits["sample fields"].split()):
            return None
        is_alike = all(
            each.is_shown_by(each.again(self._engine, file)) for each in self._behaviours
        )
        return file if is_alike else None

    def _shows(self, lines: Sequence[Line]) -> CorpusFile | None:
        has_header = lines and lines[0]["kind"] == "header"
        return self._judge(lambda: self._write(lines)) if has_header else None

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _search_pieces(self, dump: thinning.DumpIndex) -> list[Line]:
        def write(pieces: Sequence[thinning.Span]) -> None:
            dump.write_with(pieces, self._text)
            self._assemble()

        def shows(pieces: Sequence[thinning.Span]) -> bool:
            return self._has_time() and bool(self._judge(lambda: write(pieces)))

        # The whole dump is slowest, so it is tried last. If even that passes, no search helps.
        half = len(dump.pieces) // 2
        if start := next(filter(shows, [dump.pieces[:half], dump.pieces[half:], dump.pieces]), []):
            pieces = fewest(start, shows)
            if dump.size_with(pieces) <= LARGEST_TEXT:
                return dump.lines_with(pieces)
        raise RefusedError(
            "no small selection of the input's records reproduces the failure. It may depend on "
            "the size of the file, or on exactly how its bytes are laid out"
        )

    def thin(self, dump: thinning.DumpIndex) -> list[Line]:
        """Finds lines that fit in memory and reproduce the failure, and the damage they need."""
        typical, flaws = dump.lines_with([]), self._flaws
        for damage in damages_for(self._input):
            self._damage, self._flaws = damage, flaws if damage == Damage() else None
            lines = with_damage(typical, damage)
            if file := self._shows(lines):
                self._flaws = _causes(file)
                return lines
        self._damage, self._flaws = Damage(), flaws
        return self._search_pieces(dump)

    def _shrink(self, lines: Sequence[Line]) -> list[Line]:
        return shrink(lines, lambda fewer: self._has_time() and bool(self._shows(fewer)))

    def _replaced(self, lines: Sequence[Line], kept: Collection[str]) -> list[Line]:
        """The lines with their private values replaced, or no lines if the failure goes away."""
        for zeroes_bytes in (True, False):
            replaced = privacy.without_private_values(lines, kept, zeroes_bytes=zeroes_bytes)
            if self._shows(replaced):
                return replaced
        return []

    def _confirmed(self, lines: Sequence[Line]) -> CorpusFile:
        if file := self._shows(lines):
            return file
        raise RefusedError("the reader does not fail in the same way on every run")

    def finish(self, lines: Sequence[Line], allowed: Collection[str]) -> Reduced:
        """Shrinks the lines. An `allowed` private field is kept only if the failure needs it."""
        first = self._confirmed(lines)
        self._behaviours = [
            each.with_nothing_beyond(each.again(self._engine, first)) for each in self._behaviours
        ]
        needed: list[str] = []
        if replaced := self._replaced(lines, needed):
            replaced = self._shrink(replaced)
        else:
            # Most of the values that cannot be replaced go away with the lines that hold them.
            lines = self._shrink(lines)
            # The search leaves out earlier items first, and so ends with allowed ones if it can.
            private = sorted(privacy.private_fields(lines), key=lambda name: name in allowed)
            needed = fewest(private, lambda kept: bool(self._replaced(lines, kept)))
            replaced = self._replaced(lines, needed)
        file = self._confirmed(replaced)
        if not set(needed) <= set(allowed):
            raise PrivateValueError(needed)
        return Reduced(self._write(replaced), self._damage, file, needed)


def _causes(file: CorpusFile) -> set[str]:
    return {flaw.partition(":")[0] for flaw in file.info.flaws}
