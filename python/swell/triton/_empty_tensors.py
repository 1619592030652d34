"""Has the sanitizer know which of PyTorch's tensors have never been written."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from .._library import library
from ._patches import Patches


def _marking(create: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(create)
    def call(*args: Any, **options: Any) -> Any:
        tensor = create(*args, **options)
        torch = sys.modules["torch"]
        is_plain = type(tensor) is torch.Tensor and tensor.layout == torch.strided
        if is_plain and options.get("out") is None and tensor.device.type != "meta":
            storage = tensor.untyped_storage()
            library().swell_mark_uninitialised(storage.data_ptr(), storage.nbytes())
        return tensor

    return call


def leave_empty_tensors_uninitialised(patches: Patches) -> None:
    torch = sys.modules["torch"]
    for owner, names in ((torch, "empty empty_like empty_strided"), (torch.Tensor, "new_empty new_empty_strided")):
        for name in names.split():
            patches.set(owner, name, _marking(getattr(owner, name)))
