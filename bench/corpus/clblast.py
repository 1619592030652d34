"""CLBlast's BLAS kernels, whose source is text inside its shared library, checked against NumPy.

Inputs are small whole numbers, so that results are exact whatever the order of the additions.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .packages import Packages
from .recipe import GCN_TARGETS, R600_TARGETS, Argument, Launch, Recipe, launch, output, random_for

# BLAS's letter for a type: CLBlast's number for it, and NumPy's name.
PRECISIONS = {"h": (16, "f2"), "s": (32, "f4"), "d": (64, "f8"), "c": (3232, "c8"), "z": (6464, "c16")}


class Numbers:
    """Makes one case's data."""

    def __init__(self, name: str, dtype: str) -> None:
        self.random = random_for(name)
        self.dtype = np.dtype(dtype)
        is_complex = self.dtype.kind == "c"
        scalar: Any = np.float32 if dtype == "f2" else self.dtype.type
        self.alpha, self.beta = scalar(2 - 1j if is_complex else 2), scalar(-1 + 3j if is_complex else -3)

    def array(self, *shape: int) -> np.ndarray:
        limit = 2 if self.dtype == "f2" else 30
        real, imaginary = self.random.randint(-limit, limit + 1, (2, *shape))
        return (real + 1j * imaginary if self.dtype.kind == "c" else real).astype(self.dtype)

    def result(self, want: np.ndarray, start: np.ndarray | None = None) -> Argument:
        return output(np.asarray(want).astype(self.dtype), start)


Tuning = dict[str, int]
Launcher = Callable[[Numbers, Tuning], list[Launch]]


class Library:
    def __init__(self, packages: Packages) -> None:
        binary = next(packages.debian("libclblast1", "*/libclblast.so.*").rglob("libclblast.so.*.*"))
        texts = (text for text in binary.read_bytes().split(b"\0") if b"__kernel" in text or b"INLINE_FUNC" in text)
        self.texts = sorted((text.decode() for text in texts), key=len)

    def text_with(self, function: str) -> str:
        definition = re.compile(rf"(void|INLINE_FUNC \w+) {function}\(")
        return next(text for text in self.texts if definition.search(text))

    def cases(
        self, name: str, precisions: str, functions: list[str], tuning: Tuning, *launchers: Launcher
    ) -> Iterator[Recipe]:
        """One program in each precision, made of the texts that define `functions`."""
        common = next(text for text in self.texts if "#define PRECISION" in text)
        source = common + "".join(map(self.text_with, functions))
        for letter in precisions:
            precision, dtype = PRECISIONS[letter]
            defines = {"PRECISION": precision, "USE_CL_MAD": 1, "USE_STAGGERED_INDICES": 1, **tuning}
            flags = ["-cl-std=CL1.2", *(f"-D{key}={value}" for key, value in defines.items())]
            numbers = Numbers(letter + name, dtype)
            launches = [each for launcher in launchers for each in launcher(numbers, tuning)]
            targets = GCN_TARGETS + (R600_TARGETS if letter in "sc" else ())
            yield Recipe(f"clblast/{letter}{name}", source, flags, launches, targets=targets)


def gemm_tuning(tile: tuple[int, int, int], block: tuple[int, int], vector: int, **rest: int) -> Tuning:
    """By default both operands pass through LDS."""
    sizes = dict(zip(["MWG", "NWG", "KWG", "MDIMC", "NDIMC", "MDIMA", "NDIMB"], tile + block + block, strict=False))
    return sizes | {"KWI": 2, "VWM": vector, "VWN": vector, "SA": 1, "SB": 1} | rest


def direct_tuning(tile: int, side: int, vector: int) -> Tuning:
    sides = dict.fromkeys(["MDIMCD", "NDIMCD", "MDIMAD", "NDIMBD"], side)
    return sides | {"WGD": tile, "KWID": 2, "VWMD": vector, "VWND": vector}


def gemm(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    m, n, k = 2 * tuning["MWG"], 2 * tuning["NWG"], 64
    a, b, c = numbers.array(k, m), numbers.array(k, n), numbers.array(n, m)
    product = b.T @ a
    if tuning.get("GEMMK"):
        a, b = b.T, a
    want = numbers.result(numbers.alpha * product + numbers.beta * c, c)
    block = [tuning["MDIMC"], tuning["NDIMC"]]
    return [launch("Xgemm", [2, 2], block, m, n, k, numbers.alpha, numbers.beta, a, b, want, 0, 0)]


def gemm_direct(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    tile, block = tuning["WGD"], [tuning["MDIMCD"], tuning["NDIMCD"]]
    m, n, k = tile + 8, tile + 3, tile + 4
    a, b, c = numbers.array(k, m), numbers.array(k, n), numbers.array(n, m)
    want = numbers.result(numbers.alpha * (b.T @ a) + numbers.beta * c, c)
    return [
        launch(f"XgemmDirect{a_form}{b_form}", [2, 2], block, m, n, k, numbers.alpha, numbers.beta,
               left, 0, left.shape[1], right, 0, right.shape[1], want, 0, m, 0, 0, 0)
        for a_form, left in (("T", a.T), ("N", a))
        for b_form, right in (("T", b.T), ("N", b))
    ]  # fmt: skip


def gemv(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    def one(kernel: str, groups: int, m: int, n: int, rotated: int) -> Launch:
        a, x, y = numbers.array(m, n), numbers.array(n), numbers.array(m)
        want = numbers.result(numbers.alpha * (a @ x) + numbers.beta * y, y)
        stored = a if rotated else a.T
        return launch(kernel, [groups], [64], m, n, numbers.alpha, numbers.beta, rotated,
                      stored, 0, stored.shape[1], x, 0, 1, want, 0, 1, 0, 0, 0, 0)  # fmt: skip

    return [
        one("Xgemv", 2, 100, 75, 0),
        one("Xgemv", 2, 90, 70, 1),
        one("XgemvFastRot", 2, 128, 64, 1),
        one("XgemvFast", 1, 64 * tuning["WPT2"], 128, 0),
    ]


def axpy(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    n = 2 * tuning["WGS"] * tuning["WPT"] * tuning["VW"]
    x, y = numbers.array(n), numbers.array(n)
    strided = y.copy()
    strided[5:305] += numbers.alpha * x[1:601:2]
    whole, block = numbers.result(numbers.alpha * x + y, y), [tuning["WGS"]]
    return [
        launch("Xaxpy", [2], block, 300, numbers.alpha, x, 1, 2, numbers.result(strided, y), 5, 1),
        launch("XaxpyFaster", [2], block, n, numbers.alpha, x, whole),
        launch("XaxpyFastest", [2], block, n, numbers.alpha, x, whole),
    ]


def by_group(values: np.ndarray, groups: int, block: int) -> np.ndarray:
    """What each workgroup sees in a loop that strides by the grid, a row for each."""
    return values.reshape(-1, groups, block).transpose(1, 0, 2).reshape(groups, -1)


def dot(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    first, second = tuning["WGS1"], tuning["WGS2"]
    x, y, partial = numbers.array(12 * first), numbers.array(12 * first), numbers.array(2 * second)
    sums = numbers.result(by_group(x.conj() * y, 4, first).sum(1))
    return [
        launch("XdotEpilogue", [1], [second], partial, numbers.result(partial.sum()), 0),
        launch("Xdot", [4], [first], x.size, x, 0, 1, y, 0, 1, sums, 1),
    ]


def amax(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    block = tuning["WGS1"]
    x = (numbers.random.permutation(12 * block) + 1) * numbers.random.choice([-1, 1], 12 * block)
    largest = by_group(abs(x), 4, block).max(1)
    places = output(np.argsort(abs(x))[largest - 1].astype("u4"))
    return [launch("Xamax", [4], [block], x.size, x.astype(numbers.dtype), 0, 1, numbers.result(largest), places)]


def ger(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    block = [tuning["WGS1"], tuning["WGS2"]]
    m, n = (2 * side * tuning["WPT"] - 5 for side in block)
    x, y, a = numbers.array(m), numbers.array(n), numbers.array(n, m)
    want = numbers.result(a + numbers.alpha * np.outer(y, x), a)
    return [launch("Xger", [2, 2], block, m, n, numbers.alpha, x, 0, 1, y, 0, 1, want, 0, m, 0)]


def pad(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    source = numbers.array(27, 21)
    padded = np.pad(numbers.alpha * source, ((0, 5), (0, 11)))
    return [
        launch(kernel, [2, 2], [8, 8], 21, 27, 21, 0, source, 32, 32, 32, 0, numbers.result(want), numbers.alpha, 0)
        for kernel, want in (("CopyPadMatrix", padded), ("TransposePadMatrix", padded.T))
    ]


def patches(image: np.ndarray) -> np.ndarray:
    """For a 3 x 3 filter with one pixel of padding: channel, filter row, filter column, row, column."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, ((0, 0), (1, 1), (1, 1))), (1, 3, 3))[:, :, :, 0]
    return windows.transpose(0, 3, 4, 1, 2)


def im2col(numbers: Numbers, tuning: Tuning) -> list[Launch]:
    image = numbers.array(3, 10, 13)
    shape: list[Any] = [10, 13, 3, 10, 13, 3, 3, 1, 1, 1, 1, 1, 1]
    return [
        launch(f"Xim2colKernel{kind}", [2, 4], [8, 8], *shape, image, 0, numbers.result(want), 0)
        for kind, want in (("Flip", patches(image)[:, ::-1, ::-1]), ("Normal", patches(image)))
    ]


GEMM = ["InitAccRegisters", "XgemmBody"]
PAD_TUNING = {"PAD_WPTX": 2, "PAD_WPTY": 2, "PADTRA_WPT": 2, "PADTRA_PAD": 1, "TRA_WPT": 4, "COPY_VW": 4}


def recipes(packages: Packages) -> Iterator[Recipe]:
    cases = Library(packages).cases
    medium, direct = gemm_tuning((64, 64, 16), (16, 16), 2), direct_tuning(32, 8, 2)
    yield from cases("gemm-32x32", "sd", GEMM, gemm_tuning((32, 32, 16), (8, 8), 1), gemm)
    yield from cases("gemm-64x64", "hsdcz", GEMM, medium, gemm)
    yield from cases("gemm-128x128", "hsd", GEMM, gemm_tuning((128, 128, 16), (16, 16), 4, STRM=1, KWI=8), gemm)
    yield from cases("gemm-no-lds", "sc", GEMM, gemm_tuning((64, 32, 32), (8, 8), 4, SA=0, SB=0), gemm)
    registers = gemm_tuning((64, 64, 1), (8, 8), 4, SA=0, SB=0, KWI=1, GEMMK=1, KREG=4)
    yield from cases("gemm-registers", "sd", GEMM, registers, gemm)
    # Needs more registers than any chip has.
    yield from cases("gemm-spills", "sd", GEMM, gemm_tuning((128, 128, 16), (8, 8), 4), gemm)
    yield from cases("gemm-direct", "hsd", ["XgemmDirectNN"], direct, gemm_direct)
    # All that the library compiles on the first call of GEMM.
    routine = ["SymmLowerToSquared", "XgemmDirectNN", *GEMM]
    yield from cases("gemm-routine", "sz", routine, PAD_TUNING | direct | medium, pad, gemm_direct, gemm)
    yield from cases("gemv", "hsdc", ["XgemvFastRot"], {"WPT2": 2, "VW2": 2, "WPT3": 16, "VW3": 4}, gemv)
    yield from cases("axpy", "hsdc", ["XaxpyFastest"], {"WGS": 64, "WPT": 2, "VW": 4}, axpy)
    yield from cases("dot", "hsdz", ["XdotEpilogue"], {"WGS1": 128, "WGS2": 64}, dot)
    yield from cases("amax", "sd", ["XamaxEpilogue"], {"WGS1": 128, "WGS2": 64}, amax)
    yield from cases("ger", "sz", ["Xger"], {"WGS1": 16, "WGS2": 4, "WPT": 4}, ger)
    yield from cases("pad", "hsc", ["SymmLowerToSquared"], PAD_TUNING, pad)
    yield from cases("im2col", "hs", ["Xim2colKernelFlip"], {}, im2col)
    invert = {"ROUTINE_INVERT": 1, "INTERNAL_BLOCK_SIZE": 16, "LOCALPAD": 0, "TMMWGSX": 4, "TMMWGSY": 4}
    yield from cases("invert", "sz", ["InvertDiagonalBlock", "TripleMatMul16Part1Lower"], invert)
