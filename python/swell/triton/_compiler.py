"""Stands in for the last two stages of Triton's AMD back end."""

import gc
import os
import re
import shlex
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from triton.backends.amd.compiler import HIPBackend
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction

from triton import knobs

from .. import _compiler, _library
from .._errors import Error

Metadata = dict[str, Any]

_TRITONS_OWN = {name: vars(HIPBackend)[name] for name in ("make_amdgcn", "make_hsaco", "hash")}


class FallbackWarning(UserWarning):
    """Swell refused a kernel, which LLVM compiles instead."""


@dataclass(frozen=True)
class _Settings:
    strict: bool
    flags: tuple[str, ...]


_settings: _Settings | None = None
# Triton passes only text from one stage to the next, so the code waits here.
_pending = threading.local()


def _refused(error: Error, metadata: Metadata, strict: bool) -> None:
    if strict:
        raise error
    metadata["compiled_by"] = "llvm"
    warnings.warn(f"Swell leaves '{metadata['name']}' to LLVM: {error}", FallbackWarning, stacklevel=1)


def _flags_for(options: Any) -> list[str]:
    """What Triton tells LLVM beside the IR."""
    flags = ["-fp-contract=fast"] if options.enable_fp_fusion else []
    return flags + (["-mattr=+xnack"] if knobs.compilation.enable_asan else [])


def _install(settings: _Settings) -> None:
    library = _library.library_path().stat()
    # Two builds of one version may differ, and a fallback in the cache must not satisfy strict mode.
    cache_key = f"swell-{_compiler.version()}-{library.st_size}-{library.st_mtime_ns}-{settings}"

    def make_amdgcn(ir: str, metadata: Metadata, options: Any) -> str:
        if kernel := re.search(r"define amdgpu_kernel void @(\w+)", ir):
            metadata["name"] = kernel[1]
        try:
            flags = [*_flags_for(options), *settings.flags]
            made = _compiler.compile_with_assembly(ir, options.arch, flags=flags, name=f"{metadata['name']}.llir")
        except Error as error:
            _refused(error, metadata, settings.strict)
            return str(_TRITONS_OWN["make_amdgcn"](ir, metadata, options))
        metadata["compiled_by"] = "swell"
        _pending.compilation = made
        if knobs.amd.dump_amdgcn:
            print(f"// -----// AMDGCN Dump //----- //\n{made.assembly}")
        return made.assembly

    def make_hsaco(text: str, metadata: Metadata, options: Any) -> bytes:
        made: _compiler.Compilation | None = vars(_pending).pop("compilation", None)
        if made and made.assembly == text:
            return made.code
        if metadata.get("compiled_by") == "swell":
            try:
                return _compiler.assemble(text, options.arch, name=f"{metadata['name']}.amdgcn")
            except Error as error:
                _refused(error, metadata, settings.strict)
        return bytes(_TRITONS_OWN["make_hsaco"](text, metadata, options))

    HIPBackend.make_amdgcn, HIPBackend.make_hsaco = staticmethod(make_amdgcn), staticmethod(make_hsaco)
    HIPBackend.hash = lambda backend: f"{backend.target}-{cache_key}"


def forget_compiled_kernels() -> None:
    """A kernel that has been called keeps its code and its best configuration, whatever Triton's cache key says."""
    for each in gc.get_objects():
        if issubclass(type(each), JITFunction):
            vars(each).get("device_caches", {}).clear()
        elif issubclass(type(each), Autotuner):
            vars(each).get("cache", {}).clear()


def enable(*, strict: bool = False, flags: Sequence[str] = ()) -> None:
    """From now on Triton compiles for AMD through Swell, here and in the Python processes that this one starts.

    A kernel that Swell refuses goes to LLVM with a `FallbackWarning`, or raises `swell.Error` if `strict`.
    `flags` are those of `swell compile`.
    """
    global _settings
    settings = _Settings(strict, tuple(_library.flag_list(flags)))
    if settings.flags:  # a mistyped flag would otherwise send every kernel to LLVM
        _compiler.compile("\n", "gfx942", flags=settings.flags, name="Triton's flags")
    if settings != _settings:
        _install(settings)
        _settings = settings
        forget_compiled_kernels()
    os.environ["SWELL_TRITON"] = "strict" if strict else "1"
    os.environ["SWELL_TRITON_FLAGS"] = shlex.join(settings.flags)


def disable() -> None:
    """Gives the back end back to LLVM."""
    global _settings
    for name, function in _TRITONS_OWN.items():
        setattr(HIPBackend, name, function)
    for variable in ("SWELL_TRITON", "SWELL_TRITON_FLAGS"):
        os.environ.pop(variable, None)
    if _settings:
        _settings = None
        forget_compiled_kernels()


def is_enabled() -> bool:
    return _settings is not None
