"""Checks a recording against what is known about its run. Each module checks one aspect.

What is checked against what:

- The workload: COMM, FORK, NAMESPACES and THREAD_MAP; each mapping's address, length, offset,
  device, inode, prot, flags, misc, name and build id; BUILD_ID; the samples and lost samples of its
  page faults; each thread's counts.
- This machine: host name, release, architecture, CPU description, memory, CPUs, topology, caches,
  NUMA and memory nodes, and PMUs; the kernel's map and build id; cgroups; long-lived processes
  under -a; CLOCKID, CLOCK_DATA and the samples' times; the tracing data.
- The made-up machine (a fake sysfs): the same features from sysfs, and also dies, hybrid cores, PMU
  capabilities, offline CPUs, and all three encodings of a CPU map.
- The command line: CMDLINE, the attrs, the events' names, GROUP_DESC, EVENT_UPDATE, CPU_MAP,
  ID_INDEX, COMPRESSED, STAT_CONFIG and STAT_ROUND.
- The rest of the recording: EVENT_DESC and ID_INDEX against the attrs and samples, SAMPLE_TIME, the
  place of FORK and FINISHED_INIT, and a counter's `run` against its `ena`.

To add a check, write a function in one of these modules and list it in that module's CHECKS. It
takes an Audit, which has the `run` and the `recording`, and calls its equal(), within() or
fields(). Baselines store the name that it passes, so that name must be the same in every run: a pid
or an address belongs in the values. The function's own name is stored too, if it raises an error.
"""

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
