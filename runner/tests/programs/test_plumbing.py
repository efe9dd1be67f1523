"""Pipes as input, nohup, links and broken caches."""

import os
import signal
import subprocess

import pytest

from commands import convert, matrix
from support import (
    CHECK,
    GEN,
    PERFCOMPAT,
    assemble,
    check,
    dump,
    generate,
    lines_of,
    named,
    run,
    samples,
)

FROM_FIFO = "mkfifo f; cat {name} >f & {before} f {after}"


def bash(script, status=0):
    environment = os.environ | {"PATH": f"{PERFCOMPAT.parent}:{os.environ['PATH']}"}
    return run("bash", "-c", script, status=status, env=environment)


@pytest.mark.parametrize("script", ["{before} <(cat {name}) {after}", FROM_FIFO])
@pytest.mark.parametrize(
    ("command", "name", "shown"),
    [
        ("explain {}", "perf.data", "Save it as perf.data, then run: "),
        ("convert {} --for 6.1 -o out.data", "perf.data", "100 samples"),
        ("matrix --from {} --reader model:7.3 --case plain --out o", "perf.data", "Saved in o"),
        ("cases --cases {}", "cases.toml", "unknown-user"),
        ("matrix --reader {} --case plain --out o", "reader.toml", "counter"),
    ],
)
def test_a_pipe_serves_as_a_path(tmp_path, data, few_cases, script, command, name, shown):
    generate("--writer 7.3", data)
    (tmp_path / "reader.toml").write_text(
        'name = "counter"\ncommand = ["echo", "100", "$FILE"]\n[samples]\ncount = "^(100)"\n'
    )
    before, _, after = f"perfcompat {command}".partition("{}")
    assert shown in bash(script.format(before=before, name=name, after=after)).out


def test_diff_takes_results_from_pipes(tmp_path):
    matrix("--reader", "model:6.12", "--case", "plain")
    bash("perfcompat diff <(cat out/results.json) <(cat out/results.json)")


@pytest.mark.parametrize(
    "argv",
    [
        (PERFCOMPAT, "convert", "-", "--for", "6.1", "-o", "out.data"),
        (GEN, "--from", "-", "-o", "out.data"),
    ],
    ids=["runner", "generator"],
)
def test_nohup_protects_a_run(tmp_path, data, argv):
    generate("--samples 5000", data)
    with subprocess.Popen(["nohup", *argv], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        # This is more than a pipe holds, so the program is reading by the time that it returns.
        job.stdin.write(data.read_bytes()[:-8])
        job.stdin.flush()
        job.send_signal(signal.SIGHUP)
        job.communicate(data.read_bytes()[-8:])
    assert job.returncode == 0
    assert samples("out.data") == samples(data)


def test_a_loop_of_links_as_output_is_named(tmp_path, data):
    generate("", data)
    (tmp_path / "out.data").symlink_to("out.data")
    for done in (
        convert(data, "6.1", status=2),
        run(GEN, "-o", "out.data", status=2),
        run(CHECK, "--samples-to", "out.data", data, status=2),
        run(PERFCOMPAT, "matrix", "--reader=model:6.1", "--out", "out.data", status=2),
    ):
        assert "cannot write out.data: Too many levels of symbolic links" in done.err
    assert (tmp_path / "out.data").is_symlink()


def test_a_cache_entry_without_its_version_is_named(tmp_path):
    root = tmp_path / "perfcompat/readers/perf-6.1/root"
    for name in ("usr/bin/perf", f"lib/{os.uname().machine}-linux-gnu/ld.so.2"):
        (root / name).parent.mkdir(parents=True)
        (root / name).touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    done = run(PERFCOMPAT, "matrix", "--reader", "perf-6.1", status=2, env=environment)
    assert "perf-6.1 is incomplete in" in done.err
    assert "perfcompat readers fetch perf-6.1" in done.err


def test_a_binary_without_section_headers_has_its_build_id(tmp_path, data):
    build_id = "ab" * 20
    source = b"int main() {}"
    run("cc", f"-Wl,--build-id=0x{build_id}", "-x", "c", "-o", "app", "-", input=source, status=0)
    stripped = bytearray((tmp_path / "app").read_bytes())
    # These are e_shoff, and e_shnum with e_shstrndx.
    stripped[0x28:0x30], stripped[0x3C:0x40] = bytes(8), bytes(4)
    (tmp_path / "app").write_bytes(stripped)
    generate("--mmap build-id --maps 0", data)
    lines = lines_of(dump(data))
    for mapping in named(lines, "MMAP2"):
        mapping |= {"filename": "/app", "build_id": build_id}
    assemble(lines, data)
    report = check(data, options=["--symfs", "."])
    assert [file["check"] for file in report["symbols"]["build_ids"]] == ["match"]
