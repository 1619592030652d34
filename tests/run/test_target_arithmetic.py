"""Dot products, conversions to and from fp8, and the other arithmetic that only intrinsics reach."""

import unittest

import numpy as np

from run.lane_kernels import GFX11, GFX12, GFX942, Kernel, KernelTest


def elements(words, kind):
    return words.view(kind).reshape(words.size, -1).astype(np.int64)


def dots(w):
    def dot(a_kind, b_kind):
        return (elements(w.x, a_kind) * elements(w.y, b_kind)).sum(axis=1)

    yield Kernel(
        "unsigned", "%r = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %y, i32 %n, i1 0)", dot(np.uint8, np.uint8) + w.n
    )
    yield Kernel(
        "signed", "%r = call i32 @llvm.amdgcn.sdot4(i32 %x, i32 %y, i32 1000, i1 0)", dot(np.int8, np.int8) + 1000
    )
    yield Kernel(
        "clamped",
        "%r = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %y, i32 -60000, i1 1)",
        np.minimum(dot(np.uint8, np.uint8) + 2**32 - 60000, 2**32 - 1),
    )
    if w != GFX942:
        yield Kernel(
            "mixed",
            "%r = call i32 @llvm.amdgcn.sudot4(i1 1, i32 %x, i1 0, i32 %y, i32 0, i1 0)",
            dot(np.int8, np.uint8),
        )
    halves = (w.words.view(np.int16) % 9 - 4).astype(np.float16)
    a, b = (halves[start : start + 2 * w.count].reshape(-1, 2).astype(np.float32) for start in (0, 256))
    pairs = "%a = bitcast i32 %x to <2 x half>\n%b = bitcast i32 %y to <2 x half>\n"
    for name, second, values in [
        ("halves", "%b", b),
        ("splat", "splat (half 2.0)", 2),
        ("pair", "<half 1.0, half 0.0>", [1, 0]),
    ]:
        yield Kernel(
            name,
            pairs + f"%r = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> {second}, float 1.0, i1 0)",
            ((a * values).sum(axis=1) + 1).astype(np.float32),
            "float",
            halves,
        )


def fp8(w):
    bias = 8 if w == GFX942 else 7
    # Normal numbers that both formats have.
    codes = w.words.view(np.uint8) & 0xB7 | 0x08
    words = codes.view(np.uint32)
    x, y = words[: w.count], words[128 : 128 + w.count]

    def value(byte):
        code = (x >> 8 * byte & 255).astype(np.int64)
        return (np.where(code & 128, -1, 1) * (1 + code % 8 / 8) * 2.0 ** ((code >> 3 & 15) - bias)).astype(np.float32)

    for byte in range(4):
        widen = f"call float @llvm.amdgcn.cvt.f32.fp8(i32 %x, i32 {byte})"
        yield Kernel(f"from_byte_{byte}", f"%r = {widen}", value(byte), "float", codes)
        yield Kernel(
            f"to_byte_{byte}",
            f"%f = {widen}\n%r = call i32 @llvm.amdgcn.cvt.sr.fp8.f32(float %f, i32 0, i32 %y, i32 {byte})",
            y & ~np.uint32(255 << 8 * byte) | x & np.uint32(255 << 8 * byte),
            data=codes,
        )
    for half in range(2):
        widen = f"call <2 x float> @llvm.amdgcn.cvt.pk.f32.fp8(i32 %x, i1 {half})"
        pair = np.stack([value(2 * half), value(2 * half + 1)], axis=1)
        yield Kernel(f"from_half_{half}", f"%r = {widen}", pair, "<2 x float>", codes)
        yield Kernel(
            f"to_half_{half}",
            f"""%pair = {widen}
              %a = extractelement <2 x float> %pair, i32 0
              %b = extractelement <2 x float> %pair, i32 1
              %minus = fneg float %a
              %r = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %minus, float %b, i32 %y, i1 {half})""",
            y & ~np.uint32(0xFFFF << 16 * half) | (x ^ np.uint32(128 << 16 * half)) & np.uint32(0xFFFF << 16 * half),
            data=codes,
        )


def others(w):
    distances = np.abs(elements(w.x, np.uint8) - elements(w.y, np.uint8)).sum(axis=1)
    yield Kernel("distance", "%r = call i32 @llvm.amdgcn.sad.u8(i32 %x, i32 %y, i32 70000)", distances + 70000)
    both = w.x.astype(np.uint64) << np.uint64(32) | w.y
    yield Kernel(
        "align", "%r = call i32 @llvm.amdgcn.alignbyte(i32 %x, i32 %y, i32 %n)", both >> np.uint64(8 * (w.n % 4))
    )
    a, b = (words.astype(np.int16).astype(np.float32) for words in (w.x, w.y))
    floats = "%x16 = trunc i32 %x to i16\n%y16 = trunc i32 %y to i16\n"
    floats += "%a = sitofp i16 %x16 to float\n%b = sitofp i16 %y16 to float\n"
    yield Kernel(
        "median",
        floats + "%minus = fneg float %a\n%r = call float @llvm.amdgcn.fmed3(float %minus, float %b, float 1000.0)",
        np.median([-a, b, np.full(w.count, 1000)], axis=0).astype(np.float32),
        "float",
    )
    truncated = (np.stack([a, b], axis=1).view(np.uint32) & np.uint32(0xFFFFE000)).view(np.float32).astype(np.float16)
    yield Kernel(
        "towards_zero",
        floats + "%r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %a, float %b)",
        truncated,
        "<2 x half>",
    )
    yield Kernel("quads", "%q = call i32 @llvm.amdgcn.s.wqm(i32 %n)\n%r = add i32 %q, %x", w.x + 15)


class TargetArithmeticTest(KernelTest):
    def test_dot_products(self):
        self.check(dots, [GFX942, *GFX11, GFX12[0]])

    def test_fp8_conversions(self):
        self.check(fp8, [GFX942, *GFX12])

    def test_other_intrinsics(self):
        self.check(others)


if __name__ == "__main__":
    unittest.main()
