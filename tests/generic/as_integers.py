"""Restates a formula on bit vectors as one on integers, where Z3 can reason about products and quotients.

A vector of w bits becomes any integer that equals it modulo 2^w, with bounds. It is brought into range only where an
operation needs that and the bounds do not already say so, which leaves most divisions by a constant as a few linear
inequalities. An operation that has no such form becomes an unknown, which can only make a proof fail.
"""

import operator
from typing import NamedTuple

import z3

ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
UNSIGNED_ORDERS = dict(zip((z3.Z3_OP_ULT, z3.Z3_OP_ULEQ, z3.Z3_OP_UGT, z3.Z3_OP_UGEQ), ORDERS, strict=True))
SIGNED_ORDERS = dict(zip((z3.Z3_OP_SLT, z3.Z3_OP_SLEQ, z3.Z3_OP_SGT, z3.Z3_OP_SGEQ), ORDERS, strict=True))
CONNECTIVES = {
    z3.Z3_OP_AND: z3.And,
    z3.Z3_OP_OR: z3.Or,
    z3.Z3_OP_XOR: z3.Xor,
    z3.Z3_OP_NOT: z3.Not,
    z3.Z3_OP_ITE: z3.If,
    z3.Z3_OP_EQ: operator.eq,
}


class Number(NamedTuple):
    term: z3.ArithRef
    least: int
    most: int

    @staticmethod
    def exactly(value):
        return Number(z3.IntVal(value), value, value)

    def is_constant(self):
        return self.least == self.most

    def plus(self, other):
        return Number(self.term + other.term, self.least + other.least, self.most + other.most)

    def times(self, other):
        ends = [a * b for a in self[1:] for b in other[1:]]
        return Number(self.term * other.term, min(ends), max(ends))

    def scaled(self, factor):
        return self.times(Number.exactly(factor))


def chosen(condition, if_true, if_false):
    bounds = min(if_true.least, if_false.least), max(if_true.most, if_false.most)
    return Number(z3.If(condition, if_true.term, if_false.term), *bounds)


class Restatement:
    def __init__(self):
        self.facts = []
        self.known = {}  # by a term's number. The term is kept too, since Z3 uses a number again once it is freed

    def remembered(self, key, term, work_out):
        if key not in self.known:
            self.known[key] = term, work_out()
        return self.known[key][1]

    def unknown(self, least, most):
        variable = z3.Int(f"unknown{len(self.facts)}")
        self.facts.append(z3.And(variable >= least, variable <= most))
        return Number(variable, least, most)

    def floor(self, x, divisor):
        def work_out():
            quotient = self.unknown(x.least // divisor, x.most // divisor)
            self.facts.append(
                z3.And(x.term >= quotient.term * divisor, x.term <= quotient.term * divisor + (divisor - 1))
            )
            return quotient

        if x.least // divisor == x.most // divisor:
            return Number.exactly(x.least // divisor)
        return x if divisor == 1 else self.remembered((x.term.get_id(), divisor), x.term, work_out)

    def within(self, x, least, width):
        """The number from `least` up that equals `x` modulo 2^width."""
        wraps = self.floor(x.plus(Number.exactly(-least)), 1 << width)
        if wraps.is_constant():
            moved = x.plus(wraps.scaled(-1 << width)) if wraps.least else x
            return Number.exactly(moved.least) if moved.is_constant() else moved
        return Number(x.term - wraps.term * (1 << width), least, least + (1 << width) - 1)

    def unsigned(self, term):
        return self.within(self.of(term), 0, term.size())

    def signed(self, term):
        return self.within(self.of(term), -(1 << term.size() - 1), term.size())

    def of(self, term):
        restate = self.claim if z3.is_bool(term) else self.number
        return self.remembered(term.get_id(), term, lambda: restate(term, term.decl().kind(), *term.children()))

    def claim(self, term, kind, *sources):
        if kind in UNSIGNED_ORDERS:
            return UNSIGNED_ORDERS[kind](*(self.unsigned(source).term for source in sources))
        if kind in SIGNED_ORDERS:
            return SIGNED_ORDERS[kind](*(self.signed(source).term for source in sources))
        if kind in (z3.Z3_OP_EQ, z3.Z3_OP_DISTINCT) and z3.is_bv(sources[0]):
            gap = self.of(sources[0]).plus(self.of(sources[1]).scaled(-1))
            # The first half adds nothing, but is much easier to prove where it holds.
            are_equal = z3.Or(gap.term == 0, self.within(gap, 0, sources[0].size()).term == 0)
            return are_equal if kind == z3.Z3_OP_EQ else z3.Not(are_equal)
        return CONNECTIVES[kind](*map(self.of, sources)) if sources else term

    def number(self, term, kind, *sources):
        if z3.is_bv_value(term):
            return Number.exactly(term.as_signed_long())
        if kind == z3.Z3_OP_ITE:
            return chosen(*map(self.of, sources))
        if kind == z3.Z3_OP_EXTRACT:
            return self.floor(self.of(sources[0]), 1 << term.params()[1])
        if kind in (z3.Z3_OP_ZERO_EXT, z3.Z3_OP_SIGN_EXT):
            return (self.unsigned if kind == z3.Z3_OP_ZERO_EXT else self.signed)(sources[0])
        number = self.binary(kind, *sources) if len(sources) == 2 else None
        return number or self.unknown(0, (1 << term.size()) - 1)

    def binary(self, kind, a, b):
        if kind == z3.Z3_OP_CONCAT:
            return self.of(a).scaled(1 << b.size()).plus(self.unsigned(b))
        if kind in (z3.Z3_OP_BADD, z3.Z3_OP_BSUB):
            return self.of(a).plus(self.of(b).scaled(1 if kind == z3.Z3_OP_BADD else -1))
        if kind == z3.Z3_OP_BMUL:
            return self.of(a).times(self.of(b))
        if not self.of(b).is_constant():
            return None
        constant = self.unsigned(b).least
        if kind == z3.Z3_OP_BAND:
            return self.masked(self.of(a), constant)
        if kind == z3.Z3_OP_BSHL:
            return self.of(a).scaled(1 << constant)
        if kind in (z3.Z3_OP_BLSHR, z3.Z3_OP_BASHR):
            return self.floor((self.unsigned if kind == z3.Z3_OP_BLSHR else self.signed)(a), 1 << constant)
        if constant and kind in (z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM, z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM):
            return self.divided(kind, a, b)
        return None

    def masked(self, x, mask):
        """Each run of ones in the mask is a field."""
        total = Number.exactly(0)
        while mask:
            first = (mask & -mask).bit_length() - 1
            run = mask & ~(mask + (1 << first))
            total = total.plus(self.within(self.floor(x, 1 << first), 0, run.bit_count()).scaled(1 << first))
            mask -= run
        return total

    def divided(self, kind, a, b):
        read = self.unsigned if kind in (z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM) else self.signed
        x, divisor = read(a), read(b).least
        quotient = self.floor(x, abs(divisor))
        if x.least < 0:
            quotient = chosen(x.term < 0, self.floor(x.scaled(-1), abs(divisor)).scaled(-1), quotient)
        if kind in (z3.Z3_OP_BUREM, z3.Z3_OP_BSREM):
            return x.plus(quotient.scaled(-abs(divisor)))
        return quotient.scaled(-1 if divisor < 0 else 1)


def as_integers(formula):
    """If this cannot hold, nor can `formula`."""
    restatement = Restatement()
    return z3.And(restatement.of(formula), *restatement.facts)
