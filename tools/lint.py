#!/usr/bin/env python3
"""Runs every linter on the files that git knows. `tools/dev lint` installs them first."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Tests whose imports are installed only where they run.
UNTYPED = {ROOT / "test/package/routes/scenarios.py"}
Command = list[str | Path]


def source_files(paths: list[str]) -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    names = subprocess.check_output([*listing, *(paths or [str(ROOT)])], text=True).split("\0")
    return [Path(name).resolve() for name in names if Path(name).is_file()]


def test_flags(file: Path) -> list[str]:
    """The flags on a test's first %compile line that decide how it parses."""
    line = re.search(r"RUN:.*%compile(.*)", file.read_text())
    return re.findall(r"(?<= )(?:-D\w+(?:=\w+)?|-fopenmp-\S+|-std=\S+)", line[1]) if line else []


def tidy_commands(files: list[Path], build: Path) -> list[Command]:
    """What CMake does not compile takes its flags from the nearest compile_flags.txt."""
    database = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]) for entry in database}
    commands: list[Command] = []
    for file in files:
        flags = [f"--extra-arg={flag}" for flag in test_flags(file)]
        commands.append(
            ["clang-tidy-22", "--quiet", *([f"-p={build}"] if file in compiled else flags), file]
        )
    return commands


def all_commands(files: list[Path], build: Path) -> list[Command]:
    def ending_in(*suffixes: str) -> list[Path]:
        return [file for file in files if file.suffix in suffixes]

    python = ending_in(".py")
    typed = [file for file in python if ".cfg" not in file.suffixes and file not in UNTYPED]
    shell = [file for file in ending_in("", ".sh") if file.read_bytes().startswith(b"#!/bin/")]
    shell += ending_in(".bash")
    linters = [
        ("clang-format-22 --dry-run --Werror", ending_in(".c", ".h", ".cpp", ".cu")),
        ("ruff check --quiet", python),
        ("ruff format --quiet --diff", python),
        ("shellcheck", shell),
        # The scripts of each folder import their neighbours, so each folder is checked alone.
        *(
            ("mypy", [file for file in typed if file.parent == folder])
            for folder in sorted({file.parent for file in typed})
        ),
    ]
    commands: list[Command] = [[*name.split(), *taken] for name, taken in linters if taken]
    return commands + tidy_commands(ending_in(".c", ".cpp"), build)


def passes(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode:
        print(f"{result.stdout}{result.stderr}{command[0]} failed", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree made with clang")
    parser.add_argument("paths", nargs="*", help="files or folders (default: all)")
    options = parser.parse_args()
    commands = all_commands(source_files(options.paths), options.build.resolve())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(passes, commands)).count(False)
    print(f"lint: {failed} of {len(commands)} commands found problems")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
