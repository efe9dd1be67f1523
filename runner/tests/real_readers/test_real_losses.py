"""Real perf shows the same of a converted copy, and explain runs it as its user would."""

import os
import re
import shutil

import pytest

from commands import convert, explain
from perfcompat.corpus.cases import load_cases
from real_perf import perf, run_perf
from support import RECORDINGS, assemble, dump, generate, lines_of, named

pytestmark = pytest.mark.usefixtures("without_sanitizers")

CASES = {case.id: case for case in load_cases()}


def shown(series, path, home, *options):
    return run_perf(series, "script", *options, "-i", path, home=home, status=0).out


@pytest.mark.parametrize("series", ["5.10", "6.12"])
def test_frames_that_were_mapped_after_their_sample_keep_their_names(tmp_path, engine, series):
    file = engine.prepare(CASES["fields-deferred"], "file")
    lines = lines_of(dump(file.path))
    named(lines, "MMAP2")[0]["sample_id"]["time"] = int(named(lines, "SAMPLE")[-1]["time"]) + 1
    assemble(lines, "late.data")
    convert("late.data", perf(series).model)
    options = ("--symfs", file.symfs, "--no-inline", "-F", "ip,sym,symoff,dso")
    wanted, seen = (
        sorted(re.findall(r"\w+\+0x\w+ \(/opt/demo/demo\)", shown(*pair, tmp_path, *options)))
        for pair in (("7.3", "late.data"), (series, "out.data"))
    )
    assert (seen, len(seen)) == (wanted, 8)


def test_the_copy_names_the_functions_of_the_kernel_that_was_recorded(tmp_path, data):
    start = 0xFFFFFFFF81000000
    kernel = {"kind": "record", "misc": "KERNEL", "pid": 1, "tid": 1}
    mapping = {"name": "MMAP", "filename": "[kernel.kallsyms]_text", "len": 0x2000}
    lines = [
        {"kind": "attr", "type": "SOFTWARE", "size": 136, "sample_type": "IP|TID|TIME"},
        kernel | mapping | {"start": hex(start), "pgoff": hex(start)},
        kernel | {"name": "SAMPLE", "ip": hex(start + 0x1010), "time": 5},
    ]
    assemble(lines, data, "--mode=dir", "--files=0")
    (data / "kcore_dir").mkdir()
    symbols = {0: "_text", 0x1000: "recorded_function", 0x2000: "_etext"}
    (data / "kcore_dir/kallsyms").write_text(
        "".join(f"{start + offset:x} T {name}\n" for offset, name in symbols.items())
    )
    convert(data, "6.1")
    assert "recorded_function" in shown("6.1", "out.data", tmp_path, "-F", "ip,sym")


def test_the_jit_code_of_a_big_endian_recording_is_found_in_the_copy(tmp_path, data):
    generate("--endian big", data)
    lines = lines_of(dump(data))
    named(lines, "MMAP2")[0]["filename"] = "//anon"
    assemble(lines, data)
    assert "finds no symbols for JIT code" in explain(data, status=0)
    assert "/tmp/perf-" not in shown("7.3", data, tmp_path, "-F", "ip,dso")
    assert "LOSS" not in convert(data, "7.3").out
    assert "/tmp/perf-" in shown("7.3", "out.data", tmp_path, "-F", "ip,dso")


def test_registers_that_perf_misnames_are_not_said_to_be_read(tmp_path, data):
    generate("--endian big --sample-type regs_intr", data)
    assert "unknown:0x" in shown("7.3", data, tmp_path, "-F", "iregs")
    assert "gives the registers wrong names" in explain(data, status=0)


@pytest.mark.skipif(os.geteuid(), reason="only root can give a file away")
@pytest.mark.parametrize("name", ["6.1.data", "6.1.threads"])
def test_a_file_of_another_user_is_refused_without_force(tmp_path, data, name):
    source = RECORDINGS / name
    (shutil.copytree if source.is_dir() else shutil.copy)(source, data)
    for path in (data, *data.glob("*")):
        os.chown(path, 12345, -1)
    assert "refuses it without -f" in explain(data, status=0)
    text = explain(data, "--reader", perf("6.12").path, status=1)
    assert "stopped with an error: the file belongs to another user" in text
    assert "With -f, perf reads the file" in text
