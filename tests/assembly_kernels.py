"""Wraps a few lines of assembly as a kernel or a shader, to test the simulator without a compiler."""

import re

from harness import PAL, assemble

# Mnemonics that the tests write once for all targets; llvm-mc itself takes most of the older names.
WAITS = {
    "gfx1200": {"wait_loads": "s_wait_loadcnt", "wait_lds": "s_wait_dscnt", "wait_scalar": "s_wait_kmcnt"},
    None: {"wait_loads": "s_waitcnt vmcnt", "wait_lds": "s_waitcnt lgkmcnt", "wait_scalar": "s_waitcnt lgkmcnt"},
}


def wave_size_of(target):
    return 64 if target.startswith(("gfx8", "gfx9")) else 32


def expand(body, target):
    """Statements end at ';' or a line's end. `wait_loads(N)`, `wait_lds(N)` and `wait_scalar(N)` suit any target."""
    waits = WAITS.get(target, WAITS[None])
    return re.sub(r"wait_(loads|lds|scalar)(?=\()", lambda match: waits[match[0]], body).replace(";", "\n")


def features(target, wave_size):
    return [f"-mattr=+wavefrontsize{wave_size or wave_size_of(target)}"] if wave_size_of(target) == 32 else []


def kernel(body, target, buffers=0, wave_size=None, hidden=None, **directives):
    """Kernel `test`, which starts with the address of buffer N in s[4+2N:5+2N] and the workgroup's number in s2.

    `directives` add to or replace its .amdhsa_ directives, and `hidden` names one hidden argument after the buffers.
    """
    settings = {
        "next_free_vgpr": 32,
        "next_free_sgpr": 32,
        "user_sgpr_kernarg_segment_ptr": 1,
        "float_denorm_mode_32": 3,
    }
    settings |= {"accum_offset": 32} if target in ("gfx90a", "gfx942", "gfx950") else {}
    settings |= {"wavefront_size32": int(wave_size != 64)} if wave_size_of(target) == 32 else {}
    is_padded = target in ("gfx1100", "gfx1102") and wave_size != 64
    settings |= {"user_sgpr_count": 15} if is_padded else {}
    workgroup = "s15" if is_padded else {"gfx1200": "ttmp9"}.get(target)
    kinds = ["global_buffer"] * buffers + ([hidden] if hidden else [])
    arguments = ", ".join(f"{{.offset: {8 * at}, .size: 8, .value_kind: {kind}}}" for at, kind in enumerate(kinds))
    loads = "".join(f"s_load_dwordx2 s[{4 + 2 * at}:{5 + 2 * at}], s[0:1], {8 * at};" for at in range(len(kinds)))
    prologue = loads + "wait_scalar(0);" + (f"s_mov_b32 s2, {workgroup};" if workgroup else "") if loads else ""
    lines = "\n".join(f".amdhsa_{name} {value}" for name, value in (settings | directives).items())
    text = f"""
.text
.globl test
.p2align 8
.type test,@function
test:
{expand(prologue + body, target)}
s_endpgm
.size test, .-test
.rodata
.p2align 6
.amdhsa_kernel test
{lines}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: test, .symbol: test.kd, .args: [{arguments}], .kernarg_segment_size: {8 * len(kinds)},
     .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 32,
     .vgpr_count: 32, .max_flat_workgroup_size: 1024, .wavefront_size: {wave_size or wave_size_of(target)}}}
.end_amdgpu_metadata
"""
    return assemble(text, target, features(target, wave_size))


def shaders(target, wave_size=None, **bodies):
    """A function for each keyword. One that does not end the wave runs into its epilog."""
    text = "".join(
        f".globl {name}\n.type {name},@function\n{name}:\n{expand(body, target)}\n.size {name}, .-{name}\n"
        for name, body in bodies.items()
    )
    return assemble(text, target, features(target, wave_size), PAL)
