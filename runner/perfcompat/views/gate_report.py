"""The output of `perfcompat gate`: the regressions in full and worst first, the rest in brief."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from perfcompat.judging.change_kinds import BETTER, DIRECTION_WORDS, WORSE, ChangeKind
from perfcompat.judging.gating import Ruling
from perfcompat.results.matrix import Cell
from perfcompat.support.text import count, one_line, some_of
from perfcompat.views.basis import mismatch_lines

WIDTH = 100
MOST_NEW_CASES = 25
MOST_LINES_OF_EVIDENCE = 3


def _line(ruling: Ruling) -> str:
    return one_line(f"{ruling.status.upper()}: {ruling.key}: {ruling.message}")


def _in_full(rulings: Sequence[Ruling], reproduce: Callable[[Cell], str]) -> Iterator[str]:
    for ruling in rulings:
        assert ruling.cell
        yield _line(ruling)
        yield from (f"    > {s}" for s in ruling.cell.output.splitlines()[:MOST_LINES_OF_EVIDENCE])
        found = mismatch_lines(ruling.cell) or [ruling.cell.cause]
        yield from (f"    {line}" for line in found[:MOST_LINES_OF_EVIDENCE] if line)
        yield f"    $ {reproduce(ruling.cell)}"


def _in_brief(rulings: Sequence[Ruling]) -> list[str]:
    if len(rulings) == 1:
        return [_line(rulings[0])]
    cases = list(dict.fromkeys(ruling.cell.case for ruling in rulings if ruling.cell))
    others = f"    and {len(rulings) - 1} more, in {some_of(cases)}"
    return [_line(rulings[0]), *textwrap.wrap(others, WIDTH, subsequent_indent="    ")]


def _new_cases(rulings: Sequence[Ruling]) -> list[str]:
    new = [ruling for ruling in rulings if ruling.status == "new case"]
    new.sort(key=lambda ruling: not (ruling.cell and ruling.cell.broken))
    lines = [f"new case: {ruling.key}: {ruling.message}" for ruling in new[:MOST_NEW_CASES]]
    if len(new) > MOST_NEW_CASES:
        lines.append(f"    and {len(new) - MOST_NEW_CASES} more that the baseline does not cover")
    return lines


def format_rulings(rulings: Sequence[Ruling], reproduce: Callable[[Cell], str]) -> list[str]:
    groups: dict[ChangeKind, list[Ruling]] = {}
    for ruling in rulings:
        if ruling.kind:
            groups.setdefault(ruling.kind, []).append(ruling)
    dead = [_line(ruling) for ruling in rulings if ruling.status == "dead entry"]
    lines: list[str] = []
    improvements: list[str] = []
    for kind in sorted(groups, key=lambda kind: (kind.direction, kind.rank, -len(groups[kind]))):
        own = groups[kind]
        word = "Failure" if own[0].status == "failure" else DIRECTION_WORDS[kind.direction]
        body = _in_full(own, reproduce) if kind.direction == WORSE else _in_brief(own)
        section = improvements if kind.direction == BETTER else lines
        section += [f"{word} in {count(len(own), 'cell')}: {kind.title}", *body, ""]
    return [*lines, *dead, *improvements, *_new_cases(rulings)]
