"""Points to the errata, so that nobody reports a fault that is known, and perhaps fixed."""

import re
from collections.abc import Iterable

from perfcompat.explaining.releases import Failure
from perfcompat.judging.errata import Erratum, load_errata
from perfcompat.programs import Report
from perfcompat.results.matrix import ReaderInfo
from perfcompat.support.text import listed


def _commands(errata: Iterable[Erratum]) -> str:
    return listed((f"'perfcompat show {each.id}'" for each in errata), "or")


def of_reader(failure: Failure, reader: ReaderInfo) -> str:
    """A sentence to append to the one that describes the failure, or an empty string."""
    commands = failure.cause and _commands(
        erratum
        for erratum in load_errata()
        if erratum.model_cause == failure.cause
        and erratum.covers(reader)
        and failure.outcome in (erratum.outcomes or [failure.outcome])
    )
    return f" This failure is known: see {commands}." if commands else ""


def of_writer(file: Report) -> list[str]:
    """If the file does not say which perf wrote it, the bugs of every release count."""
    causes = {flaw["cause"] for flaw in file["flaws"]}
    release = re.match(r"\d+\.\d+", file["writer"]["version"] or "")
    writer = release and ReaderInfo("perf", "perf", release[0], release[0])
    commands = causes and _commands(
        erratum
        for erratum in load_errata()
        if erratum.writes in causes and (not writer or erratum.covers(writer))
    )
    return [f"A known bug of perf writes such files: see {commands}."] if commands else []
