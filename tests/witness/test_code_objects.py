"""Swell's code objects against llc's, against its own assembly through LLVM's tools, and in AMD's comgr."""

import re
import unittest

import numpy as np

from harness import GCN_TARGETS, PAL, SWELL, assemble, compile_ir, execute, opencl_to_ir, run
from witness.elf_sections import sections, symbols
from witness.object_facts import descriptors, inspect, metadata
from witness.witnesses import Subject, check_assembly, check_comgr, check_object

OPENCL = """
constant int table[4] = {10, 20, 30, 40};
global int counter = 5;
global int zeros[64];
global int *global pointer = &zeros[3];

__attribute__((noinline)) int twice(int x) { return 2 * x; }

kernel void globals(global int *restrict out, const global int *n, int y) {
  *pointer = twice(table[n[0] & 3]);
  out[0] = zeros[y] + counter++;
}

__attribute__((reqd_work_group_size(8, 4, 2), work_group_size_hint(8, 4, 2), vec_type_hint(float4)))
kernel void shaped(global volatile float *out, local float *dynamic, char2 small, double wide) {
  local float tile[64];
  unsigned id = __builtin_amdgcn_workitem_id_x() + __builtin_amdgcn_workitem_id_z();
  tile[id] = dynamic[id] + small.y;
  __builtin_amdgcn_s_barrier();
  out[__builtin_amdgcn_workgroup_id_y()] = tile[id ^ 1] + wide;
}
"""

ATTRIBUTES = """
define amdgpu_kernel void @"odd name"() #0 { ret void }
define protected amdgpu_kernel void @preloads(ptr addrspace(1) inreg %out, i32 inreg %a, i32 inreg %b, i32 %c) #1 {
  %sum = add i32 %a, %b
  %all = mul i32 %sum, %c
  store i32 %all, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false"
                  "amdgpu-flat-work-group-size"="1,128" "amdgpu-max-num-workgroups"="7,8,9" }
attributes #1 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
                  "uniform-work-group-size"="true" }
"""

SHADERS = f"""
target triple = "{PAL}"
define amdgpu_cs void @compute(ptr addrspace(1) inreg %p, i32 %x) {{
  store i32 %x, ptr addrspace(1) %p
  ret void
}}
define amdgpu_ps float @pixel(float %x) {{
  %y = fadd float %x, 1.0
  ret float %y
}}
"""


def subjects():
    for target in GCN_TARGETS:
        yield Subject(opencl_to_ir(OPENCL, target, ["-cl-kernel-arg-info", "-mcode-object-version=5"]), target)
        yield Subject(ATTRIBUTES, target)
    yield Subject(ATTRIBUTES, "gfx1151")
    yield Subject(ATTRIBUTES, "gfx942", ["-mattr=+xnack,-sramecc"])
    yield Subject(ATTRIBUTES, "gfx1200", ["-mattr=+wavefrontsize64,+cumode"])


class EveryModule(unittest.TestCase):
    def test_against_llvm_and_comgr(self):
        for at, subject in enumerate(subjects()):
            for check in (check_object, check_assembly, check_comgr):
                with self.subTest(check.__name__, module=at, target=subject.target):
                    check(subject)


class Linking(unittest.TestCase):
    def test_every_way_to_an_object_reaches_the_data(self):
        for target in GCN_TARGETS:
            module = opencl_to_ir(OPENCL, target)
            text = compile_ir(module, target, flags=["-filetype=asm"])
            ways = {
                "compile": compile_ir(module, target),
                "asm": execute(SWELL, "asm", "-", "-o", "-", stdin=text),
                "llvm-mc": assemble(text, target),
            }
            for way, code in ways.items():
                with self.subTest(way, target=target):
                    run(code, "globals", [out := np.zeros(1, np.int32), np.array([2], np.int32), np.int32(3)])
                    self.assertEqual(out[0], 65)

    def test_the_object_is_as_the_loader_demands(self):
        listing = inspect(compile_ir(opencl_to_ir(OPENCL, "gfx942"), "gfx942"), "llvm-readelf-22", "-lrs")
        loads = [[int(field, 16) for field in line] for line in re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+)", listing)]
        self.assertEqual(len(loads), 3)
        for (_, address, size), (offset, following, _) in zip(loads, loads[1:], strict=False):
            self.assertLess((address + size - 1) // 4096, following // 4096)
            self.assertEqual(offset % 4096, following % 4096)
        self.assertEqual(set(re.findall(r"R_AMDGPU_\w+", listing)), {"R_AMDGPU_RELATIVE64"})
        self.assertRegex(listing[listing.index(".symtab") :], r"64 OBJECT +GLOBAL .* globals\.kd")

    def test_the_prologue_loads_what_newer_firmware_preloads(self):
        address, code = symbols(file := compile_ir(ATTRIBUTES, "gfx942"))["preloads"]
        text = execute(SWELL, "disasm", "-", stdin=file).decode().split("preloads:")[1]
        loads = re.findall(r"s_load_dword(?:x(\d))? ", text[: text.index("s_waitcnt lgkmcnt(0)")])
        self.assertEqual(sum(int(dwords or 1) for dwords in loads), descriptors(file)["preloads.kd"][-2] >> 16)
        self.assertIn(f"s_branch .L{address + 256:x}\n", text)
        self.assertGreater(len(code), 256)

    def test_llvm_finds_the_source_lines(self):
        for compiler, version in (("swell", 5), ("llc", 4), ("llc", 5)):
            with self.subTest(compiler, version=version):
                module = opencl_to_ir(OPENCL, "gfx1100", ["-gline-tables-only", f"-gdwarf-{version}"])
                file = compile_ir(module, "gfx1100", compiler)
                theirs = set(re.findall(r"(?m)^; .*<stdin>:(\d+)$", inspect(file, "llvm-objdump-22", "-dl")))
                ours = set(re.findall(r"(?m)^; .*<stdin>:(\d+)", execute(SWELL, "disasm", "-", stdin=file).decode()))
                self.assertEqual(ours, theirs - {"0"})
                self.assertLessEqual({"7", "11", "18", "20"}, ours)

    def test_shaders_assemble_to_the_same_code_and_metadata(self):
        for target in ("gfx803", "gfx1200"):
            ours = compile_ir(SHADERS, target)
            theirs = assemble(compile_ir(SHADERS, target, flags=["-filetype=asm"]), target, triple=PAL)
            self.assertEqual(sections(ours)[".text"][1], sections(theirs)[".text"][1])
            self.assertEqual(metadata(ours), metadata(theirs))
            self.assertRegex(metadata(ours), r"\.ps:\s+\.entry_point_symbol: pixel")


if __name__ == "__main__":
    unittest.main()
