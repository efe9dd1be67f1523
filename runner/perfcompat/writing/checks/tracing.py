"""Checks the tracing data against the files of tracefs that it is a copy of."""

import mmap
import struct
import sys

from perfcompat.comparing.comparer import Hex
from perfcompat.writing.audit import MACHINE, OPTIONS, Audit
from perfcompat.writing.checks.events import asked_events
from perfcompat.writing.machine import read


def tracing_data(audit: Audit) -> None:
    recording, tracefs = audit.recording, audit.run.machine.tracefs
    if not audit.run.kind.has_tracepoints or not tracefs:
        return
    payloads = [record["payload"] for record in recording.named("TRACING_DATA")]
    data = payloads[0] if payloads else recording.features.get("TRACING_DATA")
    if not data:
        audit.fail("TRACING_DATA", OPTIONS, "the formats of the tracepoints", None)
        return
    wanted = {"file_bigendian": int(sys.byteorder == "big"), "page_size": mmap.PAGESIZE}
    audit.fields("TRACING_DATA", MACHINE, wanted | {"long_size": struct.calcsize("l")}, data)
    for name in ("header_page", "header_event"):
        seen = data[name]["text"].strip()
        audit.equal(f"TRACING_DATA.{name}", MACHINE, read(tracefs / "events" / name), seen)
    formats = {
        (system["system"], text.partition("\n")[0].removeprefix("name: ")): text
        for system in data["systems"]
        for text in (file["text"].strip() for file in system["formats"])
    }
    for event, attr in asked_events(audit):
        system, name = event.name.split(":")
        top = tracefs / "events" / system / name
        seen = formats.get((system, name))
        audit.equal("TRACING_DATA.formats", MACHINE, read(top / "format"), seen, event.name)
        audit.equal("attr.config", MACHINE, Hex(read(top / "id")), attr["config"], event.name)


CHECKS = (tracing_data,)
