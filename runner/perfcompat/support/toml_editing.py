"""Opens a TOML file that both people and perfcompat write, with its comments."""

from pathlib import Path

import tomlkit

from perfcompat.support.schema import decode


def open_document(path: Path, empty: str) -> tomlkit.TOMLDocument:
    """`empty` is the text of a new file. Call schema.load() first, since it reports errors well."""
    text = decode(path.read_bytes()).replace("\r\n", "\n") if path.exists() else ""
    return tomlkit.parse(text.rstrip("\n") + "\n" if text.strip() else empty)
