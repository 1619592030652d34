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


def cycles(body, target, buffers=(), grid=1, block=1, flags=()):
    return run(kernel(body, target, len(buffers)), "test", buffers, grid, block, flags).statistics


def modelled(sequence, target):
    short, long = (cycles(f"{sequence};" * rounds, target)["cycles"] for rounds in (ROUNDS, 2 * ROUNDS))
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
        self.assertAlmostEqual(miss, 900, delta=8)
        self.assertAlmostEqual(stalled(2 * self.LOAD) - miss, 116, delta=8)
        self.assertAlmostEqual(stalled(self.LOAD, "--memory-latency=0.5"), 450, delta=8)

    def test_waves_share_their_simd(self):
        body = "v_fma_f32 v2, v2, v3, v4;" * 100
        one, four, eight = (cycles(body, "gfx942", block=64 * waves)["cycles"] for waves in (1, 4, 8))
        self.assertEqual(one, four)
        self.assertAlmostEqual(eight, 2 * one, delta=16)


if __name__ == "__main__" and sys.argv[1:] == ["--table"]:
    for name, sequence in SEQUENCES.items():
        cells = (f"{modelled(sequence, target):g} / {by_mca(sequence, target):g}" for target in CYCLES_OF_SLOT)
        print("|", " | ".join([name, *cells]), "|")
elif __name__ == "__main__":
    unittest.main()
