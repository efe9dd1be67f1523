"""Which cells a run has. The cells of a case are known before its file is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.reading import Reader
from perfcompat.results.terms import DELIVERIES, Delivery, Mode
from perfcompat.writing.kinds import is_basic


class Job(NamedTuple):
    """A cell that has yet to be run."""

    file: CorpusFile
    reader: Reader
    delivery: Delivery
    command: str


def asked(
    file: Case | CorpusFile, mode: Mode, readers: Sequence[Reader], only: Sequence[str] = ()
) -> Iterator[tuple[Reader, Delivery, str]]:
    """`only` selects among perf's commands, so other parsers ignore it."""
    for delivery in DELIVERIES[mode]:
        for reader in readers:
            for command in reader.commands(file, delivery):
                if not only or command in only or reader.info.kind == "parser":
                    yield reader, delivery, command


def suitable_probes(recording: CorpusFile) -> tuple[str, ...]:
    return tuple(name for name, probe in PROBES.items() if probe.suits_recording(recording))


def jobs_on_recording(
    file: CorpusFile, builds: Sequence[Reader], releases: Sequence[Reader]
) -> Iterator[Job]:
    """The builds under test read a fresh recording with every command, the releases with one.

    The other kinds of recording differ from the basic ones in content, and not in framing. So only
    the basic ones are also read by `perf report`, and as stored pipe data.
    """
    first, *further = DELIVERIES[file.info.mode]
    probed = replace(file, probes=suitable_probes(file))
    for reader in builds:
        yield from (Job(file, reader, first, each) for each in reader.commands(probed, first))
    for reader, delivery, command in asked(file, file.info.mode, [*builds, *releases]):
        is_main = command == reader.info.main_command and delivery == first
        is_wanted = is_main or (is_basic(file.id) and command != "inject")
        if is_wanted and (reader in releases or delivery in further):
            yield Job(file, reader, delivery, command)
