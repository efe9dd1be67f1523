"""Opens and saves a TOML file that both people and perfcompat write, with its comments."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit

from perfcompat.support.files import write_whole
from perfcompat.support.schema import decode


def open_document(
    path: Path, empty: str, replacing: Mapping[str, str] | None = None
) -> tomlkit.TOMLDocument:
    """`empty` is the text of a new file. Load an existing one first, which names any mistake."""
    text = decode(path.read_bytes()) if path.exists() else ""
    for old, new in {"\r\n": "\n", **(replacing or {})}.items():
        text = text.replace(old, new)
    return tomlkit.parse(text.rstrip("\n") + "\n" if text.strip() else empty)


def save_document(path: Path, document: tomlkit.TOMLDocument) -> None:
    write_whole(path, tomlkit.dumps(document))
