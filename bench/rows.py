"""The rows, who runs them, and the goals they are held to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

HERE = Path(__file__).resolve().parent
# A bundle has its programs, and no source tree.
RELEASES = [*HERE.parent.glob("offload/device/releases/*"), *HERE.glob("bench/gpu-clang*")]
# The column "tomte" is clang 22's.
OTHER_CLANGS = sorted({f"clang{file.name[-2:]}" for file in RELEASES} - {"clang22"})


@dataclass(frozen=True)
class Allowance:
    """How far a figure may exceed the peer's."""

    times: float
    plus: float

    def limit(self, theirs: float) -> float:
        return self.times * theirs + self.plus

    def allows(self, ours: float, theirs: float) -> bool:
        return ours <= self.limit(theirs)


NEVER_SLOWER = Allowance(1.1, 1e-3)
NEVER_TWICE_THE_MEMORY = Allowance(2, 16e6)


@dataclass(frozen=True)
class Goal:
    speedup: float | None = None  # at least this over the best peer
    over_floor: float | None = None  # at most this multiple of the floor
    limit: float | None = None  # at most this, in the row's unit
    # Where the hardware does not allow the above, this multiple of the floor will do.
    or_floor: float | None = None
    # The runtime is a negligible part of the row, so only a steady loss counts as one.
    allows_tie: bool = False
    # NEVER_SLOWER and NEVER_TWICE_THE_MEMORY, for each build against its compiler's runtime.
    never_loses: bool = False


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    goal: Goal
    unit: str = "s"
    environment: dict[str, str] = field(default_factory=dict, compare=False)
    only_compiler: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.group}/{self.name}"


@dataclass(frozen=True)
class Contender:
    name: str
    role: Literal["tomte", "peer", "floor", "other"]  # other: a second build of Tomte
    program: str
    libraries: tuple[Path, ...] = ()
    environment: dict[str, str] = field(default_factory=dict, compare=False)


def rows(group: str, names: str, goal: Goal, unit: str = "s") -> Iterator[Row]:
    return (Row(group, name, goal, unit) for name in names.split())


RECORDER = "tools/libtomte-record.so"
PROGRAMS = ("cholesky", "merge_sort", "tree_search", "conjugate_gradient")
NOT_SLOWER = Goal(speedup=1)
LEVEL = Goal(speedup=0.98)
# Goals for the geometric mean of a group's speed-ups.
MEAN_GOALS = {"constructs": 2, "tasks": 6}
# The peers are so slow on these that they would carry the mean.
LEFT_OUT_OF_MEANS = ("nested", "team_size_change")

HOST_ROWS = [
    *rows("constructs", "parallel barrier reduction single critical lock", NOT_SLOWER),
    *rows("constructs", "lock_uncontended ordered dynamic_chunk guided_loop", NOT_SLOWER),
    *rows("constructs", "team_size_change nested nested_inactive", NOT_SLOWER),
    *rows("constructs", "oversubscribed_parallel oversubscribed_barrier", NOT_SLOWER),
    *rows("tasks", "one_producer all_producing recursive_tied recursive_untied", Goal(1.25)),
    *rows("tasks", "taskloop chain wavefront fan_out fan_in", Goal(1.25)),
    *rows("work", "spread_from_loop spread_from_taskloop taken_from_busy_producer", LEVEL),
    *rows("work", "region_after_serial_work", LEVEL),
    *rows("programs", "cholesky_fine merge_sort_fine tree_search_fine", Goal(1.5)),
    Row("programs", "conjugate_gradient_fine", Goal(1.5, or_floor=1.15)),
    *(Row("programs", f"{program}_coarse", Goal(1, allows_tie=True)) for program in PROGRAMS),
    Row("sharing", "barriers_beside_busy_process", Goal(2, or_floor=1.15)),
    Row("sharing", "barriers_confined_to_one_cpu", NOT_SLOWER),
    Row("sharing", "idle_cpu", Goal(limit=0.01), "CPUs"),
    *rows("sharing", "cpu_between_regions cpu_while_waiting", Goal(limit=0.15), "CPUs"),
    Row("sharing", "cpu_while_passive", Goal(limit=0.02), "CPUs", {"OMP_WAIT_POLICY": "passive"}),
    Row("start", "start_time", Goal(limit=0.5e-3, or_floor=1.15)),
    Row("start", "start_memory", Goal(), "B"),
    *(
        Row("scaling", f"{work}_{cost}", Goal(limit=1.15), "x")
        for work in ("tasks", "dependences", "threads")
        for cost in ("time", "memory")
    ),
]

NEVER_LOSES = Goal(never_loses=True)

UNEVEN_ROWS = [
    *rows("uneven", "chains_one_by_one long_tasks_at_depth_3 long_tasks_at_depth_5", NEVER_LOSES),
    Row("uneven", "consumers_after_event", NEVER_LOSES),
    Row("uneven", "consumers_with_priority", NEVER_LOSES, "s", {"OMP_MAX_TASK_PRIORITY": "1"}),
    *rows("uneven", "rare_blocking_tasks rare_blocking_dependent_tasks", NEVER_LOSES),
    Row("uneven", "blocking_cluster_in_taskloop", NEVER_LOSES),
    *rows("uneven", "sender_behind_20k_tasks sender_behind_40k_tasks", NEVER_LOSES),
    Row("uneven", "triangle_by_runtime_schedule", NEVER_LOSES, only_compiler="gcc"),
    Row("uneven", "results_committed_in_order", NEVER_LOSES, only_compiler="gcc"),
    *rows("contended", "producer_behind_polled_lock crowded_mixed_barriers", NEVER_LOSES),
    *rows("contended", "thread_per_request two_jobs_with_own_spin", NEVER_LOSES),
    Row("contended", "two_teams_with_own_spin", NEVER_LOSES),
]

LIBRARY_ROWS = [Row("libraries", f"{program}_fine", Goal(2)) for program in PROGRAMS]

DEVICE_ROWS = [
    *rows("device", "launch launch_small_maps nowait_chain nowait_independent", Goal(3)),
    *rows("device", "product_16 product_64 lookup_1k lookup_32k lookup_1m", NOT_SLOWER),
    *rows("device", "attach_scattered rows_in_pool strided_update", NOT_SLOWER),
    Row("device", "busy_threads_over_cpus", Goal(limit=1), "threads"),
    Row("device", "idle_cpu", Goal(limit=0.01), "CPUs"),
    Row("device", "draining_cpu", Goal(limit=0.05), "CPUs"),
    Row("device", "start_time", Goal(limit=2e-3)),
    Row("device", "start_memory", Goal(limit=4e6), "B"),
]

GPU_ROWS = [
    *rows("gpu", "launch launch_small_maps", Goal(2, over_floor=1.15)),
    *rows("gpu", "time_loop nowait_chain", Goal(over_floor=0.67)),
    Row("gpu", "nowait_independent", Goal(over_floor=1.25)),
    *rows("gpu", "launch_16_threads product_16 product_64", Goal(3)),
    *rows("gpu", "round_trip round_trip_4m", Goal(over_floor=2)),
    *rows("gpu", "halo_step halo_column", Goal(over_floor=1.25)),
    Row("gpu", "deep_copy", Goal(over_floor=4)),
    Row("kernels", "triad", Goal(over_floor=1.05)),
    Row("kernels", "dot", Goal(over_floor=1.10)),
    *rows("kernels", "row_sums small_sum", Goal(over_floor=1.25)),
    *rows("kernels", "stencil_3d local_array", Goal(over_floor=1.15)),
    Row("kernels", "histogram", Goal(over_floor=1.5)),
    *rows("kernels", "stencil sparse generic_mode short_rows", NOT_SLOWER),
    *rows("kernels", "uneven_sum sum_many_teams stencil_across structures", NOT_SLOWER),
    Row("soak", "memory_after_million_regions", Goal(limit=1.05), "x"),
]

# gcc's programs on a GPU.
GCC_ROWS = [
    *rows("gcc", "launch launch_small_maps", Goal(over_floor=1.5)),
    Row("gcc", "nowait_chain", Goal(over_floor=2)),
    Row("gcc", "triad_simd", Goal(over_floor=1.2)),
    *rows("gcc", "triad dot", Goal(3, over_floor=1.7)),
    *rows("gcc", "dot_simd small_sum stencil stencil_3d sparse", NOT_SLOWER),
    *rows("gcc", "row_sums short_rows local_array histogram sum_many_teams", NOT_SLOWER),
    Row("gcc", "first_run", NOT_SLOWER),
    # A CUDA program takes about 0.3 s, and the goal is at most 0.1 s more.
    Row("gcc", "second_run", Goal(over_floor=1.3)),
]

TOOL_ROWS = [*rows("tools", "traced_task traced_dependent_task", Goal(limit=1.05), "x")]

TABLES = {
    "host": HOST_ROWS,
    "uneven": UNEVEN_ROWS,
    "libraries": LIBRARY_ROWS,
    "tools": TOOL_ROWS,
    "device": DEVICE_ROWS,
    "gpu": GPU_ROWS,
    "gcc": GCC_ROWS,
}
GPU_TABLES = ("gpu", "gcc")


def openmp_pair(stem: str, compiler: str, tomte: Path, peers: Path) -> tuple[Contender, Contender]:
    """Tomte and the compiler's own runtime, on the same program."""
    program, runtime = f"{stem}-{compiler}", {"clang": "libomp", "gcc": "libgomp"}[compiler]
    return (
        Contender(f"tomte-{compiler}", "tomte", program, (tomte,)),
        Contender(runtime, "peer", program, (peers / "host" / runtime,)),
    )


def contenders(table: str, tomte: Path, peers: Path) -> list[Contender]:
    llvm_22 = (peers / "llvm-22/usr/lib/llvm-22/lib", peers / "host/libomp")
    no_helpers = {"LIBOMP_USE_HIDDEN_HELPER_TASK": "0"}
    as_under_profile = {
        "OMP_TOOL_LIBRARIES": str(tomte / RECORDER),
        "TOMTE_RECORDING_FOLDER": str(tomte.parents[1] / "bench"),
        "TOMTE_RECORDING_TOTALS": "1",
    }
    tomte_clang, llvm = openmp_pair("host", "clang", tomte, peers)
    tomte_gcc, gnu = openmp_pair("host", "gcc", tomte, peers)
    return {
        "host": [
            *(tomte_clang, tomte_gcc, llvm, gnu),
            Contender("libiomp5", "peer", "host-clang", (peers / "intel/libomp",)),
            Contender("floor", "floor", "host-floor"),
        ],
        "uneven": [tomte_clang, tomte_gcc, llvm, gnu],
        "libraries": [
            *(tomte_clang, tomte_gcc),
            Contender("onetbb", "peer", "host-tbb", (peers / "libraries/lib",)),
            Contender("taskflow", "peer", "host-taskflow"),
        ],
        "tools": [Contender("tomte", "tomte", "tracing", (tomte,))],
        "device": [
            Contender("tomte", "tomte", "device", (tomte,)),
            Contender("llvm", "peer", "device", llvm_22),
            Contender("llvm-no-helpers", "peer", "device", llvm_22, no_helpers),
        ],
        "gpu": [
            Contender("tomte", "tomte", "gpu-tomte", (tomte,)),
            *(Contender(name, "tomte", f"gpu-{name}", (tomte,)) for name in OTHER_CLANGS),
            # LLVM's program, with its device runtime inside, on our two libraries.
            Contender("drop-in", "tomte", "gpu-llvm", (tomte,)),
            Contender("waiting", "tomte", "gpu-tomte", (tomte,), {"TOMTE_RUN_AHEAD": "false"}),
            Contender("profiled", "tomte", "gpu-tomte", (tomte,), as_under_profile),
            Contender("llvm", "peer", "gpu-llvm", (peers / "llvm-19/usr/lib/llvm-19/lib",)),
            Contender("cuda", "floor", "gpu-cuda"),
        ],
        "gcc": [
            Contender("gcc", "tomte", "gpu-gcc", (tomte,)),
            Contender("libgomp", "peer", "gpu-gcc", (tomte.parents[1] / "bench/libgomp",)),
            Contender("cuda", "floor", "gpu-cuda"),
        ],
    }[table]
