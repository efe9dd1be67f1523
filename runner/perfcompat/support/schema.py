"""Loads TOML and JSON into frozen dataclasses, whose type hints are the schema, and saves JSON.

An unknown key, a missing key or a value of the wrong type is an error that names the key. A
dataclass makes any further checks in `__post_init__`. A field's metadata can give its spelling in
the file as `key`, and the dataclasses that its table may be as `variants`.
"""

import codecs
import dataclasses
import difflib
import functools
import json
import re
import tomllib
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import write_whole

# The schema version that stored files carry. A file with a higher one is refused.
SCHEMA = 1

T = TypeVar("T")

_PLAIN = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}
_UNIONS = (types.UnionType, typing.Union)


class SchemaError(ValueError):
    """A problem with one key. `load` adds the file's name to the message."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)
        self.key, self.problem = key, problem


@dataclasses.dataclass(frozen=True)
class Variants:
    """For a table in which one key says which of several dataclasses the others belong to."""

    key: str
    kinds: Mapping[str, type]
    default: str


def check_pattern(key: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise SchemaError(key, f"expected a regular expression ({error})") from error


def _one_of(choices: Iterable[object]) -> str:
    return "one of " + ", ".join(f'"{choice}"' for choice in choices)


def _excerpt(value: object) -> str:
    return json.dumps(value, default=str)[:60]


def _expectation(kind: Any) -> str:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Literal:
        return _one_of(arguments)
    if origin in _UNIONS:
        return " or ".join(_expectation(option) for option in arguments if option is not type(None))
    if origin is tuple:
        return f"a list, each item {_expectation(arguments[0])}"
    return _PLAIN.get(kind, "a table")


def _fits(kind: Any, value: Any) -> bool:
    origin = typing.get_origin(kind)
    if origin is Literal:
        return value in typing.get_args(kind)
    if origin is tuple:
        return isinstance(value, list)
    if kind in _PLAIN or kind is type(None):
        return type(value) is kind or (kind is float and type(value) is int)
    return isinstance(value, dict)


def key_of(field: dataclasses.Field[Any]) -> str:
    """The spelling of a field in the file: its name, unless its metadata gives a `key`."""
    key: str = field.metadata.get("key", field.name)
    return key


@dataclasses.dataclass(frozen=True)
class _Member:
    """What one key of a table is loaded into."""

    name: str
    kind: Any
    required: bool
    variants: Variants | None


@functools.cache
def _members(kind: Any) -> dict[str, _Member]:
    hints = typing.get_type_hints(kind)
    members = {}
    for field in dataclasses.fields(kind):
        required = field.default is field.default_factory is dataclasses.MISSING
        members[key_of(field)] = _Member(
            field.name, hints[field.name], required, field.metadata.get("variants")
        )
    return members


def _build_table(kind: Any, table: dict[str, Any], key: str) -> Any:
    members = _members(kind)
    prefix = f"{key}." if key else ""
    for name in table:
        if name not in members:
            close = difflib.get_close_matches(name, members, 1)
            hint = f"did you mean '{close[0]}'?" if close else "expected " + ", ".join(members)
            raise SchemaError(prefix + name, f"unknown key; {hint}")
    for name, member in members.items():
        if member.required and name not in table:
            raise SchemaError(prefix + name, f"missing; expected {_expectation(member.kind)}")
    values = {}
    for name, value in table.items():
        member = members[name]
        if member.variants and isinstance(value, dict):
            values[member.name] = _build_variant(member.variants, value, prefix + name)
        else:
            values[member.name] = _build(member.kind, value, prefix + name)
    try:
        return kind(**values)
    except SchemaError as error:
        raise SchemaError(prefix + error.key, error.problem) from error


def _build_variant(variants: Variants, table: dict[str, Any], key: str) -> Any:
    name = table.pop(variants.key, variants.default)
    if not isinstance(name, str) or name not in variants.kinds:
        raise SchemaError(
            f"{key}.{variants.key}", f"expected {_one_of(variants.kinds)}, got {_excerpt(name)}"
        )
    return _build_table(variants.kinds[name], table, key)


def _build(kind: Any, value: Any, key: str) -> Any:
    """Converts a parsed value to the type `kind`. `key` is its path, for messages."""
    if type(value) is kind:
        return value
    options = typing.get_args(kind) if typing.get_origin(kind) in _UNIONS else (kind,)
    chosen = next((option for option in options if _fits(option, value)), None)
    if chosen is None:
        raise SchemaError(key, f"expected {_expectation(kind)}, got {_excerpt(value)}")
    origin, arguments = typing.get_origin(chosen), typing.get_args(chosen)
    if origin is tuple:
        return tuple(_build(arguments[0], item, f"{key}[{i + 1}]") for i, item in enumerate(value))
    if origin is dict:
        return {name: _build(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    if dataclasses.is_dataclass(chosen):
        return _build_table(chosen, value, key)
    return value


def decode(raw: bytes) -> str:
    """Accepts what editors on Windows save: UTF-16, or UTF-8 with a byte order mark."""
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return raw.decode("utf-16" if utf16 else "utf-8-sig")


def load(
    kind: type[T],
    path: Path,
    syntax: Literal["TOML", "JSON"] = "TOML",
    migrate: Callable[[Any], None] | None = None,
    newest: int = SCHEMA,
) -> T:
    """`migrate` edits what an earlier release stored, before it is checked."""
    try:
        text = decode(path.read_bytes())
        data = json.loads(text) if syntax == "JSON" else tomllib.loads(text)
    except OSError as error:
        raise PerfcompatError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise PerfcompatError(f"{path}: not valid {syntax}: {error}") from error
    schema = data.pop("schema", SCHEMA) if isinstance(data, dict) else SCHEMA
    if type(schema) is not int or schema < 1:
        raise PerfcompatError(f"{path}: schema: expected the number {newest}, got {schema!r}")
    if schema > newest:
        raise PerfcompatError(
            f"{path}: schema {schema} is newer than this perfcompat; please update your tool"
        )
    # The check below names whatever is missing, or is of another type than `migrate` expects.
    with suppress(LookupError, TypeError, AttributeError):
        if migrate:
            migrate(data)
    try:
        return typing.cast(T, _build(kind, data, ""))
    except SchemaError as error:
        raise PerfcompatError(f"{path}: {error}") from error


def _stored(item: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    fields = (each for each in dataclasses.fields(item) if each.metadata.get("stored", True))
    values = ((each, getattr(item, each.name)) for each in fields)
    return {key_of(each): value for each, value in values if value not in (each.default, {})}


def save_json(document: Any, path: Path) -> None:
    """Writes each dataclass in its lists on a line of its own, for the sake of `git diff`."""
    members = [f'"schema": {SCHEMA}']
    for name, value in _stored(document).items():
        if isinstance(value, tuple) and all(map(dataclasses.is_dataclass, value)):
            text = "[\n" + ",\n".join(json.dumps(item, default=_stored) for item in value) + "\n]"
        else:
            text = json.dumps(value)
        members.append(f'"{name}": {text}')
    write_whole(path, "{\n" + ",\n".join(members) + "\n}\n")
