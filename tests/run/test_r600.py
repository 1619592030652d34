"""Swell's code for cypress gives the expected values on the simulator, and so does llc's."""

import unittest

import numpy as np
import r600_kernels as kernels
from r600_kernels import COUNT, WORDS, Kernel, check, graph_kernel


class Operations(unittest.TestCase):
    def test_swell(self):
        for level in ("-O0", "-O3"):
            with self.subTest(level):
                check(kernels.straight_kernels(), flags=[level])

    def test_llc(self):
        check([kernel for kernel in kernels.straight_kernels() if kernel.llc_can], "llc")

    def test_waves_in_any_order(self):
        check(list(kernels.memory_kernels()), run_flags=("--shuffle", 1))


class Flow(unittest.TestCase):
    def test_random_graphs(self):
        check([kernels.random_graph(seed, 3 + seed % 30) for seed in range(120)])

    def test_ifs_nested_beyond_what_is_pushed(self):
        depth = 80
        going_in = [(2 * depth - block, block + 1) for block in range(depth)]
        coming_out = [(block + 1, block + 1) for block in range(depth, 2 * depth)]
        check([graph_kernel("nest", going_in + coming_out)])

    def test_breaks_out_of_several_loops(self):
        # Blocks 0 to 2 head three loops, blocks 4 to 6 close them, and block 3 may leave them all.
        check([graph_kernel("escape", [(1, 1), (2, 2), (3, 6), (7, 4), (5, 2), (6, 1), (7, 0), (8, 8)])])


class Registers(unittest.TestCase):
    def test_nearly_all_are_usable(self):
        count = 4 * COUNT
        lines = [f"  %at{i} = getelementptr i32, ptr addrspace(1) %in, i32 {i}" for i in range(count)]
        lines += [f"  %v{i} = load volatile i32, ptr addrspace(1) %at{i}" for i in range(count)]
        for i in reversed(range(count)):
            lines.append(f"  %to{i} = getelementptr i32, ptr addrspace(1) %out, i32 {i}")
            lines.append(f"  store volatile i32 %v{i}, ptr addrspace(1) %to{i}")
        check([Kernel("crowd", "\n".join(lines), np.array(WORDS))])


if __name__ == "__main__":
    unittest.main()
