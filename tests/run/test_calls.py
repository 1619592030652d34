"""Calls by LLVM's convention, the stack, and inline assembly."""

import unittest

import numpy as np

from run.lane_kernels import GFX803, GFX942, Kernel, KernelTest

CALLEES = """
@shared = internal addrspace(3) global [128 x i32] poison
@table = internal addrspace(4) constant [3 x ptr] [ptr @triple, ptr @negate, ptr @with_id]

define internal i32 @triple(i32 %a) noinline {
  %r = mul i32 %a, 3
  ret i32 %r
}
define internal i32 @negate(i32 %a) noinline {
  %r = sub i32 0, %a
  ret i32 %r
}
define internal i32 @with_id(i32 %a) noinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %idy = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %implicit, i32 12
  %size16 = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size16 to i32
  %b = add i32 %a, %id
  %c = add i32 %b, %idy
  %d = add i32 %c, %group
  %r = add i32 %d, %size
  ret i32 %r
}
define internal i32 @through(i32 %a) noinline {
  %b = call i32 @triple(i32 %a)
  %c = call i32 @with_id(i32 %b)
  %r = xor i32 %c, %a
  ret i32 %r
}
define internal i32 @fibonacci(i32 %a) noinline {
  %small = icmp ult i32 %a, 2
  br i1 %small, label %leaf, label %deeper
leaf:
  ret i32 %a
deeper:
  %a1 = sub i32 %a, 1
  %a2 = sub i32 %a, 2
  %f1 = call i32 @fibonacci(i32 %a1)
  %f2 = call i32 @fibonacci(i32 %a2)
  %r = add i32 %f1, %f2
  ret i32 %r
}
define internal {i64, i32} @mixed(i32 %a, i64 %b, i32 inreg %c, i1 %d, i16 signext %e) noinline {
  %wide = zext i32 %a to i64
  %sum = add i64 %b, %wide
  %ee = sext i16 %e to i32
  %pick = select i1 %d, i32 %c, i32 %ee
  %p = insertvalue {i64, i32} poison, i64 %sum, 0
  %q = insertvalue {i64, i32} %p, i32 %pick, 1
  ret {i64, i32} %q
}
define internal i32 @on_stack([30 x i32] %first, i64 %split, [4 x i32] %last) noinline {
  %a = extractvalue [30 x i32] %first, 29
  %b = extractvalue [4 x i32] %last, 3
  %shifted = lshr i64 %split, 16
  %c = trunc i64 %shifted to i32
  %t = call i32 @triple(i32 %a)
  %d = sub i32 %t, %b
  %r = xor i32 %d, %c
  ret i32 %r
}
define internal i32 @spoil_copy(ptr addrspace(5) byval([7 x i32]) align 4 %object, i32 %at) noinline {
  %p = getelementptr i32, ptr addrspace(5) %object, i32 %at
  %r = load volatile i32, ptr addrspace(5) %p
  store volatile i32 0, ptr addrspace(5) %p
  ret i32 %r
}
define internal [40 x i32] @large_result(i32 %a) noinline {
  %r = insertvalue [40 x i32] zeroinitializer, i32 %a, 39
  ret [40 x i32] %r
}
define internal i32 @neighbour(i32 %id) noinline {
  %other = xor i32 %id, 33
  %p = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %r = load i32, ptr addrspace(3) %p
  ret i32 %r
}
define internal i32 @grows(i32 %count, i32 %a) noinline {
  %words = alloca i32, i32 %count, align 32, addrspace(5)
  %last = sub i32 %count, 1
  %p = getelementptr i32, ptr addrspace(5) %words, i32 %last
  store volatile i32 %a, ptr addrspace(5) %p
  %f = call i32 @fibonacci(i32 4)
  %back = load volatile i32, ptr addrspace(5) %p
  %r = add i32 %back, %f
  ret i32 %r
}
"""


def calls(w):
    def with_id(a):
        return a + w.id + np.uint32(w.count)

    yield Kernel("direct", "%t = call i32 @triple(i32 %x)\n%r = add i32 %t, %y", 3 * w.x + w.y)
    yield Kernel("inputs", "%r = call i32 @through(i32 %x)", with_id(3 * w.x) ^ w.x)
    for name, chooser, choice in [("uniform", "%n", w.n % 3), ("divergent", "%y", w.y % 3)]:
        yield Kernel(
            name,
            f"""%which = urem i32 {chooser}, 3
              %slot = getelementptr ptr, ptr addrspace(4) @table, i32 %which
              %callee = load ptr, ptr addrspace(4) %slot
              %t = call i32 %callee(i32 %x)
              %r = xor i32 %t, %y""",
            np.choose(np.broadcast_to(choice, w.count), [3 * w.x, -w.x, with_id(w.x)]) ^ w.y,
        )
    yield Kernel(
        "recursive",
        "%a = and i32 %x, 7\n%r = call i32 @fibonacci(i32 %a)",
        np.array([0, 1, 1, 2, 3, 5, 8, 13])[w.x & 7],
    )
    yield Kernel(
        "kinds",
        """%odd = trunc i32 %x to i1
          %short = trunc i32 %y to i16
          %both = call {i64, i32} @mixed(i32 %x, i64 u0x5c0000000, i32 inreg %n, i1 %odd, i16 signext %short)
          %sum = extractvalue {i64, i32} %both, 0
          %pick = extractvalue {i64, i32} %both, 1
          %wide = zext i32 %pick to i64
          %r = xor i64 %sum, %wide""",
        (w.x.astype(np.uint64) + np.uint64(0x5C0000000))
        ^ np.where(w.x % 2, w.n, w.y.astype(np.int16)).astype(np.uint32),
        "i64",
        # There llc's caller puts an `inreg` argument over the scratch descriptor, and its callee looks in s16.
        llc_is_right=w != GFX803,
    )
    yield Kernel(
        "stack_arguments",
        """%first = insertvalue [30 x i32] zeroinitializer, i32 %x, 29
          %last = insertvalue [4 x i32] zeroinitializer, i32 %y, 3
          %wide = zext i32 %id to i64
          %split = shl i64 %wide, 29
          %r = call i32 @on_stack([30 x i32] %first, i64 %split, [4 x i32] %last)""",
        (3 * w.x - w.y) ^ (w.id << 13),
    )
    yield Kernel(
        "by_value",
        """%object = alloca [7 x i32], addrspace(5)
          %at = urem i32 %y, 7
          %p = getelementptr i32, ptr addrspace(5) %object, i32 %at
          store i32 %x, ptr addrspace(5) %p
          %a = call i32 @spoil_copy(ptr addrspace(5) byval([7 x i32]) align 4 %object, i32 %at)
          %b = call i32 @spoil_copy(ptr addrspace(5) byval([7 x i32]) align 4 %object, i32 %at)
          %r = add i32 %a, %b""",
        2 * w.x,
    )
    yield Kernel(
        "in_memory", "%all = call [40 x i32] @large_result(i32 %x)\n%r = extractvalue [40 x i32] %all, 39", w.x
    )
    yield Kernel(
        "callee_lds",
        """%p = getelementptr i32, ptr addrspace(3) @shared, i32 %id
          store i32 %x, ptr addrspace(3) %p
          fence syncscope("workgroup") release
          call void @llvm.amdgcn.s.barrier()
          fence syncscope("workgroup") acquire
          %r = call i32 @neighbour(i32 %id)""",
        w.x[w.id ^ 33],
    )
    # llc scales a run-time allocation by the wave's size even where the stack pointer counts a lane's bytes.
    yield Kernel(
        "dynamic_stack",
        "%some = and i32 %y, 15\n%count = add i32 %some, 1\n%r = call i32 @grows(i32 %count, i32 %x)",
        w.x + 3,
        llc_is_right=False,
    )


def assembly(w):
    yield Kernel("vector", '%r = call i32 asm "v_xor_b32 $0, $1, $2", "=v,v,v"(i32 %x, i32 %y)', w.x ^ w.y)
    yield Kernel(
        "banks", '%r = call i32 asm "v_xor_b32 $0, $1, $2", "=v,s,v"(i32 77777, i32 %n)', np.full(w.count, 77777 ^ w.n)
    )
    yield Kernel(
        "scalar",
        '%s = call i32 asm "s_lshl_b32 $0, $1, $2", "=s,s,i,~{scc}"(i32 %n, i32 4)\n%r = add i32 %s, %x',
        w.x + 16 * w.n,
    )
    yield Kernel(
        "tied",
        '%t = call i32 asm "v_or_b32 $0, $0, $2", "=v,0,v"(i32 %x, i32 %y)\n%r = sub i32 %t, %x',
        (w.x | w.y) - w.x,
    )
    yield Kernel(
        "early_clobber",
        '%r = call i32 asm "v_not_b32 $0, $1\\0Av_and_b32 $0, $0, $2", "=&v,v,v"(i32 %x, i32 %y)',
        ~w.x & w.y,
    )
    yield Kernel(
        "named",
        '%t = call i32 asm "v_mov_b32 v1, 0\\0Av_not_b32 v9, v7", "={v9},{v7},~{v1}"(i32 %x)\n%r = add i32 %t, %y',
        ~w.x + w.y,
    )
    yield Kernel(
        "pair",
        '%wide = zext i32 %x to i64\n%r = call i64 asm "v_lshlrev_b64 $0, 9, $1", "=v,v"(i64 %wide)',
        w.x.astype(np.uint64) << np.uint64(9),
        "i64",
    )
    yield Kernel("empty", '%r = call i32 asm sideeffect "", "=v,0,~{memory}"(i32 %x)', w.x)
    if w == GFX942:
        yield Kernel(
            "accumulator",
            '%t = call i32 asm "v_accvgpr_mov_b32 $0, $1", "=a,a"(i32 %x)\n%r = add i32 %t, %y',
            w.x + w.y,
        )


class CallTest(KernelTest):
    def test_calls(self):
        self.check(calls, globals_text=CALLEES)

    def test_inline_assembly(self):
        self.check(assembly)


if __name__ == "__main__":
    unittest.main()
