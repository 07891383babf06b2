#!/usr/bin/env python3
"""Times real programs, unedited, on Tomte and on the runtime that each was installed with.

The status is 1 if one takes over 1.05 times as long on Tomte, or if the crowded runs are not
twice as fast by geometric mean.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import building
from speedups import Runs, Table

MOST_TIME, CROWDED_SPEEDUP = 1.05, 2
# Makes a program start as those in applications/jobs.py do.
ON_SIGNAL = ["sh", "-c", 'echo && read -r _ && exec "$@" >&2', "sh"]


@dataclass(frozen=True)
class Load:
    name: str
    jobs: int = 1
    threads_per_cpu: int = 1


IDLE = Load("idle")
LOADS = IDLE, Load("two_jobs", jobs=2), Load("four_threads_a_cpu", threads_per_cpu=4)


def commands(folder: Path, threads: int) -> dict[str, list[str]]:
    """Each prints a line when it is ready, and starts when it has read one."""
    llama = [f"{folder}/llama/bin/llama-bench", "-m", f"{folder}/model.gguf", "-t", str(threads)]
    gromacs = [f"{folder}/gromacs/bin/gmx", "mdrun", "-s", f"{folder}/water/run.tpr"]
    python = [f"{folder}/python/bin/python", str(building.HERE / "applications/jobs.py")]
    return {
        "llama.cpp": [*ON_SIGNAL, *llama, "-p", "0", "-n", "48", "-r", "1"],
        **{name: [*python, name] for name in ("lightgbm", "pytorch", "scipy")},
        "gromacs": [*ON_SIGNAL, *gromacs, "-ntmpi", "1", "-ntomp", str(threads)],
    }


@dataclass
class Case(Runs):
    program: str
    load: Load
    folder: Path

    def run(self, launcher: list[str], timeout: float) -> tuple[float, str]:
        """The seconds until the last job has ended or is stopped, and the jobs' messages."""
        threads = self.load.threads_per_cpu * len(os.sched_getaffinity(0))
        command = [*launcher, *commands(self.folder, threads)[self.program]]
        # MKL would otherwise keep to a thread for each core.
        settings = {"OMP_NUM_THREADS": str(threads), "MKL_DYNAMIC": "false"}
        with contextlib.ExitStack() as stack:
            log = stack.enter_context(tempfile.TemporaryFile("w+"))
            jobs = [
                subprocess.Popen(
                    command,
                    env=os.environ | settings | {"OMP_DISPLAY_ENV": "verbose"},
                    cwd=stack.enter_context(tempfile.TemporaryDirectory()),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                )
                for _ in range(self.load.jobs)
            ]
            seconds = time_together(jobs, timeout)
            log.seek(0)
            messages = log.read()
        if seconds < timeout and any(job.returncode for job in jobs):
            sys.exit(f"{self.name} failed: {' '.join(command)}\n{messages[-2000:]}")
        return seconds, messages

    def measure(self, tomte: Path, timeout: float) -> None:
        for launcher, times in ([str(tomte), "run"], self.ours), ([], self.theirs):
            seconds, messages = self.run(launcher, timeout)
            if ("TOMTE_VERSION" in messages) != bool(launcher):
                sys.exit(f"{self.name} ran on the wrong runtime")
            times.append(seconds)


def time_together(jobs: list[subprocess.Popen[bytes]], timeout: float) -> float:
    def stop() -> None:
        for job in jobs:
            job.kill()

    for job in jobs:
        assert job.stdout
        job.stdout.readline()
    start = time.perf_counter()
    timer = threading.Timer(timeout, stop)
    timer.start()
    for job in jobs:
        assert job.stdin
        with contextlib.suppress(BrokenPipeError):  # its status will tell
            job.stdin.write(b"\n")
    for job in jobs:
        job.wait()
    timer.cancel()
    return min(time.perf_counter() - start, timeout)


def report(cases: list[Case], timeout: float) -> bool:
    """Prints the table, and returns whether every goal is met."""
    table = Table("Own runtime", timeout)
    for case in cases:
        table.add(case, case.speedup >= 1 / MOST_TIME)
    table.add_mean("crowded runs", [case for case in cases if case.load != IDLE], CROWDED_SPEEDUP)
    return table.show()


def parse_arguments() -> argparse.Namespace:
    parser = building.parser(__doc__, filter_of="the runs, such as 'gromacs/idle'")
    add = parser.add_argument
    add("--list", action="store_true", help="list the runs")
    add("--rounds", type=building.count, default=5, help="default 5")
    add("--timeout", type=float, default=10, help="seconds after which a run is stopped")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    folder = options.peers / "applications"
    cases = [
        Case(f"{program}/{load.name}", program, load, folder)
        for program in commands(folder, 1)
        for load in LOADS
    ]
    cases = [case for case in cases if options.filter.search(case.name)]
    if not cases:
        sys.exit(f"no run matches '{options.filter.pattern}'; see --list")
    if options.list:
        print(*(case.name for case in cases), sep="\n")
        return 0
    for program in dict.fromkeys(case.program for case in cases):
        building.make(options, [program])
    for number in range(1, options.rounds + 1):
        print(f"Round {number} of {options.rounds}", file=sys.stderr)
        for case in cases:
            case.measure(options.build / "bin/tomte", options.timeout)
    return not report(cases, options.timeout)


if __name__ == "__main__":
    sys.exit(main())
