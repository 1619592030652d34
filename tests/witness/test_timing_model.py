"""The timing model agrees with llvm-mca on straight-line arithmetic, and answers to memory as its parameters say.

With --table, it prints the comparison.
"""

import re
import sys
import unittest

import numpy as np

from assembly_kernels import kernel
from harness import HSA, execute, run

# llvm-mca counts a wave's issue slots, of which GCN has one in four cycles.
CYCLES_OF_SLOT = {"gfx942": 4, "gfx1100": 1, "gfx1200": 1}
ROUNDS = 60
SEQUENCES = {
    "dependent v_fma_f32": "v_fma_f32 v2, v2, v3, v4",
    "independent v_fma_f32": ";".join(f"v_fma_f32 v{8 + at}, v2, v3, v4" for at in range(8)),
    "two chains of v_add_f32": "v_add_f32 v2, v2, v4; v_add_f32 v3, v3, v4",
    "dependent v_mul_lo_u32": "v_mul_lo_u32 v2, v2, v3",
    "dependent v_fma_f64": "v_fma_f64 v[2:3], v[2:3], v[4:5], v[6:7]",
    "dependent v_lshlrev_b64": "v_lshlrev_b64 v[2:3], 1, v[2:3]",
    "dependent s_mul_i32": "s_mul_i32 s8, s8, s9",
}


def cycles(body, target, buffers=(), grid=1, block=1, flags=(), **directives):
    return run(kernel(body, target, len(buffers), **directives), "test", buffers, grid, block, flags).statistics


def modelled(sequence, target, before="", **keys):
    short, long = (cycles(before + f"{sequence};" * n, target, **keys)["cycles"] for n in (ROUNDS, 2 * ROUNDS))
    return (long - short) / ROUNDS


def by_mca(sequence, target):
    command = ["llvm-mca-22", f"-mtriple={HSA}", f"-mcpu={target}"]
    texts = (execute(*command, f"-iterations={n}", stdin=sequence.replace(";", "\n")) for n in (ROUNDS, 2 * ROUNDS))
    short, long = (int(re.search(rb"Total Cycles: +(\d+)", text)[1]) for text in texts)
    return CYCLES_OF_SLOT[target] * (long - short) / ROUNDS


class Timing(unittest.TestCase):
    LOAD = "v_mov_b32 v2, 0; global_load_dword v3, v2, s[4:5]; wait_loads(0);"

    def test_arithmetic_as_by_llvm_mca(self):
        for target in CYCLES_OF_SLOT:
            for name, sequence in SEQUENCES.items():
                with self.subTest(name, target=target):
                    self.assertEqual(modelled(sequence, target), by_mca(sequence, target))

    def test_miss_then_hit(self):
        def stalled(body, *flags):
            return cycles(body, "gfx942", [np.zeros(1, "u4")], flags=flags)["stalls"]["vector_memory"]

        miss = stalled(self.LOAD)
        self.assertAlmostEqual(miss, 780, delta=8)
        self.assertAlmostEqual(stalled(2 * self.LOAD) - miss, 108, delta=8)
        self.assertAlmostEqual(stalled(self.LOAD, "--memory-latency=0.5"), 390, delta=8)

    def test_waves_share_their_simd(self):
        body = "v_fma_f32 v2, v2, v3, v4;" * 100
        one, four, eight = (cycles(body, "gfx942", block=64 * waves)["cycles"] for waves in (1, 4, 8))
        self.assertEqual(one, four)
        self.assertAlmostEqual(eight, 2 * one, delta=16)

    def test_scalar_unit_waits_for_a_vector_compare_as_in_the_traces(self):
        sequence = "v_cmp_eq_u32 s[8:9], v2, v3; s_mov_b32 s10, 0"
        self.assertEqual(modelled(sequence, "gfx942"), 20 + 4)
        self.assertEqual(modelled(sequence.replace("s[8:9]", "s8"), "gfx1100"), 18 + 1)

    def test_vector_work_of_any_wave_overlaps_an_mfma_on_halves_only(self):
        additions = "v_add_f32 v20, v21, v21;" * 3
        halves = "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[10:11], v[4:7];"
        floats = "v_mfma_f32_16x16x4_f32 v[4:7], v8, v10, v[4:7];"
        self.assertEqual(modelled(halves + additions, "gfx942", block=64), 16)
        self.assertEqual(modelled(halves + additions, "gfx942", block=512), 2 * 16)
        self.assertEqual(modelled(floats + additions, "gfx942", block=64), 32 + 12)

    def test_three_registers_of_one_bank_cost_a_cycle(self):
        def fmas(last):
            return modelled(";".join(f"v_fma_f32 v{16 + at}, v4, v8, v{last}" for at in range(8)), "gfx1100")

        self.assertEqual((fmas(13), fmas(12)), (8, 16))

    def test_lanes_of_a_wide_lds_read_conflict_in_their_measured_groups(self):
        def passes(lanes):
            addresses = f"s_mov_b32 exec_lo, {sum(1 << lane for lane in lanes)}; v_lshlrev_b32 v1, 4, v0;"
            read = "ds_read_b128 v[4:7], v1; wait_lds(0)"
            return modelled(
                read, "gfx1100", addresses, block=32, group_segment_fixed_size=4096, workgroup_processor_mode=0
            )

        # A pass for each group. In neighbouring banks, the two lanes share one only if they are in one group.
        self.assertEqual(passes([0, 21]) + 1, passes([0, 5]))


if __name__ == "__main__" and sys.argv[1:] == ["--table"]:
    for name, sequence in SEQUENCES.items():
        cells = (f"{modelled(sequence, target):g} / {by_mca(sequence, target):g}" for target in CYCLES_OF_SLOT)
        print("|", " | ".join([name, *cells]), "|")
elif __name__ == "__main__":
    unittest.main()
