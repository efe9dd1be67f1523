"""Ways to reproduce the input's damage in the reduced file, since a dump does not preserve it.

The damage is recreated and not copied, because the damaged bytes may be private too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perfcompat.programs import Line, Report


@dataclass(frozen=True)
class Damage:
    # For perfcompat-gen.
    arguments: tuple[str, ...] = ()
    # Lines to insert among the records, which assemble to bytes that are not valid records.
    stray: tuple[Line, ...] = ()
    # perf maps a file, and dies of SIGBUS only if it reads into a page beyond the end of the file.
    ends_at_page: bool = False


def _by(kind: str, *more: str) -> Damage:
    return Damage(("--damage", kind, *more))


def _header(type_: int, size: int) -> Line:
    misc = "0x7878" if type_ > 0xFF else "0x0"
    return {"kind": "record", "type": type_, "misc": misc, "layout": False, "size": size}


ZEROS, TOO_SMALL = _header(0, 0), _header(68, 4)
ALIGNED, UNALIGNED = _header(0x78787878, 16), _header(0x78787878, 9)
STRAY = [
    Damage(stray=lines)
    for lines in [
        (ZEROS, ZEROS),
        (TOO_SMALL,),
        (UNALIGNED,),
        (ALIGNED,),
        (ALIGNED, ZEROS),
        (ALIGNED, UNALIGNED),
    ]
] + [_by("leading-text"), _by("trailing-text"), _by("zstd")]
CUTS = [
    _by("cut-record"),
    _by("cut-header"),
    _by("cut-boundary"),
    replace(_by("cut-boundary"), ends_at_page=True),
]
# For each cause that the checker reports, the kinds of damage to try, in order.
DAMAGES = {
    "blank-header": [_by("blank-header")],
    "header-overwritten": [_by("blank-header")],
    "unfinished": [_by("unfinished")],
    "cut-file-header": [_by("cut-attrs")],
    "cut-record-header": CUTS[1:] + CUTS[:1],
    "cut-record": CUTS,
    "cut-payload": CUTS,
    "cut-compressed": [_by("cut-block", "--split", "none"), *CUTS],
    "cut-features": [_by("cut-features")],
    "through-terminal": [_by("terminal"), *STRAY],
    "sections-overlap": [_by("overlap")],
    "odd-ids": [_by("odd-ids")],
    "bad-compression": [_by("zstd")],
    "compressed-size": [_by("data-size")],
    "split-block": [Damage(("--split", "block"))],
    **dict.fromkeys(
        [
            *("lost-byte", "overwritten", "zeroed", "no-record", "bad-record-size"),
            *("bytes-beyond-size", "record-overruns-data", "text-in-stream"),
        ],
        STRAY,
    ),
}
# A dump unpacks the compressed records, and so also loses where they ended.
SPLITS = [Damage(("--split", where)) for where in ("record", "frame")]


def damages_for(file: Report) -> Iterator[Damage]:
    """No damage is tried first, since a damaged file may fail for another reason."""
    yield Damage()
    causes = [file.get("cause"), *(flaw["cause"] for flaw in file["flaws"])]
    for cause in dict.fromkeys(causes):
        yield from DAMAGES.get(cause or "", [])
    if file["compression"] != "none":
        yield from SPLITS


def with_damage(lines: Sequence[Line], damage: Damage) -> list[Line]:
    """Adds the stray lines, and any lines that the generator needs in order to apply the damage."""
    if damage == Damage():
        return list(lines)
    header, *rest = lines
    kinds = {line["kind"] for line in rest}
    samples = [at for at, line in enumerate(rest) if line.get("name") == "SAMPLE"]
    at = samples[-1] if samples else len(rest)
    rest[at:at] = damage.stray
    # Truncation removes the features, but perf still looks for them, so the header must list one.
    if "feature" not in kinds and header["mode"] != "pipe":
        rest.append({"kind": "feature", "name": "HOSTNAME", "hostname": "host"})
    if "attr" not in kinds:
        rest.insert(0, {"kind": "attr"})
    # The generator cuts at the middle sample.
    return [header, *rest, *[{"kind": "record", "name": "SAMPLE"}] * max(0, 2 - len(samples))]
