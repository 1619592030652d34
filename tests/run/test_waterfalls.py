"""Register indexing, and operands that must be scalar, give each lane its own value, with llc's code and Swell's."""

import itertools
import unittest

import numpy as np
from numpy.testing import assert_array_equal

from harness import run
from run.lane_patterns import ACTIVE, LANES, keys, on_each_build

UNTOUCHED = 0xDEAD


def kernel(name, body):
    """Runs `body` in the active lanes. It has %key, %uniform, %data and %row, and sets %result."""
    return f"""
define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %data, ptr addrspace(1) %keys,
                                  ptr addrspace(1) %active, i32 %uniform) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %key.at = getelementptr i32, ptr addrspace(1) %keys, i32 %id
  %key = load i32, ptr addrspace(1) %key.at
  %active.at = getelementptr i32, ptr addrspace(1) %active, i32 %id
  %flag = load i32, ptr addrspace(1) %active.at
  %is.active = icmp ne i32 %flag, 0
  br i1 %is.active, label %work, label %end
work:
  %row = getelementptr <16 x i32>, ptr addrspace(1) %data, i32 %id
{body}
  br label %end
end:
  %merged = phi i32 [ %result, %work ], [ {UNTOUCHED}, %entry ]
  %out.at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %merged, ptr addrspace(1) %out.at
  ret void
}}"""


def indexing_kernels(index):
    """Each reads element `index`, or the one 5 further, and writes the lane's number to the mirrored place."""
    load = "%vector = load volatile <16 x i32>, ptr addrspace(1) %row"
    exchange = """
  %result = extractelement <16 x i32> %vector, i32 %index
  %mirrored = sub i32 15, %index
  %changed = insertelement <16 x i32> %vector, i32 %id, i32 %mirrored
  store volatile <16 x i32> %changed, ptr addrspace(1) %row"""
    return (
        kernel(f"plain_{index}", f"{load}\n  %index = add i32 %{index}, 0{exchange}")
        + kernel(f"offset_{index}", f"{load}\n  %low = and i32 %{index}, 7\n  %index = add i32 %low, 5{exchange}")
        + kernel(
            f"wide_{index}",
            f"""%vector = load volatile <8 x i64>, ptr addrspace(1) %row
  %index = lshr i32 %{index}, 1
  %pair = extractelement <8 x i64> %vector, i32 %index
  %upper = lshr i64 %pair, 32
  %result = trunc i64 %upper to i32
  %changed = insertelement <8 x i64> %vector, i64 %upper, i32 %index
  store volatile <8 x i64> %changed, ptr addrspace(1) %row""",
        )
    )


INDEXING = indexing_kernels("key") + indexing_kernels("uniform")
RAW_BUFFER = 0x31027000
DESCRIPTOR = """
  %base = getelementptr <16 x i32>, ptr addrspace(1) %data, i32 %key
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 64, i32 FORMAT)
""".replace("FORMAT", str(RAW_BUFFER))
BUFFERS = kernel(
    "descriptor",
    f"""{DESCRIPTOR}
  %column = and i32 %id, 15
  %offset = shl i32 %column, 2
  %result = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)""",
) + kernel(
    "both",
    f"""{DESCRIPTOR}
  %column = and i32 %id, 3
  %offset = shl i32 %column, 2
  %result = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 8, i32 %offset, i32 0)""",
)
CALLS = """
define i32 @twice(i32 %x) noinline { %y = shl i32 %x, 1 ret i32 %y }
define i32 @square(i32 %x) noinline { %y = mul i32 %x, %x ret i32 %y }
""" + kernel(
    "callee",
    """%is.odd = trunc i32 %key to i1
  %callee = select i1 %is.odd, ptr @twice, ptr @square
  %value = call i32 %callee(i32 %id)
  %result = add i32 %value, %key""",
)


def launches(build, name, key_count):
    """Yields the keys, the active lanes, and the output and the data after a launch with each pattern of both."""
    for key, active in itertools.product(keys(key_count).values(), ACTIVE.values()):
        out, data = np.zeros(64, np.uint32), fresh_data()
        run(build.code, name, [out, data, key.copy(), active.astype(np.uint32), key[0]], block=64)
        yield key, active, out, data


def fresh_data():
    return (np.arange(64 * 16, dtype=np.uint32) * 3 + 1000).reshape(64, 16)


def check_indexing(build):
    for shape, source in itertools.product(("plain", "offset", "wide"), ("key", "uniform")):
        for key, active, out, data in launches(build, f"{shape}_{source}", 16):
            index = key if source == "key" else np.full(64, key[0])
            index = {"plain": index, "offset": (index & 7) + 5, "wide": index | 1}[shape]
            want = fresh_data()
            read = want[LANES, index]
            if shape == "wide":
                want[LANES[active], index[active] - 1], want[LANES[active], index[active]] = read[active], 0
            else:
                want[LANES[active], 15 - index[active]] = LANES[active]
            assert_array_equal(out, np.where(active, read, UNTOUCHED), f"{shape}_{source}")
            assert_array_equal(data, want, f"{shape}_{source}")


class Waterfalls(unittest.TestCase):
    @on_each_build(INDEXING, flags=["-amdgpu-use-divergent-register-indexing"])
    def test_indexing_by_loop(self, build):
        check_indexing(build)

    @on_each_build(INDEXING, targets=["gfx942"])
    def test_indexing_by_selects(self, build):
        check_indexing(build)

    @on_each_build(BUFFERS)
    def test_buffer_descriptor_and_offset(self, build):
        for name, column in (("descriptor", LANES & 15), ("both", 2 + (LANES & 3))):
            for key, active, out, data in launches(build, name, 64):
                assert_array_equal(out, np.where(active, data[key, column], UNTOUCHED), name)

    @on_each_build(CALLS)
    def test_callee(self, build):
        for key, active, out, _ in launches(build, "callee", 64):
            assert_array_equal(out, np.where(active, np.where(key & 1, 2 * LANES, LANES * LANES) + key, UNTOUCHED))


if __name__ == "__main__":
    unittest.main()
