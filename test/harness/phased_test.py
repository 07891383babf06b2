"""A lit format that tells building a test from running it.

A RUN line with %run starts a run phase, which lasts until the next line with a compiler on it.
Build phases run everywhere. Run phases need the suite's device: without one they are skipped,
and with `--param bundle=DIR` they are saved with their files for another machine.
"""

import itertools
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner
import valgrind
from script import run_commands
from suites import Build, Suite

BUILT = lit.Test.ResultCode("BUILT", "Built but Not Run", False)


def mark_run_phases(commands: list[str]) -> Iterator[tuple[bool, str]]:
    running = False
    for command in commands:
        if "$TEST_WRAPPER" in command:
            running = True
        elif re.search(r"\b(clang|flang|gcc|gfortran|g\+\+)[^\s/]* -", command):
            running = False
        yield running, command


def remove_all(paths: set[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


class PhasedTest(lit.formats.FileBasedTest):  # type: ignore[misc]
    def __init__(self, suite: Suite, build: Build, params: dict[str, str]) -> None:
        self.suite = suite
        self.build = build
        self.bundle = Path(params["bundle"]).resolve() if "bundle" in params else None
        self.limit = float(params.get("timeout", 120))
        self.repeat = int(params.get("repeat", 1))
        self.wrapper = params.get("wrapper", build.emulator)

    def execute(self, test: Any, _lit_config: Any) -> Any:
        if self.bundle and "mock" in self.suite.features:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "a bundle has no mock")
        default = list(self.suite.default_script)
        script = lit.TestRunner.parseIntegratedTestScript(test, require_script=not default)
        if isinstance(script, lit.Test.Result):
            return script
        folder = Path(test.getExecPath() + ".dir")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        script = self.expand(test, script or default, folder)
        wrapper = self.wrapper
        if self.build.valgrind:
            wrapper = valgrind.wrapper(folder)
            if reason := valgrind.reason_to_skip(Path(test.getSourcePath()), script):
                print(f"Skipped {test.getFullName()}: {reason}", flush=True)
                return lit.Test.Result(lit.Test.UNSUPPORTED, reason)
        env = test.config.environment | self.suite.environment | {"TEST_WRAPPER": wrapper}

        code, log = lit.Test.PASS, ""
        marked = mark_run_phases(script)
        for number, (running, lines) in enumerate(itertools.groupby(marked, lambda m: m[0])):
            commands = [command for _, command in lines]
            if running and (self.bundle or not self.suite.has_device):
                code = BUILT
                if self.bundle and not test.isExpectedToFail():
                    self.save(test, commands, folder, self.bundle, number)
                continue
            inputs = set(folder.iterdir())
            for machine in self.suite.machines * self.repeat if running else [{}]:
                remove_all(set(folder.iterdir()) - inputs)
                outcome = run_commands(commands, folder, env | machine, self.limit)
                reports = valgrind.reports(folder)
                if reports or not outcome.passed:
                    log += "".join(f"With {name}={value}\n" for name, value in machine.items())
                    return lit.Test.Result(lit.Test.FAIL, log + outcome.log + reports)
            log += outcome.log
        return lit.Test.Result(code, log)

    def expand(self, test: Any, script: list[Any], folder: Path) -> list[str]:
        compiler = self.suite.compilers[Path(test.getSourcePath()).suffix]
        # The files of a bundle move, so they must not know each other by absolute paths.
        program = "./test" if self.bundle else str(folder / "test")
        substitutions = [
            # A line with its own -o builds something else, such as an object or a library.
            (r"%compile(?=[^|&;]* -c\b)", f"{compiler} %s"),
            (r"%compile(?=[^|&;]* -o )", f"{compiler} %s {self.suite.libraries}"),
            (r"%compile", f"{compiler} %s -o %t {self.suite.libraries}"),
            (r"%run", "$TEST_WRAPPER %t"),
            (r"%t", program),
            *lit.TestRunner.getDefaultSubstitutions(test, str(folder), str(folder / "test")),
        ]
        conditions = dict.fromkeys(test.config.available_features, True)
        lines = lit.TestRunner.applySubstitutions(script, substitutions, conditions)
        commands = (re.sub(r"^%dbg\([^)]*\)", "", line).strip() for line in lines)
        return [command for command in commands if command]

    def save(self, test: Any, commands: list[str], folder: Path, bundle: Path, phase: int) -> None:
        source = Path(test.getSourcePath())
        target = bundle.joinpath("tests", test.config.name, *test.path_in_suite, str(phase))
        shutil.copytree(folder, target, symlinks=True)
        shutil.copy(source, target)

        def relocate(text: str) -> str:
            text = text.replace(str(source), source.name)
            text = text.replace(str(self.build.root / "bin"), "$BUNDLE/bin")
            return text.replace(str(self.build.lib), "$BUNDLE/lib")

        plan = {"commands": list(map(relocate, commands)), "environment": self.suite.environment}
        (target / "plan.json").write_text(json.dumps(plan, indent=1))
