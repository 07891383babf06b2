#!/usr/bin/env python3
"""Runs the tests of the bundle that this file is in (see `tools/dev bundle`)."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from script import Outcome, run_commands

BUNDLE = Path(__file__).resolve().parent
TESTS = BUNDLE / "tests"
# Driver calls that fail are no fault in themselves: the runtime retries when memory is short.
SANITIZER = "compute-sanitizer --report-api-errors no --error-exitcode 97 --log-file %p.report"
# These run without it. It would object that they fault on purpose, or end without using the GPU.
NOT_SANITIZED = {"gpu.c", "faults.c", "check_gpu.c", "information.c"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="regular expression for test names")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 12))
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each test")
    parser.add_argument("--repeat", type=int, default=1, help="runs of each test")
    parser.add_argument("--lines", type=int, default=15, help="lines shown of each failure")
    parser.add_argument("--log", type=Path, help="file for the whole output of the failures")
    parser.add_argument(
        "--sanitize",
        nargs="?",
        const="memcheck",
        metavar="TOOL",
        help="run under compute-sanitizer: memcheck, racecheck, initcheck or synccheck",
    )
    return parser.parse_args()


def run_phase(phase: Path, options: argparse.Namespace) -> Outcome:
    plan = json.loads((phase / "plan.json").read_text())
    env = os.environ | plan["environment"]
    env["BUNDLE"] = str(BUNDLE)
    is_sanitized = options.sanitize and phase.parent.name not in NOT_SANITIZED
    env["TEST_WRAPPER"] = f"{SANITIZER} --tool {options.sanitize}" if is_sanitized else ""
    for variable, folder in ("PATH", "bin"), ("LD_LIBRARY_PATH", "lib"):
        env[variable] = os.pathsep.join(filter(None, [str(BUNDLE / folder), env.get(variable)]))
    with tempfile.TemporaryDirectory() as scratch:
        # Not in this process: another thread's child would inherit a program that is open for
        # writing, which then cannot be run.
        subprocess.run(["cp", "-a", f"{phase}/.", scratch], check=True)
        passed, log = run_commands(plan["commands"], Path(scratch), env, options.timeout)
        reports = [report.read_text() for report in Path(scratch).glob("*.report")]
    return Outcome(passed, log + "".join(reports))


def run_test(test: Path, options: argparse.Namespace) -> Outcome:
    outcomes = (run_phase(phase, options) for phase in sorted(test.iterdir()))
    return next((outcome for outcome in outcomes if not outcome.passed), Outcome(True, ""))


def main() -> int:
    options = parse_arguments()
    found = {plan.parent.parent.relative_to(TESTS) for plan in TESTS.rglob("plan.json")}
    tests = [test for test in sorted(found) if re.search(options.filter, str(test))]
    if not tests:
        sys.exit(f"no test matches '{options.filter}'")
    tests *= options.repeat

    start = time.monotonic()
    failures = []
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(lambda test: run_test(TESTS / test, options), tests)
        for test, (passed, log) in zip(tests, outcomes, strict=True):
            if not passed:
                failures.append(f"FAIL: {test}\n{log}")
                print(f"FAIL: {test}", *log.splitlines()[-options.lines :], sep="\n  ", flush=True)
    if options.log:
        options.log.write_text("\n".join(failures))
    print(*(failure.partition("\n")[0] for failure in failures), sep="\n")
    print(f"{time.monotonic() - start:.1f} s")
    print(f"{len(tests) - len(failures)} passed, {len(failures)} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
