"""The text of LLVM 23 and of ROCm's clang, and bitcode that is too new."""

import re
import unittest

import numpy as np

from harness import SWELL, Failure, compile_ir, execute, run

LITERALS = {
    "float f0x3DCCCCCD": 0x3DCCCCCD,
    "float 1.000000e-01": 0x3DCCCCCD,
    "float 1.000000e-45": 1,
    "float -0x1.8p+1": 0xC0400000,
    "float 0x3FF8000000000000": 0x3FC00000,
    "float -inf": 0xFF800000,
    "float +qnan": 0x7FC00000,
    "float -nan(0x5)": 0xFFC00005,
    "float +snan(0x1)": 0x7F800001,
    "double f0x400921FB54442D18": 0x400921FB54442D18,
    "double +snan(0x2)": 0x7FF0000000000002,
    "bfloat 3.140625e+00": 0x4049,
    "bfloat f0x7FC1": 0x7FC1,
    "<2 x half> <half +inf, half 1.000000e-01>": 0x2E667C00,
    "<2 x half> splat (half -qnan)": 0xFE00FE00,
    "b16 513": 513,
}


def kernel(body="", attributes=""):
    return f"define amdgpu_kernel void @k(ptr addrspace(1) %out) {attributes} {{\n{body}\n  ret void\n}}\n"


def assembly(ir):
    return compile_ir(ir, "gfx942", flags=["-filetype=asm"]).decode()


class NewerText(unittest.TestCase):
    def test_literals(self):
        body = "".join(
            f"%b{at} = getelementptr i64, ptr addrspace(1) %out, i32 {at}\nstore {literal}, ptr addrspace(1) %b{at}\n"
            for at, literal in enumerate(LITERALS)
        )
        out = np.zeros(len(LITERALS), np.uint64)
        run(compile_ir(kernel(body), "gfx942"), "k", [out])
        self.assertEqual(dict(zip(LITERALS, out.tolist(), strict=True)), LITERALS)

    def test_strings_comments_and_labels_stay(self):
        text = '@s = addrspace(4) constant [9 x i8] c"-inf b8 ;" ; "f0x1\n'
        body = """br label %b8
                b8:
                  %x = load i64, ptr addrspace(4) @s, align 1
                  store i64 %x, ptr addrspace(1) %out
                  %f = fadd float +inf, 1.0"""
        out = np.zeros(1, np.uint64)
        run(compile_ir(text + kernel(body), "gfx942"), "k", [out])
        self.assertEqual(out.tobytes(), b"-inf b8 ")

    def test_denormal_modes(self):
        cases = {"preservesign": "00", "float: preservesign": "03", "preservesign|preservesign, float: ieee": "30"}
        for modes, wanted in cases.items():
            text = assembly(kernel(attributes=f"denormal_fpenv({modes})"))
            found = [re.search(rf"denorm_mode_{size} (\d)", text) for size in ("32", "16_64")]
            self.assertEqual("".join(match[1] if match else "0" for match in found), wanted, modes)

    def test_attribute_without_a_value(self):
        self.assertIn(".uniform_work_group_size: 1", assembly(kernel(attributes='"uniform-work-group-size"')))
        self.assertNotIn(".uniform_work_group_size", assembly(kernel(attributes='"uniform-work-group-size"="false"')))

    def test_chip_in_the_triple(self):
        module = 'target triple = "amdgpu11.00-amd-amdhsa"\n' + kernel()
        self.assertIn(b"--gfx1100", execute(SWELL, "compile", "-", "-filetype=asm", "-o", "-", stdin=module))
        with self.assertRaisesRegex(Failure, "triple is that of gfx1100, but the target is gfx942"):
            assembly(module)
        self.assertIn("--gfx942", assembly(module.replace("11.00", "9.4")))

    def test_debug_information_of_rocm(self):
        body = """#dbg_value(ptr addrspace(1) %out, !5, !DIExpression(DIOpArg(0, ptr addrspace(1)), DIOpDeref(i32)), !4)
                  store i32 1, ptr addrspace(1) %out, !dbg !4"""
        nodes = """
            !llvm.dbg.cu = !{!0}
            !llvm.module.flags = !{!2}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
            !1 = !DIFile(filename: "a.hip", directory: "")
            !2 = !{i32 2, !"Debug Info Version", i32 3}
            !3 = distinct !DISubprogram(name: "k", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
            !4 = !DILocation(line: 33, scope: !3)
            !5 = !DILocalVariable(memorySpace: DW_MSPACE_LLVM_private, name: "p", scope: !3, type: !6)
            !6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, addressSpace: 1,
                                memorySpace: DW_MSPACE_LLVM_global)
            !7 = !DISubroutineType(types: !{null})"""
        self.assertRegex(assembly(kernel(body, "!dbg !3") + nodes), r"\.loc 1 33")

    def test_an_error_keeps_its_line(self):
        with self.assertRaisesRegex(Failure, ":4:.*error"):
            assembly(kernel("store float +inf, ptr addrspace(1) %out\nfrobnicate"))


def bitcode_from(producer):
    """Only a block that names the producer, which is as far as a reader gets with what it does not know."""
    bits = []

    def put(value, width):
        bits.extend(value >> at & 1 for at in range(width))

    def put_variable(value):
        while value >= 32:
            put(value & 31 | 32, 6)
            value >>= 5
        put(value, 6)

    def align():
        put(0, -len(bits) % 32)

    def block(number, records):
        put(1, 2), put(number, 8), put(4, 4), align()
        length = len(bits)
        put(0, 32)
        for code, *values in records:
            put(3, 4)
            for value in (code, len(values), *values):
                put_variable(value)
        put(0, 4), align()
        words = (len(bits) - length) // 32 - 1
        bits[length : length + 32] = [words >> at & 1 for at in range(32)]

    block(13, [(1, *producer.encode()), (2, 0)])
    block(8, [(1, 99)])
    return b"BC\xc0\xde" + np.packbits(np.array(bits, np.uint8), bitorder="little").tobytes()


class NewerBitcode(unittest.TestCase):
    def test_message_names_the_producer_and_the_way_round(self):
        with self.assertRaisesRegex(Failure, "(?s)from LLVM24.1.0, and Swell reads bitcode up to LLVM 22.*llvm-dis"):
            compile_ir(bitcode_from("LLVM24.1.0"), "gfx942")


if __name__ == "__main__":
    unittest.main()
