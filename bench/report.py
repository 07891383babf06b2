"""Turns results into a Markdown table of medians and ratios."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable

from measure import Results, Samples
from rows import (
    LEFT_OUT_OF_MEANS,
    MEAN_GOALS,
    NEVER_SLOWER,
    NEVER_TWICE_THE_MEMORY,
    Contender,
    Goal,
    Row,
)

SCALES = {"s": [(1e-9, "ns"), (1e-6, "us"), (1e-3, "ms"), (1, "s")], "B": [(1e6, "MB")]}


def with_unit(value: float, unit: str) -> str:
    if unit not in SCALES:
        return f"{round(value, 3):.3g}" + ("x" if unit == "x" else f" {unit}")
    scales = SCALES[unit]
    size, name = max((s for s in scales if s[0] <= abs(value) * 1.0005), default=scales[0])
    return f"{value / size:.3g} {name}"


def placed_alike(hand_over: float, other: float) -> bool:
    """A hypervisor may move the CPUs apart, and a line then takes several times as long."""
    return max(hand_over, other) <= 2 * min(hand_over, other)


def median(samples: Samples, usual_hand_over: float) -> float | None:
    good = [sample for sample in samples if sample]
    usual = [sample for sample in good if placed_alike(sample.hand_over, usual_hand_over)]
    return statistics.median(sample.value for sample in usual or good) if good else None


def peak_memory(samples: Samples) -> float:
    return statistics.median(sample.peak_memory for sample in samples if sample)


def cell(middle: float | None, samples: Samples, row: Row) -> str:
    failures = samples.count(None)
    if middle is None:
        return "failed" if failures else ""
    memory = f", {with_unit(peak_memory(samples), 'B')}" if row.goal.never_loses else ""
    return with_unit(middle, row.unit) + memory + (f" ({failures} failed)" if failures else "")


def describe(goal: Goal, unit: str) -> str:
    parts = [
        goal.speedup and f"{goal.speedup:g}x",
        goal.over_floor and f"{goal.over_floor:g} floors",
        "never loses" if goal.never_loses else None,
        goal.limit and f"<= {with_unit(goal.limit, unit)}",
    ]
    alternative = f" or {goal.or_floor:g} floors" if goal.or_floor else ""
    tie = " or a tie" if goal.allows_tie else ""
    return ", ".join(part for part in parts if part) + alternative + tie


def ratios_by_round(ours: Samples, theirs: Samples) -> list[float]:
    """Runs in one round are close in time, so a slow spell of the machine cancels out."""
    rounds = zip(ours, theirs, strict=False)
    pairs = [(a, b) for a, b in rounds if a and b and a.value > 0 and b.value > 0]
    alike = [(a, b) for a, b in pairs if placed_alike(a.hand_over, b.hand_over)]
    return [a.value / b.value for a, b in alike or pairs]


def is_steady_loss(ratios: list[float], odds: int = 20) -> bool:
    """A sign test: equals would lose so many rounds less than one time in `odds`."""
    rounds, lost = len(ratios), sum(ratio > 1 for ratio in ratios)
    return odds * sum(math.comb(rounds, count) for count in range(lost, rounds + 1)) < 1 << rounds


class Comparison:
    """One row: Tomte's builds against the best peer and the floor."""

    def __init__(self, row: Row, values: dict[Contender, Samples]) -> None:
        ours = {c: v for c, v in values.items() if c.role == "tomte"}

        def rivals(role: str, own: Contender) -> list[Contender]:
            same_program_only = role == "other" or row.goal.never_loses
            return [
                c
                for c in values
                if c.role == role and (c.program == own.program or not same_program_only)
            ]

        def against(role: str, own: Contender) -> list[list[float]]:
            others = rivals(role, own) if row.unit in SCALES else []
            return [found for c in others if (found := ratios_by_round(ours[own], values[c]))]

        def ratios(role: str) -> dict[Contender, float]:
            found = {c: against(role, c) for c in ours}
            return {c: max(map(statistics.median, all_)) for c, all_ in found.items() if all_}

        def is_within_allowance(own: Contender, peer: Contender) -> bool:
            own_time, peer_time = self.medians[own], self.medians[peer]
            if own_time is None or peer_time is None:
                return own_time is not None
            memories = peak_memory(values[own]), peak_memory(values[peer])
            return NEVER_SLOWER.allows(own_time, peer_time) and NEVER_TWICE_THE_MEMORY.allows(
                *memories
            )

        self.goal = row.goal
        hand_overs = [sample.hand_over for v in values.values() for sample in v if sample]
        usual = statistics.median_low(hand_overs or [0])
        self.medians = {c: median(v, usual) for c, v in values.items()}
        self.ours = {c: middle for c in ours if (middle := self.medians[c]) is not None}
        self.speedups = {c: 1 / ratio for c, ratio in ratios("peer").items()}
        self.over_floor = ratios("floor")
        self.over_other = {c: 1 / ratio for c, ratio in ratios("other").items()}
        if row.goal.never_loses:
            self.loses = not all(is_within_allowance(c, p) for c in ours for p in rivals("peer", c))
        else:
            self.loses = any(is_steady_loss(r) for c in ours for r in against("peer", c))

    def missed(self) -> bool:
        if self.goal.allows_tie or self.goal.never_loses:
            return self.loses
        speedup, over_floor, limit = self.goal.speedup, self.goal.over_floor, self.goal.limit
        if self.over_floor and max(self.over_floor.values()) <= (self.goal.or_floor or 0):
            return False
        return bool(
            (speedup and any(ratio < speedup for ratio in self.speedups.values()))
            or (over_floor and any(ratio > over_floor for ratio in self.over_floor.values()))
            or (limit and any(value > limit for value in self.ours.values()))
        )


def joined(ratios: dict[Contender, float], ours: list[Contender]) -> str:
    return " / ".join(f"{ratios[c]:.2f}" if c in ratios else "-" for c in ours) if ratios else ""


def geometric_means(rows: Iterable[dict[Contender, float]]) -> dict[Contender, float]:
    gathered: dict[Contender, list[float]] = defaultdict(list)
    for ratios in rows:
        for contender, ratio in ratios.items():
            gathered[contender].append(ratio)
    return {contender: statistics.geometric_mean(all_) for contender, all_ in gathered.items()}


def without_empty_columns(lines: list[list[str]]) -> list[list[str]]:
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    return [list(line) for line in zip(*columns, strict=True)]


def markdown(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def table(results: Results, contenders: list[Contender]) -> str:
    ours = [contender for contender in contenders if contender.role == "tomte"]
    comparisons = {row: Comparison(row, values) for row, values in results.items()}
    lines = [["row", *(c.name for c in contenders), "speed-up", "floors", "over other", "goal"]]
    for row, comparison in comparisons.items():
        cells = [cell(comparison.medians.get(c), results[row][c], row) for c in contenders]
        ratios = comparison.speedups, comparison.over_floor, comparison.over_other
        goal = describe(row.goal, row.unit) + (" MISSED" if comparison.missed() else "")
        lines.append([row.full_name, *cells, *(joined(r, ours) for r in ratios), goal])
    for group, mean_goal in MEAN_GOALS.items():
        members = {row.name: found for row, found in comparisons.items() if row.group == group}
        left_out = [name for name in LEFT_OUT_OF_MEANS if members.pop(name, None)]
        title = f"{group}, geometric mean" + (f" without {', '.join(left_out)}" if left_out else "")
        speedups = geometric_means(found.speedups for found in members.values())
        over_other = geometric_means(found.over_other for found in members.values())
        if speedups or over_other:
            goal = f"{mean_goal}x" + (
                " MISSED" if any(s < mean_goal for s in speedups.values()) else ""
            )
            blanks = [""] * len(contenders)
            lines.append(
                [title, *blanks, joined(speedups, ours), "", joined(over_other, ours), goal]
            )
    return markdown(without_empty_columns(lines))
