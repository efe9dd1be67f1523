"""`perf inject` with nothing to inject, which should copy every sample to its output.

inject's exit status says little, so its output is read back with the same perf's `perf script`. The
cell also records whether compressed input came out decompressed. All the releases tested pass it
through unchanged.
"""

from collections.abc import Sequence
from dataclasses import replace

from perfcompat import programs
from perfcompat.readers.perf.binary import PerfBinary, PerfRun
from perfcompat.readers.perf.probes import script
from perfcompat.readers.reading import Reading, Trial


def _blaming(step: str, reading: Reading) -> Reading:
    """A cell runs two programs, so the cause of a failure says which of them it was."""
    cause = ": ".join(filter(None, [step, reading.cause]))
    return replace(reading, cause=cause) if reading.ending else reading


def run_inject(perf: PerfBinary, trial: Trial, options: Sequence[str] = ()) -> PerfRun:
    """Leaves the output in `trial.out`."""
    if trial.delivery != "pipe":
        run = perf.run(trial, ["inject", "-f", *options, "-o", "$OUT"])
    else:
        with trial.out.open("wb") as out:
            run = perf.run(trial, ["inject", "-f", *options, "-o", "-"], sink=out.write)
        run = replace(run, reading=replace(run.reading, run=f"{run.reading.run} > $OUT"))
    return replace(run, reading=_blaming("perf inject itself fails", run.reading))


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    inject = run_inject(perf, trial).reading
    if inject.ending:
        return inject

    back = script.read_samples(perf, trial, source="$OUT")
    decompressed = None
    if trial.file.compressed and not back.ending:
        decompressed = programs.check(trial.out)["file"]["compression"] == "none"
    back = _blaming("perf inject succeeds, but its output does not read back", back)
    if back.ending == "refused":
        # inject claimed success, so an output that cannot be read is a loss and not a refusal.
        back = replace(back, ending=None, samples=None)

    complaints = [f"reading back: {line}" for line in back.output.splitlines()]
    return replace(
        back,
        notice=inject.notice,
        sanitizer_report=inject.sanitizer_report or back.sanitizer_report,
        run=f"{inject.run} && {back.run}",
        output="\n".join(filter(None, [inject.output, *complaints])),
        decompressed=decompressed,
    )
