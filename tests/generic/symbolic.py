"""The rules of docs/generic-ir.md in Z3's terms, for a function of one block."""

import functools
from typing import NamedTuple

import z3

FALSE = z3.BoolVal(False)
MEMORY = z3.Function("memory", z3.BitVecSort(64), z3.BitVecSort(8))
FRAME_ALIGN, FRAME_LIMIT = 4, 1 << 24
COMPARISONS = {
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "ugt": z3.UGT,
    "uge": z3.UGE,
    "ult": z3.ULT,
    "ule": z3.ULE,
    "sgt": lambda a, b: a > b,
    "sge": lambda a, b: a >= b,
    "slt": lambda a, b: a < b,
    "sle": lambda a, b: a <= b,
}
LOGIC = {"and": z3.And, "or": z3.Or, "xor": z3.Xor}


class Unsupported(Exception):
    """The function holds an instruction that has no model here."""


class Value(NamedTuple):
    bits: z3.ExprRef  # a Bool for a boolean
    poison: list  # a Bool for each dword


def either(claims):
    claims = [claim for claim in claims if claim is not FALSE]
    return z3.Or(claims) if claims else FALSE


def joined(pieces):
    """From the lowest up."""
    return z3.Concat(*reversed(pieces)) if len(pieces) > 1 else pieces[0]


def dword_of(bits, at):
    return bits if bits.size() == 32 else z3.Extract(32 * at + 31, 32 * at, bits)


def amount_for(a, amount):
    """A shift's amount is taken modulo the width."""
    if z3.is_bv_value(amount):
        return z3.BitVecVal(amount.as_long() % a.size(), a.size())
    bits = a.size().bit_length() - 1
    return z3.ZeroExt(a.size() - bits, z3.Extract(bits - 1, 0, amount))


def field(extend, a, first, bits):
    first, bits = first.as_long(), bits.as_long()
    return extend(32 - bits, z3.Extract(first + bits - 1, first, a))


def saturated(operation, a, b):
    true_result = operation(z3.SignExt(1, a), z3.SignExt(1, b))
    limited = z3.If(true_result > 2**31 - 1, 2**31 - 1, z3.If(true_result < -(2**31), -(2**31), true_result))
    return z3.Extract(31, 0, limited)


def permute(high, low, selector):
    both, picked = z3.Concat(high, low), []
    for place in range(0, 32, 8):
        pick = z3.Extract(place + 7, place, selector)
        byte = z3.If(pick == 12, z3.BitVecVal(0, 8), z3.BitVecVal(0xFF, 8))
        for at in range(8):
            byte = z3.If(pick == at, z3.Extract(8 * at + 7, 8 * at, both), byte)
        for at in range(4):
            byte = z3.If(pick == 8 + at, z3.SignExt(7, z3.Extract(16 * at + 15, 16 * at + 15, both)), byte)
        picked.append(byte)
    return joined(picked)


def first_set(a, places):
    """How many of `places` come before the first at which `a` has a one, or -1."""
    result = z3.BitVecVal(-1, 32)
    for count, place in reversed(list(enumerate(places))):
        result = z3.If(z3.Extract(place, place, a) == 1, count, result)
    return result


def bits_of(a):
    return [z3.Extract(at, at, a) for at in range(a.size())]


INTEGER = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "mul_u24": lambda a, b: a * b,
    "mul_s24": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "shl": lambda a, b: a << amount_for(a, b),
    "lshr": lambda a, b: z3.LShR(a, amount_for(a, b)),
    "ashr": lambda a, b: a >> amount_for(a, b),
    "smin": lambda a, b: z3.If(a < b, a, b),
    "smax": lambda a, b: z3.If(a > b, a, b),
    "umin": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "umax": lambda a, b: z3.If(z3.UGT(a, b), a, b),
    "abs": lambda a: z3.If(a < 0, 0 - a, a),
    "uadd_sat": lambda a, b: z3.If(z3.ULT(a + b, a), -1, a + b),
    "usub_sat": lambda a, b: z3.If(z3.ULT(a, b), 0, a - b),
    "sadd_sat": lambda a, b: saturated(INTEGER["add"], a, b),
    "ssub_sat": lambda a, b: saturated(INTEGER["sub"], a, b),
    "mul_wide_u": lambda a, b: z3.ZeroExt(32, a) * z3.ZeroExt(32, b),
    "mul_wide_s": lambda a, b: z3.SignExt(32, a) * z3.SignExt(32, b),
    "mul_high_u": lambda a, b: dword_of(INTEGER["mul_wide_u"](a, b), 1),
    "mul_high_s": lambda a, b: dword_of(INTEGER["mul_wide_s"](a, b), 1),
    "extract_u": functools.partial(field, z3.ZeroExt),
    "extract_s": functools.partial(field, z3.SignExt),
    "funnel_right": lambda high, low, n: dword_of(z3.LShR(z3.Concat(high, low), z3.ZeroExt(32, amount_for(low, n))), 0),
    "permute": permute,
    "pack_halves": lambda low, high: z3.Concat(z3.Extract(15, 0, high), z3.Extract(15, 0, low)),
    "leading_zeros": lambda a: first_set(a, range(a.size())[::-1]),
    "trailing_zeros": lambda a: first_set(a, range(a.size())),
    "pop_count": lambda a: z3.ZeroExt(25, z3.Sum([z3.ZeroExt(6, bit) for bit in bits_of(a)])),
    "bit_reverse": lambda a: z3.Concat(bits_of(a)),
    "udiv": z3.UDiv,
    "urem": z3.URem,
    "sdiv": lambda a, b: a / b,
    "srem": z3.SRem,
}


def wraps(opcode, extend, a, b):
    if opcode == "shl":
        back = INTEGER["lshr" if extend is z3.ZeroExt else "ashr"]
        return back(INTEGER["shl"](a, b), b) != a
    more = a.size() if opcode.startswith("mul") else 1
    return INTEGER[opcode](extend(more, a), extend(more, b)) != extend(more, INTEGER[opcode](a, b))


def broken_promises(opcode, flags, a, b):
    if opcode in ("udiv", "urem", "sdiv", "srem"):
        yield b == 0
        if opcode[0] == "s":
            yield z3.And(a == 1 << a.size() - 1, b == -1)
        if "exact" in flags:
            yield INTEGER[opcode[0] + "rem"](a, b) != 0
    elif "exact" in flags:
        yield INTEGER["shl"](INTEGER["lshr"](a, b), b) != a
    if "disjoint" in flags:
        yield a & b != 0
    if "nuw" in flags:
        yield wraps(opcode, z3.ZeroExt, a, b)
    if "nsw" in flags:
        yield wraps(opcode, z3.SignExt, a, b)


class Model:
    """What a function returns, whether it does what the rules forbid, and the choices that it is free to make.

    Memory is one unknown function of the address, which nothing writes. A store counts as returning its address and its
    bytes. Two models share their arguments, and each names its choices with its own `prefix`.
    """

    def __init__(self, function, prefix):
        self.prefix, self.values = prefix, {}
        self.choices = []  # a variable, and what it is unless a choice is made
        self.results, self.faults, self.givens = [], [], []
        (insts,) = function.blocks.values()
        for inst in insts:
            sources = [self.read(source) for source in inst.sources]
            value = self.compute(inst, sources)
            if inst.results:
                self.values[inst.results[0].name] = value

    def choose(self, natural):
        variable = z3.Const(f"{self.prefix}{len(self.choices)}", natural.sort())
        self.choices.append((variable, natural))
        return variable

    def settled(self, is_poison, natural):
        """`natural`, or any one value in place of poison."""
        return natural if is_poison is FALSE else z3.If(is_poison, self.choose(natural), natural)

    def read(self, operand):
        first, dwords = operand.number, operand.dwords
        if operand.kind == "value":
            whole = self.values[operand.name]
            if dwords == len(whole.poison):
                return whole
            return Value(z3.Extract(32 * (first + dwords) - 1, 32 * first, whole.bits), whole.poison[first:][:dwords])
        if dwords == 0:
            return Value(self.choose(FALSE) if operand.kind == "undef" else z3.BoolVal(bool(operand.number)), [])
        if operand.kind == "undef":
            return Value(joined([self.choose(z3.BitVecVal(0, 32)) for _ in range(dwords)]), [FALSE] * dwords)
        if operand.kind == "frame":
            address = z3.BitVec(f"frame{operand.name}", 32)
            self.givens += [z3.ULT(address, FRAME_LIMIT), address & FRAME_ALIGN - 1 == 0]
            return Value(address + operand.number, [FALSE])
        return Value(z3.BitVecVal(operand.number, 32 * dwords), [FALSE] * dwords)

    def compute(self, inst, sources):
        if inst.type == "i1" and inst.opcode in LOGIC:
            return Value(LOGIC[inst.opcode](sources[0].bits, sources[1].bits), [])
        if inst.opcode in INTEGER:
            return self.integer(inst, sources)
        if inst.opcode == "return":
            self.results += sources
            return None
        if not hasattr(self, inst.opcode):
            raise Unsupported(inst.opcode)
        return getattr(self, inst.opcode)(inst, *sources)

    def integer(self, inst, sources):
        numbers = [source.bits for source in sources]
        bits, reasons = INTEGER[inst.opcode](*numbers), [each for source in sources for each in source.poison]
        if len(numbers) == 2:
            reasons += broken_promises(inst.opcode, inst.fields, *numbers)
        if inst.opcode in ("mul_u24", "mul_s24"):
            extend = z3.ZeroExt if inst.opcode == "mul_u24" else z3.SignExt
            fits = z3.And([x == extend(8, z3.Extract(23, 0, x)) for x in numbers])
            bits = z3.If(fits, bits, z3.Concat(self.choose(z3.Extract(31, 24, bits)), z3.Extract(23, 0, bits)))
        return Value(bits, [either(reasons)] * inst.results[0].dwords)

    def argument(self, inst):
        name, dwords = f"argument{inst.variant or 0}", inst.results[0].dwords
        return Value(z3.BitVec(name, 32 * dwords), [z3.Bool(f"{name}_poison{at}") for at in range(dwords)])

    def icmp(self, inst, a, b):
        return Value(self.settled(either(a.poison + b.poison), COMPARISONS[inst.variant](a.bits, b.bits)), [])

    def freeze(self, inst, x):
        return Value(self.settled(x.poison[0], x.bits), [FALSE])

    def select(self, inst, condition, if_true, if_false):
        pairs = zip(if_true.poison, if_false.poison, strict=True)
        poison = [a if a is b else z3.If(condition.bits, a, b) for a, b in pairs]
        return Value(z3.If(condition.bits, if_true.bits, if_false.bits), poison)

    def copy(self, inst, x):
        return x

    def pack(self, inst, *pieces):
        return Value(joined([piece.bits for piece in pieces]), [each for piece in pieces for each in piece.poison])

    @staticmethod
    def hits(whole, index, offset):
        """For each dword of a tuple whether it is the chosen one, and whether none is."""
        steps = [at - offset.bits.as_long() for at in range(len(whole.poison))]
        hits = [index.bits == step if step >= 0 else FALSE for step in steps]
        return hits, z3.Or(index.poison[0], z3.Not(either(hits)))

    def extract_dynamic(self, inst, whole, index, offset):
        hits, is_poison = self.hits(whole, index, offset)
        bits = z3.BitVecVal(0, 32)
        for at, hit in enumerate(hits):
            bits, is_poison = (
                z3.If(hit, dword_of(whole.bits, at), bits),
                z3.Or(is_poison, z3.And(hit, whole.poison[at])),
            )
        return Value(bits, [is_poison])

    def insert_dynamic(self, inst, whole, index, offset, dword):
        hits, misses = self.hits(whole, index, offset)
        bits = joined([z3.If(hit, dword.bits, dword_of(whole.bits, at)) for at, hit in enumerate(hits)])
        return Value(
            bits, [z3.Or(misses, z3.If(hit, dword.poison[0], whole.poison[at])) for at, hit in enumerate(hits)]
        )

    def addresses(self, inst, base, size):
        start = base.bits + int(inst.fields.get("offset", 0))
        self.faults += [*base.poison, start & (1 << int(inst.fields.get("align-log2", 0))) - 1 != 0]
        return [z3.ZeroExt(64 - start.size(), start + at) for at in range(size)]

    def load(self, inst, base):
        dwords = inst.results[0].dwords
        size = {"i8": 1, "i16": 2}.get(inst.type, 4 * dwords)
        bits = joined([MEMORY(address) for address in self.addresses(inst, base, size)])
        return Value(
            (z3.SignExt if inst.variant == "signed" else z3.ZeroExt)(32 * dwords - 8 * size, bits), [FALSE] * dwords
        )

    def store(self, inst, base, value):
        size = {"i8": 1, "i16": 2}.get(inst.type, 4 * len(value.poison))
        for at, address in enumerate(self.addresses(inst, base, size)):
            byte = z3.ZeroExt(24, z3.Extract(8 * at + 7, 8 * at, value.bits))
            self.results += [Value(address, [FALSE, FALSE]), Value(byte, [value.poison[at // 4]])]
