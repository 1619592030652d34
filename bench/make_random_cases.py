#!/usr/bin/python3
"""Writes random kernels as runnable cases OUT/seed-N, for COUNT seeds from SEED on.

A case depends only on its own seed and on --without. A work-item touches only its own row of the
output, every loop is bounded, and no operation is undefined or inexact. The expected output comes from
the unoptimised body, compiled for the host and run one work-item at a time. A module's first line
names its features. For cypress a seed gives a smaller kernel: no half, double, denormals or spills.
"""

import argparse
import ctypes
import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

sys.dont_write_bytecode = True
from irtext import GLOBAL, LOCAL, PRIVATE, TRIPLES, Builder, module  # noqa: E402

# The share of seeds that have each feature. Without "O3" the flow graph stays exactly as it is drawn.
FEATURES = {
    "loop": 0.85,
    "stream": 0.6,
    "switch": 0.6,
    "irreducible": 0.35,
    "return": 0.5,
    "vector": 0.55,
    "private": 0.45,
    "lds": 0.3,
    "division": 0.5,
    "i8": 0.6,
    "i16": 0.6,
    "i64": 0.6,
    "half": 0.25,
    "float": 0.6,
    "double": 0.25,
    "sgpr-pressure": 0.15,
    "vgpr-pressure": 0.15,
    "O3": 0.35,
}
NOT_ON_R600 = {"half", "double", "sgpr-pressure", "vgpr-pressure"}
BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "half": 16, "float": 32, "double": 64}
FLOATS = ("half", "float", "double")
BLOCKS = [(1, 1), (7, 1), (33, 1), (63, 1), (64, 1), (65, 1), (100, 1), (129, 1), (200, 1), (5, 7), (13, 9), (16, 4)]
EDGES = [
    0,
    1,
    2,
    -1,
    -2,
    16,
    64,
    65,
    -16,
    -17,
    0x7F,
    0x80,
    0xFF,
    0x3C00,
    0x7FFF,
    0x8000,
    0xFFFF,
    0xFFFFFF,
    0x3F800000,
    0x7FFFFFFF,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    (1 << 63) - 1,
    1 << 63,
]
INPUT_BYTES = 4096
SCRATCH_BYTES = 32  # at the start of each row, and in LDS for each work-item
ROW_WORDS = 48


@dataclass(frozen=True)
class Variable:
    slot: str
    type: str
    level: int | None  # it stays uniform if assigned under this many divergent branches; None: divergent
    length: int = 0  # of a vector or an array

    @property
    def whole(self) -> str:
        return f"<{self.length} x {self.type}>" if self.length else self.type


class Expressions(Builder):
    """Random values. Each method emits the instructions and returns the name of the result."""

    def __init__(self, seed: int, without: set[str], r600: bool) -> None:
        super().__init__()
        self.rng, self.r600 = Random(seed), r600
        self.features = [name for name, share in FEATURES.items() if self.chance(share) and name not in without]
        self.ints = ["i32", "i32"] + [name for name in ("i8", "i16", "i64") if name in self.features]
        self.floats = [name for name in FLOATS if name in self.features]
        self.scalars: list[Variable] = []

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, words: str) -> str:
        return self.rng.choice(words.split())

    def call(self, name: str, type: str, *operands: str, extra: str = "") -> str:
        return self.let(f"call {type} @llvm.{name}({', '.join(f'{type} {x}' for x in operands)}{extra})")

    def select(self, condition: str, type: str, yes: str, no: str) -> str:
        return self.let(f"select i1 {condition}, {type} {yes}, {type} {no}")

    def get(self, variable: Variable) -> str:
        return self.let(f"load {variable.whole}, {PRIVATE} {variable.slot}")

    def constant(self, type: str) -> str:
        if type in FLOATS:
            number = self.rng.choice([0.5, 1.0, -1.0, 2.0, -4.0, self.rng.randint(-999, 999) / 64])
            return "0x" + struct.pack(">d", number).hex().upper()
        number = self.rng.choice([self.rng.choice(EDGES), self.rng.randint(1, 70), self.rng.getrandbits(64)])
        return str(number % (1 << BITS[type]))

    def convert(self, value: str, old: str, new: str) -> str:
        if old == new:
            return value
        if old in FLOATS and new in FLOATS:
            if "float" not in (old, new):
                return self.via(value, old, "float", new)
            return self.let(f"{'fpext' if BITS[new] > BITS[old] else 'fptrunc'} {old} {value} to {new}")
        if old in FLOATS:
            if self.chance(0.4) and not self.r600:
                whole = self.let(f"call i32 @llvm.{self.pick('fptosi fptoui')}.sat({old} {value})")
                return self.convert(whole, "i32", new)
            return self.convert(self.bits(value, old), f"i{BITS[old]}", new)
        if new in FLOATS:
            if BITS[old] > 16 and (new == "half" or self.chance(0.7)):
                return self.via(value, old, self.pick("i8 i16"), new)
            return self.let(f"{self.pick('sitofp uitofp')} {old} {value} to {new}")
        return self.let(f"{'trunc' if BITS[new] < BITS[old] else self.pick('zext sext')} {old} {value} to {new}")

    def via(self, value: str, old: str, middle: str, new: str) -> str:
        return self.convert(self.convert(value, old, middle), middle, new)

    def bits(self, value: str, type: str) -> str:
        """A float's bits, or 1 for a NaN, whose bits are unspecified."""
        raw = self.let(f"bitcast {type} {value} to i{BITS[type]}")
        return self.select(self.let(f"fcmp ord {type} {value}, 0.0"), f"i{BITS[type]}", raw, "1")

    def value(self, type: str, uniform: bool, depth: int = 2) -> str:
        if depth > 0 and self.chance(0.85):
            make = self.flag if type == "i1" else self.real if type in FLOATS else self.integer
            return make(type, uniform, depth - 1)
        pool = [v for v in self.scalars if (v.level is not None) == uniform and (v.type != "i1" or type == "i1")]
        alike = [v for v in pool if v.type == type]
        variable = self.rng.choice(alike if alike and self.chance(0.75) else pool)
        return self.convert(self.get(variable), variable.type, type)

    def operand(self, type: str, uniform: bool, depth: int) -> str:
        return self.constant(type) if self.chance(0.25) else self.value(type, uniform or self.chance(0.25), depth)

    def index(self, limit: int, uniform: bool) -> str:
        """A well-spread i32 below the limit."""
        salted = self.let(f"add i32 {self.value('i32', uniform, 1)}, {'%group' if uniform else '%local'}")
        mixed = self.let(f"mul i32 {salted}, {self.rng.getrandbits(31) | 1}")
        high = self.let(f"lshr i32 {mixed}, 7")
        return self.let(f"urem i32 {high}, {limit}" if limit & (limit - 1) else f"and i32 {high}, {limit - 1}")

    def fetch(self, type: str, index: str | int) -> str:
        return self.let(f"load {type}, {GLOBAL} {self.element(type, GLOBAL, '%in', index)}")

    def element(self, type: str, pointer: str, base: str, index: str | int) -> str:
        return self.let(f"getelementptr inbounds {type}, {pointer} {base}, i32 {index}")

    def flag(self, _: str, uniform: bool, depth: int) -> str:
        kind = self.pick("logic compare compare spread spread place")
        if kind == "logic":
            a, b = self.value("i1", uniform, depth), self.value("i1", uniform or self.chance(0.3), depth)
            return self.let(f"{self.pick('and or xor')} i1 {a}, {b}")
        if kind == "spread":
            return self.let(f"icmp ult i32 {self.index(8, uniform)}, {self.rng.randint(2, 6)}")
        if kind == "place" and not uniform:  # splits off whole waves, half waves and single lanes
            return self.let(f"icmp {self.pick('ult ult uge uge eq ne')} i32 %local, {self.pick('1 5 31 32 40 63 64')}")
        type = self.rng.choice(self.ints + self.floats)
        test = (
            "fcmp " + self.pick("olt ole ogt oge ult ule ugt uge one ueq")
            if type in FLOATS
            else "icmp " + self.pick("slt sle sgt sge ult ule ugt uge slt ult eq ne")
        )
        return self.let(f"{test} {type} {self.value(type, uniform, depth)}, {self.operand(type, uniform, depth)}")

    def integer(self, type: str, uniform: bool, depth: int) -> str:
        kind = self.pick(
            "plain plain plain plain shift shift select intrinsic load flag" + " divide" * ("division" in self.features)
        )
        if kind == "load":
            return self.fetch(type, self.index(INPUT_BYTES * 8 // BITS[type], uniform))
        a = self.value(type, uniform, depth)
        if kind == "flag":
            return self.let(f"add {type} {a}, {self.convert(self.value('i1', uniform, depth), 'i1', type)}")
        b = self.operand(type, uniform, depth)
        if kind == "shift":
            amount = self.let(f"and {type} {b}, {BITS[type] - 1}")
            return self.let(f"{self.pick('shl lshr ashr')} {type} {a}, {amount}")
        if kind == "select":
            return self.select(self.value("i1", uniform or self.chance(0.3), depth), type, a, b)
        if kind == "divide":
            return self.divide(type, a, self.let(f"ashr {type} {b}, {self.rng.randrange(BITS[type] - 2)}"))
        if kind == "intrinsic":
            name = self.pick("smin smax umin umax uadd.sat ssub.sat fshl fshr ctpop bitreverse abs ctlz cttz")
            if name in ("ctpop", "bitreverse", "abs", "ctlz", "cttz"):
                extra = "" if name in ("ctpop", "bitreverse") else ", i1 false"
                return self.let(f"xor {type} {self.call(name, type, a, extra=extra)}, {b}")
            if name in ("fshl", "fshr"):
                return self.call(name, type, a, b, self.operand(type, uniform, 0))
            return self.call(name, type, a, b)
        return self.let(f"{self.pick('add add sub sub mul xor xor and or')} {type} {a}, {b}")

    def divide(self, type: str, a: str, b: str) -> str:
        operation = self.pick("udiv urem sdiv srem")
        bad = self.let(f"icmp eq {type} {b}, 0")
        if operation[0] == "s":
            lowest = self.let(f"icmp eq {type} {a}, {1 << BITS[type] - 1}")
            overflow = self.let(f"and i1 {lowest}, {self.let(f'icmp eq {type} {b}, -1')}")
            bad = self.let(f"or i1 {bad}, {overflow}")
        return self.let(f"{operation} {type} {a}, {self.select(bad, type, '3', b)}")

    def real(self, type: str, uniform: bool, depth: int) -> str:
        """Only operations that IEEE 754 rounds correctly."""
        kind = self.pick(
            "fadd fadd fsub fmul fmul fneg fabs floor ceil trunc rint minnum maxnum select"
            + " fma fma fdiv sqrt" * (type != "half" and not self.r600)
        )
        a = self.value(type, uniform, depth)
        if kind == "fneg":
            return self.let(f"fneg {type} {a}")
        if kind in ("fabs", "floor", "ceil", "trunc", "rint", "sqrt"):
            return self.call(kind, type, self.call("fabs", type, a) if kind == "sqrt" else a)
        b = self.operand(type, uniform, depth)
        if kind == "select":
            return self.select(self.value("i1", uniform, depth), type, a, b)
        if kind == "fma":
            return self.call(kind, type, a, b, self.operand(type, uniform, 0))
        if kind in ("minnum", "maxnum"):  # adding 0 hides which of -0 and +0 is chosen
            return self.let(f"fadd {type} {self.call(kind, type, a, b)}, 0.0")
        return self.let(f"{kind} {type} {a}, {b}")

    def tame(self, value: str, type: str, uniform: bool) -> str:
        """Replaces a float that is very large, very small or NaN."""
        size = self.call("fabs", type, value)
        low, high = self.let(f"fcmp ogt {type} {size}, 0.0078125"), self.let(f"fcmp olt {type} {size}, 32768.0")
        other = self.convert(self.value("i8", uniform, 0), "i8", type)
        return self.select(self.let(f"and i1 {low}, {high}"), type, value, other)


class Kernel(Expressions):
    """Random statements over variables in allocas, which opt later turns into phis."""

    def __init__(self, seed: int, without: set[str], r600: bool) -> None:
        super().__init__(seed, without | NOT_ON_R600 if r600 else without, r600)
        rng = self.rng
        self.name = f"seed{seed}"
        self.shape = rng.choice(BLOCKS)
        self.groups = min(600 // (self.shape[0] * self.shape[1]), 8)  # uniform branches differ between groups
        self.max_block = rng.choice([256, 1024])
        self.arguments = rng.getrandbits(32), rng.getrandbits(48)
        self.input = np.array(
            [
                rng.choice(EDGES) % (1 << 32) if self.chance(0.1) else rng.getrandbits(32)
                for _ in range(INPUT_BYTES // 4)
            ],
            "u4",
        )
        self.budget = rng.choice([10, 20] if r600 else [10, 25, 40, 70])
        self.level = self.depth = 0
        self.loops: list[tuple[str, str, int | None]] = []  # where continue and break go, and a uniform loop's level
        self.set_up()
        if ballast := self.ballast():
            self.carry(ballast)
        while self.budget > 0:
            self.statement()
        self.finish()
        parameters = f"{GLOBAL} {rng.choice(['noalias ', 'noalias ', ''])}%out, {GLOBAL} %in, i32 %a, i64 %b"
        self.text = self.kernel(self.name, parameters)
        if "lds" in self.features:
            self.text += (
                f"@{self.name}.lds = internal addrspace(3) global [{200 * SCRATCH_BYTES} x i8] poison, align 8\n"
            )

    def alloca(self, type: str) -> str:
        slot = self.fresh("%v")
        self.lines.insert(1, f"  {slot} = alloca {type}, addrspace(5)")
        return slot

    def declare(self, type: str, uniform: bool, value: str, length: int = 0) -> Variable:
        variable = Variable("", type, self.level if uniform else None, length)
        variable = replace(variable, slot=self.alloca(variable.whole))
        self.set(variable, value)
        return variable

    def set(self, variable: Variable, value: str) -> None:
        self.do(f"store {variable.whole} {value}, {PRIVATE} {variable.slot}")

    def initial(self, type: str, uniform: bool) -> str:
        """Input data, from an index that is below 512."""
        index = self.let(f"add i32 {'%group' if uniform else '%local'}, {self.rng.randrange(300)}")
        stored = type if type in self.ints else "i8"
        return self.convert(self.fetch(stored, index), stored, type)

    def set_up(self) -> None:
        width, height = self.shape
        x, y = self.let("call i32 @id.x()"), self.let("call i32 @id.y()") if height > 1 else "0"
        self.let("call i32 @id.group()", "%group")
        self.let(f"add i32 {x}, {self.let(f'mul i32 {y}, {width}')}", "%local")
        item = self.let(f"add i32 %local, {self.let(f'mul i32 %group, {width * height}')}")
        self.row = self.element(f"[{ROW_WORDS} x i32]", GLOBAL, "%out", item)
        self.hash = self.declare("i32", False, item)
        self.scalars += [self.hash, self.declare("i32", False, "%local"), self.declare("i32", True, "%a")]
        if "i64" in self.features:
            self.scalars.append(self.declare("i64", True, "%b"))
        for type in ["i1", "i1"] + self.ints + self.floats:
            self.scalars += [self.declare(type, uniform, self.initial(type, uniform)) for uniform in (False, True)]
        self.vectors = [self.vector() for _ in range(self.rng.randint(1, 2) * ("vector" in self.features))]
        self.memories = [(GLOBAL, self.row, SCRATCH_BYTES)]  # pointer type, base, bytes
        if "private" in self.features:
            size = self.rng.choice([16, 24, 64, 160])
            self.memories.append((PRIVATE, self.alloca(f"[{size // 4} x i32], align 8"), size))
        if "lds" in self.features:
            own = self.element(f"[{SCRATCH_BYTES} x i8]", LOCAL, f"@{self.name}.lds", "%local")
            self.memories.append((LOCAL, own, SCRATCH_BYTES))
        for pointer, base, size in self.memories[1:]:
            start = self.initial("i32", False)
            for i in range(size // 4):
                word = self.let(f"mul i32 {start}, {2 * i + 1}")
                self.do(f"store i32 {word}, {pointer} {self.element('i32', pointer, base, i)}")

    def vector(self) -> Variable:
        type, uniform = self.rng.choice(self.ints), self.chance(0.25)
        length = self.rng.choice([2, 4, 8] if self.r600 else [2, 3, 4, 5, 8, 16, 32 if type != "i64" else 7])
        whole = f"<{length} x {type}>"
        address = self.element(type, GLOBAL, "%in", "%group" if uniform else "%local")
        value = self.let(f"load {whole}, {GLOBAL} {address}, align {BITS[type] // 8}")
        return self.declare(type, uniform, value, length)

    def ballast(self) -> list[Variable]:
        """More values than the register files hold."""
        uniform = [True] * (self.rng.randint(110, 150) * ("sgpr-pressure" in self.features))
        divergent = [False] * (self.rng.randint(200, 300) * ("vgpr-pressure" in self.features))
        base = {flag: self.word("%in", "%group" if flag else "%local") for flag in {*uniform, *divergent}}
        return [self.declare("i32", flag, self.load(base[flag], i)) for i, flag in enumerate(uniform + divergent)]

    def carry(self, ballast: list[Variable]) -> None:
        """Runs the statements two or three times, in a loop that keeps all of the ballast live."""
        left = self.declare("i32", True, self.let(f"add i32 {self.index(2, True)}, 2"))
        again, done = self.fresh("again"), self.fresh("done")
        self.enter(again)
        with self.scope(True):
            self.scalars += self.rng.sample(ballast, 16)
            while self.budget > 0:
                self.statement()
        for variable, other in zip(ballast, ballast[:1] + ballast, strict=False):
            operation = "mul" if variable is other else self.pick("add sub xor")
            self.set(variable, self.let(f"{operation} i32 {self.get(variable)}, {self.get(other)}"))
        self.branch(self.let(f"icmp ne i32 {self.step(left, -1)}, 0"), again, done)
        self.start(done)
        for variable in ballast:
            self.absorb(self.get(variable), "i32")

    def step(self, counter: Variable, by: int) -> str:
        self.set(counter, value := self.let(f"add i32 {self.get(counter)}, {by}"))
        return value

    def absorb(self, value: str, type: str) -> None:
        """Folds every bit of a value into the hash, which reaches the output."""
        if type in FLOATS:
            value, type = self.bits(value, type), f"i{BITS[type]}"
        if type == "i64":
            value = self.let(f"add i64 {value}, {self.let(f'lshr i64 {value}, 32')}")
        scaled = self.let(f"mul i32 {self.get(self.hash)}, 16777619")
        self.set(self.hash, self.let(f"add i32 {scaled}, {self.convert(value, type, 'i32')}"))

    def finish(self) -> None:
        for index, variable in enumerate(self.scalars + self.vectors):
            value = self.get(variable)
            for i in range(variable.length):
                self.absorb(self.let(f"extractelement {variable.whole} {value}, i32 {i}"), variable.type)
            if not variable.length:
                self.absorb(value, variable.type)
            self.store(self.get(self.hash), self.row, min(SCRATCH_BYTES // 4 + index, ROW_WORDS - 2))
        for pointer, base, size in self.memories[1:]:
            for i in range(size // 4):
                self.absorb(self.let(f"load i32, {pointer} {self.element('i32', pointer, base, i)}"), "i32")
        self.leave()

    def leave(self) -> None:
        self.store(self.get(self.hash), self.row, ROW_WORDS - 1)
        self.do("ret void")

    @contextmanager
    def scope(self, uniform: bool) -> Iterator[None]:
        saved = self.level, self.depth, list(self.scalars), list(self.loops)
        self.level, self.depth = self.level + (not uniform), self.depth + 1
        yield
        self.level, self.depth, self.scalars, self.loops = saved

    def statement(self, flat: bool = False) -> None:
        self.budget -= 1
        choices: list[tuple[Callable[[], None], bool, int]] = [
            (self.assign, True, 8),
            (self.access, True, 3),
            (self.index_vector, bool(self.vectors), 3),
        ]
        if not flat and self.budget > 0 and self.depth < 6:
            has, shallow = self.features.__contains__, len(self.loops) < 3
            choices += [
                (self.if_else, True, 6),
                (self.switch, has("switch"), 1),
                (self.stream, has("stream"), 1),
                (self.loop, has("loop") and shallow, 3),
                (self.tangle, has("irreducible") and shallow, 1),
                (self.escape, bool(self.loops), 5),
                (self.early_return, has("return"), 1),
            ]
        self.rng.choices([make for make, _, _ in choices], [weight * on for _, on, weight in choices])[0]()

    def statements(self, uniform: bool, most: int) -> None:
        with self.scope(uniform):
            for _ in range(self.rng.randint(1, most)):
                self.statement()
            if self.chance(0.5):
                self.absorb(self.constant("i32"), "i32")

    def assignable(self, variables: list[Variable]) -> list[Variable]:
        return [v for v in variables if v.level in (None, self.level) and v is not self.hash]

    def assign(self) -> None:
        variable = self.rng.choice(self.assignable(self.scalars))
        type, uniform = variable.type, variable.level is not None
        if not uniform and self.chance(0.3):
            self.absorb(self.get(variable), type)
        if type == "i1" and self.chance(0.3):
            return self.set(variable, self.pick("true false"))
        value = self.value(type, uniform or self.chance(0.15), self.rng.randint(0, 3))
        if type in FLOATS and (self.r600 or self.chance(0.6)):
            value = self.tame(value, type, uniform)
        elif type in self.ints and self.chance(0.75):
            value = self.let(f"{self.pick('add sub xor')} {type} {self.get(variable)}, {value}")
        self.set(variable, value)

    def access(self) -> None:
        """A load or a store of any width, in the work-item's own global, private or LDS memory."""
        (pointer, base, size), type = self.rng.choice(self.memories), self.rng.choice(self.ints)
        count = size * 8 // BITS[type]
        index: str | int = self.index(count, self.chance(0.3)) if self.chance(0.8) else self.rng.randrange(count)
        address = self.element(type, pointer, base, index)
        if self.chance(0.5):
            self.absorb(self.let(f"load {type}, {pointer} {address}"), type)
        else:
            self.do(f"store {type} {self.operand(type, False, 1)}, {pointer} {address}")

    def index_vector(self) -> None:
        vector = self.rng.choice(self.vectors)
        whole, type, uniform = vector.whole, vector.type, vector.level is not None
        old = self.get(vector)
        if not self.assignable([vector]) or self.chance(0.4):
            index = self.index(vector.length, self.chance(0.4))
            return self.absorb(self.let(f"extractelement {whole} {old}, i32 {index}"), type)
        index = self.index(vector.length, uniform or self.chance(0.4))
        new = self.let(f"insertelement {whole} {old}, {type} {self.operand(type, uniform, 1)}, i32 {index}")
        if vector.length <= 8 and self.chance(0.3):
            order = ", ".join(f"i32 {self.rng.randrange(2 * vector.length)}" for _ in range(vector.length))
            other = self.let(f"shufflevector {whole} {old}, {whole} {new}, <{vector.length} x i32> <{order}>")
            new = self.let(f"{self.pick('add sub mul')} {whole} {new}, {other}")
        self.set(vector, new)

    def test(self, uniform: bool, yes: str, no: str) -> None:
        """Branches, at times by way of a short-circuit && or ||."""
        if self.chance(0.2):
            second = self.fresh("second")
            self.test(uniform or self.chance(0.3), *self.rng.choice([(second, no), (yes, second)]))
            self.start(second)
        condition = self.value("i1", uniform, self.rng.randint(1, 2))
        if self.depth == 0 or self.chance(0.5):  # a random condition is often one-sided
            condition = self.let(f"xor i1 {condition}, {self.let(f'icmp ult i32 {self.index(8, uniform)}, 3')}")
        self.branch(condition, yes, no)

    def if_else(self) -> None:
        uniform, join = self.chance(0.35), self.fresh("join")
        arms = [self.fresh("arm") for _ in range(self.rng.randint(1, 2))]
        self.test(uniform, *(arms + [join])[:2])
        for arm in arms:
            self.start(arm)
            self.statements(uniform, 3)
            self.jump(join)
        self.start(join)

    def switch(self) -> None:
        """With shared arms and fall-through, over dense or sparse keys."""
        uniform, type, count = self.chance(0.35), self.rng.choice(self.ints), self.rng.randint(3, 8)
        labels = [self.fresh("case") for _ in range(self.rng.randint(2, 4))] + [self.fresh("join")]
        stride = self.rng.choice([1, 1, 13])
        key = self.convert(self.let(f"mul i32 {self.index(count, uniform)}, {stride}"), "i32", type)
        table = " ".join(f"{type} {i * stride}, label %{labels[i % len(labels)]}" for i in range(count - 1))
        self.do(f"switch {type} {key}, label %{labels[min(count, len(labels)) - 1]} [ {table} ]")
        for label, following in zip(labels, labels[1:], strict=False):
            self.start(label)
            self.statements(uniform, 2)
            self.jump(following if self.chance(0.3) else labels[-1])
        self.start(labels[-1])

    def loop(self) -> None:
        """The counter and one more value are uniform inside, and are read after the exit."""
        uniform, tested_first = self.chance(0.3), self.chance(0.5)
        limit = self.let(f"add i32 {self.index(5, uniform or self.chance(0.4))}, {self.rng.randint(0, 2)}")
        type = self.rng.choice(self.ints + self.floats + ["i1"])
        counter, carried = self.declare("i32", True, "0"), self.declare(type, True, self.value(type, True, 0))
        head, body, latch, done = (self.fresh(stem) for stem in ("head", "body", "latch", "done"))
        self.enter(head)
        with self.scope(uniform):
            self.scalars += [replace(counter, level=-1), replace(carried, level=-1)]
            more = self.let(f"icmp ule i32 {self.step(counter, 1)}, {limit}")
            mixed = self.let(f"mul i32 {self.get(counter)}, {self.index(1 << 20, True)}")
            self.set(carried, self.convert(mixed, "i32", type))
            if tested_first:
                self.branch(more, body, done)
                self.start(body)
            self.loops.append((head if tested_first else latch, done, self.level if uniform else None))
            self.statements(True, 4)
        self.enter(latch)
        self.jump(head) if tested_first else self.branch(more, head, done)
        self.start(done)
        for variable in (counter, carried):
            self.absorb(self.get(variable), variable.type)
            self.scalars.append(variable if uniform else replace(variable, level=None))

    def stream(self) -> None:
        """A one-block loop over the input, for the pipeliner."""
        uniform, type = self.chance(0.4), self.rng.choice(self.ints)
        trips = self.index(self.rng.choice([4, 7, 20]), uniform)
        base = self.element(type, GLOBAL, "%in", self.index(400, self.chance(0.2)))
        counter, body, done = self.declare("i32", True, "0"), self.fresh("stream"), self.fresh("done")
        self.branch(self.let(f"icmp eq i32 {trips}, 0"), done, body)
        self.start(body)
        with self.scope(uniform):
            loaded = self.let(f"load {type}, {GLOBAL} {self.element(type, GLOBAL, base, self.get(counter))}")
            self.scalars += [self.declare(type, False, loaded)] * 6 + [replace(counter, level=-1)]
            for _ in range(self.rng.randint(1, 3)):
                self.statement(flat=True)
            self.absorb(loaded, type)
        self.branch(self.let(f"icmp ult i32 {self.step(counter, 1)}, {trips}"), body, done)
        self.start(done)

    def tangle(self) -> None:
        """A cycle with two entries and random chords, left when its fuel is spent."""
        uniform, done = self.chance(0.25), self.fresh("done")
        nodes = [self.fresh("node") for _ in range(self.rng.randint(2, 4))]
        fuel = self.declare("i32", True, self.let(f"add i32 {self.index(6, uniform or self.chance(0.5))}, 2"))
        self.test(uniform, *self.rng.sample(nodes, 2))
        for node, following in zip(nodes, nodes[1:] + nodes, strict=False):
            self.start(node)
            with self.scope(uniform):
                self.loops.append((done, done, self.level if uniform else None))
                self.statements(True, 2)
            onward = self.fresh("onward")
            self.branch(self.let(f"icmp sgt i32 {self.step(fuel, -1)}, 0"), onward, done)
            self.start(onward)
            other = self.rng.choice(nodes)
            self.jump(following) if other == following else self.test(uniform or self.chance(0.3), following, other)
        self.start(done)

    def escape(self) -> None:
        """A break or a continue, of any loop around."""
        onward, out, level = self.rng.choice(self.loops + self.loops[-1:])
        if level not in (None, self.level):
            return self.assign()
        uniform, target = level is not None or self.chance(0.2), self.rng.choice([onward, out])
        taken, stay = self.fresh("escape"), self.fresh("stay")
        if self.chance(0.5):
            self.test(uniform, target, stay)
        else:
            self.test(uniform, taken, stay)
            self.start(taken)
            self.statements(uniform, 2)
            self.jump(target)
        self.start(stay)

    def early_return(self) -> None:
        """Rare enough to leave most work-items running."""
        taken, stay = self.fresh("return"), self.fresh("stay")
        index = self.index(16, self.level > 0 and self.chance(0.3))
        self.branch(self.let(f"icmp eq i32 {index}, {self.rng.randrange(1, 16)}"), taken, stay)
        self.start(taken)
        self.leave()
        self.start(stay)


def for_host(text: str) -> str:
    """The kernel as a plain function of one work-item, with its ids as further parameters."""
    text = re.sub(r",? addrspace\(\d\)|amdgpu_kernel | #0", "", text)
    text = re.sub(r"call i32 @(id\.\w+)\(\)", r"add i32 %\1, 0", text)
    return text.replace("i64 %b) {", "i64 %b, i32 %id.x, i32 %id.y, i32 %id.group) {")


def expected_output(kernel: Kernel, library: ctypes.CDLL) -> np.ndarray:
    width, height = kernel.shape
    out = np.zeros((kernel.groups * height * width, ROW_WORDS), "u4")
    function = library[kernel.name]
    function.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_uint32, ctypes.c_uint64] + [ctypes.c_uint32] * 3
    shared = out.ctypes.data, kernel.input.ctypes.data, *kernel.arguments
    for group, y, x in np.ndindex(kernel.groups, height, width):
        function(*shared, x, y, group)
    return out


def write_case(kernel: Kernel, want: np.ndarray, folder: Path, targets: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tag = ".cypress" if kernel.r600 else ""
    np.save(folder / f"in{tag}.npy", kernel.input)
    np.save(folder / f"want{tag}.npy", want)
    arguments = [
        {"type": "u32", "count": want.size, "expect": f"want{tag}.npy"},
        {"buffer": f"in{tag}.npy"},
        {"type": "u32", "value": kernel.arguments[0]},
        {"type": "u64", "value": kernel.arguments[1]},
    ]
    launch = {"kernel": kernel.name, "grid": [kernel.groups, 1], "block": kernel.shape, "args": arguments}
    (folder / f"launch{tag}.json").write_text(json.dumps(launch) + "\n")
    passes = "default<O3>" if "O3" in kernel.features else "function(mem2reg,unreachableblockelim,early-cse,adce)"
    passes += "" if kernel.r600 else ",amdgpu-attributor"
    for target in targets:
        text = subprocess.run(
            ["opt-22", "-S", f"-passes={passes}"],
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            input=module(target, kernel.text, kernel.max_block),
        ).stdout
        (folder / f"{target}.ll").write_text(f"; features: {' '.join(kernel.features)}\n{text}")


def write_batch(seeds: range, targets: list[str], options: argparse.Namespace) -> None:
    kernels = [Kernel(seed, set(options.without), "cypress" in targets) for seed in seeds]
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/host.so"
        subprocess.run(
            ["clang-22", "-O0", "-w", "-shared", "-fPIC", "-x", "ir", "-", "-lm", "-o", path],
            input="".join(for_host(kernel.text) for kernel in kernels),
            text=True,
            check=True,
        )
        library = ctypes.CDLL(path)
        for seed, kernel in zip(seeds, kernels, strict=False):
            write_case(kernel, expected_output(kernel, library), options.out_dir / f"seed-{seed}", targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--target", action="append", choices=TRIPLES, help="default: gfx942 and gfx1100")
    parser.add_argument("--without", action="append", choices=FEATURES, default=[], help="leave this feature out")
    options = parser.parse_args()
    targets = options.target or ["gfx942", "gfx1100"]
    seeds = range(options.seed, options.seed + options.count)
    for family in ([t for t in targets if t != "cypress"], [t for t in targets if t == "cypress"]):
        for first in range(0, len(seeds) if family else 0, 50):
            write_batch(seeds[first : first + 50], family, options)


if __name__ == "__main__":
    main()
