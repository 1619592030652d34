"""Libraries, several inputs, and relocatable objects that lld links."""

import os
import re
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import GCN_TARGETS, SWELL, Failure, execute, run, with_triple

STORE = """
define amdgpu_kernel void @{name}(ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %value = call i32 @{callee}(i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %place
  ret void
}}
"""
CALLER = STORE.format(name="k", callee="f") + "declare i32 @f(i32)\n"


def adder(name, amount, linkage=""):
    return f"define {linkage} i32 @{name}(i32 %x) {{\n  %y = add i32 %x, {amount}\n  ret i32 %y\n}}\n"


def results(code, kernel="k"):
    out = np.zeros(3, np.int32)
    run(code, kernel, [out], block=3)
    return out.tolist()


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)

    def write(self, name, ir):
        text = with_triple(ir, "gfx942")
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(execute("llvm-as-22", "-o", "-", stdin=text) if name.endswith(".bc") else text.encode())
        return name

    def compile(self, *words, target="gfx942"):
        return execute(SWELL, "compile", f"-mcpu={target}", "-verify-machineinstrs", *words, "-o", "-")


class DeviceLibrary(InFolder):
    OCML = """
@__oclc_ISA_version = external addrspace(4) constant i32
@__oclc_wavefrontsize64 = external addrspace(4) constant i8
@table = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@f = alias i32 (i32), ptr @choose
declare i32 @__ockl_for_rdna(i32)
declare i32 @nowhere(i32)

define linkonce_odr i32 @choose(i32 %x) {
entry:
  %chip = load i32, ptr addrspace(4) @__oclc_ISA_version
  %wide = load i8, ptr addrspace(4) @__oclc_wavefrontsize64
  %isNew = icmp sge i32 %chip, 11000
  %isNarrow = icmp eq i8 %wide, 0
  %both = select i1 %isNew, i1 %isNarrow, i1 false
  br i1 %both, label %new, label %old
new:
  %a = call i32 @__ockl_for_rdna(i32 %x)
  br label %done
old:
  %place = getelementptr i32, ptr addrspace(4) @table, i32 %x
  %b = load i32, ptr addrspace(4) %place
  br label %done
done:
  %y = phi i32 [ %a, %new ], [ %b, %old ]
  ret i32 %y
}

define linkonce_odr i32 @unreached(i32 %x) {
  %y = call i32 @nowhere(i32 %x)
  ret i32 %y
}
"""
    OCKL = """
define linkonce_odr i32 @__ockl_for_rdna(i32 %x) {
  %same = call i32 @llvm.amdgcn.permlane16.i32(i32 %x, i32 %x, i32 16, i32 0, i1 false, i1 false)
  %y = add i32 %x, 100
  store volatile i32 %same, ptr addrspace(1) @sink
  ret i32 %y
}
@sink = linkonce_odr addrspace(1) global i32 0

define linkonce_odr i32 @__ockl_image_load_1D(i32 %x) {
  %y = call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32(i32 1, i32 %x, <8 x i32> zeroinitializer, i32 0, i32 0)
  %z = bitcast float %y to i32
  ret i32 %z
}
"""

    def setUp(self):
        super().setUp()
        self.write("lib/ocml.bc", self.OCML)
        self.write("lib/ockl.bc", self.OCKL)
        self.write("lib/oclc_abi_version_600.bc", "")
        control = "@__oclc_{} = linkonce_odr addrspace(4) constant {}"
        for chip, number in (("942", 9402), ("1100", 11000)):
            self.write(f"lib/oclc_isa_version_{chip}.bc", control.format("ISA_version", f"i32 {number}"))
        for name, number in (("on", 1), ("off", 0)):
            self.write(f"lib/oclc_wavefrontsize64_{name}.bc", control.format("wavefrontsize64", f"i8 {number}"))
        self.write("k.ll", CALLER)

    def test_controls_choose_the_code(self):
        self.assertEqual(results(self.compile("k.ll", "--device-lib=lib")), [10, 20, 30])
        self.assertEqual(results(self.compile("k.ll", "--device-lib=lib", target="gfx1100")), [100, 101, 102])
        wide = self.compile("k.ll", "--device-lib=lib", "-mattr=+wavefrontsize64", target="gfx1100")
        self.assertEqual(results(wide), [10, 20, 30])

    def test_only_what_is_reached_is_kept(self):
        text = self.compile("k.ll", "--device-lib=lib", "-filetype=asm").decode()
        self.assertEqual(re.findall(r"\.type (\S+),", text), ["k", "choose", "table"])
        self.assertEqual(re.findall(r"\.globl (\S+)", text), ["k"])

    def test_the_input_comes_before_the_library(self):
        self.write("own.ll", CALLER + adder("__ockl_for_rdna", 7) + adder("table", 1, "internal"))
        self.assertEqual(results(self.compile("own.ll", "--device-lib=lib", target="gfx1100")), [7, 8, 9])

    def test_a_library_may_spell_out_the_generic_address_space(self):
        self.write("new.ll", CALLER.replace("@f(", "@_Z1fPDv4_fS0_("))
        self.write("old.bc", adder("_Z1fPU3AS1Dv4_fS1_", 1) + adder("_Z1fPU3AS0Dv4_fS1_", 5))
        self.assertEqual(results(self.compile("new.ll", "--device-lib=old.bc")), [5, 6, 7])

    def test_controls_that_are_linked_already(self):
        parts = ["k.ll", "lib/ocml.bc", "lib/ockl.bc", "lib/oclc_isa_version_942.bc", "lib/oclc_wavefrontsize64_on.bc"]
        execute("llvm-link-22", *parts, "-o", "linked.bc")
        self.assertEqual(results(self.compile("linked.bc")), [10, 20, 30])

    def test_a_chip_without_images_traps_only_where_one_is_read(self):
        reader = STORE.format(name="reads", callee="__ockl_image_load_1D") + "declare i32 @__ockl_image_load_1D(i32)\n"
        code = self.compile(self.write("both.ll", CALLER + reader), "--device-lib=lib")
        self.assertEqual(results(code), [10, 20, 30])
        with self.assertRaisesRegex(Failure, "trap"):
            results(code, "reads")

    def test_damaged_library(self):
        Path("lib/ocml.bc").write_bytes(Path("lib/ocml.bc").read_bytes()[:400])
        with self.assertRaisesRegex(Failure, "exited 1: lib/ocml.bc: error"):
            self.compile("k.ll", "--device-lib=lib")


class SeveralInputs(InFolder):
    def test_the_strongest_definition_wins_in_any_order(self):
        files = [self.write("k.ll", CALLER), self.write("weak.bc", adder("f", 1, "weak"))]
        files.append(self.write("strong.bc", adder("f", 50)))
        for order in (files, files[::-1]):
            self.assertEqual(results(self.compile(*order)), [50, 51, 52])

    def test_local_names_stay_apart(self):
        self.write("a.ll", STORE.format(name="a", callee="f") + adder("f", 1, "internal"))
        self.write("b.ll", STORE.format(name="b", callee="f") + adder("f", 10, "internal"))
        code = self.compile("a.ll", "b.ll", self.write("k.ll", CALLER), self.write("f.ll", adder("f", 100)))
        self.assertEqual([results(code, name)[0] for name in "abk"], [1, 10, 100])

    def test_two_definitions(self):
        files = [self.write(name, adder("_Z1fi", 1)) for name in ("a.ll", "b.ll")]
        with self.assertRaisesRegex(Failure, r"b.ll: error: 'f\(int\)' is defined in 'a.ll' too"):
            self.compile(*files)

    def test_source_files(self):
        Path("k.cl").write_text("int f(int); kernel void k(global int* p) { p[get_local_id(0)] = f(get_local_id(0)); }")
        Path("f.cl").write_text("int f(int x) { return 3 * x + 1; }")
        self.assertEqual(results(self.compile("k.cl", "f.cl")), [1, 4, 7])

    def test_constructors_run_by_priority(self):
        for name, priority, step in (("a", 200, "mul i32 %x, 10"), ("b", 100, "add i32 %x, 1")):
            self.write(
                f"{name}.ll",
                f"""@g = weak addrspace(1) global i32 3
                @llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}]
                  [{{i32, ptr, ptr}} {{i32 {priority}, ptr @init, ptr null}}]
                define internal void @init() {{
                  %x = load i32, ptr addrspace(1) @g
                  %y = {step}
                  %isLast = icmp eq i32 %y, 40
                  br i1 %isLast, label %stop, label %go
                stop:
                  call void @llvm.trap()
                  unreachable
                go:
                  store i32 %y, ptr addrspace(1) @g
                  ret void
                }}""",
            )
        self.assertIn(".kind: init", self.compile("a.ll", "b.ll", "-filetype=asm").decode())
        with self.assertRaisesRegex(Failure, "trap"):
            run(self.compile("a.ll", "b.ll"), "amdgcn.device.init")


class Relocatable(InFolder):
    # It keeps many values alive, uses the stack and a work-item's ID, and counts in a variable of the caller's.
    CALLEE = """
@offset = external addrspace(1) global i32
@f = alias i32 (i32), ptr @work
define i32 @work(i32 %x) {
  %slot = alloca <96 x i32>, addrspace(5)
  store volatile <96 x i32> splat (i32 5), ptr addrspace(5) %slot
  %wide = load volatile <96 x i32>, ptr addrspace(5) %slot
  call void asm sideeffect "; clobbers", "~{v60},~{s70}"()
  %sum = call i32 @llvm.vector.reduce.add(<96 x i32> %wide)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = load i32, ptr addrspace(1) @offset
  %a = add i32 %sum, %offset
  %b = add i32 %x, %id
  %y = add i32 %a, %b
  ret i32 %y
}
""" + STORE.format(name="other", callee="work")

    def object(self, name, ir, target, compiler, *flags):
        command = [SWELL, "compile", "-c", *flags] if compiler == "swell" else ["llc-22", "-filetype=obj"]
        execute(*command, f"-mcpu={target}", self.write(f"{name}.ll", ir), "-o", f"{name}.o")
        return f"{name}.o"

    def link(self, *objects):
        execute("ld.lld-22", "-shared", "--no-undefined", *objects, "-o", "linked.co")
        return Path("linked.co").read_bytes()

    def test_calls_between_objects(self):
        for target in GCN_TARGETS:
            caller = self.object("caller", CALLER + "@offset = addrspace(1) global i32 1000", target, "swell")
            for compiler in ("swell", "llc"):
                with self.subTest(target=target, callee=compiler):
                    code = self.link(caller, self.object("callee", self.CALLEE, target, compiler))
                    self.assertEqual([results(code), results(code, "other")], [[1480, 1482, 1484]] * 2)

    def test_llc_calls_swell(self):
        objects = self.object("k", CALLER, "gfx1100", "llc"), self.object("f", adder("f", 9), "gfx1100", "swell")
        self.assertEqual(results(self.link(*objects)), [9, 10, 11])

    def test_the_linker_replaces_a_weak_function(self):
        weak = self.object(
            "k", STORE.format(name="k", callee="f") + adder("f", 1, "weak"), "gfx942", "swell", "--optimize"
        )
        self.assertEqual(results(self.link(weak)), [1, 2, 3])
        self.assertEqual(results(self.link(weak, self.object("f", adder("f", 70), "gfx942", "swell"))), [70, 71, 72])

    def test_assembly_gives_an_object_too(self):
        Path("k.s").write_bytes(self.compile("-c", "-filetype=asm", self.write("k.ll", CALLER)))
        execute(SWELL, "asm", "-c", "k.s", "-o", "k.o")
        self.assertEqual(results(self.link("k.o", self.object("f", adder("f", 4), "gfx942", "swell"))), [4, 5, 6])

    def test_line_tables_survive_the_linker(self):
        for name, blank_lines in (("a", 2), ("b", 6)):
            Path(f"{name}.cl").write_text("\n" * blank_lines + f"kernel void {name}(global int* p) {{ *p = 1; }}")
            execute(SWELL, "compile", "-c", "-g", "-mcpu=gfx942", f"{name}.cl", "-o", f"{name}.o")
        self.link("a.o", "b.o")
        listing = execute("llvm-objdump-22", "-dl", "linked.co").decode()
        self.assertRegex(listing, r"(?s)<a>:.*a\.cl:3.*<b>:.*b\.cl:7")
        execute("llvm-dwarfdump-22", "--verify", "linked.co")


if __name__ == "__main__":
    unittest.main()
