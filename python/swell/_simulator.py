"""Runs a kernel on the simulator."""

import ctypes
import json
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._arguments import Argument, ArgumentList, Array, address_of, checked_count
from ._errors import Error
from ._findings import Sanitize, sanitizer_flags
from ._info import ArgumentInfo, info
from ._library import (
    CArgument,
    CLaunch,
    CListener,
    CMemory,
    Part,
    PrintCallback,
    ProgressCallback,
    Source,
    c_string,
    call,
    decode,
    flag_list,
    library,
    read_source,
)

Extent = int | Sequence[int]


@dataclass(frozen=True)
class Statistics:
    instructions: int  # issued by all waves, less waits and no-ops
    waves: int
    cycles: int | None  # modelled, on one compute unit
    stalls: dict[str, int]  # modelled cycles by cause, summed over the waves
    report: str | None  # a page of HTML
    microseconds: float | None = None  # modelled, on the whole card
    chip: dict[str, Any] | None = None  # more about that time, as in the statistics of `swell run`
    is_sample: bool = False  # only some workgroups ran, and memory is as it was


class Listener:
    """Passes on what the kernel prints, and ends the run once something has gone wrong on Python's side."""

    def __init__(self) -> None:
        self.failure: BaseException | None = None
        self.callbacks = CListener(
            ctypes.sizeof(CListener), None, PrintCallback(self._print), ProgressCallback(self._progress)
        )

    def _print(self, context: int, part: int, text: int, size: int) -> None:
        try:
            (sys.stdout if part == Part.PRINTED else sys.stderr).write(decode(ctypes.string_at(text, size)))
        except Exception as error:
            self.failure = error

    def _progress(self, context: int, workgroups_done: int, workgroups: int) -> bool:
        return self.failure is None

    def watch(self, work: Callable[[], dict[Part, bytes]]) -> dict[Part, bytes]:
        """Works on another thread: on this one, Ctrl-C would be raised inside a callback, where ctypes drops it."""
        with ThreadPoolExecutor(1) as pool:
            try:
                outcome = pool.submit(work)
                outcome.exception()
            except BaseException as interruption:
                self.failure = interruption
        if self.failure is not None:
            raise self.failure
        return outcome.result()


def axes(extent: Extent, what: str, bits: int = 32) -> list[int]:
    sizes = list(extent) if isinstance(extent, Sequence | np.ndarray) else [extent]
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{what} has one to three dimensions, not {len(sizes)}")
    return [checked_count(size, what, bits) for size in sizes]


def _parameters(code: bytes, name: str | None, kernel: str, flags: list[str], count: int) -> Sequence[ArgumentInfo]:
    """Empty where the code object does not say, or the run is going to report that it has no such kernel."""
    chosen = [flag for flag in flags if flag.startswith("-mcpu=")]
    found = [entry for entry in info(code, flags=chosen, name=name).kernels if entry.name == kernel]
    parameters = found[0].arguments if found else ()
    if parameters and len(parameters) != count:
        raise Error(f"kernel '{kernel}' takes {len(parameters)} arguments, but the launch gives {count}")
    return parameters


def run(
    code: Source,
    kernel: str,
    args: Sequence[Argument] = (),
    *,
    grid: Extent = 1,
    block: Extent = 1,
    lds: int = 0,
    offset: Extent = 0,
    host_memory: Sequence[Array] = (),
    cycles: bool = False,
    sample: bool = False,
    report: bool = False,
    sanitize: Sanitize = False,
    flags: Sequence[str] = (),
    name: str | None = None,
) -> Statistics:
    """Runs one launch of `grid` workgroups, each of `block` work-items. Raises `Error` for a fault.

    An array is a buffer and changes in place. What the kernel prints goes to `sys.stdout` and `sys.stderr`. The kernel
    sees each array of `host_memory` at its address in this process. `flags` are those of `swell run`. With `sanitize`,
    which may name checks, a bug raises an `Error` with `findings`. With `sample`, a large launch gives its time on the
    whole card from a few workgroups, and changes no array.
    """
    code, name = read_source(code, name)
    words = flag_list(flags) + ["--cycles"] * cycles + ["--sample"] * sample + ["--report"] * report
    words += sanitizer_flags(sanitize)
    parameters = _parameters(code, name, kernel, words, len(args))
    arguments = ArgumentList()
    for at, argument in enumerate(args):
        arguments.append(argument, parameters[at] if parameters else None)
    for at, array in enumerate(host_memory):
        if arguments.writable(array, f"host_memory[{at}]") is not array:
            raise ValueError(f"host_memory[{at}] is read-only")
    shared = [CMemory(address_of(array), array.nbytes) for array in host_memory]

    grids, blocks, offsets = axes(grid, "grid"), axes(block, "block"), axes(offset, "offset", 64)
    launch = CLaunch(
        struct_size=ctypes.sizeof(CLaunch),
        kernel=c_string(kernel),
        arguments=(CArgument * len(args))(*arguments.entries),
        argument_count=len(args),
        dimensions=max(map(len, (grids, blocks, offsets))),
        grid=(*grids, 1, 1)[:3],
        block=(*blocks, 1, 1)[:3],
        lds_bytes=checked_count(lds, "lds"),
        offset=(*offsets, 0, 0)[:3],
        host_memory=(CMemory * len(shared))(*shared),
        host_memory_count=len(shared),
    )
    listener = Listener()
    parts = listener.watch(lambda: call("swell_run", code, name, words, launch, listener.callbacks))
    arguments.check_read_only(kernel)
    return read_statistics(parts)


def empty(shape: Extent, dtype: DTypeLike = np.float32) -> Array:
    """An array that the sanitizer takes for uninitialised, until its elements are written."""
    array = np.zeros(shape, dtype)
    library().swell_mark_uninitialised(address_of(array), array.nbytes)
    return array


def read_statistics(parts: dict[Part, bytes]) -> Statistics:
    (counts,) = json.loads(parts[Part.OUTPUT])
    page = decode(parts[Part.REPORT]) or None
    chip = counts.get("chip")
    return Statistics(
        counts["instructions"],
        counts["waves"],
        counts.get("cycles"),
        counts.get("stalls", {}),
        page,
        chip["microseconds"] if chip else None,
        chip,
        counts.get("sample", False),
    )
