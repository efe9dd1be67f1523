"""A copy of perf's sources with their object files, kept for incremental builds.

Only the files that differ from the last build's are written, so make compiles only what they
affect. The build starts from scratch if a makefile has changed or a C file or header was removed.
"""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.sources.tree import Blob, Tree, export
from perfcompat.support import cleanup

# perf's makefiles do not notice a change to themselves, or to their tests for libraries.
_DECIDES_THE_BUILD = re.compile(r"(^|/)Makefile[^/]*$|^tools/(build|scripts)/")


def _version_in(makefile: str) -> str:
    settings = re.findall(r"^(\w+) =[ \t]*([\w.+-]*)", makefile, re.MULTILINE)
    parts: dict[str, str] = dict(reversed(settings))
    numbers = ".".join(parts.get(name) or "0" for name in ("VERSION", "PATCHLEVEL", "SUBLEVEL"))
    return numbers + parts.get("EXTRAVERSION", "")


@dataclass(frozen=True)
class BuildDirectory:
    path: Path

    @property
    def sources(self) -> Path:
        return self.path / "linux"

    @property
    def objects(self) -> Path:
        return self.path / "objects"

    @property
    def _index(self) -> Path:
        """Lists the sources. It exists only while they and the objects can be trusted."""
        return self.path / "sources.json"

    def _held(self) -> dict[str, Blob]:
        if not self._index.is_file():
            return {}
        return {path: Blob(*blob) for path, blob in json.loads(self._index.read_bytes()).items()}

    def _can_build_on(self, held: Mapping[str, Blob], wanted: Mapping[str, Blob]) -> bool:
        changed = [path for path in wanted if held.get(path) != wanted[path]]
        return not (
            any(map(_DECIDES_THE_BUILD.search, changed))
            # The objects would keep a removed header's copy, or a removed file's code.
            or any(path.endswith((".c", ".h")) for path in held.keys() - wanted.keys())
            or any((self.sources / path).is_dir() for path in changed)
        )

    def _bring_up_to_date(self, tree: Tree, wanted: Mapping[str, Blob]) -> None:
        held = self._held()
        self._index.unlink(missing_ok=True)
        if not self._can_build_on(held, wanted):
            shutil.rmtree(self.path, ignore_errors=True)
            held = {}
        for path, blob in held.items():
            if wanted.get(path) != blob:
                (self.sources / path).unlink(missing_ok=True)
        export(tree, {p: blob for p, blob in wanted.items() if held.get(p) != blob}, self.sources)
        if not held:
            self.objects.mkdir()
            # Without this file perf asks `make kernelversion`, which needs more of the tree.
            version = _version_in((self.sources / "Makefile").read_text(errors="replace"))
            (self.sources / "PERF-VERSION-FILE").write_text(f'#define PERF_VERSION "{version}"\n')

    @contextmanager
    def holding(self, tree: Tree, sources: Mapping[str, Blob]) -> Iterator[None]:
        """Wraps one run of make. Removes everything if interrupted, as objects may be truncated."""
        cleanup.watch(self.path)
        try:
            self._bring_up_to_date(tree, sources)
            yield
            self._index.write_text(json.dumps(sources))
        except BaseException:
            shutil.rmtree(self.path, ignore_errors=True)
            raise
        finally:
            cleanup.forget(self.path)
