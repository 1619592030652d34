"""A simulated GPU whose memory and modules last from one launch to the next."""

import contextlib
import ctypes
import itertools
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ._arguments import Argument, ArgumentList, Array, address_of, checked_count
from ._compiler import Target
from ._device_library import (
    FAULT_KINDS,
    MAKE_REPORT,
    MODEL_TIME,
    READ_ONLY,
    READ_WRITE,
    RUN_SAMPLE,
    COutcome,
    CPacket,
    device_library,
)
from ._errors import Error, Fault
from ._findings import Sanitize, sanitizer_flags
from ._info import ArgumentInfo
from ._library import CArgument, Kind, Source, c_string, c_words, decode, flag_list, read_source, take_result
from ._simulator import Extent, Listener, Statistics, axes, read_statistics


class _Handle:
    """A handle of the C API. It is released when it has been closed or dropped, and the last call with it has ended."""

    def __init__(self, value: int | None, release: Callable[[int | None], object], what: str) -> None:
        self._value, self._what = value, what
        self._release = weakref.finalize(self, release, value)
        self._release.atexit = False  # another thread may still be in a call
        self._lock = threading.RLock()
        self._users, self._is_closed = 0, False

    def __enter__(self) -> int | None:
        with self._lock:
            if self._is_closed:
                raise ValueError(f"the {self._what} is closed")
            self._users += 1
        return self._value

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            self._release_if_unused()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._release_if_unused()

    def _release_if_unused(self) -> None:
        if self._is_closed and not self._users:
            self._release()


def _listed(getter: Any, handle: int | None) -> Iterator[Any]:
    pointers = (getter(handle, index) for index in itertools.count())
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


class Device:
    """`flags` are those of `swell run` that govern the simulation. A pointer is an `int`, the host's address."""

    def __init__(self, target: str = "gfx942", *, sanitize: Sanitize = False, flags: Sequence[str] = ()) -> None:
        self._c = device_library()
        handle = ctypes.c_void_p()
        take_result(
            self._c.swell_device_create(
                c_words([f"-mcpu={target}", *sanitizer_flags(sanitize), *flag_list(flags)]), 0, handle
            )
        )
        self._handle = _Handle(handle.value, self._c.swell_device_destroy, "device")
        described = self._c.swell_device_describe(handle).contents
        self.chip = Target(decode(described.chip), described.wave_size, described.max_lds_bytes)
        self.work_items_per_unit: int = described.simds_per_unit * described.max_waves_per_simd * described.wave_size
        self.sanitizes = bool(described.sanitizes)
        self._mapped: dict[int, list[Array]] = {}  # by `id`, once for each time that it is mapped

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._handle.close()

    @property
    def clock(self) -> int:
        """Moves on with each launch, by its modelled cycles or its instructions, whichever are more."""
        with self._handle as device:
            return int(self._c.swell_device_clock(device))

    def allocate(self, size_bytes: int, name: str | None = None, *, initialised: bool = True) -> int:
        """The address of new zeroed memory. A fault calls it by `name`.

        Unless it is `initialised`, the sanitizer reports its use before it is written.
        """
        allocate = self._c.swell_device_allocate if initialised else self._c.swell_device_allocate_uninitialised
        size = checked_count(size_bytes, "the size", 64)
        with self._handle as device:
            address = allocate(device, size, 0, c_string(name) if name else None)
        if not address:
            raise MemoryError(f"the device cannot allocate {size} bytes")
        return int(address)

    def free(self, address: int) -> None:
        with self._handle as device:
            if not self._c.swell_device_free(device, checked_count(address, "the address", 64)):
                raise ValueError(f"{address:#x} is no allocation of this device")

    def read(self, address: int, size_bytes: int) -> bytes:
        with self._reaching(address, size_bytes):
            return bytes((ctypes.c_char * size_bytes).from_address(address))

    def write(self, address: int, data: bytes | Array) -> None:
        raw = data if isinstance(data, bytes) else data.tobytes()
        with self._reaching(address, len(raw)):
            ctypes.memmove(address, raw, len(raw))

    def map(self, array: Array, name: str | None = None) -> int:
        """Lets kernels reach the array where it is, until `unmap`, and returns its address."""
        if not array.flags.forc or array.dtype.hasobject:
            raise ValueError("only a contiguous array of numbers can be mapped")
        self._map(address_of(array), array.nbytes, name, READ_WRITE if array.flags.writeable else READ_ONLY)
        self._mapped.setdefault(id(array), []).append(array)
        return address_of(array)

    def unmap(self, array: Array) -> None:
        if id(array) not in self._mapped:
            raise ValueError("the array is not mapped")
        self._unmap(address_of(array), array.nbytes)
        self._mapped[id(array)].pop()
        if not self._mapped[id(array)]:
            del self._mapped[id(array)]

    def load(self, code: Source, *, flags: Sequence[str] = (), name: str | None = None) -> "Module":
        """Loads a code object, or compiles anything that `compile` takes with `flags`, and runs its constructors."""
        data, name = read_source(code, name)
        module, words = ctypes.c_void_p(), c_words(flag_list(flags))
        with self._handle as device:
            result = self._c.swell_module_load(device, data, len(data), name and c_string(name), words, 0, module)
        take_result(result)
        return Module(self, module.value)

    def _map(self, address: int, size: int, name: str | None, access: int = READ_WRITE) -> None:
        with self._handle as device:
            if not self._c.swell_device_map(device, address, size, access, c_string(name) if name else None):
                raise MemoryError(f"the device cannot map {size} bytes at {address:#x}")

    def _unmap(self, address: int, size: int) -> None:
        with self._handle as device:
            self._c.swell_device_unmap(device, address, size)

    @contextlib.contextmanager
    def _reaching(self, address: int, size: int) -> Iterator[None]:
        place = checked_count(address, "the address", 64), checked_count(size, "the size", 64)
        with self._handle as device:
            if not self._c.swell_device_find(device, *place, None):
                raise ValueError(f"the device has no {size} bytes at {address:#x}")
            yield


@dataclass(frozen=True)
class Variable:
    address: int
    size_bytes: int
    is_constant: bool


@dataclass(frozen=True)
class _Parameter:
    info: ArgumentInfo
    pointee_alignment: int


class _Kernel:
    """What it takes to lay a kernel's arguments out."""

    def __init__(self, described: Any) -> None:
        self.explicit_bytes: int = described.explicit_bytes
        self.lds_bytes: int = described.lds_bytes
        self.parameters: list[_Parameter] = []
        for at in range(described.parameter_count):
            c = described.parameters[at].contents
            info = ArgumentInfo(
                name=decode(c.name),
                type=decode(c.type_name),
                kind=decode(c.kind),
                address_space=decode(c.address_space),
                offset=c.offset,
                size=c.size,
            )
            self.parameters.append(_Parameter(info, c.pointee_alignment))


class _ArgumentBlock:
    """Lays arguments out as a kernel's metadata says. Arrays stay mapped until `mappings` is closed."""

    def __init__(self, device: Device, kernel: _Kernel, lds: int, mappings: contextlib.ExitStack) -> None:
        self.bytes = bytearray(kernel.explicit_bytes)
        self.lds_bytes = lds
        self.converted = ArgumentList()
        self._device, self._kernel, self._mappings = device, kernel, mappings

    def append(self, argument: Argument, parameter: _Parameter) -> None:
        info = parameter.info
        what = f"argument {len(self.converted.entries)}" + (f" ('{info.name}')" if info.name else "")
        if isinstance(argument, int) and info.kind == "global_buffer":
            argument = checked_count(argument, what, 64).to_bytes(8, "little")
        self.converted.append(argument, info)
        value = self._value_of(self.converted.entries[-1], parameter, what)
        if len(value) > info.size:
            raise TypeError(f"{what} has {info.size} bytes, but the launch gives {len(value)}")
        self.bytes[info.offset : info.offset + len(value)] = value

    def _value_of(self, entry: CArgument, parameter: _Parameter, what: str) -> bytes:
        is_local = parameter.info.kind == "dynamic_shared_pointer"
        if entry.kind == Kind.NULL:
            return (b"\xff" if is_local else b"\0") * parameter.info.size
        if is_local != (entry.kind == Kind.LOCAL):
            raise TypeError(f"{what} is {'a' if is_local else 'no'} local pointer")
        if entry.kind == Kind.VALUE:
            return ctypes.string_at(entry.data, entry.size)
        if entry.kind == Kind.BUFFER:
            self._device._map(entry.data, entry.size, f"the buffer of {what}")
            self._mappings.callback(self._device._unmap, entry.data, entry.size)
            return int(entry.data + entry.offset).to_bytes(8, "little")
        self.lds_bytes += -(self._kernel.lds_bytes + self.lds_bytes) % max(parameter.pointee_alignment, 1)
        start = self._kernel.lds_bytes + self.lds_bytes
        self.lds_bytes += entry.size
        return checked_count(start, "the LDS").to_bytes(4, "little")


class Module:
    """A code object on a device, with variables of its own. `Device.load` makes one."""

    def __init__(self, device: Device, handle: int | None) -> None:
        c = device_library()
        self.device = device
        self._handle = _Handle(handle, lambda value: take_result(c.swell_module_unload(value)), "module")
        self._kernels = {decode(each.name): _Kernel(each) for each in _listed(c.swell_module_kernel, handle)}
        self.kernels = tuple(self._kernels)
        self.variables = {
            decode(each.name): Variable(each.data, each.size, bool(each.is_constant))
            for each in _listed(c.swell_module_variable, handle)
        }

    def unload(self) -> None:
        """Runs the destructors. A module that is dropped is unloaded too."""
        self._handle.close()

    def launch(
        self,
        kernel: str,
        args: Sequence[Argument] | bytes = (),
        *,
        grid: Extent = 1,
        block: Extent = 1,
        lds: int = 0,
        offset: Extent = 0,
        host_memory: Sequence[Array] = (),
        cycles: bool = False,
        sample: bool = False,
        report: bool = False,
    ) -> Statistics:
        """As `run`, but an `int` may stand for a pointer, and `args` may be the raw bytes of all explicit arguments.

        Raises `Fault` for a fault, after which the device is still usable.
        """
        packet = _packet_for(kernel, axes(grid, "grid"), axes(block, "block"), axes(offset, "offset", 64))
        packet.options = MODEL_TIME * cycles | MAKE_REPORT * report | RUN_SAMPLE * sample
        packet.lds_bytes = checked_count(lds, "lds")
        with contextlib.ExitStack() as mappings:
            for array in host_memory:
                self.device.map(array)
                mappings.callback(self.device.unmap, array)
            if isinstance(args, bytes | bytearray):
                statistics = self._dispatch(packet, bytes(args))
            else:
                statistics = self._dispatch_typed(packet, kernel, args, mappings)
        return statistics

    def _dispatch_typed(
        self, packet: CPacket, kernel: str, args: Sequence[Argument], mappings: contextlib.ExitStack
    ) -> Statistics:
        if kernel not in self._kernels:
            return self._dispatch(packet, b"")  # which suggests other names
        layout = self._kernels[kernel]
        if len(layout.parameters) != len(args):
            raise Error(f"kernel '{kernel}' takes {len(layout.parameters)} arguments, but the launch gives {len(args)}")
        arguments = _ArgumentBlock(self.device, layout, packet.lds_bytes, mappings)
        for argument, parameter in zip(args, layout.parameters, strict=True):
            arguments.append(argument, parameter)
        packet.lds_bytes = checked_count(arguments.lds_bytes, "the LDS")
        statistics = self._dispatch(packet, bytes(arguments.bytes))
        arguments.converted.check_read_only(kernel)
        return statistics

    def _dispatch(self, packet: CPacket, arguments: bytes) -> Statistics:
        packet.arguments, packet.argument_bytes = arguments, len(arguments)
        listener, outcome = Listener(), COutcome(ctypes.sizeof(COutcome))
        dispatch = device_library().swell_dispatch
        try:
            with self.device._handle, self._handle as module:
                parts = listener.watch(lambda: take_result(dispatch(module, packet, listener.callbacks, outcome)))
        except Error as error:
            if outcome.status not in FAULT_KINDS:
                raise
            raise _fault_from(error, outcome) from None
        return read_statistics(parts)


def _packet_for(kernel: str, grid: list[int], block: list[int], offset: list[int]) -> CPacket:
    blocks = (*block, 1, 1)[:3]
    work_items = (count * size for count, size in zip((*grid, 1, 1), blocks, strict=False))
    return CPacket(
        struct_size=ctypes.sizeof(CPacket),
        kernel=c_string(kernel),
        dimensions=max(map(len, (grid, block, offset))),
        work_items=tuple(checked_count(count, "the work-items of a dimension") for count in work_items),
        block=blocks,
        offset=(*offset, 0, 0)[:3],
    )


def _fault_from(error: Error, outcome: COutcome) -> Fault:
    fault = Fault(str(error), error.diagnostics, error.findings)
    fault.kind = FAULT_KINDS[outcome.status]
    fault.address = outcome.memory_address if fault.kind == "memory" else None
    fault.workgroup, fault.work_item = tuple(outcome.workgroup), tuple(outcome.work_item)
    return fault
