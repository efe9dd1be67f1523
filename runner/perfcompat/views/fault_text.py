"""Describes one fault: for `perfcompat show`, for a mail to the list, and for the pages."""

import signal
import textwrap

from perfcompat.judging.errata import Erratum
from perfcompat.judging.faults import Fault, life, spelled
from perfcompat.results.matrix import Results
from perfcompat.results.severity import HARMS, MET_BY
from perfcompat.support.text import count, listed
from perfcompat.views.reproduce import Commands
from perfcompat.views.tables import wrapped

LIST_ADDRESS = "linux-perf-users@vger.kernel.org"
MAIL_WIDTH = 72
CHECK_BEGINS = "# What follows fails if perf has the fault, and succeeds otherwise."


def _signals(fault: Fault) -> str:
    """Names the signals of the crashes. A shell reports a signal as the status 128 + its number."""
    crashes = (cell.status for cell in fault.cells if cell.outcome == "crashed")
    numbers = {-status if status < 0 else status - 128 for status in crashes}
    names = [each.name for each in signal.Signals if each in numbers]
    return f"; some runs end with {listed(names, 'or')}" if names else ""


def facts(results: Results, fault: Fault) -> dict[str, str]:
    """The facts about a fault, by heading. Those that the erratum does not give are left out."""
    erratum = fault.erratum
    found = {
        "Trigger": f"{MET_BY[erratum.reach]} ({erratum.reach}). {erratum.evidence}".strip(),
        "Harm": f"{HARMS[erratum.harm]} ({erratum.harm}){_signals(fault)}.",
        "Seen in": f"{spelled(results, fault.readers)}. {life(results, fault)}".strip(),
        "Place": fault.place,
        "Fix": erratum.fix,
    }
    if erratum.deliberate:
        found["Harm"] = "perf does this on purpose, so it is not counted as a fault."
    return {heading: " ".join(text.split()) for heading, text in found.items() if text}


def reproduction(results: Results, fault: Fault, commands: Commands) -> str:
    """The bash lines that reproduce the fault. Without a reproducer, they repeat one cell."""
    if reproducer := fault.erratum.reproducer:
        fixtures = f"FIXTURES={commands.fixtures}" if "FIXTURES" in reproducer.generate else ""
        parts = (fixtures, reproducer.generate, reproducer.prepare, CHECK_BEGINS, reproducer.check)
        return "\n".join(part.strip() for part in parts if part)
    cell = fault.example
    return commands.of(results.file_of(cell), results.by_name[cell.reader], cell) if cell else ""


def faulty_output(fault: Fault) -> str:
    reproducer = fault.erratum.reproducer
    prints = reproducer.prints.strip() if reproducer else ""
    return f'A perf with this fault prints "{prints}".' if prints else ""


def next_steps(erratum: Erratum) -> dict[str, str]:
    show = f"perfcompat show {erratum.id}"
    if not erratum.reproducer:
        return {}
    return {"Test": f"{show} --shell-test", "Mail": f"{show} --report"}


def fault_lines(results: Results, fault: Fault, commands: Commands, width: int) -> list[str]:
    def table(rows: dict[str, str]) -> list[str]:
        return [
            line
            for heading, text in rows.items()
            for line in wrapped(text, width, f"{heading + ':':9}", " " * 9)
        ]

    erratum = fault.erratum
    lines = wrapped(f"{erratum.id}: {erratum.title}", width)
    lines += ["", *wrapped(erratum.text, width), "", *table(facts(results, fault))]
    if steps := reproduction(results, fault, commands):
        lines += ["", "To reproduce it, in an empty directory:"]
        lines += textwrap.indent(steps.expandtabs(4), "    ").split("\n")
        lines += wrapped(faulty_output(fault), width)
    cases = list(dict.fromkeys(cell.case for cell in fault.cells))
    where = f"{count(len(fault.cells), 'run')} in {count(len(cases), 'case')}"
    cases_row = {"Fails": f"{where}, such as {fault.example.case}"} if fault.example else {}
    return [*lines, "", *table(next_steps(erratum) | cases_row)]


def report(results: Results, fault: Fault, test: str) -> str:
    """A mail. The recipient has no perfcompat, so generated files are embedded in the `test`."""

    def paragraph(text: str) -> str:
        return "\n".join(wrapped(text.replace("`", "'"), MAIL_WIDTH))

    erratum, reproducer = fault.erratum, fault.erratum.reproducer
    if reproducer and not reproducer.generate:
        opening, steps = "To reproduce it", reproduction(results, fault, Commands())
        steps = textwrap.indent(steps, "  ")
    else:
        opening, steps = (
            "To reproduce it, run this script, which contains the recording",
            test.strip(),
        )
    title = erratum.title.replace("`", "'")
    paragraphs = [
        f"To: {LIST_ADDRESS}\nSubject: [{'REGRESSION' if fault.last_good else 'BUG'}] {title}",
        paragraph(f"{erratum.text} {erratum.evidence}"),
        paragraph(f"Seen in {facts(results, fault)['Seen in']}"),
        paragraph(
            f"{'The' if erratum.fix else 'From reading the source, the'} bug is in {fault.place}."
        ),
        paragraph(f"{opening}:"),
        steps,
        paragraph(faulty_output(fault)),
        paragraph(erratum.fix and f"This fix was tested and works: {erratum.fix}"),
        paragraph(f"Found with perfcompat {results.perfcompat}, as the erratum {erratum.id}."),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
