"""The one-screen summary of `perfcompat matrix`: unknown records, worst faults and fault counts.

Other tables are printed too if they fit, so a run of a few cases shows its grid. --full prints them
all. Colour only repeats what the words say, so nothing is lost in a log.
"""

import itertools
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from perfcompat.judging import agreement
from perfcompat.judging.faults import Fault, newest_perf, spelled
from perfcompat.readers.perf.probes import PROBES
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import RULES
from perfcompat.results.severity import MET_BY
from perfcompat.results.terms import DELIVERY_NAMES, PARSER_COMMAND
from perfcompat.support.text import as_operand, count, listed, one_line, quote
from perfcompat.views import answers
from perfcompat.views.grid import kind_of
from perfcompat.views.scorecards import (
    SCENARIOS,
    Scorecard,
    Tally,
    newest_card,
    reach_columns,
    scorecards,
)
from perfcompat.views.tables import (
    SCREEN_LINES,
    cut,
    fitted_table,
    paragraph,
    print_lines,
    terminal_width,
)
from perfcompat.views.terminal_faults import all_faults, parser_failures, worst_faults
from perfcompat.views.terminal_grid import grid_lines

READER_WIDTH = 25
# With more readers than this, consecutive releases with the same answers share a row.
MOST_ANSWERS = 10
# These have a column each in the scorecard by command. Perf's other commands share one.
OWN_COLUMNS = (
    *(name for name, probe in PROBES.items() if probe.is_usual),
    PARSER_COMMAND,
    SCENARIOS,
)
# Limits on the list of a parser's checked fields.
MOST_ITEMS, MOST_LINES_OF_AN_ITEM = 6, 3
# Without --full, the scorecard has a total and only these columns, under these headings.
BRIEF_COLUMNS = {
    "unrated": "not rated (no erratum)",
    "everyday": "in everyday use",
    "new": "new",
    "fixed": "fixed",
}
VERDICT_COLOURS = {"yes": "green", "no": "red", "partly": "yellow"}


def _name(reader: ReaderInfo) -> str:
    if reader.kind != "model":
        return cut(reader.label, READER_WIDTH)
    is_ideal = reader.version == "reference"
    return "an ideal reader" if is_ideal else cut(f"model of perf {reader.version}", READER_WIDTH)


def _alike(answer: answers.UnknownRecordAnswer) -> object:
    return answer.replies if answer.reader.is_perf_release else answer


def _answers(results: Results, width: int, *, full: bool) -> list[Text]:
    found, rows = answers.answers(results), list[list[str | Text]]()
    for _, alike in itertools.groupby(
        found, None if full or len(found) <= MOST_ANSWERS else _alike
    ):
        first, *others = alike
        readers = [answer.reader for answer in (first, *others)]
        rows.append(
            [
                spelled(results, readers) if others else _name(first.reader),
                *(Text(own.text, VERDICT_COLOURS.get(own.verdict, "")) for own in first.replies),
                kind_of(first.reader),
            ]
        )
    # The table is left out if the cases with unknown records were not run.
    if all(reply.verdict == "not run" for answer in found for reply in answer.replies):
        return []
    headings = ("\n".join(textwrap.wrap(each, len(each) // 2 + 3)) for each in answers.HEADINGS)
    table = fitted_table(("", *headings, ""), rows, width)
    return [*paragraph(answers.QUESTION, width, "bold"), *table, Text()]


def _faults(tally: Tally) -> Text:
    if not tally.ran:
        return Text("not run", "dim")
    return Text(f"{tally.faults} ({tally.broken})", "red") if tally.broken else Text("0")


def _by_reach(cards: Sequence[Scorecard], width: int, *, full: bool) -> list[Text]:
    def counted(name: str, faults: Sequence[Fault] | None) -> Text:
        style = "green" if name == "fixed" else "red"
        return (
            Text("-", "dim") if faults is None else Text(str(len(faults)), style if faults else "")
        )

    columns = reach_columns(cards)
    legend = [f"{name}: {meaning}" for name, meaning in MET_BY.items() if full and name in columns]
    if "unrated" in columns and "everyday" in columns:
        # A fault that nobody has rated may well be an everyday one, so do not claim that none is.
        pairs = zip(columns["everyday"], columns["unrated"], strict=True)
        columns["everyday"] = [None if unrated and not own else own for own, unrated in pairs]
        if all(own is None for own in columns["everyday"]):
            del columns["everyday"]
    if not full:
        columns = {BRIEF_COLUMNS[name]: columns[name] for name in BRIEF_COLUMNS if name in columns}
    columns = {"total": [card.faults if card.has_run else None for card in cards], **columns}
    rows: list[list[str | Text]] = [
        [_name(card.reader), *(counted(name, own[place]) for name, own in columns.items())]
        for place, card in enumerate(cards)
    ]
    title = f"Faults in each reader{', by what triggers them' if full else ''}"
    if news := [name for name in ("new", "fixed") if name in columns]:
        names = listed(f"'{name}'" for name in news)
        title += f" ({names}: since the previous release tested)"
    return [
        *paragraph(title, width, "bold"),
        *fitted_table(("", *columns), rows, width),
        *(line for text in legend for line in paragraph(text, width, "dim", ("  ", "    "))),
        Text(),
    ]


def _by_rule(cards: Sequence[Scorecard], width: int) -> list[Text]:
    # Each name is folded at its last hyphen, so that the table fits into 80 columns.
    headings = ["-\n".join(rule.rsplit("-", 1)) for rule in RULES]
    rows: list[list[str | Text]] = [
        [_name(card.reader), *(_faults(card.tally(rule)) for rule in (None, *RULES))]
        for card in cards
    ]
    title = paragraph(
        "Faults by the rule that they break (in brackets: the number of failing runs). Faults in "
        "what perf records are left out; 'perfcompat gate' tests those. "
        "matrix.html explains the rules.",
        width,
        "bold",
    )
    return [*title, *fitted_table(("", "any\nrule", *headings), rows, width), Text()]


def _by_command(cards: Sequence[Scorecard], width: int) -> list[Text]:
    commands = dict.fromkeys(command for card in cards for command in card.commands)
    columns = {command: [command] for command in OWN_COLUMNS if command in commands}
    if others := [command for command in commands if command not in columns]:
        columns[others[0] if len(others) == 1 else f"{len(others)} others"] = others

    def row(card: Scorecard) -> list[str | Text]:
        counts = (
            _faults(card.tally(commands=own)) if set(own) & set(card.commands) else ""
            for own in columns.values()
        )
        return [_name(card.reader), *counts, card.judged_fields().extent]

    title = paragraph("Faults by command (in brackets: the number of failing runs)", width, "bold")
    return [
        *title,
        *fitted_table(("", *columns, "fields the tests cover"), list(map(row, cards)), width),
        Text(),
    ]


def _some_of(items: Sequence[str], width: int) -> list[Text]:
    """A few indented lines. The pages have room for all of them."""
    lines = [
        line
        for item in items[:MOST_ITEMS]
        for line in textwrap.wrap(
            one_line(item),
            width,
            initial_indent="  ",
            subsequent_indent="    ",
            max_lines=MOST_LINES_OF_AN_ITEM,
            break_on_hyphens=False,
        )
    ]
    if len(items) > MOST_ITEMS:
        lines.append(f"  and {len(items) - MOST_ITEMS} more, listed in matrix.html")
    return [Text(line) for line in lines]


def _parser_bases(cards: Sequence[Scorecard], width: int) -> list[Text]:
    lines: list[Text] = []
    for card in (card for card in cards if card.reader.kind == "parser"):
        fields = card.judged_fields()
        lines += paragraph(f"{one_line(card.reader.label)}: {fields.sentence}", width, "bold")
        reasons = Counter(cell.cause for cell, _ in card.cells if cell.outcome == "not-run")
        missed = [f"not run: {why} ({count(n, 'test')})" for why, n in reasons.most_common()]
        lines += [*_some_of([*missed, *fields.lines], width), Text()]
    return lines


def _parser_failures(
    results: Results, cards: Sequence[Scorecard], width: int, *, full: bool
) -> list[Text]:
    """In a run with real perfs, a parser is left out if errata already explain all its faults."""
    return [
        line
        for card in cards
        if card.reader.kind == "parser"
        and (full or card.met_by("unrated") or not newest_perf(results))
        for line in parser_failures(results, card, width)
    ]


def disagreement_lines(real: Cell, model: Cell) -> list[str]:
    return [
        f"{real.case} ({DELIVERY_NAMES[real.delivery]}):",
        f"  {real.reader}: {real.summary}, {count(real.delivered, 'sample')}",
        f"  {model.reader}: {model.summary}, {count(model.delivered, 'sample')}"
        + (f" ({model.cause})" if model.cause else ""),
        f"  They differ in {listed(agreement.differences(real, model))}.",
    ]


def _disagreements(results: Results, width: int) -> list[Text]:
    measured = agreement.measure(results)
    told = [line for pair in measured["disagrees"] for line in disagreement_lines(*pair)]
    lines = [part for line in told for part in paragraph(line, width)]
    return [*lines, Text()] if lines else []


def _remarks(results: Results, cards: Sequence[Scorecard], *, full: bool) -> list[str]:
    remarks = [f"{reader.label}: {reader.note}." for reader in results.readers if reader.note]
    by_gaps = sorted((card for card in cards if card.not_run), key=lambda card: -card.not_run)
    if by_gaps:
        missed, total = sum(card.not_run for card in cards), sum(len(card.cells) for card in cards)
        each = listed(f"{card.not_run} for {card.reader.label}" for card in by_gaps)
        which = f" ({each})" if full or len(by_gaps) <= MOST_ITEMS else ""
        skipped = (cell for card in cards for cell, _ in card.cells if cell.outcome == "not-run")
        is_explained = all(cell.gap for cell in skipped)
        why = ", for lack of a perf feature, a tool or a permission" if is_explained else ""
        remarks.append(f"In all, {missed} of {count(total, 'test')} could not be run{which}{why}.")
    if results.partial:
        remarks.append("Only some cases or commands were run.")
    models = agreement.sentence(agreement.measure(results), brief=not full)
    return [" ".join([*remarks, *results.notes]), models]


def _scorecard(cards: Sequence[Scorecard], width: int, room: float, *, full: bool) -> list[Text]:
    """Leaves out the first readers, which are the oldest perfs, if there is no room for all."""
    for omitted in range(len(cards)):
        lines = _by_reach(cards[omitted:], width, full=full)
        if omitted:
            lines[-1:-1] = paragraph(f"({count(omitted, 'more reader')} not shown)", width, "dim")
        if len(lines) <= room:
            return lines
    return []


def matrix_lines(
    results: Results, notes: Sequence[str], width: int, *, full: bool, every_row: bool = False
) -> list[Text]:
    cards = scorecards(results)
    newest = newest_card(results, cards)
    opening = _answers(results, width, full=full)
    remarks = (*_remarks(results, cards, full=full), *notes)
    ending = [line for remark in remarks for line in paragraph(remark, width)]
    room = float("inf") if full else SCREEN_LINES - len(opening) - len(ending)
    worst = worst_faults(newest, width, room, full=full) if newest else []
    room -= len(worst)
    # If real readers ran, the models appear only in the table of unknown records.
    real = [card for card in cards if full or card.reader.kind != "model"] or cards
    scorecard = _scorecard(real, width, room, full=full)
    # A parser's author is given every failure, however long that list is.
    failures = _parser_failures(results, cards, width, full=full)
    room -= len(scorecard) + len(failures)
    # These go above the summary, since the end of the output is what stays on the screen.
    counts = [_by_rule(real, width), _by_command(real, width)]
    cases = [grid_lines(results, width, every_row), all_faults(results, width)]
    # Whoever chose some cases wants to know what happened in them, more than how often.
    tables = [*cases, *counts] if results.partial else [*counts, *cases]
    details: list[Text] = []
    for part in (_disagreements(results, width), _parser_bases(cards, width), *tables):
        if len(part) + len(details) <= room:
            details = [*part, *details]
    return [*details, *failures, *opening, *worst, *scorecard, *ending]


def print_matrix(
    results: Results, notes: Sequence[str], saved: Path | None, *, full: bool, every_row: bool
) -> None:
    """`saved` is where the results are, unless they are those that come with perfcompat."""
    width, full = terminal_width(), full or every_row
    operand = f" {quote(as_operand(saved))}" if saved else ""
    hint = [] if full else [f"To print the rest, run: perfcompat render --full{operand}"]
    print_lines(matrix_lines(results, [*notes, *hint], width, full=full, every_row=every_row))
