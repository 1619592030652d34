"""Has the simulator stand in for PyTorch's "cuda" device, as a build for ROCm would show it."""

import contextlib
import os
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack

from . import _timing
from ._cuda_tensors import CUDA, CudaOnHost, place_named
from ._patches import Patches

_HIP_RELEASE = "6.3.0"
_WITHOUT_EFFECT = (
    "init _lazy_init empty_cache ipc_collect reset_peak_memory_stats reset_max_memory_allocated set_stream synchronize"
)
_MEMORY_COUNTERS = "memory_allocated max_memory_allocated memory_reserved max_memory_reserved"


def _constant(value: object) -> Callable[..., object]:
    return lambda *arguments, **options: value


def _properties(triton: dict[str, Any]) -> SimpleNamespace:
    """`triton` has the properties that Triton's driver gives."""
    chip = triton["arch"]
    return SimpleNamespace(
        name=f"Swell's simulated {chip}",
        gcnArchName=chip,
        major=int(chip[3:-2]),
        minor=int(chip[-2], 16),
        total_memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 2,
        multi_processor_count=triton["multiprocessor_count"],
        max_threads_per_multi_processor=triton["max_threads_per_sm"],
        regs_per_multiprocessor=triton["max_num_regs"],
        shared_memory_per_block=triton["max_shared_mem"],
        shared_memory_per_multiprocessor=triton["max_shared_mem"],
        warp_size=triton["warpSize"],
        L2_cache_size=4 << 20,
        is_integrated=0,
    )


class _DeviceScope(contextlib.nullcontext[None]):
    """There is one device, so choosing it changes nothing."""

    def __init__(self, device: object) -> None:
        super().__init__()


def _cuda_functions(properties: SimpleNamespace) -> dict[str, object]:
    """Tensors on either side draw their random numbers from the host's generator."""
    generator = torch.default_generator
    return {
        **dict.fromkeys(_WITHOUT_EFFECT.split(), _constant(None)),
        **dict.fromkeys(_MEMORY_COUNTERS.split(), _constant(0)),
        **dict.fromkeys(["is_available", "is_initialized", "is_bf16_supported"], _constant(True)),
        **dict.fromkeys(["current_stream", "default_stream", "stream"], _constant(_timing.Stream())),
        **dict.fromkeys(["manual_seed", "manual_seed_all"], lambda seed: generator.manual_seed(int(seed))),
        **dict.fromkeys(["device", "device_of"], _DeviceScope),
        "get_rng_state": lambda device=None: generator.get_state(),
        "set_rng_state": lambda state, device=None: generator.set_state(state),
        "is_current_stream_capturing": _constant(False),
        "device_count": _constant(1),
        "current_device": _constant(0),
        "set_device": place_named,
        "get_device_properties": _constant(properties),
        "get_device_name": _constant(properties.name),
        "get_device_capability": _constant((properties.major, properties.minor)),
        "mem_get_info": _constant((properties.total_memory, properties.total_memory)),
        "Event": _timing.Event,
        "Stream": _timing.Stream,
    }


def _generator_class() -> type:
    torchs = torch.Generator

    class SameInstances(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, torchs)

        def __call__(cls, device: object = "cpu") -> Any:
            return torchs("cpu" if place_named(device) == CUDA else device)

    return SameInstances("Generator", (), {})


def _patch_autocast(patches: Patches) -> None:
    torchs = torch.autocast.__init__

    def initialise(self: Any, device_type: str, dtype: Any = None, *rest: Any, **options: Any) -> None:
        if device_type == "cuda":
            device_type, dtype = "cpu", dtype or torch.float16
        torchs(self, device_type, dtype, *rest, **options)

    patches.set(torch.autocast, "__init__", initialise)


def _within_mode(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **options: Any) -> Any:
        if any(isinstance(mode, CudaOnHost) for mode in _get_current_function_mode_stack()):
            return function(*args, **options)
        with CudaOnHost():
            return function(*args, **options)

    return call


def stand_in_for_cuda(patches: Patches, triton_properties: dict[str, Any]) -> None:
    for name, value in _cuda_functions(_properties(triton_properties)).items():
        patches.set(torch.cuda, name, value)
    patches.set(torch.version, "hip", _HIP_RELEASE)
    patches.set(torch, "Generator", _generator_class())
    _patch_autocast(patches)

    # A mode belongs to one thread, and is off during the calls that it makes, such as that of a backward pass.
    backward = torch.autograd.function.BackwardCFunction
    patches.set(backward, "apply", _within_mode(backward.apply))
    patches.set(threading.Thread, "run", _within_mode(threading.Thread.run))
    patches.enter(CudaOnHost())
