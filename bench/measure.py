"""Runs the benchmark programs, taking turns so that a change in the machine reaches all alike."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rows import Contender, Row


@dataclass(frozen=True)
class Sample:
    value: float
    hand_over: float  # seconds for a cache line to move between the CPUs just afterwards, or 0
    peak_memory: float


# One a round. None is a crash, a hang or a wrong result.
Samples = list[Sample | None]
Results = dict[Row, dict[Contender, Samples]]


def environment_of(contender: Contender) -> dict[str, str]:
    env = os.environ | contender.environment | {"OMP_TARGET_OFFLOAD": "mandatory"}
    folders = [*map(str, contender.libraries), env.get("LD_LIBRARY_PATH", "")]
    return env | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}


def check_libraries(program: Path, contender: Contender) -> None:
    """The loader would take the system's runtime for a missing one without a word."""
    listing = subprocess.check_output(["ldd", program], env=environment_of(contender), text=True)
    for name, path in re.findall(r"(libg?omp\S*) => (\S+)", listing):
        if Path(path).parent not in contender.libraries:
            sys.exit(f"{contender.name} has no {name} in {contender.libraries[0]}")


@dataclass(frozen=True)
class Runner:
    programs: Path
    timeout: float

    def run(self, contender: Contender, rows: list[Row]) -> tuple[list[str], str]:
        """Returns the lines printed, and what went wrong."""
        env = environment_of(contender)
        for row in rows:
            env |= row.environment
        program = self.programs / contender.program
        command = ["timeout", "-sKILL", str(self.timeout), str(program), *(r.name for r in rows)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        return done.stdout.splitlines(), f"status {done.returncode}: {done.stderr[-400:].strip()}"

    def values(self, contender: Contender, rows: list[Row]) -> Iterator[tuple[Row, Sample | None]]:
        """One process runs all the rows. After a failure a new one takes the rest."""
        while rows:
            lines, trouble = self.run(contender, rows)
            printed = {name: figures for name, *figures in map(str.split, lines)}
            for row in rows:
                if row.name in printed:
                    yield row, Sample(*map(float, printed[row.name]))
            rows = [row for row in rows if row.name not in printed]
            if rows:
                print(f"{contender.name} failed {rows[0].full_name}, {trouble}", file=sys.stderr)
                yield rows.pop(0), None

    def measure(
        self, batches: list[list[Row]], contenders: list[Contender], rounds: int
    ) -> Results:
        for contender in contenders:
            check_libraries(self.programs / contender.program, contender)
        # Without arguments a program lists its rows. A floor has only some.
        floors = {c: set(self.run(c, [])[0]) for c in contenders if c.role == "floor"}
        results: Results = {row: defaultdict(list) for batch in batches for row in batch}
        for turn in range(rounds):
            for batch in batches:
                for contender in contenders[:: -1 if turn % 2 else 1]:
                    known = floors.get(contender)
                    rows = [row for row in batch if known is None or row.name in known]
                    rows = [row for row in rows if contender.program.endswith(row.only_compiler)]
                    for row, value in self.values(contender, rows):
                        results[row][contender].append(value)
        return results
