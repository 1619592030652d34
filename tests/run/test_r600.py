"""Swell's code for cypress gives the expected values on the simulator, and so does llc's."""

import unittest

import numpy as np
import r600_kernels as kernels
from r600_kernels import COUNT, ID, WORDS, Kernel, X, Y, check, graph_kernel

from harness import Failure, compile_ir, run


class Operations(unittest.TestCase):
    def test_swell(self):
        for level in ("-O0", "-O3"):
            with self.subTest(level):
                check(kernels.straight_kernels(), flags=[level])

    def test_llc(self):
        check([kernel for kernel in kernels.straight_kernels() if kernel.llc_can], "llc")

    def test_waves_in_any_order(self):
        check(list(kernels.memory_kernels()), run_flags=("--shuffle", 1))


class OldValues(unittest.TestCase):
    def test_each_work_item_of_a_three_dimensional_launch_gets_its_own(self):
        code = compile_ir(
            """
define amdgpu_kernel void @draw(ptr addrspace(1) %counter, ptr addrspace(1) %marks) {
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %at = getelementptr i32, ptr addrspace(1) %marks, i32 %ticket
  store i32 %ticket, ptr addrspace(1) %at
  ret void
}""",
            "cypress",
        )
        counter, marks = np.zeros(1, np.uint32), np.zeros(6 * 210, np.uint32)
        run(code, "draw", [counter, marks], grid=[3, 2, 1], block=[5, 7, 6], flags=["--shuffle", 2])
        np.testing.assert_array_equal(marks, np.arange(marks.size))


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

    def test_addresses_are_computed_again(self):
        rows = 600
        lines = [f"  %to{i} = getelementptr i32, ptr addrspace(1) %r.at, i32 {i * COUNT}" for i in range(rows)]
        lines += [
            f"  store volatile i32 {value}, ptr addrspace(1) %to{i}" for value in ("%x", "%y") for i in range(rows)
        ]
        check([Kernel("twice", "\n".join(lines), np.tile(Y, rows))])

    def test_loads_wait_for_their_users(self):
        count = 600
        lines = [f"  %at{i} = getelementptr i8, ptr addrspace(1) %x.at, i32 {i}" for i in range(count)]
        lines += [f"  %v{i} = load i8, ptr addrspace(1) %at{i}" for i in range(count)]
        lines.append("  %h0 = trunc i32 %id to i8")
        for i in range(count):
            lines += [f"  %m{i} = mul i8 %h{i}, 5", f"  %h{i + 1} = xor i8 %m{i}, %v{i}"]
        lines.append(f"  %r = zext i8 %h{count} to i32")
        hashed = ID.astype(np.uint8)
        for i in range(count):
            hashed = hashed * 5 ^ WORDS.view(np.uint8)[4 * ID + i]
        check([Kernel("early_loads", "\n".join(lines), hashed.astype(np.uint32))])

    def test_loads_do_not_wait_past_a_store(self):
        count = 600
        lines = [f"  %at{i} = getelementptr i32, ptr addrspace(1) %r.at, i32 {i * COUNT}" for i in range(count)]
        lines += [f"  %v{i} = load i32, ptr addrspace(1) %at{i}" for i in range(count)]
        lines += [f"  store volatile i32 %v{i}, ptr addrspace(1) %x.at" for i in range(count)]
        with self.assertRaisesRegex(Failure, "in kernel 'too_many': needs more than the 128 registers"):
            check([Kernel("too_many", "\n".join(lines), np.zeros(count * COUNT, np.uint32))])

    def test_the_arms_of_a_branch_share_them(self):
        values = range(300)
        lines = [f"  %at{i} = getelementptr i32, ptr addrspace(1) %x.at, i32 {i}" for i in values]
        lines += [f"  %v{i} = load volatile i32, ptr addrspace(1) %at{i}" for i in values]
        lines += ["  %less = icmp ult i32 %x, %y", "  br i1 %less, label %add, label %xor"]
        for arm in ("add", "xor"):
            lines += [f"{arm}:", *(f"  %{arm}{i} = {arm} i32 %v{i}, %y" for i in values), "  br label %join"]
        lines += ["join:", *(f"  %w{i} = phi i32 [%add{i}, %add], [%xor{i}, %xor]" for i in values)]
        for i in values:
            lines.append(f"  %to{i} = getelementptr i32, ptr addrspace(1) %r.at, i32 {i * COUNT}")
            lines.append(f"  store i32 %w{i}, ptr addrspace(1) %to{i}")
        loaded = np.array([WORDS[ID + i] for i in values])
        check([Kernel("arms", "\n".join(lines), np.where(X < Y, loaded + Y, loaded ^ Y))])


if __name__ == "__main__":
    unittest.main()
