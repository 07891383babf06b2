"""gdb commands for a process or a core file that runs on Tomte: gdb -x tomte-gdb.py ...

The libraries beside this file write the stall report; see runtime/link/tomte_inspector.h.
"""

import ctypes
import filecmp
import re
from collections.abc import Iterator
from pathlib import Path

import gdb

FOLDER = Path(__file__).absolute().parent
PARTS = {
    "libomp.so.5": "tomte_link_inspect_threads",
    "libomptarget.so": "tomte_link_inspect_streams",
}

Read = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_size_t, ctypes.c_size_t)
NameCode = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t)
libc = ctypes.CDLL(None)
libc.open_memstream.restype = ctypes.c_void_p


class Inspector(ctypes.Structure):
    _fields_ = (
        ("read", Read),
        ("name_code", NameCode),
        ("shift", ctypes.c_ssize_t),
        ("out", ctypes.c_void_p),
    )


def read(address: int, size: int) -> int:
    try:
        return int.from_bytes(gdb.selected_inferior().read_memory(address, size), "little")
    except gdb.MemoryError:
        return 0


def place_of(address: int) -> str:
    line = gdb.find_pc_line(address)
    if line.symtab and line.line:
        return f"{line.symtab.filename}:{line.line}"
    symbol: str = gdb.execute(f"info symbol {address}", to_string=True)
    return "" if symbol.startswith("No symbol") else symbol.split(" in section")[0]


def name_code(address: int, text: int, room: int) -> None:
    name = place_of(address).encode(errors="replace")[: room - 1] + b"\0"
    ctypes.memmove(text, name, len(name))


def address_of(function: str) -> int | None:
    try:
        return int(gdb.parse_and_eval(f"(unsigned long)&{function}"))
    except gdb.error:
        return None


def report_part(library: str, name: str, address: int) -> str:
    # Only this file's own neighbours are loaded into gdb, never a path that a core file names.
    ours, theirs = FOLDER / library, gdb.solib_name(address)
    if not (theirs and Path(theirs).exists() and filecmp.cmp(ours, theirs, shallow=False)):
        raise gdb.GdbError(f"The program uses {theirs}, not {ours}: load the script beside it.")
    function = ctypes.CDLL(str(ours))[name]
    shift = address - (ctypes.cast(function, ctypes.c_void_p).value or 0)
    text, length = ctypes.c_char_p(), ctypes.c_size_t()
    out = libc.open_memstream(ctypes.byref(text), ctypes.byref(length))
    function(ctypes.byref(Inspector(Read(read), NameCode(name_code), shift, out)))
    libc.fclose(ctypes.c_void_p(out))
    lines = (text.value or b"").decode(errors="replace")
    libc.free(text)
    return lines


def report() -> str:
    """Empty if the process keeps no records."""
    if not gdb.selected_inferior().threads():
        raise gdb.GdbError("There is no process and no core file.")
    # The expression for an address is C, whatever the program's language.
    with gdb.with_parameter("language", "c"):
        found = [(library, name, address_of(name)) for library, name in PARTS.items()]
    if not found[0][2]:
        raise gdb.GdbError("This process does not run on Tomte.")
    threads, *streams = (report_part(lib, name, at) for lib, name, at in found if at)
    return threads and threads + "".join(streams)


def frames_of(thread: gdb.InferiorThread) -> Iterator[gdb.Frame]:
    thread.switch()
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def describe_stack(thread: gdb.InferiorThread) -> str:
    """The outermost function of the runtime that the program's innermost code has called."""
    entry = None
    for frame in frames_of(thread):
        library = Path(gdb.solib_name(frame.pc()) or "").name
        if re.match("lib(omp|gomp|iomp)", library):
            entry = frame.name() or "the runtime"
        elif not re.match(r"lib(c\.|cuda|hsa)", library):
            place = place_of(frame.pc() - (frame.newer() is not None)) or "an unknown place"
            return f"is in {entry} at {place}" if entry else f"works at {place}"
    return "is idle, or waits at the end of a region" if entry else "is outside OpenMP"


def report_from_stacks() -> str:
    selected_thread, selected_frame = gdb.selected_thread(), gdb.selected_frame()
    threads = sorted(gdb.selected_inferior().threads(), key=lambda thread: int(thread.num))
    lines = [f"  LWP {thread.ptid[1]} {describe_stack(thread)}\n" for thread in threads]
    selected_thread.switch()
    selected_frame.select()
    return "".join(lines) + "To see who holds what, run the program with TOMTE_STALL_SIGNAL=USR1.\n"


class InfoOmp(gdb.Command):  # type: ignore[misc]
    """Show what every OpenMP thread, helper and stream is waiting for, and who holds it."""

    def invoke(self, _argument: str, _from_terminal: bool) -> None:
        gdb.write(report() or report_from_stacks())


class OmpThread(gdb.Command):  # type: ignore[misc]
    """Select a thread by its OMPT id: omp-thread ID."""

    def invoke(self, argument: str, _from_terminal: bool) -> None:
        wanted = argument.strip().upper().removeprefix("T")
        system_ids = dict(pair[::-1] for pair in re.findall(r"LWP (\d+), OMPT id (\d+)", report()))
        for thread in gdb.selected_inferior().threads():
            if str(thread.ptid[1]) == system_ids.get(wanted):
                gdb.execute(f"thread {thread.num}")
                return
        known = ", ".join(system_ids) or "none, since no tool has set any"
        raise gdb.GdbError(f"No thread has the OMPT id '{argument.strip()}'. The ids are: {known}.")


InfoOmp("info omp", gdb.COMMAND_STATUS)
OmpThread("omp-thread", gdb.COMMAND_RUNNING)
