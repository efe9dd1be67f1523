"""explain with a real perf, on PATH or as its --reader."""

import json
import re

import pytest

from commands import apply_fix, convert, explain
from perfcompat.corpus.cases import load_cases
from real_perf import perf, run_perf, script_lines, wrapped
from support import PERFCOMPAT, RECORDINGS, assemble, generate, run


def test_a_known_failure_names_its_erratum():
    said = explain(RECORDINGS / "5.10.pipe.data", "--reader", perf("6.1").path, status=1)
    assert "This failure is known: see 'perfcompat show old-end-marker'." in said


def test_only_an_erratum_of_the_same_symptom_is_named_and_damage_is_in_the_lead(data):
    generate("--attr-size 144 --damage sample-size", data)
    said = " ".join(explain(data, "--reader", perf("6.1").path, status=1).split())
    assert "than this release supports. The file is also damaged" in said
    assert "than such a release supports." in said
    assert "This failure is known: see 'perfcompat show attr-too-large'." in said


def test_a_named_reader_decides_the_status(tmp_path):
    path = RECORDINGS / "6.1.z.data"
    assert "its model, perf 6.1,-zstd will miss samples: a perf built without zstd" in explain(
        path, "--reader", "model:6.1,-zstd", status=1
    )
    assert "Fix" not in explain(path, "--reader", perf("6.12").path, status=0)
    text = explain(path, "--reader", perf("5.10").info.name, status=1)
    assert "In a real run of perf 5.10" in text
    assert ",-zstd -o" in text


def test_a_parser_that_needs_the_program_is_not_judged(tmp_path):
    (tmp_path / "reader.toml").write_text(
        'name = "mute"\ncommand = ["echo", "$FILE", "$ELF"]\n[samples]\ncount = "^([0-9]+)"\n'
    )
    done = run(PERFCOMPAT, "explain", RECORDINGS / "6.1.data", "--reader", "reader.toml", status=2)
    assert "mute cannot be tested on this file: it needs the profiled program" in done.err
    assert "Fix" not in done.out


def test_a_fix_that_does_not_help_the_reader_is_not_printed(tmp_path):
    lossy = wrapped("6.12", tmp_path / "perf", after="| sed 9d")
    text = explain(RECORDINGS / "6.1.data", "--reader", lossy, status=1)
    assert "also fails to read the whole of a converted copy" in text
    assert "Fix" not in text


def test_a_reader_that_skips_unknown_records_has_not_read_them(data):
    generate("--unknown 200", data)
    text = explain(data, "--reader", perf("7.3").path, status=1)
    assert "However, it skips 1 record of a type that no release knows" in text
    assert "Fix" not in text


def test_the_first_sentence_is_about_the_perf_on_path(tmp_path):
    own = perf("6.1")
    text = explain(RECORDINGS / "7.3.z.data", own_perf=own.path, status=0)
    assert text.startswith(f"Your perf {own.info.version} cannot read ")
    assert (
        "more than this release supports. To convert the file, run the command on the last" in text
    )
    apply_fix(text)
    [copy] = tmp_path.glob("*.for-6.1*")
    assert script_lines("6.1", copy, tmp_path) == script_lines(
        "7.3", RECORDINGS / "7.3.z.data", tmp_path
    )
    again = explain(copy, own_perf=own.path, status=0)
    assert again.startswith(f"Your perf {own.info.version} reads ")
    assert "Fix" not in again


def test_a_distributions_perf_is_known_by_trial_and_not_by_its_version(tmp_path):
    relabel = (
        f'[ "$1" = version ] && {{ {perf("6.12").path} "$@" | sed "1s/ 6.*/ 5.14.0/"; exit; }}'
    )
    vendors = wrapped("6.12", tmp_path / "vendors", relabel)
    said = convert(RECORDINGS / "7.3.data", "./vendors").out
    assert "perf 5.14.0 behaves like perf 6.12" in said
    assert "attr size 144 -> 136" in said
    assert "In a real run of perf 5.14.0, perf script and perf report read every sample" in said
    assert explain(RECORDINGS / "6.12.data", own_perf=vendors, status=0).startswith(
        "Your perf 5.14.0 reads"
    )


def test_convert_writes_nothing_that_the_named_binary_does_not_read(tmp_path):
    lossy = wrapped("6.12", tmp_path / "lossy", after="| sed 9d")
    assert "cannot read the converted copy" in convert(RECORDINGS / "6.1.data", lossy, status=1).err
    assert not (tmp_path / "out.data").exists()


def test_a_cause_that_the_model_does_not_foresee_is_not_made_up(tmp_path):
    broken = wrapped(
        "6.12", tmp_path / "broken", 'case "$*" in *" -i "*) echo out of cheese >&2; exit 1; esac'
    )
    text = explain(RECORDINGS / "6.12.data", own_perf=broken, status=0)
    assert re.match(r'Your perf \S+ cannot read \S+: it says "out of cheese"\. No remedy', text)


def test_perfs_warnings_are_foretold_and_explained(tmp_path, data):
    lost = {"kind": "record", "name": "LOST", "lost": 7}
    (tmp_path / "lost.jsonl").write_text(json.dumps(lost))
    generate("--add lost.jsonl", data)
    assert "lost 1 chunks" in run_perf("6.12", "script", "-i", data, home=tmp_path).err
    for own in (None, perf("6.12").path):
        text = explain(data, own_perf=own, status=0)
        assert 'perf will warn "lost N chunks": the ring buffer overflowed' in text
        assert "will also print" not in text


def test_metadata_that_is_too_short_is_not_taken_for_newer(tmp_path, data):
    [case] = [case for case in load_cases() if case.id == "short-aux-info"]
    (tmp_path / "short.jsonl").write_text(case.text.inline)
    generate("--add short.jsonl", data)
    text = explain(data, own_perf=perf("6.12").path, status=1)
    assert "is too short for its decoder. No remedy is known" in text
    assert "newer than" not in text


@pytest.mark.parametrize(
    ("jitdump", "attr", "reason"),
    [
        ({}, {}, ""),
        ({"flags": "0x100"}, {}, "flags have bits that no perf knows"),
        ({"version": 2}, {}, "version is above 1"),
        ({"magic": 7}, {}, "magic number"),
        ({"flags": 1}, {}, "no TIME_CONV record"),
        ({}, {"use_clockid": 0}, "Record again with perf record -k 1"),
        ({}, {"clockid": 4}, "Record again with perf record -k 1"),
        (None, {}, "that file does not exist"),
    ],
)
def test_explain_foretells_whether_inject_takes_a_jitdump(tmp_path, data, jitdump, attr, reason):
    path, thread = tmp_path / "jit-4100001.dump", {"pid": 4100001, "tid": 4100001}
    if jitdump is not None:
        assemble([{"kind": "header", "format": "jitdump", "pid": 4100001} | jitdump], path)
    clock = {"sample_type": "IP|TID|TIME", "sample_id_all": 1, "use_clockid": 1, "clockid": 1}
    mapping = {"name": "MMAP2", "start": 4096, "len": 4096, "prot": 5, "filename": str(path)}
    records = [mapping | thread, {"name": "SAMPLE", "ip": 8192, "time": 9} | thread]
    lines = [{"kind": "attr", "type": 1} | clock | attr, *({"kind": "record"} | r for r in records)]
    assemble(lines, data)
    injected = run_perf("6.12", "inject", "--jit", "-i", data, "-o", "out", home=tmp_path)
    text = explain(data, own_perf=perf("6.12").path, status=0)
    assert ("inject --jit will refuse" in text) == bool(injected.returncode) == bool(reason)
    assert (reason or "which is valid") in text
