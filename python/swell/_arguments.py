"""A kernel's arguments, from Python's values to the C API's."""

import re
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._info import ArgumentInfo
from ._library import CArgument, Kind

Array = NDArray[Any]
FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


@dataclass(frozen=True)
class Local:
    """An OpenCL `local` pointer to so many bytes of LDS."""

    size_bytes: int


@dataclass(frozen=True)
class Value:
    """An array passed by value: a vector or a struct."""

    array: Array


@dataclass(frozen=True)
class Pointer:
    """A pointer into a buffer. The kernel may reach all of `array`, on both sides of it."""

    array: Array
    offset_bytes: int


Argument = Array | np.generic | Value | Pointer | Local | bytes | int | float | None


def address_of(array: Array) -> int:
    address: int = array.__array_interface__["data"][0]
    return address


def memory_at(address: int, size_bytes: int) -> Array:
    """An array over memory that its owner keeps alive."""
    interface = {"version": 3, "data": (address, False), "shape": (size_bytes,), "typestr": "|u1"}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def checked_count(value: int, what: str, bits: int = 32) -> int:
    """ctypes would cut a number to size in silence."""
    if not isinstance(value, int | np.integer):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    if not 0 <= int(value) < 1 << bits:
        raise ValueError(f"{what} must be from 0 to {(1 << bits) - 1}, not {value}")
    return int(value)


def pack_number(number: int | float, parameter: ArgumentInfo | None, what: str) -> bytes:
    """A Python number takes its parameter's size, and its type where the code object gives one."""
    declared = parameter.type if parameter else ""
    is_vector = re.fullmatch(r"(u?(char|short|int|long)|half|float|double)\d+|.*ext_vector_type.*", declared)
    if not parameter or parameter.size not in (1, 2, 4, 8) or is_vector:
        raise TypeError(f"{what} is not known to be a scalar: pass a NumPy scalar or a swell.Value, not {number!r}")
    if parameter.kind != "by_value":
        raise TypeError(f"{what} is a pointer, not a number such as {number!r}")
    if isinstance(number, float) or declared in ("half", "float", "double"):
        if parameter.size not in FLOAT_FORMATS or re.fullmatch(r"u?(char|short|int|long)", declared):
            raise TypeError(f"{what} is an integer, not a float such as {number!r}")
        with np.errstate(over="ignore"):
            return np.array(number, FLOAT_FORMATS[parameter.size]).tobytes()
    try:
        return number.to_bytes(parameter.size, "little", signed=number < 0)
    except OverflowError:
        raise OverflowError(f"{what} has {8 * parameter.size} bits, too few for {number}") from None


class ArgumentList:
    """Keeps alive what the C structs point to."""

    def __init__(self) -> None:
        self.entries: list[CArgument] = []
        self._held: list[Array] = []
        self._read_only: dict[tuple[int, int], tuple[Array, Array, str]] = {}

    def append(self, argument: Argument, parameter: ArgumentInfo | None) -> None:
        what = f"argument {len(self.entries)}" + (f" ('{parameter.name}')" if parameter and parameter.name else "")
        self.entries.append(self._convert(argument, parameter, what))

    def writable(self, array: Array, what: str) -> Array:
        """The array itself, or a copy of one that is read-only."""
        _check_elements(array, what)
        if not array.flags.c_contiguous:
            raise ValueError(f"{what} is not contiguous in row-major order: pass np.ascontiguousarray of it")
        self._held.append(array)
        if array.flags.writeable:
            return array
        return self._read_only.setdefault((address_of(array), array.nbytes), (array, array.copy(), what))[1]

    def check_read_only(self, kernel: str) -> None:
        for array, copy, what in self._read_only.values():
            if array.tobytes() != copy.tobytes():
                raise Error(f"kernel '{kernel}' writes to {what}, which is a read-only array")

    def _convert(self, argument: Argument, parameter: ArgumentInfo | None, what: str) -> CArgument:
        if argument is None:
            return CArgument(Kind.NULL)
        if isinstance(argument, Local):
            return CArgument(Kind.LOCAL, size=checked_count(argument.size_bytes, f"the size of {what}"))
        if isinstance(argument, np.ndarray):
            argument = Pointer(argument, 0)
        if isinstance(argument, Pointer):
            array = self.writable(argument.array, what)
            offset = checked_count(argument.offset_bytes, f"the offset of {what}", 64)
            return CArgument(Kind.BUFFER, 0, address_of(array), array.nbytes, offset)
        if isinstance(argument, Value):
            value = np.ascontiguousarray(argument.array)
        elif isinstance(argument, np.generic):
            value = np.array([argument])
            if parameter and parameter.kind == "by_value" and value.nbytes != parameter.size:
                raise TypeError(f"{what} has {parameter.size} bytes, but a {value.dtype} has {value.nbytes}")
        elif isinstance(argument, bytes):
            value = np.frombuffer(argument, np.uint8)
        elif isinstance(argument, int | float):
            packed = pack_number(argument, parameter, what)
            value = np.frombuffer(packed, f"u{len(packed)}")
        else:
            raise TypeError(f"{what} is a {type(argument).__name__}, which a kernel cannot take; use a NumPy array")
        _check_elements(value, what)
        self._held.append(value)
        return CArgument(Kind.VALUE, value.dtype.alignment, address_of(value), value.nbytes)


def _check_elements(array: Array, what: str) -> None:
    if array.dtype.hasobject or not array.dtype.isnative:
        raise TypeError(f"{what} has elements of type '{array.dtype}', which a GPU cannot read")
