"""A parser with output = "dump" is judged on every key that it prints."""

import pytest

from commands import matrix
from dumpers import dumper
from support import CHECK, PERFCOMPAT, PLAIN, run

pytestmark = pytest.mark.usefixtures("without_sanitizers", "tmp_path")


def cell_of(change, case="plain", extra=""):
    _, results = matrix("--reader", dumper(change, extra), "--case", case)
    return {"broken": [], "mismatches": {}, "cause": ""} | results["cells"][0]


def test_the_checkers_own_dump_is_right_for_every_case(tmp_path):
    (tmp_path / "own.toml").write_text(
        f'name = "own"\ncommand = ["{PLAIN / CHECK.name}", "--dump", "$FILE"]\n'
        'stdin = "-"\noutput = "dump"\n'
    )
    _, results = matrix("--reader", "own.toml")
    sound = {(f["case"], f["mode"]) for f in results["files"] if f["class"] in ("valid", "future")}
    cells = [
        cell
        for cell in results["cells"]
        if (cell["case"], cell["delivery"].replace("stored", "pipe")) in sound
    ]
    short = {cell["case"]: cell.get("cause") for cell in cells if cell["outcome"] != "complete"}
    assert short.pop("unknown-wraps-samples") == "SAMPLE: expected 100 lines, got 50"
    # No reader can find the fields of these samples.
    assert short.keys() == {"read-future", "read-future-no-desc", "branch-future"}
    assert {cell["delivery"] for cell in cells} == {"file", "pipe", "stored", "dir"}
    assert any("pgoff" in cell["judged"].get("MMAP2", "") for cell in cells)


@pytest.mark.parametrize(
    "change",
    [
        "lines.reverse()",
        "for s in named('SAMPLE'): s.update(ip=int(s['ip'], 16), tid=hex(s['tid']))",
        "for s in named('SAMPLE'): s.update(time=str(s['time']), addr=0, weight=None)",
        "lines = [{key: value for key, value in line.items() if value} for line in lines]",
        "for m in named('MMAP2'): m['addr'] = m.pop('start')",
        "lines += ['', '# a comment', {'kind': 'record', 'name': 'COMPRESSED2'}]",
    ],
)
def test_another_spelling_of_the_same_values_passes(change):
    cell = cell_of(change)
    assert (cell["outcome"], cell["broken"], cell["delivered"]) == ("complete", [], 100)
    assert {"ip", "tid", "time"} <= set(cell["judged"]["SAMPLE"].split())
    assert "start" in cell["judged"]["MMAP2"].split()


def test_what_it_never_prints_is_neither_failed_nor_judged():
    cell = cell_of("lines = named('SAMPLE'); lines = only('tid', 'time')")
    assert (cell["outcome"], cell["judged"]) == ("complete", {"SAMPLE": "tid time"})
    assert (cell["unit"], cell["right"], cell["expected"]) == ("value", 300, 300)


@pytest.mark.parametrize(
    ("change", "outcome", "cause"),
    [
        ("named('MMAP2')[0]['pgoff'] = 0", "wrong", "MMAP2.pgoff: expected 0x1000, got 0x0"),
        (
            "named('EXIT')[0]['sample_id']['pid'] = 7",
            "wrong",
            "EXIT.sample_id.pid: expected 4200, got 7",
        ),
        (
            "named('HOSTNAME')[0]['hostname'] = 'x'",
            "wrong",
            "HEADER_HOSTNAME.hostname: expected 'demo-host', got 'x'",
        ),
        (
            "lines.reverse()\nfor s in named('SAMPLE'): s['period'] += 1",
            "wrong",
            "SAMPLE.period: expected 250000, got 250001",
        ),
        ("named('SAMPLE')[9]['addr'] = 5", "wrong", "SAMPLE.addr: expected none, got 5"),
        ("lines.append(named('SAMPLE')[0])", "wrong", "SAMPLE: expected 100 lines, got 101"),
        ("lines.remove(named('SAMPLE')[5])", "partial", "SAMPLE: expected 100 lines, got 99"),
        ("lines = named('COMM')", "partial", "SAMPLE: expected 100 lines, got 0"),
        ("lines.remove(named('COMM')[1])", "partial", "COMM: expected 3 lines, got 2"),
        ("del named('SAMPLE')[5]['pid']", "partial", "SAMPLE.pid: expected 4200, got none"),
        ("named('COMM')[0]['cmom'] = None", "wrong", "COMM.cmom: the text form has no such key"),
        ("named('COMM')[0]['cmom'] = 0", "wrong", "COMM.cmom: the text form has no such key"),
        ("named('EXIT')[0]['sample_id'] = 3", "wrong", "EXIT.sample_id: expected an object"),
        ("lines.insert(2, 'Reading...')", "wrong", "output: line 3: expected JSON, got 'Reading"),
        ("lines.insert(0, {})", "wrong", 'output: line 1: expected a "kind" of header, attr'),
        ("lines.insert(0, [1])", "wrong", "output: line 1: expected a JSON object"),
        ("lines.insert(0, '[' * 99999)", "wrong", "output: line 1: "),
        (
            "lines[0] = {'kind': 'record', 'name': 'comm'}",
            "wrong",
            'output: line 1: expected the "',
        ),
        (
            "lines[0] = {'kind': 'record', 'name': 'attr'}",
            "wrong",
            'output: line 1: expected the "',
        ),
    ],
)
@pytest.mark.long_table
def test_a_fault_is_named(change, outcome, cause):
    cell = cell_of(change)
    assert (cell["outcome"], cell["broken"]) == (outcome, ["no-silent-loss", "reads-old"])
    assert cell["cause"].startswith(cause)
    assert len(cell["mismatches"]) == 1


def test_a_short_list_is_wrong():
    cell = cell_of("for s in named('SAMPLE'): s.get('callchain', [0]).pop()", "call-chains")
    assert cell["outcome"] == "wrong"
    assert list(cell["mismatches"]) == ["SAMPLE.callchain.count", "SAMPLE.callchain"]


@pytest.mark.parametrize(
    ("change", "field"),
    [("lines.remove(named('EXIT')[0])", "EXIT"), ("del named('EXIT')[0]['time']", "EXIT.time")],
)
def test_what_it_prints_for_the_plain_file_is_wanted_for_the_others(change, field):
    cell = cell_of(f"if 'big' in path: {change}", "big")
    assert (cell["outcome"], list(cell["mismatches"])) == ("partial", [field])


def test_the_rules_apply_as_to_other_parsers():
    assert cell_of("", "unknown-wraps-samples")["broken"] == []
    gives_up = "if named('unknown'): del lines[lines.index(named('unknown')[0]):]"
    assert cell_of(gives_up, "unknown-user")["broken"] == ["skips-unknown"]
    # The script ignores the checker's exit status, and so hides the damage.
    mute = "[lines]\nnoise = ['.']\n"
    assert cell_of("", "cut-record", mute)["broken"] == ["no-silent-loss"]
    assert cell_of("", "cut-record")["broken"] == []
    assert cell_of("", "cut-features", mute)["outcome"] == "complete"


def test_an_old_parser_may_skip_compressed_records_but_nothing_else(tmp_path):
    (tmp_path / "cases.toml").write_text(
        'title = "t"\n[[case]]\nid = "z"\nabout = "a"\nargs = "--compress aligned"\n'
        'rules = ["skips-unknown"]\n'
    )

    def broken(change):
        skips = "if named('COMPRESSED'):\n print('skipped', file=sys.stderr)\n " + change
        _, results = matrix("--reader", dumper(skips, 'reads = "6.12"'), "--cases", "cases.toml")
        return results["cells"][0].get("broken")

    unwrapped = "lines = [line for line in lines if 'inside' not in line]"
    assert broken(unwrapped) is None
    assert broken(f"{unwrapped}; lines.remove(named('COMM')[0])") == ["skips-unknown"]


def test_a_notice_on_standard_output_is_no_part_of_the_dump():
    change = "if 'big' in path: lines.append('warning: odd')"
    cell = cell_of(change, "big", "[lines]\nstdout = ['^warning']\n")
    assert (cell["outcome"], cell["notice"]) == ("complete", "other")


def test_a_dump_takes_no_pattern():
    reader = dumper(extra="[samples]\ncount = '(1)'\n")
    done = run(PERFCOMPAT, "matrix", "--reader", reader, status=2)
    assert "dumper.toml: samples: remove this table" in done.err


def test_a_parser_may_decode_build_ids_that_have_no_pid():
    """Today's layout makes nonsense of them, and that must not become the expected answer."""
    entry = {"filename": "[kernel.kallsyms]"}
    decoded = {"kind": "feature", "name": "BUILD_ID", "build_ids": [entry]}
    cell = cell_of(f"lines = named('SAMPLE') + [{decoded}]", "build-ids-without-pid")
    assert (cell["outcome"], cell["mismatches"]) == ("complete", {})
