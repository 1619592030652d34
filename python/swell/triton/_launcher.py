"""From the arguments of a call in Triton to a launch on the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from triton.runtime.jit import TensorWrapper

from .._arguments import Argument
from .._device import Module
from . import _timing
from ._tensor import Tensor, memory_of_tensors
from ._torch_memory import ExposedStorages, is_torch_tensor, pointer_to

_FLOAT_TYPES = {"fp16": "f2", "fp32": "f4", "f32": "f4", "fp64": "f8"}


@dataclass(frozen=True)
class LoadedKernel:
    name: str
    module: Module
    exposed: ExposedStorages


def unwrapped(value: Any) -> Any:
    """The tensor that `triton.reinterpret` was given."""
    while isinstance(value, TensorWrapper):
        value = value.base
    return value


def _scalar(kind: str, value: Any) -> Argument:
    if kind in _FLOAT_TYPES:
        with np.errstate(over="ignore"):
            return np.array(value, _FLOAT_TYPES[kind]).tobytes()
    if kind == "bf16":  # cut, not rounded, as by Triton's own launcher
        return np.float32(value).tobytes()[2:]
    size = max(int(kind[1:]) // 8, 1)
    return (int(value) % (1 << 8 * size)).to_bytes(size, "little")


def _pointer(value: Any) -> Argument:
    value = unwrapped(value)
    if value is None or isinstance(value, int):
        return value
    if is_torch_tensor(value):
        return pointer_to(value)
    if isinstance(value, np.ndarray):
        value = Tensor.for_argument(value)
    if not isinstance(value, Tensor):
        raise TypeError(f"the simulator takes NumPy arrays, tensors and addresses, not a {type(value).__name__}")
    return value.pointer()


def _flatten(kind: Any, value: Any) -> Iterator[Argument]:
    """The kernel's parameters for one argument of the call."""
    if isinstance(kind, tuple):
        for pair in zip(kind, value, strict=True):
            yield from _flatten(*pair)
    elif kind.startswith("*"):
        yield _pointer(value)
    elif kind.startswith("tensordesc"):
        yield _pointer(value.base)
        yield from (_scalar("i64", size) for size in (*value.shape, *value.strides))
        yield _scalar("i1", value.padding == "nan")
        yield from (_scalar("i32", size) for size in value.shape)
        yield from (_scalar("i64", step) for step in value.strides)
    elif kind != "constexpr":
        yield _scalar(kind, value)


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata

    def __call__(
        self, x: int, y: int, z: int, stream: object, kernel: LoadedKernel, packed: object, *rest: Any
    ) -> None:
        described, on_entry, on_exit, *values = rest
        if on_entry:
            on_entry(described)
        if x and y and z:
            self._launch(kernel, (int(x), int(y), int(z)), values)
        if on_exit:
            on_exit(described)

    def _launch(self, kernel: LoadedKernel, grid: tuple[int, int, int], values: list[Any]) -> None:
        scratch_pointers = [None, None]
        launch = kernel.module.launch(
            kernel.name,
            [*_flatten(self._kinds, values), *scratch_pointers],
            grid=grid,
            block=self._metadata.num_warps * self._metadata.warp_size,
            lds=self._metadata.shared,
            host_memory=memory_of_tensors() + kernel.exposed.memory(),
            cycles=_timing.is_timing(),
            sample=_timing.is_benchmarking(),
        )
        _timing.add_launch(launch)
