"""Matrix instructions, on small integers so that every sum is exact."""

import unittest

import numpy as np

from run.lane_kernels import GFX11, GFX12, GFX942, Kernel, KernelTest

STRIDE_BYTES = 256  # of one work-item's A, B and C
ENCODINGS = {
    "f16": lambda values: values.astype(np.float16),
    "bf16": lambda values: (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16),
    "f32": lambda values: values.astype(np.float32),
    "f64": lambda values: values.astype(np.float64),
    "i8": lambda values: values.astype(np.int8),
    "i32": lambda values: values.astype(np.int32),
    # E4M3 with gfx942's bias of 8, for -3 to 3.
    "fp8": lambda values: np.array([0xCC, 0xC8, 0xC0, 0, 0x40, 0x48, 0x4C], np.uint8)[values + 3],
}


def products(w, name, call, shape, inputs, sums, depths, rows):
    """Kernels for `call`, in which @ stands for the accumulator.

    `inputs` and `sums` pair a type in LLVM IR with an encoding. Each lane holds the elements `depths` of its row of A
    and its column of B, and the elements `rows` of its column of C.
    """
    size, depth = shape
    random = np.random.default_rng(3)
    a, b, c = (random.integers(-3, 4, extent) for extent in [(size, depth), (size, depth), (size, size)])
    own = (w.lane % size)[:, None]
    data = np.zeros((w.count, STRIDE_BYTES), np.uint8)
    for start, encoding, values in [
        (0, inputs[1], a[own, depths]),
        (64, inputs[1], b[own, depths]),
        (128, sums[1], c[rows, own]),
    ]:
        raw = np.ascontiguousarray(ENCODINGS[encoding](values)).view(np.uint8)
        data[:, start : start + raw.shape[1]] = raw
    loads = f"%mine = getelementptr [{STRIDE_BYTES} x i8], ptr addrspace(1) %in, i32 %id\n"
    for value, start, kind in [("a", 0, inputs[0]), ("b", 64, inputs[0]), ("c", 128, sums[0])]:
        loads += f"%{value}.at = getelementptr i8, ptr addrspace(1) %mine, i32 {start}\n"
        loads += f"%{value} = load {kind}, ptr addrspace(1) %{value}.at, align 16\n"
    element = sums[0].split()[-1].rstrip(">")
    point = "" if element == "i32" else ".0"

    def kernel(variant, body, total):
        return Kernel(f"{name}_{variant}", loads + body, ENCODINGS[sums[1]](total[rows, own]), sums[0], data)

    def product(result, accumulator):
        return f"{result} = call {sums[0]} @llvm.amdgcn.{call.replace('@', f'{sums[0]} {accumulator}')}\n"

    ab = a @ b.T
    yield kernel("zero", product("%r", "zeroinitializer"), ab)
    yield kernel("inline", product("%r", f"splat ({element} 2{point})"), ab + 2)
    yield kernel("literal", product("%r", f"splat ({element} 100{point})"), ab + 100)
    yield kernel(
        "loop",
        f"""br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %sum = phi {sums[0]} [%c, %entry], [%r, %loop]
          {product("%half", "%sum")}{product("%r", "%half")}
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %done
        done:""",
        c + 2 * w.n * ab,
    )


def mfma(w):
    for name, shape, inputs, sums in [
        ("f32.32x32x8f16", (32, 8), ("<4 x half>", "f16"), ("<16 x float>", "f32")),
        ("f32.16x16x16bf16.1k", (16, 16), ("<4 x i16>", "bf16"), ("<4 x float>", "f32")),
        ("f32.16x16x4f32", (16, 4), ("float", "f32"), ("<4 x float>", "f32")),
        ("f32.32x32x4.xf32", (32, 4), ("<2 x float>", "f32"), ("<16 x float>", "f32")),
        ("f32.16x16x32.fp8.fp8", (16, 32), ("i64", "fp8"), ("<4 x float>", "f32")),
        ("i32.32x32x16.i8", (32, 16), ("i64", "i8"), ("<16 x i32>", "i32")),
        ("f64.16x16x4f64", (16, 4), ("double", "f64"), ("<4 x double>", "f64")),
    ]:
        size, depth = shape
        group, held, items = (w.lane // size)[:, None], size * depth // 64, np.arange(size * size // 64)
        rows = group + 4 * items if sums[1] == "f64" else 4 * group + items % 4 + 8 * (items // 4)
        call = f"mfma.{name}({inputs[0]} %a, {inputs[0]} %b, @, i32 0, i32 0, i32 0)"
        yield from products(w, name.replace(".", "_"), call, shape, inputs, sums, held * group + np.arange(held), rows)


def wmma(w):
    groups = w.size // 16
    group, count = (w.lane // 16)[:, None], 16 // groups
    items = np.arange(count)
    if w in GFX11:
        held, depths, rows = 16, 0 * group + np.arange(16), groups * items + group
    else:
        held, depths, rows = count, count * group + items, 8 * (group % 2) + 4 * (group // 2) + items
    for name, element, encoding in [("f16", "half", "f16"), ("bf16", "i16", "bf16")]:
        kind = f"<{held} x {element}>"
        call = f"wmma.f32.16x16x16.{name}({kind} %a, {kind} %b, @)"
        yield from products(w, name, call, (16, 16), (kind, encoding), (f"<{count} x float>", "f32"), depths, rows)
    kind = f"<{held // 4} x i32>" if held > 4 else "i32"
    call = f"wmma.i32.16x16x16.iu8(i1 1, {kind} %a, i1 1, {kind} %b, @, i1 0)"
    yield from products(w, "i8", call, (16, 16), (kind, "i8"), (f"<{count} x i32>", "i32"), depths, rows)


class MatrixTest(KernelTest):
    def test_mfma(self):
        self.check(mfma, [GFX942])

    def test_wmma(self):
        self.check(wmma, GFX11 + GFX12)


if __name__ == "__main__":
    unittest.main()
