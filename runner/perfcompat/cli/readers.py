"""perfcompat readers: list the readers, or put real ones into the cache."""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from perfcompat.readers import registry
from perfcompat.readers.definition import (
    GIT_PREFIX,
    Definition,
    load_definition,
    shipped_definitions,
)
from perfcompat.readers.reading import Reader
from perfcompat.readers.sources import cache
from perfcompat.readers.sources.debian_release import DebianRelease, offered_series
from perfcompat.readers.sources.source import NotOfferedError, Request
from perfcompat.support.errors import EXIT_ERROR, EXIT_OK, PerfcompatError
from perfcompat.support.locations import SHIPPED_READERS
from perfcompat.support.text import say, series_of
from perfcompat.views.tables import print_lines, table_lines

DETAILS = """\
List the readers, or download and build real ones into the cache.

Without arguments, print each known reader, its version and a path that runs
it. 'fetch' alone gets perf 5.10, 6.1, 6.12 and the two newest that Debian
has. Debian's packages are checked against Debian's keys and unpacked with
their libraries. This needs apt-get and dpkg-deb, but not root.

  perfcompat readers fetch perf-6.16 --parsers

perf-testing and perf-backports are whatever those Debian suites have now.
You can also name them by series, such as perf-7.3. If no suite has a binary
of a series, its newest point release is built from Debian's source, without
assertions and with OpenCSD if installed. If Debian has archived a suite,
fetch that reader alone, with the archive's URL as --mirror.

Every fetched release runs in 'matrix', and reads the recordings that 'diff'
and 'gate' make. These readers run only when you name them:

  perf-s390x       big-endian perf, with the qemu that runs it
  perf-6.3         from conda-forge; needs micromamba, mamba or conda, not apt
  hotspot-1.6      hotspot-perfparser from Debian's unstable suite
  linux-perf-data  the Rust crate; needs cargo and libclang
  perf-python      perf's Python module

--optional fetches the last four. The last three have baselines but no errata
of their own. To see their recorded results:

  perfcompat render "$(perfcompat --data-path)/matrix/optional-results.json"

The cache is ~/.cache/perfcompat, or perfcompat under XDG_CACHE_HOME. Of the
builds from git:REV, it keeps the 24 used last (15 MB each), and the object
files of two (200 MB each). An interrupted fetch or build cleans up after
itself, even after SIGKILL. After a power cut or a killed container, you can
delete .perfcompat-draft.* in the cache and perfcompat.* in TMPDIR.

Exit status: 0 on success, 2 if a reader could not be fetched. A reader that
the mirror no longer has is an error only if you named it, or if the mirror
has none of the readers.
"""

FETCHES_AT_A_TIME = 3
# A reader, and the directory of its TOML file.
Wanted = tuple[Definition, Path]
Outcome = Literal["there", "gone", "failed"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["fetch"], help="download or build readers")
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="the readers to fetch: a name such as perf-6.16, a reader's TOML file, or git:REV "
        "(default: the five perf releases that Debian has binaries of)",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="fetch every series of perf that the mirror has, and build those without a binary",
    )
    parser.add_argument(
        "--parsers", action="store_true", help="also fetch hotspot-perfparser, samply and AutoFDO"
    )
    parser.add_argument("--optional", action="store_true", help="also fetch the optional readers")
    parser.add_argument(
        "--mirror",
        metavar="URL",
        default=os.environ.get("PERFCOMPAT_MIRROR", ""),
        help="the Debian mirror to use (default: PERFCOMPAT_MIRROR, or else the first Debian "
        "mirror in this machine's apt sources)",
    )
    parser.add_argument(
        "--refresh", action="store_true", help="fetch again what is already in the cache"
    )


def _row(name: str, reader: Reader, *remarks: str) -> tuple[str, ...]:
    about = "; ".join(filter(None, [*remarks, reader.info.note]))
    return name, reader.info.version, f"{about}\n{reader.path}"


def _list() -> int:
    series_names = {reader.path: reader.info.name for reader in registry.released_perfs()}
    rows: list[tuple[str, ...]] = []
    for definition in registry.known_definitions():
        about = f"{definition.about}; optional" if definition.optional else definition.about
        if not registry.is_fetched(definition):
            rows.append((definition.name, "not fetched", about))
            continue
        reader = registry.from_definition(definition, SHIPPED_READERS)
        alias = series_names.get(reader.path, definition.name)
        also = f"also named {alias}" if alias != definition.name else ""
        rows.append(_row(definition.name, reader, about, also))
    if own := registry.perf_on_path():
        rows.append(_row("perf", own, "the perf on PATH"))
    print_lines(table_lines((), rows))
    say("To get another release, run 'perfcompat readers fetch perf-6.16'. --all gets them all.")
    return EXIT_OK


def _named(name: str) -> Wanted:
    if os.path.isfile(name) or name.lower().endswith(".toml"):
        own = load_definition(Path(name))
        if not own.fetch:
            raise PerfcompatError(
                f"{name}: fetch: missing; expected a table that says where to get the program"
            )
        return own, Path(name).absolute().parent
    if not (shipped := registry.shipped_definition(name)):
        raise PerfcompatError(
            f"no reader '{name}' can be fetched; expected a TOML file, git:REV, a series such as "
            f"perf-6.16, or one of {', '.join(each.name for each in shipped_definitions())}"
        )
    return shipped, SHIPPED_READERS


def _wanted(arguments: argparse.Namespace) -> list[Wanted]:
    shipped = shipped_definitions()
    names = [name for name in arguments.names if not name.startswith(GIT_PREFIX)]
    if arguments.all or not arguments.names:
        names += (each.name for each in shipped if each.is_default_perf)
    if arguments.parsers:
        names += (each.name for each in shipped if each.is_default_parser)
    if arguments.optional:
        names += (each.name for each in shipped if each.optional)
    return list(map(_named, dict.fromkeys(names)))


def _report(name: str, reader: Reader, state: str) -> str:
    note = f" ({reader.info.note})" if reader.info.note else ""
    return f"{name}: {reader.info.version} {state}{note}"


def _cached(definition: Definition, here: Path) -> Reader | None:
    """A series such as perf-7.3 may already be cached as perf-testing or perf-backports."""
    if registry.is_fetched(definition):
        return registry.from_definition(definition, here)
    if definition != registry.shipped_definition(definition.name):
        return None
    releases = registry.released_perfs() if isinstance(definition.fetch, DebianRelease) else []
    return next((each for each in releases if each.info.name == definition.name), None)


def _fetch_one(wanted: Wanted, arguments: argparse.Namespace) -> tuple[Outcome, str]:
    """Returns the outcome, and the line to print about it."""
    definition, here = wanted
    assert definition.fetch
    name = definition.name
    try:
        if not arguments.refresh and (reader := _cached(definition, here)):
            return "there", _report(name, reader, "is in the cache")
        cache.fetch(
            registry.cache_name(definition), definition.fetch, Request(here, arguments.mirror)
        )
        return "there", _report(name, registry.from_definition(definition, here), "fetched")
    except NotOfferedError as error:
        # Debian's suites change, so a missing reader is an error only if the user named it.
        is_named = name in arguments.names or here != SHIPPED_READERS
        return "failed" if is_named else "gone", f"{name}: no longer available: {error}"
    except (PerfcompatError, OSError) as error:
        return "failed", f"{name}: not fetched: {error}"


def _fetch(wanted: Sequence[Wanted], arguments: argparse.Namespace) -> set[Outcome]:
    outcomes = set()
    with ThreadPoolExecutor(FETCHES_AT_A_TIME) as pool:
        for outcome, line in pool.map(lambda each: _fetch_one(each, arguments), wanted):
            say(line)
            outcomes.add(outcome)
    return outcomes


def _other_series(arguments: argparse.Namespace, done: Sequence[Wanted]) -> list[Wanted]:
    """The series that the mirror has and that the readers in `done` do not already cover."""
    had = {definition.name for definition, _ in done}
    for definition, here in done:
        if definition.kind == "perf" and (reader := _cached(definition, here)):
            had.add(f"perf-{series_of(reader.info.version)}")
    offered = offered_series(Request(SHIPPED_READERS, arguments.mirror))
    return [_named(name) for series in offered if (name := f"perf-{series}") not in had]


def run(arguments: argparse.Namespace) -> int:
    if not arguments.action:
        return _list()
    wanted = _wanted(arguments)
    outcomes = _fetch(wanted, arguments)
    if arguments.all:
        outcomes |= _fetch(_other_series(arguments, wanted), arguments)
    for name in arguments.names:
        if name.startswith(GIT_PREFIX):
            reader = registry.resolve(name)
            say(_report(name, reader, f"is {reader.path}"))
    # A mirror that has nothing at all is more likely a mistake than a suite that has moved.
    return EXIT_ERROR if "failed" in outcomes or outcomes == {"gone"} else EXIT_OK
