"""Writes matrix/baselines/ from the recorded results and the waivers in matrix/waivers/.

To waive a cell of a shipped reader, add a [[waiver]] to matrix/waivers/READER.toml.
"""

import shutil
import sys

from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.results.stored import load_results
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import MATRIX

BASELINES = MATRIX / "baselines"


def main() -> None:
    shutil.rmtree(BASELINES, ignore_errors=True)
    BASELINES.mkdir()
    for name in ("results.json", "optional-results.json"):
        results = load_results(MATRIX / name)
        for reader in results.real_readers:
            baseline = BASELINES / f"{reader.name}.toml"
            waivers = MATRIX / "waivers" / baseline.name
            if waivers.exists():
                shutil.copyfile(waivers, baseline)
            write_baseline(baseline, results, reader.name)


if __name__ == "__main__":
    try:
        main()
    except PerfcompatError as error:
        sys.exit(f"perfcompat: {error}")
