"""Runs the programs that fetch and unpack a reader, such as apt-get and git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from perfcompat.support.cleanup import Family, scratch_directory
from perfcompat.support.errors import PerfcompatError

TIMEOUT_SECONDS = 900


class CommandError(PerfcompatError):
    """A program that a source runs has failed. The message is what it said."""


def run_command(
    argv: Sequence[str | Path],
    cwd: Path | None = None,
    *,
    environment: Mapping[str, str] = os.environ,
    stdin: str = "",
    stdout: IO[bytes] | None = None,
) -> str:
    """Gives the program's standard output, unless that goes to the file `stdout`.

    The program stays in this process's session, where git and ssh can ask for a password.
    """
    family = Family()
    # A program that is killed cannot remove its temporary files, so they go with this directory.
    with scratch_directory() as temporary:
        try:
            done = subprocess.run(
                argv,
                cwd=cwd,
                input=stdin,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
                check=False,
                env={**environment, **family.variables, "LC_ALL": "C", "TMPDIR": str(temporary)},
            )
        except FileNotFoundError as error:
            raise PerfcompatError(f"{argv[0]} is not installed") from error
        except subprocess.TimeoutExpired as error:
            family.kill()
            raise PerfcompatError(
                f"{argv[0]} did not finish in {TIMEOUT_SECONDS} seconds"
            ) from error
    output = done.stdout or ""
    if done.returncode:
        said = done.stderr.strip() or output.strip()
        raise CommandError(said or f"{argv[0]} ended with status {done.returncode}")
    return output
