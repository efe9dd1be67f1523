"""Finds the commit or the working tree that `git:REV` or `git:REPOSITORY@REV` names.

The repository is only read: its work tree, index, refs, objects and settings stay as they are.

`git:REV` means the repository of the current directory, or in a TOML file the repository that
contains the file. GIT_DIR and git's other repository variables override that, as in a hook or under
`git bisect run`. They do not affect `git:REPOSITORY@REV`, and the build does not see them. A named
repository may use SHA-256 ids, or be bare under safe.bareRepository=explicit.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.sources import git_remote
from perfcompat.readers.sources.commands import CommandError
from perfcompat.readers.sources.git import READ_ONLY, Repository, detached_environment
from perfcompat.readers.sources.git_objects import Objects, objects_of
from perfcompat.readers.sources.tree import (
    EXECUTABLE,
    LINK,
    PERF_SOURCES,
    PLAIN,
    Blob,
    File,
    Snapshot,
    require_linux,
)
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import DEFAULT_OUT

# In place of a revision, this names the working tree with its uncommitted changes.
WORKING_TREE = "."
# As git itself tells a URL from a path: there is a colon before any slash.
_URL = re.compile(r"[^/]+:")


@dataclass(frozen=True)
class Commit:
    repository: Repository
    id: str
    # What the user called it.
    revision: str
    # The repository's path or URL, for messages.
    origin: str

    def describe(self) -> str:
        """In the form that kernel developers cite a commit in."""
        form = '--format=%h ("%s")'
        words = ("rev-list", "--no-walk", "--encoding=UTF-8", "--abbrev=12", form, self.id)
        return self.repository.git("--no-replace-objects", *words).partition("\n")[2].strip()

    @contextmanager
    def _objects(self) -> Iterator[Objects]:
        try:
            with objects_of(self.repository) as objects:
                yield objects
        except CommandError as error:
            raise PerfcompatError(
                f"cannot read the files of {self.revision} of {self.origin}: {error}"
            ) from error

    def perf_sources(self) -> dict[str, Blob]:
        with self._objects() as objects:
            files = objects.files(self.id)
        require_linux(files, f"{self.revision} of {self.origin}")
        return {path: blob for path, blob in files.items() if PERF_SOURCES.match(path)}

    def read(self, sources: Mapping[str, Blob]) -> Iterator[tuple[str, File]]:
        with self._objects() as objects:
            yield from objects.read(self.id, sources)


def _file_at(path: Path) -> File | None:
    if path.is_symlink():
        return File(LINK, os.readlink(bytes(path)))
    if not path.is_file():
        return None
    return File(EXECUTABLE if path.stat().st_mode & 0o100 else PLAIN, path.read_bytes())


def _working_tree(head: Commit) -> Snapshot:
    """A snapshot of the files that `git add --all` would leave in the index."""
    repository = head.repository
    try:
        questions = ("--show-object-format", "--show-toplevel")
        hash_name, top = repository.git("rev-parse", *questions).splitlines()
    except CommandError as error:
        raise PerfcompatError(f"{head.origin} has no working tree. git says: {error}") from error
    which = ("--cached", "--others", "--exclude-standard", f"--exclude={DEFAULT_OUT}/")
    paths = repository.git("ls-files", "-z", "--full-name", *which, "--", ":/").split("\0")
    files = {path: _file_at(Path(top, path)) for path in filter(PERF_SOURCES.match, paths)}
    present = {path: file for path, file in files.items() if file}
    return Snapshot(
        f"{head.id[:12]}+ (that commit and, if there are any, uncommitted changes)",
        present,
        hash_name,
    )


def _split(name: str, here: Path) -> tuple[str, str]:
    """A path, a URL and a revision such as HEAD@{1} can each hold an '@' of their own."""
    places = [found.start() for found in re.finditer(r"(?<=.)@(?=[^{])", name)]
    for place in places:
        if (here / Path(name[:place]).expanduser()).is_dir():
            return name[:place], name[place + 1 :]
    if places:
        return name[: places[-1]], name[places[-1] + 1 :]
    return "", name


def _local(place: str, here: Path) -> Repository:
    if not place:
        # git's variables may hold paths that are relative to the current directory.
        start = Path.cwd() if "GIT_DIR" in os.environ else here.resolve()
        return Repository(start, {**os.environ, **READ_ONLY})
    path = (here / Path(place).expanduser()).resolve()
    # safe.bareRepository=explicit guards against a bare repository that git finds by accident, but
    # the user named this one. --git-dir would work too, but skips git's ownership check.
    options = ("-c", "safe.bareRepository=all") if (path / "HEAD").is_file() else ()
    return Repository(path, detached_environment() | READ_ONLY, options)


def _commit(repository: Repository, expression: str, revision: str, origin: str) -> Commit:
    try:
        # A revision such as :/text takes all that follows for its text, so this needs two steps.
        found = repository.git("rev-parse", "--verify", expression).strip()
        commit = repository.git("rev-parse", "--verify", f"{found}^{{commit}}").strip()
    except CommandError as error:
        # git ends with this line whatever went wrong.
        said = str(error).removesuffix("fatal: Needed a single revision").strip()
        cause = f". git says: {said}" if said else ""
        raise PerfcompatError(f"{origin} has no commit '{revision}'{cause}") from error
    return Commit(repository, commit, revision, origin)


def find_commit(name: str, here: Path) -> Commit:
    """`name` is what follows "git:". A relative repository is taken from `here`.

    For the working tree, this gives the commit that is checked out.
    """
    place, revision = _split(name, here)
    if not revision or revision.startswith("-"):
        raise PerfcompatError(f"git:{name}: expected git:REV or git:REPOSITORY@REV")
    repository = _local(place, here)
    if not repository.path.is_dir() and _URL.match(place):
        return _commit(*git_remote.fetch(place, revision), revision, place)
    origin = str(repository.path / repository.environment.get("GIT_DIR", ""))
    try:
        repository.git("rev-parse", "--git-dir")
    except CommandError as error:
        raise PerfcompatError(
            f"git:{name}: {origin} cannot be read as a git repository. Run this in a Linux "
            f"clone, or name one, as in git:../linux@{revision}. git says: {error}"
        ) from error
    return _commit(repository, "HEAD" if revision == WORKING_TREE else revision, revision, origin)


def tree_of(commit: Commit) -> Commit | Snapshot:
    return _working_tree(commit) if commit.revision == WORKING_TREE else commit
