"""The suites: which tests each takes, and how it builds and runs them."""

import os
from dataclasses import dataclass, field
from pathlib import Path

TEST_DIR = Path(__file__).resolve().parent.parent
SOURCE_DIR = TEST_DIR.parent
LLVM_BIN = Path("/usr/lib/llvm-22/bin")
ARCHER = max(Path("/usr/lib").glob("llvm-*/lib/libarcher.so"), default=None)
RELEASES = sorted(int(file.name) for file in (SOURCE_DIR / "offload/device/releases").iterdir())
CXX_FLAGS = f"-O2 -g1 -Wall -Wno-comment -Werror -I{TEST_DIR}/support"
# The mocks of libhsa and libcuda run a program's x86-64 kernels in place of the GPU's.
WITH_TWIN = (
    "-fopenmp-targets=amdgcn-amd-amdhsa,x86_64-pc-linux-gnu"
    " -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a"
)
NVPTX_WITH_TWIN = (
    "-fopenmp-targets=nvptx64-nvidia-cuda,x86_64-pc-linux-gnu"
    " -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_90 -Wno-unknown-cuda-version"
)
# Where gcc, g++ and gfortran offload. tools/dev unpacks them.
OFFLOAD_GCC = Path(os.environ.get("TOMTE_OFFLOAD_GCC", SOURCE_DIR / "build-tools/gcc/usr/bin"))
ONLY_MOCK = {"OMP_TARGET_OFFLOAD": "mandatory", "TOMTE_HOST_DEVICES": "0"}
# Their x86-64 kernels do what no GPU kernel does: pass its limits, and offload.
NOT_ON_MOCKS = ("limits.c", "from_anywhere.c")
C_FLAGS = f"{CXX_FLAGS} -D_GNU_SOURCE="


@dataclass(frozen=True)
class Build:
    """The build tree under test."""

    root: Path
    compiler: str
    sanitize: str
    valgrind: bool

    @property
    def lib(self) -> Path:
        return self.root / "lib/tomte"

    @property
    def cross_triple(self) -> str:
        """Empty unless the build is for another processor, whose tests run under qemu."""
        return "aarch64-linux-gnu" if "aarch64-linux-gnu-" in self.compiler else ""

    @property
    def gnu_prefix(self) -> str:
        return self.cross_triple and f"{self.cross_triple}-"

    @property
    def emulator(self) -> str:
        return self.cross_triple and f"qemu-aarch64 -L /usr/{self.cross_triple}"

    @property
    def clang_flags(self) -> str:
        target = self.cross_triple and f"--target={self.cross_triple}"
        return f"{target} {self.openmp_flags} {self.sanitizer_flags}"

    @property
    def features(self) -> set[str]:
        if self.cross_triple:
            return {"emulated"}
        if self.valgrind:
            return {"valgrind"}
        names = {"thread": "tsan", "address": "asan", "undefined": "ubsan"}
        found = {names[kind] for kind in self.sanitize.split(",") if kind}
        return found | {"sanitizer"} if found else found

    @property
    def sanitizer_flags(self) -> str:
        if self.valgrind:
            return "-gdwarf-4 -DSANITIZED"  # valgrind 3.19 cannot read clang's DWARF 5
        if not self.sanitize:
            return ""
        return (
            f"-Xarch_host -fsanitize={self.sanitize} -fno-sanitize-recover=all -DSANITIZED"
            # Clang's own code for a task's variables and its dependences trips these two.
            " -Xarch_host -fno-sanitize=alignment,vla-bound"
            " -Wno-pass-failed"  # an instrumented simd loop cannot be vectorised
        )

    @property
    def shared_sanitizer_flags(self) -> str:
        """Clang links a host device's image, a shared object, with the program's own archives."""
        if not self.sanitize:
            return self.sanitizer_flags
        folder = LLVM_BIN.parent / "lib/clang/22/lib/linux"
        library = f"libclang_rt.{'tsan' if 'tsan' in self.features else 'asan'}-x86_64"
        return (
            f"{self.sanitizer_flags} -fno-sanitize-link-runtime -Wno-unused-command-line-argument"
            " -Xarch_host -fno-sanitize=undefined"  # its checks in map clauses crash clang
            f" -L{folder} -Wl,-rpath,{folder} -l:{library}.so"
        )

    @property
    def openmp_flags(self) -> str:
        """Selects Tomte's headers and libraries with any compiler."""
        return f"-fopenmp -I{self.lib}/include -L{self.lib} -Wl,-rpath,{self.lib}"


@dataclass(frozen=True)
class Suite:
    folder: str
    features: list[str]
    # The command for each file suffix, and what follows the test's file on it.
    compilers: dict[str, str]
    libraries: str = "-lm -latomic"
    environment: dict[str, str] = field(default_factory=dict)
    # Each run phase is repeated with each of these additions to the environment.
    machines: tuple[dict[str, str], ...] = ({},)
    has_device: bool = True
    # The names of files that are no part of the suite.
    left_out: tuple[str, ...] = ()
    # For files without RUN lines.
    default_script: tuple[str, ...] = ()


def c_and_cxx(c: str, cxx: str, flags: str) -> dict[str, str]:
    return {".c": f"{c} {C_FLAGS} {flags}", ".cpp": f"{cxx} {CXX_FLAGS} {flags}"}


def clang(version: int, flags: str) -> dict[str, str]:
    return c_and_cxx(f"clang-{version}", f"clang++-{version}", flags)


def fortran(compiler: str, build: Build) -> dict[str, str]:
    """Modules are in a format of each compiler's own, so each has a folder."""
    modules = build.lib / "include" / compiler.removesuffix("-22")
    command = f"{compiler} -O2 -I{modules} {build.openmp_flags}"
    return (
        {}
        if build.sanitize or build.cross_triple
        else dict.fromkeys((".f90", ".F90", ".f"), command)
    )


def host_suites(build: Build) -> dict[str, Suite]:
    llvm = clang(22, build.clang_flags) | fortran("flang-22", build)
    gnu_flags = f"{build.openmp_flags} {build.sanitizer_flags} -Wno-deprecated-openmp"
    gnu = c_and_cxx(f"{build.gnu_prefix}gcc", f"{build.gnu_prefix}g++", gnu_flags)
    gnu |= fortran("gfortran", build)
    return {"clang": Suite(".", ["clang", "clang-22"], llvm), "gcc": Suite(".", ["gcc"], gnu)}


def unit_suite(build: Build) -> Suite:
    folders = (
        "runtime/src",
        "runtime/link",
        "offload/src",
        "offload/plugins",
        "offload/device/include",
        "",
    )
    includes = " ".join(f"-I{SOURCE_DIR / folder}" for folder in folders)
    flags = f"{C_FLAGS} {includes} -I{build.lib}/include {build.sanitizer_flags}"
    archives = sorted(build.root.glob("test/unit/lib*_objects.a"), reverse=True)
    return Suite(
        "unit",
        [],
        {".c": f"{build.compiler} {flags}"},
        libraries=" ".join([*map(str, archives), "-lm"]),
        default_script=("%compile", "%run"),
    )


def amdgpu_suites(build: Build) -> dict[str, Suite]:
    """The AMDGPU plugin on the mock of libhsa: by itself, and under the offloading tests."""
    mock = build.root / "test/amdgpu"
    folders = "offload/{plugins,device/include,device/src},test/amdgpu/mock"
    flags = f"-I{SOURCE_DIR}/{{{folders}}} -isystem {mock} {build.sanitizer_flags}"
    objects = build.root / "test/unit/libomptarget_objects.a"
    libomp = f"-L{build.lib} -Wl,-rpath,{build.lib} -lomp"
    on_mock = {"LD_LIBRARY_PATH": str(mock)}
    gpu = "gfx90a:sramecc+:xnack+"
    only_mock = ONLY_MOCK | {"HSA_MOCK_GPUS": f"{gpu},{gpu}", "HSA_MOCK_LINKED": "1"}
    return {
        "amdgpu-plugin": Suite(
            "amdgpu",
            [],
            c_and_cxx(build.compiler, build.compiler, flags),
            libraries=f"{objects} {libomp} -Wl,--as-needed -L{mock} -lhsa-runtime64",
            environment=on_mock,
        ),
        "amdgcn-mock": Suite(
            "offloading",
            ["clang", "clang-22", "amdgcn", "mock"],
            clang(22, f"--config={build.lib}/clang-22.cfg {WITH_TWIN}"),
            # Loaded at start-up, as libhsa is on a machine with a GPU.
            libraries=f"-lm -Wl,--no-as-needed {mock}/libhsa-runtime64.so",
            environment=on_mock | only_mock,
            left_out=NOT_ON_MOCKS,
        ),
    }


def cuda_suites(build: Build) -> dict[str, Suite]:
    """The CUDA plugin on the mock of libcuda: by itself, and under the offloading tests."""
    mock = build.root / "test/cuda"
    # Loaded at start-up, as libcuda is on a machine with a GPU.
    libraries = f"-lm -Wl,--no-as-needed {mock}/libcuda.so"
    # The twins do not use the heap, which the mock would take long to clear.
    environment = ONLY_MOCK | {"LD_LIBRARY_PATH": str(mock), "LIBOMPTARGET_HEAP_SIZE": "4096"}
    flags = f"--config={build.lib}/clang-22.cfg {NVPTX_WITH_TWIN}"
    headers = f"-I{TEST_DIR}/cuda/mock -isystem {mock}/include"
    return {
        "cuda-plugin": Suite(
            "cuda", [], clang(22, f"{flags} {headers}"), libraries, environment=environment
        ),
        "nvptx64-mock": Suite(
            "offloading",
            ["clang", "clang-22", "mock", "cuda-mock"],
            clang(22, flags),
            libraries,
            environment=environment,
            machines=(
                {"CUDA_MOCK_GPUS": "sm_90,sm_90"},
                {"CUDA_MOCK_GPUS": "sm_90:no-memory-operations:no-concurrent-managed"},
            ),
            left_out=NOT_ON_MOCKS,
        ),
    }


def has_driver(device_file: Path) -> bool:
    """The file alone proves nothing: NVIDIA's libraries make it even where there is no driver."""
    try:
        device_file.open("rb").close()
    except OSError:
        return False
    return True


def offload_suites(build: Build, version: int) -> dict[str, Suite]:
    features = ["clang", f"clang-{version}"]
    # A region that fell back to the host would pass most tests.
    mandatory = {"OMP_TARGET_OFFLOAD": "mandatory"}
    late = mandatory | {"LD_LIBRARY_PATH": str(build.root / "test/late_device")}
    config = f"--config={build.lib}/clang-{version}.cfg"
    # Clang 22 does without the file, whose LTO would slow down the suites that run most often.
    tomte = build.openmp_flags if version == 22 else config
    x86 = clang(
        version, f"{tomte} -fopenmp-targets=x86_64-pc-linux-gnu {build.shared_sanitizer_flags}"
    )

    def flang(device: str) -> dict[str, str]:
        config = build.lib / f"flang-{version}.cfg"
        is_used = version == 22 or config.exists()
        command = f"flang-{version} --config={config} -O2 {device}"
        return {".f90": command} if is_used and not build.sanitize else {}

    x86 |= flang("-fopenmp-targets=x86_64-pc-linux-gnu")

    def gpu(vendor: str, device_file: Path, usual_arch: str) -> Suite:
        has_device = has_driver(device_file)
        arch = "native" if has_device else usual_arch
        flags = f"{config} --offload-arch={arch}"
        compilers = clang(version, f"{flags} -Wno-unknown-cuda-version")
        compilers |= flang(f"--offload-arch={arch}")
        return Suite(
            "offloading",
            [*features, "gpu", vendor],
            compilers,
            libraries="-lm",
            environment=mandatory,
            has_device=has_device,
        )

    suites = {
        "x86_64": Suite("offloading", [*features, "host-device"], x86, environment=mandatory),
        "late": Suite("offloading", [*features, "late-device"], x86, environment=late),
        "nvptx64": gpu("nvptx", Path("/dev/nvidiactl"), "sm_90"),
        "amdgcn": gpu("amdgcn", Path("/dev/kfd"), "gfx90a"),
    }
    ending = "" if version == 22 else f"-clang{version}"
    return {name + ending: suite for name, suite in suites.items()}


def gcc_offload_suite(build: Build) -> Suite:
    """Programs from gcc, on the host device, the late device and any GPU."""
    # gcc 12 has CUDA's assembler check its code for sm_35, and makes text relocations.
    flags = (
        f"{build.openmp_flags} -foffload=nvptx-none -no-pie"
        " -foffload-options=nvptx-none=-Wa,--no-verify"
        " -Wno-unused-variable"  # it overlooks a pointer's use in a map clause
    )
    compilers = c_and_cxx(f"{OFFLOAD_GCC}/gcc", f"{OFFLOAD_GCC}/g++", flags)
    compilers[".f90"] = f"{OFFLOAD_GCC}/gfortran -O2 {flags}"
    host = {"TOMTE_GCC_ON_HOST_DEVICE": "true"}
    late = host | {"LD_PRELOAD": str(build.root / "test/late_device/libomptarget.so")}
    return Suite(
        "gcc_offloading",
        ["gcc"],
        compilers,
        libraries="-lm",
        environment={"OMP_TARGET_OFFLOAD": "mandatory"},
        machines=(host, late, {}) if has_driver(Path("/dev/nvidiactl")) else (host, late),
    )


def mpi_suite(build: Build) -> Suite:
    """Open MPI on this machine alone: shared memory and the loopback interface."""
    environment = {
        "OMP_TARGET_OFFLOAD": "mandatory",
        "OMPI_CC": "clang-22",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # the same for Open MPI 5
        "OMPI_MCA_plm": "isolated",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
        "OMPI_MCA_oob_tcp_if_include": "lo",
    }
    flags = f"{C_FLAGS} {build.openmp_flags} -fopenmp-targets=x86_64-pc-linux-gnu"
    return Suite("mpi", [], {".c": f"mpicc.openmpi {flags}"}, environment=environment)


def all_suites(build: Build) -> dict[str, Suite]:
    offload = {"nvptx64-gcc": gcc_offload_suite(build)}
    for release in RELEASES:
        offload |= offload_suites(build, release)
    mocks = amdgpu_suites(build) | cuda_suites(build)
    direct = {"models": Suite("models", [], {".pml": ""}), "unit": unit_suite(build)}
    direct["simulator"] = Suite("simulator", [], {".test": ""})
    adoption = {"package": Suite("package", [], {".test": ""}), "mpi": mpi_suite(build)}
    return host_suites(build) | offload | mocks | direct | adoption


def substitutions(build: Build) -> list[tuple[str, str]]:
    """What tests may use besides %compile, %run and lit's own."""
    inputs = TEST_DIR / "amdgpu/Inputs"
    kernels = f"--target=amdgcn-amd-amdhsa -nogpulib -O2 -w {inputs}/kernels.c {inputs}/bounded.cl"
    return [
        ("%with-twin", WITH_TWIN),
        ("%code-object-22", f"clang-22 {kernels}"),
        ("%code-object-19", f"clang-19 {kernels}"),
        ("%clang", f"clang-22 {C_FLAGS} {build.clang_flags}"),
        ("%gcc", f"{build.gnu_prefix}gcc {C_FLAGS} {build.openmp_flags}"),
        ("%archer", str(ARCHER)),
        ("%lib", str(build.lib)),
        ("%build", str(build.root)),
        ("%root", str(SOURCE_DIR)),
    ]
