"""Gets a recording out of an archive or an encoding. The command is tried before it is offered."""

import shutil
import subprocess
from pathlib import Path

from perfcompat import programs
from perfcompat.explaining.remedy import Remedy, free_name
from perfcompat.programs import Report
from perfcompat.support.text import as_operand, listed, quote

# For each cause, the words of a command that writes the content of a file to standard output.
FILTERS = {
    "gzip-wrapper": "gzip -dc",
    "xz-wrapper": "xz -dc",
    "zstd-wrapper": "zstd -dc",
    "bzip2-wrapper": "bzip2 -dc",
    "base64-wrapper": "base64 -di",
    "text-before-header": "tail -c +{start}",
}
# For each archive, the words before its name, and the option that names a directory to fill.
ARCHIVES = {"tar-wrapper": ("tar --force-local -xf", "-C"), "zip-wrapper": ("unzip -q", "-d")}
INNER_ARCHIVE = "perf.symbols.tar.bz2"
SYMBOL_ARCHIVE = (
    "It is a tarball made by perf archive. It holds the binaries that a recording needs, but no "
    "samples. Unpack it into ~/.debug, and run perf on the perf.data that came with it."
)
NO_REMEDY = {
    "script-text": "Text cannot be turned back into a recording; ask for the perf.data itself.",
    "unicode-text": "There is no remedy, as bytes were replaced. Copy the original in binary mode.",
    "newer-magic": "This version of perfcompat has no remedy; please update your tool.",
}


def _failure(argv: list[str], output: Path) -> str:
    """Runs the command, and returns a sentence that says why it failed, or an empty string."""
    if not shutil.which(argv[0]):
        return f"{argv[0]} would unpack it, but is not installed."
    with output.open("wb") as stream:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, stdout=stream, stderr=subprocess.PIPE, check=False
        )
    if not done.returncode:
        return ""
    complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    return f"{argv[0]} cannot unpack the file ({complaint}). Download or copy the file again."


def _is_recording(path: Path) -> bool:
    is_plain = path.is_file() and not path.is_symlink()
    return is_plain and programs.check(path)["file"]["state"] != "not-perf"


def _into_build_id_cache(quoted_archive: str) -> str:
    return f"mkdir -p ~/.debug && tar --force-local -xf {quoted_archive} -C ~/.debug"


def _extract(name: str, path: Path, cause: str, scratch: Path) -> Remedy:
    words, option = ARCHIVES[cause]
    directory = scratch / "members"
    directory.mkdir()
    argv = [*words.split(), as_operand(path), option, str(directory)]
    if failure := _failure(argv, scratch / "log"):
        return Remedy([failure])
    found = [member for member in sorted(directory.rglob("*")) if _is_recording(member)]
    if not found and (directory / ".build-id").is_dir():
        return Remedy([SYMBOL_ARCHIVE], _into_build_id_cache(quote(as_operand(name))))
    if not found:
        return Remedy(["There is no remedy: nothing in the archive is a recording."])
    # A directory of its own keeps the members from replacing the user's files.
    new = quote(free_name(name, "unwrapped", extension=""))
    members = listed(quote(member.relative_to(directory)) for member in found[:3])
    command = f"mkdir {new} && {words} {quote(as_operand(name))} {option} {new}"
    if not (directory / INNER_ARCHIVE).is_file():
        return Remedy([f"The recordings in the archive include {members}."], command)
    sentence = (
        f"It is a tarball made by perf archive --all. It holds the recording {members}, and the "
        f"profiled binaries in {INNER_ARCHIVE}. perf finds those once they are unpacked into "
        "~/.debug."
    )
    return Remedy([sentence], f"{command} && {_into_build_id_cache(f'{new}/{INNER_ARCHIVE}')}")


def unwrap(name: str, path: Path, file: Report, scratch: Path) -> Remedy:
    """`name` is what the user calls `path`."""
    cause = file["cause"]
    if cause in ARCHIVES:
        return _extract(name, path, cause, scratch)
    if cause not in FILTERS:
        return Remedy([NO_REMEDY.get(cause, "There is no remedy.")])
    words, content = FILTERS[cause].format(start=file["offset"] + 1), scratch / "content"
    if failure := _failure([*words.split(), as_operand(path)], content):
        return Remedy([failure])
    inner = programs.check(content)["file"]
    # tar undoes the compression by itself.
    if inner.get("cause") == "tar-wrapper":
        return _extract(name, path, "tar-wrapper", scratch)
    if inner["state"] == "not-perf":
        meaning = inner["flaws"][0]["meaning"]
        return Remedy([f"The unpacked content is not a recording either: {meaning}."])
    new = free_name(name, "unwrapped")
    return Remedy([], f"{words} {quote(as_operand(name))} > {quote(new)}")
