"""Where several instructions become one, the result is still what NumPy gives."""

import random
import unittest

import numpy as np

from harness import GCN_TARGETS, compile_ir, run

LANES = 64
IDS = np.arange(LANES)


def kernel(name, body, results):
    """`body` may read %id, and four dwords as %x0 to %x3 or at %mine."""
    loads = "".join(
        f"  %p{at} = getelementptr i32, ptr addrspace(1) %mine, i32 {at}\n"
        f"  %x{at} = load i32, ptr addrspace(1) %p{at}\n"
        for at in range(4)
    )
    stores = "".join(
        f"  %q{at} = getelementptr [{len(results)} x i32], ptr addrspace(1) %out, i32 %id, i32 {at}\n"
        f"  store i32 {result}, ptr addrspace(1) %q{at}\n"
        for at, result in enumerate(results)
    )
    return f"""
define amdgpu_kernel void @{name}(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
{loads}{body}
{stores}  ret void
}}
"""


def moved_bytes(draw, values):
    """One more instruction that moves bytes, or nearly so: its text and its values."""
    (a, x), (b, y) = draw.choices(list(values.items())[-5:], k=2)
    amount, mask = draw.choice([8, 16, 24, 8, 16, 4]), draw.choice([0xFF, 0xFF00, 0xFFFF, 0xFF00FF00, 0xFF0])
    picks = [draw.choice([*range(8), 12]) for _ in range(4)]
    picked = sum(((x << 32 | y) >> 8 * pick & 0xFF) << 8 * at for at, pick in enumerate(picks) if pick < 8)
    selector = int.from_bytes(picks, "little")
    permutation = (f"call i32 @llvm.amdgcn.perm(i32 {a}, i32 {b}, i32 {selector})", picked + 0 * x)
    shifts = [(f"lshr i32 {a}, {amount}", x >> amount), (f"shl i32 {a}, {amount}", x << amount & 0xFFFFFFFF)]
    return draw.choice([permutation, permutation, *shifts, (f"and i32 {a}, {mask}", x & mask)])


class Combined(unittest.TestCase):
    def setUp(self):
        self.data = np.random.default_rng(0).integers(0, 1 << 32, (LANES, 4), dtype="u4")
        self.columns = list(self.data.T.astype("u8"))

    def check(self, body, wanted, prelude="", absent=None):
        ir = prelude + kernel("k", body, list(wanted))
        for target in GCN_TARGETS:
            with self.subTest(target=target):
                out = np.zeros((LANES, len(wanted)), "u4")
                run(compile_ir(ir, target, flags=["-verify-machineinstrs"]), "k", [self.data, out], block=LANES)
                np.testing.assert_array_equal(out.T, [each.astype("u4") for each in wanted.values()], ir)
        if absent:
            self.assertNotIn(absent, compile_ir(ir, "gfx942", flags=["-filetype=asm"]))

    def test_permutations_of_moved_bytes(self):
        for draw in map(random.Random, range(6)):
            lines, wanted = [], {}
            for chain in range(24):
                values = {f"%x{at}": column for at, column in enumerate(self.columns)}
                for step in range(6):
                    text, values[f"%v{chain}.{step}"] = moved_bytes(draw, values)
                    lines.append(f"%v{chain}.{step} = {text}")
                (a, x), (b, y) = list(values.items())[-2:]
                lines += [
                    f"%l{chain} = trunc i32 {a} to i16\n%h{chain} = trunc i32 {b} to i16",
                    f"%one{chain} = insertelement <2 x i16> poison, i16 %l{chain}, i32 0",
                    f"%two{chain} = insertelement <2 x i16> %one{chain}, i16 %h{chain}, i32 1",
                    f"%r{chain} = bitcast <2 x i16> %two{chain} to i32",
                ]
                wanted[f"%r{chain}"] = x & 0xFFFF | y << 16
                if chain % 2:
                    wanted[b] = y
            self.check("\n".join(lines), wanted)

    def test_neighbouring_bytes_and_halves_from_each_memory(self):
        fields = [(0, 8, "z"), (1, 8, "s"), (2, 16, "s"), (4, 8, "s"), (5, 8, "z"), (6, 8, "s"), (7, 8, "z")]
        fields += [(8, 16, "z"), (10, 8, "z"), (11, 8, "s"), (12, 16, "s"), (14, 16, "z")]
        prelude = f"@tile = internal addrspace(3) global [{LANES} x <4 x i32>] poison, align 16\n"
        to_lds = """%all = load <4 x i32>, ptr addrspace(1) %mine
            %place = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %id
            store <4 x i32> %all, ptr addrspace(3) %place
            fence syncscope("workgroup") seq_cst\n"""
        for space, base, body in ((1, "%mine", ""), (3, "%place", to_lds)):
            wanted = {}
            for at, bits, sign in fields:
                body += f"""%a{at} = getelementptr i8, ptr addrspace({space}) {base}, i32 {at}
                    %b{at} = load i{bits}, ptr addrspace({space}) %a{at}, align {at & -at or 16}
                    %r{at} = {sign}ext i{bits} %b{at} to i32\n"""
                view = self.data.view(f"{'i' if sign == 's' else 'u'}{bits // 8}")
                wanted[f"%r{at}"] = view[:, at * 8 // bits].astype("i4")
            self.check(body, wanted, prelude, absent=b"load_ubyte" if space == 1 else b"ds_read_u8")

    def test_both_halves_of_a_product_in_either_order(self):
        def high(name, a, b):
            return f"""%{name}.a = zext i32 {a} to i64\n%{name}.b = zext i32 {b} to i64
                %{name}.w = mul i64 %{name}.a, %{name}.b\n%{name}.s = lshr i64 %{name}.w, 32
                %{name} = trunc i64 %{name}.s to i32\n"""

        body = "%low = mul i32 %x0, %x1\n%read = xor i32 %low, %x2\n%next = mul i32 3528531795, %read\n"
        body += high("high", "%x1", "%x0") + high("upper", "%read", "3528531795")
        body += high("first", "%x2", "%x3") + "%second = mul i32 %x2, %x3"
        a, b, c, d = self.columns
        read = a * b & 0xFFFFFFFF ^ c
        wanted = {"%high": a * b >> 32, "%next": read * 3528531795, "%upper": read * 3528531795 >> 32}
        self.check(body, wanted | {"%first": c * d >> 32, "%second": c * d}, absent=b"v_mul_lo_u32")

    def test_a_product_with_an_addend_is_not_shared(self):
        body = """%low = mul i32 %x0, %x1
            %a = zext i32 %x0 to i64\n%b = zext i32 %x1 to i64\n%c = zext i32 %x2 to i64
            %product = mul i64 %a, %b\n%sum = add i64 %product, %c
            %shifted = lshr i64 %sum, 32\n%high = trunc i64 %shifted to i32"""
        a, b, c, _ = self.columns
        self.check(body, {"%low": a * b, "%high": a * b + c >> 32})

    def test_two_shifts_that_nearly_exchange_lanes(self):
        move = "call i32 @llvm.amdgcn.update.dpp.i32(i32 {}, i32 {}, i32 {}, i32 15, i32 {}, i1 false)"
        x, old, other, _ = self.columns
        for source, values, banks in (("%x2", other, 3), ("%x0", x, 1)):
            body = (
                f"%right = {move.format('%x1', '%x0', 0x118, 0xC)}\n%r = {move.format('%right', source, 0x108, banks)}"
            )
            from_left = np.where(banks >> IDS % 16 // 4 & 1, values[IDS ^ 8], old)
            self.check(body, {"%r": np.where(IDS & 8, x[IDS ^ 8], from_left)})

    def test_two_shifts_that_exchange_lanes_keep_the_old_value_beside_an_inactive_lane(self):
        active, (x, old, _, _) = self.columns[3] & 1 == 1, self.columns
        for distance, banks in ((8, 0xC), (4, 0xA)):
            move = "call i32 @llvm.amdgcn.update.dpp.i32(i32 {}, i32 %x0, i32 {}, i32 15, i32 {}, i1 false)"
            body = f"""%takes_part = trunc i32 %x3 to i1
                br i1 %takes_part, label %work, label %end
                work:
                %right = {move.format("%x1", 0x110 + distance, banks)}
                %both = {move.format("%right", 0x100 + distance, banks ^ 15)}
                br label %end
                end:
                %r = phi i32 [ %both, %work ], [ 0, %entry ]"""
            wanted = active * np.where(active[IDS ^ distance], x[IDS ^ distance], old)
            self.check(body, {"%r": wanted}, absent=b"row_shl:8")

    def test_pairs_of_floats_with_one_sign_changed_or_one_element_read(self):
        self.data = np.random.default_rng(0).integers(-99, 99, (LANES, 4)).astype("f4")
        a, b, c, d = self.data.T + np.float32(0)
        body = """%all = load <4 x float>, ptr addrspace(1) %mine
            %pair = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 0, i32 1>
            %c = extractelement <4 x float> %all, i32 2
            %d = extractelement <4 x float> %all, i32 3
            %minus = fneg float %d\n"""
        wanted = {}
        for at, (low, high, values) in enumerate([("%minus", "%c", (-d, c)), ("%c", "%minus", (c, -d))] * 2):
            body += f"""%one{at} = insertelement <2 x float> poison, float {low}, i32 0
                %two{at} = insertelement <2 x float> %one{at}, float {high}, i32 1
                %both{at} = {"fmul" if at < 2 else "fsub"} <2 x float> %pair, %two{at}
                %bits{at} = bitcast <2 x float> %both{at} to <2 x i32>\n"""
            for place in (0, 1) if at < 2 else (at % 2,):
                body += f"%r{at}.{place} = extractelement <2 x i32> %bits{at}, i32 {place}\n"
                operation = np.multiply if at < 2 else np.subtract
                wanted[f"%r{at}.{place}"] = operation((a, b)[place], values[place]).view("u4")
        self.check(body, wanted, absent=b"v_xor_b32")


if __name__ == "__main__":
    unittest.main()
