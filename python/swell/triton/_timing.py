"""Streams, events and benchmarks. A launch has ended when it returns, and a modelled cycle stands for a millisecond."""

import threading
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from .._simulator import Statistics


class _Timeline(threading.local):
    def __init__(self) -> None:
        self.last_launch: Statistics | None = None
        self.cycles = 0
        self.marks: weakref.WeakSet[Event] = weakref.WeakSet()


timeline = _Timeline()


def is_timing() -> bool:
    """Modelling time is slower, so it is done only while an event that has been recorded is alive."""
    return bool(timeline.marks)


def add_launch(launch: Statistics) -> None:
    timeline.last_launch = launch
    timeline.cycles += launch.cycles or 0


class Event:
    def __init__(self, enable_timing: bool = False, **ignored: object) -> None:
        self._is_timed = enable_timing
        self._cycles, self._seconds = 0, 0.0

    def record(self, stream: object = None) -> None:
        self._cycles, self._seconds = timeline.cycles, time.perf_counter()
        if self._is_timed:
            timeline.marks.add(self)

    def elapsed_time(self, end: "Event") -> float:
        """Where no kernel ran in between, such as around an operator of PyTorch's, it is the host's milliseconds."""
        return float(end._cycles - self._cycles) or 1000 * (end._seconds - self._seconds)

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


def modelled_cycles(call: Callable[[], object], *, quantiles: Sequence[float] | None = (), **ignored: object) -> Any:
    """The model gives the same figure each time, so one call is enough."""
    start = Event(enable_timing=True)
    start.record()
    call()
    cycles = float(timeline.cycles - start._cycles)
    return [cycles] * len(quantiles) if quantiles else cycles
