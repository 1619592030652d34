"""Lane reads and writes, ballots, DPP, permutes, reductions and whole-wave mode."""

import unittest

import numpy as np

from run.lane_kernels import GFX11, GFX12, Kernel, KernelTest


def in_odd_branch(body, value="%v"):
    """Runs `body` where x is odd. The other work-items get y."""
    return f"""
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %join
then:
{body}
  br label %join
join:
  %r = phi i32 [{value}, %then], [%y, %entry]"""


def lane_accesses(w):
    yield Kernel("first", "%r = call i32 @llvm.amdgcn.readfirstlane(i32 %x)", w.from_lanes(w.x, 0))
    yield Kernel("read_constant", "%r = call i32 @llvm.amdgcn.readlane(i32 %x, i32 31)", w.from_lanes(w.x, 31))
    yield Kernel("read_uniform", "%r = call i32 @llvm.amdgcn.readlane(i32 %x, i32 %n)", w.from_lanes(w.x, w.n))
    yield Kernel("read_scalar", "%r = call i32 @llvm.amdgcn.readlane(i32 %n, i32 3)", np.full(w.count, w.n))
    yield Kernel(
        "write",
        "%v = mul i32 %n, 77\n%r = call i32 @llvm.amdgcn.writelane(i32 %v, i32 %n, i32 %x)",
        np.where(w.lane == w.n, 77 * w.n, w.x),
    )
    yield Kernel(
        "write_literal",
        "%r = call i32 @llvm.amdgcn.writelane(i32 123456, i32 %n, i32 %x)",
        np.where(w.lane == w.n, 123456, w.x),
    )
    first_odd = w.per_wave(lambda x: x[x % 2 == 1][0], w.x)
    yield Kernel(
        "first_active",
        in_odd_branch("%v = call i32 @llvm.amdgcn.readfirstlane(i32 %x)"),
        np.where(w.x % 2, first_odd, w.y),
    )
    yield Kernel(
        "lane_number",
        "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 %x)\n%r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)",
        w.x + w.lane,
    )


def ballots(w):
    mask = f"i{w.size}"

    def count(condition):
        return f"""%b = call {mask} @llvm.amdgcn.ballot.{mask}(i1 {condition})
          %p = call {mask} @llvm.ctpop({mask} %b)
          %v = {"trunc i64 %p to i32" if w.size == 64 else "add i32 %p, 0"}"""

    odd = w.x % 2 == 1
    less = w.x < w.y
    for name, setup, condition, holds in [
        ("all", "", "true", True),
        ("compare", "%c = icmp ult i32 %x, %y", "%c", less),
        ("logic", "%a = icmp ult i32 %x, %y\n%d = icmp sgt i32 %y, 0\n%c = xor i1 %a, %d", "%c", less ^ (w.y < 2**31)),
        ("uniform", "%c = icmp eq i32 %n, 5", "%c", True),
    ]:
        # The condition is made outside the branch, so its mask has bits for lanes that do not vote.
        yield Kernel(name, setup + in_odd_branch(count(condition)), np.where(odd, w.per_wave(np.sum, odd & holds), w.y))
    yield Kernel(
        "same_compare_twice",
        f"%c = icmp ult i32 %x, %y\n%all = call {mask} @llvm.amdgcn.ballot.{mask}(i1 %c)\n"
        + in_odd_branch(
            f"""%some = call {mask} @llvm.amdgcn.ballot.{mask}(i1 %c)
            %same = icmp eq {mask} %all, %some
            %v = zext i1 %same to i32"""
        ),
        np.where(odd, 0, w.y),
    )
    yield Kernel(
        "inverse",
        f"%c = call i1 @llvm.amdgcn.inverse.ballot.{mask}({mask} 4080)\n%r = select i1 %c, i32 %x, i32 %y",
        np.where((w.lane >= 4) & (w.lane < 12), w.x, w.y),
    )


def dpp(old, source, control, rows=15, banks=15, zeroes=False):
    operands = f"i32 {old}, i32 {source}, i32 {control}, i32 {rows}, i32 {banks}, i1 {int(zeroes)}"
    return f"call i32 @llvm.amdgcn.update.dpp({operands})"


def dpp_moves(w):
    shift_right_2, mirror = 0x112, 0x140
    shifted, has_source = w.from_lanes(w.x, w.lane - 2), w.lane % 16 >= 2
    in_masks = (w.lane // 16 % 2 == 1) & (w.lane // 4 % 4 != 2)
    yield Kernel("quad", f"%r = {dpp('poison', '%x', 0xB1)}", w.from_lanes(w.x, w.lane ^ 1))
    yield Kernel("keeps_old", f"%r = {dpp('%y', '%x', shift_right_2)}", np.where(has_source, shifted, w.y))
    yield Kernel("zeroes", f"%r = {dpp('%y', '%x', shift_right_2, zeroes=True)}", np.where(has_source, shifted, 0))
    yield Kernel(
        "masks",
        f"%m = {dpp('%y', '%x', mirror, 10, 11)}\n%r = xor i32 %m, %y",
        np.where(in_masks, w.from_lanes(w.x, w.lane ^ 15), w.y) ^ w.y,
    )
    signed = np.int32
    for name, operation, function in [
        ("add", "add i32 %m, %y", np.add),
        ("sub", "sub i32 %m, %y", np.subtract),
        ("sub_from", "sub i32 %y, %m", lambda m, y: y - m),
        ("and", "and i32 %y, %m", np.bitwise_and),
        ("umin", "call i32 @llvm.umin(i32 %m, i32 %y)", np.minimum),
        ("smax", "call i32 @llvm.smax(i32 %y, i32 %m)", lambda m, y: np.maximum(m.view(signed), y.view(signed))),
        ("shl", "shl i32 %m, 3", lambda m, y: m << 3),
    ]:
        for old in (0, 2**32 - 1, 2**31):
            for rows, banks, written in [(15, 15, has_source), (10, 11, has_source & in_masks)]:
                yield Kernel(
                    f"{name}_{old}_{rows}",
                    f"%m = {dpp(old, '%x', shift_right_2, rows, banks)}\n%r = {operation}",
                    function(np.where(written, shifted, np.uint32(old)), w.y),
                )
    for name, function in [("umax", np.maximum), ("usub.sat", lambda m, y: np.where(m > y, m - y, 0))]:
        yield Kernel(
            f"{name[:4]}_with_old",
            f"%m = {dpp('%y', '%x', shift_right_2, 10, 11)}\n%r = call i32 @llvm.{name}(i32 %m, i32 %y)",
            function(np.where(has_source & in_masks, shifted, w.y), w.y),
        )
    neighbour_is_on = w.from_lanes(w.x, w.lane ^ 1) % 2 == 1
    yield Kernel(
        "inactive_source",
        in_odd_branch(f"%m = {dpp(0, '%y', 0xB1)}\n%v = add i32 %m, %x"),
        np.where(w.x % 2, w.x + np.where(neighbour_is_on, w.from_lanes(w.y, w.lane ^ 1), 0), w.y),
    )


def permutes(w):
    # From gfx11 on, the two halves of a wave of 64 permute apart.
    half = w.lane & 32 if w.generation == 11 else 0
    reach = 31 if w.generation == 11 else w.size - 1
    yield Kernel(
        "gather",
        "%a = shl i32 %y, 2\n%b = add i32 %a, 12\n%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %b, i32 %x)",
        w.from_lanes(w.x, half | (w.y + 3) & reach),
    )
    yield Kernel(
        "scatter",
        "%to = xor i32 %lane, 5\n%a = shl i32 %to, 2\n%r = call i32 @llvm.amdgcn.ds.permute(i32 %a, i32 %x)",
        w.from_lanes(w.x, w.lane ^ 5),
    )
    yield Kernel("swizzle", "%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 16415)", w.from_lanes(w.x, w.lane ^ 16))


def row_permutes(w):
    reversed_row = "i32 u0x89abcdef, i32 u0x01234567, i1 0, i1 0"
    for name, flip in [("permlane16", 15), ("permlanex16", 31)]:
        yield Kernel(
            name, f"%r = call i32 @llvm.amdgcn.{name}(i32 %y, i32 %x, {reversed_row})", w.from_lanes(w.x, w.lane ^ flip)
        )
        if w in GFX12:
            yield Kernel(
                f"{name}_var",
                f"%s = and i32 %y, 15\n%r = call i32 @llvm.amdgcn.{name}.var(i32 0, i32 %x, i32 %s, i1 0, i1 0)",
                w.from_lanes(w.x, (w.lane ^ flip) & 48 | w.y & 15),
            )
    yield Kernel("halves", "%r = call i32 @llvm.amdgcn.permlane64(i32 %x)", w.from_lanes(w.x, w.lane ^ 32))
    yield Kernel("eights", "%r = call i32 @llvm.amdgcn.mov.dpp8(i32 %x, i32 342391)", w.from_lanes(w.x, w.lane ^ 7))


def reductions(w):
    odd = w.x % 2 == 1
    for name, function, kind in [
        ("add", np.add, np.uint32),
        ("xor", np.bitwise_xor, np.uint32),
        ("or", np.bitwise_or, np.uint32),
        ("umin", np.minimum, np.uint32),
        ("max", np.maximum, np.int32),
    ]:
        for source, values in [("y", w.y), ("n", np.full(w.count, w.n, np.uint32))]:
            typed = values.view(kind)
            totals = w.per_wave(lambda at, f=function, x=typed: f.reduce(x[at[odd[at]]], dtype=x.dtype), w.id)
            yield Kernel(
                f"{name}_{source}",
                in_odd_branch(f"%v = call i32 @llvm.amdgcn.wave.reduce.{name}(i32 %{source}, i32 1)"),
                np.where(odd, totals.view(np.uint32), w.y),
            )


def whole_wave(w):
    odd = w.x % 2 == 1
    scan = "%s0 = call i32 @llvm.amdgcn.set.inactive(i32 %y, i32 0)\n"
    for step in range(4):
        scan += f"%m{step} = {dpp(0, f'%s{step}', 0x110 + 2**step)}\n%s{step + 1} = add i32 %s{step}, %m{step}\n"
    sums = np.where(odd, w.y, 0).reshape(-1, 16).cumsum(axis=1, dtype=np.uint32).reshape(-1)
    yield Kernel(
        "scan", in_odd_branch(scan + "%v = call i32 @llvm.amdgcn.strict.wwm(i32 %s4)"), np.where(odd, sums, w.y)
    )
    yield Kernel(
        "inactive_literal",
        in_odd_branch(
            f"""%s = call i32 @llvm.amdgcn.set.inactive(i32 %y, i32 99999)
            %m = {dpp("poison", "%s", 0xB1)}
            %v = call i32 @llvm.amdgcn.strict.wwm(i32 %m)"""
        ),
        np.where(odd, w.from_lanes(np.where(odd, w.y, 99999), w.lane ^ 1), w.y),
    )
    rotated = np.where(odd, w.y, np.uint32(1))
    for _ in range(w.n):
        rotated = rotated * np.uint32(3) + w.from_lanes(rotated, w.lane ^ 1)
    yield Kernel(
        "in_a_loop",
        f"""%odd = trunc i32 %x to i1
          br i1 %odd, label %then, label %join
        then:
          %start = call i32 @llvm.amdgcn.set.inactive(i32 %y, i32 1)
          br label %loop
        loop:
          %i = phi i32 [0, %then], [%next, %loop]
          %s = phi i32 [%start, %then], [%sum, %loop]
          %m = {dpp("poison", "%s", 0xB1)}
          %t = mul i32 %s, 3
          %sum = add i32 %t, %m
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %done
        done:
          %both = add i32 %sum, %start
          %v = call i32 @llvm.amdgcn.strict.wwm(i32 %both)
          br label %join
        join:
          %r = phi i32 [%v, %done], [%y, %entry]""",
        np.where(odd, rotated + w.y, w.y),
    )


class CrossLaneTest(KernelTest):
    def test_lane_reads_and_writes(self):
        self.check(lane_accesses)

    def test_ballots_count_only_active_lanes(self):
        self.check(ballots)

    def test_dpp_moves_alone_and_folded(self):
        self.check(dpp_moves)

    def test_permutes_through_lds_hardware(self):
        self.check(permutes)

    def test_row_permutes(self):
        self.check(row_permutes, GFX11 + GFX12)

    def test_wave_reductions(self):
        self.check(reductions)

    def test_whole_wave_mode_leaves_other_lanes_alone(self):
        self.check(whole_wave)


if __name__ == "__main__":
    unittest.main()
