"""explain with a real perf as its --reader."""

from commands import (
    explain,
)
from real_perf import perf, wrapped
from support import PERFCOMPAT, RECORDINGS, generate, run


def test_a_named_reader_decides_the_status(tmp_path):
    path = RECORDINGS / "6.1.z.data"
    assert "Predicted for 6.1,-zstd: partial: built without zstd" in explain(
        path, "--reader", "model:6.1,-zstd", status=1
    )
    assert "Fix" not in explain(path, "--reader", perf("6.12").path, status=0)
    text = explain(path, "--reader", perf("5.10").info.name, status=1)
    assert "Ran perf 5.10" in text
    assert ",-zstd -o" in text


def test_a_parser_that_needs_the_program_is_not_judged(tmp_path):
    (tmp_path / "reader.toml").write_text(
        'name = "mute"\ncommand = ["echo", "$FILE", "$ELF"]\n[samples]\ncount = "^([0-9]+)"\n'
    )
    done = run(PERFCOMPAT, "explain", RECORDINGS / "6.1.data", "--reader", "reader.toml", status=2)
    assert "mute cannot be judged on this file: it needs the profiled program" in done.err
    assert "Fix" not in done.out


def test_a_fix_that_does_not_help_the_reader_is_not_printed(tmp_path):
    lossy = wrapped("6.12", tmp_path / "perf", after="| sed 9d")
    text = explain(RECORDINGS / "6.1.data", "--reader", lossy, status=1)
    assert "it does not read all of a converted copy either" in text
    assert "Fix" not in text


def test_a_reader_that_skips_unknown_records_has_not_read_them(data):
    generate("--unknown 200", data)
    text = explain(data, "--reader", perf("7.3").path, status=1)
    assert "Yet it skips 1 record of a type that no release knows" in text
    assert "Fix" not in text
