"""What `perfcompat diff` does in a kernel tree: the default BEFORE and AFTER, and --each."""

import argparse
from collections.abc import Callable
from pathlib import Path

from perfcompat.readers.definition import GIT_PREFIX
from perfcompat.readers.sources.kernel_tree import WORKING_TREE, Commit, find_commit, tree_of
from perfcompat.readers.sources.perf_build import BuildError
from perfcompat.readers.sources.series import commits_after, upstream_base
from perfcompat.readers.sources.tree import Snapshot
from perfcompat.support.errors import EXIT_ERROR, EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.text import count, say
from perfcompat.views.findings_report import paragraph


def fill_in_sides(arguments: argparse.Namespace) -> None:
    """AFTER is by default the working tree, and BEFORE the commit that the patches apply to."""
    if arguments.after:
        return
    try:
        head = find_commit(WORKING_TREE, Path.cwd())
        head.perf_sources()
    except PerfcompatError as error:
        raise PerfcompatError(
            "this directory is not in a Linux clone. Run diff in one to test its patches, or name "
            "the two builds to compare: perfcompat diff BEFORE AFTER"
        ) from error
    arguments.after = GIT_PREFIX + WORKING_TREE
    arguments.before = arguments.before or GIT_PREFIX + upstream_base(head)[:12]


def changes_nothing(arguments: argparse.Namespace) -> bool:
    """Whether both trees have the same perf sources. If so, it also prints a message."""
    before, after = (_commit_of(side) for side in (arguments.before, arguments.after))
    if is_same := before.perf_sources() == tree_of(after).perf_sources():
        say(
            *paragraph(
                f"Nothing to test: perf's sources are unchanged since {before.describe()}.",
                hanging="",
            )
        )
    return is_same


def _commit_of(side: str) -> Commit:
    if not side.startswith(GIT_PREFIX):
        raise PerfcompatError(
            f"--each needs two commits, such as git:HEAD~3 git:HEAD; got '{side}'"
        )
    return find_commit(side.removeprefix(GIT_PREFIX), Path.cwd())


def _steps(base: Commit, tip: Commit) -> list[tuple[Commit, Commit | Snapshot]]:
    steps = [(commit, tree_of(commit)) for commit in commits_after(base, tip)]
    # Leave out the working tree if it has no uncommitted changes to perf.
    if tip.revision == WORKING_TREE and steps[-1][1].perf_sources() == tip.perf_sources():
        steps.pop()
    if not steps:
        raise PerfcompatError(f"--each: there is no commit after {base.describe()}")
    return steps


def judge_each(arguments: argparse.Namespace, compare: Callable[[argparse.Namespace], int]) -> int:
    """Compares each commit with the last one before it that builds."""
    base, tip = _commit_of(arguments.before), _commit_of(arguments.after)
    steps, place = _steps(base, tip), arguments.after.removesuffix(tip.revision)
    before, sources = arguments.before, base.perf_sources()
    verdicts: list[tuple[int, str, str]] = []
    for number, (commit, tree) in enumerate(steps, 1):
        name, after = tree.describe(), place + commit.revision[:12]
        say(*paragraph(f"[{number}/{len(steps)}] {name}"), "")
        if (own := tree.perf_sources()) == sources:
            verdicts.append((EXIT_OK, "changes nothing in perf", name))
            continue
        sides = {"before": before, "after": after, "out": arguments.out / str(number)}
        try:
            status = compare(argparse.Namespace(**vars(arguments) | sides))
        except BuildError as error:
            if error.tree_name != name:
                raise
            say(str(error), "")
            verdicts.append((EXIT_ERROR, "does not build", name))
            continue
        say("")
        verdicts.append((status, "regresses" if status else "passes", name))
        before, sources = after, own

    for number, (_, verdict, name) in enumerate(verdicts, 1):
        say(*paragraph(f"{number}. {name} {verdict}.", hanging="   "))
    first_bad = next((name for status, _, name in verdicts if status), "")
    ending = f"The first bad commit is {first_bad}."
    say(*paragraph(ending if first_bad else f"No regression in {count(len(steps), 'commit')}."))
    statuses = {status for status, _, _ in verdicts}
    return EXIT_FINDINGS if EXIT_FINDINGS in statuses else max(statuses)
