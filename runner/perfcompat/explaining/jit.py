"""Says whether `perf inject --jit` will take a jitdump, by the checks of jit_open()."""

import os
import re
from pathlib import Path

from perfcompat import programs
from perfcompat.explaining.remedy import Concern
from perfcompat.programs import Report
from perfcompat.support.text import as_operand, quote

# A recording of many runtimes has the same trouble with most of them.
MOST_EXPLAINED = 5
REFUSES = ", so perf inject --jit refuses it"
MEND = "have the runtime write it anew, or mend the text of perfcompat dump"


def _flaws(jitdump: Report) -> list[str]:
    return [
        f"At offset {flaw['first'][0]['offset']}, {flaw['meaning']}"
        + (f" ({flaw['detail']})." if flaw["detail"] else ".")
        for flaw in jitdump["flaws"]
    ]


def about_jitdump(name: str, jitdump: Report) -> list[str]:
    """For one that is given without its recording."""
    verb = "refuses" if jitdump["refused"] else "merges into the recording of its process"
    lines = [
        f"{quote(name)} is not a recording but a jitdump, which names the code of a JIT runtime, "
        f"and which perf inject --jit {verb}. It is {jitdump['state']}.",
        *_flaws(jitdump),
    ]
    if jitdump["refused"]:
        return [*lines, f"{MEND.capitalize()}."]
    if jitdump["header"]["clock"] == "arch":
        need = "have a TIME_CONV record, since the jitdump's times are those of the CPU's counter"
    else:
        need = "be made with perf record -k 1, since the jitdump's times are of CLOCK_MONOTONIC"
    own_name = f"jit-{jitdump['header']['pid']}.dump"
    return [
        *lines,
        f"That recording must {need}. perf looks for {own_name} where the process mapped it. "
        "Explain the recording to check both.",
    ]


def _file_refusals(path: Path, jitdump: Report | None) -> list[str]:
    if jitdump:
        meanings = (flaw["meaning"] for flaw in jitdump["flaws"] if jitdump["refused"])
        return [f"{meaning.removesuffix(REFUSES)}; {MEND}" for meaning in meanings][:1]
    if not path.is_file():
        return ["it is not there; copy it to that path from the machine that recorded"]
    if not os.access(path, os.R_OK):
        return ["you may not read it; run perf inject as its owner"]
    return ["it does not begin with a jitdump's magic number; run the program again"]


def _clock_refusals(jitdump: Report | None, file: Report) -> list[str]:
    if not jitdump or "header" not in jitdump:
        return []
    if jitdump["header"]["clock"] == "arch":
        why = "its times are those of the CPU's counter, and no TIME_CONV record converts them"
        return [] if file["converts_tsc"] else [f"{why}; unset JITDUMP_USE_ARCH_TIMESTAMP"]
    if all(event["monotonic"] for event in file["events"]):
        return []
    return ["the samples' clock is not CLOCK_MONOTONIC; record again with perf record -k 1"]


def _concern(mapped: Report, file: Report) -> Concern | None:
    path, name = Path(mapped["file"]), quote(mapped["file"])
    is_readable = path.is_file() and os.access(path, os.R_OK)
    jitdump = programs.check_jitdump(path) if is_readable else None
    named_pid = re.findall(r"\d+", path.name)[0]
    sentences = _flaws(jitdump) if jitdump else []
    # Each says why perf gives up, and what to do.
    if reasons := _file_refusals(path, jitdump) + _clock_refusals(jitdump, file):
        refusals = [f"perf inject --jit will refuse the jitdump {name}: {why}" for why in reasons]
        return Concern(refusals[0], [*(f"{each}." for each in refusals), *sentences])
    if mapped["pid"] not in (0, int(named_pid)):
        sentences.append(
            f"Process {mapped['pid']} mapped it, so perf passes over it in silence, unless that "
            f"process is still running and is {named_pid} in its own pid namespace."
        )
    if not os.access(path.parent, os.W_OK):
        sentences.append("perf writes a file for each function beside it, and you may not do so.")
    if not sentences:
        return None
    return Concern(
        f"perf inject --jit may not name all the code of its jitdump {name}",
        [f"The jitdump {name} has a fault.", *sentences],
    )


def concerns(name: str, report: Report) -> list[Concern]:
    """Of the jitdumps that a recording names. `report` is the checker's, with --symfs."""
    mapped = report["symbols"]["jitdumps"][:MOST_EXPLAINED]
    found = list(filter(None, (_concern(each, report["file"]) for each in mapped)))
    if found or not mapped:
        return found
    advice = (
        f"It names the jitdump {quote(mapped[0]['file'])}, which is sound. To name the JIT code, "
        f"read the output of: perf inject --jit -i {quote(as_operand(name))} -o perf.jit.data"
    )
    return [Concern("", [advice])]
