"""Turns results into a Markdown table of medians and ratios."""

import statistics
from collections import defaultdict

from measure import Results
from rows import MEAN_GOALS, Contender, Goal, Row

SCALES = {"s": [(1e-9, "ns"), (1e-6, "us"), (1e-3, "ms"), (1, "s")], "B": [(1e6, "MB")]}


def with_unit(value: float, unit: str) -> str:
    if unit not in SCALES:
        return f"{round(value, 3):.3g}" + ("x" if unit == "x" else f" {unit}")
    scales = SCALES[unit]
    size, name = max((s for s in scales if s[0] <= abs(value) * 1.0005), default=scales[0])
    return f"{value / size:.3g} {name}"


def median(values: list[float | None]) -> float | None:
    good = [value for value in values if value is not None]
    return statistics.median(good) if good else None


def cell(values: list[float | None], unit: str) -> str:
    middle, failures = median(values), values.count(None)
    if middle is None:
        return "failed" if failures else ""
    return with_unit(middle, unit) + (f" ({failures} failed)" if failures else "")


def describe(goal: Goal, unit: str) -> str:
    parts = [
        goal.speedup and f"{goal.speedup:g}x",
        goal.over_floor and f"{goal.over_floor:g} floors",
        goal.limit and f"<= {with_unit(goal.limit, unit)}",
    ]
    alternative = f" or {goal.or_floor:g} floors" if goal.or_floor else ""
    return ", ".join(part for part in parts if part) + alternative


def ratio_by_round(ours: list[float | None], theirs: list[float | None]) -> float | None:
    """Runs in one round are close in time, so a slow spell of the machine cancels out."""
    pairs = zip(ours, theirs, strict=False)
    return median([a / b for a, b in pairs if a and b and a > 0 and b > 0])


class Comparison:
    """One row: Tomte's builds against the best peer and the floor."""

    def __init__(self, row: Row, values: dict[Contender, list[float | None]]) -> None:
        ours = {c: v for c, v in values.items() if c.role == "tomte"}

        def ratios(role: str) -> dict[Contender, float]:
            others = [v for c, v in values.items() if c.role == role and row.unit in SCALES]
            found = {
                c: [ratio_by_round(v, other) or 0 for other in others] for c, v in ours.items()
            }
            return {c: max(all_) for c, all_ in found.items() if any(all_)}

        self.goal = row.goal
        self.ours = {c: middle for c, v in ours.items() if (middle := median(v)) is not None}
        self.speedups = {c: 1 / ratio for c, ratio in ratios("peer").items()}
        self.over_floor = ratios("floor")

    def missed(self) -> bool:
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


def markdown(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def table(results: Results, contenders: list[Contender]) -> str:
    ours = [contender for contender in contenders if contender.role == "tomte"]
    lines = [["row", *(c.name for c in contenders), "speed-up", "floors", "goal"]]
    speedups: dict[str, dict[Contender, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row, values in results.items():
        comparison = Comparison(row, values)
        goal = describe(row.goal, row.unit) + (" MISSED" if comparison.missed() else "")
        ratios = [joined(comparison.speedups, ours), joined(comparison.over_floor, ours)]
        cells = [cell(values[contender], row.unit) for contender in contenders]
        lines.append([row.full_name, *cells, *ratios, goal])
        for contender, speedup in comparison.speedups.items():
            speedups[row.group][contender].append(speedup)
    for group, mean_goal in MEAN_GOALS.items():
        if means := {c: statistics.geometric_mean(all_) for c, all_ in speedups[group].items()}:
            goal = f"{mean_goal}x" + (" MISSED" if min(means.values()) < mean_goal else "")
            blanks = [""] * len(contenders)
            lines.append([f"{group}, geometric mean", *blanks, joined(means, ours), "", goal])
    return markdown(lines)
