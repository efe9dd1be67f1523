"""A reader's environment, its gaps on real recordings, and a pattern that matches nothing."""

import json
import re

import pytest

from commands import matrix
from support import PERFCOMPAT, RECORDINGS, check, generate, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

ENVIRONMENT = """[env]\nGREETING = "it's $HERE/a b"\nLC_ALL = "POSIX"\n"""


def test_a_parser_gets_its_environment_and_the_command_does_not_show_it(tmp_path, fake):
    reader = fake(f'echo "$GREETING,$LC_ALL" >{tmp_path}/seen; cat samples', extra=ENVIRONMENT)
    _, results = matrix("--reader", reader, "--case", "call-chains")
    assert (tmp_path / "seen").read_text() == f"it's {tmp_path}/a b,POSIX\n"
    assert results["cells"][0]["run"] == "$READER $FILE"


def test_a_perf_gets_its_environment_even_to_tell_its_version(tmp_path):
    perf = tmp_path / "a=b" / "perf"
    perf.parent.mkdir()
    perf.write_text('#!/bin/sh\necho "perf version $RELEASE"\necho "ran $RELEASE" >&2\nexit 1\n')
    perf.chmod(0o755)
    (tmp_path / "perf.toml").write_text(
        'name = "mine"\nkind = "perf"\nprogram = "a=b/perf"\nenv = { RELEASE = "6.12.3" }\n'
    )
    _, results = matrix("--reader", "perf.toml", "--case", "call-chains", "--command", "script")
    assert results["readers"][0]["version"] == "6.12.3"
    assert results["cells"][0]["output"] == "ran 6.12.3"
    assert results["cells"][0]["run"].startswith("$READER script")


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('"A B" = "1"', "env.A B: expected a name"),
        ("A = 1", "env.A: expected a string"),
        ('A = "$FILE"', "env.A: only $HERE is replaced"),
        ('A = "\\u0000"', "env.A: expected a value without a NUL"),
    ],
)
def test_a_bad_variable_is_named(fake, setting, complaint):
    reader = fake(extra=f"[env]\n{setting}\n")
    assert f"fake.toml: {complaint}" in run(PERFCOMPAT, "matrix", "--reader", reader, status=2).err


def test_a_gaps_rows_cover_real_recordings_by_their_content(tmp_path, fake):
    names = {"one": "7.3.z.data", "two": "6.1.z.data", "z": "7.3.data"}
    (tmp_path / "cases.toml").write_text(
        'title = "t"\n'
        + "".join(
            f'[[case]]\nid = "{case}"\nabout = "a"\nmodes = ["file"]\n'
            f"recording = {json.dumps(str(RECORDINGS / name))}\n"
            for case, name in names.items()
        )
    )
    gap = '[[gap]]\nreason = "No zstd."\nrows = ["record-compressed", "record-compressed2"]\n'
    _, results = matrix("--reader", fake("exit 1", extra=gap), "--cases", "cases.toml")
    gaps = {cell["case"]: cell.get("gap") for cell in results["cells"]}
    assert gaps == {"one": "No zstd.", "two": "No zstd.", "z": None}


def test_the_checker_sees_the_rows_that_the_generator_states(data):
    variants = {"directory", "dir-data-file", "mmap2-build-id", "cpu-map-range"}
    stated = generate("--writer 7.3 --mode dir", data)["rows"]
    assert variants <= set(check(data)["file"]["rows"]) <= set(stated)
    assert not variants & set(check(RECORDINGS / "5.10.data")["file"]["rows"])


@pytest.mark.parametrize(
    ("misbehaviour", "told"),
    [
        ("sed s/tid/thread/ samples", 'standard output, such as: {"thread":42'),
        (
            "cat samples >&2",
            "standard output, which is empty. Check samples.from, because standard error",
        ),
    ],
)
def test_a_pattern_that_matches_nothing_is_no_fault_of_the_parser(
    fake, few_cases, misbehaviour, told
):
    reader = fake(misbehaviour).name
    said = f"fake.toml: samples.each matches no line of {told}"
    text, results = matrix("--reader", reader, "--cases", few_cases)
    assert said in " ".join(text.split())
    assert {(c["outcome"], "broken" in c) for c in results["cells"]} == {("not-run", False)}
    assert ["fake", *["not", "run"] * 7] in [line.split() for line in text.splitlines()]
    assert re.search(r"could not be run \(\d+ for fake", " ".join(text.split()))
    assert said in run(PERFCOMPAT, "gate", "--reader", reader, "--cases", few_cases, status=2).err


def test_a_pattern_that_fits_the_plain_file_excuses_no_loss(fake, few_cases):
    reader = fake('case "$1" in */unknown*) echo nothing here;; *) cat samples;; esac')
    _, results = matrix("--reader", reader, "--cases", few_cases)
    assert [cell["outcome"] for cell in results["cells"]] == ["complete", "partial"]


def test_a_reader_file_may_have_its_suffix_in_capitals(tmp_path, fake):
    fake("cat samples")
    (tmp_path / "fake.toml").rename(tmp_path / "FAKE.TOML")
    _, results = matrix("--reader", "FAKE.TOML", "--case", "call-chains")
    assert results["cells"][0]["outcome"] == "complete"
