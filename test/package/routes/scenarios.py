"""What a user of tomte_openmp can rely on. `try` runs this in a fresh environment.

`scenarios.py NAME...` runs each scenario in a process of its own, as the order of imports counts.
The current folder holds libkernels.so, and libprivate.so with a renamed libgomp as in a wheel.
"""

import ctypes
import json
import multiprocessing
import os
import re
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


@contextmanager
def raises(kind, text):
    try:
        yield
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def import_in_time():
    """A warning would go to standard error, which fails a scenario."""
    import tomte_openmp

    return tomte_openmp


def assert_all_on_tomte(*parts_of_paths):
    import tomte_openmp

    libraries = tomte_openmp.libraries()
    assert all(each.on_tomte for each in libraries), libraries
    for part in parts_of_paths:
        assert any(part in str(each.path) for each in libraries), (part, libraries)


def count_regions(work: Callable[[], object]) -> int:
    """How many parallel regions Tomte's own profile sees."""
    import tomte_openmp

    with tomte_openmp.profile("profile.txt"):
        work()
    return sum(map(int, re.findall(r"(\d+)  parallel  ", Path("profile.txt").read_text())))


def linear_algebra(seed: int) -> None:
    """Products go through the callback, and LU factorisation through OpenBLAS's own threads."""
    import numpy as np
    from scipy import linalg

    a, b = np.random.default_rng(seed).integers(-9, 9, (2, 200, 200)).astype(float)
    exact = np.einsum("ij,jk", a, b)  # without BLAS
    for _ in range(4):
        assert (a @ b == exact).all()
        assert (linalg.blas.dgemm(1, a, b) == exact).all()
        assert np.allclose(np.linalg.solve(a, exact), b)
        assert np.allclose(linalg.lu_solve(linalg.lu_factor(a), exact), b)


def cluster(seed: int) -> float:
    import numpy as np
    from sklearn.cluster import KMeans

    linear_algebra(seed)
    points = np.random.default_rng(0).standard_normal((3000, 8))
    return round(KMeans(4, n_init=1, max_iter=5, random_state=0).fit(points).inertia_, 6)


def blas_threads() -> set[int]:
    from threadpoolctl import threadpool_info

    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@scenario
def mixed():
    """NumPy, SciPy and scikit-learn share Tomte's threads, also in threads and forked children."""
    tomte_openmp = import_in_time()
    import joblib
    import numpy as np
    from scipy import linalg
    from threadpoolctl import threadpool_limits

    expected = cluster(0)
    assert_all_on_tomte("numpy.libs/libscipy_openblas", "scipy.libs/libscipy_openblas", "_k_means")
    count_team = ctypes.CDLL("./libprivate.so").count_default_team
    matrix = np.ones((200, 200))
    with threadpool_limits(3):
        assert count_team() == 3
        assert count_regions(lambda: matrix @ matrix) == 1
        assert count_regions(lambda: linalg.blas.dgemm(1, matrix, matrix)) == 1
        with tomte_openmp.thread_limit(1):
            assert count_team() == 1 and blas_threads() == {1}
            assert count_regions(lambda: matrix @ matrix) == 0
        assert count_team() == 3 and blas_threads() == {3}

    jobs = [joblib.delayed(cluster)(seed) for seed in range(4)]
    assert joblib.Parallel(4, prefer="threads")(jobs) == [expected] * 4
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(cluster, range(2)) == [expected] * 2


@scenario
def blas_from_many_threads():
    """Calls keep off each other's buffers, from threads and from inside a region."""
    import_in_time()
    linear_algebra(0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(linear_algebra, range(4)))

    finished = []
    body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: finished.append(linear_algebra(1)))
    region = ctypes.CDLL(None).GOMP_parallel
    if max(blas_threads()) > 1:
        assert count_regions(lambda: region(body, None, 3, 0)) > 3 * 8
        assert len(finished) == 3


@scenario
def products_beside_lu():
    """Jobs that were numbered from 0 would share the buffers of OpenBLAS's own threads."""
    import_in_time()
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix = np.random.default_rng(0).standard_normal((700, 700))
    with threadpool_limits(3), ThreadPoolExecutor(1) as pool:
        square = matrix @ matrix
        solved = pool.submit(lambda: [np.linalg.solve(matrix, matrix[:, 0]) for _ in range(3)])
        while not solved.done():
            assert np.allclose(matrix @ matrix, square)
        assert np.allclose(solved.result(), np.eye(700)[0])


@scenario
def blas_on_both_sides_of_its_slots():
    """With 32 of 64 threads OpenBLAS runs on Tomte, and with 33 on its own threads."""
    tomte_openmp = import_in_time()
    import numpy as np
    from threadpoolctl import threadpool_limits

    vector = np.ones(100_000)
    for threads, regions in (32, 1), (33, 0):
        with threadpool_limits(threads, "blas"):
            assert count_regions(lambda: vector @ vector) == regions
            assert vector @ vector == len(vector)
            assert [each.on_tomte for each in tomte_openmp.libraries()] == [bool(regions)]


@scenario
def blas_without_a_full_team():
    os.environ["OMP_THREAD_LIMIT"] = "1"
    import_in_time()
    linear_algebra(0)


@scenario
def older_blas():
    """SciPy 1.15 has OpenBLAS 0.3.28, which would crash on our threads. NumPy 2.2.6 has 0.3.29."""
    tomte_openmp = import_in_time()
    linear_algebra(0)
    assert {each.path.parent.name: each.obstacle for each in tomte_openmp.libraries()} == {
        "numpy.libs": None,
        "scipy.libs": "it is older than OpenBLAS 0.3.29",
    }


@scenario
def fork_beside_blas():
    """A fork frees OpenBLAS's buffers, so it waits for the jobs that use them."""
    import_in_time()
    import numpy as np

    matrix, stop = np.ones((300, 300)), threading.Event()

    def multiply():
        while not stop.is_set():
            assert (matrix @ matrix == 300).all()

    with ThreadPoolExecutor(1) as pool, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        other = pool.submit(multiply)
        for _ in range(20):
            if not (child := os.fork()):
                os._exit(0)
            os.waitpid(child, 0)
        stop.set()
        other.result()


@scenario
def api():
    tomte_openmp = import_in_time()
    kernels = ctypes.CDLL("./libprivate.so")
    assert_all_on_tomte("libprivate.so")

    with raises(tomte_openmp.OpenMPError, "past the limit"), tomte_openmp.raising_errors():
        kernels.count_team(10**7)
    with tomte_openmp.raising_errors():
        assert kernels.count_team(64) == 64

    for wrong in 0, 10**20:
        with raises(ValueError, "from 1 to"), tomte_openmp.thread_limit(wrong):
            pass

    for blocks in 1, 2:
        with tomte_openmp.trace('-a "b".json'):
            for _ in range(blocks):
                kernels.count_team(3)
        events = json.loads(Path('-a "b".json').read_text())["traceEvents"]
        assert sum(event["name"].startswith("parallel") for event in events) == 3 * blocks, events
    with raises(tomte_openmp.OpenMPError, "cannot write"), tomte_openmp.trace("absent/trace.json"):
        raise AssertionError("the block has run")
    with tomte_openmp.profile("outer"), raises(tomte_openmp.OpenMPError, "tool already"):
        count_regions(lambda: None)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(kernels.count_team, 2).result() == 2
        with raises(tomte_openmp.OpenMPError, "another thread"):
            count_regions(lambda: None)
    assert count_regions(lambda: kernels.count_team(2)) == 1
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(count_default_team) == kernels.count_default_team()


def count_default_team() -> int:
    return ctypes.CDLL("./libprivate.so").count_default_team()


def import_late() -> str:
    with warnings.catch_warnings(record=True) as caught:
        import tomte_openmp
    [warning] = caught
    assert warning.category is tomte_openmp.LateImportWarning and warning.filename == __file__
    return str(warning.message)


@scenario
def late_for_openblas():
    import numpy  # noqa: F401

    assert "libscipy_openblas64_" in import_late()
    ctypes.CDLL("./libprivate.so")
    libraries = sys.modules["tomte_openmp"].libraries()
    assert {each.threading: each.on_tomte for each in libraries} == {
        "openblas": False,
        "openmp": True,
    }


@scenario
def late_for_openmp():
    """Code on two runtimes would miss each other's teams, so all of it stays."""
    ctypes.CDLL("./libprivate.so")
    message = import_late()
    assert "libprivate.so: it runs on libgomp-private.so" in message and "later" in message
    assert ctypes.CDLL("./libkernels.so").count_team(2) == 2
    assert [each.on_tomte for each in sys.modules["tomte_openmp"].libraries()] == [False, False]


@scenario
def learning_libraries():
    """LightGBM needs the system's libgomp, and PyTorch loads its own into the global scope."""
    import_in_time()
    import joblib
    import lightgbm
    import numpy as np
    import torch

    def train():
        rows = np.random.default_rng(0).standard_normal((5000, 5))
        lightgbm.train({"verbose": -1}, lightgbm.Dataset(rows, rows[:, 0]), 3)

    assert count_regions(train) > 0
    assert count_regions(lambda: torch.ones(10**6).exp()) > 0
    assert_all_on_tomte("lightgbm", "libtorch_cpu")
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(sum_of_ones, [10**6] * 2) == [10**6] * 2
    assert joblib.Parallel(2)([joblib.delayed(np.sum)(range(4))] * 2) == [6, 6]


def sum_of_ones(count: int) -> float:
    import torch

    return torch.ones(count).sum().item()


@scenario
def mkl():
    """libmkl_rt loads Intel's or LLVM's runtime by its path."""
    import_in_time()
    from threadpoolctl import threadpool_info

    library = ctypes.CDLL(str(max(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
    library.cblas_ddot.restype = ctypes.c_double
    count = 10**6
    ones = (ctypes.c_double * count)(*[1] * count)
    assert count_regions(lambda: library.cblas_ddot(count, ones, 1, ones, 1)) > 0
    assert library.cblas_ddot(count, ones, 1, ones, 1) == count
    assert_all_on_tomte("libmkl_intel_thread")
    assert "mkl" in [each["internal_api"] for each in threadpool_info()]


def main() -> None:
    if sys.argv[1] == "--here":
        SCENARIOS[sys.argv[2]]()
        return
    for name in sys.argv[1:]:
        command = [sys.executable, __file__, "--here", name]
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=300)
        if result.returncode or result.stderr:
            sys.exit(f"{result.stderr}{name} has failed, with status {result.returncode}")
        print(f"passed: {name}", flush=True)


if __name__ == "__main__":
    main()
