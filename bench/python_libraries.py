#!/usr/bin/env python3
"""Times PyPI's numeric libraries with and without tomte_openmp, under their default settings.

The status is 1 if a library alone takes over 1.03 times as long, the mixed runs are not twice as
fast by geometric mean, a forked pool hangs, or the import takes 10 ms.
"""

import argparse
import contextlib
import math
import os
import select
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import building
from speedups import Runs, Table

MOST_TIME_ALONE, MIXED_SPEEDUP, MOST_IMPORT_SECONDS = 1.03, 2, 0.010
# The other contender's idle threads spin for up to 0.1 s.
PAUSE = 0.12
MIXED_SHAPES = "loop", "threads", "processes"
WITH_OPENMP = "sklearn", "lightgbm", "pytorch"
NAMES = [
    *(f"alone/{library}" for library in ("numpy", "scipy", *WITH_OPENMP)),
    *(f"{shape}/{library}" for shape in (*MIXED_SHAPES, "fork") for library in WITH_OPENMP),
    "import",
]
Job = subprocess.Popen[str]


@contextlib.contextmanager
def started(python: Path, name: str, on_tomte: bool) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder:
        # As after `python -m tomte_openmp on`, so that joblib's processes are on Tomte too.
        Path(folder, "sitecustomize.py").write_text("import tomte_openmp" if on_tomte else "")
        job = subprocess.Popen(
            [python, building.HERE / "applications/python_jobs.py", name],
            env=os.environ | {"PYTHONPATH": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            yield job
        finally:
            assert job.stdin
            job.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(1)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)
            job.wait()


def work_once(job: Job, on_tomte: bool, timeout: float) -> tuple[float, float | None]:
    """The seconds, and the result. A job that hangs has none, and is not asked again."""
    assert job.stdin and job.stdout
    start = time.perf_counter()
    print(file=job.stdin, flush=True)
    if not select.select([job.stdout], [], [], timeout)[0]:
        return timeout, None
    seconds = time.perf_counter() - start
    answer = job.stdout.readline().split()
    if answer[1:] != [str(on_tomte)]:
        sys.exit(f"{job.args!r} has failed, or ran on the wrong runtime")
    return seconds, float(answer[0])


def measure(python: Path, name: str, options: argparse.Namespace) -> Runs:
    """Two processes take turns. Their first round, which has the imports, does not count."""
    runs = Runs(name)
    with started(python, name, True) as ours, started(python, name, False) as theirs:
        contenders = [(ours, True, runs.ours), (theirs, False, runs.theirs)]
        results = []
        for number in range(options.rounds + 1):
            for job, on_tomte, times in contenders[:: 1 if number % 2 else -1]:
                if options.timeout in times:
                    times.append(options.timeout)
                    continue
                time.sleep(PAUSE)
                seconds, result = work_once(job, on_tomte, options.timeout)
                times.append(seconds)
                results += [] if result is None else [result]
    if not all(math.isclose(result, results[0], rel_tol=1e-6) for result in results):
        sys.exit(f"{name} has different results: {results}")
    del runs.ours[0], runs.theirs[0]
    return runs


def import_seconds(python: Path, rounds: int) -> float:
    timed = "from time import perf_counter as t; s = t(); import tomte_openmp; print(t() - s)"
    return statistics.median(
        float(subprocess.check_output([python, "-c", timed])) for _ in range(rounds + 1)
    )


def main() -> int:
    parser = building.parser(__doc__, filter_of="the runs, such as 'loop/pytorch'")
    parser.add_argument("--rounds", type=building.count, default=9, help="default 9")
    parser.add_argument("--timeout", type=float, default=10, help="seconds that count as a hang")
    options = parser.parse_args()
    names = [name for name in NAMES if options.filter.search(name)]
    if not names:
        sys.exit(f"no run matches '{options.filter.pattern}'; the runs are {', '.join(NAMES)}")
    building.make(options, ["wheels"])
    python = options.peers / "applications/wheels/bin/python"

    table, mixed = Table("Stock wheels", options.timeout), []
    for name in names:
        shape = name.partition("/")[0]
        if shape == "import":
            table.add_time(name, import_seconds(python, options.rounds), MOST_IMPORT_SECONDS)
            continue
        runs = measure(python, name, options)
        print(f"{name}: {runs.speedup:.2f}", file=sys.stderr)
        if shape == "alone":
            table.add(runs, runs.speedup >= 1 / MOST_TIME_ALONE)
        elif shape == "fork":
            table.add(runs, max(runs.ours) < options.timeout)
        else:
            table.add(runs, None)
            mixed.append(runs)
    table.add_mean("mixed runs", mixed, MIXED_SPEEDUP)
    return not table.show()


if __name__ == "__main__":
    sys.exit(main())
