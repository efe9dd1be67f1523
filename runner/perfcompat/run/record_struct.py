"""Turns the struct of a new record, from a perf's debug information, into typed fields.

The generator writes such fields in either byte order. A member gets a type only if perf must swap
it whatever the record holds. The rest, such as a union, a bit-field or the later elements of an
array, stays raw bytes.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from perfcompat import programs
from perfcompat.corpus.text_keys import HEADER_SIZE
from perfcompat.programs import Line, Report

_MEANS_NOTHING = re.compile(r"(^|\.)_*(reserved|pad|padding|unused)[\d_]*$")
_PREFIX = "perf_record_"
# The value of string members. All its bytes differ, so that a wrongly swapped string shows.
_TEXT = "abcdefg"


class _Member(NamedTuple):
    name: str
    # From the end of the header.
    offset: int
    size: int
    is_text: bool = False


def struct_of(name: str, structs: Sequence[Report]) -> Report | None:
    """Finds the struct that is named after the type, or else the only one with a similar name.

    perf has both kinds: struct perf_record_switch serves PERF_RECORD_SWITCH_CPU_WIDE too.
    """
    by_name = {each["name"].removeprefix(_PREFIX): each for each in structs}
    own, others = name.lower(), {other.lower() for other in programs.described("records")}
    alike = [n for n in by_name.keys() - others if own and (own in n or n in own)]
    return by_name.get(own) or (by_name[alike[0]] if len(alike) == 1 else None)


@dataclass
class RecordStruct:
    # The size of a record that holds one element of each flexible array, without the header.
    size: int
    members: list[_Member] = field(default_factory=list)
    # The members whose swapping cannot be judged, each with what it is.
    untested: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, struct: Report) -> Self:
        layout = cls(struct["size"] - HEADER_SIZE)
        layout._add("", -HEADER_SIZE, struct)
        return layout

    def _add(self, name: str, offset: int, part: Report) -> None:
        kind, element = part["kind"], part.get("element", {})
        if _MEANS_NOTHING.search(name) or (offset < 0 and kind == "number"):
            return
        if kind == "struct":
            for member in part["members"]:
                path = ".".join(filter(None, [name, member["name"]]))
                self._add(path, offset + member.get("offset", 0), member)
        elif element.get("kind") == "char":
            size = part["size"] or len(_TEXT) + 1
            self.size = max(self.size, offset + size)
            self.members.append(_Member(name, offset, size, is_text=True))
        elif element:
            # A count may say that the later elements are not in use.
            self.size = max(self.size, offset + element["size"])
            self._add(f"{name}[0]", offset, element)
        elif kind == "number" and part["size"] in (2, 4, 8):
            self.members.append(_Member(name, offset, part["size"]))
        elif part.get("size") != 1:
            self.untested.append(f"the {kind} `{name}`" if name else f"a {kind}")

    def _fields(self, content: bytes, in_place_of_zero: Iterator[int]) -> list[Line]:
        fields: list[Line] = []
        end = 0
        for name, offset, size, is_text in self.members:
            own = content[offset : offset + size]
            if offset < end or len(own) < (1 if is_text else size):
                continue
            fields += [{"type": "bytes", "value": content[end:offset].hex()}] * (offset > end)
            end = offset + len(own)
            if is_text:
                text = _TEXT[: len(own) - 1]
                fields.append({"type": f"char[{len(own)}]", "name": name, "value": text})
                continue
            value = int.from_bytes(own, sys.byteorder)
            if own == own[::-1]:
                value = next(in_place_of_zero, value)
            fields.append({"type": f"u{8 * size}", "name": name, "value": hex(value)})
        return fields + [{"type": "bytes", "value": content[end:].hex()}] * (len(content) > end)

    def attempts(self, written: bytes | None, trailer: bytes) -> Iterator[list[Line]]:
        """The fields of some records to try in turn, since perf may reject a made-up value.

        `written` is the content of a record that the perf wrote. A value such as 0 looks the same
        in both byte orders, so it is replaced: by 1, 2, 3 and so on in the first attempt, and
        always by 1 in the second. The third attempt leaves it as it is.
        """
        aligned_size = -(-self.size // 8) * 8
        content = written if written is not None else bytes(aligned_size) + trailer
        has_room = not self.members or self.members[-1].offset < len(content)
        longer = content if has_room else content.ljust(aligned_size, b"\0")
        yield self._fields(longer, iter(range(1, 256)))
        yield self._fields(longer, iter([1] * len(self.members)))
        yield self._fields(content, iter(()))
