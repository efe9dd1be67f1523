"""Writes a gate's results as JUnit XML and as TAP, with one test for each cell.

Known failures, waivers, new cases and cells that did not run are skipped, with the reason. The XML
follows junit-10.xsd, the schema of Jenkins's xUnit plugin.
"""

from collections.abc import Callable, Sequence
from xml.etree import ElementTree

from perfcompat.judging.gating import GateResult
from perfcompat.judging.side import Change
from perfcompat.support.text import one_line, printable
from perfcompat.views.findings_report import evidence
from perfcompat.views.judged_fields import JudgedFields, judged_in

Reproduce = Callable[[Change], str]
TAP_HEADER = "TAP version 13"
# A gate that ends with an error reports a single result, with this status.
CANNOT_JUDGE = "cannot judge"


def _evidence(gate_result: GateResult, reproduce: Reproduce) -> list[str]:
    return [
        line
        for own in gate_result.changes
        for line in (*evidence(own), f"$ {reproduce(own)}")
        if line
    ]


def _judged_fields(gate_results: Sequence[GateResult]) -> JudgedFields:
    return judged_in(gate_result.cell for gate_result in gate_results if gate_result.cell)


def _is_skipped(gate_result: GateResult) -> bool:
    return not gate_result.fails and gate_result.status != "pass"


def _time(gate_results: Sequence[GateResult]) -> str:
    return (
        f"{sum(gate_result.cell.seconds for gate_result in gate_results if gate_result.cell):.3f}"
    )


def junit(reader: str, gate_results: Sequence[GateResult], reproduce: Reproduce) -> str:
    errors = sum(gate_result.status == CANNOT_JUDGE for gate_result in gate_results)
    failures = sum(gate_result.fails for gate_result in gate_results) - errors
    totals = {"tests": str(len(gate_results)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", totals, time=_time(gate_results))
    name, skipped = one_line(f"perfcompat: {reader}"), str(sum(map(_is_skipped, gate_results)))
    suite = ElementTree.SubElement(root, "testsuite", root.attrib, name=name, skipped=skipped)
    for gate_result in gate_results:
        name = one_line(gate_result.name)
        test = ElementTree.SubElement(
            suite, "testcase", classname="perfcompat", name=name, time=_time([gate_result])
        )
        message = one_line(f"{gate_result.status}: {gate_result.message}")
        if gate_result.fails:
            failure = ElementTree.SubElement(
                test, "error" if errors else "failure", message=message
            )
            failure.text = printable("\n".join(_evidence(gate_result, reproduce)))
        elif _is_skipped(gate_result):
            ElementTree.SubElement(test, "skipped", message=message)
    fields = _judged_fields(gate_results)
    judged = ElementTree.SubElement(suite, "system-out")
    judged.text = "\n".join(map(one_line, [fields.sentence, *fields.lines]))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def tap(gate_results: Sequence[GateResult], reproduce: Reproduce) -> str:
    if gate_results[0].status == CANNOT_JUDGE:
        return f"{TAP_HEADER}\nBail out! {one_line(' '.join(gate_results[0].message.split()))}\n"
    lines = [TAP_HEADER, f"1..{len(gate_results)}"]
    for number, gate_result in enumerate(gate_results, 1):
        name = one_line(gate_result.name).replace("#", "\\#")
        message = one_line(f"{gate_result.status}: {gate_result.message}")
        if gate_result.fails:
            # The kernel's TAP parsers attach diagnostic lines to the result that follows them.
            lines += [
                *(f"# {one_line(line)}" for line in [message, *_evidence(gate_result, reproduce)]),
                f"not ok {number} {name}",
            ]
        elif _is_skipped(gate_result):
            lines.append(f"ok {number} {name} # SKIP {message}")
        else:
            lines.append(f"ok {number} {name}")
    lines.append(f"# {_judged_fields(gate_results).sentence}")
    return "\n".join(lines) + "\n"
