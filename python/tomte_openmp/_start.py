"""What importing the package does."""

import os
import sys
import warnings

from . import _native

# Once idle, OpenBLAS's own threads spin for 2 ** timeout cycles without yielding, on the CPUs that
# Tomte's threads need. LU factorisation still runs on them: with a timeout of 12 to 18 `solve` is
# as fast as without Tomte, and with 22 it takes twice as long. On more CPUs than the wheels'
# OpenBLAS has slots for, all its calls run on them, so they spin for about as long as Tomte's.
MOST_CPUS_WITH_SLOTS = 32
OPENBLAS_THREAD_TIMEOUT = 16 if len(os.sched_getaffinity(0)) <= MOST_CPUS_WITH_SLOTS else 21
TIMEOUT_VARIABLE = "OPENBLAS_THREAD_TIMEOUT"
USER_HAS_SET_TIMEOUT = TIMEOUT_VARIABLE in os.environ


def hide_warning_of_two_runtimes() -> None:
    """threadpoolctl takes Tomte for LLVM's libomp, and does not know that Intel's is idle.

    This waits for threadpoolctl, since it needs `re`, which takes longer to load than Tomte.
    """
    if _native.serves_new_libraries():
        warnings.filterwarnings("ignore", r"\s*Found Intel OpenMP", RuntimeWarning, "threadpoolctl")


class ImportWatcher:
    """Finds no module. The loader announces no new library, but another import soon follows one."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        _native.adopt_openblas()
        if name == "threadpoolctl":
            hide_warning_of_two_runtimes()

    @staticmethod
    def invalidate_caches() -> None:
        pass


def warn_of_late_import() -> None:
    from ._api import LateImportWarning, libraries

    lines = ["these libraries were loaded before tomte_openmp, and keep their own threads:"]
    lines += [f"  {each.path}: {each.obstacle}" for each in libraries() if not each.on_tomte]
    if not _native.serves_new_libraries():
        lines += ["OpenMP libraries that are loaded later will keep their own runtimes too."]
    lines += ["Import tomte_openmp first, or run `python -m tomte_openmp on`."]
    # Past `start` and the package's own module. The import system's frames do not count.
    warnings.warn("\n".join(lines), LateImportWarning, stacklevel=4)


def start() -> None:
    if failure := _native.start(os.fsencode(f"{_native.LIBRARY_FOLDER}/libomp.so.5")):
        raise ImportError(f"cannot load Tomte: {os.fsdecode(failure)}")
    os.environ.setdefault(TIMEOUT_VARIABLE, str(OPENBLAS_THREAD_TIMEOUT))
    sys.meta_path.insert(0, ImportWatcher)
    if "threadpoolctl" in sys.modules:
        hide_warning_of_two_runtimes()
    if not _native.serves_new_libraries() or any(line[-1] for line in _native.list_libraries()):
        warn_of_late_import()
