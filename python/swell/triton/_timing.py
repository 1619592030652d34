"""Streams, events and benchmarks. A launch has ended when it returns, and takes its modelled time on the whole card."""

import threading
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from .._simulator import Statistics


class _Timeline(threading.local):
    def __init__(self) -> None:
        self.last_launch: Statistics | None = None
        # A whole number, so that the time between two events does not round with what ran before them.
        self.picoseconds = 0
        self.is_benchmarking = False
        self.marks: weakref.WeakSet[Event] = weakref.WeakSet()


timeline = _Timeline()


def is_timing() -> bool:
    """Modelling time is slower, so it is done only while an event that has been recorded is alive."""
    return bool(timeline.marks)


def is_benchmarking() -> bool:
    """Only the time counts then, so a large launch runs as a sample."""
    return timeline.is_benchmarking


def add_launch(launch: Statistics) -> None:
    timeline.last_launch = launch
    timeline.picoseconds += round(1e6 * (launch.microseconds or 0))


class Event:
    def __init__(self, enable_timing: bool = False, **ignored: object) -> None:
        self._is_timed = enable_timing
        self._picoseconds, self._seconds = 0, 0.0

    def record(self, stream: object = None) -> None:
        self._picoseconds, self._seconds = timeline.picoseconds, time.perf_counter()
        if self._is_timed:
            timeline.marks.add(self)

    def elapsed_time(self, end: "Event") -> float:
        """Where no kernel ran in between, such as around an operator of PyTorch's, it is the host's milliseconds."""
        return (end._picoseconds - self._picoseconds) / 1e9 or 1000 * (end._seconds - self._seconds)

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        pass

    def wait(self, stream: object = None) -> None:
        pass


class Stream:
    cuda_stream = 0

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        pass

    def wait_event(self, event: Event) -> None:
        pass

    def wait_stream(self, stream: "Stream") -> None:
        pass


def synchronize(device: object = None) -> None:
    pass


def modelled_milliseconds(call: Callable[[], object]) -> float:
    """The model gives the same figure each time, so one call is enough."""
    start, end = Event(enable_timing=True), Event()
    was_benchmarking, timeline.is_benchmarking = timeline.is_benchmarking, True
    try:
        start.record()
        call()
        end.record()
    finally:
        timeline.is_benchmarking = was_benchmarking
    return start.elapsed_time(end)


def benchmark(call: Callable[[], object], *, quantiles: Sequence[float] | None = (), **ignored: object) -> Any:
    milliseconds = modelled_milliseconds(call)
    return [milliseconds] * len(quantiles) if quantiles else milliseconds


def do_bench(
    fn: Callable[[], object],
    warmup: int = 25,
    rep: int = 100,
    grad_to_none: Sequence[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> Any:
    """Triton's own would repeat a short kernel thousands of times to fill `rep` milliseconds.

    This code takes the place of that function's, so that it also serves those who have imported the name already. It
    then sees Triton's globals, not this module's.
    """
    from triton.testing import _summarize_statistics

    from swell.triton._timing import modelled_milliseconds

    if return_mode not in ("min", "max", "mean", "median", "all"):
        raise ValueError(f"do_bench has no return_mode {return_mode!r}")
    modelled_milliseconds(fn)  # which may tune, or fill the program's own caches
    for tensor in grad_to_none or ():
        tensor.grad = None
    return _summarize_statistics([modelled_milliseconds(fn)], quantiles, return_mode)
