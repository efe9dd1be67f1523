"""The fetched readers, each in a directory of its own under ~/.cache/perfcompat/readers.

The reader's source fills the directory. The cache adds a launcher script, and makes sure that the
directory appears whole or not at all.
"""

import shlex
from dataclasses import replace

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.source import Request, Source
from perfcompat.support.files import draft_of
from perfcompat.support.locations import reader_cache

LAUNCHER = "run"


def find(name: str, source: Source) -> Executable | None:
    home = reader_cache() / name
    executable = source.locate(home)
    if not executable:
        return None
    return replace(executable, path=str(home / LAUNCHER), is_emulated=source.needs_emulator)


def fetch(name: str, source: Source, request: Request) -> None:
    """Replaces what the cache held under this name, but only once the new copy is complete."""
    home = reader_cache() / name
    home.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(home) as draft:
        draft.mkdir()
        source.install(draft, request)
        executable = source.locate(draft)
        assert executable, "install() raises unless it leaves the program"
        argv = [word.replace(str(draft), str(home)) for word in executable.argv]
        (draft / LAUNCHER).write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
        (draft / LAUNCHER).chmod(0o755)
        if home.exists():
            # The old copy is then removed together with the draft's temporary directory.
            home.rename(draft.with_name("old"))
        draft.rename(home)
