"""Says which of the profiled binaries perf will not find on this machine.

A recording holds addresses and no names, so perf needs exactly the builds that ran.
"""

import os
from contextlib import suppress
from pathlib import Path

from perfcompat.explaining.remedy import Concern
from perfcompat.programs import Report
from perfcompat.support.text import count, some_of

KERNEL = "[kernel.kallsyms]"
# These are the names of memory that no file backs.
ANONYMOUS = ("[", "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:")
HEADINGS = {
    "missing": "Profiled binaries that are not on this machine",
    "mismatch": "Profiled binaries that have a different build id on this machine",
}
REMEDY = (
    "To get function names, run perf archive on the machine that made the recording, and unpack "
    "the tarball into ~/.debug here. Or copy that machine's files to DIR, and pass --symfs DIR."
)


def _is_found_by_build_id(build_id: str | None) -> bool:
    """Looks in perf's build-id cache, and among the distribution's debug files."""
    if not build_id:
        return False
    entry = f".build-id/{build_id[:2]}/{build_id[2:]}"
    cache = os.environ.get("PERF_BUILDID_DIR") or os.path.expanduser("~/.debug")
    return os.path.exists(f"{cache}/{entry}") or os.path.exists(f"/usr/lib/debug/{entry}.debug")


def _is_running_kernel(build_id: str) -> bool:
    with suppress(OSError):
        return bytes.fromhex(build_id) in Path("/sys/kernel/notes").read_bytes()
    return False


def _is_lacking(binary: Report) -> bool:
    if not binary["samples"] or binary["file"].startswith(ANONYMOUS):
        return False
    is_absent = binary["check"] in ("missing", "mismatch")
    return is_absent and not _is_found_by_build_id(binary["recorded"])


def _kernel_is_lacking(symbols: Report, recording: Path) -> bool:
    ids = [each["recorded"] for each in symbols["build_ids"] if each["file"].startswith(KERNEL)]
    if not symbols["kernel_samples"] or not any(ids) or (recording / "kcore_dir").is_dir():
        return False
    return not any(_is_found_by_build_id(each) or _is_running_kernel(each) for each in ids if each)


def concerns(symbols: Report, recording: Path) -> list[Concern]:
    """`symbols` is what the checker reports with --symfs /."""
    lacking = sorted(filter(_is_lacking, symbols["build_ids"]), key=lambda each: -each["samples"])
    sentences = []
    for check, words in HEADINGS.items():
        own = [each for each in lacking if each["check"] == check]
        if names := [f"{each['file']} ({count(each['samples'], 'sample')})" for each in own]:
            sentences.append(f"{words}: {some_of(names)}.")
    samples = sum(each["samples"] for each in lacking)
    if _kernel_is_lacking(symbols, recording):
        samples += symbols["kernel_samples"]
        kernel_samples = count(symbols["kernel_samples"], "sample")
        sentences.append(f"The profiled kernel ({kernel_samples}) is not the one running here.")
    if not sentences:
        return []
    brief = (
        f"cannot show function names for {count(samples, 'sample')}, because the profiled binaries "
        "are missing here or are different builds. Fetch them with perf archive"
    )
    return [Concern(brief, [*sentences, REMEDY])]
