"""`swell asm` against llvm-mc on the forms that people write, its errors, and inline assembly on the simulator."""

import unittest

import numpy as np

from harness import COMPILERS, GCN_TARGETS, SWELL, Failure, assemble, compile_ir, execute, llc_assembly, run
from witness.elf_sections import code_of

EVERYWHERE = """
start:  ; a comment
  s_mov_b32 s0, 1 + 2 * 3 | 8  // another
  s_mov_b64 vcc, -1 /* and a third */
  .set count, 0b11
  v_mov_b32 v[count + 1], -0.5
  v_add_f32 v0, v1, s2
  v_mul_f32 v0, 3.14159, v1
  v_mul_f32 v0, -abs(v1), neg(2.0) mul:4
  v_rcp_f64 v[0:1], 100.0
  v_rcp_f64 v[0:1], 0.15915494309189532
  v_mov_b32 v0, v1 quad_perm:[3,2,1,0] bound_ctrl:0
  ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
  ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 4)
  ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE, 8)
  ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 16, 3)
  s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)
1:
  s_waitcnt vmcnt(2) & lgkmcnt(0)
  s_cbranch_scc0 1f
  s_branch 1b
1: s_add_u32 s0, s0, (.Lend - start) & 0xffff
  s_addc_u32 s1, s1, (start - .Lend) >> 32
  s_load_dwordx2 s[0:1], s[2:3], 16
  .p2align 5
.Lend: s_endpgm
"""

BY_TARGET = {
    "gfx803": "v_add_u32 v0, vcc, 5, v1\nv_add_f16 v0, 1e-1, v1\nv_mov_b32_sdwa v0, sext(v1)\n"
    "exp pos1 v0, v0, v2, v2 done compr",
    "gfx942": "v_accvgpr_read v0, a1\nbuffer_load_dword v1, s[4:7], 0 offen lds\nv_add_u16 v0, -100, v1\n"
    "s_load_dword s0, s[0:1], s2 offset:0",
    "gfx1100": "v_add_f16 v200.l, v1.l, v2.h\nv_cmp_lt_f32 vcc_lo, v0, v1\n"
    "image_load v0, [v1, v5], s[0:7] dmask:1 dim:2D",
    "gfx1200": "v_cvt_f32_fp8 v0, v1 byte_sel:1\nv_cvt_sr_fp8_f32 v0, v1, v2 byte_sel:3\n"
    "global_load_b32 v0, v1, s[0:1] th:TH_LOAD_BYPASS scope:SCOPE_SYS",
}

ERRORS = (
    ("s_nop 0\n  v_mov_b23 v0, v1", "2:3: error: unknown instruction 'v_mov_b23'; did you mean 'v_mov_b32'?"),
    ("s_alloc_vgpr 32", "1:1: error: gfx942 does not have the instruction 's_alloc_vgpr'"),
    ("v_mov_b32 v256, 0", "1:11: error: there is no register v256"),
    ("v_add_f64 v[0:1], v[3:4], 0", "1:19: error: this operand of 'v_add_f64' is not aligned"),
    ("s_mov_b32 s0, v1", "1:15: error: this operand of 's_mov_b32' cannot be a VGPR"),
    ("s_mov_b32 s0", "1:13: error: expected ',', but the line ends"),
    ("s_mov_b32 s0, 0x100000000", "1:15: error: 4294967296 does not fit in 32 bits"),
    ("v_add_f32 v0, s0, s1", "1:1: error: 'v_add_f32' reads 2 scalar registers and literals, but gfx942 allows 1"),
    ("global_load_dword v0, v[0:1], off offset:4096", "it has no room for the offset (4096)"),
    ("global_load_dword v0, v[0:1], off glc", "1:35: error: expected a modifier of 'global_load_dword'"),
    ("s_branch .Lnowhere", "1:1: error: the label '.Lnowhere' is not defined"),
    ("s_branch far\n.fill 40000, 4, 0\nfar:", "1:10: error: the branch cannot reach this label"),
    ("a:\na:", "2:1: error: 'a' is already defined"),
    (".macro m", "1:1: error: the directive '.macro' is not supported"),
    ('.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"', "the text is for gfx1100, but the target is gfx942"),
)

INLINE = """
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %at
  %y = BODY
  store i32 %y, ptr addrspace(1) %at
  ret void
}
"""
LOOP = r"s_mov_b32 s20, $2\0A1:\0Av_lshlrev_b32 $0, 1, $0\0As_sub_u32 s20, s20, 1\0As_cmp_eq_u32 s20, 0\0A"
LOOP += r"s_cbranch_scc1 .Lout${:uid}\0As_branch 1b\0A.Lout${:uid}:"
BODIES = (
    ('call i32 asm "v_mad_u32_u24 $0, $1, $2, $3", "=v,v,s,i"(i32 %x, i32 %n, i32 -7)', lambda x: x * 3 - 7),
    (f'call i32 asm "{LOOP}", "=v,0,s,~{{s20}},~{{scc}}"(i32 %x, i32 %n)', lambda x: x << 3),
    (r'call i32 asm "; nothing\0A.long 0x7e0a0305", "={v5},{v5}"(i32 %x)', lambda x: x),
)


def swell_assemble(text, target):
    return execute(SWELL, "asm", "-", f"-mcpu={target}", "-o", "-", stdin=text)


class Assembler(unittest.TestCase):
    def test_gives_the_bytes_that_llvm_gives(self):
        for target, own in BY_TARGET.items():
            with self.subTest(target):
                text = f"{own}\n{EVERYWHERE}".replace("\n", "\r\n" if target == "gfx942" else "\n")
                self.assertEqual(
                    code_of(swell_assemble(text, target)).hex(" ", 4), code_of(assemble(text, target)).hex(" ", 4)
                )

    def test_errors_have_their_place_and_cause(self):
        for text, message in ERRORS:
            with self.subTest(text), self.assertRaises(Failure) as caught:
                swell_assemble(text, "gfx942")
            self.assertIn(message, str(caught.exception))

    def test_makes_a_kernel_that_runs_from_the_text_of_llc(self):
        for target in GCN_TARGETS:
            with self.subTest(target):
                code = swell_assemble(llc_assembly(INLINE.replace("BODY", "mul i32 %x, %n"), target), target)
                run(code, "k", [out := np.arange(8, dtype=np.int32), np.int32(3)], block=8)
                np.testing.assert_array_equal(out, np.arange(8) * 3)


class InlineAssembly(unittest.TestCase):
    def test_computes_the_same_in_both_compilers(self):
        for target in GCN_TARGETS:
            for body, expected in BODIES:
                for compiler in COMPILERS if target == "gfx942" else ["swell"]:
                    with self.subTest(body, target=target, compiler=compiler):
                        code = compile_ir(INLINE.replace("BODY", body), target, compiler)
                        run(code, "k", [out := np.arange(8, dtype=np.int32), np.int32(3)], block=8)
                        np.testing.assert_array_equal(out, expected(np.arange(8)))

    def test_a_load_in_the_text_is_waited_for(self):
        body = 'call i32 asm "global_load_dword $0, $1, off offset:4", "=v,v,~{memory}"(ptr addrspace(1) %at)'
        run(compile_ir(INLINE.replace("BODY", body), "gfx942"), "k", [out := np.arange(2, dtype=np.int32), np.int32(0)])
        self.assertEqual(out[0], 1)

    def test_an_error_names_the_kernel_and_the_line(self):
        for text, message in (
            (r"s_nop 0\0Av_mov_b32 $0, $0, $0", r"in inline assembly at 2:\d+: (?s:.*)the line is: v_mov_b32 v"),
            ("v_mov_b32 $0, $4", r"inline assembly names the operand '\$4', but has 1"),
            ("s_branch away", "inline assembly uses 'away', which is not defined"),
        ):
            with self.subTest(text), self.assertRaisesRegex(Failure, f"in kernel 'k': {message}"):
                compile_ir(INLINE.replace("BODY", f'call i32 asm "{text}", "=v"()'), "gfx942")


if __name__ == "__main__":
    unittest.main()
