"""Swell's code objects against llc's, against its own assembly through LLVM's tools, and in AMD's comgr.

Arguments name more modules, or folders of cases, to check instead of the ones here.
"""

import ctypes
import ctypes.util
import re
import struct
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from elf_sections import sections, symbols
from harness import GCN_TARGETS, PAL, SWELL, assemble, compile_ir, execute, link, opencl_to_ir, run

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

DEPENDS_ON_CODE = re.compile(r"gpr_(spill_)?count|private_segment_fixed_size")
PATHS = []


def modules():
    """The name, the target, the module and the flags of each compilation."""
    for path in PATHS:
        yield str(path), re.search(rb'"target-cpu"="(\w+)"', execute("opt-22", "-S", path))[1].decode(), path.read_bytes(), []
    for target in () if PATHS else GCN_TARGETS:
        yield "opencl", target, opencl_to_ir(OPENCL, target, ["-cl-kernel-arg-info", "-mcode-object-version=5"]), []
        yield "attributes", target, ATTRIBUTES, []
    if not PATHS:
        yield "attributes", "gfx1151", ATTRIBUTES, []
        yield "features", "gfx942", ATTRIBUTES, ["-mattr=+xnack,-sramecc"]
        yield "features", "gfx1200", ATTRIBUTES, ["-mattr=+wavefrontsize64,+cumode"]


def inspect(file, *command):
    with tempfile.NamedTemporaryFile() as copy:
        Path(copy.name).write_bytes(file)
        return execute(*command, copy.name).decode()


def metadata(file):
    """As LLVM prints it, with the keys in order."""
    text = inspect(file, "llvm-readelf-22", "--notes")
    return re.sub(r" *- \.args: +\[\]\n *(?=\.)", "  - ", re.sub(r" *(?<!- )\.args: +\[\]\n", "", text[text.index("---") :]))


def descriptors(file):
    """Each descriptor's dwords, with the kernel's place made independent of the layout."""
    found = {}
    for name, (address, content) in (table := symbols(file)).items():
        if name.endswith(".kd"):
            dwords = list(struct.unpack("<16I", content))
            dwords[4:6] = [address + struct.unpack_from("<q", content, 16)[0] - table[name[:-3]][0]]
            found[name] = dwords
    return found


def without_what_the_code_decides(dwords):
    lds, _, kernarg, _, entry, *reserved, _, resources1, resources2, properties, last = dwords
    return [lds, kernarg, entry, *reserved, hex(resources1 >> 10), hex(resources2 >> 13), hex(properties >> 6), last]


def inputs(dwords):
    """Swell asks only for those that the code reads. On gfx803 it always asks for flat scratch, which is left out."""
    resources2, properties = dwords[-3:-1]
    enabled = properties & 0x1F | (resources2 >> 7 & 15) << 8 | (1 << (resources2 >> 11 & 3)) - 1 << 12
    return {bit for bit in range(16) if enabled >> bit & 1}


def code_without_addresses(file):
    """The literals that follow s_getpc depend on the layout."""
    text = execute(SWELL, "disasm", "-", stdin=file).decode()
    text = re.sub(r"(s_add(c|_co|_co_ci)?_u32 (\w+), \3, )(lit\(.*|0x.*)", r"\1ADDRESS", text)
    return re.sub(r"(?m)^(;|\t\.globl).*\n|\.L\w+", "", text)


class Comgr:
    EXECUTABLE, SYMBOL_SIZE = 8, 3

    def __init__(self, file):
        self.library = ctypes.CDLL(ctypes.util.find_library("amd_comgr") or "libamd_comgr.so.2")
        self.data = self.make("create_data", self.EXECUTABLE)
        self.call("set_data", self.data, ctypes.c_size_t(len(file)), file)

    def call(self, name, *arguments):
        if status := getattr(self.library, f"amd_comgr_{name}")(*arguments):
            raise AssertionError(f"amd_comgr_{name} gives {status}")

    def make(self, name, *arguments):
        self.call(name, *arguments, ctypes.byref(handle := ctypes.c_uint64()))
        return handle

    def text(self, *path):
        node = self.make("get_data_metadata", self.data)
        for step in path:
            is_key = isinstance(step, str)
            node = self.make("metadata_lookup" if is_key else "index_list_metadata", node, step.encode() if is_key else ctypes.c_size_t(step))
        self.call("get_metadata_string", node, ctypes.byref(size := ctypes.c_size_t()), None)
        self.call("get_metadata_string", node, ctypes.byref(size), buffer := ctypes.create_string_buffer(size.value))
        return buffer.value.decode()

    def size_of(self, name):
        return self.make("symbol_get_info", self.make("symbol_lookup", self.data, name.encode()), self.SYMBOL_SIZE).value


class EveryModule(unittest.TestCase):
    maxDiff = 2000

    def test_against_llvm_and_comgr(self):
        for name, target, module, flags in modules():
            with self.subTest(name, target=target):
                ours = compile_ir(module, target, "swell", flags)
                self.check_agrees_with_llc(ours, compile_ir(module, target, "llc", flags))
                text = compile_ir(module, target, "swell", [*flags, "-filetype=asm"])
                self.check_is_the_same(ours, link(assemble(text, target, flags)))
                self.check_is_the_same(ours, execute(SWELL, "asm", "-", "-o", "-", stdin=text))
                self.check_comgr_reads(ours, target)

    def check_agrees_with_llc(self, ours, theirs):
        self.assertEqual(ours[:20] + ours[48:52], theirs[:20] + theirs[48:52], "the identification and the flags")
        self.assertEqual(*([line for line in metadata(file).splitlines() if not DEPENDS_ON_CODE.search(line)] for file in (ours, theirs)))
        self.assertEqual(*({name: without_what_the_code_decides(dwords) for name, dwords in descriptors(file).items()} for file in (ours, theirs)))
        offered = descriptors(theirs)
        for name, dwords in descriptors(ours).items():
            self.assertLessEqual(inputs(dwords), inputs(offered[name]), name)

    def check_is_the_same(self, ours, assembled):
        self.assertTrue(code_without_addresses(ours) == code_without_addresses(assembled), "the code differs")
        self.assertEqual(descriptors(ours), descriptors(assembled))
        self.assertEqual(metadata(ours), metadata(assembled))

    def check_comgr_reads(self, file, target):
        comgr = Comgr(file)
        self.assertIn(target, comgr.text("amdhsa.target"))
        for at in range(len(descriptors(file))):
            self.assertEqual(comgr.size_of(comgr.text("amdhsa.kernels", at, ".symbol")), 64)


class Linking(unittest.TestCase):
    def test_every_way_to_an_object_reaches_the_data(self):
        for target in GCN_TARGETS:
            module = opencl_to_ir(OPENCL, target)
            text = compile_ir(module, target, flags=["-filetype=asm"])
            ways = {"compile": compile_ir(module, target), "asm": execute(SWELL, "asm", "-", "-o", "-", stdin=text), "llvm-mc": assemble(text, target)}
            for way, code in ways.items():
                with self.subTest(way, target=target):
                    run(code, "globals", [out := np.zeros(1, np.int32), np.array([2], np.int32), np.int32(3)])
                    self.assertEqual(out[0], 65)

    def test_the_object_is_as_the_loader_demands(self):
        listing = inspect(compile_ir(opencl_to_ir(OPENCL, "gfx942"), "gfx942"), "llvm-readelf-22", "-lrs")
        loads = [[int(field, 16) for field in line] for line in re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+)", listing)]
        self.assertEqual(len(loads), 3)
        for (_, address, size), (offset, following, _) in zip(loads, loads[1:]):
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
    for argument in map(Path, sys.argv[1:]):
        PATHS += sorted(argument.rglob("gfx*.bc")) + sorted(argument.rglob("gfx*.ll")) if argument.is_dir() else [argument]
    unittest.main(argv=[sys.argv[0], "EveryModule"] if PATHS else sys.argv[:1])
