"""Describes one cell in sentences, for the page and for `perfcompat show`."""

from perfcompat.corpus.routes import DIRECT, route_of
from perfcompat.results.matrix import Cell, Diagnosis, FileInfo, ReaderInfo
from perfcompat.results.rules import REASONS, STATEMENTS, Rule
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.text import count, listed
from perfcompat.views.judged_fields import score


def expected(file: FileInfo, reader: ReaderInfo, cell: Cell) -> str:
    """What the rules ask of this reader on this file."""
    if cell.is_of_scenario:
        is_routed = route_of(cell.command) is not DIRECT
        return (
            f"The correct output{', the same as from a file,' if is_routed else ''} and no warning."
        )
    content = f"{count(cell.expected, cell.unit)} read correctly"
    if reader.kind == "parser" and cell.unit == "sample":
        # There is no one right number, since a parser may show a group's sample once or per member.
        content = "Every sample read correctly"
    if not cell.expected:
        content = "A run that succeeds and shows no samples"
    if file.class_ in ("malformed", "damaged"):
        return (
            f"{content}, or else a warning or an error, since the file is {file.class_}. No crash."
        )
    if not file.is_newer_than(reader.release):
        return f"{content}, since the file is valid and no newer than the reader."
    if "skips-unknown" in cell.broken:
        content = "Everything but the unknown part"
        if "says-update" in cell.broken:
            content += " (with a request to update if a whole record or feature is skipped)"
    elif "says-update" not in cell.broken:
        content += ", or else a warning or an error"
    elif cell.outcome == "complete":
        content += ", and a request to update the tool"
    else:
        content += ", or else a request to update the tool"
    return f"{content}, since the file is newer than the reader."


def outcome_words(cell: Cell) -> str:
    """The outcome. "partial" is spelled out, since it can also mean that nothing was read."""
    if cell.outcome != "partial":
        return cell.outcome_name
    if cell.expected and not cell.right:
        return f"all {cell.unit}s missing"
    return "some data missing"


def ending(cell: Cell) -> str:
    return cell.ending.replace(cell.outcome_name, outcome_words(cell), 1)


def _wrote_unreadable_file(cell: Cell) -> bool:
    """If so, the cell's status is that of the perf script which read inject's output."""
    return cell.command == "inject" and cell.outcome in RAN_TO_THE_END and bool(cell.status)


def seen(reader: ReaderInfo, cell: Cell) -> str:
    facts = [ending(cell), score(cell)]
    if _wrote_unreadable_file(cell):
        facts.append(
            f"perf inject exits with 0, but perf script fails on its output (status {cell.status})"
        )
    else:
        # The status means nothing for a model (it is the checker's) or for a hang (we killed it).
        if reader.kind != "model" and cell.outcome not in ("hung", "not-run"):
            is_signal = cell.status < 0
            facts.append(f"signal {-cell.status}" if is_signal else f"exit status {cell.status}")
        # Otherwise the cause would only repeat the first mismatches.
        if not (cell.unit != "sample" and cell.mismatches):
            facts.append(cell.cause)
    if cell.decompressed is not None:
        facts.append(f"the output is {'no longer' if cell.decompressed else 'still'} compressed")
    return "; ".join(filter(None, facts))


def _breach(file: FileInfo, cell: Cell, rule: Rule) -> str:
    if rule == "no-crash":
        has_ended = cell.outcome in ("crashed", "hung")
        return f"it {cell.outcome}" if has_ended else "a sanitizer reported an error"
    if rule == "no-silent-loss" and _wrote_unreadable_file(cell):
        return "perf inject gave no warning, but wrote a file that the same perf cannot read"
    if rule == "no-silent-loss":
        fault = "missing" if cell.outcome == "partial" else "wrong"
        return f"it reported success with no warning, although {cell.unit}s were {fault}"
    if rule == "reads-old" and cell.is_of_scenario:
        return "it failed on valid input"
    if rule == "reads-old" and file.recording and file.writer:
        return f"it failed on a real recording of perf {file.writer}"
    if rule == "reads-old":
        return f"it failed on a valid file, whose newest part dates from perf {file.oldest}"
    if rule == "skips-unknown":
        return "it lost more than just the unknown part"
    if rule == "says-update":
        return (
            "it gave no warning"
            if cell.notice == "none"
            else "its message does not mention updating"
        )
    return "it printed a warning, although it read everything"


def breaches(file: FileInfo, cell: Cell) -> dict[Rule, str]:
    """For each broken rule, how the cell breaks it and why that matters."""
    return {
        rule: f"{_breach(file, cell, rule)}. The rule is that a reader {STATEMENTS[rule]}, "
        f"because {REASONS[rule]}."
        for rule in cell.broken
    }


def about_the_fix(diagnosis: Diagnosis) -> str:
    if diagnosis.no_fix:
        return f"No conversion was found that helps: {diagnosis.no_fix}."
    if not diagnosis.fix:
        return ""
    loss = f" What the conversion loses: {listed(diagnosis.losses)}." if diagnosis.losses else ""
    return f"Convert the file. In a test, this reader read the converted copy.{loss}"
