"""Seeded properties over the generator's whole space of arguments."""

import json
import shutil
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from perfcompat import programs
from support import (
    CHECK,
    GEN,
    IS_FULL,
    PLAIN,
    SHARE,
    SHARES,
    check,
    generate,
    listing,
    run,
    samples,
    stored_records,
)

CATALOGUE = [line for line in run(GEN, "--list").out.splitlines() if "compressed" not in line]
FIELDS = (
    "addr read id cpu stream_id raw branch_stack regs_user stack_user weight data_src "
    "identifier transaction regs_intr phys_addr aux cgroup data_page_size code_page_size "
    "-period -callchain 40"
)

encodings = st.tuples(
    st.sampled_from(["file", "pipe", "dir"]), st.sampled_from(["none", "unaligned", "aligned"])
).map("--mode {0[0]} --compress {0[1]}".format)
unknowns = st.builds(
    "--unknown {}:{}{}".format,
    st.integers(23, 63) | st.integers(87, 2**32 - 9),
    st.integers(1, 8191).map(lambda words: 8 * words),
    st.sampled_from(["", ",at=first", ",at=last", ",count=4,at=spread", ",inside", ",wrap=5"]),
)
options = st.one_of(
    unknowns,
    st.sampled_from(CATALOGUE),
    st.sampled_from(programs.history()["series"]).map("--writer {}".format),
    st.lists(st.sampled_from(FIELDS.split()), min_size=1).map(
        lambda names: f"--sample-type {','.join(names)}"
    ),
    st.integers(2, 5).map("--events {}".format),
    st.integers(30000, 300000).map("--max-size {}".format),
    st.sampled_from(
        [
            "--endian big",
            "--group",
            "--deferred",
            "--simd",
            "--auxtrace",
            "--attrs-last",
            "--grow 16",
            "--tracepoint 12",
            "--mmap build-id",
            "--read-format lost,time_running",
            "--branch-type hw_index,counters",
            "--attr-size 200",
            "--split none",
        ]
    ),
)
recipes = st.builds(
    lambda encoding, count, seed, more: (
        f"{encoding} --samples {count} --seed {seed} {' '.join(more)}"
    ),
    encodings,
    st.integers(0, 1500),
    st.integers(0, 2**64 - 1),
    st.lists(options, max_size=5),
)


def write(arguments, directory):
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    done = run(
        GEN,
        "--json",
        *arguments.split(),
        "--symfs",
        directory,
        "--samples-to",
        directory / "truth",
        "-o",
        directory / "data.out",
    )
    assume(done.returncode != 2)
    return directory / "data.out", json.loads(done.out)


def comparable(rows):
    # Without PERIOD the truth does not state one, though a counter's advance gives it.
    return sorted(json.dumps({**row, "period": 0}, sort_keys=True) for row in rows)


@settings(max_examples=120 if IS_FULL else 40)
@given(arguments=recipes)
def test_reference_finds_exactly_the_stated_samples(tmp_path, arguments):
    path, truth = write(arguments, tmp_path / "case")
    report = check(path)
    assert (report["status"], report["readers"][0]["samples"]) == (0, truth["samples"])
    stated = [
        row
        for row in map(json.loads, (path.parent / "truth").read_text().splitlines())
        if "ip" in row and row.get("inside", 81) in (81, 83)
    ]
    assert comparable(listing(path, "--symfs", path.parent)) == comparable(stated)


@settings(max_examples=50 if IS_FULL else 20)
@given(
    arguments=recipes,
    encoding=encodings,
    extra=st.just("") | unknowns.filter(lambda text: "wrap" not in text and "inside" not in text),
)
def test_re_encoding_keeps_every_sample(tmp_path, arguments, encoding, extra):
    path, truth = write(arguments, tmp_path / "case")
    again = path.with_name("again")
    assert generate(f"--from {path} {encoding} {extra}", again)["samples"] == truth["samples"]
    assert check(again)["status"] == 0
    assert samples(again) == samples(path)


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--attrs-last --compress aligned",
        "--mode pipe --auxtrace",
        "--mode pipe --compress unaligned --tracepoint 12",
    ],
)
def test_a_file_cut_at_any_byte_is_not_intact(tmp_path, data, arguments):
    generate(f"--samples 3 {arguments}", data)
    whole, cut = data.read_bytes(), tmp_path / "cut"
    boundaries = {at for at, _, _ in stored_records(whole)} if "pipe" in arguments else set()
    for length in range(len(whole)) if IS_FULL else range(SHARE, len(whole), SHARES):
        cut.write_bytes(whole[:length])
        checker = CHECK if length % 41 == 0 else PLAIN / CHECK.name
        status = subprocess.call([checker, "--as", "reference", cut], stdout=subprocess.DEVNULL)
        assert status == 1 or (status == 0 and length in boundaries), length
