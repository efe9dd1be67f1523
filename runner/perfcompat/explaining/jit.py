"""Says whether `perf inject --jit` will accept a jitdump, following the checks in jit_open()."""

import os
import re
from pathlib import Path

from perfcompat import programs
from perfcompat.explaining.description import STATES
from perfcompat.explaining.remedy import Concern
from perfcompat.programs import Report
from perfcompat.support.text import as_operand, quote

# If a recording maps many jitdumps, most of them have the same problem.
MOST_EXPLAINED = 5
# The causes in lib/format/read/cause.def end with these words, which would be said twice.
REFUSES = ", so perf inject --jit refuses it"
REPAIR = (
    "Have the runtime write the jitdump again, or edit the output of perfcompat dump and rebuild "
    "the jitdump with perfcompat-gen --assemble"
)


def _flaws(jitdump: Report) -> list[str]:
    return [
        f"At offset {flaw['first'][0]['offset']}, {flaw['meaning']}"
        + (f" ({flaw['detail']})." if flaw["detail"] else ".")
        for flaw in jitdump["flaws"]
    ]


def about_jitdump(name: str, jitdump: Report) -> list[str]:
    """Describes a jitdump that the user has given without its recording."""
    verb = "will refuse it" if jitdump["refused"] else "can merge it into a recording"
    lines = [
        f"{quote(name)} is not a recording but a jitdump, which describes the code that a JIT "
        f"runtime generated. The jitdump is {STATES[jitdump['state']]}, "
        f"and perf inject --jit {verb}.",
        *_flaws(jitdump),
    ]
    if jitdump["refused"]:
        return [*lines, f"{REPAIR}."]
    if jitdump["header"]["clock"] == "arch":
        need = "have a TIME_CONV record, since the jitdump's times come from the CPU's counter"
    else:
        need = "be made with perf record -k 1, since the jitdump uses CLOCK_MONOTONIC"
    own_name = f"jit-{jitdump['header']['pid']}.dump"
    return [
        *lines,
        f"The recording of that process must {need}. perf looks for {own_name} at the path where "
        "the process mapped it. Run perfcompat explain on the recording to check both.",
    ]


def _file_refusals(path: Path, jitdump: Report | None) -> list[str]:
    if jitdump:
        meanings = (flaw["meaning"] for flaw in jitdump["flaws"] if jitdump["refused"])
        return [f"{meaning.removesuffix(REFUSES)}. {REPAIR}" for meaning in meanings][:1]
    if not path.is_file():
        return ["that file does not exist. Copy it there from the machine that made the recording"]
    if not os.access(path, os.R_OK):
        return ["you do not have permission to read it. Run perf inject as its owner"]
    return ["it does not begin with a jitdump's magic number. Run the program again"]


def _clock_refusals(jitdump: Report | None, file: Report) -> list[str]:
    if not jitdump or "header" not in jitdump:
        return []
    if jitdump["header"]["clock"] == "arch":
        why = "its times come from the CPU's counter, and the recording has no TIME_CONV record"
        return (
            []
            if file["converts_tsc"]
            else [f"{why}. Unset JITDUMP_USE_ARCH_TIMESTAMP and record again"]
        )
    if all(event["monotonic"] for event in file["events"]):
        return []
    return ["the samples' clock is not CLOCK_MONOTONIC. Record again with perf record -k 1"]


def _concern(mapped: Report, file: Report) -> Concern | None:
    path, name = Path(mapped["file"]), quote(mapped["file"])
    is_readable = path.is_file() and os.access(path, os.R_OK)
    jitdump = programs.check_jitdump(path) if is_readable else None
    named_pid = re.findall(r"\d+", path.name)[0]
    sentences = _flaws(jitdump) if jitdump else []
    # Each reason says why perf gives up, and what to do.
    if reasons := _file_refusals(path, jitdump) + _clock_refusals(jitdump, file):
        refusals = [f"perf inject --jit will refuse the jitdump {name}: {why}" for why in reasons]
        return Concern(refusals[0], [*(f"{each}." for each in refusals), *sentences])
    if mapped["pid"] not in (0, int(named_pid)):
        sentences.append(
            f"Its name has the pid {named_pid}, but process {mapped['pid']} mapped it. perf will "
            "silently ignore it, unless that process is still running and has the pid "
            f"{named_pid} in its own pid namespace."
        )
    if not os.access(path.parent, os.W_OK):
        sentences.append(
            "perf inject writes a file for each function into the jitdump's directory, and you do "
            "not have permission to write there."
        )
    if not sentences:
        return None
    return Concern(
        f"perf inject --jit may fail to name some of the code in the jitdump {name}",
        [f"There is a problem with the jitdump {name}.", *sentences],
    )


def concerns(name: str, report: Report) -> list[Concern]:
    """Checks the jitdumps that a recording maps. `report` is the checker's, with --symfs."""
    mapped = report["symbols"]["jitdumps"][:MOST_EXPLAINED]
    found = list(filter(None, (_concern(each, report["file"]) for each in mapped)))
    if found or not mapped:
        return found
    advice = (
        f"The recording refers to the jitdump {quote(mapped[0]['file'])}, which is valid. To see "
        "the names of JIT functions, run this and then read perf.jit.data: "
        f"perf inject --jit -i {quote(as_operand(name))} -o perf.jit.data"
    )
    return [Concern("", [advice])]
