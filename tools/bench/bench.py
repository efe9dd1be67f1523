"""Measures the checker beside the newest perf and a bare loop; see docs/measurements.md.

The aims are:

- the checker: 4 times as fast as perf report --stats, or 3 times on compressed data and on many
  short processes; all models at most 1.10 times as slow as one; 16 MiB plus the zstd window;
- the dump: 4 times as fast as perf script, in 16 MiB;
- checking perf's output on a large recording: at most 4 times perf's own time, in 100 MiB;
- reduce: a minute and 100 MiB for a file of 200 MB.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import reducing
import streaming

from perfcompat import programs
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.registry import released_perfs
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import program

Command = Sequence[str | Path]

REAL_BYTES = 200_000_000
SAMPLE_BYTES = 80
DUMPED_SAMPLES = 2_500_000
ASSEMBLED_SAMPLES = 1_000_000
PROCESSES = 12_000
LARGE = ("--writer", "7.3", "--samples", str(10 * REAL_BYTES // SAMPLE_BYTES))
SIDE_BAND = f"{PROCESSES:,} short processes"
CHECK, GEN = program("perfcompat-check"), program("perfcompat-gen")


def run(command: Command) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        raise PerfcompatError(f"{command[0]} failed: {done.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def best_times(commands: Sequence[Command], rounds: int) -> list[float]:
    """The commands take turns, and each keeps its best time: a busy machine only ever adds."""
    times = [[run(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def median_ratio(first: Command, second: Command, pairs: int) -> float:
    """Compares neighbouring runs, for two commands that differ by less than the machine drifts."""
    return statistics.median(run(first) / run(second) for _ in range(pairs))


def peak_mib(command: Command) -> float:
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=False,
    )
    return int(done.stderr.split()[-1]) / 1024


def record(perf: PerfReader, build: Path, work: Path) -> dict[str, Path]:
    command = [*perf.argv, "record", "-q", "-N", "-g", "-e", "cpu-clock", "-c", "20000"]
    plain, packed = work / "real.data", work / "real-z.data"
    run([*command, "-o", plain, build / "workload", "3"])
    if not plain.exists() or not programs.check(plain)["file"]["samples"]:
        print("perf record is not permitted here, so real recordings are left out.")
        return {}
    seconds = str(round(2.5 * REAL_BYTES / plain.stat().st_size))
    run([*command, "-o", plain, build / "workload", seconds])
    run([*command, "-z", "-o", packed, build / "workload", seconds])
    processes = work / "processes.data"
    loop = f"for i in $(seq {PROCESSES}); do /bin/true; done"
    run(
        [
            *perf.argv,
            "record",
            "-q",
            "-N",
            "-e",
            "cpu-clock",
            "-F",
            "99",
            "-o",
            processes,
            "sh",
            "-c",
            loop,
        ]
    )
    return {"real": plain, "real, -z": packed, SIDE_BAND: processes}


def generate(work: Path) -> dict[str, Path]:
    files = {"generated": work / "generated.data", "generated, type 83": work / "generated-z.data"}
    for path, kind in zip(files.values(), ("none", "aligned"), strict=True):
        run([GEN, *LARGE, "--compress", kind, "-o", path])
    return files


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def speed(perf: PerfReader, build: Path, files: dict[str, Path]) -> None:
    ratios = ("Faster by", "Bare loop is faster by", "All models / one")
    heading("File", "Samples", "MB", f"perf {perf.info.version}", "Checker", *ratios)
    for name, path in files.items():
        report: Command = [*perf.argv, "report", "--stats", "-i", path]
        check_all: Command = [CHECK, "--as", "all", path]
        bare_loop: Command = [build / "floor", path]
        samples = programs.check(path)["file"]["samples"]
        if samples != int(subprocess.check_output(bare_loop)):
            raise PerfcompatError(f"the checker and the bare loop count differently in {path}")
        rounds = 5 if name.startswith("generated") else 12
        stats, every, floor = best_times([report, check_all, bare_loop], rounds)
        row(
            name,
            f"{samples:,}",
            f"{path.stat().st_size / 1e6:.0f}",
            f"{stats:.3f} s",
            f"{every:.3f} s",
            f"{stats / every:.1f}x",
            f"{stats / floor:.1f}x",
            f"{median_ratio(check_all, [CHECK, path], 4 * rounds):.2f}",
        )


def dump_speed(perf: PerfReader, work: Path, files: dict[str, Path]) -> None:
    """The large generated files would take perf script too long, so a smaller one stands in."""
    small = work / "small.data"
    run([GEN, "--writer", "7.3", "--samples", str(DUMPED_SAMPLES), "-o", small])
    real = {name: path for name, path in files.items() if name.startswith("real")}
    heading("File", "Samples", "perf script", "Dump", "Faster by", "Dump's peak MiB")
    for name, path in (real | {"generated": small}).items():
        dump: Command = [CHECK, "--dump", path]
        script, dumped = best_times([[*perf.argv, "script", "-i", path], dump], 3)
        row(
            name,
            f"{programs.check(path)['file']['samples']:,}",
            f"{script:.2f} s",
            f"{dumped:.2f} s",
            f"{script / dumped:.1f}x",
            f"{peak_mib(dump):.1f}",
        )


def assembler_speed(work: Path) -> None:
    path, text = work / "assembled.data", work / "assembled.jsonl"
    run([GEN, "--writer", "7.3", "--samples", str(ASSEMBLED_SAMPLES), "-o", path])
    programs.dump_to(path, text)
    assemble: Command = [GEN, "--assemble", text, "-o", path]
    heading("Samples", "MB of text", "Assembler", "Peak MiB")
    row(
        f"{ASSEMBLED_SAMPLES:,}",
        f"{text.stat().st_size / 1e6:.0f}",
        f"{best_times([assemble], 5)[0]:.2f} s",
        f"{peak_mib(assemble):.1f}",
    )
    text.unlink()


def memory(perf: PerfReader, work: Path, files: dict[str, Path]) -> None:
    heading("Peak MiB on", "perf report --stats", "Checker", "convert --for 6.12")
    for name, path in files.items():
        commands: list[Command] = [
            [*perf.argv, "report", "--stats", "-i", path],
            [CHECK, "--as", "all", path],
            [program("perfcompat"), "convert", path, "--for", "6.12", "-o", work / "converted"],
        ]
        row(name, *(f"{peak_mib(command):.1f}" for command in commands))
        (work / "converted").unlink()
    peak = peak_mib([GEN, *LARGE, "--compress", "aligned", "-o", os.devnull])
    print(f"\nThe generator, writing the compressed file: {peak:.1f} MiB.")


def growth(work: Path) -> None:
    shapes: dict[str, tuple[int, Callable[[int], str]]] = {
        "samples": (1_000_000, lambda n: f"--samples {n}"),
        "events, of 6 ids and 50 samples": (6_000, lambda n: f"--events {n} --samples {50 * n}"),
        "maps, with --symfs": (40_000, lambda n: f"--maps {n}"),
        "directory files": (1_000, lambda n: f"--mode dir --files {n}"),
        "unknown types": (100_000, lambda n: f"--unknown 1000,count={n},distinct,at=spread"),
    }
    heading("Many", "From", "Checker", "Ten times as many", "Re-encoding", "Ten times as many")
    for number, (name, (size, arguments)) in enumerate(shapes.items()):
        symfs: Command = ["--symfs", work] if "symfs" in name else []
        paths = [work / f"growth-{number}-{n}" for n in (size, 10 * size)]
        for path, n in zip(paths, (size, 10 * size), strict=True):
            run([GEN, *arguments(n).split(), *symfs, "-o", path])
        cells = []
        for command in (
            [CHECK, "--as", "all", *symfs],
            [GEN, "--for", "5.10", "-o", os.devnull, "--from"],
        ):
            few, many = best_times([[*command, path] for path in paths], 5)
            cells += [f"{few:.3f} s", f"{many / few:.1f}x"]
        row(name, f"{size:,}", *cells)


def main(build: Path) -> None:
    perfs = [reader for reader in released_perfs() if isinstance(reader, PerfReader)]
    if not perfs:
        raise PerfcompatError("there is no perf to measure against; run 'perfcompat readers fetch'")
    work = build / "bench"
    work.mkdir(exist_ok=True)
    try:
        files = record(perfs[-1], build, work) | generate(work)
        os.sync()
        speed(perfs[-1], build, files)
        dump_speed(perfs[-1], work, files)
        assembler_speed(work)
        memory(perfs[-1], work, files)
        growth(work)
        for table in (streaming, reducing):
            heading(*table.TITLES)
            for cells in table.rows(perfs[-1], work):
                row(*cells)
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute())
    except PerfcompatError as error:
        sys.exit(f"bench: {error}")
