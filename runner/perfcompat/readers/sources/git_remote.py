"""Fetches single commits from a URL, and keeps them under ~/.cache/perfcompat/git.

git never writes there. It fetches into a draft that borrows the objects of the cache, so that only
what is new is sent, and the result is moved in afterwards. Whatever a killed git leaves, such as a
lock or half a pack, is removed with the draft. A lock serializes the fetches from one URL.
"""

import hashlib
import os
import re
import shutil
from pathlib import Path

from perfcompat.readers.sources.commands import CommandError
from perfcompat.readers.sources.git import Repository
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import draft_of, locked
from perfcompat.support.locations import cache_home

# By the length of an object's id.
_HASHES = {40: "sha1", 64: "sha256"}


def _key(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _candidates(url: str, revision: str) -> set[str]:
    """The ids of the objects that the revision can stand for."""
    if re.fullmatch("[0-9a-fA-F]+", revision) and len(revision) in _HASHES:
        return {revision.lower()}
    nowhere = Repository.own(Path(os.devnull), cwd=Path("/"))
    listing = nowhere.git("ls-remote", "--", url, "HEAD" if revision == "@" else revision)
    if not listing:
        raise PerfcompatError(
            f"{url} has no branch or tag '{revision}'. With a URL, the revision must be a branch, "
            "a tag or a full commit id"
        )
    return {line.split()[0] for line in listing.splitlines()}


def _fetch_into(home: Path, hash_name: str, url: str, revision: str, ref: str) -> None:
    if not home.exists():
        with draft_of(home) as draft:
            Repository.create(draft, hash_name)
            (draft / ref).parent.mkdir()
            (draft / "shallow").touch()
            draft.rename(home)
    with draft_of(home) as draft:
        repository = Repository.create(draft, hash_name, lender=home / "objects")
        if (home / "shallow").stat().st_size:
            shutil.copy(home / "shallow", draft)
        repository.fetch("--depth=1", "--", url, f"+{revision}:{ref}")
        # In this order the cache is a valid repository after every step.
        for pattern in ("objects/pack/*.pack", "objects/pack/*.idx", "shallow", ref):
            for path in list(draft.glob(pattern)):
                path.replace(home / path.relative_to(draft))


def fetch(url: str, revision: str) -> tuple[Repository, str]:
    """Gives the repository that now holds the revision without its history, and its object's id."""
    try:
        candidates = _candidates(url, revision)
        hash_name = _HASHES[len(min(candidates))]
        home = cache_home() / "git" / f"{_key(url)}-{hash_name}"
        ref = f"refs/perfcompat/{_key(revision)}"
        home.parent.mkdir(parents=True, exist_ok=True)
        with locked(home.with_suffix(".turn")):
            if not (home / ref).exists() or candidates != {(home / ref).read_text().strip()}:
                _fetch_into(home, hash_name, url, revision, ref)
            return Repository.own(home), (home / ref).read_text().strip()
    except CommandError as error:
        raise PerfcompatError(f"cannot fetch '{revision}' from {url}. git says: {error}") from error
