#!/usr/bin/python3
"""Writes more cases for check_scaling.py: shapes that tend to make a compiler quadratic, or to overflow its stack."""

from collections.abc import Callable
from random import Random

from irtext import GLOBAL, LOCAL, PRIVATE
from make_scaling_cases import GCN, Kernel, main


def loop_nest(rng: Random, n: int) -> str:
    """n loops inside one another, every second divergent. The innermost reads a value of each."""
    k = Kernel(rng)
    trips = []
    for i in range(n):
        before = k.block
        k.enter(f"head{i}")
        trips.append(k.phi([("0", before), (f"%trip{i}", f"latch{i}")]))
    value = "%seed"
    for trip in trips:
        value = k.mix(value, trip)
    k.store(value, "%dst", 256)
    for i in reversed(range(n)):
        k.enter(f"latch{i}")
        k.let(f"add i32 {trips[i]}, 1", f"%trip{i}")
        k.branch(k.let(f"icmp ult i32 %trip{i}, {'%lane' if i % 2 else '%n'}"), f"head{i}", f"done{i}")
        k.start(f"done{i}")
    return k.finish([value])


def long_chains(rng: Random, n: int) -> str:
    """Chains of n sums, pointers, selects and conditions, in which each link has only one use."""
    k = Kernel(rng)
    total, pointer, chosen, holds = "%seed", "%src", "%lane", "true"
    for i in range(n):
        total = k.let(f"add nuw i32 {total}, {'%lane' if i % 2 else i}")
        pointer = k.word(pointer, "%n" if i % 2 else i)
        chosen = k.let(f"select i1 {k.test('%seed')}, i32 {i}, i32 {chosen}")
        holds = k.let(f"{'and' if i % 3 else 'or'} i1 {holds}, {k.test('%lane')}")
    return k.finish([total, k.load(pointer, 0), chosen, k.let(f"zext i1 {holds} to i32")])


def block_chain(rng: Random, n: int) -> str:
    """n blocks in a row, each with only a phi of the last one's."""
    k = Kernel(rng)
    value = "%seed"
    for i in range(n):
        before = k.block
        k.enter(f"link{i}")
        value = k.phi([(value, before)])
    return k.finish([value])


def many_phis(rng: Random, n: int) -> str:
    """A divergent loop that rotates n values."""
    k = Kernel(rng)
    k.enter("loop")
    values = [k.phi([(str(i), "entry"), (f"%carried{i + 1}", "loop")], f"%carried{i}") for i in range(n)]
    k.branch(k.test(k.mix(values[0], "%seed", f"%carried{n}")), "loop", "done")
    k.start("done")
    return k.finish(values)


def uniform_switch(rng: Random, n: int) -> str:
    """An interpreter: a uniform switch with n arms in a loop, each of which changes one of four values."""
    k = Kernel(rng)
    k.enter("loop")
    live = [k.phi([("%seed", "entry"), (f"%next{j}", "join")]) for j in range(4)]
    counter = k.phi([("0", "entry"), ("%counter", "join")])
    cases = "".join(f"    i32 {3 * i}, label %arm{i}\n" for i in range(n))
    k.do(f"switch i32 {counter}, label %join [\n{cases}  ]")
    incoming = [[(value, "loop")] for value in live]
    for i in range(n):
        k.start(f"arm{i}")
        for j, value in enumerate(live):
            incoming[j].append((k.mix(value, live[j - 1]) if j == i % 4 else value, k.block))
        k.jump("join")
    k.start("join")
    live = [k.phi(sources, f"%next{j}") for j, sources in enumerate(incoming)]
    k.let(f"add i32 {counter}, 1", "%counter")
    k.branch(k.let("icmp ult i32 %counter, %n"), "loop", "done")
    k.start("done")
    return k.finish(live)


def early_exits(rng: Random, n: int) -> str:
    """n divergent tests in a row, each of which may go to the one last block."""
    k = Kernel(rng)
    value, incoming = "%seed", []
    for i in range(n):
        value = k.mix(value, k.load("%src", 256 * i))
        incoming.append((value, k.block))
        k.branch(k.test(value), "done", f"next{i}")
        k.start(f"next{i}")
    incoming.append(("0", k.block))
    k.enter("done")
    return k.finish([k.phi(incoming)])


def many_returns(rng: Random, n: int) -> str:
    """A loop with n divergent exits, each to a return of its own."""
    k = Kernel(rng)
    k.enter("loop")
    value = k.phi([("%seed", "entry"), (f"%value{n - 1}", f"next{n - 1}")])
    for i in range(n):
        value = k.mix(value, "%lane", f"%value{i}")
        k.branch(k.test(value), f"exit{i}", f"next{i}")
        k.start(f"exit{i}")
        k.store(value, "%dst", 256 * i)
        k.do("ret void")
        k.start(f"next{i}")
    k.branch(k.test(value), "loop", "done")
    k.start("done")
    return k.finish([value])


def many_back_edges(rng: Random, n: int) -> str:
    """A loop with n `continue`s, each taken with a load in flight."""
    k = Kernel(rng)
    k.enter("loop")
    value = k.phi([("%seed", "entry")] + [(f"%value{i}", f"step{i}") for i in range(n)])
    k.jump("step0")
    for i in range(n):
        k.start(f"step{i}")
        holds = k.test(value if i % 2 else "%n")
        value = k.let(f"load i32, {GLOBAL} {k.word('%src', value)}, align 4", f"%value{i}")
        k.branch(holds, "loop", f"step{i + 1}")
    k.start(f"step{n}")
    return k.finish([value])


def short_branches(rng: Random, n: int) -> str:
    """n ifs inside one another and n in a row, all short enough to become selects."""
    k = Kernel(rng)
    value, outer = "%seed", []
    for i in range(2 * n):
        outer.append((value, k.block, i))
        k.branch(k.test("%n" if i % 3 else value), f"in{i}", f"out{i}")
        k.start(f"in{i}")
        value = k.let(f"xor i32 {value}, %lane")
        while outer and i >= n - 1:
            *skipped, level = outer.pop()
            inner = (value, k.block)
            k.enter(f"out{level}")
            value = k.phi([(str(skipped[0]), str(skipped[1])), inner])
    return k.finish([value])


def live_scalars(rng: Random, n: int) -> str:
    """n uniform values and n lane masks that stay live across n diamonds."""
    k = Kernel(rng)
    scalars = [k.load("%in", 64 * i) for i in range(n)]
    masks = [k.test("%seed") for _ in range(n)]
    value = "%seed"
    for i in range(n):
        value = k.diamond(value, k.let(f"select i1 {masks[i]}, i32 {scalars[i]}, i32 {value}"), i)
    return k.finish(
        [value] + [k.let(f"select i1 {m}, i32 {s}, i32 %lane") for m, s in zip(masks, scalars, strict=False)]
    )


def live_across_loops(rng: Random, n: int) -> str:
    """n values that stay live across n loops."""
    k = Kernel(rng)
    live = [k.load("%src", 256 * i) for i in range(1, n + 1)]
    value = "%seed"
    for i in range(n):
        before = k.block
        k.enter(f"loop{i}")
        value = k.mix(k.phi([(value, before), (f"%value{i}", k.block)]), rng.choice(live), f"%value{i}")
        k.branch(k.test(value), k.block, f"done{i}")
        k.start(f"done{i}")
    return k.finish([value, *live])


def many_invariants(rng: Random, n: int) -> str:
    """A loop with n values that could be hoisted, and a last arm into which n could sink."""
    k = Kernel(rng)
    sinkable = [k.let(f"mul i32 %seed, {2 * i + 3}") for i in range(n)]
    k.enter("loop")
    value = k.phi([("%seed", "entry"), (f"%value{n - 1}", "loop")])
    for i in range(n):
        value = k.mix(value, k.let(f"mul i32 %lane, {2 * i + 1001}"), f"%value{i}")
    k.branch(k.test(value), "loop", "done")
    k.start("done")
    k.branch(k.test(value), "rare", "end")
    k.start("end")
    k.do("ret void")
    k.start("rare")
    return k.finish(sinkable)


def many_accesses(rng: Random, n: int) -> str:
    """One block that copies n neighbouring words, in a random order, through LDS and back."""
    k = Kernel(rng)
    order = rng.sample(range(n), n)
    row = k.let(f"getelementptr i32, {LOCAL} @tile, i32 %lane")
    for i in order:
        k.do(f"store i32 {k.load('%src', i)}, {LOCAL} {k.let(f'getelementptr i32, {LOCAL} {row}, i32 {i % 4096}')}")
    for i in order:
        k.store(k.let(f"load i32, {LOCAL} {k.let(f'getelementptr i32, {LOCAL} {row}, i32 {i % 4095}')}"), "%dst", i)
    return "@tile = addrspace(3) global [8192 x i32] poison\n" + k.finish(["%seed"])


def many_atomics(rng: Random, n: int) -> str:
    """n atomics, half of which need a retry loop, with a barrier after every fourth."""
    k = Kernel(rng)
    value = "%seed"
    for i in range(n):
        address = k.word("%out" if i % 4 else "%dst", i)
        value = k.let(
            f'atomicrmw {"add" if i % 2 else "nand"} {GLOBAL} {address}, i32 {value} syncscope("agent") acq_rel'
        )
        if i % 4 == 0:
            k.do("call void @llvm.amdgcn.s.barrier()")
    return k.finish([value])


def many_variables(rng: Random, n: int) -> str:
    """Unoptimised code: n private variables and one array, written under n divergent ifs."""
    k = Kernel(rng)
    array = k.let("alloca [8 x i32], addrspace(5)")
    variables = [k.let("alloca i32, addrspace(5)") for _ in range(n)]
    k.do(f"store i32 %seed, {PRIVATE} {variables[-1]}")
    for i, variable in enumerate(variables):
        value = k.let(f"load i32, {PRIVATE} {variables[i - 1]}")
        k.do(f"store i32 {value}, {PRIVATE} {variable}")
        k.branch(k.test(value), f"in{i}", f"out{i}")
        k.start(f"in{i}")
        element = k.let(f"getelementptr i32, {PRIVATE} {array}, i32 {i % 8 if i % 5 else '%n'}")
        k.do(f"store i32 {k.mix(value, k.let(f'load i32, {PRIVATE} {element}'))}, {PRIVATE} {variable}")
        k.do(f"store i32 {value}, {PRIVATE} {element}")
        k.enter(f"out{i}")
    return k.finish([k.let(f"load i32, {PRIVATE} {variable}") for variable in variables])


def many_expansions(rng: Random, n: int) -> str:
    """One block with n 64-bit divisions and n reads of a vector at a divergent index."""
    k = Kernel(rng)
    vector = k.let(f"load <32 x i32>, {GLOBAL} %src")
    wide, value = k.let(f"load i64, {GLOBAL} %src"), "%seed"
    for _ in range(n):
        quotient = k.let(f"sdiv i64 {wide}, {k.let(f'sext i32 {value} to i64')}")
        value = k.let(f"extractelement <32 x i32> {vector}, i32 {k.let(f'trunc i64 {quotient} to i32')}")
    return k.finish([value])


def many_calls(rng: Random, n: int) -> str:
    """A chain of n functions, each with a variable in LDS, and a kernel that keeps the result of a call to each."""
    text = ["define internal i32 @f0(i32 %x) #0 {\n  ret i32 %x\n}\n"]
    for i in range(1, n + 1):
        text.append(
            f"@flag{i} = internal addrspace(3) global i8 poison\n"
            f"define internal i32 @f{i}(i32 %x) #0 {{\n  %y = call i32 @f{i - 1}(i32 %x)\n"
            f"  store i8 1, {LOCAL} @flag{i}\n  %z = add i32 %y, %x\n  ret i32 %z\n}}\n"
        )
    k = Kernel(rng)
    return "".join(text) + k.finish([k.let(f"call i32 @f{i}(i32 %seed)") for i in range(n + 1)])


def many_globals(rng: Random, n: int) -> str:
    """n variables, a table of their addresses and one of 16 n numbers, and a kernel that reads each variable."""
    k = Kernel(rng)
    text = [f"@g{i} = addrspace(1) global i32 {i}\n" for i in range(n)]
    addresses = ", ".join(f"{GLOBAL} @g{i}" for i in range(n))
    numbers = ", ".join(f"i32 {rng.getrandbits(31)}" for _ in range(16 * n))
    text.append(f"@addresses = addrspace(1) global [{n} x {GLOBAL}] [{addresses}]\n")
    text.append(f"@numbers = addrspace(4) constant [{16 * n} x i32] [{numbers}]\n")
    return "".join(text) + k.finish([k.load(f"@g{i}", 0) for i in range(n)])


def many_arguments(rng: Random, n: int) -> str:
    """A kernel with n arguments, which it passes on to a function."""
    parameters = ", ".join(f"i32 %a{i}" for i in range(n))
    callee = Kernel(rng)
    value = "%seed"
    for i in range(n):
        value = callee.mix(value, f"%a{i}")
    callee.do(f"ret i32 {value}")
    k = Kernel(rng)
    k.store(k.let(f"call i32 @callee({GLOBAL} %out, {GLOBAL} %in, {parameters})"), "%dst", 0)
    k.do("ret void")
    signature = f"{GLOBAL} %out, {GLOBAL} %in, {parameters}"
    return callee.kernel("callee", signature).replace("amdgpu_kernel void", "i32") + k.kernel("scale", signature)


# With a size that takes some milliseconds.
STRESS_SHAPES: list[tuple[Callable[[Random, int], str], int]] = [
    (loop_nest, 200),
    (long_chains, 600),
    (block_chain, 3000),
    (many_phis, 600),
    (uniform_switch, 400),
    (early_exits, 400),
    (many_returns, 300),
    (many_back_edges, 400),
    (short_branches, 400),
    (live_scalars, 150),
    (live_across_loops, 200),
    (many_invariants, 400),
    (many_accesses, 500),
    (many_atomics, 300),
    (many_variables, 200),
    (many_expansions, 40),
    (many_calls, 300),
    (many_globals, 600),
    (many_arguments, 600),
]

if __name__ == "__main__":
    main([(shape, size, GCN) for shape, size in STRESS_SHAPES], __doc__)
