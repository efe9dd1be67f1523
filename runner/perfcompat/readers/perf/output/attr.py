"""A perf_event_attr, as perf_event_attr__fprintf() prints it for `perf evlist` and the header."""

import re

from perfcompat.comparing.comparer import Hex
from perfcompat.programs import Line
from perfcompat.truth.lines import constants
from perfcompat.truth.releases import attr_fields

MASKS = ("sample_type", "read_format", "branch_sample_type")
# A field that is zero is not printed. These are not printed whatever their value, so that their
# absence says nothing.
NEVER_PRINTED = re.compile(r"config[34]|sample_simd_|__reserved|flags$")
_PAIR = re.compile(r"(\{[^}]*\}|\w+)(?::| =) ([^,]*)")


def _mask(name: str, text: str) -> int | str:
    bits = constants(name)
    names = [each for each in text.split("|") if each]
    return sum(bits[each] for each in names) if set(names) <= set(bits) else text


def attr_as_shown(attr: Line) -> Line:
    """__p_sample_type() has no name for PERF_SAMPLE_TRANSACTION, and leaves the bit out."""
    return attr | {
        "sample_type": Hex(attr["sample_type"] & ~constants("sample_type")["TRANSACTION"])
    }


def parse_attr(text: str, release: str) -> Line:
    attr: Line = {name: 0 for name in attr_fields(release) if not NEVER_PRINTED.match(name)}
    for key, value in _PAIR.findall(text):
        # perf prints a union by all its names, as in { bp_addr, config1 }.
        name = next((each for each in re.findall(r"\w+", key) if each in attr), key)
        if name in MASKS:
            attr[name] = _mask(name, value.strip())
        elif name.upper() in constants("aux_action"):
            attr["aux_action"] = attr.get("aux_action", 0) | constants("aux_action")[name.upper()]
        elif number := re.match(r"0x[0-9a-f]+|-?\d+", value):
            attr[name] = int(number[0], 0)
    return attr_as_shown(attr) if isinstance(attr["sample_type"], int) else attr
