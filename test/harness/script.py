"""Runs a test's commands. Bundles carry this file, so it needs the standard library alone."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple


class Outcome(NamedTuple):
    passed: bool
    log: str


def run_commands(commands: list[str], folder: Path, env: dict[str, str], limit: float) -> Outcome:
    """Stops at the first command that fails. No process outlives the call."""
    script = "\n".join(["set -xo pipefail", *(f"{{ {line}\n}} || exit" for line in commands)])
    log_path = folder / "commands.log"
    with log_path.open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-c", script],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            ending = f"exit status {shell.wait(limit)}"
        except subprocess.TimeoutExpired:
            ending = f"timed out after {limit:g} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    return Outcome(shell.wait() == 0, f"{log_path.read_text(errors='replace')}{ending}\n")
