#!/usr/bin/env python3
"""Draws the speed-ups in a table that run.py has printed. Needs matplotlib.

usage: bench/chart.py docs/performance.svg < docs/performance.md
"""

import re
import sys

import matplotlib.pyplot as plt

# A row's name, and its speed-ups when built by clang and by gcc.
ROW = re.compile(
    r"^\| ((?:constructs|tasks|programs)/\w+) .*?\| ([\d.]+) / ([\d.]+) ", re.MULTILINE
)
TICKS = (0.5, 1, 2, 4, 8, 16, 32)


def main() -> None:
    rows = ROW.findall(sys.stdin.read())
    if len(sys.argv) != 2 or not rows:
        sys.exit(__doc__)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tomte", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 0.26 * len(rows) + 1), layout="constrained")
    for column, compiler in enumerate(("clang", "gcc"), start=1):
        places = [index + 0.4 * column - 0.6 for index in range(len(rows))]
        lengths = [float(row[column]) - 1 for row in rows]
        axes.barh(places, lengths, height=0.4, left=1, label=f"built by {compiler}")
    axes.set_yticks(range(len(rows)), [row[0] for row in rows])
    axes.set_ylim(len(rows), -1)
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick}x" for tick in TICKS])
    axes.minorticks_off()
    axes.set_xlabel("Speed-up over the best of libomp, libiomp5 and libgomp")
    axes.grid(axis="x", alpha=0.3)
    axes.legend()
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
