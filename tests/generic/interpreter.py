"""An interpreter of generic IR, written from docs/generic-ir.md.

Each work-item is the only active lane of a wave of its own, and runs from one barrier to the next in turn. Each dword
of a value may be poison. Where the rules leave a choice, the interpreter takes random bits and marks them vague. A run
of the code before a pass is `strict`: it gives up where a vague value would steer it, and what it stores vaguely is not
compared. A run of the code after a pass just takes the random bits, which shows whether the pass relied on them.
"""

import zlib
from typing import NamedTuple

import arithmetic
from arithmetic import DWORD

APERTURES = {"local": 0x7F000001, "private": 0x7F000002}
KERNARG_ADDRESS = 0x1000
FRAME_STRIDE = 0x1000
MOST_STEPS = 20000
VAGUE, POISON = -1, -2  # in place of a byte of memory
ATOMICS = ("add", "sub", "and", "or", "xor", "smax", "smin", "umax", "umin")


class Undefined(Exception):
    """The code did what the rules forbid."""


class Value(NamedTuple):
    bits: int
    poison: int = 0  # a bit for each dword
    vague: int = 0  # likewise


def every(dwords):
    return (1 << max(dwords, 1)) - 1


class Workgroup:
    """Memory has no bounds, but for private objects. A byte that nothing has written is a hash of its address."""

    def __init__(self, functions, random, strict, kernarg=b"", witnesses=None):
        self.functions, self.random, self.strict = functions, random, strict
        self.bytes = {("global", KERNARG_ADDRESS + at): byte for at, byte in enumerate(kernarg)}
        self.stored = set()
        self.handed_over = set()  # what was stored before a barrier
        self.volatile_stores = []
        # What each freeze that has a `witness` field picks. See `WorkItem.freeze`.
        self.witnesses = witnesses or {}

    def run(self, kernel, ids):
        waiting = [WorkItem(self, each).call(self.functions[kernel], []) for each in ids]
        while waiting:
            waiting = [item for item in waiting if next(item, None)]
            self.handed_over |= self.stored
        return self


class WorkItem:
    def __init__(self, group, identity):
        self.group, self.identity, self.random = group, identity, group.random
        self.values, self.frame_addresses = {}, []
        self.private, self.private_ends = {}, []
        self.stored = set()
        self.steps = 0

    def call(self, function, arguments):
        """A generator, which yields at each barrier and returns the results."""
        caller = self.values, self.frame_addresses
        self.values = {f"argument {at}": value for at, value in enumerate(arguments)}
        self.frame_addresses = [self.allocate(size) for size in function.frame_bytes]
        previous, block = None, next(iter(function.blocks))
        while True:
            insts = function.blocks[block]
            phis = [inst for inst in insts if inst.opcode == "phi"]
            self.values.update(
                {phi.results[0].name: self.read(phi.sources[phi.blocks.index(previous)]) for phi in phis}
            )
            for inst in insts[len(phis) : -1]:
                yield from self.execute(inst)
            self.steps += len(insts)
            last = insts[-1]
            if last.opcode == "unreachable" or self.steps > MOST_STEPS:
                raise Undefined("it reaches unreachable code, or never ends")
            if last.opcode == "return":
                results = [self.read(source) for source in last.sources]
                self.values, self.frame_addresses = caller
                return results
            takes_first = last.opcode == "jump" or self.definite(self.read(last.sources[0]), "a branch")
            previous, block = block, last.blocks[0 if takes_first else 1]

    def allocate(self, size):
        address = FRAME_STRIDE * (len(self.private_ends) + 1)
        self.private_ends.append(address + size)
        return address

    def execute(self, inst):
        sources = [self.read(source) for source in inst.sources]
        if inst.opcode == "call":
            results = yield from self.call(self.group.functions[inst.sources[0].name], sources[1:])
        elif inst.variant == "barrier":
            results = []
            yield True
        else:
            results = [self.compute(inst, sources)]
        for place, value in zip(inst.results, results, strict=False):
            self.values[place.name] = value._replace(bits=value.bits % (1 << (32 * place.dwords or 1)))

    def read(self, operand):
        if operand.kind == "value":
            whole = self.values[operand.name]
            if operand.dwords == 0:
                return whole
            first, mask = operand.number, every(operand.dwords)
            bits = (whole.bits >> 32 * first) % (1 << 32 * operand.dwords)
            return Value(bits, whole.poison >> first & mask, whole.vague >> first & mask)
        if operand.kind == "undef":
            return self.anything(operand.dwords)
        if operand.kind == "frame":
            return Value((self.frame_addresses[int(operand.name)] + operand.number) & DWORD)
        return Value(operand.number)

    def anything(self, dwords):
        return Value(self.random.getrandbits(32 * dwords or 1), vague=every(dwords) if self.group.strict else 0)

    def definite(self, value, use):
        if value.poison or value.vague:
            raise Undefined(f"{use} depends on poison or Undef")
        return value.bits

    def compute(self, inst, sources):
        if inst.opcode in arithmetic.INTEGER:
            return self.integer(inst, sources)
        if inst.opcode == "icmp" or inst.opcode == "rcp" or inst.opcode in arithmetic.FLOAT:
            return self.without_poison(inst, sources)
        return getattr(self, inst.opcode)(inst, *sources)

    def integer(self, inst, sources):
        width, mask = 32 * inst.sources[0].dwords or 1, every(inst.results[0].dwords)
        numbers = [source.bits for source in sources]
        bits = arithmetic.INTEGER[inst.opcode](width, *numbers)
        is_vague = any(source.vague for source in sources)
        is_poison = any(source.poison for source in sources)
        if len(numbers) == 2:
            may_break = inst.fields.keys() & {"nsw", "nuw", "exact", "disjoint"} or inst.opcode[1:] in ("div", "rem")
            is_poison |= bool(may_break) and (
                is_vague or arithmetic.breaks_promise(inst.opcode, inst.fields, width, *numbers)
            )
        if inst.opcode in ("mul_u24", "mul_s24") and not arithmetic.fits_24_bits(inst.opcode, *numbers):
            top = self.anything(1)
            bits, is_vague = bits & 0xFFFFFF | top.bits << 24, is_vague or top.vague
        return Value(bits, mask if is_poison else 0, mask if is_vague else 0)

    def without_poison(self, inst, sources):
        """A comparison or a float operation gives any one value for poison."""
        if any(source.poison or source.vague for source in sources):
            return self.anything(inst.results[0].dwords)
        numbers = [source.bits for source in sources]
        if inst.opcode == "icmp":
            return Value(arithmetic.compare(inst.variant, *numbers, 32 * inst.sources[0].dwords))
        if inst.opcode == "rcp":
            return Value(arithmetic.reciprocal(numbers[0], self.random))
        return Value(arithmetic.FLOAT[inst.opcode](*numbers))

    def freeze(self, inst, x):
        """It keeps the bits that the broken promise left, since those contradict the facts that rested on it.

        A test learns what the code after a pass picked from a store, and has the code before it pick the same.
        """
        if not x.poison and not x.vague:
            return x
        if (witness := (self.identity, inst.results[0].name)) in self.group.witnesses:
            return Value(self.group.witnesses[witness])
        return Value(x.bits, vague=int(self.group.strict))

    def select(self, inst, condition, if_true, if_false):
        chosen = if_true if condition.bits else if_false
        if condition.vague:
            return Value(chosen.bits, if_true.poison | if_false.poison, every(inst.results[0].dwords))
        return chosen

    def copy(self, inst, x):
        return x

    def pack(self, inst, *pieces):
        bits = poison = vague = at = 0
        for operand, piece in zip(inst.sources, pieces, strict=True):
            bits, poison, vague = bits | piece.bits << 32 * at, poison | piece.poison << at, vague | piece.vague << at
            at += operand.dwords
        return Value(bits, poison, vague)

    def chosen_dword(self, inst, index, offset):
        at = index.bits + offset.bits
        return None if index.poison or index.vague or at >= inst.sources[0].dwords else at

    def extract_dynamic(self, inst, whole, index, offset):
        if (at := self.chosen_dword(inst, index, offset)) is None:
            return Value(self.random.getrandbits(32), poison=1)
        return Value(whole.bits >> 32 * at, whole.poison >> at & 1, whole.vague >> at & 1)

    def insert_dynamic(self, inst, whole, index, offset, dword):
        if (at := self.chosen_dword(inst, index, offset)) is None:
            return Value(whole.bits, poison=every(inst.results[0].dwords))
        bits = whole.bits & ~(DWORD << 32 * at) | dword.bits << 32 * at
        return Value(bits, whole.poison & ~(1 << at) | dword.poison << at, whole.vague & ~(1 << at) | dword.vague << at)

    def argument(self, inst):
        return self.values[f"argument {inst.variant or 0}"]

    def input(self, inst):
        return Value({"kernarg-pointer": KERNARG_ADDRESS, "workitem-id-x": self.identity}[inst.variant])

    def aperture(self, inst):
        return Value(APERTURES[inst.variant])

    def fence(self, inst):
        return None

    def intrinsic(self, inst, *sources):
        lane = self.identity % 64
        if inst.variant == "readfirstlane":
            return sources[0]
        if inst.variant == "ballot":
            return Value(self.definite(sources[0], "a ballot") << lane)
        lanes_below = ((1 << lane) - 1 >> {"mbcnt-lo": 0, "mbcnt-hi": 32}[inst.variant]) & DWORD
        return sources[1]._replace(bits=(sources[0].bits & lanes_below).bit_count() + sources[1].bits)

    def places(self, inst, address, size):
        """The memory and the address of each byte of an access."""
        start = self.definite(address, "an address") + int(inst.fields.get("offset", 0))
        start %= 1 << 32 * inst.sources[0].dwords
        if start % (1 << int(inst.fields.get("align-log2", 0))):
            raise Undefined("an address is less aligned than its access says")
        space = inst.fields.get("space", "flat")
        if space == "flat":
            # The hardware picks the memory by the base alone.
            space = next((name for name, high in APERTURES.items() if high == address.bits >> 32), "global")
            start &= DWORD if space != "global" else -1
        if space == "private":
            owner = start // FRAME_STRIDE - 1
            if not 0 <= owner < len(self.private_ends) or start + size > self.private_ends[owner]:
                raise Undefined("a private access leaves its object")
        return [("global" if space == "constant" else space, start + at) for at in range(size)]

    def byte_at(self, place):
        if place[0] == "private":
            return self.private.get(place, VAGUE)
        return self.group.bytes[place] if place in self.group.bytes else zlib.crc32(repr(place).encode()) & 0xFF

    def load(self, inst, address):
        size = {"i8": 1, "i16": 2}.get(inst.type, 4 * inst.results[0].dwords)
        places = self.places(inst, address, size)
        if "invariant" in inst.fields or "unclobbered" in inst.fields:
            if not (self.stored.isdisjoint(places) and self.group.handed_over.isdisjoint(places)):
                raise Undefined("a load that is marked as reading what nothing has written reads a store")
        bits = poison = vague = 0
        for at, place in enumerate(places):
            byte = self.byte_at(place)
            poison |= (byte == POISON) << at // 4
            vague |= (byte == VAGUE and self.group.strict) << at // 4
            bits |= (byte if byte >= 0 else self.random.getrandbits(8)) << 8 * at
        return Value(arithmetic.signed(bits, 8 * size) if inst.variant == "signed" else bits, poison, vague)

    def store(self, inst, address, value):
        size = {"i8": 1, "i16": 2}.get(inst.type, 4 * inst.sources[1].dwords)
        places = self.places(inst, address, size)
        for at, place in enumerate(places):
            byte = value.bits >> 8 * at & 0xFF
            if value.poison >> at // 4 & 1 and place[0] == "private":
                byte = POISON
            elif (value.poison | value.vague) >> at // 4 & 1:
                byte = VAGUE if self.group.strict else self.random.getrandbits(8)
            (self.private if place[0] == "private" else self.group.bytes)[place] = byte
        if places[0][0] != "private":
            self.stored.update(places)
            self.group.stored.update(places)
        if "volatile" in inst.fields:
            self.group.volatile_stores.append((self.identity, places[0]))

    def atomic(self, inst, address, value):
        old = self.load(inst, address)
        assert inst.variant in ATOMICS
        bits = arithmetic.INTEGER[inst.variant](32 * inst.results[0].dwords, old.bits, value.bits)
        self.store(inst, address, Value(bits, value.poison, old.vague | value.vague))
        return old
