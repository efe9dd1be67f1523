"""perfcompat readers: list the readers, or put real ones into the cache."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from perfcompat.readers import registry
from perfcompat.readers.definition import (
    GIT_PREFIX,
    Definition,
    load_definition,
    shipped_definitions,
)
from perfcompat.readers.reading import Reader
from perfcompat.readers.sources import cache
from perfcompat.readers.sources.source import Request
from perfcompat.support.errors import EXIT_ERROR, EXIT_OK, PerfcompatError
from perfcompat.support.locations import SHIPPED_READERS
from perfcompat.support.text import say
from perfcompat.views.tables import print_lines, table_lines

FETCHES_AT_A_TIME = 3
# A reader, and the directory of its TOML file.
Wanted = tuple[Definition, Path]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["fetch"], help="put readers into the cache")
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="which to fetch: a name, a reader's TOML file, or git:REV (the five perf releases)",
    )
    parser.add_argument("--parsers", action="store_true", help="fetch the other parsers too")
    parser.add_argument("--optional", action="store_true", help="fetch the optional readers too")
    parser.add_argument(
        "--mirror",
        metavar="URL",
        default=os.environ.get("PERFCOMPAT_MIRROR", ""),
        help="a Debian mirror (PERFCOMPAT_MIRROR, or that of the machine's apt settings)",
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
    for definition in shipped_definitions():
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
    return EXIT_OK


def _named(name: str, shipped: dict[str, Definition]) -> Wanted:
    if os.path.isfile(name) or name.lower().endswith(".toml"):
        definition = load_definition(Path(name))
        if not definition.fetch:
            raise PerfcompatError(f"{name}: fetch: missing; expected a table that names a package")
        return definition, Path(name).absolute().parent
    if name not in shipped:
        raise PerfcompatError(
            f"no reader '{name}' can be fetched; expected a TOML file, git:REV, or one of "
            f"{', '.join(shipped)}"
        )
    return shipped[name], SHIPPED_READERS


def _wanted(arguments: argparse.Namespace) -> list[Wanted]:
    shipped = {definition.name: definition for definition in shipped_definitions()}
    names = [name for name in arguments.names if not name.startswith(GIT_PREFIX)]
    if not arguments.names:
        names += (name for name, each in shipped.items() if each.is_default_perf)
    if arguments.parsers:
        names += (name for name, each in shipped.items() if each.is_default_parser)
    if arguments.optional:
        names += (name for name, each in shipped.items() if each.optional)
    return [_named(name, shipped) for name in dict.fromkeys(names)]


def _report(name: str, reader: Reader, state: str) -> str:
    note = f" ({reader.info.note})" if reader.info.note else ""
    return f"{name}: {reader.info.version} {state}{note}"


def _fetch_one(wanted: Wanted, arguments: argparse.Namespace) -> tuple[bool, str]:
    definition, here = wanted
    assert definition.fetch
    try:
        is_new = arguments.refresh or not registry.is_fetched(definition)
        if is_new:
            request = Request(here, arguments.mirror)
            cache.fetch(registry.cache_name(definition), definition.fetch, request)
        reader = registry.from_definition(definition, here)
    except (PerfcompatError, OSError) as error:
        return False, f"{definition.name}: not fetched: {error}"
    return True, _report(definition.name, reader, "fetched" if is_new else "is in the cache")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.action:
        return _list()
    status = EXIT_OK
    with ThreadPoolExecutor(FETCHES_AT_A_TIME) as pool:
        for fetched, line in pool.map(lambda each: _fetch_one(each, arguments), _wanted(arguments)):
            say(line)
            if not fetched:
                status = EXIT_ERROR
    for name in arguments.names:
        if name.startswith(GIT_PREFIX):
            reader = registry.resolve(name)
            say(_report(name, reader, f"is {reader.path}"))
    return status
