"""perfcompat-check: the flaws that it finds, and what each model does with a file."""

import json

import pytest

from support import CHECK, RECORDINGS, check, generate, patch, run, stored_records, verdict


@pytest.mark.parametrize(
    ("arguments", "model", "expected"),
    [
        ("--unknown 200", "6.15", ("refused", "other", 50, "unknown-user-type")),
        ("--unknown 200", "6.16", ("refused", "update", 50, "double-skip")),
        ("--unknown 200:65528", "7.1", ("partial", "update", 50, "double-skip")),
        ("--unknown 200 --mode pipe", "7.1", ("complete", "update", 100, None)),
        ("--unknown 200,at=last", "7.1", ("complete", "update", 100, None)),
        ("--unknown 200", "7.2", ("complete", "update", 100, None)),
        ("--unknown 200", "6.15,+skip-unknown", ("complete", "update", 100, None)),
        ("--unknown 200:20", "7.3", ("refused", "other", 50, "unaligned-size")),
        ("--unknown 50", "7.3", ("refused", "other", 50, "unknown-kernel-type")),
        ("--unknown 50", "reference", ("complete", "update", 100, None)),
        ("--compress unaligned", "5.10.223,-zstd", ("partial", "none", 0, "no-zstd")),
        ("--compress unaligned", "5.10.223", ("complete", "none", 100, None)),
        ("--compress unaligned", "5.2.8", ("erratic", "none", 12, "split-record")),
        ("--compress unaligned", "5.2.9", ("complete", "none", 100, None)),
        ("--compress aligned", "6.12", ("refused", "other", 0, "unknown-user-type")),
        ("--mode dir", "5.10", ("partial", "none", 0, "directory-unread")),
        ("--writer 7.3", "6.12", ("refused", "other", 0, "attr-too-large")),
        ("--writer 5.10 --mode pipe", "6.12", ("refused", "other", 0, "end-marker")),
        (
            "--sample-type weight_struct,phys_addr",
            "5.10",
            ("wrong", "update", 100, "unknown-sample-layout"),
        ),
        ("--damage cut-record --samples 82", "6.12", ("crashed", "none", 41, "cut-record")),
        ("--damage unfinished", "reference", ("refused", "other", 100, "unfinished")),
    ],
)
def test_each_release_does_what_it_does(data, arguments, model, expected):
    generate(arguments, data)
    assert verdict(data, model) == expected


@pytest.mark.parametrize("mode", ["file", "pipe"])
def test_every_release_reads_the_baseline_without_a_warning(data, mode):
    generate(f"--mode {mode}", data)
    report = check(data, "all", piped=mode == "pipe")
    assert {(r["outcome"], r["notice"], r["samples"]) for r in report["readers"]} == {
        ("complete", "none", 100)
    }
    assert (report["status"], len(report["readers"])) == (0, 62)


def test_a_cut_inside_the_tracing_data_leaves_older_releases_to_chance(data):
    generate("--tracepoint 16", data)
    whole = data.read_bytes()
    data.write_bytes(whole[: whole.index(b"header_page") + 40])
    assert verdict(data, "6.12") == ("erratic", "none", 0, "cut-features")
    assert verdict(data, "7.3") == ("refused", "other", 0, "cut-features")


def test_a_stop_has_the_offset_of_its_record_and_readers_keep_their_order(data):
    generate("--unknown 200 --mode pipe", data)
    report = check(data, "7.3", "6.12", "reference", piped=True)
    [offset] = [at for at, kind, _ in stored_records(data.read_bytes()) if kind == 200]
    assert [(r["model"], r["offset"]) for r in report["readers"]] == [
        ("7.3", None),
        ("6.12", offset),
        ("reference", None),
    ]
    assert (report["schema"], report["status"], report["file"]["state"]) == (1, 1, "intact")


def test_reference_warns_once_for_each_type_with_the_count(data):
    generate("--unknown 200,count=3,at=spread --unknown 50", data)
    warnings = [
        line.strip() for line in run(CHECK, data, status=0).out.splitlines() if "warning" in line
    ]
    assert warnings == [
        "warning: skipped 3 records of unknown type 200; please update your tool",
        "warning: skipped 1 record of unknown type 50; please update your tool",
    ]


def test_pipes_have_an_end_marker_from_4_17_and_perf_script_skips_features_from_4_18(data):
    def of_pipe(writer):
        generate(f"--writer {writer} --mode pipe", data)
        report = check(data, "4.14", "4.17", "4.18", piped=True)
        return report["file"].get("end_marker"), [each["outcome"] for each in report["readers"]]

    assert of_pipe("4.14") == (None, ["complete", "complete", "complete"])
    assert of_pipe("4.16")[0] is None
    assert of_pipe("4.17") == (23, ["erratic", "erratic", "complete"])
    assert of_pipe("4.14 --feature 40")[1] == ["refused", "refused", "complete"]


def test_models_that_no_binary_has_checked_are_marked(data):
    generate("", data)
    models = ["5.10,-zstd", "5.10", "6.12", "6.12,+skip-unknown", "6.15", "9.0"]
    readers = check(data, *models)["readers"]
    assert [r["checked"] for r in readers] == [True, False, True, False, False, False]
    assert [r["beyond_history"] for r in readers] == [False] * 5 + [True]
    assert "6.15*" in run(CHECK, "--as", "6.15", data).out


@pytest.mark.parametrize(
    ("arguments", "state"),
    [
        ("--compress unaligned", "intact"),
        ("--unknown 200:20", "malformed"),
        ("--compress aligned", "intact"),
    ],
)
def test_misaligned_records_are_found_with_their_offsets(data, arguments, state):
    generate(arguments, data)
    file = check(data)["file"]
    expected = [at for at, _, _ in stored_records(data.read_bytes()) if at % 8]
    assert bool(expected) == (arguments != "--compress aligned")
    assert (file["state"], file["misaligned"]["count"]) == (state, len(expected))
    assert [place["offset"] for place in file["misaligned"]["first"]] == expected[:8]


@pytest.mark.parametrize(
    ("arguments", "state", "cause"),
    [
        ("--unknown 200,beyond=16", "malformed", "bytes-beyond-size"),
        ("--writer 6.12.5", "malformed", "bad-feature"),
        ("--damage overlap", "malformed", "sections-overlap"),
        ("--damage zstd --compress aligned", "malformed", "bad-compression"),
        ("--damage sample-size", "malformed", "bad-sample"),
        ("--damage cut-features", "cut", "cut-features"),
        ("--damage cut-record --mode dir", "cut", "cut-record"),
        ("--damage unfinished --mode dir", "unfinished", "unfinished"),
    ],
)
def test_a_flaw_is_named(data, arguments, state, cause):
    generate(arguments, data)
    report = check(data)
    assert (report["status"], report["file"]["state"], report["file"]["cause"]) == (1, state, cause)


def test_a_record_that_overruns_the_data_section_is_found(data):
    generate("", data)
    *_, (last, _, _) = stored_records(data.read_bytes())
    patch(data, last + 6, "<H", 16)
    assert verdict(data, "reference") == ("refused", "other", 100, "record-overruns-data")


def test_file_mode_through_a_pipe_is_read_only_by_reference(data):
    generate("", data)
    assert verdict(data, "reference", piped=True) == ("complete", "none", 100, None)
    assert verdict(data, "7.3", piped=True) == ("refused", "other", 0, "file-in-pipe")


def test_the_trace_shows_each_record_and_each_reaction(data):
    truth = generate("--unknown 200 --samples 4", data)
    lines = run(CHECK, "--trace", "--as", "6.12", "--as", "7.3", data).out.splitlines()
    at = next(i for i, line in enumerate(lines) if "unknown (200)" in line)
    assert [line.strip() for line in lines[at + 1 : at + 3]] == [
        "-> 6.12 stops: unknown-user-type",
        "-> 7.3 warns and skips: unknown-user-type",
    ]
    assert sum("SAMPLE (9)" in line for line in lines) == truth["samples"]
    assert json.loads(run(CHECK, "--trace", "--json", data).out)["schema"] == 1


@pytest.mark.parametrize(
    "arguments",
    ["", "--mmap build-id", "--mode dir --compress aligned", "--endian big", "--build-id-size 8"],
)
def test_symfs_names_the_functions(data, arguments):
    truth = generate(f"{arguments} --symfs root", data)
    symbols = check(data, options=["--symfs", "root"])["symbols"]
    assert {function["name"]: function["samples"] for function in symbols["functions"]} == truth[
        "functions"
    ]
    assert {file["file"]: file["check"] for file in symbols["build_ids"]}[
        truth["program"]
    ] == "match"


def test_a_file_with_another_build_id_names_nothing(tmp_path, data):
    generate("--symfs root --build-id-size 16", data)
    generate("--symfs root", data)
    (tmp_path / "root/opt/demo/demo-id16").replace(tmp_path / "root/opt/demo/demo")
    report = check(data, options=["--symfs", "root"])
    assert (report["status"], report["symbols"]["unresolved"]) == (1, 100)
    assert "build id mismatch" in run(CHECK, "--symfs", "root", data).out


def test_text_from_a_file_cannot_steer_the_terminal(tmp_path, data):
    generate("--symfs root", data)
    data.write_bytes(data.read_bytes().replace(b"/opt/demo/demo", b"/\x1b[2J\xff\xc2\x9b/demo!"))
    for options in (["--json"], []):
        output = run(CHECK, "--symfs", tmp_path, *options, data).stdout
        assert b"x1b[2J" in output
        assert output.decode().replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--as", "six", "x"], "expected 'reference' or a version"),
        (["--as", "6.12,+wings", "x"], "no history row or build option is named 'wings'"),
        (["absent"], "cannot open absent: No such file"),
        ([], "expected one recording"),
        (["--symfs", "absent", RECORDINGS / "6.1.data"], "--symfs absent"),
        (
            ["--samples-to", RECORDINGS / "6.1.data", RECORDINGS / "6.1.data"],
            "would change the input",
        ),
    ],
)
def test_what_prevents_an_answer_is_exit_2(tmp_path, arguments, complaint):
    assert complaint in run(CHECK, *arguments, status=2).err
