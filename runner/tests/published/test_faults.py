"""Faults are ranked, dated and placed, and `show` tells each so that a maintainer can act on it."""

import argparse
import email
import re
from dataclasses import replace

import pytest

from perfcompat.cli import show as show_command
from perfcompat.judging import errata, faults
from perfcompat.support.errors import PerfcompatError
from perfcompat.views import fault_text
from perfcompat.views.reproduce import Commands
from perfcompat.views.scorecards import scorecards

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = errata.shipped_results()
RANKED = faults.ranked_faults(RESULTS)
BY_ID = {fault.erratum.id: fault for fault in RANKED}
NEWEST = faults.newest_perf(RESULTS)
REACHES = ("everyday", "exchange", "rare", "foreign", "future", "damaged", "contrived")


@pytest.fixture
def show(monkeypatch, capsys):
    """Runs it in this process, since loading the results takes longer than all the rest."""
    monkeypatch.setattr(show_command, "load_results", lambda _: RESULTS)
    monkeypatch.setenv("COLUMNS", "100")
    parser = argparse.ArgumentParser()
    show_command.configure(parser)

    def printed(*arguments):
        assert show_command.run(parser.parse_args(arguments)) == 0
        return capsys.readouterr().out

    return printed


def test_faults_go_by_reach_and_then_by_harm():
    harms = ("silent", "crash", "refusal", "noise")
    ranks = [(REACHES.index(f.erratum.reach), harms.index(f.erratum.harm)) for f in RANKED]
    assert ranks == sorted(ranks)
    assert BY_ID["stat-record"].erratum.reach == "everyday"
    assert BY_ID["attr-stride"].erratum.reach == "contrived"


def test_what_an_old_perf_meets_today_lies_ahead_for_the_newest():
    fault = BY_ID["unknown-kernel-type"]
    assert [fault.reach_for(r) for r in (fault.first_bad, NEWEST)] == ["exchange", "future"]


def test_what_perf_does_on_purpose_is_not_counted(show):
    deliberate = {
        f.erratum.id: f for f in faults.faults_and_deliberate(RESULTS) if f.erratum.deliberate
    }
    assert deliberate["guest-samples"].cells
    assert not deliberate.keys() & BY_ID.keys()
    card = next(card for card in scorecards(RESULTS) if card.reader == NEWEST)
    assert not deliberate.keys() & {erratum.id for _, erratum in card.cells if erratum}
    with pytest.raises(PerfcompatError, match="on purpose"):
        show("guest-samples", "--report")


def test_each_erratum_says_what_a_maintainer_needs():
    for fault in RANKED:
        erratum = fault.erratum
        assert erratum.reach != "exchange" or erratum.evidence, erratum.id
        if fault.releases:
            assert erratum.file.startswith("tools/"), erratum.id
            assert re.fullmatch(r"\w+", erratum.function), erratum.id
        if NEWEST in fault.readers:
            assert erratum.reproducer, erratum.id
            assert erratum.fix or erratum.reach not in ("everyday", "exchange"), erratum.id
        if reproducer := erratum.reproducer:
            assert "perfcompat" not in reproducer.prepare + reproducer.check, erratum.id
            # The page would show a tab as \\x09.
            assert "\t" not in reproducer.generate + reproducer.prepare + reproducer.check


def test_each_erratum_fits_one_screen():
    heights = {
        f.erratum.id: len(fault_text.fault_lines(RESULTS, f, Commands(), 100)) for f in RANKED
    }
    assert {name: height for name, height in heights.items() if height > 48} == {}


def test_a_release_counts_as_good_or_fixed_only_if_it_was_seen_to_be():
    def dates(name, key="", **changes):
        cells = tuple(
            replace(cell, **changes) if cell.reader == key else cell
            for cell in RESULTS.cells
            if cell.case in {each.case for each in BY_ID[name].cells}
        )
        found = faults.ranked_faults(replace(RESULTS, cells=cells))
        fault = next(fault for fault in found if fault.erratum.id == name)
        return [r and r.name for r in (fault.last_good, fault.first_bad, fault.first_fixed)]

    assert dates("stat-record") == ["perf-7.1", "perf-7.2", None]
    assert dates("stat-record", "perf-7.1", outcome="not-run")[0] is None
    assert dates("double-skip") == [None, "perf-6.16", "perf-7.2"]
    assert dates("double-skip", "perf-7.2", outcome="not-run")[2] is None
    assert dates("double-skip", "perf-7.2", outcome="hung", broken=("no-crash",))[2] is None


def test_show_leads_from_an_erratum_to_its_place_reproducer_and_test(show):
    text = " ".join(show("stat-record").split())
    for fact in (
        "Trigger: ordinary commands, with one perf on one machine (everyday)",
        "First bad: 7.2.",
        "Place: process_compressed() in tools/perf/util/header.c",
        "perf stat record",
        "perfcompat show stat-record --shell-test",
    ):
        assert fact in text
    with pytest.raises(PerfcompatError, match="did you mean 'stat-record'"):
        show("stat-recrod")


def test_a_report_is_a_plain_mail_that_needs_no_perfcompat(show):
    mail = email.message_from_string(show("stat-record", "--report"))
    assert mail["To"] == "linux-perf-users@vger.kernel.org"
    assert mail["Subject"].startswith("[REGRESSION] perf 7.2 and later refuse the files")
    body = mail.get_payload()
    assert max(map(len, body.splitlines())) <= 72
    assert "\n  perf stat report" in body
    assert BY_ID["stat-record"].erratum.fix.split()[0] in body
    with_a_file = show("empty-feature", "--report")
    assert "base64 -d" in with_a_file
    assert "perfcompat-gen" not in with_a_file


def test_a_case_fits_one_screen_and_names_its_faults(show):
    lines = show("inject-build-ids").splitlines()
    assert sum(1 + max(len(line) - 1, 0) // 100 for line in lines) <= 48
    assert any(line.startswith("Erratum known-build-id-cut: ") for line in lines)
    assert len(show("inject-build-ids", "--full").splitlines()) > 1000


def test_the_test_of_a_case_is_that_of_the_fault_which_it_shows(show):
    assert show("deferred-chains", "--shell-test") == show("inject-deferred", "--shell-test")


def test_a_run_of_other_cases_lists_only_the_faults_that_it_saw():
    """The whole suite also lists the faults that only `gate` sees, in a fresh recording."""
    assert any(not fault.cells for fault in RANKED)
    own = replace(
        RESULTS,
        files=tuple(file for file in RESULTS.files if file.case == "unknown-user"),
        cells=tuple(cell for cell in RESULTS.cells if cell.case == "unknown-user"),
    )
    assert {bool(fault.cells) for fault in faults.ranked_faults(own)} == {True}
