"""Runs the loops of timing_loops.cl on the timing model, and prints its errors against their time on real GPUs.

The measured figures are those of RRZE-HPC/gpu-benches at 1038c5d. They come from LLVM's code, so clang compiles the
loops. The model's parameters were chosen on the fitted loops alone: change none to suit a loop that is set aside.
"""

import argparse
import functools
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
import swell

MI300X, MI210, RX6900 = "gfx942", "gfx90a", "gfx1030"
UNITS = {MI300X: 304, MI210: 104, RX6900: 40}
# Cycles for each load, by the KiB that the chain covers. The last of each is beyond all caches.
CHASE = {
    MI300X: {8: 120, 1024: 216, 8192: 454, 2 << 20: 888},
    MI210: {8: 129, 1024: 250, 2 << 20: 690},
    RX6900: {8: 73, 64: 124, 1024: 222, 8192: 423},
}
# The rest are GB/s.
SWEEP = {MI300X: {8: 38390, 480: 27627}, MI210: {8: 10556, 480: 3705}, RX6900: {8: 13391, 480: 5450}}
SMALL_LAUNCH = {MI210: 31, RX6900: 20}
# By the size of a workgroup, and in the order of STREAM_ARRAYS.
STREAM = {
    MI300X: {128: (1948, 1049, 1534, 2647, 1451, 1423), 512: (4319, 3098, 3427, 3169, 3469, 3104)},
    MI210: {128: (487, 345, 463, 825, 447, 437), 512: (1446, 1159, 1230, 1217, 1156, 1029)},
    RX6900: {128: (503, 505, 459, 430, 458, 458), 512: (500, 505, 457, 433, 455, 456)},
}
SHARED_READS = {MI210: {4: 4828, 2079: 1304}, RX6900: {4: 5164, 2079: 476}}
INTENSITY = {MI300X: {0: 4073, 150: 1704, 1012: 381}}
# The MI300X was at its limit of 750 W. Where arithmetic bounds the loop, the clock that it logged explains the time.
THROTTLED_MEGAHERTZ, FULL_MEGAHERTZ = {150: 1058, 1012: 1401}, 2100
# Two workgroups of a stream fit into 64 KiB of LDS, which is how the benchmark sets its occupancy.
STREAM_LDS_BYTES = 22016
STREAM_ARRAYS = {"fill": 1, "read": 1, "scale": 2, "triad": 4, "stencil3": 2, "stencil5": 2}
STREAMS_SET_ASIDE = ("triad", "stencil3", "stencil5")


@dataclass(frozen=True)
class Point:
    loop: str
    setting: str
    chip: str
    is_set_aside: bool
    ratio: Callable[[], float]  # the modelled time over the measured
    clock: float = 1  # the card's while it was measured, over the model's


@functools.cache
def code_for(chip: str) -> bytes:
    source = Path(__file__).with_name("timing_loops.cl")
    with tempfile.NamedTemporaryFile() as code:
        flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-O3", "-cl-std=CL2.0"]
        subprocess.run(["clang-22", *flags, "-cl-uniform-work-group-size", source, "-o", code.name], check=True)
        return Path(code.name).read_bytes()


def run(chip: str, kernel: str, arguments: Sequence[Any], **shape: Any) -> swell.Statistics:
    return swell.run(code_for(chip), kernel, arguments, sample=True, flags=["--tolerate=all"], **shape)


def nanoseconds(chip: str, kernel: str, arguments: Sequence[Any], **shape: Any) -> float:
    return 1000 * (run(chip, kernel, arguments, **shape).microseconds or 0)


def chase(chip: str, kibibytes: int, measured: float) -> float:
    """The loads of the second lap are timed. A chain beyond all caches is one that never comes round."""
    is_cold = kibibytes > 1 << 20
    lines = 2048 if is_cold else 8 * kibibytes
    chain = np.zeros((lines, 16), np.uint64)
    order = np.random.default_rng(0).permutation(lines)
    chain[order, 0] = chain.ctypes.data + 128 * np.roll(order, -1)
    lap = lines // 2 if is_cold else lines
    short, long = (
        run(chip, "chase", [chain[0, :1].copy(), n], host_memory=[chain]).cycles or 0 for n in (lap, 2 * lap)
    )
    return (long - short) / lap / measured


def sweep(chip: str, kibibytes: int, measured: float) -> float:
    laps, block = (64, 256) if kibibytes == 8 else (2, 512)
    arrays = [np.zeros(256 * kibibytes, np.float32) for _ in range(2)]
    short, long = (
        nanoseconds(chip, f"sweep_{kibibytes}k", [*arrays, n, 0], grid=UNITS[chip], block=block)
        for n in (laps, 2 * laps)
    )
    return (long - short) / (laps * 1024 * kibibytes * UNITS[chip] / measured)


def stream(chip: str, kernel: str, block: int, measured: float, length: int = 1 << 28) -> float:
    arrays = [np.zeros(length) for _ in range(4)]
    modelled = nanoseconds(chip, kernel, [*arrays, length], grid=length // block, block=block, lds=STREAM_LDS_BYTES)
    return modelled / (8 * length * STREAM_ARRAYS[kernel] / measured)


def shared_reads(chip: str, period: int, measured: float) -> float:
    workgroups, bytes_of_each = 200_000, 512 << 10
    arguments = [np.zeros(1024), np.zeros(period * bytes_of_each // 8), period]
    return nanoseconds(chip, "shared_reads", arguments, grid=workgroups, block=1024) / (
        workgroups * bytes_of_each / measured
    )


def intensity(chip: str, depth: int, measured: float) -> float:
    """The benchmark has 4,000 rows. The difference between two short launches gives the same rate."""
    workgroups, rows = 8 * UNITS[chip], 16
    arrays = [np.zeros(workgroups * 256 * 2 * rows, np.float32) for _ in range(3)]
    short, long = (
        nanoseconds(chip, f"intensity_{depth}", [*arrays, n], grid=workgroups, block=256) for n in (rows, 2 * rows)
    )
    return (long - short) / (8 * workgroups * 256 * rows / measured)


def points() -> Iterator[Point]:
    bind = functools.partial
    for chip in UNITS:
        for size, cycles in CHASE[chip].items():
            yield Point("chase", f"{size} KiB", chip, False, bind(chase, chip, size, cycles))
        for size, rate in SWEEP[chip].items():
            yield Point("sweep", f"{size} KiB", chip, False, bind(sweep, chip, size, rate))
        if chip in SMALL_LAUNCH:
            small = bind(stream, chip, "scale", 256, SMALL_LAUNCH[chip], 4096)
            yield Point("scale", "4096 elements", chip, False, small)
        for block, rates in STREAM[chip].items():
            for kernel, rate in zip(STREAM_ARRAYS, rates, strict=True):
                is_set_aside = kernel in STREAMS_SET_ASIDE
                yield Point(kernel, f"blocks of {block}", chip, is_set_aside, bind(stream, chip, kernel, block, rate))
        for period, rate in SHARED_READS.get(chip, {}).items():
            yield Point("shared_reads", f"{period // 2} MiB", chip, True, bind(shared_reads, chip, period, rate))
        for depth, rate in INTENSITY.get(chip, {}).items():
            clock = THROTTLED_MEGAHERTZ.get(depth, FULL_MEGAHERTZ) / FULL_MEGAHERTZ
            yield Point("intensity", f"depth {depth}", chip, True, bind(intensity, chip, depth, rate), clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only-fitted", action="store_true", help="leave out the loops that are set aside")
    options = parser.parse_args()
    for is_set_aside in (False,) if options.only_fitted else (False, True):
        errors = []
        for point in points():
            if point.is_set_aside == is_set_aside:
                errors.append(point.ratio() - 1)
                in_cycles = f", and {(errors[-1] + 1) / point.clock - 1:+.0%} in cycles" if point.clock != 1 else ""
                print(f"{point.loop:13} {point.chip:8} {point.setting:15} {errors[-1]:+5.0%}{in_cycles}", flush=True)
        sizes = [abs(error) for error in errors]
        half = "set aside" if is_set_aside else "fitted"
        print(f"{half}: median {statistics.median(sizes):.0%}, worst {max(sizes):.0%}\n")


if __name__ == "__main__":
    main()
