"""Fixtures for all the tests, and the summary line that says which real readers ran.

The tests are grouped by what they need:

    standalone/     nothing but Python
    programs/       the three programs, built
    real_readers/   also the fetched readers; a test whose reader is missing is skipped
    published/      also the recorded results in matrix/, and the pages made from them
"""

import signal
import textwrap

import pytest
from hypothesis import HealthCheck, settings

from perfcompat import programs
from perfcompat.run.engine import Engine

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("commands", "holes", "real_perf", "shown_commands", "support")
# A shell starts a background job with SIGINT ignored. The programs would inherit that and respect
# it, so the tests that interrupt them would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def engine():
    with Engine() as engine:
        yield engine


@pytest.fixture(scope="session", autouse=True)
def _no_test_edits_the_shared_description():
    """Every caller gets the same object, so an edit would break the tests that follow."""
    yield
    for cached in (programs.layouts, programs.history):
        if cached.cache_info().currsize and cached() != cached.__wrapped__():
            pytest.fail(f"a test has edited programs.{cached.__name__}(); it must edit a copy")


@pytest.fixture(autouse=True)
def _in_scratch_directory(request, monkeypatch):
    if "tmp_path" in request.fixturenames:
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture
def without_sanitizers(monkeypatch):
    """For tests that start the programs thousands of times, on files that other tests cover."""
    from support import PLAIN

    monkeypatch.setenv("PERFCOMPAT_BIN", str(PLAIN))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "perf.data"


@pytest.fixture
def few_cases(tmp_path):
    path = tmp_path / "cases.toml"
    path.write_text(
        textwrap.dedent("""\
        title = "A few"
        [[case]]
        id = "plain"
        about = "Plain."
        [[case]]
        id = "unknown-user"
        about = "Unknown."
        args = "--unknown 200"
        rules = ["skips-unknown", "says-update"]
        """)
    )
    return path


@pytest.fixture
def fake(tmp_path):
    """Writes a reader that gets the samples right and then runs `misbehaviour`, a shell command."""
    from support import CHECK, PLAIN

    def write(misbehaviour="cat samples", name="fake", extra=""):
        script = tmp_path / f"{name}.sh"
        script.write_text(
            f'#!/bin/sh\n{PLAIN / CHECK.name} --samples-to listing "$1" | grep -o "please '
            f'update.*" >&2\ngrep \'"time":\' listing >samples\n{misbehaviour}\n'
        )
        script.chmod(0o755)
        path = tmp_path / f"{name}.toml"
        path.write_text(
            f'name = "{name}"\ncommand = ["./{name}.sh", "$FILE"]\n'
            """[samples]\neach = '"tid":(?P<tid>\\d+),"time":(?P<time>\\d+)'\n""" + extra
        )
        return path

    return write


def pytest_collection_modifyitems(config, items):
    from support import is_in_share

    def is_wanted(item):
        return not item.get_closest_marker("long_table") or is_in_share(item.name)

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def pytest_terminal_summary(terminalreporter):
    from support import IS_FULL, SHARE

    rows = "every row" if IS_FULL else f"the share that PERFCOMPAT_TEST_SHARE={SHARE} selects"
    terminalreporter.write_line(f"Of the long tables, this ran {rows}.")
    passed = terminalreporter.stats.get("passed", [])
    ran = sorted(
        {
            value
            for report in passed
            for key, value in report.user_properties
            if key == "real reader"
        }
    )
    terminalreporter.write_line(
        f"Real readers that ran the matrix: {', '.join(ran) or 'none, in the tests selected'}"
    )
