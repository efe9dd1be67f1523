"""Holds a recording against what is known of its run. Each module checks one side of it."""

from perfcompat.writing.audit import ITSELF, Audit, RecordRun
from perfcompat.writing.checks import (
    clocks,
    counters,
    events,
    features,
    mappings,
    samples,
    tasks,
    tracing,
)
from perfcompat.writing.recording import Recording

EVERY_RECORDING = (*features.CHECKS, *events.CHECKS, mappings.kernel_map)
OF_RECORD = (*tasks.CHECKS, *mappings.CHECKS, *samples.CHECKS, *clocks.CHECKS, *tracing.CHECKS)


def audited(run: RecordRun, recording: Recording) -> Audit:
    audit = Audit(run, recording)
    for check in (*EVERY_RECORDING, *(counters.CHECKS if run.kind.is_stat else OF_RECORD)):
        try:
            check(audit)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # A record that is cut short or malformed lacks fields in the dump.
            subject = check.__name__.replace("_", " ")
            audit.fail(subject, ITSELF, "whole records and features", repr(error))
    return audit
