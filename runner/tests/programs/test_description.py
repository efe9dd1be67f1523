"""The description agrees with Linux's headers, and a half-made change to it does not build."""

import json
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest

from perfcompat.support.locations import ROOT
from support import CHECK, assemble, check, dump, generate, lines_of, named, run, stored_records

LAYOUTS = json.loads(run(CHECK, "--layouts", "--json", status=0).out)
STRUCTS = {layout["name"]: layout for layout in LAYOUTS["structs"]}
STRUCTS |= {f"RECORD_{layout['name']}": layout for layout in LAYOUTS["records"]}
DESCRIPTION = "lib/format/layouts/description"
HISTORY = "lib/format/history/history.def"


def unresolved(layout, known):
    """Yields each name that a field depends on, but that no earlier count or selector has."""
    for field in layout["fields"]:
        yield from (name for name in field["depends_on"] if name not in known)
        if field["type"].startswith("struct "):
            yield from unresolved(STRUCTS[field["layout"]], known)
        elif field["role"] in ("count", "selector"):
            known.add(field["name"])


def test_every_field_depends_only_on_what_comes_before_it():
    for layout in LAYOUTS["records"] + LAYOUTS["features"]:
        assert list(unresolved(layout, set())) == [], layout["name"]


def test_the_table_gives_offset_release_name_and_type():
    table = run(CHECK, "--layouts", status=0).out
    assert re.search(r"\n +128 +6\.3 +config3 +u64; older writers omit this field\n", table)


@pytest.mark.parametrize(
    ("feature", "size"),
    [("mem_topology", 48), ("cpu_domain_info", 20), ("tracing_data", 100), ("event_desc", 60)],
)
def test_the_checker_validates_a_feature_to_its_end(tmp_path, data, feature, size):
    generate(f"--feature {feature}", data)
    lines = lines_of(dump(data))
    named(lines, feature.upper())[0]["size"] = size
    assemble(lines, tmp_path / "cut")
    assert [flaw["cause"] for flaw in check(tmp_path / "cut")["file"]["flaws"]] == ["bad-feature"]


@pytest.mark.parametrize("record", ["event_update:scale,size=24", "schedstat_cpu,size=32"])
def test_the_checker_validates_a_record_to_its_end(data, record):
    generate(f"--record {record}", data)
    assert [flaw["cause"] for flaw in check(data)["file"]["flaws"]] == ["short-record"]


def words_of_the_compiler(name, members):
    """Has the C compiler fill each bit-field of a struct in <linux/perf_event.h> with ones."""
    source = "#include <linux/perf_event.h>\n#include <stdio.h>\nint main(void) {\n"
    for member in members:
        source += f"{{ static struct {name} s; s.{member}--; fwrite(&s, sizeof(s), 1, stdout); }}\n"
    run("cc", "-x", "c", "-o", "witness", "-", input=f"{source}}}".encode(), status=0)
    printed = run("./witness", status=0).stdout
    size = len(printed) // len(members)
    return [printed[start : start + size] for start in range(0, len(printed), size)]


def members_in_the_header(layout):
    header = Path("/usr/include/linux/perf_event.h").read_text()
    fields = [field for field in STRUCTS[layout]["fields"] if field["role"] == "value"]
    return {
        field["name"]: (1 << field["width"]) - 1
        for field in fields
        if re.search(rf"\b{field['name']}\s*:\s*\d", header)
    }


def test_the_attrs_flags_lie_where_the_compiler_puts_them(data):
    members = members_in_the_header("attr_flags")
    assemble([{"kind": "attr", name: ones} for name, ones in members.items()], data, "--mode=pipe")
    stored = data.read_bytes()
    ours = [stored[at + 48 : at + 56] for at, _, _ in stored_records(stored)]
    assert len(members) >= 32
    assert ours == [attr[40:48] for attr in words_of_the_compiler("perf_event_attr", members)]


def test_a_branchs_flags_lie_where_the_compiler_puts_them(data):
    members = members_in_the_header("branch_flags")
    entries = [{name: ones} for name, ones in members.items()]
    assemble([{"kind": "record", "name": "SAMPLE", "branch_stack": {"entries": entries}}], data)
    assert len(members) >= 6
    assert b"".join(words_of_the_compiler("perf_branch_entry", members)) in data.read_bytes()


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


@pytest.fixture
def tree(tmp_path):
    """A copy of what the C programs are built from, as the current directory."""
    for name in ("lib", "generator", "checker", "tools/package"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Makefile", tmp_path)


def make(*targets, status):
    # The suite itself may run under make, whose variables would otherwise reach this one.
    clean = ("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL")
    return run(*clean, "make", "CFLAGS=-O0", "BUILD=build", *targets, status=status)


NEW_BIT = (
    f"{DESCRIPTION}/constants.def",
    ")\n\nCONSTANTS(read_format",
    "\tSAMPLE_TYPE_BIT(NEW, 25,)\n",
)
NEW_FIELD = (f"{DESCRIPTION}/sample.def", "\tSTRUCT(aux,", "\tU64(new, IF_SAMPLE(NEW))\n")
NEW_BIT_ROW = (
    HISTORY,
    "ATTR_BITS(READ_LOST,",
    'ATTR_BITS(NEW, "new", KIND_SAMPLE_TYPE, BIT(25), "7.4", PULL, "")\n',
)
HALF_MADE = {
    "record without a row": (
        [(f"{DESCRIPTION}/user_records.def", "RECORD(ATTR,", "RECORD(NEW, 90, (PLAIN_RECORD),)\n")],
        "ROW_RECORD_NEW",
    ),
    "record without a layout": (
        [(HISTORY, "RECORD(ATTR,", 'RECORD(NEW, "new", "7.4", PULL, "")\n')],
        "RECORD_NEW",
    ),
    "feature without a row": (
        [(f"{DESCRIPTION}/features.def", "FEATURE(ARCH,", "FEATURE(NEW, 40,)\n")],
        "ROW_FEATURE_NEW",
    ),
    "feature without a layout": (
        [(HISTORY, "FEATURE(ARCH,", 'FEATURE(NEW, "new", "7.4", PULL, "")\n')],
        "FEATURE_NEW",
    ),
    "sample bit without a field": ([NEW_BIT, NEW_BIT_ROW], "needs exactly one field"),
    "sample field without a bit": ([NEW_FIELD], "FIELD_NEW"),
    "sample field without a row": ([NEW_BIT, NEW_FIELD], "a row in history.def"),
    "sample field that is never generated": ([NEW_BIT, NEW_FIELD, NEW_BIT_ROW], "not handled in"),
    "attr field without a row": (
        [(f"{DESCRIPTION}/attr.def", "\tX64(sample_simd_vec_reg_user", "\tX64(new)\n")],
        "each size of the attr needs",
    ),
    "flag that takes no reserved bit": (
        [(f"{DESCRIPTION}/attr.def", "\tBITS(__reserved_1", "\tBITS(new, 1)\n")],
        "must fill their word",
    ),
    "field that Linux's header lacks": (
        [(f"{DESCRIPTION}/attr.def", "\tX64(config)", "\tX64(new)\n")],
        "differs from",
    ),
}


@pytest.mark.usefixtures("tree")
@pytest.mark.parametrize("name", HALF_MADE)
def test_a_half_made_change_does_not_compile(name):
    insertions, complaint = HALF_MADE[name]
    for path, before, text in insertions:
        edit(path, before, text + before)
    sources = (
        "layouts/layout",
        "layouts/completeness",
        "layouts/kernel_witness",
        "history/history",
    )
    objects = [f"build/objects/lib/format/{source}.o" for source in sources]
    assert (
        complaint
        in make("-k", *objects, "build/objects/generator/synthetic/sample.o", status=2).err
    )


@pytest.mark.usefixtures("tree")
def test_the_manuals_steps_add_a_record_type_and_a_feature():
    manual = (ROOT / "docs/hacking.md").read_text().partition("## Add a record type")[2]
    steps = iter(re.findall(r"```(?:c|toml)\n(.*?)```", manual, re.DOTALL))
    cases = 'title = "New"\n'
    for layouts, end in (("user_records.def", "#undef RECORD"), ("features.def", "#undef FEATURE")):
        append(f"{DESCRIPTION}/{layouts}", next(steps))
        edit(HISTORY, end, next(steps) + end)
        cases += next(steps)
    make("-j2", "build/perfcompat-gen", "build/perfcompat-check", status=0)
    Path("cases.toml").write_text(cases)
    Path("runner").symlink_to(ROOT / "runner")
    make("build/perfcompat", f"PYTHON={sys.executable}", status=0)
    run("build/perfcompat", "corpus", "--cases", "cases.toml", "out", status=0)

    stored = Path("out/record-power.data").read_bytes()
    (offset,) = (at for at, kind, _ in stored_records(stored) if kind == 87)
    assert stored[offset + 8 : offset + 32] == struct.pack("<IIQQ", 1, 2, 5000, 70)
    text = run("build/perfcompat-check", "--dump", "out/record-power.data", status=0).out
    assert named(lines_of(text), "POWER")[0]["microjoules"] == [5000, 70]
    models = ("--as=7.3", "--as=7.4", "--json", "out/record-power.data")
    verdicts = json.loads(run("build/perfcompat-check", *models).out)["readers"]
    assert [verdict["notice"] for verdict in verdicts] == ["update", "none"]

    assert re.search(
        rb"\x02\0\0\0.{4}front\0+.{4}rear\0", Path("out/feature-fans.data").read_bytes()
    )

    # The generator has a specimen of both, though its catalogue names neither.
    listed = run("build/perfcompat-gen", "--list", status=0).out.splitlines()
    assert {"--record power", "--feature fans"} <= set(listed)
    run("build/perfcompat-gen", "--record=power", "--feature=fans", "-o", "blank", status=0)
    lines = lines_of(run("build/perfcompat-check", "--dump", "blank", status=0).out)
    assert (named(lines, "POWER")[0]["microjoules"], named(lines, "FANS")[0]["names"]) == ([], [])
