"""What diff and the gate do about a perf that has gained a record type or a feature."""

import os
import tomllib
from pathlib import Path

import pytest

from commands import diff, titles, unwrapped
from perfcompat.corpus.cases import load_cases
from perfcompat.readers import registry
from perfcompat.run.own_types import find_own_types
from real_perf import PERFS, misreading, perf, record, recording_only, wrapped
from support import CHECK, GEN, PERFCOMPAT, PLAIN, dump, lines_of, named, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

CASES = {case.id: case for case in load_cases()}
NEW_FEATURE = '{"kind": "feature", "name": "unknown", "id": 35, "rest": "e8fd000000000000"}'
# An inject that keeps everything as it is, so it knows the new types but swaps none.
COPYING_INJECT = '[ "$1 $3 $5" = "inject -o -i" ] && exec cp "$6" "$4"'


def with_new_types(tmp_path, name):
    """perf 7.3, which also writes record type 87 and feature 35."""
    plain = recording_only("7.3", "file", tmp_path / "perf.plain")
    path = tmp_path / name
    path.write_text(
        f'#!/bin/sh\n[ "$1" = record ] || exec {plain} "$@"\n{plain} "$@" || exit\n'
        f"{{ {PLAIN / CHECK.name} --dump recorded-file; echo '{NEW_FEATURE}'; }} |\n"
        f"{PLAIN / GEN.name} --assemble - --unknown 87 -o new > /dev/null\n"
        "mv new recorded-file\n"
    )
    path.chmod(0o755)
    return path


def test_a_new_type_is_tested_without_being_asked(tmp_path, data, monkeypatch):
    record("7.3", "", data)
    older = perf("6.12").path
    after = with_new_types(tmp_path, "perf.after")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    text = diff("perf.plain", after, "--case", "plain", "--with", older, status=1)
    assert "Regression: perf inject drops record type 87" in titles(text)
    assert "Regression: perf inject drops feature 35" in titles(text)
    assert "It is skipped, with a request to update, by the old build." in text
    assert "A file with it is refused by perf." in text

    saved = Path("perfcompat-results/new-types.toml")
    assert tomllib.loads(text[text.index("  title = ") :].replace("\n  ", "\n")) == tomllib.loads(
        saved.read_text()
    )
    cases = {case.id: case for case in load_cases(saved)}
    assert list(cases) == ["new-record-type-87-little", "new-feature-35-little"]
    assert "Not tested: byte swapping, because the build has no debug information." in unwrapped(
        text
    )
    diff("perf.plain", after, "--cases", saved, "--no-record", "--out", "other", status=0)


def test_a_perf_that_names_its_new_type_has_invented_no_record(tmp_path, engine):
    naming = r"s/^\(.*\): PERF_RECORD_FINISHED_ROUND/\1: PERF_RECORD_POWER/"
    reader = registry.resolve(str(misreading(tmp_path / "perf", naming)))
    cell = engine.run_cell(engine.prepare(CASES["plain"], "file"), reader, "file", "records")
    assert "PERF_RECORD_POWER" in cell.transcript
    assert cell.outcome == "complete"


def test_a_record_that_is_not_swapped_is_found(tmp_path, engine):
    Path("new.toml").write_text(
        'title = "New"\n[[case]]\nid = "new-{order}"\nabout = ""\nargs = "--endian {order}"\n'
        'each.order = ["little", "big"]\nprobes = ["new-types"]\nadd = \'{"kind": "record", '
        '"name": "POWER", "type": 87, "fields": [{"type": "u64", "value": 5000}]}\'\n'
    )
    reader = registry.resolve(str(wrapped("7.3", tmp_path / "perf", COPYING_INJECT)))
    little, big = engine.run_matrix(
        engine.prepare_all(load_cases(Path("new.toml"))), [reader]
    ).cells
    assert little.outcome == "complete"
    assert list(big.mismatches) == ["record type 87.field 1 is not swapped"]


# With this, a script has debug information. It is started by a program that holds the struct.
WITH_STRUCT = """
#include <unistd.h>
struct perf_record_power {
    struct { unsigned type; unsigned short misc, size; } header;
    unsigned cpu, nr_running;
    char domain[8];
    union { long v1; int v2; } counts;
    long reserved, energy[];
} power;
int main(int argc, char **argv) { return execv(SCRIPT, argv); }
"""
# It names the new type. Its inject copies a file that has one, and swaps fields by a sed script.
KNOWING_POWER = """#!/bin/bash
if [ -f "${{@: -1}}" ] && {check} --dump "${{@: -1}}" | grep -q '"type":{number}'; then
    case "$*" in
    *" -D "*) printf '0x1 [0x100]: event: {number}\\n0 0x1: PERF_RECORD_POWER\\n'; exit ;;
    inject*) {check} --dump "$6" | sed -E '{swaps}' | {gen} --assemble - -o "$4"; exit ;;
    esac
fi
exec {perf} "$@"
"""
SWAPS = {
    "cpu": 's/("rest":")00000001/\\101000000/',
    "nr_running": 's/("rest":".{8})00000002/\\102000000/',
    "energy": 's/0000000000000003"/0300000000000000"/',
}


def knowing_power(series, number, swapped):
    """A perf with a name, a struct and a swap function for a type that it does not write."""
    plain = recording_only(series, "file", Path("perf.plain").absolute())
    programs = {"check": f"env PERFCOMPAT_WITHOUT_ROWS=record-compressed2 {PLAIN / CHECK.name}"}
    programs["gen"] = programs["check"].replace(CHECK.name, GEN.name)
    swaps = "; ".join(SWAPS[name] for name in swapped)
    script = Path("script").absolute()
    script.write_text(KNOWING_POWER.format(number=number, swaps=swaps, perf=plain, **programs))
    script.chmod(0o755)
    options = ("-g", f'-DSCRIPT="{script}"', "-o", "perf.after", "-x", "c", "-")
    run("cc", *options, input=WITH_STRUCT.encode(), status=0)
    return "perf.plain", "perf.after"


def test_a_field_that_is_not_swapped_is_named_from_the_debug_information(tmp_path, monkeypatch):
    sides, older = knowing_power("7.3", 87, ["cpu", "energy"]), perf("6.12").path
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    text = diff(*sides, "--case", "plain", "--with", older, "--brief", status=1)
    assert "- Regression: `nr_running` is not swapped in record type 87 (POWER)\n" in text
    assert (
        "It is skipped, with a request to update, by the old build. A file with it is refused by "
        "perf. perf inject keeps it. Not tested: the swapping of the union `counts`."
    ) in " ".join(text.split())


def test_on_an_older_tree_a_number_has_that_trees_meaning(tmp_path, monkeypatch):
    sides = knowing_power("6.12", 83, SWAPS)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    text = diff(*sides, "--case", "plain", "--case", "compress-aligned", status=0)
    assert titles(text) == ["Change: this build knows a new record type 83 (POWER)"]
    assert "From 6.16 on, perf uses this number for COMPRESSED2." in text
    assert "perf inject keeps it, in either byte order." in text
    assert "(the build has its own record type 83" in " ".join(text.split())


def test_no_release_is_taken_for_a_patched_one(engine):
    assert [
        name for name, each in PERFS.items() if find_own_types(engine.free_types, each).types
    ] == []


def test_a_perf_that_has_taken_the_next_type_is_given_the_one_after(tmp_path, engine):
    names_87 = (
        f'case "$*" in *" -D "*) {PLAIN / CHECK.name} --dump "$6" | grep -q \'"type":87\' && '
        "printf '0x1 [0x100]: event: 87\\n.\\n0 0x1 [0x100]: PERF_RECORD_POWER\\n' && exit; esac"
    )
    patched = registry.resolve(str(wrapped("7.3", tmp_path / "perf", names_87)))
    file = engine.prepare(CASES["unknown-next-user"], "file")
    assert named(lines_of(dump(file.path)), "unknown")[0]["type"] == 87
    cell = engine.run_cell(file, patched, "file", "script")
    assert (cell.arguments, cell.broken) == (("--unknown", "88"), ())
    assert "type 88" in cell.output
    for series in ("6.12", "7.3"):
        assert engine.run_cell(file, perf(series), "file", "script").arguments == ()


def test_the_shell_test_of_a_case_needs_only_perf(tmp_path):
    def outcome(series, after=""):
        wrapped(series, tmp_path / "perf", after=after)
        environment = {"PATH": f"{tmp_path}:{os.defpath}", "TMPDIR": str(tmp_path / "tmp")}
        done = run("bash", "test.sh", env=environment)
        return done.returncode, done.out

    Path("test.sh").write_text(run(PERFCOMPAT, "show", "unknown-user", "--shell-test").out)
    (tmp_path / "tmp").mkdir()
    status, printed = outcome("7.3")
    assert (status, printed.count(": status 0\n")) == (0, 9)
    for faulty, fault in (
        (outcome("6.12"), "failed to process type: 200"),
        (outcome("7.3", "| sed '/^ *4201 /s/4201/4202/'"), "script, file: status 100"),
        (outcome("7.3", "2> /dev/null"), "script, file: status 0"),
    ):
        assert (faulty[0], fault in faulty[1]) == (1, True)
    assert list((tmp_path / "tmp").iterdir()) == []


def test_show_tells_a_cell_in_full_and_refuses_a_test_that_could_not_fail(tmp_path):
    text = run(PERFCOMPAT, "show", "unknown-first", "--reader", perf("6.12").path, "--full").out
    command = next(line for line in text.splitlines() if line.startswith("    $ "))
    assert "It breaks skips-unknown" in text
    assert "failed to process type: 200" in run("bash", "-c", command[6:]).err
    refusal = run(
        PERFCOMPAT,
        "show",
        "counters-elsewhere",
        "--shell-test",
        "--reader=model:reference",
        status=2,
    )
    assert "is checked through counters" in refusal.err
