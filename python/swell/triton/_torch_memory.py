"""The memory of PyTorch's tensors. PyTorch is used only once the program has imported it."""

import gc
import sys
import weakref
from typing import Any

from .._arguments import Array, Pointer, memory_at
from ._patches import Patches

# Triton's two functions that look at the alignment of each argument, and a mode that repeats a call.
_CALLERS_THAT_KEEP_NO_ADDRESS = ("dynamic_func", "get_tensor_specialization", "__torch_function__")


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _bytes_of(storage: Any) -> Array:
    return memory_at(storage.data_ptr(), storage.nbytes())


def pointer_to(tensor: Any) -> Pointer | None:
    """The kernel may reach the tensor's whole storage, as it may on a GPU."""
    storage = tensor.untyped_storage()
    if storage.device.type != "cpu":
        raise TypeError(f"the simulator takes tensors in the host's memory, not on '{storage.device}'")
    if not storage.data_ptr():
        return None
    return Pointer(_bytes_of(storage), tensor.storage_offset() * tensor.element_size())


class ExposedStorages:
    """The storages whose addresses the program has asked for, and so may have put in an integer or in a table."""

    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self._storages: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._torch: Any = None
        self._follow_torch()

    def memory(self) -> list[Array]:
        self._follow_torch()
        return [_bytes_of(storage) for storage in list(self._storages.values()) if storage.data_ptr()]

    def _add(self, tensor: Any) -> None:
        if tensor.layout == self._torch.strided and (storage := tensor.untyped_storage()).device.type == "cpu":
            self._storages[id(storage)] = storage

    def _follow_torch(self) -> None:
        if self._torch is not None or not hasattr(sys.modules.get("torch"), "Tensor"):
            return
        self._torch = sys.modules["torch"]
        torchs_data_ptr = self._torch.Tensor.data_ptr

        def data_ptr(tensor: Any) -> int:
            address: int = torchs_data_ptr(tensor)
            if sys._getframe(1).f_code.co_name not in _CALLERS_THAT_KEEP_NO_ADDRESS:
                self._add(tensor)
            return address

        self._patches.set(self._torch.Tensor, "data_ptr", data_ptr)
        # Any tensor that is older may have been asked already.
        for value in gc.get_objects():
            if type(value) in (self._torch.Tensor, self._torch.nn.Parameter):
                self._add(value)
