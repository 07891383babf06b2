"""What real_programs.py and python_libraries.py share: times in pairs, and their table."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from report import markdown, with_unit

VERDICTS = {True: "met", False: "MISSED", None: ""}


@dataclass
class Runs:
    """The seconds of each round, on Tomte and without it."""

    name: str
    ours: list[float] = field(default_factory=list, init=False)
    theirs: list[float] = field(default_factory=list, init=False)

    @property
    def speedup(self) -> float:
        return statistics.median(b / a for a, b in zip(self.ours, self.theirs, strict=True))


class Table:
    def __init__(self, other: str, timeout: float) -> None:
        self.lines = [["Run", "Tomte", other, "Speed-up", "Goal"]]
        self.timeout = timeout

    def cell(self, times: list[float]) -> str:
        middle = statistics.median(times)
        return ("over " if middle >= self.timeout else "") + with_unit(middle, "s")

    def add(self, runs: Runs, is_met: bool | None) -> None:
        times = self.cell(runs.ours), self.cell(runs.theirs)
        self.lines.append([runs.name, *times, f"{runs.speedup:.2f}", VERDICTS[is_met]])

    def add_time(self, name: str, seconds: float, most: float) -> None:
        self.lines.append([name, self.cell([seconds]), "", "", VERDICTS[seconds < most]])

    def add_mean(self, name: str, all_runs: Sequence[Runs], goal: float) -> None:
        if all_runs:
            mean = statistics.geometric_mean(runs.speedup for runs in all_runs)
            cells = "", "", f"{mean:.2f}", VERDICTS[mean >= goal]
            self.lines.append([f"{name}, geometric mean", *cells])

    def show(self) -> bool:
        """Prints the table, and returns whether every goal is met."""
        print(markdown(self.lines))
        return all(line[-1] != VERDICTS[False] for line in self.lines)
