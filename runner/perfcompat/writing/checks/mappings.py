"""Checks the mappings of the workload and of the kernel, and their build ids."""

import mmap

from perfcompat.comparing.comparer import Hex
from perfcompat.programs import Line
from perfcompat.truth.lines import cpumode, has_misc, misc
from perfcompat.writing.audit import MACHINE, OPTIONS, WORKLOAD, Audit
from perfcompat.writing.checks.tasks import described_tasks
from perfcompat.writing.workload import WorkloadMapping

KERNEL = "[kernel.kallsyms]"
HOST = -1
# These can grow between the time that perf reads them and the time that the workload does.
GROWING = ("[heap]", "[stack]")


def _check_build_id(audit: Audit, name: str, witness: str, wanted: str, record: Line) -> None:
    """The field has room for 20 bytes. Before perf wrote the size, it padded with zeros."""
    of, wanted = record["filename"], wanted[:40]
    if "build_id_size" in record:
        audit.equal(f"{name}.build_id_size", witness, len(wanted) // 2, record["build_id_size"], of)
    seen = record.get("build_id", "")
    if seen.ljust(40, "0") != wanted.ljust(40, "0"):
        audit.fail(f"{name}.build_id", witness, wanted, seen or None, of)


def _asks_for_build_ids(audit: Audit) -> bool:
    """If perf asks the kernel for them, its own MMAP2 records have to have them too."""
    return any(attr["build_id"] for attr in audit.recording.attrs)


def _with_build_id_bit(bits: int, record: Line) -> Hex:
    """Whether a mapping carries a build id is the writer's choice."""
    return Hex(bits | record["misc"] & misc("MMAP_BUILD_ID"))


def _check_mapping(audit: Audit, mapping: WorkloadMapping, record: Line) -> None:
    filename = mapping.filename or "//anon"
    of = f"{filename.rpartition('/')[2]} at {mapping.start:#x}"
    has_build_id = has_misc(record, "MMAP_BUILD_ID")
    wanted: dict[str, object] = {
        "tid": mapping.pid,
        "len": Hex(mapping.end - mapping.start),
        "pgoff": Hex(mapping.pgoff),
        "prot": Hex(mapping.prot),
        "flags": Hex(mapping.flags),
        "filename": filename,
    }
    if not has_build_id:
        wanted |= {"maj": mapping.maj, "min": mapping.min, "ino": mapping.ino}
    audit.fields("MMAP2", WORKLOAD, wanted, record, of)
    bits = misc("USER") if mapping.prot & mmap.PROT_EXEC else misc("USER", "MMAP_DATA")
    audit.fields("MMAP2", WORKLOAD, {"misc": _with_build_id_bit(bits, record)}, record, of)
    build_id = audit.run.workload.build_ids.get(mapping.filename, "")
    if has_build_id and "--no-buildid-mmap" in audit.run.kind.options:
        audit.fail("MMAP2.misc", OPTIONS, "no MMAP_BUILD_ID", record["misc"], of)
    elif has_build_id and (build_id or not mapping.filename):
        _check_build_id(audit, "MMAP2", WORKLOAD, build_id, record)
    elif _asks_for_build_ids(audit) and build_id and filename.startswith("/"):
        audit.fail("MMAP2.build_id", WORKLOAD, build_id, None, of)


def synthesized_mappings(audit: Audit) -> None:
    run = audit.run
    shown = mmap.PROT_EXEC | (mmap.PROT_READ if "-d" in run.kind.options else 0)
    if run.kind.value_of("--synth") == "task":
        shown = 0
    for pid in {task.pid for task in described_tasks(run)}:
        records = [r for r in audit.recording.synthesized("MMAP2") if r["pid"] == pid]
        seen = {r["start"]: r for r in records if r["filename"] not in GROWING}
        for mapping in run.workload.mappings:
            if mapping.pid != pid or not mapping.prot & shown or mapping.filename in GROWING:
                continue
            if record := seen.pop(mapping.start, None):
                _check_mapping(audit, mapping, record)
            else:
                wanted = f"a record with pid {pid} and start {mapping.start:#x}"
                audit.fail("MMAP2.pid or start", WORKLOAD, wanted, None, mapping.filename)
        for record in seen.values():
            audit.fail("MMAP2.start", WORKLOAD, None, record["start"], record["filename"])


def followed_mappings(audit: Audit) -> None:
    """The kernel reports a command's mappings, provided that perf asks it to and keeps it all."""
    run, recording = audit.run, audit.recording
    if run.kind.target != "command" or recording.has_lost_records:
        return
    spans = [(r["start"], r["len"]) for r in recording.from_kernel("MMAP2")]
    for mapping in run.workload.mappings:
        is_code = mapping.ino and mapping.prot & mmap.PROT_EXEC
        if is_code and not any(0 <= mapping.start - start < size for start, size in spans):
            audit.fail("the kernel's MMAP2", WORKLOAD, Hex(mapping.start), None, mapping.filename)


def kernel_map(audit: Audit) -> None:
    recording, machine = audit.recording, audit.run.machine
    symbols = machine.kernel_symbols
    if "_etext" not in symbols:
        return
    records = [r for r in recording.named("MMAP", "MMAP2") if r["filename"].startswith(KERNEL)]
    if not records and not all(attr["exclude_kernel"] for attr in recording.attrs):
        audit.fail("the map of the kernel", MACHINE, f"a mapping of {KERNEL}", None)
    for record in records:
        name = f"kernel {record['name']}"
        # The name ends with a symbol, and pgoff says where that was, which undoes KASLR.
        symbol = record["filename"].removeprefix(KERNEL)
        if symbol not in ("_text", "_stext"):
            audit.fail(f"{name}.filename", MACHINE, f"{KERNEL}_text", record["filename"])
            continue
        address = Hex(symbols[symbol])
        wanted = {"pid": HOST, "start": address, "pgoff": address}
        wanted["misc"] = _with_build_id_bit(misc("KERNEL"), record)
        audit.fields(name, MACHINE, wanted, record)
        bounds = symbols["_etext"] - symbols[symbol], (1 << 64) - symbols[symbol]
        audit.within(f"{name}.len", MACHINE, bounds, record["len"])
        if machine.kernel_build_id and (
            has_misc(record, "MMAP_BUILD_ID") or _asks_for_build_ids(audit)
        ):
            _check_build_id(audit, name, MACHINE, machine.kernel_build_id, record)


def build_id_table(audit: Audit) -> None:
    run = audit.run
    entries = audit.recording.features.get("BUILD_ID", {}).get("build_ids", [])
    for entry in entries:
        filename = entry["filename"]
        if filename == KERNEL and run.machine.kernel_build_id:
            witness, build_id, mode = MACHINE, run.machine.kernel_build_id, misc("KERNEL")
        elif filename in run.workload.build_ids:
            witness, build_id, mode = WORKLOAD, run.workload.build_ids[filename], misc("USER")
        else:
            continue
        _check_build_id(audit, "BUILD_ID", witness, build_id, entry)
        audit.equal("BUILD_ID.misc", witness, mode, cpumode(entry), f"cpumode of {filename}")
        audit.equal("BUILD_ID.pid", witness, HOST, entry["pid"], filename)
    if "--buildid-all" in run.kind.options:
        listed = {entry["filename"] for entry in entries}
        for filename in sorted(run.workload.build_ids.keys() - listed):
            audit.fail("BUILD_ID.filename", WORKLOAD, filename, None)
        if run.machine.kernel_build_id and run.machine.kernel_symbols and KERNEL not in listed:
            audit.fail("BUILD_ID.filename", MACHINE, KERNEL, None)


def sampled_files(audit: Audit) -> None:
    """A file that has a sample must have its build id in an MMAP2 record or in BUILD_ID."""
    run, recording = audit.run, audit.recording
    # perf does not go back over a pipe, or over what it has compressed, to collect them.
    if run.kind.mode == "pipe" or "COMPRESSED" in recording.features:
        return
    entries = recording.features.get("BUILD_ID", {}).get("build_ids", [])
    known = {r["filename"] for r in (*entries, *recording.named("MMAP2")) if "build_id" in r}
    main = run.workload.main.pid
    ips = {sample["ip"] for sample in recording.named("SAMPLE") if sample["pid"] == main}
    # Whether a sample falls in a library is a matter of chance, so only the program counts.
    program = run.workload.program
    for mapping in run.workload.mappings:
        is_hit = mapping.filename == program and any(mapping.start <= i < mapping.end for i in ips)
        if is_hit and program not in known:
            wanted = run.workload.build_ids[program]
            audit.fail("the program's build id", WORKLOAD, wanted, None, "in MMAP2 or BUILD_ID")


CHECKS = (synthesized_mappings, followed_mappings, build_id_table, sampled_files)
