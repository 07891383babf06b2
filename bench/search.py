#!/usr/bin/env python3
"""Searches generated workloads for those on which Tomte loses to the runtime it replaces.

The goal is at most 1.1 times the peer's time plus 1 ms, and twice its peak memory plus 16 MB.
The status is 1 if a workload misses it, hangs or gives a wrong result on Tomte.
"""

import argparse
import math
import re
import shlex
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import building
from measure import check_libraries, environment_of
from report import is_steady_loss, markdown, with_unit
from rows import NEVER_SLOWER, NEVER_TWICE_THE_MEMORY, Allowance, Contender, openmp_pair

# A workload that misses the goal is measured until it meets it, or until luck would explain the
# rounds that it missed only one time in ODDS, which takes at least seven.
ODDS, MOST_ROUNDS = 100, 41
# A peer is stopped when it has taken this multiple of Tomte's time, and the time to start and end.
PEER_PATIENCE, START_SECONDS = 3, 0.05


@dataclass(frozen=True)
class Figures:
    seconds: float
    memory: float


class RunFailed(Exception):
    """A crash or a wrong result."""


def run_once(program: Path, contender: Contender, seed: int, timeout: float) -> Figures | None:
    """Returns None if the time ran out."""
    command, env = [str(program), str(seed)], environment_of(contender)
    try:
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return None
    printed = re.fullmatch(r"(\S+) s, (\d+) bytes\n", done.stdout)
    if done.returncode or not printed:
        raise RunFailed(f"status {done.returncode}: {' '.join(done.stderr[-200:].split())}")
    return Figures(*map(float, printed.groups()))


@dataclass
class Case:
    """One workload, built by one compiler."""

    seed: int
    description: str
    program: Path
    tomte: Contender
    peer: Contender
    ours: list[Figures] = field(default_factory=list)
    theirs: list[Figures] = field(default_factory=list)
    failure: str = ""
    peer_failure: str = ""

    def measure(self, timeout: float) -> None:
        """One run of each. Tomte goes first, so that a peer that has lost can be stopped."""
        try:
            ours = run_once(self.program, self.tomte, self.seed, timeout)
        except RunFailed as failure:
            self.failure = f"FAILED, {failure}"
            return
        if not ours:
            self.failure = f"HANG, stopped after {timeout:g} s"
            return
        if ours.memory <= NEVER_TWICE_THE_MEMORY.plus:
            timeout = min(timeout, PEER_PATIENCE * ours.seconds + START_SECONDS)
        try:
            theirs = run_once(self.program, self.peer, self.seed, timeout)
        except RunFailed as failure:
            self.peer_failure = f"{self.peer.name} failed, {failure}"
            return
        self.ours.append(ours)
        self.theirs.append(theirs or Figures(math.inf, math.inf))

    @property
    def has_figures(self) -> bool:
        return not (self.failure or self.peer_failure)

    def medians(self, figure: str) -> tuple[float, float]:
        """Tomte's and the peer's. Of two middle values, each is the one that favours Tomte."""
        return (
            statistics.median_low(getattr(run, figure) for run in self.ours),
            statistics.median_high(getattr(run, figure) for run in self.theirs),
        )

    def ratio(self, figure: str) -> float:
        ours, theirs = self.medians(figure)
        return ours / theirs

    def misses(self, figure: str, goal: Allowance) -> bool:
        return self.has_figures and not goal.allows(*self.medians(figure))

    def misses_steadily(self, figure: str, goal: Allowance) -> bool:
        rounds = zip(self.ours, self.theirs, strict=True)
        return is_steady_loss(
            [getattr(a, figure) / goal.limit(getattr(b, figure)) for a, b in rounds], ODDS
        )

    def entry(self, verdict: str) -> str:
        folder, program = (shlex.quote(str(p)) for p in (self.tomte.libraries[0], self.program))
        return (
            f"{verdict}\n    {self.description}\n    LD_LIBRARY_PATH={folder} {program} {self.seed}"
        )


Goals = dict[str, Allowance]
UNITS = {"seconds": "s", "memory": "B"}


def is_suspect(case: Case, goals: Goals) -> bool:
    return any(case.misses(figure, goal) for figure, goal in goals.items())


def is_in_doubt(case: Case, goals: Goals) -> bool:
    missed = [(figure, goal) for figure, goal in goals.items() if case.misses(figure, goal)]
    return bool(missed) and not any(case.misses_steadily(*miss) for miss in missed)


def search(cases: list[Case], goals: Goals, rounds: int, timeout: float) -> None:
    """A case's rounds lie far apart, so one slow spell of the machine cannot spoil them all."""
    for turn in range(max(rounds, MOST_ROUNDS)):
        cases = [c for c in cases if (c.has_figures if turn < rounds else is_in_doubt(c, goals))]
        if cases and turn < 2:
            print(f"Measuring {len(cases)} cases{' again' if turn else ''}", file=sys.stderr)
        for case in cases:
            case.measure(timeout)


def print_worst(cases: list[Case], figure: str, goal: Allowance, count: int) -> None:
    """All that miss the goal, and then others up to `count`."""
    ranked = sorted(cases, key=lambda c: (c.misses(figure, goal), c.ratio(figure)), reverse=True)
    missed = sum(case.misses(figure, goal) for case in cases)
    shown = ranked[: max(missed, count)]
    if shown:
        print(f"\nWorst ratios of {'time' if figure == 'seconds' else figure}:")
    for case in shown:
        ours, theirs = (
            with_unit(value, UNITS[figure]) if value < math.inf else "a stopped run"
            for value in case.medians(figure)
        )
        verdict = (
            f"{case.ratio(figure):.2f}x{' MISSED' if case.misses(figure, goal) else ''}: "
            f"{ours} against {theirs} on {case.peer.name}, median of {len(case.ours)}"
        )
        print(case.entry(verdict))


def summary(cases: list[Case], goals: Goals) -> str:
    families: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        families[case.description.partition(":")[0]].append(case)
    lines = [["family", "cases", "failed", "missed", "median time ratio", "worst"]]
    for name, members in [*sorted(families.items()), ("all", cases)]:
        ratios = [case.ratio("seconds") for case in members if case.has_figures] or [math.nan]
        failed = sum(bool(case.failure) for case in members)
        missed = sum(is_suspect(case, goals) for case in members)
        figures = (f"{statistics.median(ratios):.2f}", f"{max(ratios):.2f}")
        lines.append([name, *map(str, (len(members), failed, missed)), *figures])
    return markdown(lines)


def seed_range(text: str) -> range:
    found = re.fullmatch(r"\s*(\d{1,18})(?:-(\d{1,18}))?\s*", text)
    if not found or not (seeds := range(int(found[1]), int(found[2] or found[1]) + 1)):
        raise argparse.ArgumentTypeError(f"'{text}' is neither a seed nor a range such as 1-1000")
    return seeds


def parse_arguments() -> argparse.Namespace:
    parser = building.parser(
        __doc__, filter_of="the descriptions, which start with the family: '^graph'"
    )
    add = parser.add_argument
    add("--seeds", type=seed_range, default="1-1000", metavar="FIRST[-LAST]", help="default 1-1000")
    add("--list", action="store_true", help="describe the workloads, and run none")
    add("--compiler", choices=("clang", "gcc"), help="default: both")
    add("--tomte", type=building.folder, metavar="DIR", help="the libraries to judge")
    add("--against", type=building.folder, metavar="DIR", help="libraries in the peers' place")
    add("--ratio", type=float, default=NEVER_SLOWER.times, help="of the times, in place of 1.1")
    add("--rounds", type=building.count, default=1, help="for workloads that meet the goal")
    add("--worst", type=int, default=3, metavar="N", help="ratios to show even if they meet it")
    add("--timeout", type=float, default=2, help="seconds after which a run counts as a hang")
    add("--programs", type=building.folder, metavar="DIR", help="built programs; builds nothing")
    return parser.parse_args()


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    pairs = []
    for compiler in [options.compiler] if options.compiler else ["clang", "gcc"]:
        libraries = options.tomte or options.build / "lib/tomte"
        tomte, peer = openmp_pair("search", compiler, libraries, options.peers)
        if options.against:
            peer = replace(
                peer, name=f"{options.against} ({compiler})", libraries=(options.against,)
            )
        program = (options.programs or options.build / "bench") / tomte.program
        for contender in tomte, peer:
            check_libraries(program, contender)
        pairs.append((program, tomte, peer))
    program, tomte, _ = pairs[0]
    command = [program, str(options.seeds[0]), str(options.seeds[-1])]
    lines = subprocess.check_output(command, env=environment_of(tomte), text=True).splitlines()
    return [
        Case(seed, line, *pair)
        for seed, line in zip(options.seeds, lines, strict=True)
        if options.filter.search(line)
        for pair in pairs
    ]


def main() -> int:
    options = parse_arguments()
    if not options.programs:
        building.make(options, ["search"])
    cases = chosen_cases(options)
    if not cases:
        sys.exit(f"no workload of these seeds matches '{options.filter.pattern}'; see --list")
    if options.list:
        print(*dict.fromkeys(f"{case.seed} {case.description}" for case in cases), sep="\n")
        return 0
    goals = {
        "seconds": replace(NEVER_SLOWER, times=options.ratio),
        "memory": NEVER_TWICE_THE_MEMORY,
    }
    search(cases, goals, options.rounds, options.timeout)
    for case in cases:
        if not case.has_figures:
            print(case.entry(case.failure or case.peer_failure))
    for figure, goal in goals.items():
        print_worst([case for case in cases if case.has_figures], figure, goal, options.worst)
    print(f"\n{summary(cases, goals)}")
    return any(case.failure or is_suspect(case, goals) for case in cases)


if __name__ == "__main__":
    sys.exit(main())
