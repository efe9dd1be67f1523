"""Turns the name that a user gives into a reader, and chooses those that take part by default.

A name is tried as a file, then by its prefix, then as the perf on PATH, then as a reader of
matrix/readers/, and last as the version of a fetched perf.
"""

import copy
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from perfcompat.programs import history
from perfcompat.readers.definition import (
    GIT_PREFIX,
    Definition,
    load_definition,
    shipped_definitions,
)
from perfcompat.readers.executable import Executable
from perfcompat.readers.model import ModelReader
from perfcompat.readers.parser import ParserReader
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.readers.sources import cache, perf_build
from perfcompat.readers.sources.debian_release import SERIES, DebianRelease
from perfcompat.readers.sources.kernel_tree import WORKING_TREE, find_commit, tree_of
from perfcompat.results.matrix import ReaderInfo
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.inputs import is_stream
from perfcompat.support.locations import SHIPPED_READERS, reader_cache
from perfcompat.support.text import quote, series_of, version_key

# The model that is shown beside the real readers, since it keeps every rule.
EXTRA_MODELS = ("reference",)


def _perf_from_git(name: str) -> Reader:
    """The reader is named after a tag or branch, or after the commit id for the likes of HEAD~2."""
    commit = find_commit(name, Path.cwd())
    is_a_name = re.fullmatch(r"\w[\w.+-]{0,19}", commit.revision, re.ASCII)
    label = commit.revision if is_a_name else commit.id[:12]
    label = "working-tree" if commit.revision == WORKING_TREE else label
    definition = Definition(name=f"git-{label}", kind="perf", program=GIT_PREFIX + name)
    return PerfReader(definition, perf_build.build(tree_of(commit)))


# Readers that have no TOML file, because the rest of their name says all that is needed.
PREFIXES: dict[str, Callable[[str], Reader]] = {
    "model:": ModelReader,
    GIT_PREFIX: _perf_from_git,
}


def renamed(reader: Reader, name: str, **changes: Any) -> Reader:
    """The same program as another column."""
    other = copy.copy(reader)
    other.info = replace(reader.info, name=name, **changes)
    return other


def _find_program(word: str, here: Path) -> Path:
    word = os.path.expanduser(word.replace("$HERE", str(here)))
    found = shutil.which(str(here / word) if "/" in word else word)
    if not found:
        raise PerfcompatError(f"the reader's program '{word}' is missing or not executable")
    return Path(found).absolute()


def shipped_definition(name: str) -> Definition | None:
    """The definition in matrix/readers/, or for a name such as perf-6.16 that Debian series."""
    for definition in shipped_definitions():
        if definition.name == name:
            return definition
    if series := re.fullmatch(rf"perf-({SERIES})", name, re.ASCII):
        about = f"perf {series[1]}, from Debian's binary or source"
        return Definition(name=name, kind="perf", about=about, fetch=DebianRelease(series[1]))
    return None


def known_definitions() -> list[Definition]:
    """The definitions in matrix/readers/, followed by the other series that are in the cache."""
    cached = sorted(path.name for path in reader_cache().glob("perf-*"))
    names = dict.fromkeys([*(definition.name for definition in shipped_definitions()), *cached])
    return list(filter(None, map(shipped_definition, names)))


def cache_name(definition: Definition) -> str:
    """A user's reader gets a digest of its [fetch] table, so it never replaces another program."""
    shipped = shipped_definition(definition.name)
    if shipped and shipped.fetch == definition.fetch:
        return definition.name
    return f"{definition.name}.{hashlib.sha256(repr(definition.fetch).encode()).hexdigest()[:8]}"


def is_fetched(definition: Definition) -> bool:
    return bool(definition.fetch and cache.find(cache_name(definition), definition.fetch))


def _executable_of(definition: Definition, here: Path, origin: str) -> Executable:
    if definition.program.startswith(GIT_PREFIX):
        flags = perf_build.user_flags(definition.build_flags, f"{origin}: build_flags")
        commit = find_commit(definition.program.removeprefix(GIT_PREFIX), here)
        return perf_build.build(tree_of(commit), flags)
    if not definition.fetch:
        return Executable.local(_find_program(definition.program or definition.words[0], here))
    executable = cache.find(cache_name(definition), definition.fetch)
    if not executable:
        home = reader_cache() / cache_name(definition)
        problem = f"is incomplete in {home}" if home.exists() else "is not in the cache"
        command = f"perfcompat readers fetch {quote(origin or definition.name)}"
        raise PerfcompatError(f"{definition.name} {problem}; run '{command}'")
    return executable


def _check_gaps(definition: Definition) -> None:
    known_rows = {row["name"] for row in history()["rows"]}
    for gap in definition.gap:
        for row in gap.rows:
            if row not in known_rows:
                raise PerfcompatError(
                    f"{definition.name}: gap.rows: expected a name that 'perfcompat check "
                    f"--history' lists, got '{row}'"
                )


def from_definition(definition: Definition, here: Path, origin: str = "") -> Reader:
    """`here` is the directory of the reader's TOML file, and `origin` names it in messages."""
    _check_gaps(definition)
    executable = _executable_of(definition, here, origin)
    if definition.kind == "perf":
        return PerfReader(definition, executable.with_environment(definition.env, here))
    return ParserReader(definition, executable, here, origin or f"{definition.name}.toml")


def _perf_at(path: str) -> Reader:
    program = Path(path).absolute()
    if program.is_dir() or not os.access(program, os.X_OK):
        raise PerfcompatError(f"{path} is neither an executable perf nor a reader's .toml file")
    executable = Executable.local(program, path if "/" in path else f"./{path}")
    return PerfReader(Definition(name="perf", kind="perf", program=path), executable)


def fetched(is_wanted: Callable[[Definition], bool]) -> list[Reader]:
    definitions = filter(is_fetched, filter(is_wanted, known_definitions()))
    return [from_definition(definition, SHIPPED_READERS) for definition in definitions]


def fetched_parsers() -> list[Reader]:
    return fetched(lambda definition: definition.is_default_parser)


def released_perfs() -> list[Reader]:
    """The fetched releases, oldest first. Each is named for its series, wherever it came from.

    If two belong to the same series, the later point release is used.
    """
    perfs = fetched(lambda definition: definition.is_default_perf)
    readers: dict[str, Reader] = {}
    for reader in sorted(perfs, key=lambda reader: version_key(reader.info.version)):
        name = f"perf-{series_of(reader.info.version)}"
        readers[name] = renamed(reader, name)
    return list(readers.values())


def releases_beside(reader: Reader) -> list[Reader]:
    """The releases that read this perf's recordings in a gate. Other readers make no recordings."""
    releases = released_perfs() if reader.info.kind == "perf" else []
    return [release for release in releases if release.info.name != reader.info.name]


def perf_on_path() -> Reader | None:
    """Gives None also where `perf` is a distribution's wrapper with no binary for this kernel."""
    path = shutil.which("perf")
    try:
        return _perf_at(path) if path else None
    except PerfcompatError:
        return None


def default_perfs() -> list[Reader]:
    """The fetched releases, and the perf on PATH if it is of another series."""
    readers = released_perfs()
    own = perf_on_path()
    if own and all(
        series_of(reader.info.version) != series_of(own.info.version) for reader in readers
    ):
        readers.append(own)
    return readers


def resolve(name: str) -> Reader:
    # A pipe cannot be a program, and has no directory that its paths could start from.
    if os.path.exists(name) and is_stream(name):
        return from_definition(load_definition(Path(name)), Path.cwd(), name)
    # In a kernel's tools/ there is a directory named perf, which must not hide the perf on PATH.
    if os.path.isfile(name) or ("/" in name and os.path.exists(name)):
        path = Path(name)
        if path.suffix.lower() == ".toml":
            return from_definition(load_definition(path), path.absolute().parent, name)
        return _perf_at(name)
    for prefix, make_reader in PREFIXES.items():
        if name.startswith(prefix):
            return make_reader(name.removeprefix(prefix))
    if name == "perf" and (own := shutil.which("perf")):
        return _perf_at(own)
    definition = shipped_definition(name)
    if definition and is_fetched(definition):
        return from_definition(definition, SHIPPED_READERS)
    released = released_perfs()
    for reader in released:
        if name.removeprefix("perf-") in (
            reader.info.name.removeprefix("perf-"),
            reader.info.version,
        ):
            return reader
    if definition:
        return from_definition(definition, SHIPPED_READERS)
    names = sorted({each.name for each in known_definitions()} | {r.info.name for r in released})
    raise PerfcompatError(
        f"no reader '{name}': expected the path of a perf binary or a .toml file, "
        f"git:REV, model:MODEL, or one of {', '.join(names)}"
    )


def name_for_any_directory(given: str, reader: Reader) -> str:
    """A name that resolves to the same reader as `given`, later and from any directory."""
    if os.path.isfile(given):
        return os.path.abspath(given)
    is_passing = given.startswith(GIT_PREFIX) or (os.path.exists(given) and is_stream(given))
    return os.path.abspath(reader.path) if is_passing or given == "perf" else given


def same_program(info: ReaderInfo) -> Reader | None:
    """The reader behind a column of saved results, if it is still on this machine."""
    try:
        reader = resolve(info.name)
    except PerfcompatError:
        return None
    return reader if reader.info.digest == info.digest else None


def with_distinct_names(readers: Iterable[Reader], taken: Container[str] = ()) -> list[Reader]:
    """Two builds may both be called perf, so a name that is already taken gets a number."""
    named: dict[str, Reader] = {}
    for reader in readers:
        name = reader.info.name
        name += f".{len(named) + 1}" if name in named or name in taken else ""
        named[name] = renamed(reader, name)
    return list(named.values())


def resolve_all(names: Sequence[str]) -> list[Reader]:
    return with_distinct_names(map(resolve, dict.fromkeys(names)))


def with_names(names: Sequence[str], readers: Sequence[Reader]) -> list[tuple[str, Reader]]:
    """Pairs each real reader with the name that it was given by.

    `readers` starts with those that `resolve_all` made of `names`. The rest go by their own.
    """
    given = [*dict.fromkeys(names)]
    given += [reader.info.name for reader in readers[len(given) :]]
    return [pair for pair in zip(given, readers, strict=True) if pair[1].info.kind != "model"]


def with_models(readers: Sequence[Reader], extra: Sequence[str] = ()) -> list[Reader]:
    """Adds the model of each real perf, and the models named."""
    models = [reader.info.model_column for reader in readers if reader.info.model_column]
    models += [f"model:{model}" for model in extra]
    present = {reader.info.name for reader in readers}
    return [*readers, *(resolve(name) for name in dict.fromkeys(models) if name not in present)]
