"""Buffer loads, stores and atomics, with their range check."""

import unittest

import numpy as np

from run.lane_kernels import GFX942, Kernel, KernelTest


def descriptor(w, size_bytes, base="%in", stride=0):
    """Defines %buffer. The flags ask for 32-bit data, and from gfx11 on for the range check of that kind of buffer."""
    flags = 0x27000 if w.generation < 11 else 0x01027000 | (0 if stride else 3) << 28
    operands = f"ptr addrspace(1) {base}, i16 {stride}, i64 {size_bytes}, i32 {flags}"
    return f"%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc({operands})\n%at = shl i32 %id, 2\n"


def load(offset, scalar_offset=0, kind="i32"):
    operands = f"ptr addrspace(8) %buffer, i32 {offset}, i32 {scalar_offset}, i32 0"
    return f"call {kind} @llvm.amdgcn.raw.ptr.buffer.load({operands})"


def loads(w):
    whole = descriptor(w, 4 * w.words.size)
    for offset in (0, 60, 4092, 4096, 20004):
        yield Kernel(
            f"offset_{offset}", whole + f"%o = add i32 %at, {offset}\n%r = {load('%o')}", w.words[w.id + offset // 4]
        )
        yield Kernel(f"constant_{offset}", whole + f"%r = {load(offset)}", np.full(w.count, w.words[offset // 4]))
        yield Kernel(f"scalar_{offset}", whole + f"%r = {load('%at', offset)}", w.words[w.id + offset // 4])
    yield Kernel("out_of_range", descriptor(w, 100) + f"%r = {load('%at')}", np.where(w.id < 25, w.x, 0))
    yield Kernel(
        "masked",
        whole + f"%odd = trunc i32 %y to i1\n%o = select i1 %odd, i32 %at, i32 u0x80000000\n%r = {load('%o')}",
        np.where(w.y % 2, w.x, 0),
    )
    yield Kernel(
        "divergent_scalar", whole + f"%s = and i32 %y, 12\n%r = {load('%at', '%s')}", w.words[w.id + (w.y & 12) // 4]
    )
    yield Kernel(
        "divergent_descriptor",
        "%k = and i32 %y, 3\n%base = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %k\n"
        + descriptor(w, 4096, "%base")
        + f"%r = {load('%at')}",
        w.words[w.id + 64 * (w.y & 3)],
    )
    yield Kernel(
        "four", whole + f"%o = shl i32 %id, 4\n%r = {load('%o', kind='<4 x i32>')}", w.words[: 4 * w.count], "<4 x i32>"
    )
    yield Kernel(
        "byte",
        whole + f"%b = {load('%id', kind='i8')}\n%r = sext i8 %b to i32",
        w.words.view(np.int8)[w.id].astype(np.int32),
    )
    yield Kernel(
        "indexed",
        descriptor(w, 4096, stride=12)
        + "%o = and i32 %y, 4\n"
        + "%r = call i32 @llvm.amdgcn.struct.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %id, i32 %o, i32 0, i32 0)",
        w.words[3 * w.id + (w.y & 4) // 4],
    )
    for name, offset, first in [("uniform", "%n", w.n), ("divergent", "%id", w.id)]:
        yield Kernel(
            f"scalar_cache_{name}",
            whole
            + f"""%bits = ptrtoint ptr addrspace(8) %buffer to i128
              %words = bitcast i128 %bits to <4 x i32>
              %o = shl i32 {offset}, 2
              %eight = call <8 x i32> @llvm.amdgcn.s.buffer.load(<4 x i32> %words, i32 %o, i32 0)
              %r = call i32 @llvm.vector.reduce.xor(<8 x i32> %eight)""",
            np.bitwise_xor.reduce([w.words[np.broadcast_to(first, w.count) + k] for k in range(8)]),
        )


def updates(w):
    access = "ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0"
    reread = "%after = load volatile i32, ptr addrspace(1) %x.at\n"
    part = descriptor(w, 160)
    inside = w.id < 40
    yield Kernel(
        "store",
        part + f"call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %y, {access})\n{reread}%r = add i32 %after, 0",
        np.where(inside, w.y, w.x),
    )
    for name, function in [("add", np.add), ("swap", lambda x, y: y), ("umax", np.maximum), ("xor", np.bitwise_xor)]:
        atomic = part + f"%old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.{name}(i32 %y, {access})\n{reread}"
        after = np.where(inside, function(w.x, w.y), w.x)
        yield Kernel(name, atomic + "%t = sub i32 %after, %old\n%r = xor i32 %t, %y", (after - w.x * inside) ^ w.y)
        yield Kernel(f"{name}_unread", atomic + "%r = add i32 %after, 0", after)
    yield Kernel(
        "compare_swap",
        descriptor(w, 4096)
        + f"""%expected = or i32 %x, 1
          %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap(i32 %y, i32 %expected, {access})
          {reread}%t = sub i32 %after, %old
          %r = add i32 %t, %expected""",
        np.where(w.x % 2, w.y, w.x) - w.x + (w.x | 1),
    )


def loads_to_lds(w):
    place = """%first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
      %base = getelementptr i32, ptr addrspace(3) @tile, i32 %first
      """
    fetch = """
      call void @llvm.amdgcn.s.waitcnt(i32 0)
      %next = add i32 %id, 2
      %p = getelementptr i32, ptr addrspace(3) @tile, i32 %next
      %r = load volatile i32, ptr addrspace(3) %p"""
    yield Kernel(
        "from_buffer",
        descriptor(w, 4096)
        + place
        + "call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, "
        + "ptr addrspace(3) %base, i32 4, i32 %at, i32 0, i32 8, i32 0)"
        + fetch,
        w.words[w.id + 2],
    )
    yield Kernel(
        "from_global",
        place
        + "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %y.at, ptr addrspace(3) %base, i32 4, i32 8, i32 0)"
        + fetch,
        w.words[w.id + 130],
    )


class BufferTest(KernelTest):
    def test_loads(self):
        self.check(loads)

    def test_stores_and_atomics(self):
        self.check(updates)

    def test_loads_into_lds(self):
        self.check(loads_to_lds, [GFX942], "@tile = internal addrspace(3) global [256 x i32] poison")


if __name__ == "__main__":
    unittest.main()
