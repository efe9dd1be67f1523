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
# The status of the one ruling of a gate that has ended with an error.
CANNOT_JUDGE = "cannot judge"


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


def junit(reader: str, rulings: Sequence[Ruling], reproduce: Reproduce) -> str:
    errors = sum(ruling.status == CANNOT_JUDGE for ruling in rulings)
    failures = sum(ruling.fails for ruling in rulings) - errors
    totals = {"tests": str(len(rulings)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", totals, time=_time(rulings))
    name, skipped = one_line(f"perfcompat: {reader}"), str(sum(map(_is_skipped, rulings)))
    suite = ElementTree.SubElement(root, "testsuite", root.attrib, name=name, skipped=skipped)
    for ruling in rulings:
        name = one_line(ruling.name)
        test = ElementTree.SubElement(
            suite, "testcase", classname="perfcompat", name=name, time=_time([ruling])
        )
        message = one_line(f"{ruling.status}: {ruling.message}")
        if ruling.fails:
            failure = ElementTree.SubElement(
                test, "error" if errors else "failure", message=message
            )
            failure.text = printable("\n".join(_evidence(ruling, reproduce)))
        elif _is_skipped(ruling):
            ElementTree.SubElement(test, "skipped", message=message)
    basis = _basis(rulings)
    judged = ElementTree.SubElement(suite, "system-out")
    judged.text = "\n".join(map(one_line, [basis.sentence, *basis.lines]))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def tap(rulings: Sequence[Ruling], reproduce: Reproduce) -> str:
    if rulings[0].status == CANNOT_JUDGE:
        return f"{TAP_HEADER}\nBail out! {one_line(' '.join(rulings[0].message.split()))}\n"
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
