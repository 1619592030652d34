"""Measures Triton's whole compile time over an autotuning sweep, with LLVM's back end and with Swell's.

Times are CPU times with an empty cache, the least of --repeat runs. Run it with scripts/triton-python.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("python", "examples/triton")]
import kernels  # noqa: E402
import numpy as np  # noqa: E402

import swell.triton  # noqa: E402
import triton  # noqa: E402

Configuration = tuple[Any, tuple[object, ...], dict[str, int]]


def configurations() -> Iterator[Configuration]:
    half, single = (swell.triton.Tensor(np.zeros(16, kind)) for kind in ("f2", "f4"))
    for tile, warps in itertools.product((1024, 4096), (4, 8)):
        yield kernels.softmax, (single, single, 1000), dict(TILE=tile, num_warps=warps)
    tiles = ((64, 64), (128, 64), (128, 128), (256, 128))
    for (rows, columns), depth, warps in itertools.product(tiles, (32, 64), (4, 8)):
        yield kernels.matmul, (half, half, half, 4096, 4096, 4096), dict(TM=rows, TN=columns, TK=depth, num_warps=warps)
    for queries, keys, warps in itertools.product((64, 128), (32, 64), (4, 8)):
        yield (
            kernels.attention,
            (half, half, half, half, 4096, 0.125),
            dict(TQ=queries, TK=keys, DIM=64, num_warps=warps),
        )


def seconds_to_compile(configuration: Configuration, with_swell: bool, repeat: int) -> float:
    kernel, arguments, settings = configuration
    swell.triton.enable(strict=True) if with_swell else swell.triton.disable()
    times = []
    for _ in range(repeat):
        kernel.device_caches.clear()
        with tempfile.TemporaryDirectory() as triton.knobs.cache.dir:
            start = time.process_time()
            kernel.warmup(*arguments, grid=(1,), **settings)
            times.append(time.process_time() - start)
    return min(times)


def print_row(name: str, pairs: list[tuple[float, float]]) -> None:
    theirs, ours = map(sum, zip(*pairs, strict=True))
    typical = median(a / b for a, b in pairs)
    print(f"| {name} | {len(pairs)} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.2f} | {typical:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=3)
    repeat = parser.parse_args().repeat
    print("| chip | configurations | with LLVM, s | with Swell, s | speed-up of the sum | median speed-up |")
    print("| --- | --- | --- | --- | --- | --- |")
    both: list[tuple[float, float]] = []
    for chip in ("gfx942", "gfx1100"):
        swell.triton.simulate(chip)
        seconds_to_compile(next(configurations()), False, 1)  # takes the costs that a process has once
        pairs = [
            (seconds_to_compile(each, False, repeat), seconds_to_compile(each, True, repeat))
            for each in configurations()
        ]
        print_row(chip, pairs)
        both += pairs
    print_row("both", both)


if __name__ == "__main__":
    main()
