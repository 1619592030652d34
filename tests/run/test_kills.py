"""Killed and demoted lanes store and export nothing, and a wave with none left ends early, with both compilers."""

import itertools
import unittest

import numpy as np
from numpy.testing import assert_array_equal

from harness import PAL, Value, run
from run.lane_patterns import ACTIVE, LANES, on_each_build

# gfx942 has no exports.
TARGETS = ("gfx803", "gfx1100", "gfx1200")
ARGUMENTS = "ptr addrspace(1) inreg %out, i32 %lane, i32 %doomed"
STORE = """
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store volatile i32 %mark, ptr addrspace(1) %at"""
EXPORT = """
  %colour = uitofp i32 %mark to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %colour, float %colour, float %colour, float %colour, i1 1, i1 1)
  ret void"""
BODIES = {
    "straight": """
  %keep = icmp eq i32 %doomed, 0
  call void @KILL(i1 %keep)
  %mark = add i32 %lane, 1""",
    "in_arms": """
entry:
  %keep = icmp eq i32 %doomed, 0
  %is.odd = trunc i32 %lane to i1
  br i1 %is.odd, label %odd, label %even
odd:
  call void @KILL(i1 %keep)
  br label %join
even:
  br i1 %keep, label %join, label %discard
discard:
  call void @KILL(i1 false)
  br label %join
join:
  %mark = add i32 %lane, 1""",
    "in_loop": """
entry:
  %rounds = and i32 %lane, 3
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is.last = icmp eq i32 %round, %rounds
  %is.doomed = icmp ne i32 %doomed, 0
  %dies = and i1 %is.last, %is.doomed
  %keep = xor i1 %dies, true
  call void @KILL(i1 %keep)
  %next = add i32 %round, 1
  br i1 %is.last, label %done, label %loop
done:
  %rest = sub i32 %lane, %rounds
  %mark = add i32 %rest, %next""",
}
DOOMED = {"none": LANES > 99, "some": LANES % 5 < 2, "whole quads": LANES & 4 != 0, "every lane": LANES >= 0}


def shaders(convention, intrinsic, end):
    functions = (
        f"define {convention} void @{name}({ARGUMENTS}) {{{body}{STORE}{end}\n}}" for name, body in BODIES.items()
    )
    return f'target triple = "{PAL}"\n' + "\n".join(functions).replace("KILL", intrinsic)


RETURNING = f"""target triple = "{PAL}"
define amdgpu_ps float @returning({ARGUMENTS}) {{
entry:
  %keep = icmp eq i32 %doomed, 0
  call void @llvm.amdgcn.kill(i1 %keep)
  %mark = add i32 %lane, 1{STORE}
  %result = bitcast i32 %mark to float
  ret float %result
}}"""


def launches(build, names, **keys):
    """Checks the stores of a launch with each pattern, and yields the survivors and the buffers that `keys` make."""
    size = build.wave_size
    for name, doomed, active in itertools.product(names, DOOMED.values(), ("all active", "some inactive")):
        out, active = np.zeros(size, np.uint32), ACTIVE[active][:size]
        vgprs = [Value(LANES[:size]), Value(doomed[:size].astype(np.uint32))]
        mask = hex(sum(1 << lane for lane in range(size) if active[lane]))
        buffers = {key: make() for key, make in keys.items()}
        run(build.code, None, [out], block=size, shader=name, wave_size=size, exec=mask, vgprs=vgprs, **buffers)
        survivors = active & ~doomed[:size]
        assert_array_equal(out, np.where(survivors, LANES[:size] + 1, 0), name)
        yield survivors, buffers


def check_pixels(build):
    size = build.wave_size
    buffers = {
        "pixel": lambda: True,
        "exports": lambda: {"mrt0": np.zeros((size, 4), np.float32)},
        "survivors": lambda: np.full(size, 7, np.uint8),
    }
    for survivors, filled in launches(build, BODIES, **buffers):
        assert_array_equal(filled["survivors"], survivors)
        assert_array_equal(filled["exports"]["mrt0"][:, 3], np.where(survivors, LANES[:size] + 1, 0))


class Kills(unittest.TestCase):
    @on_each_build(shaders("amdgpu_ps", "llvm.amdgcn.kill", EXPORT), TARGETS)
    def test_kill_in_pixel_shader(self, build):
        check_pixels(build)

    @on_each_build(shaders("amdgpu_ps", "llvm.amdgcn.wqm.demote", EXPORT), TARGETS)
    def test_demote(self, build):
        check_pixels(build)

    @on_each_build(shaders("amdgpu_cs", "llvm.amdgcn.kill", "\n  ret void"), ["gfx942"])
    def test_kill_in_compute_shader(self, build):
        self.assertEqual(len(list(launches(build, BODIES))), 24)

    @on_each_build(RETURNING, TARGETS)
    def test_return_to_epilog(self, build):
        size = build.wave_size
        for survivors, filled in launches(build, ["returning"], final_vgprs=lambda: np.zeros(size, np.uint32)):
            assert_array_equal(filled["final_vgprs"][survivors], LANES[:size][survivors] + 1)


if __name__ == "__main__":
    unittest.main()
