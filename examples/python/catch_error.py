#!/usr/bin/env python3
"""Catches an impossible team request as an exception, and then runs a valid one.

gcc -fopenmp -shared -fPIC kernels.c -o libkernels.so
tomte run python3 catch_error.py ./libkernels.so
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

ErrorHandler = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


class OpenMPError(RuntimeError):
    """Tomte could not run a construct as it was written."""


# An exception cannot pass through C, so the handler only takes note. It may be called on one of
# the runtime's threads.
errors: list[str] = []
handler = ErrorHandler(lambda message, _: errors.append(message.decode(errors="replace")))


def checked(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function of the library, and raises the first error that it met."""
    result = function(*arguments)
    if errors:
        message = errors[0]
        errors.clear()
        raise OpenMPError(message)
    return result


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    # The search goes on in the libraries that it needs, and so reaches the runtime.
    library.tomte_set_error_handler(handler, None)
    for threads in (10_000_000, 4):
        try:
            print(f"{threads} threads: a team of {checked(library.count_team, threads)} ran")
        except OpenMPError as error:
            print(f"{threads} threads: OpenMPError: {error}")
    library.tomte_set_error_handler(None, None)


if __name__ == "__main__":
    main()
