"""A Triton driver whose device is the simulator."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import triton.testing
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.compiler.compiler import max_shared_mem
from triton.runtime import driver
from triton.runtime.jit import JITFunction, KernelInterface

from .._compiler import targets
from .._device import Device
from .._errors import Error
from .._findings import Sanitize, sanitizer_flags
from .._info import info
from .._library import flag_list
from .._simulator import Statistics
from . import _timing
from ._compiler import forget_compiled_kernels
from ._empty_tensors import leave_empty_tensors_uninitialised
from ._launcher import Launcher, LoadedKernel, unwrapped
from ._patches import Patches
from ._tensor import Tensor
from ._torch_memory import ExposedStorages, is_torch_tensor

_TOO_OLD_FOR_TRITON = ("gfx8", "cypress")
_VARIABLES = ("SWELL_TRITON_SIMULATOR", "SWELL_TRITON_SIMULATOR_FLAGS", "SWELL_TRITON_CUDA")
# The model has one compute unit. No chip has one figure for the others, which programs only print or divide by.
_NOMINAL_PROPERTIES = dict(multiprocessor_count=1, sm_clock_rate=1_000_000, mem_clock_rate=1_000_000, mem_bus_width=256)
_REGISTERS_OF_A_WORKGROUP = 65536

_patches = Patches()


class _Driver(DriverBase):
    launcher_cls = Launcher

    def __init__(self, device: Device, stands_in_for_cuda: bool) -> None:
        self._device, self._stands_in_for_cuda = device, stands_in_for_cuda
        self._exposed = ExposedStorages(_patches)
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        return False  # it is never found, only chosen

    def map_python_to_cpp_type(self, kind: str) -> str:
        raise Error("the simulator has no launcher in C")

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self._device.chip.name, self._device.chip.wave_size)

    def get_active_torch_device(self) -> Any:
        if "torch" not in sys.modules:
            return "cpu"
        return sys.modules["torch"].device("cuda:0" if self._stands_in_for_cuda else "cpu")

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: object) -> None:
        pass

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_device_properties(self, device: object = None) -> dict[str, Any]:
        chip = self._device.chip
        return _NOMINAL_PROPERTIES | dict(
            arch=chip.name,
            warpSize=chip.wave_size,
            max_shared_mem=chip.max_lds_bytes,
            max_num_regs=_REGISTERS_OF_A_WORKGROUP,
            max_threads_per_sm=self._device.work_items_per_unit,
        )

    def load_binary(self, name: str, code: bytes, lds_bytes: int, device: object) -> tuple[object, ...]:
        (kernel,) = info(code, flags=[f"--kernel={name}"]).kernels
        loaded = LoadedKernel(name, self._device.load(code, name=f"{name}.hsaco"), self._exposed)
        return loaded, loaded, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_workgroup_size

    def get_benchmarker(self) -> Callable[..., Any]:
        return _timing.benchmark

    def get_device_interface(self) -> Any:
        return _timing

    def get_empty_cache_for_benchmark(self) -> None:
        """Each modelled launch starts with cold caches."""

    def clear_cache(self, cache: None) -> None:
        pass


def _as_tritons(value: Any) -> Any:
    if isinstance(value, tuple):
        items = map(_as_tritons, value)
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if isinstance(value, np.generic):
        return value.item()
    return Tensor.for_argument(value) if isinstance(value, np.ndarray) else value


def _taking_arrays(call: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **named: call(*_as_tritons(args), **{key: _as_tritons(named[key]) for key in named})


def _is_within_2gb(tensor: Any) -> bool:
    """Triton's own imports PyTorch."""
    tensor = unwrapped(tensor)
    if is_torch_tensor(tensor):
        return bool(tensor.untyped_storage().nbytes() < 1 << 31)
    return hasattr(tensor, "ptr_range") and tensor.ptr_range() < 1 << 31


def _bench_without_graph(fn: Callable[[], object], rep: int = 20, *rest: Any, **options: Any) -> Any:
    return triton.testing.do_bench(fn, 0, rep, *rest, **options)


def _patch_triton() -> None:
    tritons_launch = KernelInterface.__getitem__
    _patches.set(KernelInterface, "__getitem__", lambda kernel, grid: _taking_arrays(tritons_launch(kernel, grid)))
    _patches.set(JITFunction, "warmup", _taking_arrays(JITFunction.warmup))
    _patches.set(HIPBackend, "is_within_2gb", staticmethod(_is_within_2gb))
    _patches.replace_code(triton.testing.do_bench, _timing.do_bench)
    _patches.set(triton.testing, "do_bench_cudagraph", _bench_without_graph)


def _device_for(target: str, flags: list[str]) -> Device:
    chips = [
        chip.name for chip in targets() if not chip.name.startswith(_TOO_OLD_FOR_TRITON) and "generic" not in chip.name
    ]
    if target not in chips:
        raise Error(f"Triton and the simulator have no chip '{target}' in common; they have {', '.join(chips)}")
    # The code may be LLVM's, which does not know some of the hardware's bugs.
    return Device(target, flags=["--tolerate=all", *flags])


def simulate(
    target: str | None = "gfx942", *, flags: Sequence[str] = (), cuda: bool = False, sanitize: Sanitize = False
) -> None:
    """From now on kernels launch on the simulator of this chip, on NumPy arrays or CPU tensors. None ends that.

    The code is Swell's after `enable`, and otherwise LLVM's. Autotuning compares modelled times. `flags` are those of
    `swell run`. With `cuda`, the simulator also stands in for PyTorch's "cuda" device. With `sanitize`, which may
    name checks, a launch with a bug raises an `Error` with `findings`.
    """
    flags = flag_list(flags) + sanitizer_flags(sanitize)
    device = None if target is None else _device_for(target, flags)
    _patches.undo()
    for variable in _VARIABLES:
        os.environ.pop(variable, None)
    driver.set_active(None)
    if device:
        _patch_triton()
        driver.set_active(active := _Driver(device, cuda))
        if cuda:
            from ._cuda import stand_in_for_cuda  # which imports PyTorch

            stand_in_for_cuda(_patches, active.get_device_properties())
        if device.sanitizes and "torch" in sys.modules:
            leave_empty_tensors_uninitialised(_patches)
        os.environ.update(zip(_VARIABLES, (device.chip.name, shlex.join(flags), str(int(cuda))), strict=True))
    max_shared_mem.cache_clear()
    forget_compiled_kernels()


def last_launch() -> Statistics | None:
    """The counts of this thread's latest launch on the simulator."""
    return _timing.timeline.last_launch
