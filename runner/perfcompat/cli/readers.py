"""perfcompat readers: list the readers, or fetch real ones from Debian's suites."""

import argparse
from concurrent.futures import ThreadPoolExecutor

from perfcompat.readers.definition import Definition, shipped_definitions
from perfcompat.readers.reading import Reader
from perfcompat.readers.registry import from_definition, is_fetched, perf_on_path, released_perfs
from perfcompat.readers.sources import cache
from perfcompat.support.errors import EXIT_ERROR, EXIT_OK, PerfcompatError
from perfcompat.support.locations import MATRIX
from perfcompat.support.text import say

FETCHES_AT_A_TIME = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["fetch"], help="put readers into the cache")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="which to fetch (the five perf releases)"
    )
    parser.add_argument("--parsers", action="store_true", help="fetch the other parsers too")
    parser.add_argument(
        "--mirror", metavar="URL", help="a Debian mirror (that of the machine's apt settings)"
    )
    parser.add_argument(
        "--refresh", action="store_true", help="fetch again what is already in the cache"
    )


def _show(name: str, reader: Reader, *remarks: str) -> None:
    about = "; ".join(filter(None, [*remarks, reader.info.note]))
    say(f"{name:<15} {reader.info.version:<12} {about}", f"{'':<28} {reader.path}")


def _list() -> int:
    series_names = {reader.path: reader.info.name for reader in released_perfs()}
    for definition in shipped_definitions():
        if not is_fetched(definition):
            say(f"{definition.name:<15} {'not fetched':<12} {definition.about}")
            continue
        reader = from_definition(definition, MATRIX)
        alias = series_names.get(reader.path, definition.name)
        also = f"also named {alias}" if alias != definition.name else ""
        _show(definition.name, reader, definition.about, also)
    if own := perf_on_path():
        _show("perf", own, "the perf on PATH")
    return EXIT_OK


def _wanted(arguments: argparse.Namespace) -> list[Definition]:
    definitions = {definition.name: definition for definition in shipped_definitions()}
    for name in arguments.names:
        if name not in definitions:
            raise PerfcompatError(
                f"no reader '{name}' can be fetched; expected one of {', '.join(definitions)}"
            )
    if arguments.names:
        wanted = [definitions[name] for name in dict.fromkeys(arguments.names)]
    else:
        wanted = [each for each in definitions.values() if each.is_default_perf]
    if arguments.parsers:
        parsers = (each for each in definitions.values() if each.kind == "parser")
        wanted += [each for each in parsers if each.name not in arguments.names]
    return wanted


def _fetch_one(definition: Definition, arguments: argparse.Namespace) -> tuple[bool, str]:
    assert definition.fetch
    try:
        is_new = arguments.refresh or not is_fetched(definition)
        if is_new:
            cache.fetch(definition.name, definition.fetch, arguments.mirror)
        info = from_definition(definition, MATRIX).info
    except (PerfcompatError, OSError) as error:
        return False, f"{definition.name}: not fetched: {error}"
    state = "fetched" if is_new else "is in the cache"
    note = f" ({info.note})" if info.note else ""
    return True, f"{definition.name}: {info.version} {state}{note}"


def run(arguments: argparse.Namespace) -> int:
    if not arguments.action:
        return _list()
    status = EXIT_OK
    with ThreadPoolExecutor(FETCHES_AT_A_TIME) as pool:
        for fetched, line in pool.map(
            lambda definition: _fetch_one(definition, arguments), _wanted(arguments)
        ):
            say(line)
            if not fetched:
                status = EXIT_ERROR
    return status
