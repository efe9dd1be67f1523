"""The recorded results, and all that is made from them."""

import functools
import re

import pytest

import publish
from perfcompat.corpus.cases import load_cases_and_scenarios
from perfcompat.judging import agreement, gating
from perfcompat.judging.baseline import load_baseline, open_baseline
from perfcompat.judging.side import Side
from perfcompat.readers.definition import shipped_definitions
from perfcompat.results.stored import load_results
from perfcompat.support.locations import MATRIX, ROOT
from support import run

RESULTS = load_results(publish.RESULTS)
OPTIONAL = load_results(publish.OPTIONAL_RESULTS)


def test_the_generated_docs_are_not_stale():
    stale = [
        path.name for path, text in publish.generated_docs().items() if path.read_text() != text
    ]
    assert stale == [], "run 'make docs'"


def test_the_results_are_of_todays_cases_on_twelve_perfs_and_three_parsers():
    assert [(f.case, f.mode, f.about) for f in RESULTS.files] == [
        (c.id, m, c.about) for c in load_cases_and_scenarios() for m in c.modes
    ], "run 'make results'"
    assert [reader.kind for reader in RESULTS.real_readers] == ["perf"] * 12 + ["parser"] * 3
    assert all(cell.outcome != "not-run" or cell.gap for cell in RESULTS.cells)
    newest = [reader for reader in RESULTS.real_readers if reader.kind == "perf"][-1]
    assert sum(bool(cell.gap) for cell in RESULTS.cells_of(newest.name).values()) < 5


def test_each_optional_reader_has_results_of_todays_cases():
    optional = [
        each.name for each in shipped_definitions() if each.optional and each.kind != "perf"
    ]
    assert [reader.name for reader in OPTIONAL.real_readers] == optional
    assert OPTIONAL.files == RESULTS.files, "run 'make results'"
    assert all(cell.outcome != "not-run" or cell.gap for cell in OPTIONAL.cells)
    assert agreement.measure(OPTIONAL)["disagrees"] == []


def test_the_compatibility_page_groups_releases_that_are_read_alike():
    """The attr grew in 6.3 and 6.19, and perf 7.0 alone refuses the end marker of 6.12's pipes."""
    page = (ROOT / "docs/compatibility.md").read_text()
    files, pipes = (page.partition(f"### {kind}:")[2] for kind in ("Files", "Pipes"))
    assert "| 6.3 to 6.18 | 6.3 to 7.3 | 6.3, 6.12, 6.16, 6.17, 6.18 |" in files
    assert "| 6.3 to 6.19 | 6.0 to 6.19 and 7.1 to 7.3 |" in pipes
    assert "| 6.19 | `perf_event_attr` of 144 bytes, `PERF_RECORD_CALLCHAIN_DEFERRED` |" in page


def test_the_recorded_models_agree_and_are_seldom_erratic():
    measured = agreement.measure(RESULTS)
    assert measured["disagrees"] == []
    assert len(measured["erratic"]) < 0.03 * sum(map(len, measured.values()))
    assert all(model.cause for _, model in measured["erratic"])
    assert all(
        RESULTS.by_name[reader.model_column].checked
        for reader in RESULTS.real_readers
        if reader.kind == "perf"
    )


@pytest.mark.parametrize(
    "reader", [*RESULTS.real_readers, *OPTIONAL.real_readers], ids=lambda reader: reader.name
)
def test_the_baselines_match_the_results(reader):
    baseline = load_baseline(MATRIX / "baselines" / f"{reader.name}.toml")
    side = Side(RESULTS if reader in RESULTS.readers else OPTIONAL, reader.name)
    statuses = {gate_result.status for gate_result in gating.by_baseline(side, baseline)}
    assert statuses - {"waived", "not run"} == {"pass", "known"}
    assert list(gating.not_run(side.cells, baseline)) == []


def test_every_waiver_reaches_its_baseline():
    """One that covers no cell is dropped on the way, and so is one for a reader that is gone."""
    files = list(MATRIX.glob("waivers/*"))
    assert files
    for path in files:
        written = load_baseline(MATRIX / "baselines" / path.name)
        assert written.waiver == open_baseline(path).waiver, path.name


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_in_the_manual_lead_to_committed_files_and_their_headings():
    targets, anchors = set(), functools.cache(anchors_of)
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("fixtures/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / (name or page.name)).resolve()
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
            targets.add(target)
    assert run("git", "check-ignore", *targets, cwd=ROOT).out == "", "only a built tree has these"


def test_the_code_names_only_pages_that_exist():
    for directory in ("lib", "generator", "checker", "runner/perfcompat", "tools"):
        for path in (ROOT / directory).rglob("*"):
            if path.suffix in (".c", ".h", ".def", ".py"):
                for page in re.findall(r"docs/[\w/-]+\.md", path.read_text()):
                    assert (ROOT / page).exists(), f"{path.name}: {page}"
