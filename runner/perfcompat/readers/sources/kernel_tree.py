"""Finds the commit that `git:REV` or `git:REPOSITORY@REV` names, and exports perf's part of it.

The repository is only read: its work tree, index and refs stay as they are.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.sources.commands import CommandError, run_command
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import cache_home

# What the build of perf reads. tools/perf/MANIFEST has a shorter list, but in some releases that
# leaves out files that the build needs.
PERF_SOURCES = re.compile(
    r"(?:Makefile|COPYING|scripts|lib|kernel/bpf/disasm\.[ch]|include/uapi"
    r"|tools/(?:perf|arch|bpf|build|include|lib|scripts)"
    r"|arch/[^/]+/(?:tools|include/uapi|entry/syscalls|kernel/syscalls))(?=/|$)"
)
# As git itself tells a URL from a path: there is a colon before any slash.
_URL = re.compile(r"[^/]+:")


def _git(repository: Path, *words: str | Path) -> str:
    return run_command(["git", "-C", repository, *words])


def _version_in(makefile: str) -> str:
    settings = re.findall(r"^(\w+) =[ \t]*([\w.+-]*)", makefile, re.MULTILINE)
    parts: dict[str, str] = dict(reversed(settings))
    numbers = ".".join(parts.get(name) or "0" for name in ("VERSION", "PATCHLEVEL", "SUBLEVEL"))
    return numbers + parts.get("EXTRAVERSION", "")


@dataclass(frozen=True)
class Commit:
    repository: Path
    id: str
    # What the user called it.
    revision: str

    def describe(self) -> str:
        """In the form that kernel developers cite a commit in."""
        form = '--format=%h ("%s")'
        words = ("log", "-1", "--no-show-signature", "--abbrev=12", form, self.id)
        return _git(self.repository, *words).strip()

    def perf_sources(self) -> dict[str, str]:
        """By path, the mode and object of each file."""
        listing = _git(self.repository, "ls-tree", "-r", "-z", "--full-tree", self.id)
        entries = (entry.partition("\t") for entry in listing.split("\0"))
        sources = {path: content for content, _, path in entries if PERF_SOURCES.match(path)}
        if not {"Makefile", "tools/perf/Makefile"} <= sources.keys():
            raise PerfcompatError(
                f"{self.revision} of {self.repository} lacks Makefile or tools/perf, so it is "
                "not a Linux tree. Name one, as in git:../linux@HEAD"
            )
        return sources

    def export(self, directory: Path) -> None:
        tops = {found[0] for path in self.perf_sources() if (found := PERF_SOURCES.match(path))}
        archive = directory.with_name("sources.tar")
        # In a subdirectory, git archive would take only that directory.
        git_directory = _git(self.repository, "rev-parse", "--absolute-git-dir").strip()
        _git(Path(git_directory), "--git-dir=.", "archive", "-o", archive, self.id, *sorted(tops))
        directory.mkdir()
        run_command(["tar", "-xf", archive, "-C", directory])
        archive.unlink()
        # Without this file perf asks `make kernelversion`, which needs more of the tree.
        version = _version_in((directory / "Makefile").read_text(errors="replace"))
        (directory / "PERF-VERSION-FILE").write_text(f'#define PERF_VERSION "{version}"\n')


def _split(name: str, here: Path) -> tuple[str, str]:
    """A path, a URL and a revision such as HEAD@{1} can each hold an '@' of their own."""
    places = [found.start() for found in re.finditer(r"(?<=.)@(?=[^{])", name)]
    for place in places:
        if (here / Path(name[:place]).expanduser()).is_dir():
            return name[:place], name[place + 1 :]
    if places:
        return name[: places[-1]], name[places[-1] + 1 :]
    return ".", name


def _fetched(url: str, revision: str) -> Commit:
    """Takes one commit without its history, so the revision must be one that the server knows."""
    repository = cache_home() / "git" / hashlib.sha256(url.encode()).hexdigest()[:16]
    repository.mkdir(parents=True, exist_ok=True)
    _git(repository, "init", "--quiet", "--bare")
    ref = f"refs/perfcompat/{hashlib.sha256(revision.encode()).hexdigest()[:16]}"
    try:
        _git(repository, "fetch", "--quiet", "--depth=1", "--", url, f"+{revision}:{ref}")
    except CommandError as error:
        raise PerfcompatError(
            f"cannot fetch '{revision}' from {url}, where only a branch, a tag or a whole commit "
            f"id will do: {str(error).splitlines()[0]}"
        ) from error
    return Commit(repository, _git(repository, "rev-parse", f"{ref}^{{commit}}").strip(), revision)


def find_commit(name: str, here: Path) -> Commit:
    """`name` is what follows "git:". A relative repository is taken from `here`."""
    place, revision = _split(name, here)
    if not revision or revision.startswith("-"):
        raise PerfcompatError(f"git:{name}: expected git:REV or git:REPOSITORY@REV")
    repository = (here / Path(place).expanduser()).resolve()
    if not repository.is_dir() and _URL.match(place):
        return _fetched(place, revision)
    try:
        _git(repository, "rev-parse", "--git-dir")
    except CommandError as error:
        raise PerfcompatError(
            f"git:{name}: {repository} cannot be read as a git repository. Run this in a Linux "
            f"clone, or name one, as in git:../linux@{revision}. git says: {error}"
        ) from error
    try:
        # A revision such as :/text takes all that follows for its text, so this needs two steps.
        found = _git(repository, "rev-parse", "--verify", "--quiet", revision).strip()
        commit = _git(repository, "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")
    except CommandError as error:
        raise PerfcompatError(f"git:{name}: {repository} has no commit '{revision}'") from error
    return Commit(repository, commit.strip(), revision)
