"""Each operand of each arithmetic target intrinsic, in each shape that selection might fold into the instruction.

A kernel calls the intrinsic twice for each shape: on the operand as it is, and on a copy that has been through memory,
where nothing can be folded. Both results must be the same.
"""

import re
import unittest

import numpy as np

from harness import compile_ir, run

LANES = 32
H2, B2, S2 = "<2 x half>", "<2 x bfloat>", "<2 x i16>"
DOTS, RDNA = "gfx942", "gfx1100 gfx1200"
ALL = f"gfx803 {DOTS} {RDNA}"

# Targets, names, the result, and the operands. An operand with a value is an immediate.
INTRINSICS = [
    (ALL, "cubeid cubema cubesc cubetc fmed3", "float", ["float"] * 3),
    (ALL, "fmul.legacy", "float", ["float"] * 2),
    (ALL, "rcp rsq sqrt fract frexp.mant sin cos log exp2", "float", ["float"]),
    (ALL, "rcp rsq sqrt fract frexp.mant sin cos", "half", ["half"]),
    (ALL, "rcp rsq fract frexp.mant", "double", ["double"]),
    (ALL, "div.fixup", "float", ["float"] * 3),
    (ALL, "trig.preop", "double", ["double", "i32"]),
    (ALL, "cvt.pkrtz", H2, ["float"] * 2),
    (ALL, "cvt.pknorm.i16 cvt.pknorm.u16", S2, ["float"] * 2),
    (ALL, "cvt.pk.i16 cvt.pk.u16", S2, ["i32"] * 2),
    (ALL, "cvt.pk.u8.f32", "i32", ["float", "i32", "i32"]),
    (ALL, "cvt.off.f32.i4", "float", ["i32"]),
    (ALL, "alignbyte lerp msad.u8 sad.u8 sad.hi.u8 sad.u16 perm", "i32", ["i32"] * 3),
    (ALL, "mulhi.i24 mulhi.u24", "i32", ["i32"] * 2),
    (ALL, "qsad.pk.u16.u8 mqsad.pk.u16.u8", "i64", ["i64", "i32", "i64"]),
    (f"{DOTS} {RDNA}", "fmed3", "half", ["half"] * 3),
    (f"{DOTS} {RDNA}", "fdot2", "float", [H2, H2, "float", "i1 false"]),
    (f"{DOTS} {RDNA}", "udot4 udot8", "i32", ["i32", "i32", "i32", "i1 true"]),
    (DOTS, "sdot4 sdot8", "i32", ["i32", "i32", "i32", "i1 false"]),
    (DOTS, "sdot2 udot2", "i32", [S2, S2, "i32", "i1 false"]),
    (RDNA, "fma.legacy", "float", ["float"] * 3),
    (RDNA, "sudot4 sudot8", "i32", ["i1 true", "i32", "i1 false", "i32", "i32", "i1 false"]),
    (RDNA, "fdot2.f32.bf16", "float", [B2, B2, "float", "i1 false"]),
    (RDNA, "fdot2.f16.f16", "half", [H2, H2, "half"]),
    (RDNA, "fdot2.bf16.bf16", "bfloat", [B2, B2, "bfloat"]),
    (
        "gfx1200",
        "dot4.f32.fp8.fp8 dot4.f32.fp8.bf8 dot4.f32.bf8.fp8 dot4.f32.bf8.bf8",
        "float",
        ["i32", "i32", "float"],
    ),
    ("gfx942 gfx1200", "cvt.f32.fp8 cvt.f32.bf8", "float", ["i32", "i32 0"]),
    ("gfx942 gfx1200", "cvt.pk.f32.fp8 cvt.pk.f32.bf8", "<2 x float>", ["i32", "i1 true"]),
    ("gfx942 gfx1200", "cvt.pk.fp8.f32 cvt.pk.bf8.f32", "i32", ["float", "float", "i32", "i1 true"]),
    ("gfx942 gfx1200", "cvt.sr.fp8.f32 cvt.sr.bf8.f32", "i32", ["float", "i32", "i32", "i32 2"]),
]


def shapes_of(kind):
    """Lines that make `NEW` of `OLD`, or a constant."""
    element = re.sub(r"<\d+ x (\w+)>", r"\1", kind)
    is_float = not element.startswith("i")
    constants = ["0.0", "1.0", "-4.0", "5.0"] if is_float else ["0", "1", "-16", "1234"]
    yield f"NEW = load {kind}, ptr addrspace(1) %in"
    if is_float:
        yield f"NEW = fneg {kind} OLD"
        yield f"NEW = call {kind} @llvm.fabs({kind} OLD)"
        yield f"NEW.a = call {kind} @llvm.fabs({kind} OLD)\nNEW = fneg {kind} NEW.a"
    if kind == element:
        yield from constants
    else:
        yield from (f"splat ({element} {constant})" for constant in constants)
    if kind.startswith("<2 x"):
        yield from (f"<{element} {constants[a]}, {element} {constants[b]}>" for a, b in ((1, 0), (0, 1), (1, 2)))
        for picks in ("1, i32 0", "0, i32 0", "1, i32 1"):
            yield f"NEW = shufflevector {kind} OLD, {kind} poison, <2 x i32> <i32 {picks}>"
    if kind in ("half", "bfloat"):
        yield f"NEW.p = load <2 x {kind}>, ptr addrspace(1) %in.at\nNEW = extractelement <2 x {kind}> NEW.p, i32 1"
    if kind == "float":
        yield "NEW.h = load half, ptr addrspace(1) %in.at\nNEW = fpext half NEW.h to float"
    if kind == "i32":
        yield from ("NEW = lshr i32 OLD, 16", "NEW = and i32 OLD, 255", "NEW = ashr i32 OLD, 24")


def kernel_for(index, name, result, operands):
    """The text, and a description of each pair of results that a lane writes."""
    lines, tried = [], []
    variable = [at for at, operand in enumerate(operands) if not re.match(r"i\d+ ", operand)]
    for at in variable:
        lines.append(f"%at{at} = getelementptr i8, ptr addrspace(1) %in.at, i32 {128 * at}")
        lines.append(f"%x{at} = load {operands[at]}, ptr addrspace(1) %at{at}")
    for at in variable:
        for shape in shapes_of(kind := operands[at]):
            new = f"%v{len(tried)}"
            value = new if "NEW" in shape else shape
            lines += [shape.replace("NEW", new).replace("OLD", f"%x{at}")] if value == new else []
            lines.append(f"store volatile {kind} {value}, ptr addrspace(1) %spare.at")
            lines.append(f"{new}.copy = load volatile {kind}, ptr addrspace(1) %spare.at")
            for side, given in enumerate((value, f"{new}.copy")):
                values = {place: f"%x{place}" for place in variable} | {at: given}
                arguments = ", ".join(f"{operand} {values.get(place, '')}" for place, operand in enumerate(operands))
                offset = (2 * len(tried) + side) * LANES
                lines.append(f"{new}.r{side} = call {result} @llvm.amdgcn.{name}({arguments})")
                lines.append(f"{new}.to{side} = getelementptr [32 x i32], ptr addrspace(1) %out.at, i32 {offset}")
                lines.append(f"store {result} {new}.r{side}, ptr addrspace(1) {new}.to{side}")
            tried.append(f"operand {at} as {shape}")
    places = [f"%{it}.at = getelementptr [32 x i32], ptr addrspace(1) %{it}, i32 %id" for it in ("in", "spare", "out")]
    head = f"define amdgpu_kernel void @k{index}(ptr addrspace(1) %in, ptr addrspace(1) %spare, ptr addrspace(1) %out)"
    body = ["%id = call i32 @llvm.amdgcn.workitem.id.x()", *places, *lines, "ret void"]
    return "\n".join([head, "{", *body, "}\n"]), tried


def inputs():
    """Dwords that are ordinary numbers as a float, as two halves, as two bfloats and as four 8-bit floats."""
    rng = np.random.default_rng(3)
    shape = (LANES + 8, 128)
    return rng.integers(0x38, 0x44, shape, dtype=np.uint8) | rng.integers(0, 2, shape, dtype=np.uint8) << 7


class Operands(unittest.TestCase):
    def test_folding_an_operand_changes_no_result(self):
        for target in sorted({target for row in INTRINSICS for target in row[0].split()}):
            calls = [(name, *row[2:]) for row in INTRINSICS if target in row[0].split() for name in row[1].split()]
            kernels = [kernel_for(index, *call) for index, call in enumerate(calls)]
            code = compile_ir("".join(text for text, _ in kernels), target, flags=["-verify-machineinstrs"])
            for index, (_, tried) in enumerate(kernels):
                with self.subTest(target=target, intrinsic=calls[index][:2]):
                    out = np.zeros((len(tried), 2, LANES * 32), np.uint32)
                    run(code, f"k{index}", [inputs(), inputs(), out], block=LANES)
                    self.assertEqual([tried[at] for at in np.flatnonzero((out[:, 0] != out[:, 1]).any(axis=1))], [])

    def test_sparse_index_of_any_width(self):
        text = """
define <8 x float> @{0}(<8 x half> %a, <16 x half> %b, <8 x float> %c, {0} %index) {{
  %d = call <8 x float> @llvm.amdgcn.swmmac.f32.16x16x32.f16(<8 x half> %a, <16 x half> %b, <8 x float> %c, {0} %index)
  ret <8 x float> %d
}}"""
        module = "".join(text.format(f"i{bits}") for bits in (1, 8, 16, 32, 64))
        for level in ("-O0", "-O3"):
            compile_ir(module, "gfx1200", flags=[level, "-verify-machineinstrs"])


if __name__ == "__main__":
    unittest.main()
