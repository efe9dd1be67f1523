"""Times the way from an edit of one file to its verdict, in a clone made of Debian's source."""

import os
import subprocess
import sys
import time
from pathlib import Path

from perfcompat.readers.sources.debian_release import source_of
from perfcompat.readers.sources.tree import export
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import EXIT_FINDINGS
from perfcompat.support.locations import program, reader_cache

EDITED = "tools/perf/util/session.c"
GIT = ("git", "-c", "user.name=bench", "-c", "user.email=", "-c", "commit.gpgsign=false")


def make_clone(series: str, clone: Path) -> None:
    tree = source_of(series, os.environ.get("PERFCOMPAT_MIRROR", ""))
    export(tree, tree.perf_sources(), clone)
    for words in ("init -q", "add -f .", "commit -qm Linux", f"tag v{series}"):
        subprocess.run([*GIT, *words.split()], cwd=clone, check=True)


def timed(name: str, clone: Path, *words: str) -> None:
    """Each run has an edit of its own, and so a new binary."""
    with (clone / EDITED).open("a") as source:
        source.write(f"const long edited_{time.time_ns()} = 1;\n")
    environment = os.environ | {"XDG_CACHE_HOME": str(clone.with_name("cache"))}
    start = time.perf_counter()
    argv = [str(program("perfcompat")), *words]
    done = subprocess.run(argv, cwd=clone, env=environment, capture_output=True, check=False)
    if done.returncode > EXIT_FINDINGS:
        sys.exit(done.stderr.decode(errors="replace"))
    print(f"| {name} | {time.perf_counter() - start:.0f} s |", flush=True)


def main(series: str) -> None:
    with scratch_directory() as scratch:
        clone, cache = scratch / "linux", scratch / "cache/perfcompat"
        make_clone(series, clone)
        # Nothing has been built yet, but the fetched releases are there.
        cache.mkdir(parents=True)
        (cache / "readers").symlink_to(reader_cache())
        print(f"\n| In a clone of {series} | Takes |\n|---|---|")
        timed("the first build", clone, "readers", "fetch", f"git:v{series}")
        timed("a build after an edit of one file", clone, "readers", "fetch", "git:.")
        timed("from an edit to the first verdict", clone, "diff")
        timed("from the next edit to its verdict", clone, "diff")


if __name__ == "__main__":
    main(sys.argv[1])
