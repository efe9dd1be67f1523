"""The valid files that the sweep starts from, as short texts."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from perfcompat import programs
from perfcompat.comparing.comparer import label_of
from perfcompat.corpus.cases import load_cases, select_cases
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.run.engine import Engine

# Further records of one type would only make every run slower.
RECORDS_OF_A_TYPE = 6
# These records make sense only if all of them are there.
KEPT_WHOLE = ("STAT", "STAT_ROUND", "EVENT_UPDATE", "CALLCHAIN_DEFERRED")


@dataclass(frozen=True)
class Text:
    """A recording in the text form."""

    # The case that it came from, and what has been done to it since.
    story: str
    lines: tuple[Line, ...]

    def __str__(self) -> str:
        return programs.text_form(self.lines)


def read_text(path: Path) -> Text:
    """Reads a text that the sweep has saved, whose first line is a comment with its story."""
    story, *lines = path.read_text(encoding="utf-8").splitlines()
    return Text(story.removeprefix("# "), tuple(map(json.loads, lines)))


def _shortened(lines: Sequence[Line]) -> tuple[Line, ...]:
    seen: Counter[tuple[str, object]] = Counter()
    kept = []
    for line in lines:
        key = (label_of(line), line.get("event"))
        seen[key] += 1
        if line["kind"] != "record" or key[0] in KEPT_WHOLE or seen[key] <= RECORDS_OF_A_TYPE:
            kept.append(line)
    return tuple(kept)


def valid_texts(engine: Engine, patterns: Sequence[str]) -> list[Text]:
    """One for each valid file of the cases that `patterns` select, or of all cases."""

    def text_of(file: CorpusFile) -> Text:
        return Text(f"{file.id} ({file.info.mode})", _shortened(programs.dump(file.path)))

    files = engine.prepare_all(select_cases(load_cases(), patterns))
    return engine.map("dumping", text_of, [file for file in files if file.info.class_ == "valid"])
