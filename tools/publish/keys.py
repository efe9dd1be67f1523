"""Renders docs/keys.md, the reference of the TOML files that users write.

support/schema.py loads those files into dataclasses. Each field of such a class is a key, and the
comment above the field is the key's description, so a key is explained only where it is defined.
"""

import ast
import dataclasses
import inspect
import itertools
import json
import typing
from pathlib import Path
from typing import Any, Literal

from perfcompat.corpus import cases, routes, scenarios
from perfcompat.judging import accepted, baseline
from perfcompat.readers import definition
from perfcompat.readers.sources import SOURCES, debian
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.process import Limits
from perfcompat.support.schema import key_of
from perfcompat.support.text import listed
from perfcompat.views import pages

TEMPLATE = Path(__file__).parent / "templates" / "keys.md"
# The template refers to each by the name of its class.
TABLES = (
    *(definition.Definition, definition.Samples, definition.MessagePatterns, definition.Gap),
    *(Limits, debian.DebianTree, *SOURCES.values()),
    *(cases.CaseFile, cases.CaseEntry, scenarios.Command),
    *(baseline.Baseline, baseline.Waiver, accepted.Accepted),
)


def _comments(kind: type) -> dict[str, str]:
    """The comment above each field that the class itself defines."""
    source = inspect.getsource(kind)
    lines, comments = [line.strip() for line in source.splitlines()], {}
    for node in typing.cast(ast.ClassDef, ast.parse(source).body[0]).body:
        if isinstance(node, ast.AnnAssign):
            name, above = ast.unparse(node.target), reversed(lines[: node.lineno - 1])
            block = list(itertools.takewhile(lambda line: line.startswith("#"), above))
            if not block:
                raise PerfcompatError(
                    f"{kind.__name__}.{name} needs a comment above it, to describe it in keys.md"
                )
            comments[name] = " ".join(line.removeprefix("# ") for line in reversed(block))
    return comments


def _choices(hint: Any) -> list[str]:
    if typing.get_origin(hint) is Literal:
        return [f'`"{choice}"`' for choice in typing.get_args(hint) if choice]
    return [choice for part in typing.get_args(hint) for choice in _choices(part)]


def describe(kind: Any) -> dict[str, str]:
    """Maps each key to its comment, its values (unless the comment names any) and its default."""
    comments, hints, rows = _comments(kind), typing.get_type_hints(kind), {}
    for field in (each for each in dataclasses.fields(kind) if each.name in comments):
        text, choices = comments[field.name], _choices(hints[field.name])
        if choices and not any(choice in text for choice in choices):
            text += f" Values: {listed(choices, 'or')}."
        if field.default is field.default_factory is dataclasses.MISSING:
            text += " Required."
        elif field.default and field.default is not dataclasses.MISSING:
            text += f" Default: `{json.dumps(field.default)}`."
        rows[key_of(field)] = text
    return rows


def render() -> str:
    tables = {kind.__name__: describe(kind) for kind in TABLES}
    return pages.render(TEMPLATE, route_sets=routes.ROUTE_SETS, **tables)
