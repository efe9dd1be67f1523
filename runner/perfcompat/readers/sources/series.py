"""Finds where a series of patches begins, and the commits that it is made of."""

from contextlib import suppress
from dataclasses import replace

from perfcompat.readers.sources.commands import CommandError
from perfcompat.readers.sources.kernel_tree import WORKING_TREE, Commit
from perfcompat.support.errors import PerfcompatError

TRUNKS = ("refs/heads/master", "refs/heads/main")


def upstream_base(tip: Commit) -> str:
    """The id of the merge base with the branch's upstream.

    Without an upstream, it is the newest commit shared with a remote, a release tag or the trunk.
    """
    git = tip.repository.git
    with suppress(CommandError):
        return git("merge-base", tip.id, "@{upstream}").strip()
    branch = git("rev-parse", "--symbolic-full-name", "HEAD").strip()
    # If there is a remote, the local master or main may itself contain the patches.
    has_remote = git("for-each-ref", "--count=1", "refs/remotes")
    trunks = [] if has_remote else git("for-each-ref", "--format=%(refname)", *TRUNKS).split()
    others = ("--remotes", "--tags=v[0-9]*", *(trunk for trunk in trunks if trunk != branch))
    walk = git("rev-list", "--first-parent", "--boundary", tip.id, "--not", *others).split()
    if not walk:
        return tip.id
    if not walk[-1].startswith("-"):
        raise PerfcompatError(
            "cannot tell where your patches begin: the branch has no upstream, and shares no "
            "commit with a remote or a release tag. Set an upstream with 'git branch "
            "--set-upstream-to', or name the commit before your patches, as in "
            "'perfcompat diff git:HEAD'"
        )
    return walk[-1].removeprefix("-")


def commits_after(base: Commit, tip: Commit) -> list[Commit]:
    """Oldest first. A merge is one step, and the working tree is the last."""
    git = tip.repository.git
    try:
        git("merge-base", "--is-ancestor", base.id, tip.id)
    except CommandError as error:
        raise PerfcompatError(
            f"--each needs a series, but {base.revision} is not an ancestor of {tip.revision}"
        ) from error
    ids = git("rev-list", "--first-parent", "--reverse", f"{base.id}..{tip.id}").split()
    commits = [replace(tip, id=each, revision=each) for each in ids]
    return [*commits, tip] if tip.revision == WORKING_TREE else commits
