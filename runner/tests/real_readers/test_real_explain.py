"""explain with a real perf as its --reader."""

from commands import (
    explain,
)
from real_perf import perf
from support import RECORDINGS


def test_a_named_reader_decides_the_status(tmp_path):
    path = RECORDINGS / "6.1.z.data"
    assert "Predicted for 6.1,-zstd: partial: built without zstd" in explain(
        path, "--reader", "model:6.1,-zstd", status=1
    )
    assert "Fix" not in explain(path, "--reader", perf("6.12").path, status=0)
    text = explain(path, "--reader", perf("5.10").info.name, status=1)
    assert "Ran perf 5.10" in text
    assert ",-zstd -o" in text
