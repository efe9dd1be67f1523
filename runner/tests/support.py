"""Runs the three programs as a user does."""

import json
import os
import resource
import shlex
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest

from perfcompat.support.locations import FIXTURES, ROOT, program

GEN, CHECK, PERFCOMPAT = map(program, ("perfcompat-gen", "perfcompat-check", "perfcompat"))
# Without sanitizers, for tests that cap memory or run a program thousands of times.
PLAIN = Path(os.environ.get("PERFCOMPAT_PLAIN_BIN", GEN.parent))
RECORDINGS = FIXTURES / "recordings"
PUBLIC = sorted((ROOT.parent / "shared" / "recordings").glob("*/*.data*"))
FIELD_INPUTS = sorted((ROOT.parent / "shared" / "field-inputs").glob("*.data"))
IS_FULL = bool(os.environ.get("PERFCOMPAT_FULL_TESTS"))
SHARES = 4
SANITIZER_STATUS = 99
# What a fake reader says to escape into a page, a report or a terminal.
MARKUP = r"printf '<script>alert(1)</script>]]>&\033[2J\001\377\nok 9 # SKIP [bold]\n' >&2; exit 1"

os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}"


def run(command, *arguments, status=None, **options):
    # The fixture without_sanitizers chooses another build of the three programs.
    if command in (GEN, CHECK, PERFCOMPAT):
        command = program(command.name)
    argv = list(map(os.fspath, (command, *arguments)))
    done = subprocess.run(argv, capture_output=True, check=False, timeout=300, **options)
    done.out, done.err = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    assert done.returncode != SANITIZER_STATUS, done.err
    assert "Traceback" not in done.err, done.err
    assert status is None or done.returncode == status, done.out + done.err
    return done


def _share_of_this_commit():
    """Each commit takes its own quarter of the long tables, so that in time CI runs every row."""
    if chosen := os.environ.get("PERFCOMPAT_TEST_SHARE"):
        return int(chosen) % SHARES
    if not (ROOT / ".git").exists():
        return 0
    return int(run("git", "rev-parse", "HEAD", cwd=ROOT, status=0).out, 16) % SHARES


SHARE = _share_of_this_commit()


def is_in_share(name):
    """Whether a run that is not full takes this row of a long table."""
    return IS_FULL or zlib.crc32(name.encode()) % SHARES == SHARE


def run_tool(script, *arguments, **options):
    """Runs a maintainer's tool as its make target does."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "runner"), "PERFCOMPAT_BIN": str(PLAIN)}
    return run(sys.executable, ROOT / "tools" / script, *arguments, env=environment, **options)


def generate(arguments, path, *more):
    return json.loads(run(GEN, "--json", *shlex.split(arguments), *more, "-o", path, status=0).out)


def check(path, *models, options=(), piped=False):
    argv = [CHECK, "--json", *options, *(f"--as={model}" for model in models)]
    done = run(*argv, "-", input=Path(path).read_bytes()) if piped else run(*argv, path)
    return {**json.loads(done.out), "status": done.returncode}


def verdict(path, model, **options):
    reader = check(path, model, **options)["readers"][0]
    return reader["outcome"], reader["notice"], reader["samples"], reader["cause"]


def listing(path, *options):
    lines = run(CHECK, "--samples-to", "/dev/stderr", *options, path).err.splitlines()
    return [
        row for row in map(json.loads, lines) if not {"cpus", "lost", "gaps", "task"} & set(row)
    ]


def samples(path):
    """Every value of every sample, whatever their order and wrapping."""
    return sorted(json.dumps({**row, "inside": 0}, sort_keys=True) for row in listing(path))


def dump(path, status=0):
    return run(CHECK, "--dump", path, status=status).out


def lines_of(text):
    return [json.loads(line) for line in text.split("\n") if line and not line.startswith("#")]


def assemble(text, path, *options, status=0):
    """`text` is a string, or a list with an object for each line."""
    if not isinstance(text, str):
        text = "".join(json.dumps(line) + "\n" for line in text)
    return run(GEN, "--assemble", "-", *options, "-o", path, input=text.encode(), status=status)


def named(lines, name):
    return [line for line in lines if line.get("name") == name]


def capped(memory_mb=None, file_bytes=None):
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        if memory_mb:
            resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20,) * 2)
        if file_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes,) * 2)

    return {"preexec_fn": apply}


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def patch(path, offset, layout, *values):
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, offset, *values)
    path.write_bytes(data)


def stored_records(data):
    """Offset, type and size of each record, by a parser that shares nothing with the product."""
    order = "<" if data.startswith(b"PERFILE2") else ">"
    is_pipe = struct.unpack_from(f"{order}Q", data, 8)[0] == 16
    offset, size = (16, len(data) - 16) if is_pipe else struct.unpack_from(f"{order}QQ", data, 40)
    end = offset + size
    while offset < end:
        kind, _, size = struct.unpack_from(f"{order}IHH", data, offset)
        yield offset, kind, size
        offset += size
        if kind in (66, 71):
            offset += struct.unpack_from(order + "IQ"[kind == 71], data, offset - size + 8)[0]
