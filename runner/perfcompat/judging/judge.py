"""Turns a reading into a cell: its outcome, and the rules that it breaks.

The samples that came out are compared with the expected ones as multisets, so their order does not
matter. A probe's answer in the text form is compared by values.py instead, and a parser's dump by
dump_check.py. Models and real readers go through this same code.
"""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from perfcompat.corpus.answers import answer_lines
from perfcompat.corpus.cases import matches
from perfcompat.corpus.files import CorpusFile
from perfcompat.corpus.text_keys import text_keys
from perfcompat.judging import dump_check, large_samples
from perfcompat.judging.values import compare_lines, mismatch
from perfcompat.programs.listing import Sample, Values, comparable_values
from perfcompat.programs.tables import LargeListing
from perfcompat.readers.reading import Reader, Reading, TextAnswer
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import EXCUSABLE, RULES, Rule
from perfcompat.results.terms import PERF_MAIN_COMMAND, RAN_TO_THE_END, Delivery, Outcome

# A cell's cause spells out this many of its mismatches.
MISMATCHES_IN_CAUSE = 3
# A parser's dump can have any number of stray keys, and a cell keeps this many mismatches.
MISMATCHES_KEPT = 40


@dataclass(frozen=True)
class _Comparison:
    outcome: Outcome
    right: int
    expected: int
    # Every missing sample was inside a compressed record or one of an unknown type.
    lost_only_wrapped: bool
    difference: str
    judged: dict[str, str] = field(default_factory=dict)
    mismatches: dict[str, str] = field(default_factory=dict)
    # The samples in a parser's dump, which its reading does not count.
    dumped: int = 0
    # For a large recording, a digest of all its fields together, under their names.
    digests: dict[str, str] = field(default_factory=dict)


def _compare(rows: Sequence[Sample], reading: Reading) -> _Comparison:
    delivered = Counter(reading.samples)
    expected = comparable_values(rows, reading.fields)
    invented, missing = delivered - expected, expected - delivered
    outcome: Outcome = "complete"
    if invented:
        outcome = "wrong"
    elif missing:
        outcome = "partial"
    difference = ""
    mismatches = {}
    if invented and missing:
        pairs = zip(reading.fields, next(iter(invented)), next(iter(missing)), strict=True)
        wrong = {name: mismatch(wanted, got) for name, got, wanted in pairs if got != wanted}
        mismatches = {f"SAMPLE.{name}": text for name, text in wrong.items()}
        difference = "differs in " + ", ".join(wrong)
    elif invented:
        difference = f"{invented.total()} more than the file holds"
    unwrapped: Counter[Values] = Counter()
    if missing:
        unwrapped = comparable_values((row for row in rows if "inside" not in row), reading.fields)
    return _Comparison(
        outcome,
        right=len(rows) - missing.total(),
        expected=len(rows),
        lost_only_wrapped=not unwrapped - delivered,
        difference=difference,
        # No field was compared unless there was a sample on either side.
        judged={"SAMPLE": " ".join(reading.fields) if rows and delivered.total() else ""},
        mismatches=mismatches,
    )


def _compare_large(file: CorpusFile, truth: LargeListing, reading: Reading) -> _Comparison:
    """A reading without a table has only counted the samples."""
    expected, table = file.info.samples, reading.table
    if table and not reading.ending:
        found = large_samples.overlap(truth, table)
    else:
        # What perf prints before it fails is not worth a sort, and is not counted as right.
        right = 0 if table else min(expected, reading.delivered)
        found = large_samples.Overlap(right, invented=reading.delivered - right)
    outcome: Outcome = "complete"
    if found.invented:
        outcome = "wrong"
    elif found.right < expected:
        outcome = "partial"
    difference = ""
    if found.differing:
        difference = "differs in " + ", ".join(found.differing)
    elif found.invented:
        difference = f"{found.invented} more than the file holds"
    lost_only_wrapped = found.right == expected
    if table and outcome == "partial" and "skips-unknown" in file.case.rules and not reading.ending:
        lost_only_wrapped = large_samples.has_all_unwrapped(truth, table)
    return _Comparison(
        outcome,
        right=found.right,
        expected=expected,
        lost_only_wrapped=lost_only_wrapped,
        difference=difference,
        judged={"SAMPLE": " ".join(reading.fields) if reading.delivered else ""},
        mismatches={f"SAMPLE.{name}": mismatch(*pair) for name, pair in found.differing.items()},
        digests={", ".join(reading.fields): found.digest} if found.digest else {},
    )


def _first_of(mismatches: Mapping[str, str]) -> str:
    told = [f"{name}: {text}" for name, text in mismatches.items()]
    if len(told) > MISMATCHES_IN_CAUSE:
        told[MISMATCHES_IN_CAUSE:] = [f"and {len(told) - MISMATCHES_IN_CAUSE} more"]
    return "; ".join(told)


def _compare_text(answer: TextAnswer) -> _Comparison:
    found = compare_lines(answer)
    return _Comparison(
        found.outcome,
        right=found.right,
        expected=found.expected,
        lost_only_wrapped=False,
        difference=_first_of(found.mismatches),
        judged={label: " ".join(names) for label, names in found.judged.items()},
        mismatches=found.mismatches,
    )


@functools.lru_cache
def _claims(plain_dump: str) -> dump_check.Claims:
    return dump_check.claims_of(plain_dump, text_keys())


def _compare_dump(file: CorpusFile, dump: str, plain_dump: str) -> _Comparison:
    found = dump_check.compare(answer_lines(file), dump, text_keys(), _claims(plain_dump))
    outcome: Outcome = "complete"
    if found.is_wrong:
        outcome = "wrong"
    elif found.lost_lines or found.lost_values:
        outcome = "partial"
    only_wrapped = all("inside" in line for line in found.lost_lines)
    return _Comparison(
        outcome,
        right=found.right,
        expected=found.expected,
        lost_only_wrapped=only_wrapped and not found.lost_values,
        difference=_first_of(found.mismatches),
        judged={label: " ".join(names) for label, names in found.judged.items()},
        mismatches=dict(list(found.mismatches.items())[:MISMATCHES_KEPT]),
        dumped=found.samples,
    )


def _compare_facts(
    file: CorpusFile, seen: Mapping[str, object], so_far: _Comparison
) -> _Comparison:
    comparison = replace(so_far, judged=so_far.judged | dict.fromkeys(file.facts, ""))
    for name, stated in file.facts.items():
        if seen[name] != stated:
            difference = f"{name}: saw {seen[name]}, not {stated}"[:200]
            comparison = replace(comparison, outcome="wrong", difference=difference)
    return comparison


def _compare_as_claimed(file: CorpusFile, reader: Reader, reading: Reading) -> _Comparison:
    """Expects of a reader only what it claims to read.

    perf turns a sample that reads a group (PERF_SAMPLE_READ) into one sample for each counter.
    Another parser may do the same, or count the record once.
    """
    if reading.answer:
        return _compare_text(reading.answer)
    if reading.dump is not None:
        return _compare_dump(file, reading.dump, reading.plain_dump)
    if isinstance(file.truth, LargeListing) and reader.info.kind != "parser":
        return _compare_large(file, file.truth, reading)
    rows = [row for row in file.truth.rows if not (reader.first_event_only and "event" in row)]
    comparison = _compare(rows, reading)
    if reader.info.kind != "parser" or comparison.outcome == "complete":
        return comparison
    return _compare([row for row in rows if "member" not in row], reading)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _samples_digest(reading: Reading, *more: str) -> str:
    """A digest of each sample's tid and time, and of any `more` of its fields."""
    names = ("tid", "time", *more)
    positions = [reading.fields.index(name) for name in names if name in reading.fields]
    identities: Counter[str] = Counter()
    for values, count in reading.samples.items():
        identities[repr([values[i] for i in positions])] += count
    if not positions or not identities:
        return ""
    return _digest(repr(sorted(identities.items())))


def _value_digests(file: CorpusFile, reading: Reading) -> dict[str, str]:
    names = [name for name in reading.fields if name not in ("tid", "time")]
    digests = {name: _samples_digest(reading, name) for name in names}
    facts: Mapping[str, object] = reading.facts or {}
    # A release that misreads a CPU map reads on beyond it, so no model knows which CPUs it shows.
    for name in (file.facts.keys() & facts.keys()) - {"cpus"}:
        digests[name] = _digest(json.dumps(facts[name], sort_keys=True))
    return {name: digest for name, digest in sorted(digests.items()) if digest}


def _broken_rules(
    file: CorpusFile, reader: Reader, reading: Reading, outcome: Outcome, lost_only_wrapped: bool
) -> list[Rule]:
    if outcome == "not-run":
        return []
    info, tested = file.info, file.case.rules
    well_formed = info.class_ in ("valid", "future")
    newer = well_formed and info.is_newer_than(reader.info.release)
    old = info.class_ == "valid" and not newer
    stepped_over = outcome == "complete" or (outcome == "partial" and lost_only_wrapped)
    # If perf inject copies compressed records as they are, it never meets what is inside them.
    had_to_skip = outcome == "complete" and file.has_unknown and reading.decompressed is not False
    breaks: dict[Rule, bool] = {
        "no-crash": outcome in ("crashed", "hung") or reading.sanitizer_report,
        "no-silent-loss": outcome in ("partial", "wrong") and reading.notice == "none",
        "reads-old": old and outcome != "complete",
        "skips-unknown": "skips-unknown" in tested and newer and not stepped_over,
        "says-update": "says-update" in tested
        and newer
        and (outcome != "complete" or had_to_skip)
        and reading.notice != "update",
        "no-false-alarm": old
        and outcome == "complete"
        and reading.notice != "none"
        and not (file.expects_warning and reading.notice == "other"),
    }
    return [rule for rule in RULES if breaks[rule]]


def _declared_gap(file: CorpusFile, reader: Reader, delivery: Delivery) -> str:
    for gap in reader.gaps:
        if (
            matches(file.case.id, gap.cases)
            or delivery in gap.deliveries
            or set(gap.rows) & set(file.history_rows)
        ):
            return gap.reason
    return ""


def judge(
    file: CorpusFile, reader: Reader, delivery: Delivery, command: str, reading: Reading
) -> Cell:
    comparison = _compare_as_claimed(file, reader, reading)
    if not reading.ending and comparison.outcome == "complete" and reading.facts is not None:
        comparison = _compare_facts(file, reading.facts, comparison)
    outcome = reading.ending or comparison.outcome
    beyond_samples = False
    if outcome == "complete" and reading.predicted:
        outcome, beyond_samples = reading.predicted, True
    cause = reading.cause
    if not cause and not reading.ending:
        cause = comparison.difference
    lost_only_wrapped = comparison.lost_only_wrapped and not beyond_samples
    broken = _broken_rules(file, reader, reading, outcome, lost_only_wrapped)
    gap = _declared_gap(file, reader, delivery) if outcome == "refused" else ""
    # Only a script cell is held against a model's.
    compares_values = command == PERF_MAIN_COMMAND and outcome in ("partial", "wrong")
    return Cell(
        reader=reader.info.name,
        case=file.case.id,
        delivery=delivery,
        command=command,
        outcome=outcome,
        notice=reading.notice,
        right=comparison.right,
        expected=comparison.expected,
        delivered=comparison.dumped or reading.delivered,
        samples_digest=_samples_digest(reading) if outcome in RAN_TO_THE_END else "",
        broken=tuple(rule for rule in broken if not (gap and rule in EXCUSABLE)),
        gap=gap,
        run=reading.run,
        status=reading.status,
        output=reading.output,
        cause=cause,
        decompressed=reading.decompressed,
        unit="value" if reading.answer or reading.dump is not None else "sample",
        printed=_digest(reading.transcript) if reading.transcript else "",
        transcript=reading.transcript,
        judged={} if reading.ending else comparison.judged,
        mismatches={} if reading.ending else comparison.mismatches,
        value_digests=_value_digests(file, reading) | comparison.digests if compares_values else {},
        beyond_samples=beyond_samples,
    )
