"""Stands in for LLVM's optimiser and for the last two stages of Triton's AMD back end."""

import functools
import gc
import os
import re
import shlex
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from triton._C.libtriton import llvm
from triton.backends.amd import compiler as amd_compiler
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
# Triton passes only text from one stage to the next, so the code waits here, and so does LLVM's module.
_pending = threading.local()


def _refused(error: Error, metadata: Metadata, strict: bool) -> None:
    if strict:
        raise error
    metadata["compiled_by"] = "llvm"
    warnings.warn(f"Swell leaves '{metadata['name']}' to LLVM: {error}", FallbackWarning, stacklevel=1)


class _LlvmWithoutOptimiser:
    """Triton's bindings of LLVM, as its AMD back end sees them. Other back ends keep the real ones."""

    def __getattr__(self, name: str) -> Any:
        return getattr(llvm, name)

    def optimize_module(self, module: Any, *arguments: Any, **keywords: Any) -> None:
        if knobs.compilation.enable_asan:  # the sanitizer is one of LLVM's passes
            llvm.optimize_module(module, *arguments, **keywords)
        else:
            _pending.unoptimised = module, arguments, keywords


def _optimised_by_llvm(ir: str, unoptimised: Any) -> str:
    """Catches up on what was skipped, unless the user has put other IR in the module's place."""
    if not unoptimised or str(unoptimised[0]) != ir:
        return ir
    module, arguments, keywords = unoptimised
    llvm.optimize_module(module, *arguments, **keywords)
    # As Triton does: from gfx12 on, reading one of these IDs must allow for the others.
    for function in module.get_functions():
        for axis in "xyz":
            function.remove_fn_attr(f"amdgpu-no-workgroup-id-{axis}")
    return str(module)


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "on")


@functools.cache
def _warn_once(option: str) -> None:
    warnings.warn(f"Triton asks for {option}, which Swell ignores", stacklevel=1)


def _flags_for(options: Any) -> list[str]:
    """What Triton tells LLVM beside the IR."""
    if os.environ.get("DISABLE_LLVM_OPT", "").lower() not in ("", "0", "false", "off", "1", "true", "on"):
        _warn_once(f"DISABLE_LLVM_OPT={os.environ['DISABLE_LLVM_OPT']}")
    if os.environ.get("TRITON_DUMP_MIR"):
        _warn_once("TRITON_DUMP_MIR")
    if "memory-bound-attention" in getattr(options, "schedule_hint", ""):
        _warn_once("one of LLVM's schedulers, by schedule_hint='memory-bound-attention'")
    asked = {
        "-fp-contract=fast": options.enable_fp_fusion,
        "-mattr=+xnack": knobs.compilation.enable_asan,
        "-O0": _is_set("DISABLE_LLVM_OPT"),
        "-print-after-all": _is_set("LLVM_IR_ENABLE_DUMP"),
        "-time-passes": _is_set("LLVM_ENABLE_TIMING"),
    }
    return [flag for flag, is_asked in asked.items() if is_asked]


def _install(settings: _Settings) -> None:
    library = _library.library_path().stat()
    # Two builds of one version may differ, and a fallback in the cache must not satisfy strict mode.
    cache_key = f"swell-{_compiler.version()}-{library.st_size}-{library.st_mtime_ns}-{settings}"

    def make_amdgcn(ir: str, metadata: Metadata, options: Any) -> str:
        if kernel := re.search(r"define amdgpu_kernel void @(\w+)", ir):
            metadata["name"] = kernel[1]
        unoptimised = vars(_pending).pop("unoptimised", None)
        flags = [*_flags_for(options), *settings.flags]
        if unoptimised and "-O0" not in flags:
            flags.insert(0, "--optimize")
        try:
            made = _compiler.compile_with_assembly(ir, options.arch, flags=flags, name=f"{metadata['name']}.llir")
        except Error as error:
            _refused(error, metadata, settings.strict)
            return str(_TRITONS_OWN["make_amdgcn"](_optimised_by_llvm(ir, unoptimised), metadata, options))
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
    amd_compiler.llvm = llvm if "--llvm-optimizer" in settings.flags else _LlvmWithoutOptimiser()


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
    `flags` are those of `swell compile`. With --llvm-optimizer among them, Swell is only the back end.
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
    amd_compiler.llvm = llvm
    for variable in ("SWELL_TRITON", "SWELL_TRITON_FLAGS"):
        os.environ.pop(variable, None)
    if _settings:
        _settings = None
        forget_compiled_kernels()


def is_enabled() -> bool:
    return _settings is not None
