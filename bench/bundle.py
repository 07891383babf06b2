"""Packs the GPU rows for a machine that has Python and NVIDIA's driver, and nothing else."""

import io
import lzma
import shutil
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rows import RECORDER, Contender

HERE = Path(__file__).resolve().parent
# This file marks a folder as a bundle.
MARK = "packed-for-a-gpu"


def pack(bundle: Path, build: Path, packed_llvm: Path | None, contenders: list[Contender]) -> None:
    if bundle.exists():
        if not (bundle / MARK).exists():
            sys.exit(f"{bundle} exists and is not a bundle")
        shutil.rmtree(bundle)
    for folder in "bench", "lib/tomte/tools":
        (bundle / folder).mkdir(parents=True)
    (bundle / MARK).write_text(",".join(contender.name for contender in contenders))
    for script in HERE.glob("*.py"):
        shutil.copy(script, bundle)
    for contender in contenders:
        shutil.copy(build / "bench" / contender.program, bundle / "bench")
        if contender.name == "libgomp":
            shutil.copytree(contender.libraries[0], bundle / "bench/libgomp")
    for library in build.glob("lib/tomte/*.so*"):
        shutil.copy(library, bundle / "lib/tomte", follow_symlinks=False)
    shutil.copy(build / "lib/tomte" / RECORDER, bundle / "lib/tomte" / RECORDER)
    if packed_llvm:
        shutil.copytree(packed_llvm, bundle / "llvm")
    print(f"Copy {bundle} and run its run.py")


def unpack_llvm(folder: Path) -> None:
    with ThreadPoolExecutor() as pool:
        pieces = pool.map(lzma.decompress, map(Path.read_bytes, sorted(HERE.glob("llvm/*.xz"))))
    with tarfile.open(fileobj=io.BytesIO(b"".join(pieces))) as archive:
        archive.extractall(folder, filter="data")
