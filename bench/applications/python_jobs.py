"""Work for PyPI's numeric libraries under their default settings, run by python_libraries.py.

`python_jobs.py NAME` prepares its input, and then does the work once for each line that it reads.
Each time it prints a number that sums up the results, and whether the process is on Tomte.
"""

import multiprocessing
import sys
from collections.abc import Callable
from functools import cache, partial

import numpy as np

Work = Callable[[], float]
STEPS = 16


@cache
def table(rows: int, columns: int) -> "np.ndarray":
    return np.random.default_rng(rows).standard_normal((rows, columns))


def project() -> "np.ndarray":
    """NumPy's part of a step: 4,000 rows of 200 features become rows of 20."""
    rows: np.ndarray = table(4000, 200) @ table(200, 200) @ table(200, 20) / 200
    return rows


def numpy_step(rows: "np.ndarray") -> float:
    return float(np.linalg.solve(table(300, 300), table(300, 4))[0, 0] + (rows.T @ rows)[0, 0])


def scipy_step(rows: "np.ndarray") -> float:
    from scipy import linalg

    square = table(200, 200) + rows[0, 0]
    solved = linalg.solve(square, square[0])[0] + linalg.qr(square)[1][0, 0]
    return float(solved + linalg.eigvalsh(square + square.T)[0])


def sklearn_step(rows: "np.ndarray") -> float:
    from sklearn.cluster import KMeans

    return float(KMeans(16, init=rows[:16], max_iter=10).fit(rows).inertia_)


def lightgbm_step(rows: "np.ndarray") -> float:
    import lightgbm

    options = {"verbose": -1, "force_col_wise": True, "max_bin": 31}
    model = lightgbm.train(options, lightgbm.Dataset(rows, rows[:, 0] * rows[:, 1]), 3)
    return float(model.predict(rows[:100]).sum())


def pytorch_step(rows: "np.ndarray") -> float:
    import torch

    first, second = (
        torch.tensor(table(size, 128) / 8, dtype=torch.float32, requires_grad=True)
        for size in (20, 128)
    )
    loss = (torch.relu(torch.from_numpy(rows).float() @ first) @ second).square().mean()
    loss.backward()
    return float(loss.item())


LIBRARIES = {
    step.__name__.removesuffix("_step"): step
    for step in (numpy_step, scipy_step, sklearn_step, lightgbm_step, pytorch_step)
}


def alternate(library: str, steps: int = STEPS) -> float:
    return sum(LIBRARIES[library](project()) for _ in range(steps))


def alone(library: str) -> Work:
    if library == "numpy":
        return partial(alternate, library)
    rows = project()
    return lambda: sum(LIBRARIES[library](rows) for _ in range(STEPS))


def in_joblib(backend: str, library: str) -> Work:
    """Eight jobs, and a worker for each CPU."""
    from joblib import Parallel, delayed

    jobs = [delayed(alternate)(library, STEPS // 8)] * 8
    return lambda: float(sum(Parallel(n_jobs=-1, backend=backend)(jobs)))


def in_forked_pool(library: str) -> Work:
    def work() -> float:
        with multiprocessing.get_context("fork").Pool() as pool:
            return alternate(library, 1) + sum(pool.starmap(alternate, [(library, 2)] * 4))

    alternate(library, 1)
    return work


SHAPES: dict[str, Callable[[str], Work]] = {
    "alone": alone,
    "loop": lambda library: partial(alternate, library),
    "threads": partial(in_joblib, "threading"),
    "processes": partial(in_joblib, "loky"),
    "fork": in_forked_pool,
}


def main() -> None:
    shape, library = sys.argv[1].split("/")
    work = SHAPES[shape](library)
    for _ in sys.stdin:
        print(work(), "tomte_openmp" in sys.modules, flush=True)


if __name__ == "__main__":
    import python_jobs  # joblib's processes find the functions under this name

    python_jobs.main()
