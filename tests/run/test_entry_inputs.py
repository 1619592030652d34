"""What a kernel or a shader finds in its registers on entry, and what a shader leaves in them."""

import itertools
import unittest

import numpy as np

from harness import PAL, Value, compile_ir, run
from run.lane_kernels import ALL_WAVES, GFX803, GFX942

BLOCK, GRID = (4, 3, 2), (2, 3, 2)
IDS = [f"{kind}.id.{axis}" for kind in ("workitem", "workgroup") for axis in "xyz"]


def id_kernel(ids, through_call):
    """Counts, in a table indexed by the given IDs, the work-items that have them."""
    digits = "%index0 = add i32 0, 0\n"
    for at, name in enumerate(ids):
        digits += f"%id{at} = call i32 @llvm.amdgcn.{name}()\n%up{at} = shl i32 %index{at}, 2\n"
        digits += f"%index{at + 1} = add i32 %up{at}, %id{at}\n"
    index = f"%index{len(ids)}"
    callee = f"define internal i32 @digits() noinline {{\n{digits}ret i32 {index}\n}}" if through_call else ""
    return f"""{callee}
    define amdgpu_kernel void @count(ptr addrspace(1) %table) {{
      {f"{index} = call i32 @digits()" if through_call else digits}
      %at = getelementptr i32, ptr addrspace(1) %table, i32 {index}
      %old = atomicrmw add ptr addrspace(1) %at, i32 1 syncscope("agent") monotonic
      ret void
    }}"""


PRELOADING = """
define amdgpu_kernel void @sum(i8 inreg %a, i16 inreg %b, ptr addrspace(1) inreg %out, <4 x i32> inreg %c, i32 inreg %d,
                               i64 inreg %e, <2 x i32> inreg %f, i32 %g) {
  %a32 = sext i8 %a to i32
  %b32 = zext i16 %b to i32
  %c3 = extractelement <4 x i32> %c, i32 3
  %high = lshr i64 %e, 32
  %e32 = trunc i64 %high to i32
  %f1 = extractelement <2 x i32> %f, i32 1
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %s1 = add i32 %a32, %b32
  %s2 = add i32 %s1, %c3
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e32
  %s5 = add i32 %s4, %f1
  %s6 = add i32 %s5, %g
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %s6, ptr addrspace(1) %at
  ret void
}"""

SWAPPING = f"""
target triple = "{PAL}"
define amdgpu_cs {{i32, i32, float, float}} @swap(i32 inreg %a, i64 inreg %b, float %x, float %y) {{
  %high = lshr i64 %b, 32
  %b32 = trunc i64 %high to i32
  %r0 = insertvalue {{i32, i32, float, float}} poison, i32 %b32, 0
  %r1 = insertvalue {{i32, i32, float, float}} %r0, i32 %a, 1
  %r2 = insertvalue {{i32, i32, float, float}} %r1, float %y, 2
  %r3 = insertvalue {{i32, i32, float, float}} %r2, float %x, 3
  ret {{i32, i32, float, float}} %r3
}}"""

DERIVATIVE = f"""
target triple = "{PAL}"
define amdgpu_ps float @difference(float %x) {{
  %scaled = fmul float %x, 3.0
  %beside = call float @llvm.amdgcn.update.dpp(float poison, float %scaled, i32 177, i32 15, i32 15, i1 1)
  %step = fsub float %beside, %scaled
  %r = call float @llvm.amdgcn.wqm(float %step)
  ret float %r
}}"""


class EntryInputTest(unittest.TestCase):
    def test_each_choice_of_ids_in_kernels_and_callees(self):
        everyone = np.array(list(itertools.product(*map(range, BLOCK + GRID))))
        for wave, chosen, through_call in itertools.product(ALL_WAVES, [(0,), (1, 4), (2, 5), range(6)], (False, True)):
            with self.subTest(wave=str(wave), chosen=chosen, through_call=through_call):
                table = np.zeros(4 ** len(chosen), np.uint32)
                code = compile_ir(id_kernel([IDS[at] for at in chosen], through_call), wave.cpu, flags=wave.flags)
                run(code, "count", [table], GRID, BLOCK)
                indices = everyone[:, list(chosen)] @ 4 ** np.arange(len(chosen))[::-1]
                np.testing.assert_array_equal(table, np.bincount(indices, minlength=table.size))

    def test_preloaded_and_loaded_arguments(self):
        for wave, compiler, level in itertools.product([GFX942, GFX803], ("llc", "swell"), ("-O0", "-O3")):
            with self.subTest(wave=str(wave), compiler=compiler, level=level):
                out = np.zeros(3, np.int32)
                arguments = [np.int8(-1), np.uint16(40000), out, Value(np.int32([9, 9, 9, 20])), np.int32(300)]
                arguments += [np.int64(4000 << 32 | 9), Value(np.int32([9, 500000])), np.int32(6000000)]
                run(compile_ir(PRELOADING, wave.cpu, compiler, [level]), "sum", arguments, grid=3)
                np.testing.assert_array_equal(out, [6544319] * 3)

    def test_shader_arguments_and_results(self):
        for wave, compiler in itertools.product([GFX803, *ALL_WAVES[2:]], ("llc", "swell")):
            with self.subTest(wave=str(wave), compiler=compiler):
                x, y = np.arange(2 * wave.size, dtype=np.float32).reshape(2, -1)
                sgprs, vgprs = np.zeros(2, np.uint32), np.zeros((2, wave.size), np.float32)
                code = compile_ir(SWAPPING, wave.cpu, compiler, wave.flags)
                places = {"vgprs": [Value(x), Value(y)], "final_sgprs": sgprs, "final_vgprs": vgprs}
                run(
                    code,
                    None,
                    [np.uint32(1), np.uint64(3 << 32 | 2)],
                    block=wave.size,
                    shader="swap",
                    wave_size=wave.size,
                    **places,
                )
                np.testing.assert_array_equal(sgprs, [3, 1])
                np.testing.assert_array_equal(vgprs, [y, x])

    def test_helper_lanes_compute_what_a_derivative_needs(self):
        for wave, compiler in itertools.product([GFX803, *ALL_WAVES[2:]], ("llc", "swell")):
            with self.subTest(wave=str(wave), compiler=compiler):
                x, result = np.arange(wave.size, dtype=np.float32) ** 2, np.zeros(wave.size, np.float32)
                code = compile_ir(DERIVATIVE, wave.cpu, compiler, wave.flags)
                places = {"vgprs": [Value(x)], "final_vgprs": result, "exec": 0x11111111}
                run(code, None, block=wave.size, shader="difference", wave_size=wave.size, **places)
                np.testing.assert_array_equal(result[:32:4], 3 * (x[1:32:4] - x[:32:4]))


if __name__ == "__main__":
    unittest.main()
