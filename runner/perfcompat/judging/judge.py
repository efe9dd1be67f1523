"""Turns a reading into a cell: its outcome, and the rules that it breaks.

Models, perfs and other parsers all go through this code, and through the one comparer.
"""

import functools
import json
from dataclasses import replace
from itertools import islice

from perfcompat.comparing.comparer import Comparison, FlatLine, compare
from perfcompat.comparing.dump_check import Dump, compare_dump
from perfcompat.comparing.outputs import compare_outputs
from perfcompat.comparing.tables import SampleTable, subtract
from perfcompat.corpus.answers import answer_lines, duties
from perfcompat.corpus.files import CorpusFile
from perfcompat.corpus.text_keys import text_keys
from perfcompat.judging.offsets import offsets_of
from perfcompat.programs import Line
from perfcompat.readers.reading import Reader, Reading
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import EXCUSABLE, RULES, Rule
from perfcompat.results.terms import PERF_MAIN_COMMAND, Delivery, Outcome
from perfcompat.support.files import short_digest
from perfcompat.support.text import some_of

# A parser's dump can have any number of stray keys, and a cell keeps this many mismatches.
MISMATCHES_KEPT = 40


def _compare_table(file: CorpusFile, seen: SampleTable, without: list[str]) -> Comparison:
    """Here `right` and `expected` count samples, and not their values."""
    found = Comparison(judged={"SAMPLE": dict.fromkeys(seen.fields if seen.count else ())})
    if not without and (not seen.fields or seen.fingerprint == file.truth.fingerprint(seen.fields)):
        found.expected = file.info.samples
        found.right = min(seen.count, found.expected)
    else:
        wanted = file.truth.table(seen.fields, without)
        found.expected, (found.right, missing, invented) = wanted.count, subtract(wanted, seen)
        differing = compare(map(FlatLine, missing), map(FlatLine, invented))
        differing.mismatches.pop("SAMPLE", None)
        found.mismatches, found.culprits = differing.mismatches, differing.culprits
    found.is_wrong, found.has_lost_values = seen.count > found.right, found.right < found.expected
    return found


def _compare_samples(file: CorpusFile, reader: Reader, seen: SampleTable) -> Comparison:
    """perf turns a sample that reads a group (PERF_SAMPLE_READ) into one sample for each counter.

    Another parser may do the same, or count the record once.
    """
    without = ["event"] if reader.first_event_only else []
    found = _compare_table(file, seen, without)
    if reader.info.kind == "parser" and (found.is_wrong or found.has_lost_values):
        without.append("member")
        found = _compare_table(file, seen, without)
    if found.has_lost_values and "skips-unknown" in file.rules:
        found.has_lost_values = _compare_table(file, seen, [*without, "inside"]).has_lost_values
        found.lost_lines.append({"inside": True})
    return found


def _as_lines(totals: Line) -> list[FlatLine]:
    return [FlatLine({"kind": "summary", "name": name, "value": totals[name]}) for name in totals]


@functools.lru_cache
def _plain_dump(text: str) -> Dump:
    return Dump(text, text_keys())


def _compare(file: CorpusFile, reader: Reader, reading: Reading) -> tuple[Comparison, int]:
    """Also returns the number of samples that came out."""
    if reading.dump is not None:
        dump = Dump(reading.dump, text_keys())
        found = compare_dump(answer_lines(file), dump, _plain_dump(reading.plain_dump))
        return found, sum(line.label == "SAMPLE" for line in dump.lines)
    if file.scenario:
        return compare_outputs("output", *(reading.lines or ((), ()))), 0
    if reading.answer:
        wanted, seen, in_order = reading.answer
        found = compare(map(FlatLine, wanted), map(FlatLine, seen), in_order=in_order)
        return found, sum(line.get("name") == "SAMPLE" for line in seen)
    samples = reading.samples or SampleTable()
    # What a reader prints before it fails is not worth a sort.
    if reading.ending:
        return Comparison(expected=file.info.samples), samples.count
    found = _compare_samples(file, reader, samples)
    if reading.totals is not None and found.right == found.expected == samples.count:
        shown = {name: reading.totals[name] for name in file.totals}
        of_totals = compare(_as_lines(file.totals), _as_lines(shown))
        found.judged |= {name: {} for name in shown}
        found.mismatches = of_totals.mismatches
        found.is_wrong = shown != file.totals
    return found, samples.count


def _broken_rules(
    file: CorpusFile, reader: Reader, reading: Reading, outcome: Outcome, found: Comparison
) -> list[Rule]:
    """Skipping a record loses the samples inside it, and must lose nothing else."""
    lost_only_wrapped = bool(found.lost_lines) and not found.has_lost_values
    lost_only_wrapped &= all("inside" in line for line in found.lost_lines) and not reading.answer
    # If perf inject copies compressed records as they are, it never meets what is inside them.
    had_to_skip = file.has_unknown and reading.decompressed is not False
    is_complete = outcome == "complete"
    # A warning that the case expects is no false alarm, but a request to update still is.
    binding = duties(replace(file, expects_warning=False), reader.info.release)
    is_expected = file.expects_warning and reading.notice == "other"
    breaks: dict[Rule, bool] = {
        "no-crash": outcome in ("crashed", "hung") or reading.sanitizer_report,
        "no-silent-loss": outcome in ("partial", "wrong") and reading.notice == "none",
        "reads-old": not is_complete,
        "skips-unknown": not (is_complete or (outcome == "partial" and lost_only_wrapped)),
        "says-update": (had_to_skip or not is_complete) and reading.notice != "update",
        "no-false-alarm": is_complete and reading.notice != "none" and not is_expected,
    }
    return [rule for rule in RULES if breaks[rule] and rule in binding and outcome != "not-run"]


def _difference(found: Comparison, delivered: int, *, counts_values: bool) -> str:
    if counts_values or (found.mismatches and found.right == found.expected):
        return some_of([f"{name}: {text}" for name, text in found.mismatches.items()], 3, "; ")
    if found.mismatches:
        return "samples differ in " + ", ".join(name.partition(".")[2] for name in found.mismatches)
    extra = delivered - found.right
    return f"samples that the file does not hold: {extra}" if found.is_wrong else ""


def _value_digests(file: CorpusFile, reading: Reading, found: Comparison) -> dict[str, str]:
    """These digests let a test check that a model predicts the same wrong values as its perf."""
    digests = {}
    if reading.samples and not found.right == found.expected == reading.samples.count:
        digests = reading.samples.digests()
    # A release that misreads a CPU map reads past its end, so no model can predict the CPUs.
    for name in sorted((file.totals.keys() & (reading.totals or {})) - {"cpus"}):
        digests[name] = short_digest(json.dumps((reading.totals or {})[name], sort_keys=True))
    return digests


def judge(
    file: CorpusFile, reader: Reader, delivery: Delivery, command: str, reading: Reading
) -> Cell:
    found, delivered = _compare(file, reader, reading)
    counts_values = bool(reading.answer or file.scenario) or reading.dump is not None
    is_short = found.lost_lines or found.has_lost_values
    outcome = reading.ending or (
        "wrong" if found.is_wrong else "partial" if is_short else "complete"
    )
    if reading.ending:
        found = Comparison(expected=found.expected)
    elif outcome == "complete" and reading.incidental:
        # If samples were lost or wrong, any message tells the user something, whatever its cause.
        reading = reading.keeping(lambda line: line not in reading.incidental)
    beyond_samples = outcome == "complete" and reading.predicted is not None
    outcome = reading.predicted if beyond_samples and reading.predicted else outcome
    gaps = (gap.reason for gap in reader.gaps if gap.covers(file, delivery))
    gap = next(gaps, "") if outcome == "refused" else reading.gap
    broken = _broken_rules(file, reader, reading, outcome, found)
    has_model = command == PERF_MAIN_COMMAND and outcome in ("partial", "wrong")
    return Cell(
        reader=reader.info.name,
        case=file.id,
        delivery=delivery,
        command=command,
        outcome=outcome,
        notice=reading.notice,
        right=found.right,
        expected=found.expected,
        delivered=delivered,
        broken=tuple(rule for rule in broken if not (gap and rule in EXCUSABLE)),
        gap=gap,
        run=reading.run,
        status=reading.status,
        output=reading.output,
        cause=reading.cause or _difference(found, delivered, counts_values=counts_values),
        decompressed=reading.decompressed,
        unit="line" if file.scenario else "value" if counts_values else "sample",
        printed=short_digest(reading.transcript)
        if reading.transcript and not file.scenario
        else "",
        values=reading.values,
        transcript=reading.transcript,
        judged={label: " ".join(names) for label, names in found.judged.items()},
        mismatches=dict(
            islice(found.mismatches.items(), MISMATCHES_KEPT if reading.dump else None)
        ),
        offsets=offsets_of(file, found.culprits),
        value_digests=_value_digests(file, reading, found) if has_model else {},
        beyond_samples=beyond_samples,
    )
