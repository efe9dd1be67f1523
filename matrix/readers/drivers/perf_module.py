"""Prints the samples that perf's Python module hands to a script, in perfcompat's text form."""

import importlib
import json
import sys
from typing import Any

# The module has a value for every field. Each counts only if this bit of sample_type is set.
# id and period are left out, since for a read of counters perf puts each counter's own there.
FIELD_BITS = {"ip": 0, "pid": 1, "tid": 1, "time": 2, "addr": 3, "cpu": 7, "stream_id": 9}
FIELD_BITS |= {"weight": 14, "data_src": 15, "phys_addr": 19}
PERF_SAMPLE_READ = 1 << 4


class Printer:
    def __init__(self) -> None:
        self.last: dict[str, int] = {}

    def print_sample(self, sample: Any) -> None:
        sample_type = sample.evsel.sample_type
        names = [name for name, bit in FIELD_BITS.items() if sample_type >> bit & 1]
        fields = {name: getattr(sample, f"sample_{name}") for name in names}
        # perf calls back for each counter in such a record, and the text form has one line for it.
        if sample_type & PERF_SAMPLE_READ and fields == self.last:
            return
        self.last = fields
        print(json.dumps({"kind": "record", "name": "SAMPLE", **fields}))


def main() -> None:
    perf = importlib.import_module("perf")
    try:
        perf.session(perf.data(sys.argv[1]), sample=Printer().print_sample).process_events()
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
