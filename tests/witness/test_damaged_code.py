"""The simulator catches llc's code with any one of its waits or wait states taken out."""

import re
import unittest

import numpy as np

from harness import GCN_TARGETS, Failure, assemble, llc_assembly, run

# Scalar, global and LDS loads; a DPP read of a fresh result; and a division, whose scale goes through VCC.
IR = """
@tile = addrspace(3) global [64 x float] poison
define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %data, i32 %id
  %value = load float, ptr addrspace(1) %own
  %slot = getelementptr float, ptr addrspace(3) @tile, i32 %id
  store float %value, ptr addrspace(3) %slot
  %first = load float, ptr addrspace(3) @tile
  %share = fdiv float %value, %first
  %swapped = call float @llvm.amdgcn.update.dpp.f32(float poison, float %share, i32 177, i32 15, i32 15, i1 true)
  store float %swapped, ptr addrspace(1) %own
  ret void
}"""
GUARD = re.compile(r"(?m)^\t(s_waitcnt |s_wait_(load|ds|km)cnt |s_nop ).*\n(?!\ts_sendmsg)")


def launch(text, target):
    data = np.arange(2, 34, dtype="f4")
    run(assemble(text, target), "k", [data], block=32)
    return data


class DamagedCode(unittest.TestCase):
    def test_each_guard_is_missed(self):
        for target in GCN_TARGETS:
            text = llc_assembly(IR, target)
            np.testing.assert_array_equal(launch(text, target), (np.arange(32) ^ 1) / 2 + 1)
            guards = list(GUARD.finditer(text))
            self.assertGreaterEqual(len(guards), 3)
            self.assertEqual(any("s_nop" in guard[0] for guard in guards), target in ("gfx803", "gfx942"))
            for guard in guards:
                complaint = "hazard|wait state" if "s_nop" in guard[0] else "whose load"
                with (
                    self.subTest(text[guard.start() :][:90], target=target),
                    self.assertRaisesRegex(Failure, complaint),
                ):
                    launch(text[: guard.start()] + text[guard.end() :], target)


if __name__ == "__main__":
    unittest.main()
