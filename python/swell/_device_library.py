"""The device's C API, as include/swell/device.h declares it."""

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from ._library import CListener, declare, library

MODEL_TIME, MAKE_REPORT, RUN_SAMPLE = 1, 2, 4
READ_WRITE, READ_ONLY = 0, 1
FAULT_KINDS = {2: "memory", 3: "trap", 4: "hang", 5: "other"}


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class CDeviceInfo(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *_fields(c_char_p, "chip target_id"),
        *_fields(c_uint32, "wave_size max_lds_bytes max_workgroup_size max_scratch_bytes simds_per_unit"),
        *_fields(c_uint32, "max_waves_per_simd has_images has_xnack has_sramecc"),
        *_fields(c_uint64, "clock_hertz lds_aperture scratch_aperture"),
        ("sanitizes", c_uint32),
    ]


class CParameter(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *_fields(c_char_p, "name type_name kind address_space access"),
        *_fields(c_uint32, "offset size pointee_alignment"),
    ]


class CKernel(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *_fields(c_char_p, "name symbol"),
        ("descriptor_address", c_uint64),
        ("parameters", POINTER(POINTER(CParameter))),
        ("parameter_count", c_size_t),
        *_fields(c_uint32, "explicit_bytes argument_bytes argument_alignment lds_bytes scratch_bytes sgprs vgprs"),
        *_fields(c_uint32, "wave_size max_workgroup_size"),
    ]


class CVariable(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("data", c_void_p),
        ("size", c_size_t),
        ("is_constant", c_uint32),
    ]


class CPacket(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("kernel", c_char_p),
        *_fields(c_uint32, "options dimensions"),
        *_fields(c_uint32 * 3, "work_items block"),
        ("offset", c_uint64 * 3),
        *_fields(c_uint32, "lds_bytes stack_bytes"),
        ("arguments", c_char_p),
        ("argument_bytes", c_size_t),
        *_fields(c_uint64, "kernarg_address packet_address queue_address dispatch_id"),
        ("max_resident_waves", c_uint32),
    ]


class COutcome(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("status", c_uint32),
        *_fields(c_uint64, "start_time end_time instructions waves cycles code_address memory_address"),
        *_fields(c_uint32 * 3, "workgroup work_item"),
    ]


_WORDS, _HANDLE = POINTER(c_char_p), POINTER(c_void_p)
_PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "swell_device_create": (c_void_p, [_WORDS, c_uint32, _HANDLE]),
    "swell_device_destroy": (None, [c_void_p]),
    "swell_device_describe": (POINTER(CDeviceInfo), [c_void_p]),
    "swell_device_clock": (c_uint64, [c_void_p]),
    "swell_device_allocate": (c_void_p, [c_void_p, c_size_t, c_size_t, c_char_p]),
    "swell_device_allocate_uninitialised": (c_void_p, [c_void_p, c_size_t, c_size_t, c_char_p]),
    "swell_device_free": (c_int, [c_void_p, c_void_p]),
    "swell_device_map": (c_int, [c_void_p, c_void_p, c_size_t, c_uint32, c_char_p]),
    "swell_device_unmap": (c_int, [c_void_p, c_void_p, c_size_t]),
    "swell_device_find": (c_int, [c_void_p, c_void_p, c_size_t, c_void_p]),
    "swell_module_load": (c_void_p, [c_void_p, c_char_p, c_size_t, c_char_p, _WORDS, c_uint32, _HANDLE]),
    "swell_module_unload": (c_void_p, [c_void_p]),
    "swell_module_kernel": (POINTER(CKernel), [c_void_p, c_size_t]),
    "swell_module_variable": (POINTER(CVariable), [c_void_p, c_size_t]),
    "swell_dispatch": (c_void_p, [c_void_p, POINTER(CPacket), POINTER(CListener), POINTER(COutcome)]),
}


@functools.cache
def device_library() -> ctypes.CDLL:
    declare(library(), _PROTOTYPES)
    return library()
