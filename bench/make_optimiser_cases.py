#!/usr/bin/python3
"""Writes compile-only cases SHAPE-1x and SHAPE-10x as a front end would leave them, for `--optimize`."""

import sys
from random import Random

sys.dont_write_bytecode = True
from irtext import GLOBAL, PRIVATE, Builder  # noqa: E402
from make_scaling_cases import GCN, Kernel, Shape, main  # noqa: E402


class Unoptimised(Kernel):
    """A body that keeps its variables in private memory."""

    def variable(self, value: str | int, words: int = 1) -> str:
        name = self.fresh("%v")
        self.lines.insert(1, f"  {name} = alloca [{words} x i32], align 4, addrspace(5)")
        self.write(value, name)
        return name

    def read(self, place: str) -> str:
        return self.let(f"load i32, {PRIVATE} {place}, align 4")

    def write(self, value: str | int, place: str) -> None:
        self.do(f"store i32 {value}, {PRIVATE} {place}, align 4")

    def open_loop(self, bound: str | int) -> tuple[str, str]:
        """`for (int i = 0; i < bound; ++i) {`. Returns what `close_loop` needs."""
        counter, label = self.variable(0), self.fresh("for")
        self.enter(label)
        self.branch(self.let(f"icmp slt i32 {self.read(counter)}, {bound}"), f"{label}.body", f"{label}.end")
        self.start(f"{label}.body")
        return counter, label

    def close_loop(self, counter: str, label: str, hint: str = "") -> None:
        self.write(self.let(f"add nsw i32 {self.read(counter)}, 1"), counter)
        self.do(f"br label %{label}{hint}")
        self.start(f"{label}.end")


class Callee(Unoptimised):
    """A function of %seed and of a pointer %dst."""

    def __init__(self, rng: Random) -> None:
        Builder.__init__(self)
        self.rng = rng

    def give(self, value: str, name: str, attributes: str = "") -> str:
        self.do(f"ret i32 {value}")
        head = f"define internal i32 @{name}(i32 %seed, {GLOBAL} %dst) {attributes}"
        return "\n".join([head + " {", *self.lines, "}\n"])


def call(body: Builder, name: str, value: str) -> str:
    return body.let(f"call i32 @{name}(i32 {value}, {GLOBAL} %dst)")


def calling(rng: Random, functions: list[str], names: list[str]) -> str:
    k = Kernel(rng)
    value = "%seed"
    for name in names:
        value = call(k, name, value)
    return "".join(functions) + k.finish([value])


def chain_of(rng: Random, n: int) -> list[str]:
    functions = []
    for i in range(n):
        f = Callee(rng)
        value = f.mix(f.read(f.variable("%seed")), str(i))
        value = f.diamond(value, "%seed", i) if i % 8 == 0 else value
        functions.append(f.give(call(f, f"f{i - 1}", value) if i else value, f"f{i}"))
    return functions


def call_chain(rng: Random, n: int) -> str:
    """n functions, each called by the next alone."""
    return calling(rng, chain_of(rng, n), [f"f{n - 1}"])


def shared_call_chain(rng: Random, n: int) -> str:
    """The same, but the kernel calls each of them too. Inlining all would be quadratic."""
    return calling(rng, chain_of(rng, n), [f"f{i}" for i in range(n)])


def doubling(rng: Random, n: int, attributes: str) -> str:
    functions = []
    for i in range(n):
        f = Callee(rng)
        value = f.mix(f.read(f.variable("%seed")), str(i))
        value = f.mix(call(f, f"f{i - 1}", value), call(f, f"f{i - 1}", "%seed")) if i else value
        functions.append(f.give(value, f"f{i}", attributes))
    return calling(rng, functions, [f"f{n - 1}"])


def call_tree(rng: Random, n: int) -> str:
    """n functions, each of which calls the one before twice. Inlining all would be exponential."""
    return doubling(rng, n, "")


def forced_call_tree(rng: Random, n: int) -> str:
    """The same with `alwaysinline`."""
    return doubling(rng, n, "alwaysinline")


def many_call_sites(rng: Random, n: int) -> str:
    """n calls of one function with a branch."""
    f = Callee(rng)
    return calling(rng, [f.give(f.diamond(f.read(f.variable("%seed")), "7", 1), "f")], ["f"] * n)


def with_pragma(text: str) -> str:
    return text + '!10 = distinct !{!10, !11}\n!11 = !{!"llvm.loop.unroll.enable"}\n'


def nested_unrolling(rng: Random, n: int) -> str:
    """n loops of two trips inside one another, each with `#pragma unroll`. Unrolling all would be exponential."""
    k = Unoptimised(rng)
    total = k.variable("%seed")
    loops = [k.open_loop(2) for _ in range(n)]
    for counter, label in reversed(loops):
        k.write(k.mix(k.read(total), k.read(counter)), total)
        k.close_loop(counter, label, ", !llvm.loop !10")
    return with_pragma(k.finish([k.read(total)]))


def array_loops(rng: Random, n: int) -> str:
    """n pairs of loops, each of which fills a private array and then folds it."""
    k = Unoptimised(rng)
    total = k.variable("%seed")
    for _ in range(n):
        array = k.variable(0, 4)
        for fills in (True, False):
            counter, label = k.open_loop(4)
            element = k.let(f"getelementptr inbounds i32, {PRIVATE} {array}, i32 {k.read(counter)}")
            k.write(k.mix(k.read(total), k.read(counter if fills else element)), element if fills else total)
            k.close_loop(counter, label)
    return k.finish([k.read(total)])


def while_loops(rng: Random, n: int) -> str:
    """n loops with run-time bounds and their tests on top, which load what the loop before has stored."""
    k = Unoptimised(rng)
    total = k.variable("%seed")
    for i in range(n):
        counter, label = k.open_loop("%n")
        k.write(k.mix(k.read(total), k.load("%dst", 256 * i)), total)
        k.close_loop(counter, label)
        k.store(k.read(total), "%dst", 256 * (i + 1))
    return k.finish([k.read(total)])


def flag_branches(rng: Random, n: int) -> str:
    """n branches on a flag that the branch before has set, as at the end of a scope with a `break` in it."""
    k = Unoptimised(rng)
    total = k.variable("%seed")
    for i in range(n):
        flag, label = k.variable(0), k.fresh("if")
        k.branch(k.test(k.read(total)), label, f"{label}.end")
        k.start(label)
        k.store(k.read(total), "%dst", 512 * i)
        k.write(2, flag)
        k.enter(f"{label}.end")
        k.branch(k.let(f"icmp eq i32 {k.read(flag)}, 0"), f"{label}.on", f"{label}.out")
        k.start(f"{label}.on")
        k.write(k.mix(k.read(total), k.load("%src", 512 * i + 256)), total)
        k.enter(f"{label}.out")
    return k.finish([k.read(total)])


SHAPES: list[Shape] = [
    (call_chain, 500, GCN),
    (shared_call_chain, 300, GCN),
    (call_tree, 100, GCN),
    (forced_call_tree, 100, GCN),
    (many_call_sites, 300, GCN),
    (nested_unrolling, 20, GCN),
    (array_loops, 100, GCN),
    (while_loops, 100, GCN),
    (flag_branches, 200, GCN),
]

if __name__ == "__main__":
    main(SHAPES, __doc__, flags="--optimize")
