"""Runs the programs that fetch and unpack a reader, such as apt-get and git."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from perfcompat.support.errors import PerfcompatError

TIMEOUT_SECONDS = 900


class CommandError(PerfcompatError):
    """A program that a source runs has failed. The message is what it said."""


def run_command(argv: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Gives the standard output of a program such as apt-get or git."""
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
            env={**os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise PerfcompatError(f"{argv[0]} is not installed") from error
    except subprocess.TimeoutExpired as error:
        raise PerfcompatError(f"{argv[0]} did not finish in {TIMEOUT_SECONDS} seconds") from error
    if done.returncode:
        said = done.stderr.strip() or done.stdout.strip()
        raise CommandError(said or f"{argv[0]} ended with status {done.returncode}")
    return done.stdout
