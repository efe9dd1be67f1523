"""Finds where in a file the record is that a reader got wrong."""

from collections.abc import Mapping

from perfcompat import programs
from perfcompat.comparing.comparer import FlatLine, label_of
from perfcompat.comparing.tables import Unquoted, line_of
from perfcompat.corpus.files import CorpusFile
from perfcompat.truth.lines import comparable, is_sound
from perfcompat.truth.samples import IDENTITY, row_of


def offsets_of(file: CorpusFile, culprits: Mapping[str, FlatLine]) -> dict[str, int]:
    """A line that sums up several records, such as a total of counters, has no offset."""
    if not culprits or file.is_large:
        return {}
    dumped = comparable(programs.dump(file.path, "--offsets"))
    offsets = {}
    for wanted in set(culprits.values()):
        lines = [line for line in dumped if "at" in line and label_of(line) == wanted.label]
        if any(isinstance(value, Unquoted) for value in wanted.line.values()):
            lines = [
                line_of(IDENTITY, row_of(line, IDENTITY)) | {"at": line["at"]}
                for line in filter(is_sound, lines)
            ]
        closest = max(map(FlatLine, lines), key=wanted.agreement, default=None)
        if closest and (len(lines) == 1 or wanted.agreement(closest)):
            offsets[wanted] = closest.line["at"]
    return {name: offsets[wanted] for name, wanted in culprits.items() if wanted in offsets}
