"""Each erratum's shell test fails on a release that has the fault, and passes on a fixed one."""

import os

import pytest

from perfcompat.judging import errata, faults
from perfcompat.views.shell_test import erratum_test
from real_perf import PERFS, SERIES, wrapped
from support import run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

FAULTS = [f for f in faults.ranked_faults(errata.shipped_results()) if f.erratum.reproducer]
# These builds were seen to fail and to pass. A later point release may have had a fix.
FETCHED = {PERFS[series].info.digest: series for series in SERIES if series in PERFS}
SKIPPED, MOST_LINES = 2, 75


def outcome(script, series, tmp_path):
    wrapped(series, tmp_path / "perf")
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path / "tmp")}
    done = run("bash", script, env=environment, input=b"")
    assert list((tmp_path / "tmp").iterdir()) == []
    if done.returncode == SKIPPED:
        pytest.skip(f"this machine cannot prepare it: {done.err[-200:]}")
    return done.returncode, done.out + done.err


@pytest.mark.long_table
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.erratum.id)
def test_a_shell_test_sees_its_fault(tmp_path, fault):
    script = tmp_path / "test.sh"
    script.write_text(erratum_test(fault.erratum))
    (tmp_path / "tmp").mkdir()
    assert len(script.read_text().splitlines()) <= MOST_LINES
    if faulty := FETCHED.get(fault.releases[-1].digest):
        status, printed = outcome(script, faulty, tmp_path)
        assert status == 1, printed
        assert fault.erratum.reproducer.prints in printed
    if fixed := fault.first_fixed and FETCHED.get(fault.first_fixed.digest):
        status, printed = outcome(script, fixed, tmp_path)
        assert status == 0, printed
    if not (faulty or fixed):
        pytest.skip("neither its last bad release nor its first fixed one has been fetched")
