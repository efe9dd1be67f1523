"""The parser that docs/parsers.md calls mytool. Like most first attempts, it reads plain files."""

import json
import struct
import sys
from pathlib import Path

PERF_RECORD_SAMPLE = 9
PERF_RECORD_HEADER_MAX = 87
PERF_SAMPLE_IDENTIFIER = 1 << 16


def samples_of(data):
    if data[:16] != b"PERFILE2" + struct.pack("<Q", 104):
        sys.exit("mytool: not a perf.data file")
    attrs, _, offset, size = struct.unpack_from("<4Q", data, 24)
    (sample_type,) = struct.unpack_from("<Q", data, attrs + 24)
    end = offset + size
    while offset < end:
        kind, _, length = struct.unpack_from("<IHH", data, offset)
        if length < 8:
            sys.exit("mytool: a record is too short")
        if kind == PERF_RECORD_SAMPLE:
            start = offset + (16 if sample_type & PERF_SAMPLE_IDENTIFIER else 8)
            yield struct.unpack_from("<QIIQ", data, start)
        elif kind >= PERF_RECORD_HEADER_MAX:
            print(f"mytool: skipped type {kind}; please update mytool", file=sys.stderr)
        offset += length


try:
    for ip, _, tid, time in samples_of(Path(sys.argv[-1]).read_bytes()):
        if "--json" in sys.argv:
            print(
                json.dumps({"kind": "record", "name": "SAMPLE", "ip": ip, "tid": tid, "time": time})
            )
        else:
            print(f"sample tid={tid} time={time} ip={ip:#x}")
except (OSError, struct.error) as error:
    sys.exit(f"mytool: {error}")
