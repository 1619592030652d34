"""Compiles kernels with Swell or llc, and runs them on the simulator with NumPy arrays.

    code = compile_ir(IR, "gfx942", "llc")
    out = np.zeros(64, np.float32)
    run(code, "scale", [out, np.float32(2)], block=64)

Code objects are bytes. Whatever fails raises Failure, with the tool's messages as its text.
"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SWELL = str(Path(os.environ.get("SWELL", "build/swell")).resolve())
GCN_TARGETS = ("gfx942", "gfx1100", "gfx1200", "gfx803")
# One chip of each other design, for the tests that are cheap or that turn on the design.
MORE_TARGETS = ("gfx906", "gfx908", "gfx90a", "gfx950", "gfx1030")
COMPILERS = ("swell", "llc")
HSA = "amdgcn-amd-amdhsa"
PAL = "amdgcn-amd-amdpal"


class Failure(Exception):
    """A tool exited with an error."""


class LlcCode(bytes):
    """A code object from llc-22, which does not know all the rules of docs/hardware-bugs.md."""


def tolerance_for(code):
    return ["--tolerate=all"] if isinstance(code, LlcCode) else []


def execute(*command, stdin=None):
    """Returns the command's standard output, as bytes."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(list(map(str, command)), input=data, capture_output=True, timeout=300)
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} exited {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout


def link(unlinked):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "code.o").write_bytes(unlinked)
        execute("ld.lld-22", "-shared", path, "-o", path.with_suffix(".co"))
        return path.with_suffix(".co").read_bytes()


def with_triple(ir, target):
    if isinstance(ir, bytes) or "target triple" in ir:
        return ir
    return f'target triple = "{"r600--" if target == "cypress" else HSA}"\n{ir}'


def compile_ir(ir, target, compiler="swell", flags=()):
    """`ir` is text or bitcode. Text without a triple is for HSA."""
    ir = with_triple(ir, target)
    if compiler == "swell":
        return execute(SWELL, "compile", "-", f"-mcpu={target}", *flags, "-o", "-", stdin=ir)
    level = [] if any(flag.startswith("-O") for flag in flags) else ["-O3"]
    unlinked = execute("llc-22", f"-mcpu={target}", *level, *flags, "-filetype=obj", "-o", "-", stdin=ir)
    return unlinked if target == "cypress" else LlcCode(link(unlinked))


def llc_assembly(ir, target, flags=()):
    return execute("llc-22", f"-mcpu={target}", "-O3", *flags, "-o", "-", stdin=with_triple(ir, target)).decode()


def assemble(text, target, flags=(), triple=HSA):
    """Assembles with llvm-mc, to a relocatable object, which the simulator links by itself."""
    return execute("llvm-mc-22", f"-triple={triple}", f"-mcpu={target}", *flags, "-filetype=obj", "-o", "-", stdin=text)


def opencl_to_ir(source, target, flags=()):
    """Without a device library, so the source uses clang's __builtin_amdgcn functions."""
    command = ["clang-22", "-x", "cl", "-cl-std=CL2.0", f"--target={HSA}", f"-mcpu={target}", "-nogpulib", "-O3"]
    return execute(*command, *flags, "-S", "-emit-llvm", "-o", "-", "-", stdin=source).decode()


@dataclass
class Value:
    """An array passed by value: a vector, a struct, or a shader's VGPR with a dword for each work-item."""

    array: np.ndarray


@dataclass
class Descriptor:
    """An array passed to a shader as a buffer descriptor."""

    array: np.ndarray


@dataclass
class Outcome:
    output: str  # what the kernel printed, and the trace
    statistics: dict


def run(code, kernel, args=(), grid=1, block=1, flags=(), timed=True, **keys):
    """Runs one launch. An array is a buffer and changes in place, and a NumPy scalar is a value.

    Anything else, such as None or {"local": 256}, goes into the launch file as it is, and so do `keys`, which may
    hold arrays too. For a shader, pass None as the kernel and shader="name". The statistics need the timing
    model, so only a launch that is not `timed` takes the simulator's quickest paths.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder, arrays, buffers = Path(scratch), [], {}

        def store(array):
            arrays.append(array)
            np.save(folder / f"{len(arrays)}.npy", array)
            return f"{len(arrays)}.npy"

        def describe(item):
            if isinstance(item, np.ndarray):
                buffers[name := store(item)] = item
                return {"buffer": name, "save": f"saved-{name}"}
            if isinstance(item, Descriptor):
                return describe(item.array) | {"descriptor": True}
            if isinstance(item, (Value, np.generic)):
                return {"value": store(item.array if isinstance(item, Value) else item)}
            if isinstance(item, dict):
                return {key: describe(value) for key, value in item.items()}
            return [describe(value) for value in item] if isinstance(item, (list, tuple)) else item

        launch = {"grid": np.ravel(grid).tolist(), "block": np.ravel(block).tolist()} | describe({"args": args} | keys)
        (folder / "launch.json").write_text(json.dumps(launch | ({"kernel": kernel} if kernel else {})))
        (folder / "code").write_bytes(code)
        stats = folder / "stats.json"
        flags = [*tolerance_for(code), *["--stats", stats] * timed, *flags]
        output = execute(SWELL, "run", folder / "code", folder / "launch.json", "--out", folder, *flags)
        for name, array in buffers.items():
            array[...] = np.load(folder / f"saved-{name}")
        return Outcome(output.decode(errors="replace"), json.loads(stats.read_text())[0] if timed else {})
