"""An atomic that one lane does for its wave gives each lane the old value that its own would have."""

import unittest

import numpy as np

from harness import GCN_TARGETS, compile_ir, run

START, OPERAND, LANES = 1000, 0x1_0000_0007, 32
OPERATIONS = {"add": np.add, "sub": np.subtract, "and": np.bitwise_and, "or": np.bitwise_or}
OPERATIONS |= {"max": np.maximum, "umin": np.minimum}


def kernel(operation, kind):
    return f"""
define amdgpu_kernel void @k(ptr addrspace(1) %total, ptr addrspace(1) %olds, {kind} %value, i32 %mask) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bit = lshr i32 %mask, %id
  %active = trunc i32 %bit to i1
  br i1 %active, label %work, label %end
work:
  %old = atomicrmw {operation} ptr addrspace(1) %total, {kind} %value syncscope("agent") monotonic,
      !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  %own = getelementptr {kind}, ptr addrspace(1) %olds, i32 %id
  store {kind} %old, ptr addrspace(1) %own
  br label %end
end:
  ret void
}}
!0 = !{{}}"""


class WaveAtomics(unittest.TestCase):
    def check(self, target, name, dtype):
        ir = kernel(name, f"i{8 * dtype.itemsize}")
        self.assertIn(b"v_mbcnt", compile_ir(ir, target, flags=["-filetype=asm"]))
        code, value = compile_ir(ir, target, flags=["-verify-machineinstrs"]), np.array(OPERAND).astype(dtype)
        for mask in (2**32 - 1, 0x8A40_0310, 0):
            total, olds = np.array([START], dtype), np.zeros(LANES, dtype)
            run(code, "k", [total, olds, value[()], np.uint32(mask)], block=LANES)
            active = mask >> np.arange(LANES) & 1 == 1
            steps = OPERATIONS[name].accumulate([START, *[value] * active.sum()], dtype=dtype)
            np.testing.assert_array_equal([*olds[active], *total], steps)

    def test_each_operation(self):
        for target in GCN_TARGETS:
            for name in OPERATIONS:
                for dtype in map(np.dtype, ("i4", "i8")):
                    with self.subTest(name, target=target, dtype=dtype):
                        self.check(target, name, dtype)


if __name__ == "__main__":
    unittest.main()
