"""What a code object holds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from ._library import Part, Source, call, flag_list

Record = TypeVar("Record")


@dataclass(frozen=True)
class ArgumentInfo:
    name: str
    type: str
    kind: str  # the metadata's value kind, such as "by_value" or "global_buffer"
    address_space: str
    offset: int
    size: int


@dataclass(frozen=True)
class Occupancy:
    waves_per_simd: int
    max_waves_per_simd: int
    limited_by: str | None  # a key of `limits`, or None where the chip's most is reached
    workgroup_size: int
    limits: dict[str, int]


@dataclass(frozen=True)
class KernelInfo:
    name: str
    arguments: tuple[ArgumentInfo, ...]  # the explicit ones; empty where the code object does not say
    code_bytes: int
    wave_size: int
    max_workgroup_size: int
    vgprs: int
    agprs: int
    sgprs: int
    spilled_vgprs: int
    spilled_sgprs: int
    lds_bytes: int
    scratch_bytes: int
    occupancy: Occupancy | None  # None on R600


@dataclass(frozen=True)
class CodeInfo:
    target: str
    code_object_version: int | None
    kernels: tuple[KernelInfo, ...]


def _record(kind: type[Record], entry: dict[str, Any], **converted: object) -> Record:
    """A later library may add keys."""
    described: Any = kind
    return kind(**{field.name: entry[field.name] for field in fields(described)} | converted)


def _kernel(entry: dict[str, Any]) -> KernelInfo:
    arguments = tuple(_record(ArgumentInfo, argument) for argument in entry["arguments"] or ())
    occupancy = _record(Occupancy, entry["occupancy"]) if entry["occupancy"] else None
    return _record(KernelInfo, entry, arguments=arguments, occupancy=occupancy)


def info(code: Source, *, flags: Sequence[str] = (), name: str | None = None) -> CodeInfo:
    """Each kernel's arguments, resources and occupancy. `flags` are those of `swell info`."""
    listing = json.loads(call("swell_info", code, name, [*flag_list(flags), "--json"])[Part.OUTPUT])
    return _record(CodeInfo, listing, kernels=tuple(map(_kernel, listing["kernels"])))
