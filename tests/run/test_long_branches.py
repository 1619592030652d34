"""Branches over more than 128 KiB reach their targets, forwards and backwards, taken and not."""

import unittest

import numpy as np

from harness import GCN_TARGETS, SWELL, compile_ir, execute, run

STEPS = 11000


def constants(step):
    return (step * 2654435761 + 12345) % 2**31, (step * 40503 + 977) % 2**31


def kernel():
    """A loop, which a count of zero skips, around a chain of instructions with literals."""
    chain = ""
    for step in range(STEPS):
        first, second = constants(step)
        chain += f"  %y{step} = xor i32 %x{step}, {first}\n  %x{step + 1} = add i32 %y{step}, {second}\n"
    return f"""
define amdgpu_kernel void @far(ptr addrspace(1) %out, i32 %count) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %skips = icmp eq i32 %count, 0
  br i1 %skips, label %done, label %loop
loop:
  %x0 = phi i32 [%id, %entry], [%x{STEPS}, %loop]
  %round = phi i32 [0, %entry], [%next, %loop]
{chain}
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [%id, %entry], [%x{STEPS}, %loop]
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %at
  ret void
}}
"""


def expected(count):
    values = np.arange(64, dtype=np.uint32)
    for step in list(range(STEPS)) * count:
        first, second = constants(step)
        values = (values ^ np.uint32(first)) + np.uint32(second)
    return values


class LongBranches(unittest.TestCase):
    def test_far_loop_and_far_skip(self):
        ir, wanted = kernel(), {count: expected(count) for count in (0, 2)}
        for target in GCN_TARGETS:
            code = compile_ir(ir, target)
            self.assertIn(b"s_setpc_b64", execute(SWELL, "disasm", "-", stdin=code))
            for count, values in wanted.items():
                with self.subTest(target=target, count=count):
                    out = np.zeros(64, np.uint32)
                    run(code, "far", [out, np.uint32(count)], block=64)
                    np.testing.assert_array_equal(out, values)


if __name__ == "__main__":
    unittest.main()
