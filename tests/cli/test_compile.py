"""What `swell compile` promises for any kernel: clear refusals, an untouched output, and the same bytes each time."""

import signal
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

    def test_no_bytes(self):
        self.refuse("", ["-mcpu=gfx942"], "input.ll", "empty")

    def test_names_are_those_of_the_source(self):
        module = TRIPLE + "declare void @_Z4stepi(i32)\n" + kernel("_Z4scanPf", "call void @_Z4stepi(i32 1)")
        self.refuse(module, ["-mcpu=gfx942"], "in kernel 'scan(float*)'", "'step(int)' is not defined")

    def test_operation_is_the_one_that_was_written(self):
        body = "%x = load double, ptr addrspace(1) %out\n%y = call double @llvm.pow(double %x, double %x)"
        self.refuse(TRIPLE + kernel("k", body), ["-mcpu=gfx942"], "no double-precision pow")

    def test_assembly_that_clobbers_the_frame_pointer(self):
        function = 'define void @f(ptr %g) {\ncall void asm sideeffect "", "~{s33}"()\ncall void %g()\nret void\n}'
        self.refuse(TRIPLE + function, ["-mcpu=gfx942"], "writes s33")


class Output(unittest.TestCase):
    def test_threads_do_not_change_it(self):
        module = TRIPLE + "".join(busy_kernel(number) for number in range(40))
        for target in ("gfx942", "gfx1100"):
            self.assertEqual(compile_ir(module, target, flags=["-j1"]), compile_ir(module, target, flags=["-j8"]))

    def test_empty_module(self):
        self.assertEqual(compile_ir(TRIPLE, "gfx942")[:4], b"\x7fELF")

    def test_the_signal_guard_can_be_turned_off(self):
        module = "!0 = " + "!{" * 250 + "}" * 250
        no_other_handler = {"ASAN_OPTIONS": "handle_segv=0"}

        def with_small_stack(*flags):
            command = ["bash", "-c", 'ulimit -s 40 -c 0; exec "$@"', "-", SWELL, "compile", "-", "-mcpu=gfx942", *flags]
            command += ["-o", "-"]
            return subprocess.run(command, input=module.encode(), capture_output=True, env=no_other_handler)

        self.assertIn(b"LLVM's reader breaks down", with_small_stack().stderr)
        self.assertEqual(with_small_stack("--signal-guard=false").returncode, -signal.SIGSEGV)

    def test_files_as_editors_save_them(self):
        kernel_source = "// a comment\nkernel void k(global int* p) {\n  *p = 7;\n}\n"
        assembly = compile_ir(busy_kernel(0), "gfx942", flags=["-filetype=asm"]).decode()
        mir = compile_ir(busy_kernel(0), "gfx942", flags=["-stop-before=si-insert-waitcnts"]).decode()
        cases = [
            ("K.CL", kernel_source, ["compile"]),
            ("K.LL", "; a comment\n" + TRIPLE + busy_kernel(0), ["compile"]),
            ("K.S", assembly, ["asm"]),
            ("K.MIR", mir, ["opt", "-run-pass=si-insert-waitcnts"]),
        ]
        with tempfile.TemporaryDirectory() as folder:
            for name, text, command in cases:
                outputs = set()
                for ending, encoding in (("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")):
                    (path := Path(folder) / name).write_bytes(text.replace("\n", ending).encode(encoding))
                    outputs.add(execute(SWELL, *command, path, "-mcpu=gfx942", "-o", "-"))
                self.assertEqual(len(outputs), 1, name)

    def test_an_interrupt_leaves_nothing_behind(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "temporary").mkdir()
            (folder / "k.hip").write_text("__global__ void k() {}")
            (clang := folder / "clang").write_text("#!/bin/sh\nkill -INT $PPID\n")
            clang.chmod(0o755)
            command = [SWELL, "compile", "k.hip", "-mcpu=gfx942", f"--clang={clang}", "-o", "k.co"]
            done = subprocess.run(
                command,
                cwd=folder,
                env={"TMPDIR": str(folder / "temporary")},
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.assertEqual(done.returncode, -signal.SIGINT)
            self.assertEqual(sorted(path.name for path in folder.rglob("*")), ["clang", "k.hip", "temporary"])

    def test_ways_to_look_inside(self):
        command = [SWELL, "compile", "-", "-mcpu=gfx942", "-print-after-all", "-time-passes", "-o", "/dev/null"]
        log = subprocess.run(command, input=TRIPLE + busy_kernel(0), capture_output=True, text=True, check=True).stderr
        self.assertIn("IR Dump After amdgpu-isel", log)
        self.assertRegex(log, r"\d+\.\d%  regalloc\n")


if __name__ == "__main__":
    unittest.main()
