"""The gate, with readers that misbehave in every way that we could think of."""

import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cells import gate_result_of
from commands import titles, unwrapped
from perfcompat import programs
from perfcompat.judging.baseline import load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from support import MARKUP, PERFCOMPAT, run, wait_for

pytestmark = pytest.mark.usefixtures("without_sanitizers")


def gate(reader, cases, *options, status):
    return run(PERFCOMPAT, "gate", "--reader", reader, "--cases", cases, *options, status=status)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


SILENT, FATAL = ["no-silent-loss", "reads-old"], ["no-crash", "reads-old"]


def test_an_honest_reader_passes(fake, few_cases):
    assert "fake passes: of 2 tests, 2 passed." in gate(fake(), few_cases, status=0).out


@pytest.mark.parametrize(
    ("misbehaviour", "outcome", "rules"),
    [
        ("sed 1d samples", "data missing (99 of 100 right)", SILENT),
        ("sed '1s/time\":1/time\":2/' samples", "wrong (99 of 100 right)", SILENT),
        ("cat samples; head -1 samples", "wrong", SILENT),
        ("head -10 samples", "data missing (10 of 100 right)", SILENT),
        ("true", "data missing (0 of 100 right)", SILENT),
        ("cat samples; kill -SEGV $$", "crashed", FATAL),
        ("cat samples; exit 139", "crashed", FATAL),
        (
            "cat samples; echo 'a.c:1:2: runtime error: misaligned' >&2",
            "correct, with a warning",
            ["no-crash", "no-false-alarm"],
        ),
        ("yes", "hung", FATAL),
        ("yes >&2", "hung", FATAL),
        ("exec yes > flood", "hung", FATAL),
        ("cat samples; exit 1", "refused", ["reads-old"]),
    ],
)
def test_a_misbehaving_reader_fails(fake, few_cases, misbehaviour, outcome, rules):
    line = gate(fake(misbehaviour), few_cases, "--tap", "-", status=1).out.splitlines()[2]
    assert line.startswith(f"# failure: {outcome}; this breaks {rules[0]}, the rule that a reader ")
    assert re.findall(r"breaks ([\w-]+)", line) == rules


def test_a_reader_is_held_to_its_memory_limit(fake, few_cases):
    greedy = f"{sys.executable} -c 'bytes(400 << 20)' 2>/dev/null && cat samples"
    gate(fake(greedy), few_cases, status=0)
    gate(fake(greedy, extra="[limits]\nmemory_mb = 200"), few_cases, status=1)


@pytest.mark.parametrize(("ending", "status"), [("wait", 1), ("cat samples", 0)])
def test_no_process_is_left_behind(tmp_path, fake, few_cases, ending, status):
    pids = tmp_path / "pids"
    reader = fake(
        f"sleep 300 & echo $! >> {pids}; setsid sleep 300 & echo $! $$ >> {pids}; {ending}"
    )
    done = gate(reader, few_cases, "--timeout", "2", status=status)
    assert ("hung; this breaks no-crash" in unwrapped(done.out)) == bool(status)
    # Three processes for each of the two cases, and for the plain file as their control.
    assert len(pids.read_text().split()) == 9
    wait_for(lambda: not any(map(is_alive, pids.read_text().split())))


def test_ctrl_c_ends_the_readers_too(tmp_path, fake, few_cases):
    pids = tmp_path / "pids"
    argv = [
        PERFCOMPAT,
        "gate",
        "--reader",
        fake(f"echo $$ >> {pids}; exec sleep 300"),
        "--cases",
        few_cases,
    ]
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as runner:
        wait_for(pids.exists)
        runner.send_signal(signal.SIGINT)
        assert runner.stderr.read() == b"perfcompat: interrupted\n"
    assert not any(map(is_alive, pids.read_text().split()))
    assert not list(tmp_path.glob("perfcompat.*"))


def test_a_readers_text_stays_text(tmp_path, fake, few_cases):
    done = gate(fake(MARKUP), few_cases, "--junit", "junit.xml", "--tap", "results.tap", status=1)
    said = r"<script>alert(1)</script>]]>&\x1b[2J\x01\xff"
    assert said in done.out
    assert done.out.replace("\n", "").isprintable()
    suite = ElementTree.parse("junit.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "2")
    assert said in suite.find(".//failure").text
    verdicts = [
        line
        for line in (tmp_path / "results.tap").read_text().splitlines()
        if not line.startswith("#")
    ]
    assert verdicts == [
        "TAP version 13",
        "1..2",
        "not ok 1 plain file read",
        "not ok 2 unknown-user file read",
    ]


def test_a_script_is_found_beside_its_toml_file(fake, few_cases):
    reader = fake()
    reader.write_text(reader.read_text().replace('"./fake.sh"', '"sh", "fake.sh"'))
    gate(reader, few_cases, status=0)


def test_rules_are_selectable(fake, few_cases):
    few_cases.write_text(
        few_cases.read_text().replace('"Plain."', '"Plain."\nargs = "--samples 7"')
    )
    reader = fake('cat samples; [ "$(wc -l <samples)" = 100 ] || echo hmm >&2')
    gate(reader, few_cases, "--rule", "no-false-alarm", status=1)
    gate(reader, few_cases, "--rule", "reads-old", "--rule", "no-crash", status=0)


def test_a_gap_excuses_a_refusal_but_never_a_loss(fake, few_cases):
    gap = '[[gap]]\nreason = "not yet"\ncases = ["*"]\n'
    assert "2 had a waiver" in gate(fake("exit 1", extra=gap), few_cases, status=0).out
    gate(fake("sed 1d samples", extra=gap), few_cases, status=1)
    gate(fake("kill -SEGV $$", extra=gap), few_cases, status=1)


def test_a_comparison_with_the_baseline_shows_both_counts(fake, few_cases):
    baseline = ["--baseline", "base.toml"]
    gate(fake("cat samples; head -1 samples"), few_cases, *baseline, "--update", status=0)
    worse = fake("sed 1d samples; sed -n 2p samples")
    before, now = "wrong (100 of 100 right)", "wrong (99 of 100 right)"
    tap = gate(worse, few_cases, *baseline, "--tap", "-", status=1).out
    assert f"Baseline: {before}. Now: {now}." in tap


def test_a_baseline_holds_the_reader_to_exactly_what_it_did(tmp_path, fake, few_cases):
    baseline = ["--baseline", "base.toml"]
    assert "does not exist; create it with" in gate(fake(), few_cases, *baseline, status=2).err
    gate(fake("sed 1d samples"), few_cases, *baseline, "--update", status=0)
    assert (
        '"plain file read" = "partial 99/100, breaks no-silent-loss reads-old"'
        in (tmp_path / "base.toml").read_text()
    )
    gate(fake("sed 1d samples"), few_cases, *baseline, status=0)
    worse = gate(fake("sed 1,2d samples"), few_cases, *baseline, status=1).out
    assert titles(worse) == ["Regression: fewer samples are right"]
    assert (
        "Seen with the parser on case plain (file). Before: data missing (99 of 100 right). "
        "Now: data missing (98 of 100 right)."
    ) in unwrapped(worse)

    done = gate(fake(), few_cases, *baseline, status=1)
    assert "fake FAILS: of 2 tests, 2 improved on the baseline." in done.out
    run(PERFCOMPAT, *shlex.split(done.out.splitlines()[-1])[1:], status=0)
    gate(fake(), few_cases, *baseline, status=0)


def test_findings_with_one_heading_name_their_cases_and_a_waiver_is_offered(fake, few_cases):
    few_cases.write_text(few_cases.read_text().partition("rules =")[0].replace("--unknown 200", ""))
    baseline = ["--baseline", "base.toml"]
    gate(fake(), few_cases, *baseline, "--update", status=0)
    two_faults = fake('case "$1" in *plain*) echo no ;; *) echo never ;; esac >&2; exit 1')
    text = gate(two_faults, few_cases, *baseline, status=1).out
    heading = "Regression: a valid file is no longer read correctly (rule reads-old)"
    assert titles(text) == [f"{heading}, on case plain", f"{heading}, on case unknown-user"]

    with Path("base.toml").open("a") as file:
        for line in text.splitlines():
            if line.startswith("    cells = "):
                file.write(f'\n[[waiver]]\n{line}\nreason = "Flaky."\n')
    assert "2 had a waiver" in gate(two_faults, few_cases, *baseline, status=0).out


def test_a_mistyped_waiver_gets_a_hint_and_is_not_removed_in_silence(fake, few_cases):
    baseline = ["--baseline", "base.toml"]
    gate(fake(), few_cases, *baseline, "--update", status=0)
    with Path("base.toml").open("a") as file:
        file.write('[[waiver]]\ncells = "plain file script"\nreason = "It races."\n')
    assert "did you mean 'plain file read'?" in gate(fake(), few_cases, *baseline, status=1).out
    text = gate(fake(), few_cases, *baseline, "--update", status=0).out
    assert 'waiver for "plain file script", which names no test. Its reason was: It races.' in text


def test_a_python_traceback_is_shown_as_its_exception(fake, few_cases):
    Path("bad.py").write_text("def f(n):\n    return f(n - 1) if n else {}['lost']\nf(9)\n")
    reader = fake(f"{sys.executable} {Path('bad.py').absolute()}")
    text = run(PERFCOMPAT, "show", "plain", "--cases", few_cases, "--reader", reader).out
    assert """> KeyError: 'lost' (Python traceback: "$HERE/bad.py", line 2, in f)\n""" in text
    assert "Expected: Every sample read correctly" in text
    page = text.partition("Specification: ")[2].partition("#")[0]
    assert Path(page).is_file()


def test_a_new_case_fails_only_if_it_breaks_a_rule_and_a_dead_entry_fails(fake, few_cases):
    honest, baseline = fake(name="honest"), ("--baseline", "base.toml")
    failing = fake('case "$1" in */later.data) exit 1 ;; esac; cat samples')
    old_cases = few_cases.read_text()
    gate(honest, few_cases, *baseline, "--update", status=0)
    few_cases.write_text(old_cases + '[[case]]\nid = "later"\nabout = "x"\nargs = "--seed 2"\n')
    said = gate(honest, few_cases, *baseline, status=0).out
    assert "Not in the baseline: later file read: correct" in said
    said = gate(failing, few_cases, *baseline, "--regressions-only", status=1).out
    assert "The baseline does not cover this, and no erratum explains it." in said
    gate(honest, few_cases, *baseline, "--update", status=0)
    few_cases.write_text(old_cases)
    said = gate(honest, few_cases, *baseline, status=1).out
    assert "Stale baseline entry: later file read" in said


def test_a_waiver_needs_its_reason_and_survives_an_update(tmp_path, fake, few_cases):
    baseline = tmp_path / "base.toml"
    baseline.write_text('[[waiver]]\ncells = "* file read"\n')
    assert (
        "waiver[1].reason: missing" in gate(fake(), few_cases, "--baseline", baseline, status=2).err
    )
    baseline.write_text('[[waiver]]\ncells = "* file read"\nreason = "flaky \\"disk\\""\n')
    gate(fake(), few_cases, "--baseline", baseline, "--update", status=0)
    assert (
        '# SKIP waived: flaky "disk"'
        in gate(fake("exit 1"), few_cases, "--baseline", baseline, "--tap", "-", status=0).out
    )


def test_a_missing_reader_or_a_partial_run_is_exit_2(tmp_path, fake, few_cases):
    gate(fake(), few_cases, "--case", "plain", status=0)
    assert (
        "partial run"
        in run(
            PERFCOMPAT,
            "gate",
            "--reader",
            "fake",
            "--results",
            "perfcompat-results/gate.json",
            status=2,
        ).err
    )
    assert (
        "partial"
        in gate(fake(), few_cases, "--case", "plain", "--baseline", "base.toml", status=2).err
    )
    reader = fake()
    (tmp_path / "fake.sh").write_text("#!/no/such/interpreter\n")
    assert "did not run" in gate(reader, few_cases, status=2).err
    (tmp_path / "fake.sh").unlink()
    assert "missing or not executable" in gate(reader, few_cases, status=2).err


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("command =", "comand =", "comand: unknown key; did you mean 'command'?"),
        ('"$FILE"', '"x"', "command: expected $FILE"),
        (
            "[samples]",
            '[samples]\nfrom = "stdin"',
            'samples.from: expected one of "stdout", "stderr", "file", got "stdin"',
        ),
        ("(?P<tid>", "((?P<tid>", "samples.each: expected a regular expression"),
        (
            "[samples]",
            '[limits]\nseconds = "5"\n[samples]',
            'limits.seconds: expected a number, got "5"',
        ),
        (
            "[samples]",
            '[[gap]]\nreason = "r"\nrows = ["wings"]\n[samples]',
            "gap.rows: expected a name that",
        ),
        ("name =", "name", "not valid TOML"),
    ],
)
def test_a_mistyped_reader_names_the_key(fake, few_cases, old, new, complaint):
    reader = fake()
    reader.write_text(reader.read_text().replace(old, new))
    assert complaint in gate(reader, few_cases, status=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reader_saved_on_windows_works(fake, few_cases, encoding):
    reader = fake()
    reader.write_text(reader.read_text(), encoding=encoding, newline="\r\n")
    gate(reader, few_cases, status=0)


@pytest.mark.parametrize(("stated", "status"), [(100, 0), (99, 1)])
def test_a_count_can_come_from_standard_error_or_a_file(tmp_path, few_cases, stated, status):
    for source, redirection in (("stderr", ">&2"), ("file", "> $OUT")):
        reader = tmp_path / "counter.toml"
        reader.write_text(
            f"name = 'c'\ncommand = ['sh', '-c', 'echo {stated} samples {redirection}', "
            f"'$FILE']\n[samples]\nfrom = '{source}'\ncount = '(\\d+) samples'\n"
        )
        gate(reader, few_cases, "--case", "plain", status=status)


def test_another_project_runs_the_suite_in_its_own_tests(tmp_path, fake, few_cases):
    fake('cat samples; case "$1" in */unknown*) exit 1; esac')
    (tmp_path / "pytest.ini").write_text(
        f"[pytest]\nperfcompat_reader = fake.toml\nperfcompat_cases = {few_cases.name}\n"
    )
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["perfcompat.plugin"]\n')
    (tmp_path / "test_own.py").write_text(
        "def test_perf_data(perfcompat_cell):\n    perfcompat_cell.check()\n"
    )
    environment = {**os.environ, "PYTHONPATH": run(PERFCOMPAT, "--python-path").out.strip()}

    def own_tests(*options, status):
        return run(
            sys.executable, "-m", "pytest", "-q", *options, env=environment, status=status
        ).out

    assert "1 failed, 1 passed" in own_tests("-n", "2", status=1)
    assert "1 passed, 1 deselected" in own_tests("-k", "plain", status=0)
    gate("fake.toml", few_cases, "--baseline", "base.toml", "--update", status=0)
    assert "1 passed, 1 xfailed" in own_tests("--perfcompat-baseline=base.toml", status=0)


def test_a_baseline_shows_a_newly_wrong_field_beside_one_that_was_mended(tmp_path):
    reader = ReaderInfo("tool", "parser", "1")
    file = FileInfo("big", "file", "", "", "valid", "", "", 1)
    before = Cell(
        *("tool", "big", "file", "read", "wrong", "none", 5, 10, 0),
        unit="value",
        broken=("no-silent-loss",),
        judged={"MMAP2": "prot ino"},
        mismatches={"MMAP2.prot": "unswapped"},
    )
    results = Results(programs.version(), (reader,), (file,), (before,))
    write_baseline(tmp_path / "base.toml", results, "tool")
    baseline = load_baseline(tmp_path / "base.toml")
    after = replace(before, right=9, mismatches={"MMAP2.ino": "cut to 32 bits"})
    assert gate_result_of(before, file, reader, baseline).status == "known"
    assert gate_result_of(after, file, reader, baseline).status == "new failure"
