"""The pages of docs/format/, as they are committed and as a changed description renders them."""

import copy
import json
import re

import pytest

import specification
from perfcompat import programs
from perfcompat.support.locations import ROOT
from support import CHECK, RECORDINGS, run

DIRECTORY = ROOT / "docs/format"
KINDS = {"records": "Record", "features": "Feature", "structs": "struct", "constants": "Constants"}


def committed_pages():
    return {path.name: path.read_text() for path in DIRECTORY.iterdir()}


def sections_of(pages):
    """The page, title and text of each table."""
    for name, page in pages.items():
        layouts = page.partition("\n## Layouts\n")[2]
        for section in layouts.split("\n### ")[1:]:
            yield name, *section.split("\n", 1)


def rows_of(text):
    """Each row of a table as a list of its cells, without the backticks around the name."""
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_directory_holds_the_rendered_pages_and_the_index_lists_them():
    pages = committed_pages()
    assert pages == specification.render(programs.layouts()), "run 'make docs'"
    index = pages["README.md"].partition("\n## ")[0]
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", index, re.MULTILINE)
    assert {"README.md", *listed} == set(pages)


def test_everything_that_is_described_has_one_table_with_all_its_rows():
    layouts, sections = programs.layouts(), list(sections_of(committed_pages()))
    described = {f"{KINDS[key]} {entry['name']}": entry for key in KINDS for entry in layouts[key]}
    assert sorted(title for _, title, _ in sections) == sorted(described)
    for _, title, text in sections:
        rows, entry = rows_of(text), described[title]
        if "constants" in entry:
            shown = [(int(value, 0), name) for value, name, *_ in rows]
            assert shown == [(each["value"], each["name"]) for each in entry["constants"]]
            assert all(first for _, _, first, _ in rows), title
            continue
        body = rows[title.startswith("Record ") :][: len(entry["fields"])]
        for row, field in zip(body, entry["fields"], strict=True):
            assert row[2:4] == [field["name"], field["first"]], title
            assert (field["condition"] or "") in row[4], title
            assert ("Appended" in row[4]) == field["appended"], title
            if used := field["layout"]:
                anchor = "#" + (used if "RECORD_" in used else f"struct_{used}").lower()
                assert f"{anchor.replace('_', '-', 1)})" in row[1] + row[4], title
            if used := field["constants"]:
                assert f"#constants-{used})" in row[4], title


def test_every_link_to_a_heading_finds_exactly_one():
    pages = committed_pages()
    links = [
        (target or name, anchor)
        for name, page in pages.items()
        for target, anchor in re.findall(r"\]\(([^)#]*)#([^)]*)\)", page)
    ]
    assert len(links) > 100
    assert [link for link in links if anchors_of(pages[link[0]]).count(link[1]) != 1] == []


def test_what_is_added_to_the_description_appears_by_itself():
    layouts = copy.deepcopy(programs.layouts())
    field = layouts["structs"][0]["fields"][0] | {"name": "novel", "note": "a | b"}
    nested = field | {"type": "struct novelty[nr]", "layout": "novelty"}
    common = {"about": "New.", "first": "9.9", "fields": [nested]}
    framing = {"payload": None, "may_be_unaligned": False, "may_have_trailer": False}
    layouts["records"] += [
        {"name": "OF_KERNEL", "number": 23, **common, **framing},
        {"name": "OF_PERF", "number": 99, **common, **framing},
    ]
    layouts["features"].append({"name": "NOVEL", "number": 99, **common})
    layouts["structs"] += [
        {**common, "name": name, "bit_order": None, "fields": [field | {"constants": "novel"}]}
        for name in ("novelty", "unused")
    ]
    top_bit = {"name": "TOP", "value": -(2**63), "first": None, "note": None}
    layouts["constants"] += [
        {"name": name, "about": "New.", "kind": "bits", "constants": [top_bit]}
        for name in ("novel", "unused")
    ]
    old = {title for _, title, _ in sections_of(committed_pages())}
    pages = specification.render(layouts)
    assert [(page, title) for page, title, _ in sections_of(pages) if title not in old] == [
        ("container.md", "struct unused"),
        ("container.md", "Constants unused"),
        ("features.md", "Feature NOVEL"),
        ("kernel-records.md", "Record OF_KERNEL"),
        ("kernel-records.md", "struct novelty"),
        ("kernel-records.md", "Constants novel"),
        ("perf-records.md", "Record OF_PERF"),
    ]
    assert r"[novelty](kernel-records.md#struct-novelty)\[nr]" in pages["features.md"]
    assert "| 0x8000000000000000 | `TOP` |" in pages["kernel-records.md"]
    assert r"a \| b |" in pages["kernel-records.md"]


def test_the_offsets_on_the_pages_find_the_fields_of_a_real_pipe():
    tables = {title: text for _, title, text in sections_of(committed_pages())}
    path = RECORDINGS / "7.3.pipe.data"

    def numbers_in(title, data):
        """The integers that are always there at a fixed offset, read as the page says."""
        numbers = {}
        for offset, kind, name, _, notes in rows_of(tables[title]):
            if not offset.isdigit() or notes.startswith("If "):
                continue
            if nested := re.fullmatch(r"\[(\w+)\]\(\S+\)(| of its own size)", kind):
                numbers |= numbers_in(f"struct {nested[1]}", data[int(offset) :])
            elif re.fullmatch(r"[us]\d+", kind):
                word = data[int(offset) :][: int(kind[1:]) // 8]
                numbers[name] = int.from_bytes(word, "little", signed=kind[0] == "s")
        return numbers

    titles = {
        int(stated[1]): title
        for title, text in tables.items()
        if (stated := re.search(r"Its type is (\d+)\.", text))
    }
    data, compared = path.read_bytes(), set()
    data = data[numbers_in("struct perf_pipe_file_header", data)["size"] :]
    for line in map(json.loads, run(CHECK, "--dump", path, status=0).out.splitlines()[1:]):
        header = numbers_in("struct perf_event_header", data)
        record, data = data[: header["size"]], data[header["size"] :]
        if line["kind"] == "feature":
            continue
        title = titles[header["type"]]
        assert title == f"Record {line.get('name', 'ATTR')}"
        for name, value in numbers_in(title, record).items():
            # A body's `type` or `size` hides the header's, which the dump does not show.
            if name in line and (name not in header or value != header[name]):
                assert int(str(line[name]), 0) == value, (title, name)
                compared.add(name)
    assert data == b""
    assert {"sample_type", "config4", "pid", "pgoff", "prot", "ptid", "feat_id"} <= compared


@pytest.mark.parametrize(
    ("title", "name", "offset", "first"),
    [
        # `time` is there whenever `guest` is.
        ("Record AUXTRACE_ERROR", "guest", "48", "6.0"),
        ("Record AUXTRACE_ERROR", "msg", "…", "4.2"),
        # As old as the value of `type` that selects it.
        ("struct cs_etm_info", "snapshot", "16", "4.9"),
        # The feature is older than the record whose body it shares.
        ("struct build_id_unsized", "build_id", "0", "2.6.33"),
        # First used as the payload of AUXTRACE.
        ("struct opaque", "rest", "0", "4.2"),
        ("Record COMM", "sample_id", "end", "2.6.38"),
        ("Record AUXTRACE", "", "header.size", "4.2"),
    ],
)
def test_offsets_and_dates_that_are_derived(title, name, offset, first):
    pages = specification.render(programs.layouts())
    (text,) = (text for _, found, text in sections_of(pages) if found == title)
    assert [(row[0], row[3]) for row in rows_of(text) if row[2] == name] == [(offset, first)]
