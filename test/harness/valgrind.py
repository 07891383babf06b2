"""What `--param valgrind` adds: each test program runs under Memcheck, and any report fails it.

Reports go to files, since an exit status would miss those of a child or of an expected failure.
"""

import re
from pathlib import Path

MARKER = "memcheck-error"
OPTIONS = (
    "--quiet",
    "--fair-sched=yes",  # or a spinning thread is never replaced
    "--read-inline-info=no",  # most of the time to start
    "--vgdb=no",
    "--soname-synonyms=somalloc=nouserintercepts",  # some tests bring a malloc that fails
    "--leak-check=full",
    # glibc's own record of a thread that is still alive counts as possibly lost.
    "--show-leak-kinds=definite,indirect",
    "--errors-for-leak-kinds=definite,indirect",
    f"--suppressions={Path(__file__).with_name('foreign.supp')}",
    f"--error-markers={MARKER}",
)


def wrapper(folder: Path) -> str:
    return " ".join(["valgrind", *OPTIONS, f"--log-file={folder}/valgrind.%p.log"])


def reports(folder: Path) -> str:
    logs = (path.read_text(errors="replace") for path in sorted(folder.glob("valgrind.*.log")))
    return "".join(log for log in logs if MARKER in log)


def reason_to_skip(source: Path, commands: list[str]) -> str | None:
    if stated := re.search(r"\bNO-VALGRIND: *(.+)", source.read_text()):
        return stated[1]
    if any("-fsanitize=" in command for command in commands):
        return "it is built with a sanitizer"
    if not any("$TEST_WRAPPER" in command for command in commands):
        return "it runs no program through %run"
    return None
