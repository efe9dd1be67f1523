"""What the probes make of perf's output."""

from perfcompat.readers.perf.output import features
from perfcompat.readers.perf.output.columns import TableParser
from perfcompat.readers.perf.output.patterns import find
from perfcompat.readers.perf.probes import report, script


def rows_of(text, *fields):
    parser = TableParser(fields)
    parser.take(text.encode())
    return [row for rows in parser.finish().chunks() for row in rows]


def test_script_gives_the_values_of_each_line():
    text = " 4200  1000.000000250:  401446\n" * 2 + " instruction trace error type 1\n???\n"
    assert rows_of(text, "tid", "time", "ip") == [b"4200 1000.000000250 401446"] * 2 + [b"? ? ?"]


def test_script_keeps_a_call_chain_with_its_sample():
    text = " 4200 \n\t  1446 parse_line\n\t  1500 main\n\n"
    assert rows_of(text, "tid", "stack") == [b"4200 parse_line,main,"]


def test_report_adds_up_the_events_of_a_group():
    text = "# Samples  Symbol\n   40   2  [.] hash_block\n    7   0  [k] schedule\n"
    assert dict(report.parse(text)) == {b"hash_block": 42, b"schedule": 7}


def test_the_raw_dump_gives_the_totals():
    stdout = (
        "0x10 [0x20]: event: 74\n0x10 [0x20]: PERF_RECORD_CPU_MAP: 0-2,8\n"
        "0x30 [0x18]: event: 2\n0x30 [0x18]: PERF_RECORD_LOST: id:1: lost:5\n"
        "0x48 [0x18]: event: 3\n0x48 [0x18]: PERF_RECORD_COMM exec: demo:1/2\n"
    )
    assert script.parse_totals(stdout, "AUX data lost 3 times out of 4!") == {
        "cpus": [0, 1, 2, 8],
        "lost": 5,
        "gaps": 3,
        "tasks": [{"name": "demo", "pid": 1, "tid": 2}],
    }


def test_a_clock_resolution_of_zero_is_seen():
    [pattern] = features.PATTERNS["CLOCKID"]
    seen = [find(pattern, f"# clockid frequency: {text} MHz") for text in ("0", "1000")]
    assert seen == [{"clockid_res_ns": 0}, {"clockid_res_ns": 1}]
