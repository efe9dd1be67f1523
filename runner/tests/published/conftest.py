"""The page of the recorded results, and a browser to look at it."""

import pytest

import publish
from browser import started_browser
from perfcompat.results.stored import load_results
from perfcompat.views import pages


@pytest.fixture(scope="session")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "matrix.html"
    path.write_text(pages.html(load_results(publish.RESULTS)))
    return path


@pytest.fixture(scope="session")
def session_browser():
    with started_browser() as started:
        yield started


@pytest.fixture
def browser(session_browser):
    yield session_browser
    assert session_browser.errors() == []
