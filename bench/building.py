"""What run.py and search.py share: their common options, and the call of the Makefile."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def absolute(text: str) -> Path:
    return Path(text).resolve()


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return absolute(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from error


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parser(description: str, filter_of: str) -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(description=description)
    add = common.add_argument
    add("filter", nargs="?", default="", type=pattern, help=f"regular expression for {filter_of}")
    add("--build", type=absolute, default=HERE.parent / "build", help="Tomte's build tree")
    add("--peers", type=absolute, default=f"{Path.home()}/.cache/tomte/peers", help="where they go")
    return common


def make(options: argparse.Namespace, arguments: list[str]) -> None:
    settings = [f"BUILD={options.build}", f"PEERS={options.peers}"]
    command = ["make", "-s", f"-j{os.cpu_count()}", "-C", str(HERE), *settings, *arguments]
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit("the benchmarks could not be built")
