"""Makes Triton compile for AMD GPUs through Swell, and launch on its simulator where there is no GPU.

swell.triton.enable()
swell.triton.simulate("gfx942")
add[(4,)](x, y, total, x.size, TILE=256)  # NumPy arrays
"""

import os
import shlex

from ._compiler import FallbackWarning, disable, enable, is_enabled
from ._driver import last_launch, simulate
from ._tensor import Tensor

__all__ = ["FallbackWarning", "Tensor", "disable", "enable", "is_enabled", "last_launch", "simulate"]


def _apply_environment() -> None:
    if (mode := os.environ.get("SWELL_TRITON", "")) not in ("", "0"):
        if mode not in ("1", "strict"):
            raise ValueError(f"SWELL_TRITON is 0, 1 or strict, not '{mode}'")
        enable(strict=mode == "strict", flags=shlex.split(os.environ.get("SWELL_TRITON_FLAGS", "")))
    if chip := os.environ.get("SWELL_TRITON_SIMULATOR"):
        flags = shlex.split(os.environ.get("SWELL_TRITON_SIMULATOR_FLAGS", ""))
        simulate(chip, flags=flags, cuda=os.environ.get("SWELL_TRITON_CUDA") == "1")


_apply_environment()
