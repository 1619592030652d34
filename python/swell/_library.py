"""libswell's C API, as include/swell/swell.h declares it."""

import ctypes
import functools
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

from ._errors import Diagnostic, Error
from ._findings import read_findings

SONAME = "libswell.so.0"
SEVERITIES = ("error", "warning", "note")

Source = str | bytes | os.PathLike[str]


class Part(IntEnum):
    OUTPUT = 0
    MESSAGES = 1
    LOG = 2
    PRINTED = 3
    REPORT = 4
    ASSEMBLY = 6
    FINDINGS = 7


class Kind(IntEnum):
    NULL = 0
    VALUE = 1
    BUFFER = 2
    LOCAL = 3


class CChip(ctypes.Structure):
    _fields_ = [("struct_size", c_size_t), ("name", c_char_p), ("wave_size", c_uint32), ("max_lds_bytes", c_uint32)]


class CDiagnostic(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("message", c_char_p),
        ("file", c_char_p),
        ("function", c_char_p),
        ("severity", c_uint32),
        ("line", c_uint32),
        ("column", c_uint32),
    ]


class CArgument(ctypes.Structure):
    _fields_ = [
        ("kind", c_uint32),
        ("element_size", c_uint32),
        ("data", c_void_p),
        ("size", c_size_t),
        ("offset", c_size_t),
    ]


class CMemory(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class CLaunch(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("kernel", c_char_p),
        ("arguments", POINTER(CArgument)),
        ("argument_count", c_size_t),
        ("dimensions", c_uint32),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("lds_bytes", c_uint32),
        ("offset", c_uint64 * 3),
        ("host_memory", POINTER(CMemory)),
        ("host_memory_count", c_size_t),
    ]


PrintCallback = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_size_t)
ProgressCallback = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint64)


class CListener(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("context", c_void_p),
        ("print", PrintCallback),
        ("progress", ProgressCallback),
    ]


_COMMAND: list[Any] = [c_char_p, c_size_t, c_char_p, POINTER(c_char_p)]
_PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "swell_version": (c_char_p, []),
    "swell_target": (POINTER(CChip), [c_size_t]),
    "swell_result_ok": (c_int, [c_void_p]),
    "swell_result_part": (c_void_p, [c_void_p, c_uint32, POINTER(c_size_t)]),
    "swell_result_diagnostic": (POINTER(CDiagnostic), [c_void_p, c_size_t]),
    "swell_result_free": (None, [c_void_p]),
    "swell_compile": (c_void_p, _COMMAND),
    "swell_assemble": (c_void_p, _COMMAND),
    "swell_disassemble": (c_void_p, _COMMAND),
    "swell_info": (c_void_p, _COMMAND),
    "swell_mark_uninitialised": (None, [c_void_p, c_size_t]),
    "swell_run": (c_void_p, [*_COMMAND, POINTER(CLaunch), POINTER(CListener)]),
}


@functools.cache
def library_path() -> Path:
    """$SWELL_LIBRARY, else the wheel's own library, else that of the checkout's release build."""
    if chosen := os.environ.get("SWELL_LIBRARY"):
        return Path(chosen).absolute()
    package = Path(__file__).resolve().parent
    for path in (package / SONAME, package.parent.parent / "build" / SONAME):
        if path.is_file():
            return path
    raise Error(f"{SONAME} is not in {package}: install Swell with pip, or name the library in SWELL_LIBRARY")


def declare(loaded: ctypes.CDLL, prototypes: Mapping[str, tuple[Any, list[Any]]]) -> None:
    for name, (result, parameters) in prototypes.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters


@functools.cache
def library() -> ctypes.CDLL:
    try:
        # Local, because the process may hold another LLVM, such as Triton's.
        loaded = ctypes.CDLL(str(library_path()), mode=os.RTLD_LOCAL)
        declare(loaded, _PROTOTYPES)
    except (OSError, AttributeError) as error:
        raise Error(f"cannot load Swell's library: {error}") from None
    return loaded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return os.fsencode(text)


def flag_list(flags: Sequence[str]) -> list[str]:
    if isinstance(flags, str):
        raise TypeError(f"flags are a list with a word each, such as {flags.split()}, not one string")
    return list(flags)


def read_source(source: Source, name: str | None) -> tuple[bytes, str | None]:
    if isinstance(source, os.PathLike):
        return Path(source).read_bytes(), name or os.fspath(source)
    if isinstance(source, str):
        return source.encode(), name
    return memoryview(source).tobytes(), name


def call(function: str, source: Source, name: str | None, flags: Sequence[str], *rest: object) -> dict[Part, bytes]:
    """Runs a command of the C API, without the interpreter's lock, and returns the parts of its result."""
    data, name = read_source(source, name)
    command = getattr(library(), function)
    return take_result(command(data, len(data), c_string(name) if name else None, c_words(flags), *rest))


def c_words(flags: Sequence[str]) -> Any:
    return (c_char_p * (len(flags) + 1))(*map(c_string, flags), None)


def take_result(result: int) -> dict[Part, bytes]:
    """Frees the result, and returns its parts or raises its error."""
    try:
        parts = {part: _read_part(result, part) for part in Part}
        if parts[Part.LOG]:
            sys.stderr.write(decode(parts[Part.LOG]))
        messages = decode(parts[Part.MESSAGES]).rstrip()
        if not library().swell_result_ok(result):
            raise Error(messages, _read_diagnostics(result), read_findings(parts[Part.FINDINGS]))
        if messages:
            warnings.warn(messages, stacklevel=4)
        return parts
    finally:
        library().swell_result_free(result)


def _read_part(result: int, part: Part) -> bytes:
    size = c_size_t()
    start = library().swell_result_part(result, part, ctypes.byref(size))
    return ctypes.string_at(start, size.value)


def _read_diagnostics(result: int) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    while pointer := library().swell_result_diagnostic(result, len(found)):
        entry = pointer.contents
        texts = decode(entry.message), decode(entry.file), decode(entry.function)
        found.append(Diagnostic(SEVERITIES[entry.severity], *texts, entry.line, entry.column))
    return found
