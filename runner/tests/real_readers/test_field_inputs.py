"""The small files beside the project that each stand for a kind of mistake."""

import pytest

from commands import convert, explain
from real_perf import SERIES, perf, script_lines
from support import FIELD_INPUTS, PERFCOMPAT, check, listing, run

pytestmark = pytest.mark.skipif(not FIELD_INPUTS, reason="they are not beside the project")
FILES = {path.name.removesuffix(".data"): path for path in FIELD_INPUTS}
MODELS = ("5.10.223,-zstd", "6.1.176", "6.12.117", "7.3.8")

# The file's flaw or state, its samples, and the first letter of the outcome for each of MODELS.
RIGHT = {
    "inherited-read": ("intact", 20, "pppc"),
    "branch-counters-on-sibling": ("intact", 20, "wwcc"),
    "off-cpu": ("intact", 20, "wwwc"),
    "ksymbol-inflated-size": ("inflated-size", 20, "rrrc"),
    "guest-samples": ("intact", 20, "pppp"),
    "three-zstd-frames": ("intact", 20, "prrc"),
    "coresight-v0": ("intact", 100, "cccc"),
    "coresight-v1": ("intact", 100, "rccc"),
    "coresight-v2": ("intact", 100, "rrcc"),
    "old-magic": ("intact", 100, "cccc"),
    "simpleperf-inline-tracing": ("intact", 100, "rrrr"),
    "simpleperf-tracepoint": ("intact", 100, "rrrr"),
    "bpf-prog-info-grown": ("intact", 20, "cccr"),
    "cache-version-2": ("intact", 20, "cccr"),
    "header-grown": ("intact", 100, "rrrr"),
    "read-without-id": ("read-without-id", 20, "rrrr"),
    "cpu-domain-info-short": ("bad-feature", 20, "cccr"),
    "group-desc-too-many-members": ("impossible-feature", 20, "cccr"),
    "group-desc-before-attrs.pipe": ("impossible-feature", 100, "rrrr"),
    "socket-id-negative.pipe": ("intact", 100, "rrrc"),
    "tracing-data-cut": ("bad-feature", 100, "rrrr"),
    "tracing-data-absent": ("missing-tracepoint", 100, "rrrr"),
    "zstd-last-block-cut": ("cut-compressed", 10, "pppp"),
    "sample-lacks-phys-addr": ("bad-sample", 20, "eeee"),
    "attr-size-stale": ("stale-attr-size", 100, "eeee"),
    "header-zeroed": ("blank-header", 100, "rrrr"),
    "stdout-over-data": ("overwritten", 96, "rrrr"),
    "crlf": ("through-terminal", 100, "rrrr"),
    "crlf.pipe": ("through-terminal", 100, "pppp"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_the_flaw_the_samples_and_the_verdicts(name):
    report = check(FILES[name], *MODELS)
    file, outcomes = report["file"], "".join(reader["outcome"][0] for reader in report["readers"])
    assert (file.get("cause", file["state"]), file["samples"], outcomes) == RIGHT[name]


def test_the_models_agree_with_real_perf(tmp_path):
    readers = [f"--reader={perf(series).info.name}" for series in SERIES]
    assert " 0 disagree" in run(PERFCOMPAT, "verify", *readers, *FIELD_INPUTS, status=0).out


@pytest.mark.parametrize(
    ("name", "model", "notice"),
    [
        ("many-lost-samples", "7.3", "other"),
        ("aux-partial", "7.3", "other"),
        ("cache-version-2", "reference", "update"),
    ],
)
def test_the_warnings(name, model, notice):
    assert check(FILES[name], model)["readers"][0]["notice"] == notice


def test_the_values():
    assert listing(FILES["branch-counters-on-sibling"])[0]["weight"] == 500
    assert [listing(FILES["off-cpu"], "--as", m)[0]["tid"] for m in ("6.12", "7.3")] == [4242, 5001]
    assert [len(listing(FILES["inherited-read"], "--as", m)) for m in ("6.12", "7.3")] == [10, 20]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("inherited-read", "counter values rewritten as totals"),
        ("off-cpu", "copied from the raw data"),
        ("group-desc-before-attrs.pipe", "moved the features"),
        ("socket-id-negative.pipe", "renumbered the sockets from 0"),
        ("header-grown", "16 bytes of the file header"),
        ("attr-size-stale", "at the size that attr.size gives"),
        ("crlf.pipe", "repaired"),
    ],
)
def test_convert_keeps_every_sample_and_says_how(tmp_path, name, change):
    assert change in convert(FILES[name], "6.12").out
    assert len(script_lines("6.12", "out.data", tmp_path)) == RIGHT[name][1]


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("crlf", 1, "passed through a terminal"),
        ("stdout-over-data", 1, "the program's output"),
        ("header-zeroed", 1, "never finalised"),
        ("simpleperf-tracepoint", 0, "simpleperf"),
        ("coresight-v2", 0, "No conversion helps perf 4.4 to 6.3"),
    ],
)
def test_explain_names_the_cause(name, status, cause):
    assert cause in explain(FILES[name], status=status)
