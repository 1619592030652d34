"""The text form of generic IR reads back what it prints, and says what is wrong with what it cannot read."""

import unittest
from pathlib import Path

from generic_text import run_passes
from random_functions import Kernel

from harness import SWELL, Failure, compile_ir, execute

ROOT = Path(__file__).resolve().parents[2]
RICH_IR = r"""
@table = addrspace(4) constant [2 x i32] [i32 34, i32 59]
@"a name; with \22marks\22" = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
@0 = addrspace(1) global i32 0
define i64 @callee(i32 inreg %x, ptr addrspace(5) byval(i64) %y) noinline {
  %z = load i64, ptr addrspace(5) %y
  ret i64 %z
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca i64, addrspace(5)
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %n
  %x = load i32, ptr addrspace(4) %at
  %y = call i32 asm sideeffect "v_mov_b32 $0, $1 ; a, b = c :: d", "=v,s,~{v7}"(i32 %x)
  %z = call i64 @callee(i32 inreg %y, ptr addrspace(5) byval(i64) %slot)
  %f = sitofp i64 %z to half
  store volatile half %f, ptr addrspace(1) @0
  %old = atomicrmw add ptr addrspace(1) %out, i32 -5 syncscope("agent") acq_rel
  ret void
}
"""
HEAD = "function @f\n  parameter\nentry:\n  %x = argument.0\n"


def reread(text, chip="gfx942"):
    return run_passes(text, ["none"], chip)[0]


class RoundTrip(unittest.TestCase):
    def assert_survives(self, text, chip="gfx942"):
        """Reading numbers the values anew, and changes nothing else."""

        def without_numbers(text):
            return [[word for word in line.split() if "%" not in word] for line in text.splitlines()]

        again = reread(text, chip)
        self.assertEqual(without_numbers(again), without_numbers(text))
        self.assertEqual(reread(again, chip), again)

    def test_symbols_calls_and_inline_assembly(self):
        for stop in ("-stop-after=import", "-stop-before=amdgpu-isel"):
            self.assert_survives(compile_ir(RICH_IR, "gfx942", flags=["-filetype=gir", stop]).decode())

    def test_triton_kernels(self):
        for chip in ("gfx942", "gfx1100"):
            module = (ROOT / f"bench/triton/attention_causal/{chip}.bc").read_bytes()
            self.assert_survives(
                compile_ir(module, chip, flags=["-filetype=gir", "-stop-after=uniformity"]).decode(), chip
            )

    def test_random_kernels(self):
        self.assert_survives(run_passes("".join(Kernel(seed).text() for seed in range(10)), ["order-blocks"])[0])

    def test_the_text_may_name_the_chip(self):
        text = 'target "gfx1100" "+wavefrontsize64"\n' + HEAD + "  return %x\n"
        self.assertIn(
            '"gfx1100" "+wavefrontsize64"', execute(SWELL, "opt", "-", "-run-pass=none", "-o", "-", stdin=text).decode()
        )

    def test_a_byte_order_mark_and_line_endings_change_nothing(self):
        text = "; a comment\n" + HEAD + "  return %x\n"
        for ending in ("\r\n", "\r"):
            self.assertEqual(reread("\ufeff" + text.replace("\n", ending)), reread(text))


class Refusals(unittest.TestCase):
    def test_each_fault_is_named(self):
        cases = {
            "%y = frob.i32 %x": "5:8: .*'frob.i32' is no generic instruction",
            "%y = add.i32 %x, %z": "%z is not defined",
            "%x = add.i32 %x, 1": "%x is defined twice",
            "%y = add.i32 %x": "the sources are not of the number",
            "%y = add.f32 %x, 1": "does not take this type",
            "%y = xor.i32 %x, 1 :: nsw": "a flag that means nothing",
            "%y = add.i32 %x[1], 1": "a run of the 1 dwords",
            "%y = add.i32 %x, 0x100000000": "does not fit",
            "%y = extract_u.i32 %x, 30, 8": "the field is not in the dword",
            "%y = load.i32 %x :: space=moon": "expected one of: flat global",
            "%y = load.i32 %x :: align-log2=99": "out of range",
            "%y = load.i32 frame3": "no such frame object",
            "%y = argument.7": "no such parameter",
            "jump nowhere": "there is no block 'nowhere'",
        }
        for line, message in cases.items():
            with self.subTest(line), self.assertRaisesRegex(Failure, message):
                reread(f"{HEAD}  {line}\n  return\n")

    def test_a_pass_out_of_turn(self):
        with self.assertRaisesRegex(Failure, "function 'f': pass 'licm' is out of turn: it needs .*'order-blocks'"):
            run_passes(HEAD + "  return\n", ["licm"])
        with self.assertRaisesRegex(Failure, "pass 'amdgpu-isel' cannot run on generic text"):
            run_passes(HEAD + "  return\n", ["order-blocks", "amdgpu-isel"])
        selected = compile_ir(
            "define i32 @f(i32 %x) { ret i32 %x }", "gfx942", flags=["-stop-after=amdgpu-isel"]
        ).decode()
        for name in ("amdgpu-isel", "simplify", "regalloc", "si-insert-waitcnts"):
            with self.subTest(name), self.assertRaisesRegex(Failure, f"pass '{name}' is out of turn"):
                run_passes(selected, [name])


if __name__ == "__main__":
    unittest.main()
