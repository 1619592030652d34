"""For each bug in docs/hardware-bugs.md: the simulator stops on it, and Swell's code stays clear of it."""

import re
import unittest

import numpy as np
from simulator_checks import POINTER, CheckTest

from assembly_kernels import kernel
from harness import GCN_TARGETS, MORE_TARGETS, PAL, SWELL, Failure, compile_ir, execute, run

SCRATCH = {"private_segment_fixed_size": 16, "enable_private_segment": 1}
BUFFER = "s_mov_b64 s[8:9], s[4:5]; s_mov_b32 s10, 64; s_mov_b32 s11, 0x20000; s_mov_b32 s12, 0;"
TO_PRIVATE = "s_mov_b64 s[4:5], src_private_base;" + POINTER


class Checks(CheckTest):
    def assert_rule(self, name, pattern, right, wrong, target):
        self.assert_needs(pattern, right, wrong, rf"\({name}\)", target)
        self.launch(pattern.format(wrong), target, flags=["--tolerate", name])

    def test_dual_issue_parity(self):
        body = "v_mov_b32 v4, 0; v_dual_mul_f32 v8, v4, v0 :: v_dual_mul_f32 v9, {}, v1"
        self.assert_rule("dual-issue-parity", body, "v5", "v6", "gfx1100")
        self.launch(body.format("v6"), "gfx1200")
        self.launch(body.format("v6").replace(";", "; s_waitcnt_depctr 0x0fff;"), "gfx1100")

    def test_wide_store_with_a_scalar_offset(self):
        body = BUFFER + "buffer_store_dwordx4 v[4:7], off, s[8:11], s12; {}; v_mov_b32 v4, 0"
        self.assert_rule("wide-store-data", body, "s_nop 0", "", "gfx942")
        self.launch(body.format(""), "gfx803")

    def test_shift_by_the_last_vgpr(self):
        self.assert_rule("shift-amount-last", "v_lshlrev_b64 v[2:3], {}, v[2:3]", "v23", "v31", "gfx942")

    def test_mixed_accumulation(self):
        body = "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[8:9], 0; {}; v_mfma_f32_16x16x4_f32 v[4:7], v8, v9, v[4:7]"
        self.assert_rule("mixed-accumulation", body, "s_nop 4", "s_nop 3", "gfx942")

    def test_inline_factor_of_a_dot_product(self):
        self.assert_rule("dot-inline-constant", "v_dot2_f32_bf16 v1, v0, {}, 0", "s8", "1.0", "gfx1100")

    def test_fp8_without_sdwa(self):
        right = "_sdwa v1, v0 src0_sel:BYTE_0"
        self.assert_rule("fp8-without-sdwa", "v_cvt_f32_fp8{}", right, "_e32 v1, v0", "gfx942")

    def test_unknown_rule_cannot_be_tolerated(self):
        with self.assertRaisesRegex(Failure, "'waits' is no rule that can be tolerated; those are dual-issue-parity"):
            self.launch("", flags=["--tolerate=waits"])

    def test_z_comes_with_y(self):
        body = "v_mov_b32 v1, ttmp7; v_mov_b32 v2, 0; global_atomic_max_u32 v2, v1, s[4:5]"
        self.assertEqual(self.launch(body, "gfx1200", grid=(1, 3, 2), system_sgpr_workgroup_id_y=1)[0], 0x10002)

    def test_load_into_lds_is_waited_for(self):
        body = BUFFER + "s_mov_b32 m0, 8; s_nop 0; buffer_load_dword off, s[8:11], 0 lds; {}"
        read = "ds_read_b32 v1, v0 offset:{}"
        self.assert_needs(body, "wait_loads(0);" + read.format(8), read.format(8), r"LDS offset 8, .* vmcnt\(0\)")
        self.launch(body.format(read.format(4) + ";" + read.format(12)))

    def test_user_sgprs_are_padded(self):
        with self.assertRaisesRegex(Failure, "has 15 user and system SGPRs"):
            run(kernel("", "gfx1100", user_sgpr_count=14), "test")
        run(kernel("", "gfx1100", user_sgpr_count=15), "test")
        run(kernel("", "gfx1100", wave_size=64, user_sgpr_count=2), "test")
        run(kernel("", "gfx1101", user_sgpr_count=2), "test")

    def test_scratch_swizzle(self):
        body = "v_mov_b32 v1, 2; s_mov_b32 s8, {}; scratch_load_u8 v2, v1, s8"
        self.assert_needs(body, 1, 2, "carries out of the two lowest bits", "gfx1100", **SCRATCH)
        self.launch(body.format(2), "gfx1200", **SCRATCH)

    def test_negative_scratch_offset(self):
        self.assert_needs("s_mov_b32 s8, 8; scratch_load_dword v2, off, s8 offset:{}", 4, -4, "page fault", **SCRATCH)

    def test_constant_addend_of_a_matrix(self):
        body = "v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]"
        constant = ".long 0xd3c20000, 0x02020100"
        self.assert_needs("{}", body, constant, "adds to a constant", "gfx908")

    def test_float_atomic_has_no_result_on_gfx908(self):
        self.assert_needs(".long {}, 0x01040000", "0xdd348000", "0xdd358000", "asks for the old value", "gfx908")

    def test_generic_code_meets_the_bugs_of_the_member_it_runs_as(self):
        body = "v_rcp_f32 v1, v0; v_add_f32 v4, v1, v1"
        self.launch(body, "gfx11-generic", flags=["-mcpu=gfx1151"], user_sgpr_count=15)
        for flags in ([], ["-mcpu=gfx1101"]):
            self.assert_faults("transcendental", body, "gfx11-generic", flags=flags, user_sgpr_count=15)

    def test_vgprs_are_freed_after_scratch_stores(self):
        body = "scratch_store_b32 v0, v0, off; {}; s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
        for target, wait in (("gfx1100", "s_waitcnt_vscnt null, 0"), ("gfx1200", "s_wait_storecnt 0")):
            self.assert_needs(body, wait, "", "while a store to that is in flight", target, **SCRATCH)

    def test_flat_atomic_on_scratch_has_four_bytes(self):
        small, large = "flat_atomic_add v[2:3], v4", "flat_atomic_add_x2 v[2:3], v[4:5]"
        self.assert_needs(TO_PRIVATE + "{}", small, large, "atomic of 8 bytes on scratch", **SCRATCH)

    def test_atomic_on_the_last_dword_keeps_what_lies_beyond(self):
        code = "v_mov_b32 v1, {}; global_atomic_xor v0, v1, s[4:5] offset:4"
        halves = np.zeros(3, np.uint16)
        run(kernel(code.format(0xFFFF), "gfx942", 1), "test", [halves])
        self.assertEqual(list(halves), [0, 0, 0xFFFF])
        with self.assertRaisesRegex(Failure, "changes bytes out of bounds: only 2 of its 4"):
            run(kernel(code.format(0x10000), "gfx942", 1), "test", [halves])


def module(body, attributes="", more=""):
    """Kernel `k`, in which %at is the lane's own 32 bytes of %data."""
    return f"""{more}
define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %n) {attributes} {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %lane
{body}
  ret void
}}"""


class Cures(unittest.TestCase):
    """The simulator tolerates nothing in Swell's code, so running that is the check."""

    def results(self, text, targets, dtype=np.uint32, grid=1, block=4):
        for target in targets:
            for level in ("-O0", "-O3"):
                data = np.arange(block * 32 // np.dtype(dtype).itemsize).astype(dtype).reshape(block, -1)
                before = data.copy()
                code = compile_ir(text, target, flags=[level, "-verify-machineinstrs"])
                run(code, "k", [data, np.int32(0)], grid, block)
                yield before, data

    def assert_runs(self, text, *targets):
        self.assertTrue(list(self.results(text, targets)))

    def test_paired_products_of_a_fresh_sum(self):
        body = """%v = load <4 x float>, ptr addrspace(1) %at
  %first = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> zeroinitializer
  %sums = fadd <4 x float> %first, %first
  %scaled = fmul <4 x float> %v, %sums
  store <4 x float> %scaled, ptr addrspace(1) %at"""
        self.assert_runs(module(body), "gfx1100", "gfx1151")

    def test_data_updated_in_place_after_a_wide_store(self):
        store = "call void @llvm.amdgcn.raw.ptr.buffer.store(<4 x float> {}, ptr addrspace(8) %b, i32 0, i32 %n, i32 0)"
        body = f"""%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(
    ptr addrspace(1) %data, i16 0, i64 64, i32 131072)
  %v = load <4 x float>, ptr addrspace(1) %at
  {store.format("%v")}
  %w = fmul <4 x float> %v, %v
  {store.format("%w")}"""
        self.assert_runs(module(body), "gfx942")

    def test_shifts_by_every_vgpr(self):
        for count in range(1, 5):
            kind = f"<{count} x i64>"
            body = f"""%v = load {kind}, ptr addrspace(1) %at
  %amount = zext i32 %lane to i64
  %first = insertelement {kind} poison, i64 %amount, i32 0
  %amounts = shufflevector {kind} %first, {kind} poison, <{count} x i32> zeroinitializer
  %shifted = shl {kind} %v, %amounts
  store {kind} %shifted, ptr addrspace(1) %at"""
            for before, after in self.results(module(body), ["gfx90a", "gfx942"], np.uint64):
                np.testing.assert_equal(after[:, :count], before[:, :count] << np.arange(4, dtype=np.uint64)[:, None])

    def test_accumulator_handed_to_another_kind(self):
        body = """%a = load <4 x half>, ptr addrspace(1) %at
  %x = load float, ptr addrspace(1) %at
  %c = load <4 x float>, ptr addrspace(1) %at
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(
    <4 x half> %a, <4 x half> %a, <4 x float> %c, i32 0, i32 0, i32 0)
  %e = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x, float %x, <4 x float> %d, i32 0, i32 0, i32 0)
  store <4 x float> %e, ptr addrspace(1) %at"""
        self.assert_runs(module(body), "gfx908", "gfx90a", "gfx942", "gfx950")

    def test_y_in_a_grid_with_layers(self):
        body = """%y = call i32 @llvm.amdgcn.workgroup.id.y()
  %old = atomicrmw umax ptr addrspace(1) %data, i32 %y monotonic"""
        for _, after in self.results(module(body), ["gfx1200"], grid=(1, 3, 2)):
            self.assertEqual(after[0, 0], 2)

    def test_exports_lower_the_priority(self):
        text = f"""target triple = "{PAL}"
define amdgpu_ps void @grey(float %x) {{
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}}"""
        for target, expected in (("gfx1151", ["s_setprio 2", "exp", "s_setprio 0"]), ("gfx1100", ["exp"])):
            listing = compile_ir(text, target, flags=["-filetype=asm"]).decode()
            self.assertEqual(re.findall(r"\t(s_setprio \d|exp\b)", listing), expected)

    def test_wide_flat_accesses_to_private_memory(self):
        for order in ("", "atomic "):
            suffix = " monotonic, align 8" if order else ", align 8"
            callee = f"""define void @twice(ptr %place) noinline {{
  %v = load {order}i64, ptr %place{suffix}
  %w = mul i64 %v, 4294967298
  store {order}i64 %w, ptr %place{suffix}
  ret void
}}"""
            body = """%own = alloca i64, addrspace(5)
  %v = load i64, ptr addrspace(1) %at
  store i64 %v, ptr addrspace(5) %own
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  call void @twice(ptr %flat)
  %w = load i64, ptr addrspace(5) %own
  store i64 %w, ptr addrspace(1) %at"""
            for before, after in self.results(module(body, more=callee), GCN_TARGETS + MORE_TARGETS, np.uint64):
                np.testing.assert_equal(after[:, 0], before[:, 0] * 4294967298)

    def test_flat_atomics_on_private_memory(self):
        for kind in ("i32", "i64"):
            body = f"""%own = alloca i64, addrspace(5)
  store i64 5, ptr addrspace(5) %own
  %private = addrspacecast ptr addrspace(5) %own to ptr
  %global = addrspacecast ptr addrspace(1) %at to ptr
  %odd = trunc i32 %lane to i1
  %either = select i1 %odd, ptr %global, ptr %private
  %old = atomicrmw add ptr %either, {kind} 3 monotonic
  %v = load i64, ptr addrspace(5) %own
  store i64 %v, ptr addrspace(1) %at"""
            for _, after in self.results(module(body), GCN_TARGETS + MORE_TARGETS, np.uint64):
                self.assertEqual(list(after[:, 0]), [8, 5, 8, 5])

    def test_workgroup_launches_though_too_few_waves_are_asked_for(self):
        text = module("", '"amdgpu-flat-work-group-size"="1,1024" "amdgpu-waves-per-eu"="1,1"')
        self.assertTrue(list(self.results(text, GCN_TARGETS, block=1024)))

    def test_info_says_when_a_workgroup_cannot_launch(self):
        info = execute(SWELL, "info", "-", stdin=kernel("", "gfx942", next_free_vgpr=256)).decode()
        self.assertIn("a workgroup of 1024 cannot launch: it fits only with 128 VGPRs or fewer", info)


if __name__ == "__main__":
    unittest.main()
