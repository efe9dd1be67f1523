"""Makes holes in a sound recording, and holds what the checker then reads against the original."""

import json
import random

from support import CHECK, run, stored_records

PAGE = 4096
HEADER = 8


def with_hole(raw, start, filling):
    return raw[:start] + filling + raw[start + len(filling) :]


def dumped_records(path):
    """The text of each record that the checker takes for sound, by its place."""
    lines = map(json.loads, run(CHECK, "--dump", "--offsets", path).out.splitlines())
    records = [line for line in lines if line["kind"] == "record" and "flaw" not in line]
    return {
        (line["at"], number if "inside" in line else 0): json.dumps(line)
        for number, line in enumerate(records)
    }


def check_holes(sound, damaged, seeds):
    """Each hole is zeros or random bytes, and covers some record's header.

    A hole that touches no header leaves no trace, since records have no checksum.
    """
    raw, original = sound.read_bytes(), dumped_records(sound)
    stored = list(stored_records(raw))
    samples = [(at, at + size) for at, kind, size in stored if kind == 9]
    for seed in range(seeds):
        dice = random.Random(seed)
        header, _ = dice.choice(samples[1:-2])
        start = header - dice.randrange(40)
        end = min(header + HEADER + dice.randrange(dice.choice([100, PAGE])), samples[-2][0])
        if seed % 3 == 2 and samples[0][0] < start // PAGE * PAGE < samples[-2][0] - PAGE:
            start, end = start // PAGE * PAGE, start // PAGE * PAGE + PAGE
        filling = dice.randbytes(end - start) if seed % 3 == 1 else bytes(end - start)
        damaged.write_bytes(with_hole(raw, start, filling))
        kept = dumped_records(damaged)
        assert not kept.items() - original.items(), f"invented, with a hole at {start} to {end}"
        # Random bytes may have begun in the record before them, for all that anyone can tell.
        margin = 0 if start % PAGE == 0 and not any(filling) else HEADER
        outside = {(at, 0) for at, stop in samples if stop + margin <= start or at >= end}
        assert not outside - kept.keys(), f"lost, with a hole at {start} to {end}"
