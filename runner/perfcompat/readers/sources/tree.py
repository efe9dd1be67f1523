"""The part of a Linux tree that perf is built from, wherever that tree is kept."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from perfcompat.support.errors import PerfcompatError

# What the build of perf reads. tools/perf/MANIFEST has a shorter list, but in some releases that
# leaves out files that the build needs.
PERF_SOURCES = re.compile(
    r"(?:Makefile|COPYING|scripts|lib|kernel/bpf/disasm\.[ch]|include/uapi"
    r"|tools/(?:perf|arch|bpf|build|include|lib|scripts)"
    r"|arch/[^/]+/(?:tools|include/uapi|entry/syscalls|kernel/syscalls))(?=/|$)"
)
# The modes that git gives a file.
PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"


class Blob(NamedTuple):
    mode: str
    id: str


class File(NamedTuple):
    mode: str
    # For a link, where it leads.
    content: bytes


class Tree(Protocol):
    def describe(self) -> str: ...

    def perf_sources(self) -> Mapping[str, Blob]:
        """By path. Equal files have equal ids."""

    def read(self, sources: Mapping[str, Blob]) -> Iterator[tuple[str, File]]:
        """Gives some of those files, each with its path."""


def require_linux(paths: Iterable[str], name: str) -> None:
    if not {"Makefile", "tools/perf/Makefile"} <= set(paths):
        raise PerfcompatError(
            f"{name} lacks Makefile or tools/perf, so it is not a Linux tree. Name one, as in "
            "git:../linux@HEAD"
        )


@dataclass(frozen=True)
class Snapshot:
    """A tree in memory, so that an edit during the build cannot change what is built."""

    description: str
    files: Mapping[str, File]
    # Using the repository's hash lets a working tree and a commit of it share one build.
    hash_name: str = "sha1"

    def describe(self) -> str:
        return self.description

    def perf_sources(self) -> dict[str, Blob]:
        require_linux(self.files, self.description)
        return {path: Blob(file.mode, self._git_id(file)) for path, file in self.files.items()}

    def _git_id(self, file: File) -> str:
        header = f"blob {len(file.content)}\0".encode()
        return hashlib.new(self.hash_name, header + file.content).hexdigest()

    def read(self, sources: Mapping[str, Blob]) -> Iterator[tuple[str, File]]:
        return ((path, self.files[path]) for path in sources)


def export(tree: Tree, sources: Mapping[str, Blob], directory: Path) -> None:
    """Writes these files of the tree. The directory must not hold any of them yet."""
    for path in sources:
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise PerfcompatError(f"{tree.describe()} holds a path that git forbids: {path}")
    # With every directory made first, no file can be written through a link.
    for parent in {(directory / path).parent for path in sources}:
        parent.mkdir(parents=True, exist_ok=True)
    for path, file in tree.read(sources):
        if file.mode == LINK:
            os.symlink(file.content, directory / path)
            continue
        with (directory / path).open("xb") as stream:
            stream.write(file.content)
        if file.mode == EXECUTABLE:
            (directory / path).chmod(0o755)
