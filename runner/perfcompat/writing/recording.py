"""A recording's dump, sorted so that the checks can look things up."""

from collections.abc import Iterable

from perfcompat.programs import Line
from perfcompat.truth.lines import attrs, comparable


def is_synthesized(record: Line) -> bool:
    """perf leaves the time zero in the kernel-type records that it synthesizes."""
    return record["name"] != "SAMPLE" and not (record.get("sample_id") or {}).get("time")


class Recording:
    def __init__(self, dumped: Iterable[Line]) -> None:
        self.lines = lines = comparable(dumped)
        self.header: Line = next((line for line in lines if line["kind"] == "header"), {})
        self.attrs = attrs(lines)
        self.features = {line["name"]: line for line in lines if line["kind"] == "feature"}
        # In file order.
        self.records = [line for line in lines if line["kind"] == "record"]

    def named(self, *names: str) -> list[Line]:
        return [record for record in self.records if record["name"] in names]

    def synthesized(self, *names: str) -> list[Line]:
        return [record for record in self.named(*names) if is_synthesized(record)]

    def from_kernel(self, *names: str) -> list[Line]:
        return [record for record in self.named(*names) if not is_synthesized(record)]

    @property
    def has_lost_records(self) -> bool:
        return bool(self.named("LOST", "LOST_SAMPLES"))
