"""Real perf shows what the generator meant to write."""

import pytest

from real_perf import run_perf
from support import generate, stored_records


def test_real_perf_shows_the_functions_in_their_proportions(tmp_path, data):
    generate("--symfs .", data)
    report = run_perf(
        "6.12",
        "report",
        "--stdio",
        "--no-children",
        "-g",
        "none",
        "--sort",
        "sym",
        "--symfs",
        ".",
        home=tmp_path,
    )
    lines = [line.split() for line in report.out.splitlines() if "[.]" in line]
    assert [(line[0], line[2]) for line in lines] == [
        ("40.00%", "hash_block"),
        ("30.00%", "sort_keys"),
        ("20.00%", "parse_line"),
        ("10.00%", "write_output"),
    ]


@pytest.mark.parametrize("size", [12, 16])
def test_real_perf_prints_the_tracepoint_by_its_format(tmp_path, data, size):
    generate(f"--tracepoint {size} --mode pipe", data)
    assert [s for _, kind, s in stored_records(data.read_bytes()) if kind == 66] == [size]
    assert run_perf("6.12", "script", "-F", "trace", "-i", data, home=tmp_path).out.split()[:4] == [
        "NR",
        "4",
        "=",
        "0",
    ]
