"""A Triton driver whose device is the simulator."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.runtime import driver
from triton.runtime.jit import KernelInterface, TensorWrapper

from .._arguments import Argument
from .._compiler import Target, targets
from .._errors import Error
from .._info import info
from .._simulator import Statistics, run
from ._compiler import forget_compiled_kernels
from ._tensor import Tensor, memory_of_tensors

_FLOAT_TYPES = {"fp16": "f2", "fp32": "f4", "f32": "f4", "fp64": "f8"}
_TOO_OLD_FOR_TRITON = ("gfx803", "cypress")
_TRITONS_LAUNCH = KernelInterface.__getitem__
_TRITONS_RANGE_CHECK = HIPBackend.is_within_2gb


class _ThreadState(threading.local):
    last_launch: Statistics | None = None
    timed_launches: list[Statistics] | None = None


_state = _ThreadState()


@dataclass(frozen=True)
class _Loaded:
    name: str
    code: bytes


def _scalar(kind: str, value: Any) -> Argument:
    if kind in _FLOAT_TYPES:
        return np.array(value, _FLOAT_TYPES[kind]).tobytes()
    if kind == "bf16":  # cut, not rounded, as by Triton's own launcher
        return np.float32(value).tobytes()[2:]
    size = max(int(kind[1:]) // 8, 1)
    return (int(value) % (1 << 8 * size)).to_bytes(size, "little")


def _pointer(value: Any) -> Argument:
    while isinstance(value, TensorWrapper):
        value = value.base
    if value is not None and not isinstance(value, Tensor):
        raise TypeError(f"the simulator takes NumPy arrays and swell.triton.Tensor, not a {type(value).__name__}")
    return None if value is None else value.pointer()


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


class _Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata

    def __call__(self, x: int, y: int, z: int, stream: object, kernel: _Loaded, packed: object, *rest: Any) -> None:
        described, on_entry, on_exit, *values = rest
        if on_entry:
            on_entry(described)
        if x and y and z:
            scratch_pointers = [None, None]
            _state.last_launch = run(
                kernel.code,
                kernel.name,
                [*_flatten(self._kinds, values), *scratch_pointers],
                grid=(x, y, z),
                block=self._metadata.num_warps * self._metadata.warp_size,
                lds=self._metadata.shared,
                host_memory=memory_of_tensors(),
                cycles=_state.timed_launches is not None,
                name=f"{kernel.name}.hsaco",
            )
            if _state.timed_launches is not None:
                _state.timed_launches.append(_state.last_launch)
        if on_exit:
            on_exit(described)


def _modelled_cycles(call: Callable[[], object], quantiles: Sequence[float] = (), **ignored: object) -> Any:
    """The model gives the same figure each time, so one call is enough."""
    launches: list[Statistics] = []
    _state.timed_launches = launches
    try:
        call()
    finally:
        _state.timed_launches = None
    cycles = float(sum(launch.cycles or 0 for launch in launches))
    return [cycles] * len(quantiles) if quantiles else cycles


class _Driver(DriverBase):
    launcher_cls = _Launcher

    def __init__(self, chip: Target) -> None:
        self._chip = chip
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        return False  # it is never found, only chosen

    def map_python_to_cpp_type(self, kind: str) -> str:
        raise Error("the simulator has no launcher in C")

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self._chip.name, self._chip.wave_size)

    def get_active_torch_device(self) -> str:
        return "cpu"

    def get_benchmarker(self) -> Callable[..., Any]:
        return _modelled_cycles

    def get_current_device(self) -> str:
        """Triton keeps what it has compiled for each device."""
        return f"swell:{self._chip.name}"

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_device_properties(self, device: object) -> dict[str, object]:
        chip = self._chip
        return dict(arch=chip.name, max_shared_mem=chip.max_lds_bytes, warpSize=chip.wave_size, multiprocessor_count=1)

    def load_binary(self, name: str, code: bytes, lds_bytes: int, device: object) -> tuple[object, ...]:
        (kernel,) = info(code, flags=[f"--kernel={name}"]).kernels
        loaded = _Loaded(name, code)
        return loaded, loaded, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_workgroup_size


def _as_tritons(value: Any) -> Any:
    if isinstance(value, tuple):
        items = map(_as_tritons, value)
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if isinstance(value, np.generic):
        return value.item()
    return Tensor(value) if isinstance(value, np.ndarray) else value


def _launch_with_arrays(kernel: Any, grid: Any) -> Callable[..., Any]:
    launch = _TRITONS_LAUNCH(kernel, grid)
    return lambda *args, **named: launch(*_as_tritons(args), **{key: _as_tritons(named[key]) for key in named})


def _is_within_2gb(tensor: Any) -> bool:
    """Triton's own imports PyTorch."""
    while isinstance(tensor, TensorWrapper):
        tensor = tensor.base
    return hasattr(tensor, "ptr_range") and tensor.ptr_range() < 1 << 31


def simulate(target: str | None = "gfx942") -> None:
    """From now on kernels launch on the simulator of this chip, with NumPy arrays for tensors. None ends that.

    The code is Swell's after `enable`, and otherwise LLVM's. Autotuning compares modelled cycles.
    """
    if target is None:
        KernelInterface.__getitem__, HIPBackend.is_within_2gb = _TRITONS_LAUNCH, staticmethod(_TRITONS_RANGE_CHECK)
        driver.set_active(None)
        os.environ.pop("SWELL_TRITON_SIMULATOR", None)
    else:
        chips = {chip.name: chip for chip in targets() if chip.name not in _TOO_OLD_FOR_TRITON}
        if target not in chips:
            raise Error(f"Triton and the simulator have no chip '{target}' in common; they have {', '.join(chips)}")
        KernelInterface.__getitem__, HIPBackend.is_within_2gb = _launch_with_arrays, staticmethod(_is_within_2gb)
        driver.set_active(_Driver(chips[target]))
        os.environ["SWELL_TRITON_SIMULATOR"] = target
    forget_compiled_kernels()


def last_launch() -> Statistics | None:
    """The counts of this thread's latest launch on the simulator."""
    return _state.last_launch
