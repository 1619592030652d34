"""A chain call goes on in its callee under its mask, or in the fallback, with llc's code and Swell's."""

import unittest

import numpy as np
from numpy.testing import assert_array_equal

from harness import PAL, Value, compile_ir, run
from run.lane_patterns import ACTIVE, LANES, on_each_build

SCALARS = "{ ptr addrspace(1), i32 }"


def callee(name, factor, attributes=""):
    return f"""
define amdgpu_cs_chain void @{name}(ptr addrspace(1) inreg %out, i32 inreg %bias, i32 %lane, i32 %x) {attributes} {{
  %scaled = mul i32 %x, {factor}
  %sum = add i32 %scaled, %bias
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}}"""


def chain(mask, flags_and_more):
    """Calls %next under %mask, with %out, %bias, %lane and %x + 1."""
    return f"""
  %more = add i32 %x, 1
  %s0 = insertvalue {SCALARS} poison, ptr addrspace(1) %out, 0
  %s1 = insertvalue {SCALARS} %s0, i32 %bias, 1
  %v0 = insertvalue {{ i32, i32 }} poison, i32 %lane, 0
  %v1 = insertvalue {{ i32, i32 }} %v0, i32 %more, 1
  call void (ptr, {mask}, {SCALARS}, {{ i32, i32 }}, i32, ...) @llvm.amdgcn.cs.chain(
      ptr %next, {mask} %mask, {SCALARS} inreg %s1, {{ i32, i32 }} %v1, {flags_and_more})
  unreachable"""


def plain(wave_size):
    mask = f"i{wave_size}"
    return f"""target triple = "{PAL}"{callee("triple", 3)}
define amdgpu_cs void @start(ptr addrspace(1) inreg %out, ptr inreg %next, i64 inreg %wide, i32 inreg %bias,
                             i32 %lane, i32 %x) {{
  %mask = {"trunc" if wave_size == 32 else "bitcast"} i64 %wide to {mask}{chain(mask, "i32 0")}
}}"""


DYNAMIC_VGPRS = '"amdgpu-dynamic-vgpr-block-size"="16"'
DYNAMIC = f"""target triple = "{PAL}"{callee("triple", 3, DYNAMIC_VGPRS)}{callee("fallback", 5, DYNAMIC_VGPRS)}
define amdgpu_cs_chain void @start(ptr addrspace(1) inreg %out, ptr inreg %next, ptr inreg %retry, i32 inreg %mask,
                                   i32 inreg %retry.mask, i32 inreg %bias, i32 %lane, i32 %x) {DYNAMIC_VGPRS} {{
{chain("i32", "i32 1, i32 inreg 32, i32 inreg %retry.mask, ptr inreg %retry")}
}}"""
VALUES = {"all alike": np.full(64, 9, np.uint32), "all different": LANES * 11}
BIAS = 1000


def bits(lanes):
    return sum(1 << lane for lane in np.flatnonzero(lanes).tolist())


class ChainCalls(unittest.TestCase):
    @on_each_build(plain, ["gfx1100", "gfx1200"])
    def test_mask_and_arguments(self, build):
        size = build.wave_size
        for x in VALUES.values():
            for active in ACTIVE.values():
                out = np.zeros(size, np.uint32)
                args = [out, {"function": "triple"}, np.uint64(bits(active[:size])), np.uint32(BIAS)]
                vgprs = [Value(LANES[:size]), Value(x[:size])]
                run(build.code, None, args, block=size, shader="start", wave_size=size, vgprs=vgprs)
                assert_array_equal(out, np.where(active, (x + 1) * 3 + BIAS, 0)[:size])

    def test_dynamic_vgprs(self):
        retried = LANES % 4 == 2
        for compiler in ("swell", "llc"):
            code = compile_ir(DYNAMIC, "gfx1200", compiler)
            for failures in (0, 1):
                for name, active in ACTIVE.items():
                    with self.subTest(compiler=compiler, failures=failures, active=name):
                        out, x = np.zeros(32, np.uint32), VALUES["all different"]
                        masks = [np.uint32(bits(lanes[:32])) for lanes in (active, retried)]
                        args = [out, {"function": "triple"}, {"function": "fallback"}, *masks, np.uint32(BIAS)]
                        # The vector arguments of a chain function start at v8.
                        vgprs = [np.uint32(0)] * 8 + [Value(LANES[:32]), Value(x[:32])]
                        setup = {"vgprs": vgprs, "dynamic_vgpr_block": 16, "faults": {"alloc_vgpr_failures": failures}}
                        run(code, None, args, block=32, shader="start", **setup)
                        lanes, factor = (retried, 5) if failures else (active, 3)
                        assert_array_equal(out, np.where(lanes, (x + 1) * factor + BIAS, 0)[:32])


if __name__ == "__main__":
    unittest.main()
