"""Draws small functions of one block for the prover, with every flag, and with sources of which some bits are known."""

import random

EDGES = (0, 1, 2, 3, 4, 7, 10, 16, 255, 0xFFFF, 0xFF00, 0xFFFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFFFFF0)
WIDE_EDGES = (*EDGES, 1 << 32, 5 << 32, (1 << 33) - 1, 1 << 63, (1 << 63) - 1, -1, -2, -7, -(1 << 32))
DIVISORS = (0, 1, 2, 3, 5, 7, 8, 10, 14, 641, 0x7FFFFFFF, 0x80000000, 0xC0000001, -1, -3, -4, -7)
AMOUNTS = (0, 1, 2, 4, 8, 8, 15, 16, 16, 17, 24, 31, 32, 40, 63)
WRAPS = ("", "", "nsw", "nuw", "nsw nuw")
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), WRAPS),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("", "", "exact")),
    "or": ("", "disjoint"),
}
BINARY = "add add sub mul and and or xor smin smax umin umax".split()
RARE_BINARY = "mul_high_u mul_high_s pack_halves pack_halves pack_halves uadd_sat usub_sat sadd_sat ssub_sat".split()
SHIFTS = ("shl", "lshr", "ashr")
PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
TYPES = ("i1", "i32", "i64")
PARAMETERS = (1, 1, 2, 2)  # in dwords. The last is uniform


class Fragment:
    """A tree, grown from its root. An opcode and a few constants tend to recur, since most rules need that."""

    def __init__(self, seed):
        self.name, self.draw = f"fragment{seed}", random.Random(seed)
        self.lines, self.made, self.arguments = [], {0: [], 1: [], 2: []}, {}
        self.amounts = self.draw.sample(AMOUNTS, 2)
        self.usual_binary = self.draw.choice(BINARY)
        root = self.draw.choice(self.roots())
        self.pass_name = self.pass_for(root)
        self.system = "hsa"
        self.lines.append("  return " + ", ".join(root()))

    def roots(self):
        return [self.arithmetic] * 10 + [self.access] * 2 + [self.division] * 2 + [self.indexing, self.twins]

    def pass_for(self, root):
        return "legalize" if root == self.division else "simplify"

    def text(self):
        parameters = [f"  parameter dwords={dwords}" for dwords in PARAMETERS]
        parameters[-1] += " scalar"
        arguments = [f"  {name}:{PARAMETERS[at]} = argument.{at}" for at, name in self.arguments.items()]
        return "\n".join(
            [f"function @{self.name}", *parameters, "  frame bytes=64", "entry:", *arguments, *self.lines, ""]
        )

    def chance(self, share):
        return self.draw.random() < share

    def emit(self, opcode, dwords, *sources, fields=None):
        name = f"%v{len(self.lines)}"
        if fields is None:
            fields = self.draw.choice(FLAGS.get(opcode.split(".")[0], [""])) if dwords else ""
        self.lines.append(f"  {name}:{dwords} = {opcode} {', '.join(sources)}" + (f" :: {fields}" if fields else ""))
        self.made.setdefault(dwords, []).append(name)
        return name

    def argument(self, dwords):
        at = self.draw.choice([at for at, size in enumerate(PARAMETERS) if size == dwords])
        return self.arguments.setdefault(at, f"%a{at}")

    def constant(self, dwords):
        if dwords == 0:
            return self.draw.choice(["true", "false"])
        low_bits = (1 << self.draw.choice(self.amounts) % 32) - 1
        number = self.draw.choice([low_bits, self.draw.choice(EDGES if dwords == 1 else WIDE_EDGES)])
        return f"{number}:{dwords}"

    def amount(self, depth):
        return str(self.draw.choice(self.amounts)) if self.chance(0.8) else self.value(1, min(depth, 1))

    def value(self, dwords, depth):
        if self.made[dwords] and self.chance(0.12):
            return self.draw.choice(self.made[dwords])
        if self.chance(0.02):
            return f"undef:{dwords}"
        if self.chance(0.06):
            return self.constant(dwords)
        if dwords == 0:
            return self.boolean(depth - 1)
        if depth <= 0:
            return self.leaf(dwords)
        return self.operation(dwords, depth - 1)

    def leaf(self, dwords):
        shape = self.draw.randrange(10)
        if dwords == 2:
            if shape < 4:
                return self.argument(2)
            low = self.leaf(1)
            if shape == 4:
                return self.emit("pack", 2, "0", low)
            return self.emit("pack", 2, low, "0" if shape < 8 else self.emit("ashr.i32", 1, low, "31", fields=""))
        x = self.argument(1)
        if shape < 3:
            return x
        if shape == 3:
            return self.emit("pack_halves.i32", 1, x, self.argument(1))
        if shape == 4:
            return self.emit("freeze.i32", 1, x)
        if shape == 5:
            return self.emit("extract_s.i32", 1, x, self.draw.choice(["0", "8"]), self.draw.choice(["8", "16"]))
        if shape == 6:
            return self.emit("or.i32", 1, x, self.constant(1), fields="")
        if shape == 7:
            return self.emit("lshr.i32", 1, x, str(self.draw.choice([1, 12, 24, *self.amounts])))
        return self.emit("and.i32", 1, x, self.constant(1))

    def other(self, dwords, depth):
        return self.constant(dwords) if self.chance(0.5) else self.value(dwords, depth - 1)

    def boolean(self, depth):
        if depth > 0 and self.chance(0.4):
            if self.chance(0.4):
                return self.emit("select.i1", 0, self.value(0, depth), self.other(0, depth), self.other(0, depth))
            return self.emit(
                f"{self.draw.choice(['and', 'or', 'xor', 'xor'])}.i1", 0, self.value(0, depth), self.other(0, depth)
            )
        dwords = self.draw.choice([1, 2])
        x = self.value(dwords, depth)
        if dwords == 1 and self.chance(0.3):
            x = self.emit("freeze.i32", 1, x)
        return self.emit(f"icmp.{self.draw.choice(PREDICATES)}.{TYPES[dwords]}", 0, x, self.other(dwords, depth))

    def operation(self, dwords, depth):
        type_name, shape = TYPES[dwords], self.draw.random()
        if shape < 0.4:
            opcode = self.usual_binary if self.chance(0.5) else self.draw.choice(BINARY)
            x = self.value(dwords, depth)
            if self.chance(0.08):
                x = self.emit(f"sub.{type_name}", dwords, f"0:{dwords}", x)
            return self.emit(f"{opcode}.{type_name}", dwords, x, self.other(dwords, depth))
        if shape < 0.65:
            return self.emit(
                f"{self.draw.choice(SHIFTS)}.{type_name}", dwords, self.value(dwords, depth), self.amount(depth)
            )
        if shape < 0.75:
            condition = self.draw.choice(self.made[0]) if self.made[0] else self.value(0, min(depth, 2))
            return self.emit(
                f"select.{type_name}", dwords, condition, self.other(dwords, depth + 1), self.other(dwords, depth)
            )
        if dwords == 2:
            if shape < 0.9:
                return self.emit(
                    f"mul_wide_{self.draw.choice('us')}.i64", 2, self.value(1, depth), self.other(1, depth)
                )
            return self.emit("pack", 2, self.value(1, depth), self.other(1, depth))
        return self.rare_dword(depth)

    def rare_dword(self, depth):
        shape = self.draw.randrange(12)
        if shape == 0:
            bits = self.draw.choice([8, 16])
            signed = self.emit("extract_s.i32", 1, self.value(1, depth), "4", str(bits))
            return self.emit("xor.i32", 1, self.emit("and.i32", 1, signed, str((1 << bits) - 1)), signed)
        if shape < 4:
            first = self.draw.choice([0, 0, 4, 8, 16, 24])
            bits = min(self.draw.choice([1, 8, 16]), 32 - first)
            return self.emit(f"extract_{self.draw.choice('us')}.i32", 1, self.value(1, depth), str(first), str(bits))
        if shape == 4 and self.chance(0.5):
            arms = [self.constant(1), self.emit("lshr.i32", 1, self.value(1, depth), "16")]
            half = self.emit("select.i32", 1, self.value(0, 1), *self.draw.sample(arms, 2))
            return self.emit("pack_halves.i32", 1, half, self.other(1, depth))
        if shape < 8:
            x = self.value(1, depth)
            y = self.emit("lshr.i32", 1, x, "16", fields="") if self.chance(0.1) else self.other(1, depth + 1)
            return self.emit(f"{self.draw.choice(RARE_BINARY)}.i32", 1, x, y)
        if shape == 8:
            return self.emit(
                f"{self.draw.choice(['abs', 'freeze', 'freeze', 'bit_reverse'])}.i32", 1, self.value(1, depth)
            )
        if shape == 9:
            dwords, opcode = (
                self.draw.choice([1, 2]),
                self.draw.choice(["leading_zeros", "trailing_zeros", "pop_count"]),
            )
            return self.emit(f"{opcode}.{TYPES[dwords]}", 1, self.value(dwords, 0))
        high, low = self.other(1, depth), self.value(1, depth)
        if shape == 10:
            return self.emit("funnel_right.i32", 1, high, low, self.amount(depth))
        return self.emit("permute.i32", 1, high, low, self.draw.choice(["0x05040100", "0x0c0c0703", "0x0d080b02"]))

    def read_in_part(self, value, dwords):
        """So that only some of its bits are wanted."""
        if dwords == 0 or self.chance(0.5):
            return value
        if dwords == 2:
            value = f"{value}[{self.draw.randrange(2)}]"
        return value if self.chance(0.4) else self.emit("and.i32", 1, value, self.constant(1))

    def arithmetic(self):
        dwords, depth = self.draw.choice([0, 1, 1, 1, 2, 2]), self.draw.choice([0, 1, 1, 2])
        if dwords == 1 and self.chance(0.02):
            return [self.emit("add.i32", 1, "frame0+4", self.constant(1))]
        return [self.read_in_part(self.operation(dwords, depth) if dwords else self.boolean(depth + 1), dwords)]

    def twins(self):
        """One chain twice, each time with flags of its own, and then a question about the second."""
        x, y = self.leaf(1), self.leaf(1)
        first, steps = (
            self.draw.choice(["add", "sub", "mul"]),
            self.draw.sample(["xor", "and", "or", "umin"], self.draw.randint(0, 2)),
        )
        x, y = (self.emit("lshr.i32", 1, each, "1", fields="") for each in (x, y))
        ends = []
        for _ in range(2):
            value = self.emit(f"{first}.i32", 1, x, y)
            for step in steps:
                value = self.emit(f"{step}.i32", 1, value, x, fields="")
            value = self.emit("freeze.i32", 1, value) if self.chance(0.2) else value
            ends += [value, self.emit("lshr.i32", 1, value, self.draw.choice(["31", "30"]), fields="")]
        return ends

    def index(self):
        """A dword with constants in it that could move out."""
        value = self.leaf(1)
        for _ in range(self.draw.randint(1, 2)):
            opcode = self.draw.choice(["add", "add", "add", "or", "mul", "shl"])
            other = (
                self.leaf(1) if opcode == "add" and self.chance(0.3) else self.draw.choice(["1", "2", "3", "12", "-1"])
            )
            value = self.emit(f"{opcode}.i32", 1, value, other)
        return value

    def wide_offset(self):
        index, scale = self.index() if self.chance(0.7) else self.leaf(1), self.draw.choice(["1", "2", "12"])
        if self.chance(0.2):
            return self.emit(f"mul_wide_{self.draw.choice('us')}.i64", 2, index, scale)
        offset = self.emit(
            "pack", 2, index, "0" if self.chance(0.6) else self.emit("ashr.i32", 1, index, "31", fields="")
        )
        return self.emit("shl.i64", 2, offset, scale) if self.chance(0.4) else offset

    def address(self, space):
        if space in ("local", "private"):
            return self.index()
        address = self.arguments.setdefault(3, "%a3") if self.chance(0.8) else self.argument(2)
        for _ in range(self.draw.choice([0, 1, 1, 2, 2])):
            step = self.draw.choice([self.wide_offset] * 4 + [lambda: self.argument(2)] * 2 + [lambda: "8:2"])()
            address = self.emit("add.i64", 2, address, step)
        return address

    def access(self):
        space = self.draw.choice(["global", "global", "constant", "local", "private", "flat"])
        type_name, size = self.draw.choice([("i8", 1), ("i16", 2), ("i32", 4)])
        align, address = self.draw.choice([0, size.bit_length() - 1, 2]), self.address(space)
        fields = f"space={space} align-log2={align} offset={self.draw.choice([0, 0, 1, 4])}" + " invariant" * (
            space == "constant"
        )
        if self.chance(0.15):
            self.pass_name, self.system = "legalize", "mesa"
        if space != "constant" and self.chance(0.25):
            self.lines.append(f"  store.{type_name} {address}, {self.value(1, 1)} :: {fields}")
            return []
        loaded = self.emit(
            f"load.{'signed.' if size < 4 and self.chance(0.3) else ''}{type_name}", 1, address, fields=fields
        )
        if size == 4:
            return [self.read_in_part(loaded, 1) if self.chance(0.7) else self.emit("pack_halves.i32", 1, loaded, "7")]
        bits, pair = str(8 * size), self.emit("pack_halves.i32", 1, "7", loaded)
        readers = [
            ("extract_s.i32", loaded, "0", bits),
            ("copy", loaded),
            ("ashr.i32", pair, "16"),
            ("lshr.i32", pair, "20"),
        ]
        return [
            self.emit(opcode, 1, *sources, fields="")
            for opcode, *sources in self.draw.sample(readers, self.draw.randint(1, 2))
        ]

    def indexing(self):
        dwords = self.draw.choice([2, 3, 4, 10])
        whole = self.emit("pack", dwords, *(self.value(1, 0) for _ in range(dwords)))
        index, offset = self.index() if self.chance(0.7) else self.leaf(1), str(self.draw.randrange(2))
        if self.chance(0.5):
            return [self.emit("extract_dynamic.i32", 1, whole, index, offset)]
        return [self.emit("insert_dynamic.i32", dwords, whole, index, offset, self.leaf(1))]

    def division(self):
        dwords, opcode = self.draw.choice([1, 1, 2]), self.draw.choice(["udiv", "urem", "sdiv", "srem"])
        divisor = f"{self.draw.choice(DIVISORS)}:{dwords}"
        if self.chance(0.15):
            divisor = self.emit(f"shl.{TYPES[dwords]}", dwords, f"1:{dwords}", self.leaf(1))
        elif self.chance(0.1):
            divisor = self.leaf(dwords)
        return [self.emit(f"{opcode}.{TYPES[dwords]}", dwords, self.leaf(dwords), divisor)]
