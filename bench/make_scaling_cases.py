#!/usr/bin/python3
"""Writes compile-only cases SHAPE-1x and SHAPE-10x, to show whether compile time is linear.

At the default scale llc-22 compiles each of them within a minute. It is far from linear on most.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random

sys.dont_write_bytecode = True
from irtext import GLOBAL, Builder, module  # noqa: E402


class Kernel(Builder):
    """A kernel with a lane's own %src and %dst, a divergent %seed and a uniform %n."""

    def __init__(self, rng: Random) -> None:
        super().__init__()
        self.rng = rng
        lane = self.let("call i32 @id.x()", "%lane")
        self.let(f"getelementptr inbounds i32, {GLOBAL} %in, i32 {lane}", "%src")
        self.let(f"getelementptr inbounds i32, {GLOBAL} %out, i32 {lane}", "%dst")
        self.let(f"load i32, {GLOBAL} %src, align 4", "%seed")

    def mix(self, a: str, b: str, name: str = "") -> str:
        """Three instructions that do not fold away."""
        shifted = self.let(f"lshr i32 {a}, {self.rng.randint(1, 15)}")
        merged = self.let(f"{self.rng.choice(['add', 'sub', 'mul'])} i32 {shifted}, {b}")
        return self.let(f"xor i32 {merged}, {a}", name)

    def test(self, value: str) -> str:
        return self.let(f"icmp ult i32 {value}, {self.rng.randrange(1 << 29, 1 << 31)}")

    def finish(self, values: list[str], name: str = "scale") -> str:
        total = values[0]
        for value in values[1:]:
            total = self.mix(total, value)
        self.store(total, "%dst", 0)
        self.do("ret void")
        return self.kernel(name, f"{GLOBAL} %out, {GLOBAL} %in, i32 %n")

    def diamond(self, a: str, b: str, slot: int) -> str:
        """A divergent if/else with a store in one arm, so that it cannot become a select."""
        yes, no, join = self.fresh("yes"), self.fresh("no"), self.fresh("join")
        self.branch(self.test(a), yes, no)
        self.start(yes)
        left = self.mix(a, b)
        self.store(left, "%dst", 256 * slot)
        self.jump(join)
        self.start(no)
        right = self.mix(b, a)
        self.enter(join)
        return self.phi([(left, yes), (right, no)])


def straight_line(rng: Random, n: int) -> str:
    """One block of n steps over 24 live values, with a load and a store every 16 steps."""
    k = Kernel(rng)
    live = [k.load("%src", 256 * i) for i in range(24)]
    for i in range(n):
        other = k.load("%src", 256 * (i // 16 + 24)) if i % 16 == 0 else live[(i + rng.randint(1, 23)) % 24]
        live[i % 24] = k.mix(live[i % 24], other)
        if i % 16 == 8:
            k.store(live[i % 24], "%dst", 256 * (i // 16 + 1))
    return k.finish(live)


def diamonds(rng: Random, n: int) -> str:
    """A chain of n divergent diamonds."""
    k = Kernel(rng)
    value = "%seed"
    for i in range(n):
        value = k.diamond(value, "%lane", i)
    return k.finish([value])


def deep_nesting(rng: Random, n: int) -> str:
    """n divergent ifs inside one another; every eighth is also a loop."""
    k = Kernel(rng)
    value, outer = "%seed", []
    for i in range(n):
        outer.append((value, k.block))
        k.branch(k.test(value), f"in{i}", f"out{i}")
        k.start(f"in{i}")
        if i % 8 == 7:
            value = k.phi([outer[-1], (f"%again{i}", f"out{i + 1}" if i + 1 < n else f"in{i}")])
        value = k.mix(value, "%lane")
    for i in reversed(range(n)):
        k.store(value, "%dst", 256 * i)
        inner = k.mix(value, "%n", f"%again{i}"), k.block
        if i % 8 == 7:
            k.branch(k.test(inner[0]), f"in{i}", f"out{i}")
        else:
            k.jump(f"out{i}")
        k.start(f"out{i}")
        value = k.phi([outer[i], inner])
    return k.finish([value])


def big_switch(rng: Random, n: int) -> str:
    """A divergent switch with n arms, half dense and half sparse, that meet in one phi."""
    k = Kernel(rng)
    keys = list(range(n // 2)) + rng.sample(range(n, 1 << 24), n - n // 2)
    k.do("switch i32 %seed, label %join [\n" + "".join(f"    i32 {c}, label %arm{c}\n" for c in keys) + "  ]")
    incoming = [("%n", "entry")]
    for key in keys:
        k.start(f"arm{key}")
        incoming.append((k.mix(k.load("%src", 256 * rng.randrange(n)), "%lane"), k.block))
        k.jump("join")
    k.start("join")
    return k.finish([k.phi(incoming)])


def live_values(rng: Random, n: int) -> str:
    """n values that stay live across n diamonds, so that values times blocks grows 100-fold."""
    k = Kernel(rng)
    live = [k.load("%src", 256 * i) for i in range(1, n + 1)]
    value = "%seed"
    for i in range(n):
        value = k.diamond(value, rng.choice(live), i)
    return k.finish([value] + live)


def unstructured(rng: Random, n: int) -> str:
    """n blocks, each with an edge to the next and one to a random block: mostly near, a quarter backwards."""
    k = Kernel(rng)
    sources: list[list[tuple[str, str]]] = [[] for _ in range(n + 1)]
    sources[0].append(("%seed", "entry"))
    others = []
    for i in range(n):
        reach = rng.randint(2, n if rng.random() < 0.02 else 12)
        other = max(i - reach, 0) if rng.random() < 0.25 or i == n - 1 else min(i + reach, n)
        others.append(other)
        for successor in (i + 1, other):
            sources[successor].append((f"%v{i}", f"b{i}"))
    k.jump("b0")
    for i, other in enumerate(others):
        k.start(f"b{i}")
        value = k.mix(k.phi(sources[i]), "%lane", f"%v{i}")
        k.store(value, "%dst", 256 * i)
        k.branch(k.test(value), f"b{i + 1}", f"b{other}")
    k.start(f"b{n}")
    return k.finish([k.phi(sources[n])])


def many_kernels(rng: Random, n: int) -> str:
    """n kernels of about 50 instructions."""
    kernels = []
    for i in range(n):
        k = Kernel(rng)
        value = "%seed"
        for slot in (1, 2):
            value = k.diamond(k.mix(value, k.load("%src", 256 * slot)), "%n", slot)
        kernels.append(k.finish([value], f"scale{i}"))
    return "\n".join(kernels)


def many_loops(rng: Random, n: int) -> str:
    """n small loops in a row, each worth pipelining; every second has a divergent trip count."""
    k = Kernel(rng)
    value = "%seed"
    for i in range(n):
        before, limit = k.block, "%lane" if i % 2 else "%n"
        row = k.word("%src", 256 * i)
        k.enter(f"loop{i}")
        trip = k.phi([("0", before), (f"%trip{i}", k.block)])
        carried = k.phi([(value, before), (f"%value{i}", k.block)])
        value = k.mix(carried, k.load(row, trip), f"%value{i}")
        k.let(f"add i32 {trip}, 1", f"%trip{i}")
        k.branch(k.let(f"icmp ult i32 %trip{i}, {limit}"), k.block, f"done{i}")
        k.start(f"done{i}")
    return k.finish([value])


def unrolled(rng: Random, n: int, count: int, store_every: int) -> str:
    """A one-block loop that carries `count` values through n steps, with a load every 8 steps."""
    k = Kernel(rng)
    k.enter("loop")
    trip = k.phi([("0", "entry"), ("%trip", "loop")])
    live = [k.phi([("%seed", "entry"), (f"%next{j}", "loop")]) for j in range(count)]
    source, destination = k.word("%src", trip), k.word("%dst", trip)
    for i in range(n):
        other = k.load(source, 32 * i) if i % 8 == 0 else live[(i + rng.randrange(1, count)) % count]
        live[i % count] = k.mix(live[i % count], other, f"%next{i % count}" if i >= n - count else "")
        if i % store_every == store_every - 1:
            k.store(live[i % count], destination, 32 * i)
    k.let(f"add i32 {trip}, 1", "%trip")
    k.branch(k.let("icmp ult i32 %trip, %n"), "loop", "done")
    k.start("done")
    return k.finish(live)


def long_loop(rng: Random, n: int) -> str:
    """A long loop body for the modulo scheduler: 12 recurrences, and loads and stores that may alias."""
    return unrolled(rng, n, 12, 16)


def unrolled_spill(rng: Random, n: int) -> str:
    """A long loop body that carries 210 values, more than a workgroup of 1024 has registers for."""
    return unrolled(rng, n, 210, n)


Shape = tuple[Callable[[Random, int], str], int, tuple[str, ...]]
GCN = ("gfx942", "gfx1100")
ALL = GCN + ("cypress",)
# Shapes that need spills, or a control-flow stack of any depth, leave cypress out.
SHAPES: list[Shape] = [
    (straight_line, 1500, ALL),
    (diamonds, 300, ALL),
    (deep_nesting, 130, GCN),
    (big_switch, 300, GCN),
    (live_values, 100, GCN),
    (unstructured, 60, GCN),
    (many_kernels, 200, ALL),
    (many_loops, 100, ALL),
    (long_loop, 600, ALL),
    (unrolled_spill, 210, GCN),
]


def main(shapes: list[Shape], description: str | None, flags: str = "") -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--scale", type=int, default=1, help="multiplies both sizes; too much for llc")
    options = parser.parse_args()
    for shape, size, targets in shapes:
        for factor in (1, 10):
            folder = options.out_dir / f"{shape.__name__.replace('_', '-')}-{factor}x"
            folder.mkdir(parents=True, exist_ok=True)
            text = shape(Random(1), size * factor * options.scale)
            for target in targets:  # opt verifies the module and adds the target's data layout
                subprocess.run(
                    ["opt-22", "-S", "-o", folder / f"{target}.ll"],
                    input=module(target, text, 1024),
                    text=True,
                    check=True,
                )
            print(folder.name, len(re.findall(r"^  [%a-z]", text, re.M)), "instructions")
    if flags:
        (options.out_dir / "flags").write_text(flags + "\n")


if __name__ == "__main__":
    main(SHAPES, __doc__)
