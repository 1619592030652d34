"""Intrinsics that no suite of kernels uses give NumPy's values. llc 22 cannot select several, so Swell runs alone."""

import unittest

import numpy as np

from run.lane_kernels import GFX12, GFX803, Kernel, KernelTest

IN_SOME_LANES = """
  %is.active = trunc i32 %y to i1
  br i1 %is.active, label %work, label %end
work:
  BODY
  br label %end
end:
  %r = phi TYPE [ %result, %work ], [ zeroinitializer, %entry ]"""
WIDE = "%low = zext i32 %x to i64\n%high = zext i32 %y to i64\n%wide = mul i64 %low, %high"
SMALL_FLOAT = "%byte = trunc i32 %x to i8\n%f = sitofp i8 %byte to float"
STRICT = 'metadata !"round.dynamic", metadata !"fpexcept.strict"'


def in_some_lanes(name, wave, body, expected, kind):
    text = IN_SOME_LANES.replace("BODY", body).replace("TYPE", kind)
    return Kernel(name, text, np.where(wave.y & 1, expected, expected.dtype.type(0)), kind)


def reductions(wave):
    def reduced(function, values):
        parts = zip(values.reshape(2, -1), (wave.y & 1).astype(bool).reshape(2, -1), strict=True)
        return np.repeat([function(part[active]) for part, active in parts], wave.size).astype(values.dtype)

    wide, small = wave.x.astype(np.uint64) * wave.y, wave.x.astype(np.int8).astype(np.float32)
    signed = wide.view(np.int64)
    integers = {"add": (np.sum, wide), "sub": (lambda part: -part.sum(), signed), "xor": (np.bitwise_xor.reduce, wide)}
    integers |= {"min": (np.min, signed), "max": (np.max, signed), "umin": (np.min, wide), "umax": (np.max, wide)}
    for name, (function, values) in integers.items():
        body = f"{WIDE}\n%result = call i64 @llvm.amdgcn.wave.reduce.{name}.i64(i64 %wide, i32 0)"
        yield in_some_lanes(name, wave, body, reduced(function, values), "i64")
    for name, function in {"fadd": np.sum, "fsub": lambda part: 0 - part.sum(), "fmin": np.min, "fmax": np.max}.items():
        body = f"{SMALL_FLOAT}\n%result = call float @llvm.amdgcn.wave.reduce.{name}.f32(float %f, i32 0)"
        yield in_some_lanes(name, wave, body, reduced(function, small), "float")
    body = "%wide = zext i32 %n to i64\n%result = call i64 @llvm.amdgcn.wave.reduce.add.i64(i64 %wide, i32 0)"
    yield in_some_lanes("uniform", wave, body, reduced(np.sum, np.full(wave.count, wave.n, np.uint64)), "i64")


def shuffles(wave):
    # Only every third lane is active, so in wave64 the lane opposite a source is not.
    body = f"""
  %rest = urem i32 %lane, 3
  %is.active = icmp eq i32 %rest, 0
  br i1 %is.active, label %work, label %end
work:
  %third = urem i32 %y, {wave.size // 3}
  %from = mul i32 %third, 3
  %result = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %from)
  br label %end
end:
  %r = phi i32 [ %result, %work ], [ 0, %entry ]"""
    yield Kernel("shuffle", body, np.where(wave.lane % 3, 0, wave.from_lanes(wave.x, wave.y % (wave.size // 3) * 3)))


def newest_chip(wave):
    body = "%at = shl i32 %y, 2\n%r = call i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32 %at, i32 %x)"
    yield Kernel("fetch_inactive", body, wave.from_lanes(wave.x, wave.y))
    body = f"""{SMALL_FLOAT}
  store float %f, ptr addrspace(1) %x.at
  %old = call float @llvm.amdgcn.global.atomic.fmin.num(ptr addrspace(1) %x.at, float 3.0)
  %r = load volatile float, ptr addrspace(1) %x.at"""
    yield Kernel("least", body, np.minimum(wave.x.astype(np.int8), 3).astype(np.float32), "float")


def roundings(wave):
    value = wave.x.view(np.int32).astype(np.float32) / np.float32(30000)
    prelude = "%whole = sitofp i32 %x to float\n%f = fdiv float %whole, 30000.0"
    with np.errstate(over="ignore"):
        nearest = value.astype(np.float16)
        down = np.where(nearest > value, np.nextafter(nearest, np.float16(-np.inf)), nearest)
        up = np.where(nearest < value, np.nextafter(nearest, np.float16(np.inf)), nearest)
    modes = {"tonearest": nearest, "downward": down, "upward": up, "towardzero": np.where(value < 0, up, down)}
    for mode, rounded in modes.items():
        call = f'%h = call half @llvm.fptrunc.round.f16.f32(float %f, metadata !"round.{mode}")'
        yield Kernel(mode, f"{prelude}\n{call}\n%r = fpext half %h to float", rounded.astype(np.float32), "float")
    body = "%h = call i16 @llvm.convert.to.fp16.f32(float %f)\n%r = call float @llvm.convert.from.fp16.f32(i16 %h)"
    yield Kernel("fp16", f"{prelude}\n{body}", nearest.astype(np.float32), "float")
    for at, part in enumerate(np.modf(value)):
        body = f"%both = call {{float, float}} @llvm.modf.f32(float %f)\n%r = extractvalue {{float, float}} %both, {at}"
        yield Kernel(f"modf{at}", f"{prelude}\n{body}", part, "float")
    body = f"""
  %f = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %x, {STRICT})
  %root = call float @llvm.experimental.constrained.sqrt.f32(float %f, {STRICT})
  %r = call float @llvm.experimental.constrained.fsub.f32(float %root, float 0.5, {STRICT})"""
    yield Kernel("strict", body, np.sqrt(wave.x.astype(np.float32)) - np.float32(0.5), "float")
    for sign, kind in (("s", np.int32), ("u", np.uint32)):
        exact, limits = wave.x.view(kind).astype(object) * wave.y.view(kind).astype(object) >> 29, np.iinfo(kind)
        for suffix, product in (("", exact), (".sat", np.clip(exact, limits.min, limits.max))):
            body = f"%r = call i32 @llvm.{sign}mul.fix{suffix}.i32(i32 %x, i32 %y, i32 29)"
            yield Kernel(f"{sign}fix{suffix}", body, (product % 2**32).astype(np.uint32))


def rearrangements(wave):
    load = "%a = load <4 x i32>, ptr addrspace(1) %x.at, align 4\n%b = load <2 x i32>, ptr addrspace(1) %y.at, align 4"
    elements = np.stack([wave.words[start:][: wave.count] for start in (0, 1, 2, 3, 128, 129)], 1)
    pair = "{<2 x i32>, <2 x i32>}"
    cases = {
        "reverse": ("%r = call <4 x i32> @llvm.vector.reverse(<4 x i32> %a)", [3, 2, 1, 0]),
        "insert": ("%r = call <4 x i32> @llvm.vector.insert(<4 x i32> %a, <2 x i32> %b, i64 2)", [0, 1, 4, 5]),
        "extract": ("%r = call <2 x i32> @llvm.vector.extract(<4 x i32> %a, i64 2)", [2, 3]),
        "splice": ("%r = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %a, <4 x i32> %a, i32 1)", [3, 0, 1, 2]),
        "weave": (
            f"""%two = call {pair} @llvm.vector.deinterleave2(<4 x i32> %a)
  %odd = extractvalue {pair} %two, 1
  %r = call <4 x i32> @llvm.vector.interleave2(<2 x i32> %odd, <2 x i32> %b)""",
            [1, 4, 3, 5],
        ),
    }
    for name, (body, order) in cases.items():
        yield Kernel(name, f"{load}\n{body}", elements[:, order], f"<{len(order)} x i32>")


def element_counts(wave):
    bits = "%nibble = trunc i32 %x to i4\n%mask = bitcast i4 %nibble to <4 x i1>\n"
    nibbles = [int(x) & 15 for x in wave.x]
    body = "%r = call i32 @llvm.experimental.cttz.elts.i32(<4 x i1> %mask, i1 false)"
    yield Kernel("first", bits + body, np.array([((x | 16) & -(x | 16)).bit_length() - 1 for x in nibbles], np.uint32))
    body = """%steps = call <4 x i32> @llvm.stepvector.v4i32()
  %r = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %steps, <4 x i1> %mask, i32 9)"""
    yield Kernel("last", bits + body, np.array([x.bit_length() - 1 if x else 9 for x in nibbles], np.uint32))
    body = """%base = urem i32 %x, 11
  %mask = call <4 x i1> @llvm.get.active.lane.mask.v4i1(i32 %base, i32 7)
  %r = zext <4 x i1> %mask to <4 x i32>"""
    yield Kernel("active", body, (wave.x[:, None] % 11 + np.arange(4) < 7).astype(np.uint32), "<4 x i32>")
    product = np.bitwise_xor.reduce([(wave.y >> at & 1) * (wave.x << at) for at in range(32)])
    yield Kernel("carryless", "%r = call i32 @llvm.clmul(i32 %x, i32 %y)", product.astype(np.uint32))


class RareIntrinsics(KernelTest):
    compilers = ("-O3", "-O0")

    def test_across_lanes(self):
        self.check(lambda wave: [*reductions(wave), *shuffles(wave)])

    def test_newest_chip(self):
        self.check(newest_chip, GFX12)

    def test_elementwise(self):
        self.check(lambda wave: [*roundings(wave), *rearrangements(wave), *element_counts(wave)], [GFX803, GFX12[0]])


if __name__ == "__main__":
    unittest.main()
