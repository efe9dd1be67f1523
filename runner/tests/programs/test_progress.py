"""What a long run prints into a log."""

import pytest

from perfcompat.run import engine as engine_module


@pytest.mark.parametrize(
    ("seconds", "log"),
    [(0, "perfcompat: testing: 50% done\nperfcompat: testing: 100% done\n"), (1e9, "")],
)
def test_only_a_long_run_reports_its_progress(engine, monkeypatch, capsys, seconds, log):
    monkeypatch.setattr(engine_module, "SECONDS_BETWEEN_LOG_LINES", seconds)
    assert engine.map("testing", str, [1, 2]) == ["1", "2"]
    assert capsys.readouterr().err == log
