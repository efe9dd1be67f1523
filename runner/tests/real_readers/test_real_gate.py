"""The gate on a real perf, and on that perf with a fault in what it writes or reads."""

import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from commands import reproducer, titles
from real_perf import ZERO_PGOFF, misreading, perf, record, recording_only, rewriting, wrapped
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

CASES = 'title = "One"\n[[case]]\nid = "plain"\nabout = ""\nprobes = ["script", "inject", "header"]'
BASELINE = ("--cases", "cases.toml", "--baseline", "base.toml")


def gate(reader, *options, status):
    return run(PERFCOMPAT, "gate", "--reader", reader, *options, status=status)


def regressions(reader, *options):
    text = gate(reader, *BASELINE, "--regressions-only", *options, status=1).out
    return [title for title in titles(text) if title.startswith("Regression")], text


def reproduced(text):
    return run("bash", "-c", reproducer(text))


@pytest.fixture
def reading_baseline(tmp_path):
    Path("cases.toml").write_text(CASES)
    gate(perf("7.3").path, *BASELINE, "--no-record", "--update", status=0)


@pytest.fixture
def sound(tmp_path, data, monkeypatch):
    """It makes one kind of recording, and has a baseline. No release is there to read beside it."""
    record("7.3", "", data)
    Path("cases.toml").write_text(CASES)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    path = recording_only("7.3", "attached", tmp_path / "perf.plain")
    gate(path, *BASELINE, "--update", status=0)
    return path


def test_a_wrong_value_in_a_recording_is_one_finding_whose_command_shows_it(tmp_path, sound):
    gate(sound, *BASELINE, status=0)
    faulty = rewriting("attached", tmp_path / "perf.faulty", ZERO_PGOFF)
    found, text = regressions(faulty, "--junit", "junit.xml", "--tap", "tap")
    assert found == ["Regression: perf record now writes a wrong PERF_RECORD_MMAP2.pgoff"]
    assert f"({faulty})FAILS:" in "".join(text.split())
    offset = re.search(r"offset (0x\w+)", " ".join(text.split()))[1]
    (line,) = reproduced(text).out.splitlines()
    assert '"pgoff":"0x0"' in line
    assert f'"at":{int(offset, 16)}' in line

    assert ElementTree.parse("junit.xml").find("testsuite").get("name").endswith(" (perf.faulty)")
    cell = "recorded-attached file record"
    assert ElementTree.parse("junit.xml").find(f".//testcase[@name='{cell}']/failure") is not None
    assert re.search(rf"^not ok \d+ {cell}$", Path("tap").read_text(), re.MULTILINE)
    assert "but not run, so not checked" in gate(faulty, *BASELINE, "--no-record", status=0).out


def test_a_malformed_recording_is_one_finding_with_all_that_follows(tmp_path, sound):
    comm = '"kind":"record","name":"COMM","comm":"odd","sample_id":false,"aligned":false,"size":38'
    faulty = rewriting("attached", tmp_path / "faulty", f"/FINISHED_INIT/i{{{comm}}}")
    found, text = regressions(faulty, "--tap", "tap")
    assert len(found) == 1
    assert "this build can no longer read this build's recording." in Path("tap").read_text()
    assert "As a result: this build can no longer read" in " ".join(text.split())


def test_the_plugin_covers_the_same_cells(tmp_path, sound):
    Path("test_own.py").write_text("def test(perfcompat_cell):\n    perfcompat_cell.check()\n")
    environment = {**os.environ, "PYTHONPATH": run(PERFCOMPAT, "--python-path").out.strip()}

    def failed(reader, *options):
        argv = ["-m", "pytest", "-p", "perfcompat.plugin", "-rf", f"--perfcompat-reader={reader}"]
        argv += ["--perfcompat-cases=cases.toml", "--perfcompat-baseline=base.toml", *options]
        text = run(sys.executable, *argv, env=environment).out
        assert " passed" in text
        return re.findall(r"^FAILED .*-(recorded-[\w-]+)\]", text, re.MULTILINE)

    faulty = rewriting("attached", tmp_path / "perf.faulty", ZERO_PGOFF)
    assert failed(sound) == failed(faulty, "--perfcompat-no-record") == []
    assert "recorded-attached-file-record" in failed(faulty)


def test_a_baseline_with_recordings_needs_a_perf_that_may_record(tmp_path, sound):
    refusal = '[ "$1" = record -o "$2" = record ] && echo "Access is limited." >&2 && exit 255'
    forbidden = wrapped("7.3", tmp_path / "forbidden", refusal)
    stored = Path("base.toml").read_text()
    for options in ((), ("--regressions-only",), ("--update",)):
        said = gate(forbidden, *BASELINE, *options, status=2).err
        assert re.search("Access is limited.*--no-record", said)
    assert Path("base.toml").read_text() == stored
    gate(forbidden, *BASELINE, "--no-record", status=0)


def test_a_field_that_is_no_longer_printed_fails_in_a_cell_that_passed(tmp_path, reading_baseline):
    found, text = regressions(misreading(tmp_path / "faulty", "/^# nrcpus avail/d"), "--no-record")
    assert found == ["Regression: some fields are no longer shown: HEADER_NRCPUS.nr_cpus_avail"]
    assert "HEADER_NRCPUS.nr_cpus_avail: no longer shown" in text


@pytest.mark.parametrize(
    ("fault", "said"),
    [("exit 1", "perf inject itself"), ("echo nonsense > $4; exit", "does not read back")],
)
def test_a_failing_inject_is_told_from_an_unreadable_output(
    tmp_path, reading_baseline, fault, said
):
    faulty = wrapped("7.3", tmp_path / "faulty", f'[ "$1" = inject ] && {{ {fault}; }}')
    assert said in " ".join(regressions(faulty, "--no-record")[1].split())


@pytest.mark.parametrize("series", ["6.12", "7.3"])
def test_a_cell_that_an_old_baseline_lacks_fails_unless_an_erratum_explains_it(tmp_path, series):
    """Each of these two cases is refused by one of the releases, and read by the other."""
    Path("base.toml").write_text('[cases]\nplain = "file"\n')
    Path("cases.toml").write_text(
        'title = "Later"\n[[case]]\nid = "plain"\nabout = ""\n'
        '[[case]]\nid = "unknown-user"\nabout = ""\nargs = "--unknown 200"\n'
        'rules = ["skips-unknown", "says-update"]\n'
        '[[case]]\nid = "cpus-unpadded"\nabout = ""\nargs = "--record cpu_map:unpadded"\n'
    )
    assert "Erratum " in gate(perf(series).path, *BASELINE, "--no-record", status=0).out
    sound_case = {"6.12": "cpus-unpadded", "7.3": "unknown-user"}[series]
    patched = wrapped(series, tmp_path / "faulty", f'case "$*" in *{sound_case}*) exit 1; esac')
    assert "no erratum explains it" in regressions(patched, "--no-record")[1]


def test_two_wrong_fields_of_one_feature_are_one_finding_with_its_offset(tmp_path, sound):
    exchanged = 's/"tod_ns"/"x"/; s/"clockid_ns"/"tod_ns"/; s/"x"/"clockid_ns"/'
    found, text = regressions(rewriting("attached", tmp_path / "faulty", exchanged))
    assert found == ["Regression: perf record now writes a wrong CLOCK_DATA.clockid_ns"]
    assert "CLOCK_DATA.clockid_ns does not match this machine: expected" in text
    assert "Also affected: CLOCK_DATA.tod_ns." in text
    assert re.search(r"\(at\s+offset\s+0x", text)
