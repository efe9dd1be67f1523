"""Finds what differs between the recordings that two sides made.

A recording has flaws (what the checks in writing/checks/ found wrong) and traits (what else it
holds; see writing/traits.py). A flaw that both sides have is not reported. For traits:

- A different value for a fact about the machine, the workload or the options is a regression.
- A feature, synthesized record, sample field or request for records that is gone is a regression.
- Anything that was added is only a change, and so is a difference in what perf may choose freely:
  its version, the attr's size and most of its flags, the events' names, the encoding of a CPU map,
  and where build ids go.

Saved results and baselines may come from another machine, so they carry a `setting` of two digests,
which decides how much can be compared:

- Both digests are equal (the same machine, boot and workload): everything.
- Only the first is (the same kernel release, CPUs, permissions and release of perfcompat): all
  flaws, and the traits that do not describe the machine.
- Neither is: the flaws, except those that were found by checking against this machine.
- Old results have no setting: only the flaws that the checker finds, and SUMMARY_TRAITS.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from perfcompat.comparing.outputs import contrasted
from perfcompat.judging.findings import MALFORMED, WITHOUT_SYMBOLS
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change, Side, record_cell
from perfcompat.readers.reading import shell_command
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.sharing import is_public_trait, saved_trait
from perfcompat.writing.audit import AT_ODDS, MACHINE, perf_name, plain_flaw
from perfcompat.writing.kinds import KINDS, RECORDED, is_basic
from perfcompat.writing.traits import PRESENT, is_choice

# The traits that every recording has, whatever version of perfcompat described it.
WORD_LISTS = ("features", "records", "sample fields")
SUMMARY_TRAITS = (*WORD_LISTS, "attr size", "compression", "end marker")

# The direction, rank and title of a change, its values, and its plain wording. A plain wording
# leaves out its subject, which is "perf record" or "perf stat record".
Found = Iterator[tuple[int, int, str, str, str]]


def platform_of(setting: str) -> str:
    """The part of a setting that stands for the kind of machine and the permissions."""
    return setting.partition(".")[0]


def _showing(cell: Cell, field: str, offset: int | None = None) -> Cell:
    """Gives the cell a command that prints the lines of the dump which hold the field."""
    label = re.search(r"\b[A-Z][A-Z_\d]{2,}|^attr", field)
    if not label:
        return cell
    pattern = f'"at":{offset}}}' if offset else f'"{label[0].removesuffix("s")}"'
    return replace(cell, run=f"perfcompat-check --dump --offsets $FILE | grep -F '{pattern}'")


def _writer(written: Cell) -> str:
    return "perf stat record" if written.case.startswith(f"{RECORDED}stat") else "perf record"


def _wrong_field(flaw: str) -> str:
    """The field whose value is wrong. Empty if the flaw is of another kind."""
    name = flaw.partition(AT_ODDS)[0]
    return name if name != flaw and re.match(r"\w+(\.|$)", name) else ""


def _writes(flaw: str) -> str:
    """As in "writes a wrong PERF_RECORD_MMAP2.pgoff"."""
    if field := _wrong_field(flaw):
        return f"writes a wrong {perf_name(field)}"
    if AT_ODDS in flaw:
        return f'fails the check "{flaw.partition(AT_ODDS)[0]}"'
    return f"writes a faulty recording: {plain_flaw(flaw)}"


def flaw_change(written: Cell, flaw: str, *, is_new: bool = True) -> Change:
    # Of the checker's flaws, a malformed file has an offset, and a failure of symbols has none.
    rank = 1 if AT_ODDS in flaw else MALFORMED if flaw in written.offsets else WITHOUT_SYMBOLS
    cell = _showing(written, flaw, written.offsets.get(flaw)) if AT_ODDS in flaw else written
    fields = ((flaw, written.mismatches[flaw]),)
    plain = f"{_writer(written)} {'now ' if is_new else ''}{_writes(flaw)}"
    is_value = bool(_wrong_field(flaw))
    detail = "Every other perf that reads this field will get the wrong value." if is_value else ""
    title = f"it now writes {flaw}"
    return Change(WORSE, rank, title, cell, fields=fields, detail=detail, plain=plain)


def flaw_key(flaw: str) -> str:
    """The checker's flaws are "CAUSE: MEANING", and a baseline may word the meaning differently."""
    return flaw if AT_ODDS in flaw or flaw.startswith("build-id:") else flaw.partition(": ")[0]


def _flaw_changes(old: FileInfo, new: FileInfo, written: Cell) -> Iterator[Change]:
    def can_compare(flaw: str) -> bool:
        """Whether the same check was made on both sides, so that a flaw would show on either."""
        if AT_ODDS not in flaw or platform_of(old.setting) == platform_of(new.setting):
            return True
        return bool(old.setting and new.setting) and not flaw.endswith(MACHINE)

    for flaw in filter(can_compare, dict.fromkeys([*new.flaws, *old.flaws])):
        if flaw_key(flaw) not in map(flaw_key, old.flaws):
            yield flaw_change(written, flaw)
        elif flaw_key(flaw) not in map(flaw_key, new.flaws):
            plain = f"{_writer(written)} no longer {_writes(flaw)}"
            yield Change(BETTER, 1, f"it no longer writes {flaw}", written, plain=plain)


def _summary_changes(old: FileInfo, new: FileInfo) -> Found:
    for name in SUMMARY_TRAITS:
        was, value = old.traits.get(name), new.traits.get(name)
        if was is None or value is None or was == value:
            continue
        if name not in WORD_LISTS:
            words = f"changes its {name} from {was} to {value}"
            yield CHANGED, 0, f"it {words}", "", words
            continue
        # A number is a type that no layout covers, which new_type_changes.py has more to say about.
        if added := [w for w in value.split() if w not in was.split() and not w.isdigit()]:
            words = f"writes new {name}: {', '.join(added)}"
            yield CHANGED, 0, f"it {words}", "", words
        if gone := [word for word in was.split() if word not in value.split()]:
            words = f"no longer writes these {name}: {', '.join(gone)}"
            yield CHANGED, 0, f"it {words}", "", words


def _field_of(name: str) -> str:
    """Leaves out which event or PMU it is, so that one fault makes one group."""
    return re.sub(r"\[(?!bit |tag )[^]]*]", "", name).removeprefix("choice of ")


def _content_changes(old: FileInfo, new: FileInfo) -> Found:
    # A flaw says which of two values is the wrong one, so its field needs no second mention.
    judged = {flaw.partition(AT_ODDS)[0] for flaw in set(old.flaws) ^ set(new.flaws)}
    summarised = {word for f in (old, new) for n in WORD_LISTS for word in f.traits[n].split()}
    for name in old.traits | new.traits:
        was, value = old.traits.get(name), new.traits.get(name)
        whole, field = name.partition(".")[0], _field_of(name)
        # If a whole feature or record came or went, its fields are not listed one by one.
        is_part = whole != name and (whole in old.traits) != (whole in new.traits)
        if name in SUMMARY_TRAITS or is_part or field in judged or whole == "unknown":
            continue
        if old.setting != new.setting and not is_public_trait(name, was or value or ""):
            continue
        # One side may be saved, and the other just run.
        if (
            was is not None
            and value is not None
            and saved_trait(name, was) == saved_trait(name, value)
        ):
            continue
        detail = "{}: {} -> {}".format(name.removeprefix("choice of "), *contrasted(was, value))
        if PRESENT in (was, value):
            detail = ""
        shown = perf_name(field)
        if was is None or is_choice(name):
            if name.removeprefix("unused ") not in summarised:
                verb = "now writes" if was is None else "writes a different"
                verb = "no longer writes" if value is None else verb
                yield CHANGED, 1, f"it {verb} {field}", detail, f"{verb} {shown}"
        elif value is None:
            yield WORSE, 2, f"it no longer writes {field}", detail, f"no longer writes {shown}"
        else:
            plain = f"writes a different {shown} for the same machine, workload and options"
            yield WORSE, 2, f"it writes another {field} for the same thing", detail, plain


def _recording_changes(old: FileInfo, new: FileInfo, written: Cell) -> Iterator[Change]:
    yield from _flaw_changes(old, new, written)
    is_alike = platform_of(old.setting) == platform_of(new.setting)
    # On another kind of machine perf writes other features. Older results do not say which kind.
    found = [*_summary_changes(old, new)] if is_alike or "." not in old.setting else []
    found += _content_changes(old, new) if old.setting and is_alike else ()
    # Several events or PMUs can have the same change, and one stands for them all.
    for direction, rank, title, detail, words in {f[2]: f for f in reversed(found)}.values():
        plain = f"{_writer(written)} {words}"
        yield Change(direction, rank, title, _showing(written, title), detail=detail, plain=plain)


def writer_changes(before: Side, after: Side) -> Iterator[Change]:
    is_alike = platform_of(before.setting) == platform_of(after.setting)
    # On a different kind of machine, a side with no recordings probably lacked the permission.
    if not (is_alike or (before.recordings and after.recordings)):
        return
    for case in before.recordings | after.recordings:
        old, new = before.recordings.get(case), after.recordings.get(case)
        if old and new:
            yield from _recording_changes(old, new, record_cell(new, after.reader))
        # On another kind of machine, only the basic recordings are sure to have been possible.
        elif old and (is_alike or is_basic(case)):
            kind = KINDS.get(case.removeprefix(RECORDED), KINDS["file"])
            run = shell_command(["$READER", *kind.command, "-o", "$OUT", "--", "true"])
            cell = replace(
                record_cell(old, after.reader), outcome="refused", mismatches={}, run=run
            )
            # Older saved results name the recording without its prefix.
            name = re.escape(case.removeprefix(RECORDED))
            names_it = rf"could not record[^:]* ({RECORDED})?{name}[,: ]"
            why = next((note for note in after.results.notes if re.search(names_it, note)), "")
            title, plain = "it can no longer record", f"{_writer(cell)} now fails"
            yield Change(WORSE, 0, title, cell, detail=why, is_before_file=True, plain=plain)
        elif new and (is_alike or is_basic(case)):
            title = "perf can now make a recording that used to fail"
            yield Change(BETTER, 0, title, record_cell(new, after.reader))
