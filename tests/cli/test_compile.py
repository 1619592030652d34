"""What `swell compile` promises for any kernel: clear refusals, an untouched output, and the same bytes each time."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import SWELL, compile_ir, execute

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'


def kernel(name, body="", attributes=""):
    return f"define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %n) {attributes} {{\n{body}\n  ret void\n}}\n"


def busy_kernel(number):
    return kernel(
        f"k{number}",
        f"""%id = call i32 @llvm.amdgcn.workitem.id.x()
            %quotient = udiv i32 %id, %n
            %scaled = mul i32 %quotient, {number + 3}
            store i32 %scaled, ptr addrspace(1) %out""",
    )


class Refusals(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def refuse(self, content, flags, *phrases):
        source, output = self.folder / "input.ll", self.folder / "output.co"
        if content is not None:
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
        output.write_text("as it was")
        done = subprocess.run([SWELL, "compile", source, *flags, "-o", output], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stderr.count("error:"), 1, done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
        self.assertEqual(output.read_text(), "as it was")
        self.assertLessEqual(set(self.folder.iterdir()), {source, output})

    def test_missing_file(self):
        self.refuse(None, ["-mcpu=gfx942"], "input.ll", "No such file")

    def test_truncated_bitcode(self):
        bitcode = execute("llvm-as-22", "-o", "-", stdin=TRIPLE + busy_kernel(0))
        for length in (5, 40, len(bitcode) // 2, len(bitcode) // 8 * 4):
            self.refuse(bitcode[:length], ["-mcpu=gfx942"], "input.ll")

    def test_syntax_error_has_its_line(self):
        self.refuse(TRIPLE + kernel("k", "  frobnicate"), ["-mcpu=gfx942"], "input.ll:3:")

    def test_invalid_ir(self):
        body = "%a = add i32 %b, 1\n%b = add i32 %a, 1"
        self.refuse(TRIPLE + kernel("k", body), ["-mcpu=gfx942"], "input.ll", "dominate")

    def test_mistyped_target(self):
        self.refuse(TRIPLE + kernel("k"), ["-mcpu=gfx924"], "gfx924", "gfx942")

    def test_mismatched_target(self):
        module = TRIPLE + kernel("k", attributes='"target-cpu"="gfx1100"')
        self.refuse(module, ["-mcpu=gfx942"], "input.ll", "'k'", "gfx1100", "gfx942")

    def test_other_architecture(self):
        self.refuse('target triple = "x86_64-linux-gnu"\n', ["-mcpu=gfx942"], "input.ll", "x86_64")

    def test_too_much_lds(self):
        module = TRIPLE + "@tile = addrspace(3) global [20000 x i32] poison\n"
        module += kernel("blur", "store volatile i32 0, ptr addrspace(3) @tile")
        self.refuse(module, ["-mcpu=gfx942"], "input.ll", "kernel 'blur'", "80000", "65536", "tile")

    def test_mistyped_flag(self):
        self.refuse(TRIPLE, ["-mcpu=gfx942", "-filtype=asm"], "-filetype")

    def test_unknown_pass(self):
        self.refuse(TRIPLE, ["-mcpu=gfx942", "-stop-after=regaloc"], "'regalloc'")


class Output(unittest.TestCase):
    def test_threads_do_not_change_it(self):
        module = TRIPLE + "".join(busy_kernel(number) for number in range(40))
        for target in ("gfx942", "gfx1100"):
            self.assertEqual(compile_ir(module, target, flags=["-j1"]), compile_ir(module, target, flags=["-j8"]))

    def test_empty_module(self):
        self.assertEqual(compile_ir(TRIPLE, "gfx942")[:4], b"\x7fELF")

    def test_ways_to_look_inside(self):
        command = [SWELL, "compile", "-", "-mcpu=gfx942", "-print-after-all", "-time-passes", "-o", "/dev/null"]
        log = subprocess.run(command, input=TRIPLE + busy_kernel(0), capture_output=True, text=True, check=True).stderr
        self.assertIn("IR Dump After amdgpu-isel", log)
        self.assertRegex(log, r"\d+\.\d%  regalloc\n")


if __name__ == "__main__":
    unittest.main()
