"""ViennaCL's sparse and iterative linear algebra: loops with irregular bounds, checked against NumPy."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .packages import Packages, run
from .recipe import GCN_TARGETS, R600_TARGETS, Argument, Launch, Recipe, by_value, driver, launch, output, random_for

DTYPES = {"int": "i4", "float": "f4", "double": "f8"}
# OpenCL's bounds in ulps, and one more for NumPy's own error.
FUNCTIONS: dict[str, tuple[np.ufunc, int]] = {
    "acos": (np.arccos, 5), "asin": (np.arcsin, 5), "atan": (np.arctan, 6), "cos": (np.cos, 5), "cosh": (np.cosh, 5),
    "exp": (np.exp, 4), "log": (np.log, 4), "log10": (np.log10, 4), "sin": (np.sin, 5), "sinh": (np.sinh, 5),
    "sqrt": (np.sqrt, 4), "tan": (np.tan, 6), "tanh": (np.tanh, 6), "ceil": (np.ceil, 0), "floor": (np.floor, 0),
}  # fmt: skip

Random = np.random.RandomState


@dataclass(frozen=True)
class Program:
    header: str
    template: str
    elements: list[str]
    launcher: Callable[[Random, str], list[Launch]] | None = None


def layout(size: int) -> Argument:
    """A vector's start, stride, size and padded size."""
    return by_value(np.array([0, 1, size, size], "u4"))


def sparse(random: Random, dtype: str, rows: int, columns: int, density: float) -> np.ndarray:
    """Small whole numbers, so that sums are exact, with rows of very different lengths and none empty."""
    present = random.rand(rows, columns) < 2 * density * random.rand(rows, 1)
    present[np.arange(rows), np.arange(rows) % columns] = True
    return (present * random.randint(1, 9, present.shape) * random.choice([-1, 1], present.shape)).astype(dtype)


def compress(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each row starts, then each element's column and value."""
    rows, columns = matrix.nonzero()
    return np.searchsorted(rows, np.arange(len(matrix) + 1)).astype("u4"), columns.astype("u4"), matrix[rows, columns]


def _csr_product(random: Random, dtype: str) -> list[Launch]:
    matrix, x = sparse(random, dtype, 85, 200, 0.08), random.randint(-9, 9, 200).astype(dtype)
    starts, columns, values = compress(matrix)
    # Many rows, a few rows and a single row in a workgroup each take their own path.
    blocks = np.array([0, 40, 80, 84, 85], "u4")
    vectors = [x, layout(200), output(matrix @ x), layout(85)]
    return [launch("vec_mul", [4], [128], starts, columns, blocks, values, 4, *vectors)]


def _coo_product(random: Random, dtype: str) -> list[Launch]:
    matrix, x = sparse(random, dtype, 90, 120, 0.1), random.randint(-9, 9, 120).astype(dtype)
    starts, _, values = compress(matrix)
    one = np.dtype(dtype).type(1)
    vectors = [x, layout(120), one, output(matrix @ x), layout(90), one - one]
    local = [{"local": 4 * 128}, {"local": x.itemsize * 128}]
    return [launch("vec_mul", [3], [128], np.argwhere(matrix).astype("u4"), values, starts[::30], *vectors, *local)]


def _triangular_solve(random: Random, dtype: str) -> list[Launch]:
    matrix = np.tril(sparse(random, dtype, 60, 60, 0.15), -1) + np.eye(60, dtype=dtype)
    x = random.randint(-9, 9, 60).astype(dtype)
    return [launch("unit_lu_forward", [1], [128], *compress(matrix), output(x, matrix @ x), 60)]


def _scan(random: Random, dtype: str) -> list[Launch]:
    # The kernel keeps its running total in an unsigned integer, whatever the element type.
    x = random.randint(0, 99, (3, 256)).astype(dtype)
    x.flat[700:] = 0
    sums = x.cumsum(1, dtype)
    return [launch("scan_1", [3], [128], x, 0, 1, 700, output(sums.ravel()[:700]), 0, 1, 0, output(sums[:, -1]))]


def _functions(random: Random, dtype: str) -> list[Launch]:
    launches = []
    for name, (function, ulp) in FUNCTIONS.items():
        x = random.uniform(-1, 1, 300) * (1 if name in ("acos", "asin") else 10 ** random.uniform(-2, 1.5, 300))
        x = (abs(x) if name in ("log", "log10", "sqrt") else x).astype(dtype)
        want = output(function(x.astype(np.longdouble)).astype(dtype), ulp=ulp)
        launches.append(launch(f"{name}_assign", [2], [128], want, layout(300), x, layout(300)))
    return launches


PROGRAMS = {
    "csr": Program("compressed_matrix", "compressed_matrix", ["float", "double"], _csr_product),
    "csr-solve": Program("compressed_matrix", "compressed_matrix_solve", ["float", "double"], _triangular_solve),
    "coo": Program("coordinate_matrix", "coordinate_matrix", ["float", "double"], _coo_product),
    "scan": Program("scan", "scan", ["int", "float"], _scan),
    "functions": Program("vector_element", "vector_element", ["float", "double"], _functions),
    "bisect": Program("bisect", "bisect_kernel", ["float", "double"]),
    "spai": Program("spai", "spai", ["float", "double"]),
    "fft": Program("fft", "fft", ["float", "double"]),
}


def recipes(packages: Packages) -> Iterator[Recipe]:
    return from_programs(packages, PROGRAMS)


def from_programs(packages: Packages, programs: dict[str, Program]) -> Iterator[Recipe]:
    cases = [(f"{name}-{element}", each, element) for name, each in programs.items() for element in each.elements]
    includes = "".join(f"#include <viennacl/linalg/opencl/kernels/{each.header}.hpp>\n" for each in programs.values())
    types = ", ".join(f"viennacl::linalg::opencl::kernels::{each.template}<{element}>" for _, each, element in cases)
    texts = _printed(packages, f"{driver('viennacl-print.cpp')}{includes}int main() {{ return print<{types}>(); }}\n")
    for (name, program, element), source in zip(cases, texts, strict=True):
        launches = program.launcher(random_for(name), DTYPES[element]) if program.launcher else []
        targets = GCN_TARGETS + (() if element == "double" else R600_TARGETS)
        yield Recipe(f"viennacl/{name}", source, ["-cl-std=CL1.2"], launches, targets=targets)


def _printed(packages: Packages, printer: str) -> list[str]:
    headers = packages.debian("libviennacl-dev", "./usr/include/*") / "usr/include"
    kept = packages.root / f"viennacl-{hashlib.sha256(printer.encode()).hexdigest()[:16]}.txt"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "print.cpp").write_text(printer)
            run("g++", "-std=c++17", "-w", f"-I{headers}", "print.cpp", "-o", "print", cwd=Path(scratch))
            kept.write_text(run(f"{scratch}/print"))
    return kept.read_text().split("\0")[:-1]
