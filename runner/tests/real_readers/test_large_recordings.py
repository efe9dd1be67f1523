"""A recording too large to hold in memory is judged as strictly as a small one."""

import json
import os
import sys
from pathlib import Path

import pytest

from commands import explain, matrix
from perfcompat.corpus.files import MOST_SAMPLES_IN_MEMORY
from perfcompat.support.locations import ROOT
from real_perf import perf, wrapped
from support import GEN, PERFCOMPAT, PLAIN, generate, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

MANY = MOST_SAMPLES_IN_MEMORY + 1000
EVERY_FIELD = (
    "--sample-type cpu,addr,weight,phys_addr,data_page_size,code_page_size,regs_user,regs_intr "
    "--branch-type hw_index"
)


def verified(reader, path, status):
    run(PERFCOMPAT, "verify", "--reader", reader, "--out", "out", path, status=status)
    return json.loads(Path("out/verify.json").read_text())["cells"]


@pytest.mark.parametrize(("arguments", "fields"), [(EVERY_FIELD, 13), ("--group", 4)])
def test_every_value_is_judged(data, arguments, fields):
    generate(f"--samples {MANY} {arguments}", data)
    for cell in verified(perf("7.3").path, data, status=0):
        assert cell["outcome"] == "complete"
        assert cell["right"] == cell["expected"] >= MANY
        assert len(cell["judged"]["SAMPLE"].split()) == fields


@pytest.mark.parametrize(
    ("edit", "outcome", "right", "cause"),
    [
        ("7000s/250000/250001/", "wrong", MANY - 1, "samples differ in period"),
        ("7000s/$/ stray/", "wrong", MANY - 1, "samples differ in tid, time, period, ip"),
        ("7000,7002d", "partial", MANY - 3, None),
        ("7000p", "wrong", MANY, "samples that the file does not hold: 1"),
    ],
)
def test_one_fault_among_many_samples_is_found(tmp_path, data, edit, outcome, right, cause):
    generate(f"--samples {MANY}", data)
    real = verified(wrapped("6.12", tmp_path / "perf", after=f"| sed '{edit}'"), data, status=1)[0]
    assert (real["outcome"], real["right"], real.get("cause")) == (outcome, right, cause)


def test_a_model_and_its_perf_misread_alike(data):
    generate(f"--samples {MANY} --sample-type phys_addr --branch-type hw_index,counters", data)
    real, model = verified(perf("6.1").path, data, status=0)
    assert real["outcome"] == "wrong"
    assert real["value_digests"] == model["value_digests"] != {}


def test_each_encoding_and_command_is_judged(data):
    generate(f"--samples {MANY}", data)
    _, results = matrix("--from", data, "--reader", perf("7.3").path, "--case", "unknown-user")
    cells = [cell for cell in results["cells"] if cell["command"] != "inject"]
    assert {(cell["outcome"], cell["right"]) for cell in cells} == {("complete", MANY)}


def test_explain_runs_a_reader_and_tries_its_fix(data):
    generate(f"--samples {MANY} --compress unaligned", data)
    text = explain(data, "--reader", perf("5.10").path, status=1)
    assert f"showed 0 of the {MANY} samples" in text
    assert "Fix: " in text


def test_memory_does_not_grow_with_the_samples(tmp_path, data):
    run(GEN, "--samples", "400000", "-o", data, status=0)
    # Only the Python is measured, since perf maps the whole file.
    script = (
        "import resource, sys; from perfcompat.cli import main; status = main();"
        "print(status, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT / "runner"), "PERFCOMPAT_BIN": str(PLAIN)}
    argv = [sys.executable, "-c", script, "verify", "--reader", perf("6.12").path, data]
    # A process inherits the peak of the one that started it, so a small one comes between.
    done = run("sh", "-c", '"$@"; exit', "sh", *argv, env=environment)
    status, peak_mib = map(int, done.out.split()[-2:])
    assert (status, peak_mib < 60) == (0, True)
