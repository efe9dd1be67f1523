"""Real perf is the outside witness of the description, which generator and checker share."""

import re

import pytest

from perfcompat.support.locations import FIXTURES
from real_perf import record, run_perf
from support import PUBLIC, RECORDINGS, assemble, check, dump, lines_of, named

pytestmark = pytest.mark.usefixtures("without_sanitizers")

EVERY_FIELD = (FIXTURES / "cases" / "text" / "every-sample-field.jsonl").read_text()
SAMPLES = named(lines_of(EVERY_FIELD), "SAMPLE")
# How perf prints the file's modification time, and what zstd makes of the records.
CAPTURED = ("# captured on",)
PACKED = ("# data size", "# feat offset")

both_byte_orders = pytest.mark.parametrize("endian", ["little", "big"])


def shown(path, home, command, ignored):
    done = run_perf("7.3", *command, "-f", "-i", path, home=home)
    return done.returncode, [line for line in done.out.split("\n") if not line.startswith(ignored)]


def assert_copy_shows_the_same(path, copy, home):
    assemble(dump(path), copy)
    ignored = CAPTURED if check(path)["file"]["compression"] == "none" else CAPTURED + PACKED
    for command in (["script"], ["report", "--header-only", "-I"]):
        assert shown(copy, home, command, ignored) == shown(path, home, command, ignored)


@pytest.mark.long_table
@pytest.mark.parametrize("path", [*sorted(RECORDINGS.iterdir()), *PUBLIC], ids=lambda p: p.name)
def test_perf_shows_the_same_for_the_copy_of_a_recording(tmp_path, data, path):
    if check(path)["file"]["state"] != "intact":
        pytest.skip("damage is not copied")
    assert_copy_shows_the_same(path, data, tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        "-g -k mono --switch-events --namespaces --all-cgroups -s",
        "--call-graph dwarf,64 -I -d -W -c 20000000",
        "-e {cpu-clock:u,task-clock:u}:S -z",
    ],
)
def test_perf_shows_the_same_for_the_copy_of_a_fresh_recording(tmp_path, data, options):
    assert_copy_shows_the_same(record("7.3", options, data), tmp_path / "copy", tmp_path)


def test_perf_reads_a_real_recording_that_was_turned_big_endian(tmp_path, data):
    assemble(dump(RECORDINGS / "6.12.data"), data, "--endian", "big")
    status, lines = shown(data, tmp_path, ["script"], CAPTURED)
    assert (status, lines) == shown(RECORDINGS / "6.12.data", tmp_path, ["script"], CAPTURED)
    assert len(lines) > 10


def hexadecimal(text):
    return int(text, 16)


def expected_in_raw_dump(sample):
    """Patterns for what dump_sample() prints of the values that the text gives a sample."""
    read, ip = sample["read"], sample["ip"]
    yield (
        rf"{sample['cpu']} {sample['time']} .*: {sample['pid']}/{sample['tid']}: {ip} "
        rf"period: {sample['period']} addr: {sample['addr']}\n"
    )
    yield r"fffffffffffffe00.*\n" + "".join(
        rf".*: 0*{hexadecimal(frame):x}\n" for frame in sample["callchain"][1:]
    )
    for entry in sample["branch_stack"]["entries"]:
        flags = " +".join(
            letter
            for name, letter in {"mispred": "M", "predicted": "P", "in_tx": "T"}.items()
            if name in entry
        )
        yield (
            rf"{hexadecimal(entry['from']):x} -> 0*{hexadecimal(entry['to']):x} "
            rf"{entry['cycles']} cycles +{flags} +0"
        )
    for kind in ("user", "intr"):
        values = sample[f"regs_{kind}"]["regs"]
        yield rf"{kind} regs: .* ABI 64-bit\n" + "".join(rf".* 0x0*{v[2:]}\n" for v in values)
    yield rf"ustack: size {sample['stack_user']['dyn_size']},"
    if weights := sample.get("weight_struct"):
        yield rf"weight: {weights['var1_dw']},{weights['var2_w']:#x},{weights['var3_w']:#x}\n"
    else:
        yield rf"weight: {sample['weight']}\n"
    yield rf"data_src: {sample['data_src']}\n"
    yield rf"phys_addr: {sample['phys_addr']}\n"
    yield rf"data page size: {sample['data_page_size'] >> 20}M\n"
    yield rf"code page size: {sample['code_page_size'] >> 10}K\n"
    yield rf"transaction: {sample['transaction'][2:]}\n"
    yield rf"time enabled 0*{read['time_enabled']:x}\n.*time running 0*{read['time_running']:x}\n"
    yield rf"id 0*{read['id']:x}, value 0*{read['value']:x}, lost {read['lost']}\n"


@both_byte_orders
@pytest.mark.parametrize("series", ["6.12", "7.3"])
def test_perf_finds_every_field_of_a_sample_where_the_description_puts_it(
    tmp_path, data, series, endian
):
    assemble(EVERY_FIELD, data, "--endian", endian)
    # A sample whose id names no event is not shown, so this holds id and stream_id apart too.
    printed = run_perf(series, "script", "-D", "-i", data, home=tmp_path, status=0).out
    parts = re.split(r"\n(?=\d+ \d+ .*PERF_RECORD_SAMPLE)", printed)[1:]
    for sample, part in zip(SAMPLES, parts, strict=True):
        assert [p for p in expected_in_raw_dump(sample) if not re.search(p, part)] == []


@both_byte_orders
def test_perf_finds_the_cgroup_and_the_sample_id_where_the_description_puts_them(
    tmp_path, data, endian
):
    assemble(EVERY_FIELD, data, "--endian", endian)
    options = ("--show-task-events", "--show-cgroup-events", "--ns", "-G")
    fields = ("-F", "pid,tid,cpu,time,cgroup")
    printed = run_perf("7.3", "script", *options, *fields, "-i", data, home=tmp_path, status=0).out
    assert [" ".join(line.split()) for line in printed.splitlines()] == [
        "4200/4201 [006] 1000.000001000: PERF_RECORD_COMM: demo-worker:4200/4201",
        "4200/4201 [004] 1000.000002000: PERF_RECORD_CGROUP cgroup: 77 /demo/first",
        "4200/4201 [002] 1000.000003000: PERF_RECORD_CGROUP cgroup: 78 /demo/second",
        "4200/4201 [003] 1000.000250000: /demo/first",
        "4200/4201 [005] 1000.000500000: /demo/second",
    ]
