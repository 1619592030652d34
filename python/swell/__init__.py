"""Swell compiles LLVM IR, OpenCL and HIP for AMD GPUs, and runs the code on a simulator.

code = swell.compile(Path("scale.cl"), "gfx942")
swell.run(code, "scale", [array, 2.0], grid=4, block=64)
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._compiler import Compilation, Target, assemble, compile, compile_with_assembly, disassemble, targets, version
from ._errors import Diagnostic, Error, Fault
from ._findings import Event, Finding, Position
from ._info import ArgumentInfo, CodeInfo, KernelInfo, Occupancy, info

if TYPE_CHECKING:
    from ._arguments import Local, Pointer, Value
    from ._device import Device, Module, Variable
    from ._simulator import Statistics, empty, run

__all__ = [
    "ArgumentInfo",
    "CodeInfo",
    "Compilation",
    "Device",
    "Diagnostic",
    "Error",
    "Event",
    "Fault",
    "Finding",
    "KernelInfo",
    "Local",
    "Module",
    "Occupancy",
    "Pointer",
    "Position",
    "Statistics",
    "Target",
    "Value",
    "Variable",
    "assemble",
    "compile",
    "compile_with_assembly",
    "disassemble",
    "empty",
    "info",
    "run",
    "targets",
    "version",
]

# These need NumPy, whose import takes longer than most compilations.
_LATE_NAMES = {
    **dict.fromkeys(["Local", "Pointer", "Value"], "._arguments"),
    **dict.fromkeys(["Device", "Module", "Variable"], "._device"),
    **dict.fromkeys(["Statistics", "empty", "run"], "._simulator"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "triton":
            return importlib.import_module(".triton", __name__)
        if name not in _LATE_NAMES:
            raise AttributeError(f"module 'swell' has no attribute '{name}'")
        return getattr(importlib.import_module(_LATE_NAMES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
