"""Puts every Python process of this environment on Tomte, or takes them off again."""

import argparse
import os
import signal
import sys
import sysconfig
from pathlib import Path

from . import _native, _start

# Python runs the `import` lines of such files as it starts. This one outlives `pip uninstall`.
SWITCH = Path(sysconfig.get_path("purelib"), "tomte-openmp-on.pth")
SWITCH_TEXT = """\
# Made by `python -m tomte_openmp on`. Deleting it turns Tomte off.
import sys; exec("try: import tomte_openmp\\nexcept ModuleNotFoundError: pass")
"""


def run_command() -> None:
    """The `tomte` script. Programs must not inherit what Python and the import have changed."""
    if not _start.USER_HAS_SET_TIMEOUT:
        del os.environ[_start.TIMEOUT_VARIABLE]
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(_native.COMMAND, ["tomte", *sys.argv[1:]])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tomte_openmp", description=__doc__)
    parser.add_argument("action", choices=["on", "off", "status"], type=str.lower)
    action = parser.parse_args().action
    try:
        if action == "on":
            SWITCH.write_text(SWITCH_TEXT)
        elif action == "off":
            SWITCH.unlink(missing_ok=True)
    except OSError as error:
        sys.exit(f"tomte_openmp: cannot turn Tomte {action}: {error}")
    print(f"Tomte is {'on' if SWITCH.exists() else 'off'} for {sys.prefix}")


if __name__ == "__main__":
    main()
