"""Global wave sync orders workgroups, with and without memory violations, with llc's code and Swell's."""

import itertools
import unittest

import numpy as np
from numpy.testing import assert_array_equal

from harness import run
from run.lane_patterns import ACTIVE, LANES, keys, on_each_build

GROUPS = 4
TARGETS = ("gfx803", "gfx942", "gfx1100")
PRELUDE = """
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %slots, i32 %group
  %out.at = getelementptr i32, ptr addrspace(1) %out, i32 %group
  %token = add i32 %group, 100"""
IR = f"""
; Each workgroup reads what the next one wrote before the barrier. The resource is the first active lane's.
define amdgpu_kernel void @barrier(ptr addrspace(1) %out, ptr addrspace(1) %slots, ptr addrspace(1) %keys,
                                   ptr addrspace(1) %active) {{
entry:{PRELUDE}
  %key.at = getelementptr i32, ptr addrspace(1) %keys, i32 %id
  %key = load i32, ptr addrspace(1) %key.at
  %active.at = getelementptr i32, ptr addrspace(1) %active, i32 %id
  %flag = load i32, ptr addrspace(1) %active.at
  %is.active = icmp ne i32 %flag, 0
  br i1 %is.active, label %work, label %end
work:
  store atomic i32 %token, ptr addrspace(1) %mine seq_cst, align 4
  call void @llvm.amdgcn.ds.gws.barrier(i32 {GROUPS - 1}, i32 %key)
  %after = add i32 %group, 1
  %next = urem i32 %after, {GROUPS}
  %theirs = getelementptr i32, ptr addrspace(1) %slots, i32 %next
  %seen = load atomic i32, ptr addrspace(1) %theirs seq_cst, align 4
  store i32 %seen, ptr addrspace(1) %out.at
  br label %end
end:
  ret void
}}

; The last workgroup writes and then lets the others through: one by `v`, the rest by `br`.
define amdgpu_kernel void @semaphores(ptr addrspace(1) %out, ptr addrspace(1) %slots, i32 %resource) {{
entry:{PRELUDE}
  %is.last = icmp eq i32 %group, {GROUPS - 1}
  br i1 %is.last, label %prepare, label %meet
prepare:
  call void @llvm.amdgcn.ds.gws.init(i32 0, i32 %resource)
  br label %meet
meet:
  call void @llvm.amdgcn.ds.gws.barrier(i32 {GROUPS - 1}, i32 1)
  br i1 %is.last, label %produce, label %consume
produce:
  store atomic i32 %token, ptr addrspace(1) %slots seq_cst, align 4
  call void @llvm.amdgcn.ds.gws.sema.v(i32 %resource)
  call void @llvm.amdgcn.ds.gws.sema.br(i32 {GROUPS - 2}, i32 %resource)
  call void @llvm.amdgcn.ds.gws.sema.release.all(i32 2)
  ret void
consume:
  call void @llvm.amdgcn.ds.gws.sema.p(i32 %resource)
  %seen = load atomic i32, ptr addrspace(1) %slots seq_cst, align 4
  store i32 %seen, ptr addrspace(1) %out.at
  ret void
}}"""
# The instructions of one more round of the retry loop: clear, operate, read back, compare, branch.
RETRY_INSTRUCTIONS = 5


def launch(build, name, args, violations):
    out, slots = np.zeros(GROUPS, np.uint32), np.zeros(GROUPS, np.uint32)
    faults = {"gws_violations": violations}
    outcome = run(build.code, name, [out, slots, *args], GROUPS, build.wave_size, faults=faults)
    return out, outcome.statistics["instructions"]


class Gws(unittest.TestCase):
    @on_each_build(IR, TARGETS)
    def test_barrier(self, build):
        for key, active in itertools.product(keys(64).values(), ACTIVE.values()):
            args = [key.copy(), active.astype(np.uint32)]
            want = (LANES[:GROUPS] + 1) % GROUPS + 100 if active.any() else np.zeros(GROUPS)
            (smooth, smooth_count), (retried, retried_count) = (launch(build, "barrier", args, n) for n in (0, 7))
            assert_array_equal(smooth, want)
            assert_array_equal(retried, want)
            rounds = 7 if build.target == "gfx803" and active.any() else 0
            self.assertEqual(retried_count - smooth_count, rounds * RETRY_INSTRUCTIONS)

    @on_each_build(IR, TARGETS)
    def test_semaphores(self, build):
        for violations in (0, 1, 20):
            out, _ = launch(build, "semaphores", [np.uint32(9)], violations)
            assert_array_equal(out, [100 + GROUPS - 1] * (GROUPS - 1) + [0])


if __name__ == "__main__":
    unittest.main()
