"""gfx950's conversions, matrix products and transposing reads, against models written from the CDNA4 manual."""

import itertools
import unittest

import numpy as np

from harness import COMPILERS, compile_ir, run

LANE = np.arange(64)
# The bits of the exponent and of the fraction, and the largest code that is a finite number.
FORMATS = {
    "f16": (5, 10, 0x7BFF),
    "bf16": (8, 7, 0x7F7F),
    "fp8": (4, 3, 0x7E),
    "bf8": (5, 2, 0x7B),
    "fp6": (2, 3, 0x1F),
    "bf6": (3, 2, 0x1F),
    "fp4": (2, 1, 0x7),
}
SMALL = ["fp8", "bf8", "fp6", "bf6", "fp4"]
IR_TYPES = {"f32": "float", "f16": "half", "bf16": "bfloat"}
random = np.random.default_rng(11)


def bits_of(name):
    return {"f32": 32, "i32": 32, "i8": 8}.get(name) or 1 + sum(FORMATS[name][:2])


def magnitudes(name):
    exponent_bits, fraction_bits, largest = FORMATS[name]
    exponent, fraction = np.divmod(np.arange(largest + 1), 1 << fraction_bits)
    scale = np.maximum(exponent, 1) - (2 ** (exponent_bits - 1) - 1) - fraction_bits
    return (fraction + (exponent > 0) * (1 << fraction_bits)) * 2.0**scale


def encode(values, name, seeds=None):
    """To the nearest, and to the even code at a tie. With seeds, up if their top bits carry into the last digit."""
    if name in ("f32", "i32", "i8"):
        return values.astype({"f32": "f4", "i32": "i4", "i8": "i1"}[name]).view(f"u{bits_of(name) // 8}")
    table, size = magnitudes(name), np.abs(values)
    below = np.minimum(np.searchsorted(table, size, "right") - 1, table.size - 2)
    part = (size - table[below]) / (table[below + 1] - table[below])
    if seeds is None:
        goes_up = (part > 0.5) | ((part == 0.5) & (below % 2 == 1))
    else:
        dropped = 23 - FORMATS[name][1]
        goes_up = part + (seeds >> np.uint32(32 - dropped)) / 2.0**dropped >= 1
    return (below + goes_up) | np.signbit(values) << (bits_of(name) - 1)


def sample(name, shape, least=1 / 4, most=3):
    """Numbers that the format holds exactly."""
    if name in ("f32", "i32", "i8"):
        return random.integers(-4, 5, shape).astype(float) if name != "f32" else sample("f16", shape, least, most)
    table = magnitudes(name)
    return random.choice(table[(table >= least) & (table <= most)], shape) * random.choice([-1, 1], shape)


def pack(codes, name):
    """Each lane's codes as dwords, the first lowest."""
    bits = (codes.astype(np.uint64)[..., None] >> np.arange(bits_of(name), dtype=np.uint64) & 1).reshape(64, -1)
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 32))).astype(np.uint8)
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint32)


def vector(count, element):
    return element if count == 1 else f"<{count} x {element}>"


class Call:
    """One call of an intrinsic. An argument is a type with each lane's dwords, or the text of an immediate."""

    def __init__(self, name, result, arguments, expected):
        self.name, self.result, self.arguments, self.expected = name, result, arguments, expected

    def text(self, index):
        lines, passed = [], []
        for at, argument in enumerate(self.arguments):
            if not isinstance(argument, str):
                lines.append(f"%p{at} = getelementptr [288 x i32], ptr addrspace(1) %in, i32 %lane, i32 {32 * at}")
                lines.append(f"%a{at} = load {argument[0]}, ptr addrspace(1) %p{at}, align 4")
            passed.append(argument if isinstance(argument, str) else f"{argument[0]} %a{at}")
        loads = "\n".join(lines)
        return f"""define amdgpu_kernel void @k{index}(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{
%lane = call i32 @llvm.amdgcn.workitem.id.x()
{loads}
%r = call {self.result} @llvm.amdgcn.{self.name}({", ".join(passed)})
%to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %lane
store {self.result} %r, ptr addrspace(1) %to, align 4
ret void
}}
"""

    def inputs(self):
        dwords = np.zeros((64, 9, 32), np.uint32)
        for at, argument in enumerate(self.arguments):
            if not isinstance(argument, str):
                dwords[:, at, : argument[1].shape[1]] = argument[1]
        return dwords


def random_dwords():
    return random.integers(0, 2**32, (64, 1), dtype=np.uint32)


def scales():
    """Powers of two, and floats whose exponents those are."""
    powers = 2.0 ** random.integers(-1, 2, (64, 1))
    return powers, ("float", pack(encode(1.5 * powers, "f32"), "f32"))


def part_of(dwords, bits, part):
    return dwords << np.uint32(bits * part) & np.uint32((1 << bits) - 1 << bits * part)


def with_part(old, dwords, bits, part):
    return old & ~part_of(np.uint32(0xFFFFFFFF), bits, part) | part_of(dwords, bits, part)


def widening(small, wide, count):
    values, (powers, scale) = sample(small, (64, count), 0, 6), scales()
    source, expected = pack(encode(values, small), small), pack(encode(values * powers, wide), wide)
    name = f"cvt.scalef32.{({1: '', 2: 'pk.', 32: 'pk32.'})[count]}{wide}.{small}"
    if count == 32:
        return Call(name, vector(32, IR_TYPES[wide]), [("<6 x i32>", source), scale], expected)
    bits = count * bits_of(small)
    arguments = [("i32", with_part(random_dwords(), source, bits, 1)), scale, "i1 true" if bits == 16 else "i32 1"]
    if count == 2 or wide == "f32":
        return Call(name, vector(count, IR_TYPES[wide]), arguments, expected)
    old = random_dwords()
    return Call(name, "<2 x half>", [("<2 x half>", old), *arguments, "i1 true"], with_part(old, expected, 16, 1))


def seeds_for(count):
    seeds = [random_dwords()]
    while len(seeds) < count:
        seeds.append(seeds[-1] << np.uint32(1) ^ (seeds[-1] >> np.uint32(31)) * np.uint32(197))
    return np.hstack(seeds)


def narrowing(wide, small, count, is_stochastic):
    """The values stay among the normal numbers of every format."""
    (powers, scale), seeds = scales(), seeds_for(count) if is_stochastic else None
    values = sample(wide, (64, count), 1, 6) * powers
    expected = pack(encode(values / powers, small, seeds), small)
    packing, sources = {1: "", 2: "pk.", 32: "pk32."}[count], [values]
    if wide == "f32" and not is_stochastic:
        packing, sources = {2: "pk.", 32: "2xpk16."}[count], [values[:, 0::2], values[:, 1::2]]
    arguments = [(vector(it.shape[1], IR_TYPES[wide]), pack(encode(it, wide), wide)) for it in sources]
    arguments += [("i32", seeds[:, :1]), scale] if is_stochastic else [scale]
    name = f"cvt.scalef32.{'sr.' * is_stochastic}{packing}{small}.{wide}"
    if count == 32:
        return Call(name, "<6 x i32>", arguments, expected)
    bits, old = count * bits_of(small), random_dwords()
    kind, which, part = ("<2 x i16>", "i1 true", 1) if bits == 16 else ("i32", "i32 3", 3)
    return Call(name, kind, [(kind, old), *arguments, which], with_part(old, expected, bits, part))


def conversions():
    for wide in IR_TYPES:
        for small in SMALL:
            count = 32 if small.endswith("6") else 2
            yield widening(small, wide, count)
            yield narrowing(wide, small, count, False)
            yield narrowing(wide, small, 1 if small.endswith("8") else count, True)
            if small.endswith("8") and wide != "bf16":
                yield widening(small, wide, 1)
    for half in ("f16", "bf16"):
        values, seeds, old = random.uniform(1, 9, (64, 1)).astype("f4"), seeds_for(1), random_dwords()
        kind, rounded = vector(2, IR_TYPES[half]), pack(encode(values.astype(float), half, seeds), half)
        arguments = [(kind, old), ("float", values.view(np.uint32)), ("i32", seeds), "i1 true"]
        yield Call(f"cvt.sr.{half}.f32", kind, arguments, with_part(old, rounded, 16, 1))


def factor(matrix, name):
    """Rows by depth, in its registers. Of eight registers, the last four hold the second half of the depth."""
    size, depth = matrix.shape
    halves = 2 if size * depth * bits_of(name) == 64 * 256 else 1
    lanes = matrix.reshape(size, halves, 64 // size, -1).transpose(2, 0, 1, 3).reshape(64, -1)
    dwords = pack(encode(lanes, name), name)
    return vector(lanes.shape[1], IR_TYPES[name]) if name in IR_TYPES else vector(dwords.shape[1], "i32"), dwords


def accumulator(matrix, name):
    size = len(matrix)
    lanes = matrix.reshape(-1, 64 // size, 4, size).transpose(1, 3, 0, 2).reshape(64, -1)
    return vector(lanes.shape[1], "float" if name == "f32" else "i32"), pack(encode(lanes, name), name)


def product(family, a, b, types, suffix, more, stored=None):
    """`a` and `b` are what is multiplied, and `stored` what the registers hold of them."""
    size, depth = b.shape
    kind = "i32" if types[0] == "i8" else "f32"
    addend = random.integers(-9, 9, (size, size)).astype(float)
    factors = [factor(matrix, name) for matrix, name in zip(stored or (a, b), types, strict=True)]
    name = f"{family}.{kind}.{size}x{size}x{depth}.{suffix}"
    result, expected = accumulator(a @ b.T + addend, kind)
    return Call(name, result, [*factors, accumulator(addend, kind), *more], expected)


def dense_products(size):
    for name in ("f16", "bf16", "i8"):
        a, b = sample(name, (2, size, 64 * 128 // size // bits_of(name)), 1, 2)
        yield product("mfma", a, b, (name, name), name, ["i32 0"] * 3)


def sparse_products(size):
    for types in [("f16",) * 2, ("bf16",) * 2, ("i8",) * 2, *itertools.product(SMALL[:2], repeat=2)]:
        depth = 64 * 256 // size // bits_of(types[0])
        stored, b = sample(types[0], (size, depth // 2), 1, 2), sample(types[1], (size, depth), 1, 2)
        places = np.sort(random.random((size, depth // 4, 4)).argsort()[..., :2])
        a = np.zeros((size, depth // 4, 4))
        np.put_along_axis(a, places, stored.reshape(size, -1, 2), 2)
        by_lane = places.reshape(size, 64 // size, -1).transpose(1, 0, 2).reshape(64, -1)
        index = (by_lane << 2 * np.arange(by_lane.shape[1])).sum(1, keepdims=True).astype(np.uint32)
        suffix = ".".join(types) if types[0] in SMALL else types[0]
        more = [("i32", index), "i32 0", "i32 0"]
        yield product("smfmac", a.reshape(size, -1), b, types, suffix, more, (stored, b))


def scaled_products(size):
    depth = 64 * 32 // size
    for at, types in enumerate(zip(SMALL, SMALL[2:] + SMALL[:2], strict=True)):
        stored = [sample(name, (size, depth)) for name in types]
        formats = [f"i32 {SMALL.index(name)}" for name in types]
        yield product("mfma.scale", *stored, types, "f8f6f4", formats + ["i32 0"] * 4)
        scaled, more = [], formats
        for matrix, byte in zip(stored, (at % 4, (at + 1) % 4), strict=True):
            exponents = random.integers(125, 130, (64, 1)).astype(np.uint32)
            scaled.append(matrix * np.repeat(2.0 ** (exponents.reshape(-1, size).T - 127.0), 32, axis=1))
            more = [*more, f"i32 {byte}", ("i32", with_part(random_dwords(), exponents, 8, byte))]
        yield product("mfma.scale", *scaled, types, "f8f6f4", more, stored)


def lane_operations():
    a, b, c = random_dwords(), random_dwords(), random_dwords()
    words = [("i32", it) for it in (a, b, c)]
    yield Call("bitop3", "i32", [*words, "i32 202"], a & b | ~a & c)
    yield Call("prng.b32", "i32", words[:1], a << np.uint32(1) ^ (a >> np.uint32(31)) * np.uint32(197))
    for name, least in (("i8", -128), ("u8", 0)):
        shifted = np.clip(np.hstack([a, b]).view(np.int32) >> (c % 32).view(np.int32), least, least + 255)
        yield Call(f"ashr.pk.{name}.i32", "i16", words, pack(shifted & 255, "i8"))
    for group in (16, 32):
        is_upper, other = (LANE & group)[:, None] != 0, LANE ^ group
        swapped = np.hstack([np.where(is_upper, b[other], a), np.where(is_upper, b, a[other])])
        yield Call(f"permlane{group}.swap", "{i32, i32}", [*words[:2], "i1 false", "i1 false"], swapped)


TRANSPOSE = """
@lds = addrspace(3) global [256 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %data) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [4 x i32], ptr addrspace(1) %data, i32 %lane
  %own = getelementptr [4 x i32], ptr addrspace(3) @lds, i32 %lane
  %row = load <4 x i32>, ptr addrspace(1) %at
  store <4 x i32> %row, ptr addrspace(3) %own
  %column = call {0} @llvm.amdgcn.ds.read.{1}(ptr addrspace(3) %own)
  store {0} %column, ptr addrspace(1) %at
  ret void
}}"""


class Cdna4(unittest.TestCase):
    def check(self, calls, llc_is_wrong=lambda name: False):
        calls = list(calls)
        text = "".join(call.text(index) for index, call in enumerate(calls))
        text += 'attributes #0 = {"amdgpu-flat-work-group-size"="1,64"}'
        for compiler in COMPILERS:
            code = compile_ir(text, "gfx950", compiler, ["-verify-machineinstrs"] * (compiler == "swell"))
            for index, call in enumerate(calls):
                if compiler == "llc" and llc_is_wrong(call.name):
                    continue
                with self.subTest(compiler=compiler, call=call.name):
                    run(code, f"k{index}", [call.inputs(), out := np.zeros((64, 32), np.uint32)], block=64)
                    self.assertEqual(np.count_nonzero(out[:, : call.expected.shape[1]] != call.expected), 0)

    def test_conversions(self):
        """llc-22 does not put the old value of a stochastic conversion to fp4 in the result's register."""
        self.check(conversions(), lambda name: "sr.pk.fp4" in name)

    def test_products(self):
        families = (dense_products, sparse_products, scaled_products)
        self.check(call for size in (16, 32) for family in families for call in family(size))

    def test_lane_operations(self):
        self.check(lane_operations())

    def test_transposing_reads(self):
        reads = {"f16": ("<4 x half>", "tr16.b64", 4), "i8": ("<2 x i32>", "tr8.b64", 8)}
        reads |= {"fp6": ("<3 x i32>", "tr6.b96", 16), "fp4": ("<2 x i32>", "tr4.b64", 16)}
        for name, (kind, intrinsic, rows) in reads.items():
            matrices = random.integers(0, 1 << bits_of(name), (4, rows, 16))
            stored, expected = (pack(it.reshape(64, -1), name) for it in (matrices, matrices.transpose(0, 2, 1)))
            data = np.pad(stored, ((0, 0), (0, 4 - stored.shape[1])))
            run(compile_ir(TRANSPOSE.format(kind, intrinsic), "gfx950"), "k", [data], block=64)
            np.testing.assert_equal(data[:, : expected.shape[1]], expected)


if __name__ == "__main__":
    unittest.main()
