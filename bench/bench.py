"""Measures the checker beside the newest perf and a bare loop; see docs/performance.md."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from perfcompat import tools
from perfcompat.errors import Trouble
from perfcompat.locations import program
from perfcompat.perf_reader import PerfReader
from perfcompat.readers import released_perfs

Command = Sequence[str | Path]

REAL_BYTES = 200_000_000
# Of 80 bytes each.
GENERATED_SAMPLES = 10 * REAL_BYTES // 80
CHECK, GEN = program("perfcompat-check"), program("perfcompat-gen")


def run(command: Command) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        raise Trouble(f"{command[0]} failed: {done.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def best_times(commands: Sequence[Command], rounds: int) -> list[float]:
    """The commands take turns, and each keeps its best time: a busy machine only ever adds."""
    times = [[run(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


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
    if not plain.exists() or not tools.check(plain)["file"]["samples"]:
        print("perf record is not permitted here, so real recordings are left out.")
        return {}
    seconds = str(round(2.5 * REAL_BYTES / plain.stat().st_size))
    run([*command, "-o", plain, build / "workload", seconds])
    run([*command, "-z", "-o", packed, build / "workload", seconds])
    return {"real": plain, "real, -z": packed}


def generate(work: Path) -> dict[str, Path]:
    files = {"generated": work / "generated.data", "generated, type 83": work / "generated-z.data"}
    for path, kind in zip(files.values(), ("none", "aligned"), strict=True):
        run(
            [
                GEN,
                "--writer",
                "7.3",
                "--samples",
                str(GENERATED_SAMPLES),
                "--compress",
                kind,
                "-o",
                path,
            ]
        )
    return files


def speed(perf: PerfReader, build: Path, files: dict[str, Path]) -> None:
    print(
        f"\n| File | Samples | MB | perf {perf.info.version} | Checker | Faster by | Bare "
        "loop is faster by | All models / one |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, path in files.items():
        samples = tools.check(path)["file"]["samples"]
        if samples != int(subprocess.check_output([build / "floor", path])):
            raise Trouble(f"the checker and the bare loop count differently in {path}")
        commands: list[Command] = [
            [*perf.argv, "report", "--stats", "-i", path],
            [CHECK, "--as", "all", path],
            [CHECK, path],
            [build / "floor", path],
        ]
        stats, every, one, floor = best_times(commands, 12 if name.startswith("real") else 6)
        print(
            f"| {name} | {samples:,} | {path.stat().st_size / 1e6:.0f} | {stats:.3f} s | "
            f"{every:.3f} s | {stats / every:.1f}x | {stats / floor:.1f}x | "
            f"{every / one:.2f} |"
        )


def memory(perf: PerfReader, work: Path, files: dict[str, Path]) -> None:
    print(
        "\n| Peak MiB on | perf report --stats | Checker | convert --for 6.12 |\n|---|---|---|---|"
    )
    for name, path in files.items():
        commands: list[Command] = [
            [*perf.argv, "report", "--stats", "-i", path],
            [CHECK, "--as", "all", path],
            [program("perfcompat"), "convert", path, "--for", "6.12", "-o", work / "converted"],
        ]
        print(
            f"| {name} | " + " | ".join(f"{peak_mib(command):.1f}" for command in commands) + " |"
        )
        (work / "converted").unlink()
    peak = peak_mib(
        [GEN, "--samples", str(GENERATED_SAMPLES), "--compress", "aligned", "-o", os.devnull]
    )
    print(f"\nThe generator, writing the compressed file: {peak:.1f} MiB.")


def growth(work: Path) -> None:
    shapes: dict[str, tuple[int, Callable[[int], str]]] = {
        "samples": (1_000_000, lambda n: f"--samples {n}"),
        "events, with 6 ids and 50 samples each": (
            6_000,
            lambda n: f"--events {n} --samples {50 * n}",
        ),
        "maps, with --symfs": (40_000, lambda n: f"--maps {n} --symfs {work}"),
        "directory files": (1_000, lambda n: f"--mode dir --files {n}"),
        "distinct unknown types": (
            100_000,
            lambda n: f"--unknown 1000,count={n},distinct,at=spread",
        ),
    }
    print(
        "\n| Many | From | Checker | With ten times as many | Re-encoding | With ten times "
        "as many |\n|---|---|---|---|---|---|"
    )
    for number, (name, (size, arguments)) in enumerate(shapes.items()):
        paths = [work / f"growth-{number}-{n}" for n in (size, 10 * size)]
        for path, n in zip(paths, (size, 10 * size), strict=True):
            run([GEN, *arguments(n).split(), "-o", path])
        symfs: Command = ["--symfs", work] if "symfs" in name else []
        small, large = best_times([[CHECK, "--as", "all", *symfs, path] for path in paths], 5)
        few, many = best_times(
            [[GEN, "--from", path, "--for", "5.10", "-o", os.devnull] for path in paths], 3
        )
        print(
            f"| {name} | {size:,} | {small:.3f} s | {large / small:.1f}x | {few:.3f} s | "
            f"{many / few:.1f}x |"
        )


def main(build: Path) -> None:
    perfs = [reader for reader in released_perfs() if isinstance(reader, PerfReader)]
    if not perfs:
        raise Trouble("there is no perf to measure against; run 'perfcompat readers fetch'")
    work = build / "bench"
    work.mkdir(exist_ok=True)
    try:
        files = record(perfs[-1], build, work) | generate(work)
        os.sync()
        speed(perfs[-1], build, files)
        memory(perfs[-1], work, files)
        growth(work)
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute())
    except Trouble as trouble:
        sys.exit(f"bench: {trouble}")
