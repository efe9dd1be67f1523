"""A gate's rulings as JUnit XML and as TAP, with one test for each cell.

Known failures, waivers, new cases and cells that did not run are skipped, with the reason. The XML
keeps to junit-10.xsd, the schema of Jenkins's xUnit plugin.
"""

from collections.abc import Callable, Sequence
from xml.etree import ElementTree

from perfcompat.judging.gating import Ruling
from perfcompat.judging.side import Change
from perfcompat.support.text import one_line, printable
from perfcompat.views.basis import Basis, basis_of
from perfcompat.views.findings_report import evidence

Reproduce = Callable[[Change], str]
TAP_HEADER = "TAP version 13"


def _evidence(ruling: Ruling, reproduce: Reproduce) -> list[str]:
    return [
        line for own in ruling.changes for line in (*evidence(own), f"$ {reproduce(own)}") if line
    ]


def _basis(rulings: Sequence[Ruling]) -> Basis:
    return basis_of(ruling.cell for ruling in rulings if ruling.cell)


def _is_skipped(ruling: Ruling) -> bool:
    return not ruling.fails and ruling.status != "pass"


def _time(rulings: Sequence[Ruling]) -> str:
    return f"{sum(ruling.cell.seconds for ruling in rulings if ruling.cell):.3f}"


def _suite(
    reader: str, totals: dict[str, str], skipped: int
) -> tuple[ElementTree.Element, ElementTree.Element]:
    root = ElementTree.Element("testsuites", totals)
    name = one_line(f"perfcompat: {reader}")
    return root, ElementTree.SubElement(root, "testsuite", totals, name=name, skipped=str(skipped))


def _as_text(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def junit(reader: str, rulings: Sequence[Ruling], reproduce: Reproduce) -> str:
    totals = {
        "tests": str(len(rulings)),
        "failures": str(sum(ruling.fails for ruling in rulings)),
        "errors": "0",
        "time": _time(rulings),
    }
    root, suite = _suite(reader, totals, sum(map(_is_skipped, rulings)))
    for ruling in rulings:
        name = one_line(ruling.name)
        test = ElementTree.SubElement(
            suite, "testcase", classname="perfcompat", name=name, time=_time([ruling])
        )
        message = one_line(f"{ruling.status}: {ruling.message}")
        if ruling.fails:
            ElementTree.SubElement(test, "failure", message=message).text = printable(
                "\n".join(_evidence(ruling, reproduce))
            )
        elif _is_skipped(ruling):
            ElementTree.SubElement(test, "skipped", message=message)
    basis = _basis(rulings)
    judged = ElementTree.SubElement(suite, "system-out")
    judged.text = "\n".join(map(one_line, [basis.sentence, *basis.lines]))
    return _as_text(root)


def junit_error(reader: str, reason: str) -> str:
    """For a gate that could not judge, so that CI does not show the report of an earlier run."""
    root, suite = _suite(reader, {"tests": "1", "failures": "0", "errors": "1", "time": "0"}, 0)
    test = ElementTree.SubElement(suite, "testcase", classname="perfcompat", name="gate", time="0")
    ElementTree.SubElement(test, "error", message=one_line(reason))
    return _as_text(root)


def tap(rulings: Sequence[Ruling], reproduce: Reproduce) -> str:
    lines = [TAP_HEADER, f"1..{len(rulings)}"]
    for number, ruling in enumerate(rulings, 1):
        name = one_line(ruling.name).replace("#", "\\#")
        message = one_line(f"{ruling.status}: {ruling.message}")
        if ruling.fails:
            # The kernel's TAP parsers attach diagnostic lines to the result that follows them.
            lines += [
                *(f"# {one_line(line)}" for line in [message, *_evidence(ruling, reproduce)]),
                f"not ok {number} {name}",
            ]
        elif _is_skipped(ruling):
            lines.append(f"ok {number} {name} # SKIP {message}")
        else:
            lines.append(f"ok {number} {name}")
    lines.append(f"# {_basis(rulings).sentence}")
    return "\n".join(lines) + "\n"


def tap_error(reason: str) -> str:
    return f"{TAP_HEADER}\nBail out! {one_line(' '.join(reason.split()))}\n"
