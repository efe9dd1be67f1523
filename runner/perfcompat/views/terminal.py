"""What `perfcompat matrix` prints: the answer and the scorecards, on one screen.

Whatever else fits into that screen is printed too, so a run of a few cases shows its grid. With
--full, everything is. Colour only repeats what the words say, so nothing is lost in a log.
"""

import textwrap
from collections.abc import Sequence

from rich.text import Text

from perfcompat.judging import agreement
from perfcompat.readers.perf.probes import PROBES
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import RULES
from perfcompat.results.terms import PARSER_COMMAND
from perfcompat.support.text import count, listed, one_line, printable
from perfcompat.views import answers
from perfcompat.views.basis import commonest_findings
from perfcompat.views.grid import kind_of
from perfcompat.views.scorecards import SCENARIOS, Scorecard, Tally, scorecards
from perfcompat.views.tables import cut, fitted_table, print_lines, terminal_width
from perfcompat.views.terminal_grid import grid_lines

MOST_LINES = 48
READER_WIDTH, HEADING_WIDTH = 25, 12
# These have a column each in the scorecard by command. Perf's other commands share one.
OWN_COLUMNS = (
    *(name for name, probe in PROBES.items() if probe.is_usual),
    PARSER_COMMAND,
    SCENARIOS,
)
# How much is printed of the fields that a parser was judged on, and of what was amiss in them.
MOST_ITEMS, MOST_LINES_OF_AN_ITEM = 6, 3
VERDICT_COLOURS = {"yes": "green", "no": "red", "partly": "yellow"}


def _wrapped(text: str, width: int, style: str = "") -> list[Text]:
    # A path stays whole, so that it can be copied.
    lines = textwrap.wrap(printable(text), width, break_long_words=False, break_on_hyphens=False)
    return [Text(line, style) for line in lines]


def _name(reader: ReaderInfo) -> str:
    return cut(reader.label, READER_WIDTH)


def _answers(found: Sequence[answers.Answer], width: int) -> list[Text]:
    rows: list[list[str | Text]] = [
        [
            _name(answer.reader),
            *(Text(reply.text, VERDICT_COLOURS.get(reply.verdict, "")) for reply in answer.replies),
            kind_of(answer.reader),
        ]
        for answer in found
    ]
    # A run of other cases has no answer.
    if all(reply.verdict == "not run" for answer in found for reply in answer.replies):
        return []
    headings = (textwrap.fill(heading, HEADING_WIDTH) for heading in answers.HEADINGS)
    table = fitted_table(("", *headings, ""), rows, width)
    return [*_wrapped(answers.QUESTION, width, "bold"), *table, Text()]


def _faults(tally: Tally) -> Text:
    if not tally.ran:
        return Text("not run", "dim")
    return Text(f"{tally.faults} ({tally.broken})", "red") if tally.broken else Text("0")


def _by_rule(cards: Sequence[Scorecard], width: int) -> list[Text]:
    # Each name is folded at its last hyphen, so that the table fits into 80 columns.
    headings = ["-\n".join(rule.rsplit("-", 1)) for rule in RULES]
    rows: list[list[str | Text]] = [
        [_name(card.reader), *(_faults(card.tally(rule)) for rule in (None, *RULES))]
        for card in cards
    ]
    title = _wrapped("Distinct faults (and cells) by the rule that they break", width, "bold")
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
        return [_name(card.reader), *counts, card.basis().extent]

    title = _wrapped("The same by command, and what was judged", width, "bold")
    return [*title, *fitted_table(("", *columns, "fields"), list(map(row, cards)), width), Text()]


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
        lines.append(f"  and {len(items) - MOST_ITEMS} more, which matrix.html has")
    return [Text(line) for line in lines]


def _parser_findings(results: Results, cards: Sequence[Scorecard], width: int) -> list[Text]:
    lines: list[Text] = []
    for card in cards:
        if card.reader.kind != "parser":
            continue
        label, basis = one_line(card.reader.label), card.basis()
        if found := commonest_findings(results, card.reader.name):
            lines += [*_wrapped(f"Found in {label}:", width, "bold"), *_some_of(found, width)]
        lines += _wrapped(f"{label}: {basis.sentence}", width, "bold")
        lines += [*_some_of(basis.lines, width), Text()]
    return lines


def disagreement_lines(real: Cell, model: Cell) -> list[str]:
    return [
        f"{real.case} ({real.delivery}):",
        f"  {real.reader}: {real.summary}, {count(real.delivered, 'sample')}",
        f"  {model.reader}: {model.summary}, {count(model.delivered, 'sample')}"
        + (f" ({model.cause})" if model.cause else ""),
        f"  They differ in {listed(agreement.differences(real, model))}.",
    ]


def _disagreements(results: Results, width: int) -> list[Text]:
    measured = agreement.measure(results)
    told = [line for pair in measured["disagrees"] for line in disagreement_lines(*pair)]
    lines = [part for line in told for part in _wrapped(line, width)]
    return [*lines, Text()] if lines else []


def _remarks(results: Results, cards: Sequence[Scorecard]) -> str:
    remarks = [f"{reader.label}: {reader.note}." for reader in results.readers if reader.note]
    by_gaps = sorted((card for card in cards if card.not_run), key=lambda card: -card.not_run)
    if missed := [f"{card.not_run} of {card.reader.label}" for card in by_gaps]:
        told = f"from {missed[-1]} to {missed[0]}" if len(missed) > MOST_ITEMS else listed(missed)
        remarks.append(f"Cells that were not run: {told}.")
    if results.partial:
        remarks.append("Only some cases or commands were run.")
    remarks += [agreement.sentence(agreement.measure(results)), *results.notes]
    return " ".join(filter(None, remarks))


def _summary(
    found: Sequence[answers.Answer], cards: Sequence[Scorecard], width: int, room: float
) -> tuple[list[Text], bool]:
    """As much of the three tables as there is room for. Tells if that was all of them."""
    # Beside real readers, the models matter for the answer only.
    real = [card for card in cards if card.reader.kind != "model"]
    most = range(len(cards), 0, -1)
    choices = [(found, cards, True), (found, real or cards, True)]
    choices += ((found[:number], (real or cards)[:number], False) for number in most)
    for own_answers, own_cards, with_commands in choices:
        lines = [*_answers(own_answers, width), *_by_rule(own_cards, width)]
        lines += _by_command(own_cards, width) if with_commands else []
        if omitted := len(found) - len(own_answers):
            lines += _wrapped(f"There is no room for {count(omitted, 'more reader')}.", width)
        if len(lines) <= room:
            break
    return lines, with_commands and len(own_cards) == len(cards)


def matrix_lines(
    results: Results, notes: Sequence[str], width: int, *, full: bool, every_row: bool = False
) -> list[Text]:
    cards = scorecards(results)
    ending = _wrapped(_remarks(results, cards), width)
    ending += [line for note in notes for line in _wrapped(note, width)]
    hint = _wrapped("--full prints the rest, and 'perfcompat show CASE' one case.", width, "dim")
    room = float("inf") if full else MOST_LINES - len(ending) - len(hint)
    lines, is_whole = _summary(answers.answers(results), cards, width, room)
    # These go above the summary, since the end of the output is what stays on the screen.
    for part in (
        _disagreements(results, width),
        _parser_findings(results, cards, width),
        grid_lines(results, width, every_row),
    ):
        if len(part) + len(lines) <= room:
            lines = [*part, *lines]
        else:
            is_whole = False
    return [*lines, *ending, *([] if is_whole else hint)]


def print_matrix(results: Results, notes: Sequence[str], *, full: bool, every_row: bool) -> None:
    width = terminal_width()
    print_lines(matrix_lines(results, notes, width, full=full or every_row, every_row=every_row))
