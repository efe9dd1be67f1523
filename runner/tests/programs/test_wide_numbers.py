"""Integers beyond 2^53 are printed as strings, and are numbers again inside the runner."""

import json

import pytest

from perfcompat import programs
from perfcompat.corpus.cases import load_cases, select_cases
from support import CHECK, PERFCOMPAT, assemble, dump, named, run

# A time of `perf record -k realtime`. A double cannot hold it.
TIME = 1_798_574_836_123_456_789
LINES = [
    {"kind": "attr", "sample_type": "IP|TIME", "sample_id_all": 1, "ids": [2**53, 2**53 + 1]},
    {"kind": "record", "name": "COMM", "comm": str(TIME), "sample_id": {"time": TIME}},
    {"kind": "record", "name": "SAMPLE", "ip": 2**64 - 1, "time": TIME},
    {"kind": "record", "name": "LOST", "lost": 2**63 + 1},
    {"kind": "record", "name": "BPF_EVENT", "tag": "9876543210987654"},
    {"kind": "record", "name": "STAT_CONFIG", "data": [{"tag": TIME}]},
    {"kind": "record", "name": "unknown", "type": 40, "sample_id": {"time": TIME}},
]


def rounded_by_a_double(text):
    numbers = []
    for line in text.splitlines():
        json.loads(line, parse_int=lambda digits: numbers.append(int(digits)))
    return [number for number in numbers if abs(number) > 2**53]


def test_a_dump_comes_back_through_jq(tmp_path, data):
    assemble(LINES, data)
    assemble(run("jq", "-c", ".", input=dump(data).encode(), status=0).out, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == data.read_bytes()


def test_only_what_a_double_would_round_is_in_quotes(tmp_path, data):
    assemble(LINES, data, "--truth-to", "truth")
    run(CHECK, "--samples-to", "samples", data)
    for text in (dump(data), (tmp_path / "truth").read_text()):
        assert '"ids":[9007199254740992,"9007199254740993"]' in text
        assert rounded_by_a_double(text) == []
    assert rounded_by_a_double((tmp_path / "samples").read_text()) == []


@pytest.mark.parametrize(("index", "printed"), [(-(2**53), "%d"), (-(2**53) - 1, '"%d"')])
def test_the_same_holds_below_zero(data, index, printed):
    assemble([{"kind": "record", "name": "THREAD_MAP", "entries": [{"pid": index}]}], data)
    assert f'"pid":{printed % index},' in dump(data)
    assert named(programs.dump(data), "THREAD_MAP")[0]["entries"][0]["pid"] == index


def test_the_runner_gets_numbers_and_leaves_strings_of_digits_alone(tmp_path, data):
    assemble(LINES, data)
    _, attr, comm, sample, lost, event, config, unknown = programs.dump(data)
    assert attr["ids"] == [2**53, 2**53 + 1]
    assert (comm["comm"], comm["sample_id"]["time"], sample["time"]) == (str(TIME), TIME, TIME)
    assert (lost["lost"], unknown["sample_id"]["time"]) == (2**63 + 1, TIME)
    assert (event["tag"], config["data"][0]["tag"]) == ("9876543210987654", TIME)
    programs.check(data, "--samples-to", "samples")
    samples, totals = programs.read_listing(tmp_path / "samples")
    assert samples == [{"time": TIME, "ip": 2**64 - 1}]
    assert (totals["lost"], totals["tasks"][0]["name"]) == (2**63 + 1, str(TIME))


def test_the_corpus_holds_no_number_that_a_double_would_round(tmp_path):
    run(PERFCOMPAT, "corpus", "corpus", "--case", "fields-samples", status=0)
    answers = sorted((tmp_path / "corpus").glob("*.jsonl"))
    assert {tuple(rounded_by_a_double(path.read_text())) for path in answers} == {()}


def test_the_truth_of_a_case_has_the_numbers_of_its_dump(engine):
    (case,) = select_cases(load_cases(), ["fields-samples"])
    file = engine.prepare(case, "file")
    assert named(file.truth.text_form(), "SAMPLE") == named(programs.dump(file.path), "SAMPLE")
