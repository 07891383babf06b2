"""One fork-safe thread pool for the numeric libraries of a process.

Import this before them. Their OpenMP code, and the OpenBLAS of NumPy and SciPy, then run on Tomte.
"""

from . import _start

__all__ = [
    "LateImportWarning",
    "Library",
    "OpenMPError",
    "libraries",
    "profile",
    "raising_errors",
    "thread_limit",
    "trace",
]

# The API is loaded on first use, since the modules that it needs take longer than Tomte does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._api import (
        LateImportWarning,
        Library,
        OpenMPError,
        libraries,
        profile,
        raising_errors,
        thread_limit,
        trace,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


_start.start()
