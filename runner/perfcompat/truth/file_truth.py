"""What one file holds: its lines of the text form, and the samples that follow from them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from perfcompat import programs
from perfcompat.comparing.tables import SampleTable
from perfcompat.programs import Line
from perfcompat.support.cleanup import scratch_directory
from perfcompat.truth.address_space import Program
from perfcompat.truth.effects import resolved_samples
from perfcompat.truth.lines import comparable
from perfcompat.truth.samples import row_of, script_values


@dataclass(frozen=True)
class Truth:
    recording: Path
    # The lines that the generator wrote with --truth-to. Without them, the dump is the truth.
    stated: Path | None = None
    # True if the generator made up the samples. For any other file the checker lists them: it is
    # fast at any size, and knows which samples of a malformed text can be read at all.
    is_made_up: bool = False
    elf: Program = field(default_factory=Program)
    # The directory in which the checker finds the samples' functions, if they have any.
    symfs: Path | None = None
    _fingerprints: dict[tuple[str, ...], tuple[int, int]] = field(default_factory=dict)

    def text_form(self) -> list[Line]:
        if self.stated:
            return list(map(json.loads, self.stated.read_bytes().splitlines()))
        return programs.dump(self.recording)

    @cached_property
    def lines(self) -> list[Line]:
        return list(map(comparable, self.text_form()))

    @cached_property
    def resolved_samples(self) -> list[Line]:
        return resolved_samples(self.lines, self.elf)

    @contextmanager
    def _listed(self, *options: str) -> Iterator[Path]:
        symbols = ("--symfs", self.symfs) if self.symfs else ()
        with scratch_directory() as scratch:
            programs.check(self.recording, *options, *symbols, "--samples-to", scratch / "samples")
            yield scratch / "samples"

    def sample_lines(self) -> list[Line]:
        """Each sample's values, by the names of SPELLINGS."""
        if self.is_made_up:
            return list(map(script_values, self.resolved_samples))
        with self._listed() as path:
            return programs.read_listing(path)[0]

    def table(self, fields: Sequence[str], without: Sequence[str] = ()) -> SampleTable:
        """Leaves out the samples that have one of the keys `without`, such as "inside"."""
        table = SampleTable(fields)
        if self.is_made_up:
            samples = (each for each in self.sample_lines() if not any(map(each.get, without)))
            table.add([row_of(sample, fields) for sample in samples])
            return table
        with self._listed("--columns", ",".join([*fields, *without]) or "event") as path:
            listed = SampleTable(fields, path.open("rb"))
        if not without:
            return listed
        zeros = b" 0" * len(without)
        for rows in listed.chunks():
            table.add([row.removesuffix(zeros) for row in rows if (b" " + row).endswith(zeros)])
        return table

    def fingerprint(self, fields: tuple[str, ...]) -> tuple[int, int]:
        if fields not in self._fingerprints:
            self._fingerprints[fields] = self.table(fields).fingerprint
        return self._fingerprints[fields]
