"""Each strict check of the simulator fires on faulty code, and is quiet on the nearest correct code."""

import itertools
import unittest

import numpy as np
from simulator_checks import POINTER, CheckTest

from assembly_kernels import kernel, shaders
from harness import COMPILERS, GCN_TARGETS, Descriptor, Failure, assemble, compile_ir, opencl_to_ir, run

LDS = "s_mov_b32 m0, -1; v_mov_b32 v2, 0;"
MFMA = "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[10:11], v[12:15]"
WMMA = "v_wmma_f32_16x16x16_f16 v[{}], v[{}], v[8:15], v[16:23]"


def load(target, register):
    return (
        f"flat_load_dword {register}, v[2:3];" if target == "gfx803" else f"global_load_dword {register}, v[2:3], off;"
    )


class Waits(CheckTest):
    def test_vector_loads_return_in_order(self):
        for target in GCN_TARGETS:
            body = POINTER + load(target, "v4") + load(target, "v5") + "wait_loads({}); v_mov_b32 v6, v4"
            self.assert_needs(body, 1, 2, r"lane 0: 'v_mov_b32.*' reads v4, whose load .* needs \w+\(1\)", target)

    def test_register_of_a_load_may_not_be_overwritten(self):
        self.assert_needs(POINTER + load("gfx942", "v4") + "{}; v_mov_b32 v4, 0", "wait_loads(0)", "", "overwrites v4")

    def test_second_load_overwrites_in_order_only_before_gfx12(self):
        body = POINTER + 2 * load("gfx1100", "v4")
        self.launch(body, "gfx1100")
        self.assert_faults("overwrites v4", body, "gfx1200")

    def test_stores_count_with_loads_only_before_gfx10(self):
        body = POINTER + load("gfx942", "v4") + "global_store_dword v[2:3], v2, off; wait_loads(1); v_mov_b32 v6, v4"
        self.launch(body)
        self.assert_faults("reads v4", body, "gfx1100")

    def test_scalar_loads_return_in_any_order(self):
        for target in GCN_TARGETS:
            body = "s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 4; wait_scalar({}); s_mov_b32 s10, s8"
            self.assert_needs(body, 0, 1, "reads s8", target)

    def test_lds_returns_in_order(self):
        for target in GCN_TARGETS:
            body = LDS + "ds_read_b32 v4, v2; ds_write_b32 v2, v2; wait_lds({}); v_mov_b32 v6, v4"
            self.assert_needs(body, 1, 2, "reads v4", target)

    def test_scalar_load_may_overtake_lds(self):
        body = LDS + "ds_read_b32 v4, v2; s_load_dword s8, s[4:5], 0; wait_lds({}); v_mov_b32 v6, v4"
        self.assert_needs(body, 0, 1, "reads v4")

    def test_flat_load_from_lds_needs_the_lds_counter(self):
        body = "s_mov_b64 s[4:5], src_shared_base;" + POINTER + "flat_load_dword v4, v[2:3]; {}; v_mov_b32 v6, v4"
        self.assert_needs(body, "wait_loads(0); wait_lds(0)", "wait_loads(0)", "needs lgkmcnt")

    def test_full_counter_holds_the_wave_back(self):
        body = POINTER + load("gfx803", "v4") + ".rept {};" + "flat_store_dword v[2:3], v2; .endr; v_mov_b32 v6, v4"
        self.assert_needs(body, 15, 14, "reads v4", "gfx803")

    def test_indexed_read_of_a_register_in_flight(self):
        body = POINTER + load("gfx1100", "v5") + "s_mov_b32 m0, {}; v_movrels_b32 v6, v3"
        self.assert_needs(body, 1, 2, "reads v5", "gfx1100")

    def test_export_reads_its_data_late(self):
        body = "exp mrt0 v0, off, off, off done; {}; v_mov_b32 v0, 0; s_endpgm"
        run(shaders("gfx803", main=body.format("s_waitcnt expcnt(0)")), None, shader="main")
        with self.assertRaisesRegex(Failure, "overwrites v0, whose export"):
            run(shaders("gfx803", main=body.format("")), None, shader="main")


class Hazards(CheckTest):
    WAIT_STATES = [
        ("gfx803", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_getreg_b32 s8, hwreg(HW_REG_MODE)", 2),
        ("gfx803", "v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v1, v1, v1, v1", 4),
        ("gfx803", "v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v1, src_vccz", 5),
        ("gfx803", "v_readfirstlane_b32 s8, v0", "v_readlane_b32 s9, v0, s8", 4),
        ("gfx803", "v_mov_b32 v1, 0", "v_mov_b32_dpp v4, v1 row_shr:1", 2),
        ("gfx803", "v_cmpx_eq_u32 vcc, v0, v0", "v_mov_b32_dpp v4, v1 row_shr:1", 5),
        ("gfx803", "flat_store_dwordx4 v[2:3], v[4:7]", "v_mov_b32 v7, 0", 1),
        ("gfx803", "s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1),
        ("gfx942", "global_store_dwordx3 v[2:3], v[4:6], off", "v_mov_b32 v4, 0", 2),
        ("gfx942", "v_readfirstlane_b32 s4, v2", "global_load_dword v4, v0, s[4:5]", 5),
        ("gfx942", "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v1, v0, v0, vcc", 2),
        ("gfx942", "v_cmpx_eq_u32 vcc, v0, v0", "v_readfirstlane_b32 s8, v0", 4),
        ("gfx942", "v_mov_b32 v1, 0", "v_readlane_b32 s8, v1, 0", 1),
        ("gfx942", "v_rcp_f32 v1, v0", "v_add_f32 v4, v1, v1", 1),
        ("gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_mov_b32 v4, v1", 1),
        ("gfx942", "s_mov_b32 m0, 0", "s_movrels_b32 s8, s9", 1),
        ("gfx942", "v_dot2_f32_f16 v1, v0, v0, v0", "v_mov_b32 v4, v1", 3),
        ("gfx908", "v_accvgpr_write_b32 a0, v0", "v_accvgpr_read_b32 v1, a0", 3),
        ("gfx908", "v_mov_b32 v1, 0", "v_accvgpr_write_b32 a0, v1", 2),
        ("gfx908", "v_mfma_f32_16x16x16f16 a[0:3], v[8:9], v[8:9], a[0:3]", "v_accvgpr_read_b32 v1, a0", 10),
        ("gfx90a", "v_mfma_f32_16x16x16f16 v[4:7], v[8:9], v[8:9], 0", "v_mov_b32 v1, v7", 11),
        ("gfx950", MFMA, "v_mov_b32 v1, v7", 8),
        ("gfx950", "v_mov_b32 v1, 0", "v_permlane32_swap_b32 v1, v4", 2),
        ("gfx950", "v_cvt_scalef32_pk_fp4_f32 v1, v0, v0, v0 op_sel:[0,0,1,0]", "v_mov_b32 v4, v1", 1),
        ("gfx942", "v_mov_b32 v8, 0", MFMA, 2),
        ("gfx942", MFMA, "v_mov_b32 v1, v7", 7),
        ("gfx942", MFMA, "v_mov_b32 v7, 0", 7),
        ("gfx942", MFMA, "v_mov_b32 v12, 0", 3),
        ("gfx942", MFMA, "v_mfma_f32_16x16x16_f16 v[16:19], v[8:9], v[10:11], v[6:9]", 5),
        ("gfx942", "v_mfma_f32_16x16x4_f32 v[4:7], v8, v9, 0", "global_store_dword v[2:3], v4, off", 10),
        ("gfx942", "v_mfma_f64_16x16x4_f64 v[8:15], v[4:5], v[4:5], 0", "global_store_dword v[2:3], v8, off", 18),
    ]

    def test_wait_states(self):
        for target, first, second, count in self.WAIT_STATES:
            body = f"{POINTER} s_nop 4; {first}; .rept {{}}; s_nop 0; .endr; {second}"
            self.assert_needs(
                body, count, count - 1, f"hazard: .* needs {count} wait states?, but has {count - 1}", target
            )

    def test_accumulating_in_place_needs_no_wait(self):
        self.launch(2 * "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[10:11], v[4:7];")

    def test_hazard_across_a_back_edge(self):
        body = "s_mov_b32 s8, 2; s_nop 7; again: {}; v_mov_b32_dpp v4, v1 row_shr:1; s_sub_u32 s8, s8, 1;"
        self.assert_needs(body + "v_mov_b32 v1, 0; s_cbranch_scc0 again", "s_nop 0", "", "hazard: DPP")

    def test_clause_that_xnack_may_replay(self):
        body = "s_load_dword s8, s[4:5], 0; {}; s_load_dwordx2 s[4:5], s[0:1], 0"
        self.assert_needs(body, "s_nop 0", "", "XNACK")

    def test_gws_is_followed_by_a_full_wait(self):
        self.assert_needs("s_mov_b32 m0, 0; s_nop 0; ds_gws_init v0 gds; {}", "s_waitcnt 0", "s_nop 0", "GWS", "gfx803")

    def test_fresh_transcendental_result(self):
        body = "v_rcp_f32 v1, v0; {}; v_add_f32 v4, v1, v1"
        self.assert_needs(body, "s_waitcnt_depctr 0x0fff", "s_nop 7", "transcendental", "gfx1100")
        self.assert_needs(body, 6 * "v_nop;", 5 * "v_nop;", "transcendental", "gfx1100")
        self.launch(body.format(""), "gfx1151")

    def test_permlane_after_cmpx(self):
        body = "v_cmpx_eq_u32 v0, v0; {}; v_permlane16_b32 v1, v0, s4, s4"
        for target in ("gfx1100", "gfx1200"):
            self.assert_needs(body, "v_mov_b32 v0, v0", "v_nop", "v_permlane after v_cmpx", target)

    def test_wmma_on_the_last_result(self):
        body = WMMA.format("24:31", "0:7") + "; {};" + WMMA.format("0:7", "24:31")
        self.assert_needs(body, "v_nop", "s_nop 7", "WMMA", "gfx1100")

    def test_partial_forwarding_in_wave64(self):
        body = "v_mov_b32 v1, 0; s_mov_b64 exec, exec; v_mov_b32 v2, 0; {}; v_add_f32 v4, v1, v2"
        self.assert_needs(body, "s_waitcnt_depctr 0x0fff", "", "both sides", "gfx1100", wave_size=64)
        self.launch(body.format("").replace("b64 exec, exec", "b32 exec_lo, exec_lo"), "gfx1100")

    def test_mask_write_in_wave64(self):
        body = "v_cndmask_b32 v1, v0, v0, s[8:9]; s_mov_b64 s[8:9], 0; {}; s_mov_b64 s[10:11], s[8:9]"
        self.assert_needs(body, "s_waitcnt_depctr 0xfffe", "", "sa_sdst", "gfx1100", wave_size=64)

    def test_only_the_first_write_to_a_mask_needs_a_wait(self):
        """As llc's hazard pass has it."""
        body = "v_cndmask_b32 v1, v0, v0, s[8:9]; {}; s_mov_b64 s[8:9], 0; s_mov_b64 s[10:11], s[8:9]"
        for write, wait in (("s_mov_b64 s[8:9], 1", "0xfffe"), ("v_cmp_eq_u32 s[8:9], 0, v0", "0xf1ff")):
            self.assert_needs(body, f"{write}; s_waitcnt_depctr {wait}", write, "sa_sdst", "gfx1100", wave_size=64)

    def test_sgpr_that_the_vector_unit_has_read(self):
        body = "v_mov_b32 v1, s8; s_mov_b32 s9, 0; {}; s_mov_b32 s10, s9"
        self.assert_needs(body, "s_wait_alu 0xfffe", "", "s9 was written .* sa_sdst", "gfx1200")
        body = "v_mov_b32 v1, s8; v_readfirstlane_b32 s8, v0; {}; v_mov_b32 v1, s8"
        self.assert_needs(body, "s_wait_alu 0xf1ff", "s_wait_alu 0xfffe", "va_sdst", "gfx1200")

    def test_wide_product_over_its_factor(self):
        self.assert_needs("v_mad_u64_u32 v[4:5], null, {}, v1, 0", "v6", "v5", "also reads", "gfx1100")


class Bounds(CheckTest):
    def test_global_access_names_its_lane(self):
        body = "v_lshlrev_b32 v1, 2, v0; global_store_dword v1, v0, s[4:5]"
        self.assertEqual(list(self.launch(body, block=16)), list(range(16)))
        message = "lane 16: .* writes 4 bytes .* offset 64 of the buffer of argument 0, which has 64 bytes"
        self.assert_faults(message, body, block=17)

    def test_access_before_a_buffer(self):
        self.assert_needs("global_load_ubyte v1, v0, s[4:5] offset:{}", 0, -1, "at offset -1 of")

    def test_null_pointer(self):
        self.assert_faults("null pointer", "v_mov_b64 v[2:3], 0;" + load("gfx942", "v4"))

    def test_dropped_carry(self):
        body = "s_add_u32 s4, s4, 768; {}; s_load_dword s8, s[4:5], 0"
        run(kernel(body.format("s_addc_u32 s5, s5, 0"), "gfx942", 1), "test", [np.zeros(1024, np.uint8)])
        with self.assertRaisesRegex(Failure, "out of bounds"):
            run(kernel(body.format(""), "gfx942", 1), "test", [np.zeros(1024, np.uint8)])

    def test_scalar_load(self):
        self.assert_needs("s_load_dwordx2 s[8:9], s[4:5], {}", 56, 60, "out of bounds")
        self.assert_needs("s_load_dword s8, s[4:5], {}", 4, 2, "misaligned")

    def test_arguments_are_read_only(self):
        self.assert_faults("read-only", "global_store_dword v0, v0, s[0:1]")

    def test_lds(self):
        for target in GCN_TARGETS:
            self.assert_needs(LDS + "ds_write_b32 v2, v2 offset:{}", 60, 64, "LDS offset 64; .* has 64 bytes", target)

    def test_lds_on_gfx803_is_aligned_and_limited_by_m0(self):
        self.assert_needs(LDS + "ds_read_b64 v[4:5], v2 offset:{}", 8, 4, "misaligned", "gfx803")
        self.assert_needs(LDS + "s_mov_b32 m0, {}; ds_read_b32 v4, v2", 4, 3, "in M0", "gfx803")

    def test_misaligned_atomic(self):
        self.assert_needs("global_atomic_add v0, v0, s[4:5] offset:{}", 4, 2, "misaligned")

    def test_scratch(self):
        scratch = {"private_segment_fixed_size": 16, "enable_private_segment": 1}
        for target in ("gfx942", "gfx1100", "gfx1200"):
            body = "scratch_store_dword v0, v0, off offset:{}"
            self.assert_needs(body, 12, 16, "scratch offset 16; each lane has 16", target, **scratch)
        self.assert_faults("each lane has 0", "scratch_store_dword v0, v0, off", private_segment_fixed_size=16)

    def test_range_check_is_no_fault(self):
        body = (
            "buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 offen; wait_loads(0); buffer_store_dword v0, v0, s[0:3], 0 offen"
        )
        for target in GCN_TARGETS:
            data, final = np.array([5, 6], np.uint32), np.zeros((4, 3), np.uint32)
            code = shaders(target, main=body.replace(", 0 offen", ", null offen") if target == "gfx1200" else body)
            offsets = {"type": "u32", "value": [0, 4, 1 << 31]}
            run(code, None, [Descriptor(data)], block=3, shader="main", vgprs=[offsets], final_vgprs=final)
            self.assertEqual((final[2:].tolist(), data.tolist()), ([[5, 6, 0], [6, 0, 0]], [0, 4]))


class Registers(CheckTest):
    def test_vgpr_beyond_the_descriptor(self):
        for target in GCN_TARGETS:
            self.assert_needs("v_mov_b32 v{}, 0", 31, 32, "uses v32, but the descriptor gives the wave 32", target)

    def test_accumulator_beyond_the_descriptor(self):
        self.assert_needs("v_accvgpr_write_b32 a{}, 0", 7, 8, "uses a8", next_free_vgpr=40)

    def test_sgpr_beyond_the_descriptor(self):
        self.assert_needs("s_mov_b32 s{}, 0", 33, 34, "SGPRs in use to 35")

    def test_index_beyond_the_descriptor(self):
        self.assert_needs("s_mov_b32 m0, {}; v_movreld_b32 v30, 0", 1, 2, "uses v32", "gfx1100")
        body = "s_set_gpr_idx_on {}, gpr_idx(DST); v_mov_b32 v30, 0; s_set_gpr_idx_off"
        self.assert_needs(body, 1, 2, "uses v32")

    def test_vgpr_after_deallocation(self):
        body = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); {}"
        self.assert_needs(body, "", "v_mov_b32 v0, 0", "given its VGPRs back", "gfx1100")

    def test_state_starts_as_garbage(self):
        reads = ["v_mov_b32 v4, v9", "v_mov_b32 v4, s20", "ds_read_b32 v4, v1", "scratch_load_dword v4, v1, off"]
        for read in reads:
            body = f"v_lshlrev_b32 v1, 2, v0; {read}; s_waitcnt 0; global_store_dword v1, v4, s[4:5]"
            self.assertTrue(self.launch(body, block=16, private_segment_fixed_size=64, enable_private_segment=1).all())


class Stops(CheckTest):
    def test_barrier_that_cannot_complete(self):
        body = "{}; s_barrier_wait -1"
        self.assert_needs(body, "s_barrier_signal -1", "", "cannot complete", "gfx1200", block=64)

    def test_gws_barrier_that_cannot_complete(self):
        body = "s_mov_b32 m0, 0; v_mov_b32 v1, {}; ds_gws_barrier v1 gds; s_waitcnt 0"
        self.assert_needs(body, 2, 3, "cannot complete", "gfx1100", grid=3)

    def test_ended_wave_counts_as_arrived(self):
        self.launch("v_readfirstlane_b32 s8, v0; s_cmp_eq_u32 s8, 0; s_cbranch_scc0 end; s_barrier; end:", block=128)

    def test_instruction_limit(self):
        body = "s_movk_i32 s8, 5000; again: s_sub_u32 s8, s8, 1; s_cbranch_scc0 again"
        self.launch(body, flags=["--max-instructions", 11000])
        self.assert_faults("limit of 1000 instructions", body, flags=["--max-instructions=1000"])

    def test_unknown_instruction(self):
        self.assert_needs(
            "{}; .long 0xffffffff; end:", "s_branch end", "", "0xffffffff' is not an instruction of gfx942"
        )

    def test_jump_out_of_the_code(self):
        self.assert_faults("not in the code", "s_setpc_b64 s[4:5]")

    def test_trap(self):
        self.assert_needs("s_trap {}", 3, 2, "traps")

    def test_fault_names_the_source_line(self):
        source = "kernel void test(global int* out) {\n  int value = out[1];\n  out[99] = value;\n}"
        for target, compiler in itertools.product(GCN_TARGETS, COMPILERS):
            code = compile_ir(opencl_to_ir(source, target, ["-gline-tables-only"]), target, compiler)
            with self.assertRaisesRegex(Failure, r"at 0x\w+ \(.*:3:11\), lane 0: '\w+_store"):
                run(code, "test", [np.zeros(4, np.int32)])

    def test_code_that_runs_off_its_end(self):
        code = assemble(".globl main\nmain:\ns_nop 0", "gfx942")
        with self.assertRaisesRegex(Failure, "outside the code"):
            run(code, None, shader="main")


if __name__ == "__main__":
    unittest.main()
