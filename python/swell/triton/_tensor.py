"""A NumPy array in the shape that Triton wants of a tensor."""

import weakref
from dataclasses import dataclass

import numpy as np

from .._arguments import Array, Pointer, address_of

# The element types that NumPy lacks, by PyTorch's names, with their bytes.
_OTHER_TYPES = {"bfloat16": 2, "float8_e4m3fn": 1, "float8_e4m3fnuz": 1, "float8_e5m2": 1, "float8_e5m2fnuz": 1}


@dataclass(frozen=True)
class ElementType:
    name: str
    itemsize: int

    @property
    def is_floating_point(self) -> bool:
        return "float" in self.name

    def __str__(self) -> str:
        return self.name


def _allocation_of(array: Array) -> Array:
    """The array that `array` is a view of, in row-major order."""
    whole, link = array, array.base
    while link is not None:
        whole = link if isinstance(link, np.ndarray) else whole
        link = getattr(link, "base", None)
    if not whole.flags.forc:
        raise ValueError("the array is no view of contiguous memory: pass np.ascontiguousarray of it")
    return whole if whole.flags.c_contiguous else whole.T


class Tensor:
    """Shares the array's memory. A plain array serves as well, unless one of these is wanted:

    `dtype` names a type that NumPy lacks, such as "bfloat16", whose bits the array holds. And while a Tensor lives,
    every kernel can reach its memory at `data_ptr()`, so that other tensors can hold pointers to it.
    """

    device = "swell"

    def __init__(self, array: Array, dtype: str | None = None) -> None:
        if dtype is not None and _OTHER_TYPES.get(dtype) != array.itemsize:
            fitting = [name for name, size in _OTHER_TYPES.items() if size == array.itemsize]
            raise TypeError(f"an array of {array.dtype} cannot hold '{dtype}'; it can hold {fitting or 'no other'}")
        self.data = array
        self.dtype = ElementType(dtype or array.dtype.name, array.itemsize)
        self.shape = array.shape
        self._allocation = _allocation_of(array)
        self._is_exposed = True
        _living.add(self)

    @classmethod
    def for_argument(cls, array: Array) -> "Tensor":
        """Nobody else knows the address, so no other launch needs to reach it."""
        tensor = cls(array)
        tensor._is_exposed = False
        return tensor

    def data_ptr(self) -> int:
        return address_of(self.data)

    def ptr_range(self) -> int:
        """Triton uses buffer instructions below 2 GiB, and those take no negative offset."""
        return 1 << 32 if any(step < 0 for step in self.data.strides) else self._allocation.nbytes

    def stride(self, axis: int | None = None) -> int | tuple[int, ...]:
        steps = tuple(step // self.data.itemsize for step in self.data.strides)
        return steps if axis is None else steps[axis]

    def numel(self) -> int:
        return self.data.size

    def element_size(self) -> int:
        return self.data.itemsize

    def zero_(self) -> None:
        self.data[...] = 0

    def clone(self) -> "Tensor":
        return Tensor(self.data.copy(), self.dtype.name if self.dtype.name in _OTHER_TYPES else None)

    def copy_(self, other: "Tensor") -> None:
        self.data[...] = other.data

    def pointer(self) -> Pointer:
        return Pointer(self._allocation, self.data_ptr() - address_of(self._allocation))


_living: "weakref.WeakSet[Tensor]" = weakref.WeakSet()


def memory_of_tensors() -> list[Array]:
    """What kernels can reach by its address: no range twice, and none that lies in another."""
    arrays = [tensor.pointer().array for tensor in list(_living) if tensor._is_exposed]
    ranges: list[Array] = []
    for array in sorted(arrays, key=lambda each: (address_of(each), -each.nbytes)):
        if array.flags.writeable and (not ranges or address_of(array) >= address_of(ranges[-1]) + ranges[-1].nbytes):
            ranges.append(array)
    return ranges
