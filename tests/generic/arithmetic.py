"""What each generic instruction gives for plain numbers, as docs/generic-ir.md says. It knows nothing of Undef."""

import math
import operator
import struct
from fractions import Fraction

DWORD = 0xFFFFFFFF
RELATIONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
}


def signed(bits, width):
    return bits - (bits >> width - 1 << width)


def compare(predicate, a, b, width):
    if predicate.startswith("s"):
        a, b = signed(a, width), signed(b, width)
    return int(RELATIONS[predicate[-2:]](a, b))


def quotient(a, b):
    """Rounded towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def clamped(number, least, most):
    return max(least, min(number, most))


def permute(high, low, selector):
    both, result = high << 32 | low, 0
    for place in range(0, 32, 8):
        pick = selector >> place & 0xFF
        if pick < 8:
            byte = both >> 8 * pick & 0xFF
        elif pick < 12:
            byte = 0xFF * (both >> 16 * (pick - 8) + 15 & 1)
        else:
            byte = 0 if pick == 12 else 0xFF
        result |= byte << place
    return result


# Each takes the width and the sources' bits. The caller cuts the result to size.
INTEGER = {
    "add": lambda w, a, b: a + b,
    "sub": lambda w, a, b: a - b,
    "mul": lambda w, a, b: a * b,
    "mul_u24": lambda w, a, b: a * b,
    "mul_s24": lambda w, a, b: a * b,
    "and": lambda w, a, b: a & b,
    "or": lambda w, a, b: a | b,
    "xor": lambda w, a, b: a ^ b,
    "shl": lambda w, a, b: a << b % w,
    "lshr": lambda w, a, b: a >> b % w,
    "ashr": lambda w, a, b: signed(a, w) >> b % w,
    "smin": lambda w, a, b: min(signed(a, w), signed(b, w)),
    "smax": lambda w, a, b: max(signed(a, w), signed(b, w)),
    "umin": lambda w, a, b: min(a, b),
    "umax": lambda w, a, b: max(a, b),
    "abs": lambda w, a: abs(signed(a, w)),
    "uadd_sat": lambda w, a, b: min(a + b, DWORD),
    "usub_sat": lambda w, a, b: max(a - b, 0),
    "sadd_sat": lambda w, a, b: clamped(signed(a, w) + signed(b, w), -(2**31), 2**31 - 1),
    "ssub_sat": lambda w, a, b: clamped(signed(a, w) - signed(b, w), -(2**31), 2**31 - 1),
    "mul_high_u": lambda w, a, b: a * b >> 32,
    "mul_high_s": lambda w, a, b: signed(a, 32) * signed(b, 32) >> 32,
    "mul_wide_u": lambda w, a, b: a * b,
    "mul_wide_s": lambda w, a, b: signed(a, 32) * signed(b, 32),
    "extract_u": lambda w, a, first, bits: (a >> first) % (1 << bits),
    "extract_s": lambda w, a, first, bits: signed((a >> first) % (1 << bits), bits),
    "funnel_right": lambda w, high, low, amount: (high << 32 | low) >> amount % 32,
    "permute": lambda w, high, low, selector: permute(high, low, selector),
    "pack_halves": lambda w, low, high: low & 0xFFFF | high << 16,
    "leading_zeros": lambda w, a: w - a.bit_length() if a else -1,
    "trailing_zeros": lambda w, a: (a & -a).bit_length() - 1,
    "pop_count": lambda w, a: a.bit_count(),
    "bit_reverse": lambda w, a: int(f"{a:032b}"[::-1], 2),
    "udiv": lambda w, a, b: a // (b or 1),
    "urem": lambda w, a, b: a % (b or 1),
    "sdiv": lambda w, a, b: quotient(signed(a, w), signed(b, w) or 1),
    "srem": lambda w, a, b: signed(a, w) - quotient(signed(a, w), signed(b, w) or 1) * signed(b, w),
}


def breaks_promise(opcode, flags, width, a, b):
    """Whether an instruction with two sources makes poison of them."""
    if opcode in ("udiv", "urem", "sdiv", "srem"):
        overflows = opcode[0] == "s" and a == 1 << width - 1 and signed(b, width) == -1
        return b == 0 or overflows or ("exact" in flags and INTEGER[opcode[0] + "rem"](width, a, b) != 0)
    if "exact" in flags:
        return a % (1 << b % width) != 0
    if "disjoint" in flags:
        return a & b != 0
    if "nuw" in flags and not 0 <= INTEGER[opcode](width, a, b) < 1 << width:
        return True
    if "nsw" in flags:
        true_result = INTEGER[opcode](width, signed(a, width), b if opcode == "shl" else signed(b, width))
        return not -(1 << width - 1) <= true_result < 1 << width - 1
    return False


def fits_24_bits(opcode, a, b):
    if opcode == "mul_u24":
        return max(a, b) < 1 << 24
    return all(-(1 << 23) <= signed(x, 32) < 1 << 23 for x in (a, b))


def float_of(bits):
    return struct.unpack("f", struct.pack("I", bits))[0]


def bits_of(number):
    return struct.unpack("I", struct.pack("f", number))[0]


def reciprocal(bits, random):
    """The hardware's is within an ulp, so it may be either neighbour of the true one."""
    if not 0 < float_of(bits) < math.inf:
        return bits_of(math.inf)
    nearest = bits_of(1 / float_of(bits))
    error = Fraction(float_of(nearest)) * Fraction(float_of(bits)) - 1
    return nearest - random.getrandbits(1) * ((error > 0) - (error < 0))


def fused(a, b, c):
    if not all(map(math.isfinite, (a, b, c))):
        return a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c))


# The single-precision instructions that integer division expands to.
FLOAT = {
    "fadd": lambda a, b: bits_of(float_of(a) + float_of(b)),
    "fmul": lambda a, b: bits_of(float_of(a) * float_of(b)),
    "fma": lambda a, b, c: bits_of(fused(float_of(a), float_of(b), float_of(c))),
    "trunc": lambda a: bits_of(math.trunc(float_of(a))) if math.isfinite(float_of(a)) else a,
    "uint_to_float": bits_of,
    "float_to_uint": lambda a: 0 if math.isnan(float_of(a)) else int(clamped(float_of(a), 0, DWORD)),
}
