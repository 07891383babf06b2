#!/usr/bin/env python3
"""Checks that MKL picks the same threading layer on Tomte as without it, and gives the same bits.

Run it with the Python of an environment that has MKL, from pip or conda.
"""

import argparse
import ctypes
import hashlib
import os
import random
import re
import subprocess
import sys
from pathlib import Path

SIZE = 500
SITUATIONS: list[dict[str, str]] = [
    {},
    {"LOAD_FIRST": "libgomp.so.1"},
    *({"MKL_THREADING_LAYER": layer} for layer in ("INTEL", "GNU", "SEQUENTIAL")),
]


def compute() -> str:
    """The layer that MKL loads, and a digest of a product and three factorisations."""
    if "LOAD_FIRST" in os.environ:
        ctypes.CDLL(os.environ["LOAD_FIRST"])
    mkl = ctypes.CDLL(str(max(Path(sys.prefix).glob("lib/libmkl_rt.so*"))))
    random.seed(1)
    matrix = (ctypes.c_double * SIZE**2)(*(random.random() for _ in range(SIZE**2)))
    product, lu, qr, vectors = (type(matrix).from_buffer_copy(matrix) for _ in range(4))
    column = (ctypes.c_double * SIZE)()
    one = ctypes.c_double(1)
    by_columns, plain = 102, 111
    operands = (one, matrix, SIZE, matrix, SIZE, one, product, SIZE)
    mkl.cblas_dgemm(by_columns, plain, plain, SIZE, SIZE, SIZE, *operands)
    statuses = [
        mkl.LAPACKE_dgetrf(by_columns, SIZE, SIZE, lu, SIZE, (ctypes.c_int * SIZE)()),
        mkl.LAPACKE_dgeqrf(by_columns, SIZE, SIZE, qr, SIZE, column),
        mkl.LAPACKE_dsyevd(by_columns, ord("V"), ord("L"), SIZE, vectors, SIZE, column),
    ]
    if any(statuses):
        sys.exit(f"LAPACK returned {statuses}")
    maps = Path("/proc/self/maps").read_text()
    layers = set(re.findall(r"libmkl_(\w+_thread|sequential)", maps))
    digest = hashlib.sha256(b"".join(map(bytes, (product, lu, qr, vectors))))
    return f"{'+'.join(sorted(layers))} {digest.hexdigest()[:12]}"


def outcome(launcher: list[str], situation: dict[str, str]) -> str:
    command = [*launcher, sys.executable, __file__]
    return subprocess.check_output(command, env=os.environ | situation, text=True).strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", nargs="?", type=Path, help="Tomte's prefix or build tree")
    prefix = parser.parse_args().prefix
    if not prefix:
        print(compute())
        return 0
    launchers = [
        [f"{prefix}/bin/tomte", "run"],
        ["env", f"LD_LIBRARY_PATH={prefix.resolve()}/lib/tomte"],
    ]
    failed = False
    for situation in SITUATIONS:
        native = outcome([], situation)
        others = {outcome(launcher, situation) for launcher in launchers} - {native}
        print(f"{'FAIL' if others else 'ok'}: {situation or 'defaults'}: {native}", *others)
        failed |= bool(others)
    return failed


if __name__ == "__main__":
    sys.exit(main())
