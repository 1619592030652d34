"""Random integer expressions, rich in masks, shifts and changes of width, against Python's integers.

These reach the rules of `simplify` in combinations. An argument gives the number of seeds.
"""

import random
import sys
import unittest

from elementwise import evaluate, interesting_integers, signed
from test_integers import operations

from harness import GCN_TARGETS

SEEDS = int(sys.argv.pop(1)) if sys.argv[1:] and sys.argv[1].isdigit() else 12
WIDTHS = (8, 16, 32, 32, 32, 64, 64)
BINARY = ("add", "add", "sub", "mul", "and", "and", "or", "xor", "@umin", "@umax", "@smin", "@smax")
PREDICATES = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class Program:
    """Each value is its name, its width, and what it is for each input."""

    def __init__(self, rng, a, b):
        self.rng, self.lines, self.values, self.count = rng, [], [("%a", 64, a), ("%b", 64, b)], len(a)

    def define(self, text, bits, column):
        self.lines.append(f"%t{len(self.lines)} = {text}")
        self.values.append((f"%t{len(self.lines) - 1}", bits, [x % (1 << bits) for x in column]))
        return self.values[-1]

    def constant(self, bits, value):
        return str(signed(value % (1 << bits), bits)), bits, [value % (1 << bits)] * self.count

    def pick(self, bits):
        name, have, column = self.rng.choice(self.values[-3:] if self.rng.random() < 0.7 else self.values)
        if have == bits:
            return name, have, column
        cast = "trunc" if have > bits else self.rng.choice(["zext", "sext"])
        return self.define(
            f"{cast} i{have} {name} to i{bits}", bits, [signed(x, have) if cast == "sext" else x for x in column]
        )

    def pick_or_constant(self, bits):
        rng = self.rng
        if rng.random() < 0.45:
            return self.pick(bits)
        ones = (1 << rng.choice([8, 16, 24, 32, rng.randint(1, bits)])) - 1
        return self.constant(
            bits,
            rng.choice(
                [ones, ~ones, ones + 1, ones << rng.randrange(bits), rng.randint(-9, 99), rng.getrandbits(bits)]
            ),
        )

    def flags(self, name, bits, x, y):
        """The wrap flags that hold for these inputs."""
        exact = {
            "add": lambda p, q: p + q,
            "sub": lambda p, q: p - q,
            "mul": lambda p, q: p * q,
            "shl": lambda p, q: p << q,
        }.get(name)
        if name == "or":
            return " disjoint" * all(p & q == 0 for p, q in zip(x, y, strict=False))
        if not exact:
            return ""
        nuw = all(0 <= exact(p, q) < 1 << bits for p, q in zip(x, y, strict=False))
        nsw = all(exact(signed(p, bits), signed(q, bits)) >> bits - 1 in (0, -1) for p, q in zip(x, y, strict=False))
        return " nuw" * nuw + " nsw" * nsw

    def binary(self, name, x, y):
        bits, model = x[1], operations(x[1])[name]
        text = (
            f"call i{bits} @llvm.{name[1:]}(i{bits} {x[0]}, i{bits} {y[0]})"
            if name[0] == "@"
            else f"{name}{self.flags(name, bits, x[2], y[2])} i{bits} {x[0]}, {y[0]}"
        )
        return self.define(text, bits, [model(p, q, q) for p, q in zip(x[2], y[2], strict=False)])

    def select(self, x):
        rng, bits = self.rng, x[1]
        y, (predicate, symbol) = self.pick_or_constant(bits), rng.choice(list(PREDICATES.items()))
        prefix = "" if predicate in ("eq", "ne") else rng.choice("us")

        def read(v):
            return signed(v, bits) if prefix == "s" else v

        test = eval(f"lambda p, q: p {symbol} q")
        condition = self.define(
            f"icmp {prefix}{predicate} i{bits} {x[0]}, {y[0]}",
            1,
            [test(read(p), read(q)) for p, q in zip(x[2], y[2], strict=False)],
        )
        self.values.pop()
        bits = rng.choice(WIDTHS)
        yes, no = self.pick_or_constant(bits), self.pick_or_constant(bits)
        self.define(
            f"select i1 {condition[0]}, i{bits} {yes[0]}, i{bits} {no[0]}",
            bits,
            [p if c else q for c, p, q in zip(condition[2], yes[2], no[2], strict=False)],
        )

    def shuffle(self, x):
        size = self.rng.choice([8, 16])
        count, y = max(x[1] // size, 1), self.pick(x[1])
        size = x[1] // count
        picks, kind, first = (
            [self.rng.randrange(2 * count) for _ in range(count)],
            f"<{count} x i{size}>",
            len(self.lines),
        )
        self.lines += [f"%t{first + k} = bitcast i{x[1]} {v[0]} to {kind}" for k, v in enumerate((x, y))]
        mask = ", ".join(f"i32 {pick}" for pick in picks)
        self.lines.append(
            f"%t{first + 2} = shufflevector {kind} %t{first}, {kind} %t{first + 1}, <{count} x i32> <{mask}>"
        )

        def moved(both):
            return sum((both >> size * pick) % (1 << size) << size * k for k, pick in enumerate(picks))

        self.define(
            f"bitcast {kind} %t{first + 2} to i{x[1]}",
            x[1],
            [moved(p | q << x[1]) for p, q in zip(x[2], y[2], strict=False)],
        )

    def step(self):
        rng = self.rng
        x, choice = self.pick(rng.choice(WIDTHS)), rng.random()
        bits = x[1]
        if choice < 0.45:
            self.binary(rng.choice(BINARY), x, self.pick_or_constant(bits))
        elif choice < 0.75:
            amount = self.constant(bits, rng.choice([8, 16, 24, 31, 32, rng.randrange(bits)]) % bits)
            if rng.random() < 0.2:
                amount = self.binary(
                    "and", self.pick(bits), self.constant(bits, rng.choice([3, bits // 2 - 1, bits - 1]))
                )
            self.binary(rng.choice(["shl", "lshr", "ashr"]), x, amount)
        elif choice < 0.8:
            self.binary(rng.choice(["udiv", "urem", "sdiv", "srem"]), x, self.constant(bits, rng.randint(1, 100)))
        else:
            (self.select if choice < 0.92 else self.shuffle)(x)


class Expressions(unittest.TestCase):
    def test_random_expressions(self):
        for seed in range(SEEDS):
            rng, target = random.Random(seed), (*GCN_TARGETS, "cypress")[seed % 5]
            a, b = (interesting_integers(rng, 64, 32) for _ in range(2))
            programs = [Program(rng, a, b) for _ in range(150)]
            for program in programs:
                for _ in range(rng.randint(2, 7)):
                    program.step()
            results = [program.values[-1] for program in programs]
            pieces = [
                (f"i{bits}", "\n".join(p.lines) + f"\n%r = freeze i{bits} {name}")
                for p, (name, bits, _) in zip(programs, results, strict=False)
            ]
            for piece, result, got in zip(
                pieces, results, evaluate(target, ["i64"] * 2, pieces, [a, b], 8, uniform=seed % 3 == 2), strict=False
            ):
                self.assertEqual(got, result[2], f"seed {seed} on {target}:\n{piece[1]}")


if __name__ == "__main__":
    unittest.main()
