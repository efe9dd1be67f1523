"""Removes details of this machine from results, before they are saved or put on a page.

Results get attached to mail and kept by CI. The terminal still shows the values of a run.
"""

import hmac
import os
import re
import socket
import tempfile
from dataclasses import replace
from pathlib import Path

from perfcompat.results.matrix import Cell, FileInfo, Results
from perfcompat.support.locations import ROOT, boot_id, cache_home
from perfcompat.support.schema import save_json

NOT_SAVED = "the values are not saved"
_DIGEST_MARK = "hidden-"
# The traits that depend only on perf and its options. Any other trait may describe the machine.
_PUBLIC_TRAIT = re.compile(
    r"attr|(features|records|sample fields|compression|end marker)$|choice of (added|kernel)"
    r"|size of record type"
    r"|(VERSION|EVENT_DESC|GROUP_DESC|COMPRESSED|SAMPLE_TIME|STAT_CONFIG)\.|.*\.(misc|sample_id)$"
)
# The flaws whose values are those of perfcompat's own workload and command line.
_PUBLIC_FLAW = re.compile(r".* (the workload|the command line)$")
_COUNT_OF_LINES = re.compile(r"(wanted|expected) \d+ lines?, (saw|got) \d+")
_CONTENT = re.compile(r'(?:(?<="rest": ")|(?<="value": ")|(?<="value": "0x))[0-9a-f]+(?=")')
_ANY_PATH = re.compile(r"(?<![\w$.\]])/[^\s'\":,]+")


def is_public_trait(name: str, value: str) -> bool:
    return value == "present" or bool(_PUBLIC_TRAIT.match(name))


def saved_trait(name: str, value: str) -> str:
    """A private value becomes a digest, which still shows whether two values are equal.

    Such traits are compared only within one boot. So the digest is keyed with the boot id, which
    keeps anyone else from finding a value, such as the host name, by guessing.
    """
    if is_public_trait(name, value) or value.startswith(_DIGEST_MARK):
        return value
    return _DIGEST_MARK + hmac.digest(boot_id(), os.fsencode(value), "sha256").hex()[:12]


class _Scrubber:
    def __init__(self) -> None:
        places = (Path.home(), Path.cwd(), tempfile.gettempdir(), cache_home(), ROOT)
        # A file right in /tmp, such as perf's own /tmp/perf-PID.map, reveals nothing.
        roots = sorted({str(place) for place in places} - {"/", "/tmp"}, key=len, reverse=True)
        part = r"/[^\s/'\"]+"
        self._directories = re.compile(
            rf"(?<![\w$.])(?:{'|'.join(map(re.escape, roots))}|/tmp{part}(?=/))(?:{part}(?=/))*"
            r"(?![\w.-])"
        )
        self._host = re.compile(rf"(?<![\w.-]){re.escape(socket.gethostname())}(?![\w-])")

    def text(self, text: str) -> str:
        """Leaves only the last part of a path in one of the user's directories."""
        return self._directories.sub("...", text) if "/" in text else text

    def message(self, text: str) -> str:
        return self._host.sub("<host>", self.text(text))

    def private(self, text: str) -> str:
        """For text about a recording of this machine, which can name any of its files."""
        return _ANY_PATH.sub("<path>", self.message(text))

    def file(self, file: FileInfo) -> FileInfo:
        text = file.text
        if file.is_private:
            # These are the bytes of a new record or feature, as this machine filled them in.
            text = _CONTENT.sub(lambda found: "0" * len(found[0]), text)

        def is_public(flaw: str) -> bool:
            return not file.is_private or bool(_PUBLIC_FLAW.match(flaw))

        return replace(
            file,
            text=text,
            arguments=tuple(map(self.text, file.arguments)),
            traits={name: saved_trait(name, value) for name, value in file.traits.items()},
            details={
                flaw: self.private(values) if is_public(flaw) else NOT_SAVED
                for flaw, values in file.details.items()
            },
        )

    def cell(self, cell: Cell, file: FileInfo, *, is_parser: bool) -> Cell:
        cell = replace(cell, run=self.text(cell.run))
        if file.is_private:
            is_of_fields = cell.unit == "value" and cell.mismatches
            has_values = is_of_fields or re.search(r"\b(wanted|saw|expected|got)\b", cell.cause)
            return replace(
                cell,
                output=self.private(cell.output),
                cause=", ".join(cell.mismatches) if has_values else self.private(cell.cause),
                mismatches={
                    name: values if _COUNT_OF_LINES.fullmatch(values) else NOT_SAVED
                    for name, values in cell.mismatches.items()
                },
            )
        # perf does not print the name of the host that it runs on, but a parser's log may. So may
        # a scenario's output, since perf inject writes the host name into a pipe.
        of_values = self.message if cell.is_of_scenario else self.text
        scrub = self.message if is_parser else of_values
        return replace(
            cell,
            output=scrub(cell.output),
            cause=of_values(cell.cause),
            mismatches={name: of_values(values) for name, values in cell.mismatches.items()},
        )


def save_results(results: Results, path: Path) -> Results:
    """Returns what was saved. Each reader's cells are counted, to detect if some go missing."""
    counts = {name: len(results.cells_of(name)) for name in results.by_name}
    saved = replace(shareable(results), cell_counts=counts)
    save_json(saved, path)
    return saved


def shareable(results: Results) -> Results:
    scrubber = _Scrubber()
    return replace(
        results,
        files=tuple(map(scrubber.file, results.files)),
        cells=tuple(
            scrubber.cell(
                cell, results.file_of(cell), is_parser=results.by_name[cell.reader].kind == "parser"
            )
            for cell in results.cells
        ),
        notes=tuple(map(scrubber.private, results.notes)),
        diagnoses=tuple(
            replace(
                each,
                no_fix=scrubber.text(each.no_fix),
                losses=tuple(map(scrubber.text, each.losses)),
            )
            for each in results.diagnoses
        ),
    )
