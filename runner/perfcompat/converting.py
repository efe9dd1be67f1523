"""Converts a recording for a release, and checks the result before anyone relies on it.

There are two checks. The release's model must read the output with each of its commands, and the
values that the release takes from the output must be those that the input's writer meant. The
values are compared by the digests of `perfcompat-check --values`.

The rewriting itself is done by `perfcompat-gen --from PATH --for MODEL`. What it changes:

- For an older perf: it trims perf_event_attr and clears its newer bits, decompresses, sets the end
  marker of a pipe, rewrites CPU maps as lists, renumbers sockets that would be rejected, and drops
  unknown records and features.
- In the samples for an older perf: it merges deferred call chains, and adds an earlier mapping for
  each frame that execve() mapped after its sample. It removes newer fields that are all zero, adds
  up per-thread counter values (which preserves the periods), and copies the values of an off-CPU
  sample out of its raw data.
- Build ids for an older perf: it moves them out of MMAP2. An old perf keeps one id for each name,
  so a second id at the same path gets that path spelled with "/./".
- For a newer perf: it pads unaligned records, drops empty and impossible features, and sets the end
  marker.
- Counters: it writes each CPU as the index or the number that the target expects, and the
  aggregation mode with the target's number for it. From 6.2 on a target scales each multiplexed
  counter, even if the older perf that recorded printed a different total.
- An event of a dynamic PMU: it turns a pipe into a file, and for 5.10 makes the event a raw one.
  Otherwise perf script would print no address.
- A pipe: it puts the attrs and features in order. A pipe with tracing data becomes a file, because
  perf buildid-list and perf inject misread such a pipe.
- A big-endian recording: each MMAP2 that may hold JIT code becomes an MMAP, because no perf swaps
  its `prot`.
- A directory: it merges the files by always taking the earliest next record. A file that covers
  several CPUs is not itself in time order, but perf sorts the result anyway. A kcore_dir or a
  guest's kcore_dir__PID is copied, so the output is then a directory too.
- A damaged recording: it removes a terminal's carriage returns and a program's output from a pipe,
  finds the data of a COMPRESSED2 whose data_size is wrong, and keeps every intact record. If the
  features are lost, perf 7.2 and later warn that HEADER_NRCPUS is missing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from perfcompat import programs
from perfcompat.programs import RefusedError, Report, Word
from perfcompat.results.terms import NOT_MODELLED, RAN_TO_THE_END
from perfcompat.support.text import as_operand, count

# perf hides guest samples on purpose until an option asks for them, so the copy has lost nothing.
GUEST_SAMPLES = "guest-samples"
# Plain words for the kinds of value whose names in the checker's report do not explain themselves.
VALUE_NAMES = {
    "events": "event type or config",
    "tasks": "COMM, FORK or EXIT records",
    "aggregation": "aggregation mode of perf stat",
}


def differing_values(path: Word, converted: Word, model: str) -> list[str]:
    """The kinds of value that `model` reads from `converted` differently than `path` meant them."""
    meant = programs.check(path, "--values", models=["reference"])["values"]
    found = programs.check(converted, "--values", models=[model])["values"]
    return [kind for kind in meant | found if meant.get(kind) != found.get(kind)]


class Converted(NamedTuple):
    """What a conversion wrote, and what is known about how the target release reads it."""

    # The checker's report of the output.
    file: Report
    # How the output differs from the input. A change that is a loss has `lossy` set.
    changes: list[Report]
    # The losses that come from a bug in the release, which no conversion can avoid.
    misreadings: list[str]
    # Sentences that say why it would be wrong to claim that the release reads the whole file.
    exceptions: list[str]
    # The verdict of the release's model on the output.
    verdict: Report

    @property
    def caveats(self) -> list[str]:
        """Sentences that say what the model's verdict does not guarantee."""
        model = self.verdict["model"]
        if self.verdict["beyond_history"]:
            doubt = "perfcompat does not know that release yet, so it used the newest that it knows"
        elif not self.verdict["checked"] and not model.startswith("reference"):
            doubt = "its model was never compared with a real perf of that release and build"
        else:
            return self.exceptions
        return [*self.exceptions, f"The prediction for perf {model} is unchecked: {doubt}."]

    @property
    def losses(self) -> list[str]:
        return [change["text"] for change in self.changes if change["lossy"]]


def _read_back(draft: Path, model: str, stated: Report) -> Report:
    report = programs.check(draft, "--every-command", models=[model])
    file = report["file"]
    if file["samples"] != stated["samples"] or file["state"] not in ("intact", "malformed"):
        raise RefusedError(
            f"the copy failed the check after writing: its state is {file['state']}, and it has "
            f"{file['samples']} of the {count(stated['samples'], 'sample')} that were written"
        )
    return report


def _exception(verdict: Report, model: str) -> str:
    if verdict["cause"] == NOT_MODELLED:
        return (
            f"It is not known whether perf {model} reads the copy, because perfcompat's model "
            f"does not cover {verdict['detail']}."
        )
    if verdict["cause"] == GUEST_SAMPLES:
        return (
            f"The copy has every sample, but perf {model} will not show them all: "
            f"{verdict['meaning']}."
        )
    return ""


def _misreadings(commands: dict[str, Report], model: str) -> list[str]:
    """Lists the commands that would misread the copy. Raises RefusedError if one would fail."""
    found = []
    for command, verdict in commands.items():
        if verdict["outcome"] == "complete" or _exception(verdict, model):
            continue
        if verdict["outcome"] not in RAN_TO_THE_END:
            raise RefusedError(
                f"perf {command} in {model} would still fail on the copy (predicted outcome: "
                f"{verdict['outcome']}): {verdict['meaning']}"
            )
        found.append(
            f"perf {command} in {model} would misread the recording however it is converted: "
            f"{verdict['meaning']}"
        )
    return found


def convert(
    path: Word, model: str, draft: Path, *, allow_loss: bool = False, options: Sequence[str] = ()
) -> Converted:
    """Writes `draft`, and reads `path` more than once.

    A RefusedError says why the recording cannot be converted for `model`. The caller
    removes the draft.
    """
    if allow_loss:
        options = [*options, "--allow-loss"]
    stated = programs.generate("--from", as_operand(path), "--for", model, *options, "-o", draft)
    report = _read_back(draft, model, stated)
    verdict = report["readers"][0]
    misreadings = _misreadings(verdict["commands"], model)
    losses = list(misreadings)
    if differing := differing_values(path, draft, model):
        names = ", ".join(VALUE_NAMES.get(kind, kind) for kind in differing)
        losses.append(
            f"perf {model} would read different values from the copy than the original holds "
            f"(affected: {names})"
        )
    if losses and not allow_loss:
        raise RefusedError(f"{losses[0]}. Pass --allow-loss to convert anyway")
    exceptions = (_exception(each, model) for each in verdict["commands"].values())
    return Converted(
        report["file"],
        [*stated["changes"], *({"text": loss, "records": 0, "lossy": True} for loss in losses)],
        misreadings,
        list(dict.fromkeys(filter(None, exceptions))),
        verdict,
    )
