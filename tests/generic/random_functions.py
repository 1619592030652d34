"""Draws kernels in generic IR that give every pass on it something to do, and something to get wrong."""

import random
import struct

WORK_ITEMS = (0, 65, 130, 195)
# Far apart, since an index may take any value. The first two stand for `noalias` arguments.
BUFFERS = {2: 1 << 44, 3: 2 << 44}
RESULTS, WITNESSES, TABLE = 3 << 44, 4 << 44, 5 << 44
EDGES = (0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 255, 0xFFFF, 0xFF00, 0x7FFFFFFE, 0x7FFFFFFF, 0x80000000, -1, -2, -16)
SCALARS = 4
ARRAY_DWORDS = (4, 12)
FLAGS = {
    "add": ["nsw", "nuw"],
    "sub": ["nsw", "nuw"],
    "mul": ["nsw", "nuw"],
    "shl": ["nsw", "nuw"],
    "or": ["disjoint"],
    "lshr": ["exact"],
    "ashr": ["exact"],
}
BINARY = "add add add sub mul and and or xor smin smax umin umax".split()
PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()


def kernarg_of(draw):
    scalars = [
        draw.choice([draw.choice(EDGES), draw.getrandbits(32), draw.randrange(16)]) % 2**32 for _ in range(SCALARS)
    ]
    return struct.pack(f"5Q{SCALARS}I", *BUFFERS.values(), RESULTS, WITNESSES, TABLE, *scalars)


class Kernel:
    """`safe` values are never poison, so they may steer and address. `risky` ones may be poison."""

    library = ""  # the functions that it may call

    def __init__(self, seed):
        self.name, self.draw = f"kernel{seed}", random.Random(seed)
        self.lines, self.count, self.block = [], 0, None
        self.safe, self.risky = [], []
        self.witnesses = []  # the freezes whose results are stored there, in order
        self.results = 0
        self.begin()
        self.statements(self.draw.randint(6, 14), depth=0)
        for value in self.safe[-3:] + self.risky[-3:]:
            self.observe(value)
        self.lines.append("  return")

    def text(self):
        frames = "".join(f"  frame bytes={4 * dwords}\n" for dwords in ARRAY_DWORDS)
        return (
            f"function @{self.name} convention=kernel max-workgroup-size=256\n{frames}" + "\n".join(self.lines) + "\n"
        )

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, opcode, *sources, dwords=1, fields=""):
        name = self.fresh("%v") if dwords is not None else ""
        result = f"{name}:{dwords} = " if name else ""
        self.lines.append(
            f"  {result}{opcode} {', '.join(map(str, sources))}".rstrip() + (f" :: {fields}" if fields else "")
        )
        return name

    def start_block(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def begin(self):
        self.start_block("entry")
        kernarg = self.emit("input.kernarg-pointer.i64", dwords=2)
        self.id = self.emit("input.workitem-id-x.i32")

        def argument(offset, dwords):
            fields = f"space=constant invariant align-log2=2 offset={offset}"
            return self.emit("load.i32", kernarg, dwords=dwords, fields=fields)

        self.buffers = {number: argument(8 * at, 2) for at, number in enumerate(BUFFERS)}
        row = self.emit("pack", self.emit("shl.i32", self.id, 12), 0, dwords=2)
        self.own_results, self.own_witnesses = (self.emit("add.i64", argument(at, 2), row, dwords=2) for at in (16, 24))
        self.table = argument(32, 2)
        self.uniform = [argument(40 + 4 * at, 1) for at in range(SCALARS)]
        self.safe += [self.id, *self.uniform]
        for frame, dwords in enumerate(ARRAY_DWORDS):
            for at in range(dwords):
                self.emit(
                    "store.i32", f"frame{frame}+{4 * at}", self.pick(), dwords=None, fields="space=private align-log2=2"
                )

    def pick(self, pool=None):
        pool = pool or self.safe
        return pool[-1 - min(int(self.draw.expovariate(0.3)), len(pool) - 1)]

    def pick_any(self):
        return self.pick(self.risky) if self.risky and self.draw.random() < 0.5 else self.pick()

    def constant(self):
        return self.draw.choice(EDGES)

    def condition(self):
        other = self.draw.choice([self.pick(), self.constant()])
        return self.emit(f"icmp.{self.draw.choice(PREDICATES)}.i32", self.pick(), other, dwords=0)

    def widen(self, dword, is_signed):
        return self.emit("pack", dword, self.emit("ashr.i32", dword, 31) if is_signed else 0, dwords=2)

    def observe(self, value):
        fields = f"space=global align-log2=2 object=4 offset={4 * self.results}"
        self.emit("store.i32", self.own_results, value, dwords=None, fields=fields)
        self.results += 1

    def statements(self, count, depth):
        kinds = [self.integer] * 4 + [
            self.promise,
            self.wide,
            self.divide,
            self.accesses,
            self.accesses,
            self.indexed_row,
        ]
        kinds += [self.private_array, self.tuple_index, self.twins, self.atomic]
        kinds += [self.branch, self.loop] * (depth < 2) + [self.frozen, self.hand_over] * (depth == 0)
        for _ in range(count):
            kind = self.draw.choice(kinds)
            kind(depth) if kind in (self.branch, self.loop) else kind()

    def operation(self, x, y):
        """An opcode and its sources."""
        shape = self.draw.random()
        if shape < 0.25:
            return self.draw.choice(["shl", "lshr", "ashr"]), x, self.draw.choice([1, 1, 8, 16, 20, 24, 31, y])
        if shape < 0.35:
            first = self.draw.choice([0, 0, 8, 16])
            return self.draw.choice(["extract_u", "extract_s"]), x, first, self.draw.choice([8, 16])
        if shape < 0.42:
            return "pack_halves", x, y
        return self.draw.choice(BINARY), x, self.draw.choice([y, self.constant()])

    def integer(self):
        opcode, *sources = self.operation(self.pick(), self.pick())
        value = self.emit(f"{opcode}.i32", *sources)
        self.safe.append(
            self.emit("select.i32", self.condition(), value, self.pick()) if self.draw.random() < 0.2 else value
        )

    def promise(self):
        opcode, *sources = self.operation(self.pick_any(), self.pick_any())
        self.risky.append(self.emit(f"{opcode}.i32", *sources, fields=self.draw.choice(FLAGS.get(opcode, [""]))))

    def positive_sum(self):
        """Two sources that are known not to be negative, so that `nsw` says something of the result."""
        halves = [self.emit("lshr.i32", self.pick(), 1) for _ in range(2)]
        opcode = self.draw.choice(["add", "add", "mul", "shl"])
        return f"{opcode}.i32", halves[0], 1 if opcode == "shl" else halves[1]

    def twins(self):
        """The same chain twice, first on a promise that may be broken."""
        first = self.positive_sum()
        steps = [
            (self.draw.choice(["xor", "or", "and", "umin"]), self.draw.choice(first[1:]))
            for _ in range(self.draw.randint(0, 2))
        ]
        for fields, pool in (("nsw", self.risky), ("", self.safe)):
            value = self.emit(*first, fields=fields)
            for opcode, other in steps:
                value = self.emit(f"{opcode}.i32", value, other)
            pool.append(value)
            self.observe(value)
            self.observe(self.emit("xor.i32", value, self.pick()))
        self.observe(self.emit(self.draw.choice(["lshr.i32", "ashr.i32"]), value, 31))

    def frozen(self):
        value = self.emit(
            "freeze.i32", self.draw.choice([self.emit(*self.positive_sum(), fields="nsw"), self.pick_any()])
        )
        fields = f"space=global align-log2=2 object=5 volatile offset={4 * len(self.witnesses)}"
        self.emit("store.i32", self.own_witnesses, value, dwords=None, fields=fields)
        self.witnesses.append(value[1:])
        self.observe(self.emit("select.i32", self.emit("icmp.slt.i32", value, 0, dwords=0), 0, value))
        self.safe.append(value)

    def wide_value(self):
        if self.draw.random() < 0.3:
            return self.emit("pack", self.pick(), self.pick(), dwords=2)
        return self.widen(self.pick(), self.draw.random() < 0.5)

    def wide(self):
        opcode = self.draw.choice([*BINARY, "shl", "lshr", "ashr"])
        other = self.draw.choice([self.pick(), 3, 32, 40]) if "sh" in opcode else self.wide_value()
        value = self.emit(f"{opcode}.i64", self.wide_value(), other, dwords=2)
        self.safe += self.draw.sample([f"{value}[0]", f"{value}[1]"], self.draw.randint(1, 2))

    def divide(self):
        opcode = self.draw.choice(["udiv", "urem", "sdiv", "srem"])
        if self.draw.random() < 0.4:
            divisor = self.draw.choice([self.wide_value(), self.wide_value(), f"{self.constant() or 10}:2"])
            value = self.emit(f"{opcode}.i64", self.wide_value(), divisor, dwords=2)
            self.risky += [f"{value}[0]", f"{value}[1]"]
        else:
            dividend = self.emit("lshr.i32", self.pick(), self.draw.choice([0, 0, 11, 16]))
            self.risky.append(
                self.emit(f"{opcode}.i32", dividend, self.draw.choice([self.pick(), self.constant() or 10]))
            )
        self.observe(self.risky[-1])

    def place(self):
        """An address that is a multiple of 16, and the fields of an access to it."""
        space = self.draw.choice(["global", "global", "local", "flat"])
        step = self.emit("and.i32", self.pick(), 16) if self.draw.random() < 0.5 else 0
        if space == "local":
            return step, "space=local"
        if space == "flat" and self.draw.random() < 0.5:
            return self.emit("pack", step, self.emit("aperture.local.i32"), dwords=2), "space=flat"
        number = self.draw.choice(list(self.buffers))
        address = self.emit("add.i64", self.buffers[number], self.emit("pack", step, 0, dwords=2), dwords=2)
        return address, f"space={space} object={self.draw.choice([0, number, number])}"

    def access(self, address, fields, offset, size, stores):
        type_name, dwords = {1: "i8", 2: "i16"}.get(size, "i32"), max(size // 4, 1)
        align = self.draw.choice([0, 4, 4, 4])
        fields += f" offset={offset} align-log2={min(align, (offset & -offset or 16).bit_length() - 1)}"
        if stores:
            pieces = [self.pick() for _ in range(dwords)]
            self.emit(
                f"store.{type_name}", address, self.emit("pack", *pieces, dwords=dwords), dwords=None, fields=fields
            )
            return
        extension = "signed." if size < 4 and self.draw.random() < 0.3 else ""
        value = self.emit(f"load.{extension}{type_name}", address, dwords=dwords, fields=fields)
        self.safe.append(f"{value}[{self.draw.randrange(dwords)}]")
        if size < 4 and self.draw.random() < 0.6:
            self.read_narrow(value, 8 * size)
        else:
            self.observe(self.safe[-1])

    def read_narrow(self, value, bits):
        """In several ways, also as the upper half of a pair."""
        self.safe.pop()
        pair = self.emit("pack_halves.i32", 7, value)
        readers = [("extract_s.i32", value, 0, bits), ("and.i32", value, (1 << bits) - 1), ("lshr.i32", value, 4)]
        readers += [("ashr.i32", pair, 16), ("lshr.i32", pair, 20), ("lshr.i32", pair, 16)]
        for reader in self.draw.sample(readers, 2):
            self.safe.append(self.emit(*reader))
            self.observe(self.safe[-1])

    def accesses(self):
        """Neighbours that would merge, with others in between that may or may not let them."""
        (address, fields), size = self.place(), self.draw.choice([1, 2, 2, 4, 4, 4, 8])
        stores = self.draw.random() < 0.4
        for at in self.draw.sample(range(4), self.draw.randint(2, 4)):
            self.access(address, fields, size * at, size, stores)
            if self.draw.random() < 0.3:
                self.access(*self.place(), 4 * self.draw.randrange(4), 4, self.draw.random() < 0.6)

    def hand_over(self):
        """One work-item stores and the others load, on either side of a barrier, perhaps in code of their own."""
        number = self.draw.choice(list(self.buffers))
        address, fields, first = self.buffers[number], f"space=global object={number}", 32 + 8 * self.draw.randrange(4)

        def part(writes):
            self.access(address, fields, first + 4 * writes, 4, writes)
            self.emit("fence", dwords=None, fields="order=release scope=workgroup")
            self.emit("intrinsic.barrier", dwords=None)
            self.emit("fence", dwords=None, fields="order=acquire scope=workgroup")
            if not writes:
                self.access(address, fields, first + 4, 4, False)

        wave = self.emit("intrinsic.readfirstlane.i32", self.id)
        is_writer = self.emit("icmp.eq.i32", wave, self.draw.choice(WORK_ITEMS), dwords=0)
        self.diamond(is_writer, lambda: part(True), lambda: part(False))

    def atomic(self):
        address, fields = self.place()
        operation, value = (
            self.draw.choice(["add", "sub", "or", "xor", "umax"]),
            self.draw.choice(self.uniform + [self.pick()]),
        )
        self.safe.append(
            self.emit(f"atomic.{operation}.i32", address, value, fields=fields + " align-log2=2 order=monotonic")
        )

    def indexed_row(self, index=None):
        """table[i + d] for several d, where the sum may wrap unless it promises not to."""
        index = index or self.pick()
        promises = self.draw.random() < 0.5
        if promises:
            index = self.emit("ashr.i32", index, 12) if self.draw.random() < 0.7 else self.emit("and.i32", index, 1023)
        stride = self.emit("ashr.i32", self.draw.choice(self.uniform), 12 * promises)
        is_signed, step = self.draw.random() < 0.8, self.draw.choice([stride, 1, 2])
        for _ in range(3):
            offset = self.emit("shl.i64", self.widen(index, is_signed), 2, dwords=2)
            address = self.emit("add.i64", self.table, offset, dwords=2)
            self.observe(self.emit("load.i32", address, fields="space=global align-log2=2 object=6"))
            index = self.emit("add.i32", index, step, fields="nsw" if promises else "")

    def private_array(self):
        frame = self.draw.randrange(len(ARRAY_DWORDS))
        size = self.draw.choice([1, 2, 4, 4, 4])
        elements = 4 * ARRAY_DWORDS[frame] // size
        index = self.draw.choice([self.draw.randrange(elements), self.emit("urem.i32", self.pick(), elements)])
        address = self.emit("add.i32", f"frame{frame}", self.emit("mul.i32", index, size), fields="nuw")
        fields, type_name = f"space=private align-log2={size.bit_length() - 1}", {1: "i8", 2: "i16", 4: "i32"}[size]
        if self.draw.random() < 0.5:
            self.emit(f"store.{type_name}", address, self.pick(), dwords=None, fields=fields)
        else:
            self.safe.append(self.emit(f"load.{type_name}", address, fields=fields))
            self.observe(self.safe[-1])

    def tuple_index(self):
        """The index may be out of range, and then the result is not used."""
        dwords = self.draw.choice([3, 4, 8, 12, 16])
        whole = self.emit("pack", *(self.pick() for _ in range(dwords)), dwords=dwords)
        index = self.emit(
            "and.i32", self.draw.choice([self.pick(), *self.uniform]), self.draw.choice([-1, 31, 15, 14, 3])
        )
        index = self.emit("add.i32", index, self.draw.choice([0, 0, 1, 2, -1]))
        is_inside = self.emit("icmp.ult.i32", index, dwords, dwords=0)
        if self.draw.random() < 0.5:
            value = self.emit("extract_dynamic.i32", whole, index, 0)
        else:
            changed = self.emit("insert_dynamic.i32", whole, index, 0, self.pick(), dwords=dwords)
            value = f"{changed}[{self.draw.randrange(dwords)}]"
        self.safe.append(self.emit("select.i32", is_inside, value, 5))
        self.observe(self.safe[-1])

    def within(self, body):
        """Runs `body`, whose values are not at hand afterwards. Returns two of them, and its last block."""
        safe, risky = list(self.safe), list(self.risky)
        body()
        outcome = [self.pick(), self.pick()], self.block
        self.safe, self.risky = safe, risky
        return outcome

    def diamond(self, condition, *arms):
        labels, join = [self.fresh("arm") for _ in arms], self.fresh("join")
        self.emit("branch", condition, *labels, dwords=None)
        ends = []
        for label, arm in zip(labels, arms, strict=True):
            self.start_block(label)
            ends.append(self.within(arm))
            self.emit("jump", join, dwords=None)
        self.start_block(join)
        self.safe += [self.emit("phi", *(f"{block} {values[at]}" for values, block in ends)) for at in range(2)]
        if self.draw.random() < 0.3:
            self.observe(self.emit("pack", *self.safe[-2:], dwords=2))
            self.results += 1

    def branch(self, depth):
        counts = [self.draw.choice([0, 1, 1, 3]) for _ in range(2)]
        self.diamond(self.condition(), *(lambda count=count: self.statements(count, depth + 1) for count in counts))

    def loop(self, depth):
        trips = self.emit("add.i32", self.emit("and.i32", self.pick(), 3), 1)
        promises = self.draw.random() < 0.6
        start = self.emit("ashr.i32", self.pick(), 8) if promises else self.pick()
        step, factor = (
            self.draw.choice([1, 4, self.emit("ashr.i32", self.pick(), 20)]),
            self.draw.choice([*self.uniform, 12]),
        )
        before, header, after, first_carried = self.block, self.fresh("loop"), self.fresh("after"), self.pick()
        self.emit("jump", header, dwords=None)
        self.start_block(header)
        place_of_phis = len(self.lines)
        count, counter, carried = (self.fresh("%v") for _ in range(3))
        self.safe += [carried, counter, self.emit("mul.i32", counter, factor)]
        self.observe(self.safe[-1])
        if self.draw.random() < 0.5:
            self.indexed_row(counter)
        (last_carried, _), latch = self.within(lambda: self.statements(self.draw.randint(1, 3), depth + 1))
        next_count = self.emit("add.i32", count, 1, fields="nsw nuw")
        next_counter = self.emit("add.i32", counter, step, fields="nsw" if promises else "")
        self.emit("branch", self.emit("icmp.ult.i32", next_count, trips, dwords=0), header, after, dwords=None)
        phis = [(count, 0, next_count), (counter, start, next_counter), (carried, first_carried, last_carried)]
        self.lines[place_of_phis:place_of_phis] = [f"  {name} = phi {before} {a}, {latch} {b}" for name, a, b in phis]
        self.start_block(after)
        self.safe.append(last_carried)
