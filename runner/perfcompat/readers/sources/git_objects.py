"""Reads a commit's files exactly as they are stored.

`git archive` and a checkout are not used, since export-ignore, filters and core.autocrlf make them
drop or convert files. `git replace` is ignored too, so that an id always means the same content.

The files that a partial clone lacks are fetched from its remote for each build, and are not added
to the clone. A clone without trees also fetches the commit's trees on every run.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO

from perfcompat.readers.sources.commands import CommandError
from perfcompat.readers.sources.git import Repository
from perfcompat.readers.sources.tree import Blob, File
from perfcompat.support.cleanup import scratch_directory


@dataclass(frozen=True)
class Objects:
    repository: Repository
    # The remotes that have what a partial clone lacks.
    promisors: tuple[str, ...] = ()

    @contextmanager
    def _output(self, *words: str, stdin: str = "") -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() as stream:
            self.repository.git("--no-replace-objects", *words, stdin=stdin, stdout=stream)
            stream.seek(0)
            yield stream

    def files(self, commit: str) -> dict[str, Blob]:
        """The commit's files by path, without submodules."""
        with self._output("ls-tree", "-r", "-z", "--full-tree", commit) as stream:
            entries = re.findall(r"(\d+) (\w+) (\w+)\t([^\0]*)\0", os.fsdecode(stream.read()))
        return {path: Blob(mode, name) for mode, kind, name, path in entries if kind == "blob"}

    def _fetch_missing(self, commit: str, wanted: set[str]) -> None:
        """Fetches them in one request, whereas git itself would make one for each file."""
        with self._output("rev-list", "--objects", "--missing=print", f"{commit}^{{tree}}") as out:
            missing = wanted & {line[1:].decode().strip() for line in out if line.startswith(b"?")}
        for remote in self.promisors if missing else ():
            try:
                self.repository.fetch("--stdin", "--", remote, stdin="\n".join(missing) + "\n")
                return
            except CommandError:
                if remote == self.promisors[-1]:
                    raise

    def read(self, commit: str, files: Mapping[str, Blob]) -> Iterator[tuple[str, File]]:
        """Gives some of the commit's files, each with its path."""
        if self.promisors:
            # In a clone without trees, listing the files fetches the trees.
            self.files(commit)
            self._fetch_missing(commit, {blob.id for blob in files.values()})
        requests = "".join(f"{blob.id}\n" for blob in files.values())
        with self._output("cat-file", "--batch", "--buffer", stdin=requests) as stream:
            for path, blob in files.items():
                header = stream.readline().split()
                if header[1] != b"blob":
                    raise CommandError(f"the object {blob.id} of {path} is missing")
                yield path, File(blob.mode, stream.read(int(header[2]) + 1)[:-1])


def _promisors(repository: Repository) -> tuple[str, ...]:
    settings = repository.git("config", "--list")
    pattern = r"^(?:remote\.(.+)\.promisor=true|extensions\.partialclone=(.+))$"
    found = re.findall(pattern, settings, re.MULTILINE)
    return tuple(dict.fromkeys(marked or named for marked, named in found))


@contextmanager
def objects_of(repository: Repository) -> Iterator[Objects]:
    """A partial clone is read through a scratch repository, which receives any fetched objects."""
    promisors = _promisors(repository)
    if not promisors:
        yield Objects(repository)
        return
    questions = ("--show-object-format", "--git-path", "objects", "--git-path", "config")
    hash_name, objects, config = repository.git("rev-parse", *questions).splitlines()
    with scratch_directory() as scratch:
        borrower = Repository.create(scratch / "git", hash_name, repository.path / objects)
        # The clone's own settings say where its remotes are, and how to log in to them.
        borrower.git("config", "include.path", repository.path / config)
        borrower.git("config", "extensions.partialClone", promisors[0])
        # Offering the clone's commits would make the remote assume that we have their files.
        options = (*borrower.options, "-c", "fetch.negotiationAlgorithm=noop")
        yield Objects(replace(borrower, path=repository.path, options=options), promisors)
