"""However a run is killed, none of its children, drafts or scratch directories stays."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from kernel_trees import said_by, start_in, url_of
from perfcompat.readers.sources import commands
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import PACKAGE
from support import GEN, PERFCOMPAT, capped, generate, run, wait_for

by_each_signal = pytest.mark.parametrize(
    "stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL], ids=lambda s: s.name
)
# It stands for any slow program: it has a temporary file and a child, and only SIGKILL ends them.
STALLING = """#!/bin/sh
trap '' TERM INT HUP
mktemp >/dev/null
sleep 100 &
echo $$ $! >{pids}.$$ && mv {pids}.$$ {pids}
wait
"""


@pytest.fixture(autouse=True)
def _own_directories(tmp_path, monkeypatch):
    for name in ("bin", "tmp"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")


def stalling(name):
    path = Path("bin", name).absolute()
    path.write_text(STALLING.format(pids=Path("pids").absolute()))
    path.chmod(0o755)
    return path


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def running_children():
    return list(filter(is_running, Path("pids").read_text().split()))


def leftovers():
    # os.walk goes on if a directory vanishes under it.
    names = [name for _, directories, files in os.walk(".") for name in directories + files]
    return [name for name in names if name.startswith(".perfcompat-draft.")] + os.listdir("tmp")


@contextmanager
def killed_afterwards(stop, *argv, **options):
    """Only the process itself gets the signal, as from kill(1)."""
    with subprocess.Popen(argv, **options) as job:
        try:
            yield job
            job.send_signal(stop)
            assert job.wait(30) == -stop
        finally:
            job.kill()


def assert_soon(stop, condition):
    """After a signal that can be caught, it must hold by the time that the process is gone."""
    if stop == signal.SIGKILL:
        wait_for(condition)
    assert condition()


def kill_once_stalled(stop, *arguments):
    with killed_afterwards(stop, PERFCOMPAT, *arguments):
        wait_for(Path("pids").exists)
    assert_soon(stop, lambda: not running_children() and not leftovers())


@by_each_signal
def test_a_killed_git_fetch_leaves_nothing_and_the_next_one_works(tmp_path, monkeypatch, stop):
    start_in(tmp_path, monkeypatch)
    Path("gitconfig").write_text(f"[uploadpack]\npackObjectsHook = {stalling('pack')}\n")
    name = f"git:{url_of('linux')}@HEAD"
    kill_once_stalled(stop, "readers", "fetch", name)
    Path("gitconfig").unlink()
    assert said_by(name) == "debug 1, new"


@by_each_signal
def test_a_killed_build_leaves_nothing(tmp_path, monkeypatch, stop):
    start_in(tmp_path, monkeypatch)
    monkeypatch.setenv("PERFCOMPAT_BUILD_FLAGS", f"FIRST={stalling('compiler')}")
    kill_once_stalled(stop, "readers", "fetch", "git:linux@HEAD")


@by_each_signal
def test_a_killed_download_leaves_nothing(stop):
    """There are more readers than workers, so some would start their programs after the signal."""
    stalling("micromamba")
    for name in "abcde":
        Path(f"{name}.toml").write_text(
            f'name = "{name}"\nkind = "perf"\n'
            'fetch = { source = "conda-forge", package = "tool", program = "tool" }\n'
        )
    kill_once_stalled(stop, "readers", "fetch", *Path().glob("*.toml"))


@by_each_signal
def test_a_killed_explanation_leaves_no_decompressor(data, stop):
    generate("", data)
    run("gzip", data, status=0)
    stalling("gzip")
    with killed_afterwards(stop, PERFCOMPAT, "explain", f"{data}.gz"):
        wait_for(Path("pids").exists)
    assert_soon(stop, lambda: not running_children() and not any(Path("tmp").glob("perfcompat.*")))


@by_each_signal
def test_a_killed_conversion_leaves_no_draft_and_no_copy_of_its_input(stop):
    argv = [PERFCOMPAT, "convert", "-", "--for", "6.1", "-o", "out.data"]
    with killed_afterwards(stop, *argv, stdin=subprocess.PIPE):
        wait_for(lambda: any(Path("tmp").glob("*/stdin")))
    assert_soon(stop, lambda: not leftovers())


@by_each_signal
def test_a_killed_matrix_leaves_no_reader(fake, stop):
    reader = fake(f"exec env -i TMPDIR=. {stalling('reader')}")
    kill_once_stalled(stop, "matrix", "--reader", reader, "--case", "plain", "-j1")


def generators_of(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    children = " ".join((task / "children").read_text() for task in tasks).split()
    return [
        child for child in children if b"--samples" in Path(f"/proc/{child}/cmdline").read_bytes()
    ]


@by_each_signal
def test_a_killed_matrix_stops_the_generator(stop):
    Path("cases.toml").write_text(
        'title = "t"\n[[case]]\nid = "long"\nabout = "a"\nargs = "--samples 100000000"\n'
    )
    argv = [PERFCOMPAT, "matrix", "--reader", "model:7.3", "--cases", "cases.toml"]
    with killed_afterwards(stop, *argv, **capped()) as job:
        wait_for(lambda: any(Path("tmp").glob("*/.perfcompat-draft.*")))
        [generator] = generators_of(job.pid)
    assert_soon(stop, lambda: not is_running(generator) and not leftovers())


@pytest.mark.parametrize("mode", ["file", "dir"])
def test_the_generator_alone_leaves_no_draft_when_its_group_is_killed(mode):
    argv = [GEN, "--samples", "900000000", "--mode", mode, "--samples-to", "list", "-o", "out"]
    with subprocess.Popen(argv, start_new_session=True, **capped()) as job:
        try:
            wait_for(lambda: len(leftovers()) == 2)
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    wait_for(lambda: sorted(os.listdir()) == ["bin", "tmp"])


def test_a_command_that_takes_too_long_is_killed_with_its_children(monkeypatch):
    def time_out_once_stalled(*_, **__):
        wait_for(Path("pids").exists)
        raise subprocess.TimeoutExpired("slow", 1)

    with monkeypatch.context() as patch:
        patch.setattr(subprocess.Popen, "communicate", time_out_once_stalled)
        with pytest.raises(PerfcompatError, match="did not finish"):
            commands.run_command([stalling("slow")])
    wait_for(lambda: not running_children())


def python(script):
    return run(sys.executable, "-c", script, env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)})


def test_a_finished_run_spares_a_daemon():
    """ssh's shared connection and git's credential cache are such, and serve other programs too."""
    python(
        "from perfcompat.readers.sources.commands import run_command\n"
        "run_command(['sh', '-c', 'sleep 100 >/dev/null 2>&1 & echo $! >pids'])"
    )
    [daemon] = running_children()
    os.kill(int(daemon), signal.SIGKILL)


def test_a_signal_inside_a_finalizer_still_ends_the_run():
    done = python(
        "import signal\nfrom perfcompat import cli\n"
        "class Unlucky:\n    def __del__(self): signal.raise_signal(signal.SIGTERM)\n"
        "cli._dispatch = lambda _: bool(Unlucky())\ncli.main()"
    )
    assert done.returncode == -signal.SIGTERM


def test_a_signal_that_a_worker_thread_takes_still_ends_the_run():
    done = python(f"""
import concurrent.futures, signal, subprocess
from perfcompat import cli
def work():
    child = subprocess.Popen(["sh", "-c", "while :; do sleep 1; done"])
    # The main thread goes to sleep while this one waits for a program.
    subprocess.run(["{GEN}", "--version"])
    signal.raise_signal(signal.SIGTERM)
    try:
        child.wait(30)
    except subprocess.TimeoutExpired:
        print("stuck")
cli.make_parser = lambda _: concurrent.futures.ThreadPoolExecutor().submit(work).result()
cli.main()
""")
    assert (done.returncode, "stuck" in done.out) == (-signal.SIGTERM, False)
