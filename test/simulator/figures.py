#!/usr/bin/env python3
"""Prints the simulator's figures for 2 to 256 cores. `tools/dev simulate` builds what it needs."""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build"
SIMULATED = BUILD / "test/simulator/timed"
CORES = (2, 4, 8, 16, 32, 64, 128, 256)
SEEDS = (1, 2, 3)

# Each row's label, and its program with the arguments.
ROWS = {
    "Fork and join": "workloads fork",
    "Barrier": "workloads barrier",
    "Barrier on bare threads": "hardware dissemination_barrier 20",
    "Region with a reduction": "workloads reduction",
    "Contended lock, each use": "workloads lock 4",
    "Dynamic loop": "workloads dynamic 2",
    "Guided loop": "workloads guided 2",
    "Tasks from recursion": "workloads recursion 2",
    "Taskloop": "workloads taskloop 2",
    "Tasks from one producer": "workloads one_producer 2",
    "Wavefront": "workloads wavefront 2",
    "Wavefront, built beforehand": "workloads built_wavefront 2",
}

# The same for the comparison with real cores. {} scales the rounds, of which real runs have more.
CHECKS = {
    "A pause": "hardware pause_once {}00",
    "Reading the clock": "hardware read_clock {}00",
    "An atomic addition to a line of one's own": "hardware add_to_own {}00",
    "A yield": "hardware yield {}0",
    "Two turns through a futex": "hardware take_turns_asleep {}",
    "Two turns through a polled line": "hardware take_turns {}00",
    "Region on bare threads": "hardware region {}00",
    "Barrier on bare threads": "hardware dissemination_barrier {}00",
    "Fork and join": "workloads fork {}0",
    "Barrier": "workloads barrier {}0",
    "Region with a reduction": "workloads reduction {}0",
    "Contended lock, each use": "workloads lock {}0",
    "Empty chunk of a dynamic loop": "workloads dynamic {}0 0",
    "Empty task from recursion": "workloads recursion {}0 0",
    "Empty task of a taskloop": "workloads taskloop {}0 0",
    "Task of 1 µs from one producer": "workloads one_producer {} 1000",
    "Task of 1 µs in a wavefront": "workloads wavefront {} 1000",
}


class Result(NamedTuple):
    nanoseconds: float
    efficiency: float | None  # in percent, for a row that has an ideal
    contended: str  # the field that threads waited for longest, and the writers of one such line


def run(folder: Path, command: str, *options: str, **settings: str) -> Result:
    program, *arguments = command.split()
    output = subprocess.check_output(
        [folder / program, *options, *arguments], text=True, env=settings
    )
    time = re.findall(r"([\d.]+) ns", output)[0]
    efficiency = re.search(r"([\d.]+)% of the ideal", output)
    line = re.search(r"\d% +(\d+) +\d+  (?:struct )?(.+?)  ", output)
    return Result(
        float(time),
        float(efficiency[1]) if efficiency else None,
        f"`{line[2]}`, {line[1]}" if line else "",
    )


def time_text(nanoseconds: float) -> str:
    return f"{nanoseconds:.3g} ns" if nanoseconds < 999.5 else f"{nanoseconds / 1000:.3g} µs"


def cell(result: Result) -> str:
    if result.efficiency is None:
        return time_text(result.nanoseconds)
    return f"{result.efficiency:.{0 if result.efficiency >= 1 else 1}f}%"


def table(headings: list[str], rows: list[list[str]]) -> str:
    first, *others = (f"| {' | '.join(row)} |\n" for row in [headings, *rows])
    return first + "|---" * len(headings) + "|\n" + "".join(others)


def median_run(command: str, cores: int) -> Result:
    options = [f"--cores={cores}", "--lines=1"]
    # Unbound, a new thread gets the core of one that has gone to sleep, which scatters the team.
    results = [
        run(SIMULATED, command, *options, f"--seed={seed}", OMP_PROC_BIND="close") for seed in SEEDS
    ]
    return sorted(results, key=lambda result: result.nanoseconds)[len(SEEDS) // 2]


def simulate(pattern: str) -> dict[str, list[Result]]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = {
            label: [pool.submit(median_run, command, cores) for cores in CORES]
            for label, command in ROWS.items()
            if re.search(pattern, command)
        }
    return {label: [future.result() for future in row] for label, row in runs.items()}


def draw(results: dict[str, list[Result]], path: Path) -> None:
    import matplotlib.pyplot as plt  # only publishing needs it

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tomte", "font.size": 9})
    figure, (times, shares) = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
    for label, row in results.items():
        axes = times if row[0].efficiency is None else shares
        values = [r.nanoseconds / 1000 if r.efficiency is None else r.efficiency for r in row]
        axes.plot(CORES, values, marker=".", label=label)
    times.set(ylabel="Microseconds", ylim=(0, None))
    shares.set(ylabel="Percent of the ideal, with pieces of 10 µs", ylim=(0, 102))
    for axes in (times, shares):
        axes.set_xscale("log")
        axes.set_xticks(CORES, map(str, CORES))
        axes.minorticks_off()
        axes.set_xlabel("Simulated cores")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False)
    figure.suptitle("Simulated, not measured")
    figure.savefig(path, metadata={"Date": None})


def compare_with_this_machine() -> str:
    """Builds the same programs without the simulator. The second lowest of nine times counts."""
    lib = BUILD / "lib/tomte"
    flags = ["-O2", "-fopenmp", "-D_GNU_SOURCE=", f"-L{lib}", f"-Wl,-rpath,{lib}"]
    flags += [
        f"-I{folder}" for folder in (HERE / "include", ROOT / "test/support", lib / "include")
    ]
    bound = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "close"}
    with tempfile.TemporaryDirectory() as name:
        real = Path(name)
        for program in ("hardware", "workloads"):
            source = HERE / f"programs/{program}.c"
            subprocess.run(["clang-22", *flags, source, "-o", real / program], check=True)
        rounds = [
            [run(real, command.format(200), **bound).nanoseconds for command in CHECKS.values()]
            for _ in range(9)
        ]
    rows = []
    for (label, command), times in zip(CHECKS.items(), zip(*rounds, strict=True), strict=True):
        measured = sorted(times)[1]
        simulated = run(SIMULATED, command.format(20), "--every-poll", **bound).nanoseconds
        rows.append(
            [label, time_text(measured), time_text(simulated), f"{simulated / measured:.2f}"]
        )
    return table(["On two cores", "Real", "Simulated", "Ratio"], rows)


def replace_table(page: Path, text: str) -> None:
    """The old table is the one with the same first heading."""
    heading = re.escape(text[: text.index("|", 1)])
    changed, count = re.subn(rf"(?m)^{heading}.*\n(\|.*\n)+", lambda _: text, page.read_text())
    if count != 1:
        raise SystemExit(f"{page} has {count} such tables, and should have one")
    page.write_text(changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("regex", nargs="?", default="", help="only the workloads that it matches")
    choice.add_argument(
        "--real", action="store_true", help="compare with two of this machine's CPUs"
    )
    parser.add_argument("--publish", action="store_true", help="put the table and chart in docs/")
    options = parser.parse_args()
    if options.publish and options.regex:
        parser.error("--publish needs all the workloads")

    if options.real:
        page, text = ROOT / "docs/simulator.md", compare_with_this_machine()
    else:
        results = simulate(options.regex)
        if not results:
            parser.error(f"no workload matches {options.regex}")
        headings = ["Simulated cores", *map(str, CORES), "Most waited for at 256, and its writers"]
        rows = [[label, *map(cell, row), row[-1].contended] for label, row in results.items()]
        page, text = ROOT / "docs/performance.md", table(headings, rows)
        if options.publish:
            draw(results, ROOT / "docs/simulator.svg")
    print(text, end="")
    if options.publish:
        replace_table(page, text)


if __name__ == "__main__":
    main()
