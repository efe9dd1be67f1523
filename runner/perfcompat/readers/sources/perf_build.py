"""Builds the perf of a Linux tree, out of tree, and keeps it under ~/.cache/perfcompat/builds.

A build is identified by the content of perf's sources, the flags and the compiler. So a commit that
was only reworded or rebased over other subsystems is not built again. Each build has a log beside
it, whose first line is the make command with all its flags.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.build_directory import BuildDirectory
from perfcompat.readers.sources.commands import CommandError, run_command
from perfcompat.readers.sources.git import repository_variables
from perfcompat.readers.sources.tree import Blob, Tree
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import draft_of, keep_newest, locked, short_digest
from perfcompat.support.locations import cache_home
from perfcompat.support.process import Limits, Sink, Supervisor
from perfcompat.support.text import listed, one_line

FLAGS_VARIABLE = "PERFCOMPAT_BUILD_FLAGS"
# These leave out what has no part in reading or writing a recording. DEBUG=1 compiles faster, and
# without WERROR=0 an old release fails on the warnings of a new compiler. perf 6.1 takes any
# value of BUILD_BPF_SKEL for a yes, even 0.
DEFAULT_FLAGS = (
    *("NO_JEVENTS=1", "NO_LIBPYTHON=1", "NO_LIBPERL=1", "NO_SLANG=1", "NO_GTK2=1", "NO_JVMTI=1"),
    *("NO_LIBLLVM=1", "NO_RUST=1", "NO_LIBUNWIND=1", "NO_LIBBFD=1"),
    *("NO_SHELLCHECK=1", "BUILD_BPF_SKEL=", "WERROR=0", "DEBUG=1"),
)
# perf builds without these libraries, and then reads less.
LIBRARIES = ("libtraceevent", "libzstd", "libelf", "libdw", "zlib", "liblzma")
LIMITS = Limits(seconds=3600, output_mb=256)
# The cache keeps the builds that were used last. A perf takes 15 MB, and a build directory with its
# sources and objects takes 200 MB.
MOST_BUILDS, MOST_BUILD_DIRECTORIES = 24, 2
# What the user's own make passes on, such as O= or a jobserver, is not meant for this build.
INHERITED_FROM_MAKE = (
    *("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES"),
    *("O", "OUTPUT", "srctree", "objtree"),
)
# The environment variables that affect how perf's makefiles build.
BUILD_VARIABLES = ("CC", "CXX", "LLVM", "ARCH", "CROSS_COMPILE", "EXTRA_CFLAGS", "LDFLAGS")

_MISSING = re.compile(
    r"fatal error: '?([\w./+-]+\.h)'?:? (?:No such file|file not found)"
    r"|([\w.+-]+)(?::| is) (?:command not found|not found|missing on this system)"
    r"|^make(?:\[\d+\])?: ([\w.+-]+): No such file"
    r"|cannot find -l([\w.+-]+)",
    re.MULTILINE,
)
_ERROR = re.compile(r"^.*(?:\berror: |undefined reference|\*\*\* [^\[]).*", re.MULTILINE)


def user_flags(text: str, origin: str) -> list[str]:
    try:
        flags = shlex.split(text)
    except ValueError as error:
        raise PerfcompatError(f"{origin}: cannot be split into words ({error})") from error
    for flag in flags:
        if not re.match(r"\w+\+?=|-j\d+$", flag) or re.match(r"(O|OUTPUT)=", flag):
            raise PerfcompatError(
                f"{origin}: expected make variables such as DEBUG=0 (but not O= or OUTPUT=); "
                f"got '{flag}'"
            )
    return flags


def _version_of(*argv: str) -> str:
    try:
        return run_command(argv).partition("\n")[0]
    except PerfcompatError:
        return ""


def why_it_failed(log: str) -> str:
    missing = dict.fromkeys(name for found in _MISSING.findall(log) for name in found if name)
    reasons = [f"Missing: {listed(missing)}."] if missing else []
    if first := _ERROR.search(log):
        reasons.append(f"The first error: {first[0].strip()[:300]}")
    return "".join(f"\n  {reason}" for reason in reasons)


@contextmanager
def _progress(log: Path) -> Iterator[Sink]:
    """Gives a sink that writes the log, and on a terminal also shows what is being compiled."""
    with log.open("wb", buffering=0) as stream:
        if not sys.stderr.isatty():
            yield stream.write
            return
        # Imported here because the plugin must work without rich.
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = (
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
            task, compiled = progress.add_task("configuring", total=None), list[bytes]()

            def take(piece: bytes) -> None:
                stream.write(piece)
                compiled.extend(re.findall(rb"\bCC +\S*?([\w.-]+\.o)", piece))
                if compiled:
                    text = f"{len(compiled)} files compiled: {compiled[-1].decode()}"
                    progress.update(task, description=text)

            yield take


def _environment(temporary: Path, directory: BuildDirectory) -> dict[str, str]:
    dropped = repository_variables().union(INHERITED_FROM_MAKE)
    return {name: value for name, value in os.environ.items() if name not in dropped} | {
        "LC_ALL": "C",
        # A compiler that is killed leaves its temporary files.
        "TMPDIR": str(temporary),
        # perf's makefiles run git, which must not find a repository that the cache lies in.
        "GIT_CEILING_DIRECTORIES": str(directory.path),
    }


def _make(flags: Sequence[str], directory: BuildDirectory, log: Path) -> bool:
    # An earlier build's perf must never pass for this one's.
    (directory.objects / "perf").unlink(missing_ok=True)
    jobs = len(os.sched_getaffinity(0))
    make = ["make", "-C", "tools/perf", f"-j{jobs}", f"O={directory.objects}", *flags]
    with (
        scratch_directory() as temporary,
        closing(Supervisor()) as supervisor,
        _progress(log) as sink,
    ):
        sink(f"$ {shlex.join(make)}\n".encode(errors="replace"))
        argv = ["/bin/sh", "-c", '"$@" 2>&1', "sh", *make]
        environment = _environment(temporary, directory)
        done = supervisor.run(argv, LIMITS, cwd=directory.sources, env=environment, sink=sink)
    return not done.status and (directory.objects / "perf").is_file()


class BuildError(PerfcompatError):
    def __init__(self, tree_name: str, log: Path) -> None:
        super().__init__(
            f"perf did not build from {tree_name}."
            f"{why_it_failed(log.read_text(errors='replace'))}\n"
            f"  The log is {log}. To pass variables to make, set {FLAGS_VARIABLE}."
        )
        self.tree_name = tree_name


@dataclass(frozen=True)
class _Build:
    tree: Tree
    sources: Mapping[str, Blob]
    flags: Sequence[str]
    log: Path

    def run(self, directory: BuildDirectory, destination: Path) -> None:
        """Leaves the programs in `destination`."""
        if re.search(r"[\s:#$%]", str(directory.path)):
            raise PerfcompatError(
                f"perf's makefiles cannot work in {cache_home()}; set XDG_CACHE_HOME to a path "
                "without spaces or the characters :#$%"
            )
        name = self.tree.describe()
        print(
            one_line(f"Building perf from {name}; the log is {self.log}"),
            file=sys.stderr,
            flush=True,
        )
        with directory.holding(self.tree, self.sources):
            is_built = _make(self.flags, directory, self.log)
        if not is_built:
            raise BuildError(name, self.log)
        for program in ("perf", "perf-archive"):
            if (directory.objects / program).exists():
                shutil.copy(directory.objects / program, destination)


def _library_versions() -> dict[str, str]:
    return {name: _version_of("pkg-config", "--modversion", name) for name in LIBRARIES}


def _default_flags(libraries: Mapping[str, str]) -> list[str]:
    # From 6.2 on, the build stops without this library unless it is told to do without.
    return [*DEFAULT_FLAGS, *([] if libraries["libtraceevent"] else ["NO_LIBTRACEEVENT=1"])]


@contextmanager
def _builds() -> Iterator[Path]:
    """Serializes builds: each uses every CPU, and the next may find its perf already built."""
    builds = cache_home() / "builds"
    builds.mkdir(parents=True, exist_ok=True)
    with locked(builds / "lock"):
        try:
            yield builds
        finally:
            keep_newest(builds.glob("[!.]*/"), MOST_BUILDS)
            keep_newest(builds.glob("*.log"), MOST_BUILDS)
            keep_newest(cache_home().glob("objects/*"), MOST_BUILD_DIRECTORIES)


def build(tree: Tree, own_flags: Sequence[str] = ()) -> Executable:
    """`own_flags` come last, so they win over the user's and the default ones."""
    libraries, sources = _library_versions(), tree.perf_sources()
    flags = [
        *_default_flags(libraries),
        *user_flags(os.environ.get(FLAGS_VARIABLE, ""), FLAGS_VARIABLE),
        *own_flags,
    ]
    variables = [os.environ.get(name) for name in BUILD_VARIABLES]
    setting = (flags, libraries, variables, _version_of("cc", "--version"))
    home = cache_home() / "builds" / short_digest(repr((sorted(sources.items()), setting)))
    if not (home / "perf").is_file():
        # The top Makefile holds the version, so trees of two releases do not share their objects.
        objects = cache_home() / "objects" / short_digest(repr((sources["Makefile"], setting)))
        with _builds(), draft_of(home) as draft:
            if not (home / "perf").is_file():
                draft.mkdir()
                _Build(tree, sources, flags, home.with_suffix(".log")).run(
                    BuildDirectory(objects), draft
                )
                shutil.rmtree(home, ignore_errors=True)
                draft.rename(home)
    with suppress(OSError):
        home.touch()
    return replace(Executable.local(home / "perf"), commit=tree.describe())


def _has_opencsd() -> bool:
    try:
        run_command(["cc", "-E", "-"], stdin="#include <opencsd/c_api/opencsd_c_api.h>\n")
    except CommandError:
        return False
    return True


def build_release(tree: Tree, destination: Path, name: str) -> None:
    """Builds it as a distribution does, without assertions and with the CoreSight decoder."""
    flags = [*_default_flags(_library_versions()), "EXTRA_CFLAGS=-DNDEBUG"]
    flags += ["CORESIGHT=1"] if _has_opencsd() else []
    with _builds() as builds, draft_of(builds / name) as objects:
        release = _Build(tree, tree.perf_sources(), flags, builds / f"{name}.log")
        release.run(BuildDirectory(objects), destination)
