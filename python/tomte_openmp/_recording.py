"""Records a block of code for `tomte profile` or `tomte trace`.

The command runs a shell, which prints the variables that it has been given and then waits. This
process starts the recorder with those variables. When the shell ends, the command writes its report
of all that was recorded.
"""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from . import _native
from ._api import OpenMPError

STAND_IN = ["/bin/sh", "-c", r"env -0 && printf '\0' && read -r _"]
VARIABLE_PREFIX = "TOMTE_RECORDING_"


def make_scratch_folder() -> Path:
    """It lasts as long as the process, since children that are forked later go on recording."""
    folder, owner = tempfile.mkdtemp(prefix="tomte-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return Path(folder)


def read_variables(pipe: IO[bytes]) -> dict[str, str]:
    """Empty if the command has ended instead."""
    text = b""
    while not text.endswith(b"\0\0") and (more := os.read(pipe.fileno(), 65536)):
        text += more
    return dict(line.split("=", 1) for line in os.fsdecode(text).split("\0") if "=" in line)


def start_recorder(variables: dict[str, str], scratch: Path) -> None:
    # A recorder is made to start once, so each block loads a copy of its own.
    copy = shutil.copy(variables["OMP_TOOL_LIBRARIES"], scratch)
    added = {
        name: value
        for name, value in variables.items()
        if name.startswith(VARIABLE_PREFIX) and name not in os.environ
    }
    os.environ.update(added)
    try:
        failure = _native.start_tool(os.fsencode(copy))
    finally:
        for name in added:
            del os.environ[name]
    if failure:
        raise OpenMPError(
            f"cannot record this block: {os.fsdecode(failure)}; "
            "`tomte profile python` and `tomte trace python` record a whole program"
        )


@contextmanager
def recording(verb: str, file: str | os.PathLike[str] | None) -> Iterator[None]:
    """The report goes to `file`, or if that is None to sys.stderr."""
    scratch, owner = make_scratch_folder(), os.getpid()
    output = [] if file is None else ["-o", os.fspath(file)]
    command = subprocess.Popen(
        [_native.COMMAND, verb, *output, *STAND_IN],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the block
    )
    assert command.stdout
    variables = read_variables(command.stdout)
    if not variables:
        raise OpenMPError(os.fsdecode(command.communicate()[1]).strip())
    try:
        start_recorder(variables, scratch)
    except BaseException:
        command.kill()  # or it would write an empty report
        command.communicate()
        raise
    try:
        yield
    finally:
        if os.getpid() == owner:
            _native.stop_tool()
            messages = os.fsdecode(command.communicate(b"\n")[1])
            Path(variables[f"{VARIABLE_PREFIX}FOLDER"]).mkdir(exist_ok=True)
            if command.returncode:
                raise OpenMPError(messages.strip())
            if file is None:
                sys.stderr.write(messages.replace(f"{STAND_IN[0]} ran", "the block ran"))
