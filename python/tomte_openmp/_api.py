"""The public names of the package."""

import ctypes
import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from . import _native

MOST_THREADS = 32768


class OpenMPError(RuntimeError):
    """Tomte could not do what was asked."""

    __module__ = "tomte_openmp"


class LateImportWarning(RuntimeWarning):
    """Some libraries were loaded before tomte_openmp, and are not on Tomte."""

    __module__ = "tomte_openmp"


Threading = Literal["openmp", "openblas"]


@dataclass(frozen=True)
class Library:
    """A loaded library that calls OpenMP, or an OpenBLAS that was built with its own threads."""

    path: Path
    threading: Threading
    obstacle: str | None
    """Why it is not on Tomte."""

    @property
    def on_tomte(self) -> bool:
        return self.obstacle is None


def libraries() -> list[Library]:
    """The threaded libraries that are loaded now, as the loader has bound them."""
    return [
        Library(Path(path).resolve(), cast(Threading, threading), obstacle or None)
        for path, threading, obstacle in _native.list_libraries()
    ]


@contextmanager
def thread_limit(threads: int) -> Iterator[None]:
    """Gives this thread's parallel regions `threads` threads, and OpenBLAS at most that many.

    A region that names its own number keeps it. OpenBLAS has one limit for the whole process.
    """
    if not 1 <= operator.index(threads) <= MOST_THREADS:
        raise ValueError(f"a thread limit must be from 1 to {MOST_THREADS}, not {threads}")
    limit = _native.begin_limit(threads)
    try:
        yield
    finally:
        _native.end_limit(limit)


@contextmanager
def raising_errors() -> Iterator[None]:
    """Raises Tomte's first error as an OpenMPError when the block ends.

    Outside such a block an error ends the process. Inside, the construct that met it is abandoned
    and the block goes on, so its results are not to be used.
    """
    catcher = _native.begin_catching()
    try:
        yield
    finally:
        if message := _native.end_catching(catcher):
            text = os.fsdecode(ctypes.string_at(message))
            _native.free(message)
            raise OpenMPError(text)


@contextmanager
def profile(file: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """Writes the table of `tomte profile` for the block, to `file` or to sys.stderr."""
    from ._recording import recording

    with recording("profile", file):
        yield


@contextmanager
def trace(file: str | os.PathLike[str] = "trace.json.gz") -> Iterator[None]:
    """Writes the timeline of `tomte trace` for the block, which Perfetto opens."""
    from ._recording import recording

    with recording("trace", file):
        yield
