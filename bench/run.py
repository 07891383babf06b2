#!/usr/bin/env python3
"""Measures Tomte beside other runtimes, and prints medians and ratios.

speed-up is the best peer's figure over Tomte's. floors is Tomte's over that of bare threads or
plain CUDA. over other is the figure of the build that --against names over Tomte's. The status is 1
if Tomte gave a wrong result; a missed goal is only marked.
"""

import argparse
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import building
import bundle
import report
from measure import Runner
from rows import GPU_TABLES, OTHER_CLANGS, TABLES, Contender, Row, contenders

HERE = Path(__file__).resolve().parent
IS_BUNDLE = (HERE / bundle.MARK).exists()
OPTIONAL = ("drop-in", "waiting", "profiled", *OTHER_CLANGS)


def parse_arguments() -> argparse.Namespace:
    parser = building.parser(__doc__, filter_of="GROUP/ROW")
    add = parser.add_argument
    add("--list", action="store_true", help="list the rows")
    add(
        "--rounds",
        type=building.count,
        help="turns that each contender gets (default 9, on a GPU 3)",
    )
    add("--quick", dest="rounds", action="store_const", const=1, help="one round")
    add(
        "--only",
        metavar="NAMES",
        help=f"columns to measure, with commas (default: all but {', '.join(OPTIONAL)})",
    )
    add("--against", type=building.folder, metavar="DIR", help="another build's lib/tomte")
    add("--timeout", type=float, default=30, help="seconds for one process")
    add("--arch", default="sm_90", help="the GPU to build for")
    add("--prepare", action="store_true", help="install and build, but measure nothing")
    add("--bundle", type=Path, metavar="DIR", help="pack the GPU rows for another machine")
    options = parser.parse_args()
    options.build = HERE if IS_BUNDLE else options.build
    if IS_BUNDLE and not options.only:
        options.only = (HERE / bundle.MARK).read_text()
    return options


def chosen_rows(options: argparse.Namespace) -> dict[str, list[Row]]:
    names = [name for name in TABLES if name not in GPU_TABLES]
    if IS_BUNDLE:
        names = ["gcc" if (HERE / "bench/gpu-gcc").exists() else "gpu"]
    elif options.bundle:
        names = list(GPU_TABLES)
    elif options.list or shutil.which("nvidia-smi"):
        names += GPU_TABLES
    found = {n: [r for r in TABLES[n] if options.filter.search(r.full_name)] for n in names}
    tables = [(name, rows) for name, rows in found.items() if rows]
    # A bundle holds one table.
    return dict(tables[:1] if options.bundle else tables)


def chosen_contenders(table: str, options: argparse.Namespace) -> list[Contender]:
    known = contenders(table, options.build / "lib/tomte", options.peers)
    if not options.only:
        return [contender for contender in known if contender.name not in OPTIONAL]
    return [contender for contender in known if contender.name in options.only.split(",")]


def require_columns(tables: list[str], options: argparse.Namespace) -> None:
    """Each name that --only gives must be a column of one of the tables."""
    libraries = options.build / "lib/tomte"
    known = {c.name for table in tables for c in contenders(table, libraries, options.peers)}
    if unknown := set(options.only.split(",")) - known:
        sys.exit(f"these rows have no column {min(unknown)}, only {', '.join(sorted(known))}")


def prepare(table: str, chosen: list[Contender], options: argparse.Namespace) -> None:
    llvm = next((contender for contender in chosen if contender.name == "llvm"), None)
    if IS_BUNDLE:
        if llvm:
            bundle.unpack_llvm(llvm.libraries[0])
        return
    targets = [f"gpu-{contender.name}" for contender in chosen] if table in GPU_TABLES else [table]
    building.make(options, [f"GPU_ARCH={options.arch}", *targets])
    if options.bundle:
        packed = options.peers / "llvm-19/packed" if llvm else None
        if packed:
            building.make(options, [str(packed)])
        bundle.pack(options.bundle, options.build, packed, chosen)


def compare(table: str, rows: list[Row], options: argparse.Namespace) -> bool:
    """Returns whether all of Tomte's results were right."""
    chosen = chosen_contenders(table, options)
    if not chosen:
        return True
    prepare(table, chosen, options)
    if options.prepare or options.bundle:
        return True
    ours = [contender for contender in chosen if contender.role == "tomte"]
    if options.against:
        chosen += [
            replace(c, name=f"other {c.name}", role="other", libraries=(options.against,))
            for c in ours
        ]
    # A row gets a fresh process, except on a GPU, whose driver takes longer to start than a row.
    batches, rounds = ([rows], 3) if table in GPU_TABLES else ([[row] for row in rows], 9)
    runner = Runner(options.build / "bench", options.timeout)
    results = runner.measure(batches, chosen, options.rounds or rounds)
    print(report.table(results, chosen), end="\n\n", flush=True)
    return not any(None in values[c] for values in results.values() for c in ours)


def main() -> int:
    options = parse_arguments()
    tables = chosen_rows(options)
    if not tables:
        sys.exit(f"no row that this machine can run matches '{options.filter.pattern}'; see --list")
    if options.list:
        print(*(row.full_name for rows in tables.values() for row in rows), sep="\n")
        return 0
    if options.only:
        require_columns(list(tables), options)
    with tempfile.TemporaryDirectory() as scratch:
        if IS_BUNDLE:
            options.peers = Path(scratch)
        right = [compare(table, rows, options) for table, rows in tables.items()]
    return not all(right)


if __name__ == "__main__":
    sys.exit(main())
