"""Flattens a feature into names and values that do not depend on the order of perf's lists.

A list of structs becomes one value for each member, such as "CACHE.caches.ways": "8 8 16". In a
list of named things the name is part of the key, as in "PMU_MAPPINGS.pmu_mappings[msr].type", so
that one more of them is an addition and not a difference.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from perfcompat.programs import Line

# The member that names each entry of a list.
NAMED_BY = {
    "pmu_mappings": "name",
    "cpu_pmu_caps": "name",
    "caps": "name",
    "pmu_caps": "pmu_name",
    "hybrid_nodes": "pmu_name",
    "systems": "system",
}
# The members by which a list is sorted, where its order means nothing.
SORTED_BY = {"caches": ("level", "type", "map"), "memory_nodes": ("node",)}
NOT_CONTENT = ("kind", "name", "as_record", "at", "flaw")


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{' '.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return _spelled(list(value.values()))
    return str(value) or '""'


def flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    member = name.rpartition(".")[2]
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flattened(f"{name}.{key}", item)
    elif not isinstance(value, list):
        yield name, str(value)
    elif key := NAMED_BY.get(member, ""):
        for entry in value:
            others = {k: item for k, item in entry.items() if k != key}
            yield from flattened(f"{name}[{entry.get(key)}]", others)
    elif value and isinstance(value[0], dict):
        order = SORTED_BY.get(member, ())
        entries = sorted(value, key=lambda entry: [str(entry.get(k)) for k in order])
        for key in value[0]:
            yield f"{name}.{key}", " ".join(_spelled(entry.get(key)) for entry in entries)
    elif value:
        yield name, " ".join(map(_spelled, value))


def flat_features(features: Mapping[str, Line]) -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, feature in features.items():
        flat.update(flattened(name, {k: v for k, v in feature.items() if k not in NOT_CONTENT}))
    return flat
