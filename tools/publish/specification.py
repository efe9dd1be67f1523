"""Renders docs/format/ from the description of the format and the prose in templates/format/.

A template never names the tables that it shows. Each record and feature goes to the page for its
kind, and each struct or list of constants follows the first table that uses it. So whatever is
added to the description appears without any change here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.programs import Report
from perfcompat.support.text import version_key
from perfcompat.views import pages

TEMPLATES = Path(__file__).parent / "templates" / "format"

RECORD_HEADER_SIZE = 8
FIRST_USER_TYPE = 64
VARIES = "…"

# The tables that open each page, whoever else uses them. A table that several pages use goes to
# the first of them in this order.
OPENING_TABLES = {
    "container.md": [
        "struct perf_file_header",
        "struct perf_pipe_file_header",
        "struct event_types",
    ],
    "framing.md": ["struct perf_event_header"],
    "attr.md": ["struct perf_event_attr"],
    "samples.md": ["Record SAMPLE"],
    "kernel-records.md": ["struct sample_id"],
    "perf-records.md": [],
    "auxtrace.md": [
        "struct intel_pt_info",
        "struct intel_bts_info",
        "struct cs_etm_info",
        "struct cs_etm_cpu_v0",
        "struct cs_etm_cpu",
        "struct arm_spe_info_v1",
        "struct arm_spe_info",
        "struct arm_spe_cpu",
        "struct pmu_only_info",
    ],
    "features.md": [],
    "tracing-data.md": ["struct tracing_data"],
    "jitdump.md": [
        "struct jitheader",
        "struct jr_prefix",
        "struct jr_code_load",
        "struct jr_code_move",
        "struct jr_code_debug_info",
        "struct jr_code_close",
        "struct jr_code_unwinding_info",
    ],
}
PAGE_OF_UNUSED_TABLES = "container.md"


@dataclass
class Table:
    """One heading of a page, and what stands under it. The text is Markdown.

    Until the tables have their pages, a link to one is written as [words](<its title>).
    """

    title: str
    about: str
    first: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    # Sentences that follow `about` on the table's own heading, but not in a list of tables.
    remarks: list[str] = field(default_factory=list)
    # The record's type or the feature's id.
    number: int | None = None

    @property
    def name(self) -> str:
        return self.title.split()[-1]

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def uses(self) -> list[str]:
        return [title for row in self.rows for _, title in _LINK.findall(" ".join(row))]


_LINK = re.compile(r"\[([^][]+)\]\(<([^>]+)>\)")


def _link(words: str, title: str) -> str:
    return f"[{words}](<{title}>)"


def _prose(text: str) -> str:
    """The description's notes are plain text, except that they quote names in backticks."""
    pieces = text.split("`")
    pieces[::2] = [re.sub(r"([*<\[]|(?<!\w)_)", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces).replace("|", r"\|")


def _struct_link(name: str) -> str:
    if name.startswith("RECORD_"):
        record = name.removeprefix("RECORD_")
        return f"body of {_link(record, f'Record {record}')}"
    return _link(name, f"struct {name}")


def _type_of(member: Report) -> str:
    text: str = member["type"].replace("[", r"\[")
    if layout := member["layout"]:
        return text.replace(f"struct {layout}", _struct_link(layout))
    return text


def _notes_on(member: Report) -> Iterator[str]:
    if condition := member["condition"]:
        yield f"If {condition}."
    if member["appended"]:
        yield "**Appended.**"
    if member["role"] == "reserved" and not member["note"]:
        yield "Reserved."
    if (layout := member["layout"]) and not member["type"].startswith("struct "):
        yield f"Its bits are divided as in {_struct_link(layout)}."
    if constants := member["constants"]:
        yield f"See {_link(constants, f'Constants {constants}')}."
    if alias := member["alias"]:
        yield f"Also named `{alias}`."
    if note := member["note"]:
        yield _prose(note)


def _layout_table(kind: str, layout: Report, start: int = 0) -> Table:
    rows: list[tuple[str, ...]] = [
        (
            VARIES if member["offset"] is None else str(start + member["offset"]),
            _type_of(member),
            f"`{member['name']}`",
            member["first"],
            " ".join(_notes_on(member)),
        )
        for member in layout["fields"]
    ]
    columns = ("Offset", "Type", "Name", "First", "Notes")
    return Table(
        f"{kind} {layout['name']}", _prose(layout["about"]), layout["first"], columns, rows
    )


def _has_trailer(record: Report) -> bool:
    return bool(record["number"] < FIRST_USER_TYPE and record["name"] != "SAMPLE")


def _record_table(record: Report, trailer_first: str) -> Table:
    """The description holds only the body, so the rows that frame it are added here."""
    table, first = _layout_table("Record", record, RECORD_HEADER_SIZE), record["first"]
    table.number = record["number"]
    table.remarks.append(f"Its type is {table.number}.")
    table.rows.insert(0, ("0", _struct_link("perf_event_header"), "`header`", first, ""))
    if record["may_have_trailer"]:
        table.remarks.append("Some writers end it with a [trailer](framing.md#the-trailer).")
    elif _has_trailer(record):
        since = max(first, trailer_first, key=version_key)
        condition = "If the attr has sample_id_all."
        table.rows.append(("end", _struct_link("sample_id"), "`sample_id`", since, condition))
    if payload := record["payload"]:
        note = "The payload, which header.size does not count."
        table.rows.append(("header.size", _struct_link(payload), "", first, note))
    if record["may_be_unaligned"]:
        table.remarks.append("Its size is not always a multiple of 8.")
    return table


def _struct_table(struct: Report) -> Table:
    table = _layout_table("struct", struct)
    if struct["bit_order"]:
        table.columns = ("Bit", *table.columns[1:])
        table.remarks.append(
            "Bits count from the lowest in a little-endian file, and from the highest in a "
            "big-endian one."
            if struct["bit_order"] == "compiler"
            else "Bits count from the lowest in either byte order."
        )
    return table


def _constants_table(constants: Report, first: str) -> Table:
    """`first` is the release of the oldest field that holds them."""
    are_bits = constants["kind"] == "bits"
    rows: list[tuple[str, ...]] = [
        (
            hex(constant["value"] % 2**64) if are_bits else str(constant["value"]),
            f"`{constant['name']}`",
            constant["first"] or first,
            _prose(constant["note"] or ""),
        )
        for constant in constants["constants"]
    ]
    columns = ("Value", "Name", "First", "Notes")
    return Table(f"Constants {constants['name']}", _prose(constants["about"]), first, columns, rows)


def _tables(layouts: Report) -> Iterator[Table]:
    structs = {struct["name"]: struct for struct in layouts["structs"]}
    for record in layouts["records"]:
        yield _record_table(record, structs["sample_id"]["first"])
    for feature in layouts["features"]:
        table = _layout_table("Feature", feature)
        table.number = feature["number"]
        table.remarks.append(f"Its id is {table.number}.")
        yield table
    yield from map(_struct_table, structs.values())
    everything: list[Report] = [*layouts["records"], *layouts["features"], *layouts["structs"]]
    for constants in layouts["constants"]:
        releases = [
            member["first"]
            for layout in everything
            for member in layout["fields"]
            if member["constants"] == constants["name"]
        ]
        yield _constants_table(constants, min(releases, key=version_key, default=""))


def _page_by_kind(table: Table) -> str | None:
    if table.number is None:
        return None
    if table.title.startswith("Feature "):
        return "features.md"
    return "kernel-records.md" if table.number < FIRST_USER_TYPE else "perf-records.md"


def _arrange(tables: dict[str, Table]) -> dict[str, list[Table]]:
    """Gives each table to one page, in the order in which the page shows them."""
    roots = {page: list(titles) for page, titles in OPENING_TABLES.items()}
    taken = {title for titles in roots.values() for title in titles}
    for title, table in tables.items():
        if title not in taken and (page := _page_by_kind(table)):
            roots[page].append(title)
            taken.add(title)

    def with_what_it_uses(title: str) -> Iterator[Table]:
        taken.add(title)
        yield tables[title]
        for used in tables[title].uses:
            if used not in taken:
                yield from with_what_it_uses(used)

    arranged = {
        page: [table for title in titles for table in with_what_it_uses(title)]
        for page, titles in roots.items()
    }
    arranged[PAGE_OF_UNUSED_TABLES] += [tables[title] for title in tables if title not in taken]
    return arranged


def render(layouts: Report) -> dict[str, str]:
    """Gives the text of each page by its file name."""
    arranged = _arrange({table.title: table for table in _tables(layouts)})
    places = {table.title: (page, table.anchor) for page in arranged for table in arranged[page]}

    def render_page(name: str) -> str:
        def resolve(link: re.Match[str]) -> str:
            page, anchor = places[link[2]]
            return f"[{link[1]}]({'' if page == name else page}#{anchor})"

        return _LINK.sub(resolve, pages.render(TEMPLATES / name, tables=arranged.get(name, [])))

    return {path.name: render_page(path.name) for path in sorted(TEMPLATES.glob("*.md"))}
