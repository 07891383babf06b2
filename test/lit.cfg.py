"""Configures one suite. CMake writes the site file that names it and loads this one."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "harness"))

import suites
from phased_test import PhasedTest

under_valgrind = "valgrind" in lit_config.params
build = suites.Build(Path(config.build_dir), config.build_compiler, config.sanitize, under_valgrind)
suite = suites.all_suites(build)[config.suite_name.removesuffix("-clang22")]

config.name = config.suite_name
config.test_source_root = str(suites.TEST_DIR / suite.folder)
config.suffixes = set(suite.compilers)
config.excludes = {"Inputs", "support", "harness", "offloading", "unit", "amdgpu", "mock"}
config.excludes |= {"cuda", "gcc_offloading", "late_device", "mpi", "simulator", "ptx", "routes"}
config.excludes |= set(suite.left_out)
config.available_features = set(suite.features) | build.features
if suites.ARCHER:
    config.available_features.add("archer")
config.substitutions = suites.substitutions(build)
for release in suites.RELEASES:
    if f"clang-{release}" in suite.features:
        config.substitutions.append(("%release", str(release)))
config.environment["PATH"] = os.pathsep.join([str(suites.LLVM_BIN), os.environ["PATH"]])
if "TOMTE_TEST_CASES" in os.environ:
    config.environment["TOMTE_TEST_CASES"] = os.environ["TOMTE_TEST_CASES"]
config.environment.pop("LD_LIBRARY_PATH", None)
config.test_format = PhasedTest(suite, build, lit_config.params)
