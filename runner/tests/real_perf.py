"""Runs the fetched perf releases. A test that needs one that is missing is skipped."""

import os
import shlex

import pytest

from perfcompat.readers import registry
from support import CHECK, GEN, PLAIN, run

PERFS = {reader.info.name.removeprefix("perf-"): reader for reader in registry.released_perfs()}

# The releases whose behaviour the tests spell out. A moving suite may have left one behind.
SERIES = ("5.10", "6.1", "6.12", "7.2", "7.3")

SPIN = b"void work(void) { for (volatile int i = 0; i < 30000000; i++); } int main() { work(); }"

ZERO_PGOFF = 's/"pgoff":"0x[0-9a-f]*"/"pgoff":"0x0"/'


def perf(series):
    if series not in PERFS:
        pytest.skip(f"perf {series} has not been fetched")
    return PERFS[series]


def run_perf(series, *arguments, home, **options):
    environment = {
        **os.environ,
        "HOME": str(home),
        "PERF_CONFIG": os.devnull,
        "DEBUGINFOD_URLS": "",
    }
    return run(perf(series).path, *arguments, env=environment, cwd=home, **options)


def script_lines(series, path, home, *options):
    options = options or ("-G", "-F", "tid,time,ip")
    done = run_perf(
        series, "script", "-f", "--ns", "--itrace=e", *options, "-i", path, home=home, status=0
    )
    return sorted(
        " ".join(line.split()) for line in done.out.splitlines() if "trace error" not in line
    )


def wrapped(series, path, before="", after=""):
    """Writes a perf that runs the shell words `before` itself, and `after` its own arguments."""
    path.write_text(f'#!/bin/sh\n{before}\n{perf(series).path} "$@" {after}\n')
    path.chmod(0o755)
    return path


def record(series, options, path, source=SPIN):
    """A fresh recording of a busy loop."""
    workload = path.with_name("spin")
    if not workload.exists():
        run("cc", "-g", "-pthread", "-x", "c", "-o", workload, "-", input=source, status=0)
    words = ["record", "-q", "-N", "--no-bpf-event", *shlex.split(options)]
    words += [] if "-e" in words else ["-e", "cpu-clock:u"]
    words += [] if "-o" in words else ["-o", path]
    done = run_perf(series, *words, workload, home=path.parent)
    if done.returncode:
        pytest.skip(f"perf {series} cannot record {options} here: {done.err[:100]}")
    if done.stdout:
        path.write_bytes(done.stdout)
    return path


def recording_only(series, kind, path):
    """A perf that fails on every kind of fresh recording but one, which makes a diff quick."""
    others = 'record*|"stat record"*) exit 1'
    return wrapped(series, path, f'case "$*" in *" -o recorded-{kind} "*) ;; {others} ;; esac')


def rewriting(kind, path, edit="", options=""):
    """perf 7.3 with a fault: its one kind of recording goes through sed and the generator."""
    sound = recording_only("7.3", kind, path.with_name("perf.plain"))
    path.write_text(
        f'#!/bin/sh\n{sound} "$@" || exit\n'
        f'case "$*" in record*" -o recorded-{kind} "*) ;; *) exit 0 ;; esac\n'
        f"{PLAIN / CHECK.name} --dump recorded-{kind} | sed '{edit}' |\n"
        f"{PLAIN / GEN.name} --assemble - {options} -o edited && mv edited recorded-{kind}\n"
    )
    path.chmod(0o755)
    return path


def misreading(path, edit):
    """perf 7.3 with a fault: its standard output goes through sed."""
    path.write_text(f"#!/bin/bash\nset -o pipefail\n{perf('7.3').path} \"$@\" | sed '{edit}'\n")
    path.chmod(0o755)
    return path
