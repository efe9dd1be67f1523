"""Writes a script for tools/perf/tests/shell, so that a fix can go upstream with a test.

The script needs no perfcompat. The files that perf cannot record for itself are packed into it.
"""

import base64
import gzip
import io
import tarfile
import textwrap
from pathlib import Path

from markupsafe import Markup

from perfcompat.judging.errata import Erratum, Reproducer
from perfcompat.readers.reading import pinned_environment
from perfcompat.readers.sources.commands import run_command
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import FIXTURES, search_path
from perfcompat.support.process import SHELL
from perfcompat.support.text import listed, one_line
from perfcompat.views.pages import TEMPLATES, render

COMMENT_WIDTH = 78


def _packed(directory: Path) -> str:
    """The archive holds no time and no owner, so the same files always give the same script."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for path in sorted(path for path in directory.rglob("*") if not path.is_dir()):
            member = tarfile.TarInfo(str(path.relative_to(directory)))
            member.size, member.mode = path.stat().st_size, path.stat().st_mode & 0o100 | 0o644
            tar.addfile(member, io.BytesIO(path.read_bytes()))
    return base64.encodebytes(gzip.compress(archive.getvalue(), mtime=0)).decode().rstrip()


def script(name: str, about: str, reproducer: Reproducer, inputs: Path) -> str:
    """The files under `inputs` are packed into it."""
    names = [path.name for path in sorted(inputs.iterdir())]
    return render(
        TEMPLATES / "shell_test.sh",
        name=name,
        about=textwrap.wrap(one_line(about), COMMENT_WIDTH, break_on_hyphens=False),
        packed=_packed(inputs) if names else "",
        packed_names=one_line(listed(names)),
        # These are code, whose tabs must stay tabs.
        prepare=Markup(reproducer.prepare.strip()),
        check=Markup(reproducer.check.strip()),
    )


def erratum_test(erratum: Erratum) -> str:
    if not (reproducer := erratum.reproducer):
        reason = "perf does that on purpose" if erratum.deliberate else "it has no reproducer"
        raise PerfcompatError(
            f"{erratum.id} has no test and no report, since {reason}; 'perfcompat show "
            f"{erratum.id}' gives a command that shows it"
        )
    with scratch_directory() as inputs:
        variables = {"PATH": search_path(), "FIXTURES": str(FIXTURES)}
        run_command(
            [*SHELL, f"set -e\n{reproducer.generate}"],
            inputs,
            environment=pinned_environment(inputs) | variables,
        )
        about = f"This test fails if perf has this fault: {erratum.title}."
        return script(erratum.id, about, reproducer, inputs)
