"""The keys that each kind of line can have in the text form, taken from the format's description.

A kind of line is named as in a cell's `judged`: a record by its name, a feature as in
HEADER_HOSTNAME, and the others as "attr" and "header". A key inside an object is spelled as in
"sample_id.time".
"""

import functools

from perfcompat import programs
from perfcompat.programs import Report

# The size of struct perf_event_header, which every record begins with.
HEADER_SIZE = 8
PERF_RECORD_USER_TYPE_START = 64
PERF_AUXTRACE_S390_CPUMSF = 5
# The text form leaves out the fields that have these roles, as a rule.
_OMITTED_ROLES = ("count", "own-size", "payload-size", "reserved")
# These say what a line is or how it is stored, and not what it holds.
_OF_ANY_OBJECT = ("padding", "layout", "aligned")
_OF_ANY_LINE = ("kind", "name", "type", "id", "size", "as_record", "file", "inside", "flaw")
_OF_THE_HEADER = (
    *("schema", "files", "attrs_last", "attr_size", "data_offset", "event_types", "long_size"),
    *("header_size", "stale_attr_size", "old_magic"),
)


def layout_named(name: str) -> Report:
    """The layout of a struct, or of the record or feature for a name such as RECORD_MMAP2."""
    kind, _, own_name = name.partition("_")
    structs = programs.described("structs")
    return structs.get(name) or programs.described(f"{kind.lower()}s")[own_name]


def _keys_of(layout: Report, prefix: str = "") -> dict[str, str]:
    keys = {prefix + key: "" for key in _OF_ANY_OBJECT}
    for field in layout["fields"]:
        name = prefix + field["name"]
        if field["layout"] and not field["number"]:
            keys |= _keys_of(
                layout_named(field["layout"]), prefix if field["inline"] else f"{name}."
            )
        elif field["role"] in _OMITTED_ROLES:
            keys.setdefault(name, "")
        else:
            keys[name] = name
            if field["alias"]:
                keys[prefix + field["alias"]] = name
    return keys


def _record_keys(record: Report) -> dict[str, str]:
    keys = {"misc": "misc"} | _keys_of(record)
    is_kernels = record["number"] < PERF_RECORD_USER_TYPE_START
    if record["may_have_trailer"] or (is_kernels and record["name"] != "SAMPLE"):
        keys |= _keys_of(layout_named("sample_id"), "sample_id.")
    if record["payload"]:
        keys |= _keys_of(layout_named(record["payload"]), "payload.")
    return keys


@functools.cache
def _described_keys() -> dict[str, dict[str, str]]:
    described = programs.layouts()
    # The text form shows what these records carry in their place.
    carriers = ("ATTR", "FEATURE", "COMPRESSED", "COMPRESSED2", "TRACING_DATA")
    return {
        "header": {"mode": "mode", "endian": "endian"} | dict.fromkeys(_OF_THE_HEADER, ""),
        "attr": _keys_of(layout_named("perf_event_attr")) | {"ids": "ids"},
        **{r["name"]: _record_keys(r) for r in described["records"] if r["name"] not in carriers},
        **{f"HEADER_{feature['name']}": _keys_of(feature) for feature in described["features"]},
    }


@functools.cache
def all_fields() -> dict[str, frozenset[str]]:
    """For each kind of line, the fields that a reader could be judged on."""
    return {
        label: frozenset(filter(None, keys.values())) for label, keys in _described_keys().items()
    }


@functools.cache
def text_keys() -> dict[str, dict[str, str]]:
    """For each kind of line, the field that each key stands for, or "" if it is not judged."""
    table = {}
    for label, keys in _described_keys().items():
        # Any object can end in bytes that its layout does not cover.
        rests = [key.removesuffix("aligned") + "rest" for key in keys if key.endswith("aligned")]
        table[label] = dict.fromkeys(_OF_ANY_LINE, "") | {key: key for key in rests} | keys
        if "misc" in keys:
            table[label].setdefault("event", "event")
    return table
