"""The C side of the package. python/native/native.h describes its functions."""

import ctypes
import os
from ctypes import c_bool, c_char_p, c_int, c_void_p

# pathlib alone would double the time of the import.
PREFIX = __file__.rpartition("/")[0]
COMMAND = f"{PREFIX}/bin/tomte"
LIBRARY_FOLDER = f"{PREFIX}/lib/tomte"

_library = ctypes.CDLL(f"{LIBRARY_FOLDER}/libtomte_openmp.so")


def _function(name: str, result: type | None, *arguments: type) -> "ctypes._NamedFuncPointer":
    function = _library[f"native_{name}"]
    function.restype = result
    function.argtypes = arguments
    return function


start = _function("start", c_char_p, c_char_p)
serves_new_libraries = _function("serves_new_libraries", c_bool)
adopt_openblas = _function("adopt_openblas", None)
_list_libraries = _function("list_libraries", c_void_p)
free = _function("free", None, c_void_p)
begin_limit = _function("begin_limit", c_void_p, c_int)
end_limit = _function("end_limit", None, c_void_p)
begin_catching = _function("begin_catching", c_void_p)
end_catching = _function("end_catching", c_void_p, c_void_p)
start_tool = _function("start_tool", c_char_p, c_char_p)
stop_tool = _function("stop_tool", None)


def list_libraries() -> list[list[str]]:
    lines = []
    address = first = _list_libraries()
    while ctypes.string_at(address):
        line = []
        for _ in range(3):
            text = ctypes.string_at(address)
            address += len(text) + 1
            line.append(os.fsdecode(text))
        lines.append(line)
    free(first)
    return lines
