"""The warnings that perf prints about a recording that it can read, and what each means."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from perfcompat.explaining.plain_run import PlainRun
from perfcompat.programs import Report

# perf_session__warn_about_errors() does not warn about a smaller share of lost samples.
TOLERATED_LOSS = 0.05


@dataclass(frozen=True)
class PerfWarning:
    # The part of perf's message that a user will recognise, and a pattern that matches it.
    words: str
    pattern: str
    meaning: str
    # Predicts the warning from the checker's report. Some warnings are found only by running perf.
    is_due: Callable[[Report], object] = lambda report: False


def _loses_many_samples(report: Report) -> bool:
    lost, kept = report["file"]["lost_samples"], report["file"]["samples"]
    return bool(lost > TOLERATED_LOSS * (lost + kept))


WARNINGS = (
    PerfWarning(
        "lost N chunks",
        r"lost \d+ chunks|Check IO/CPU overload",
        "the ring buffer overflowed while perf record ran, so samples are missing. The file is not "
        "at fault. Record with a larger -m or a lower -F",
        lambda report: any(each["name"] == "LOST" for each in report["file"]["records"]),
    ),
    PerfWarning(
        "Processed N samples and lost N%",
        r"samples and lost",
        "the kernel dropped that share of the samples, so the profile may be skewed. Record with a "
        "larger -m or a lower -F",
        _loses_many_samples,
    ),
    PerfWarning(
        "AUX data lost, or had gaps in it",
        r"AUX data (lost|had gaps)|running a KVM guest",
        "the hardware trace has gaps, since its buffer filled or tracing paused. Record with a "
        "larger AUX buffer, as with -m,64M",
        lambda report: report["file"]["aux_gaps"],
    ),
    PerfWarning(
        "AUX data detected collision",
        r"AUX data detected collision",
        "the hardware dropped samples that overlapped. Record with a larger -c",
        lambda report: report["file"]["aux_collisions"],
    ),
    PerfWarning(
        "map information files for pre-existing threads were not processed",
        r"map information files|not processed, if|will not be resolved, you|threads by running"
        r"|^to a file|proc.map",
        "perf record gave up reading the mappings of a large process, whose functions get no "
        "names. Record with a larger --proc-map-timeout",
        lambda report: report["file"]["map_timeouts"],
    ),
    PerfWarning(
        "Kernel address maps (/proc/{kallsyms,modules}) were restricted",
        r"Kernel address maps",
        "kptr_restrict hid the kernel's addresses from perf record, so kernel functions get no "
        "names. Record as root, or with kernel.kptr_restrict=0",
        lambda report: (
            report["symbols"]["kernel_is_hidden"] and report["symbols"]["kernel_samples"]
        ),
    ),
    PerfWarning(
        "out of order events recorded",
        r"out of order events",
        "some records came too late in the file for perf to sort them by time. No sample is lost, "
        "but a few may get a mapping or a thread name from the wrong moment",
    ),
    PerfWarning(
        "instruction trace errors",
        r"instruction trace errors",
        "the decoder could not follow the trace in places, usually because the traced binaries are "
        "missing. perf script --itrace=e shows each place",
    ),
    PerfWarning(
        "Arm SPE CONTEXT packets not found",
        r"SPE CONTEXT packets|Matching of TIDs",
        "the trace does not name its threads, so perf infers them from context switches and may be "
        "wrong near a switch. Record on a kernel built with CONFIG_PID_IN_CONTEXTIDR",
    ),
    PerfWarning(
        "perf.data is missing HEADER_NRCPUS",
        r"missing HEADER_NRCPUS",
        "the file does not say how many CPUs its machine had. No sample is affected",
    ),
    PerfWarning(
        "please update perf",
        r"(?i)please (consider updating|update) perf",
        "the file has something that is newer than this perf. perf skips it and continues",
    ),
)


def sentences(report: Report, run: PlainRun | None) -> list[str]:
    """The messages of a failed `run` are ignored, since they are about the failure."""
    stderr, messages = (run.stderr, run.messages) if run and run.succeeded else ("", [])
    due = [each for each in WARNINGS if each.is_due(report) or re.search(each.pattern, stderr)]
    others = [line for line in messages if not any(re.search(w.pattern, line) for w in due)]
    return [
        *(f'perf will warn "{each.words}": {each.meaning}.' for each in due),
        *(f'perf will also print "{line}".' for line in others),
    ]
