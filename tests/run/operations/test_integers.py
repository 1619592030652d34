"""Every integer operation, at many widths and as vectors, against Python's integers."""

import random
import unittest

from elementwise import evaluate, interesting_integers, signed

from harness import GCN_TARGETS


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def operations(n):
    """Name -> the result for unsigned a, b, c of n bits; None where LLVM leaves it undefined."""
    s, top = lambda x: signed(x, n), 1 << (n - 1)

    def clamp(x):
        return max(-top, min(top - 1, x))

    def divides(a, b):
        return b and (s(a), s(b)) != (-top, -1)

    return {
        "add": lambda a, b, c: a + b,
        "sub": lambda a, b, c: a - b,
        "mul": lambda a, b, c: a * b,
        "and": lambda a, b, c: a & b,
        "or": lambda a, b, c: a | b,
        "xor": lambda a, b, c: a ^ b,
        "udiv": lambda a, b, c: a // b if b else None,
        "urem": lambda a, b, c: a % b if b else None,
        "sdiv": lambda a, b, c: quotient(s(a), s(b)) if divides(a, b) else None,
        "srem": lambda a, b, c: s(a) - quotient(s(a), s(b)) * s(b) if divides(a, b) else None,
        "shl": lambda a, b, c: a << c if c < n else None,
        "lshr": lambda a, b, c: a >> c if c < n else None,
        "ashr": lambda a, b, c: s(a) >> c if c < n else None,
        "@umin": lambda a, b, c: min(a, b),
        "@umax": lambda a, b, c: max(a, b),
        "@smin": lambda a, b, c: min(s(a), s(b)),
        "@smax": lambda a, b, c: max(s(a), s(b)),
        "@uadd.sat": lambda a, b, c: min(a + b, 2 * top - 1),
        "@usub.sat": lambda a, b, c: max(a - b, 0),
        "@sadd.sat": lambda a, b, c: clamp(s(a) + s(b)),
        "@ssub.sat": lambda a, b, c: clamp(s(a) - s(b)),
        "@ushl.sat": lambda a, b, c: min(a << c, 2 * top - 1) if c < n else None,
        "@sshl.sat": lambda a, b, c: clamp(s(a) << c) if c < n else None,
        "@fshl": lambda a, b, c: (a << n | b) << c % n >> n,
        "@fshr": lambda a, b, c: (a << n | b) >> c % n,
        "@abs": lambda a, b, c: abs(s(a)),
        "@ctlz": lambda a, b, c: n - a.bit_length(),
        "@cttz": lambda a, b, c: (a & -a).bit_length() - 1 if a else n,
        "@ctpop": lambda a, b, c: a.bit_count(),
        "@bitreverse": lambda a, b, c: int(f"{a:0{n}b}"[::-1], 2),
        **({"@bswap": lambda a, b, c: int.from_bytes(a.to_bytes(n // 8, "big"), "little")} if n % 16 == 0 else {}),
        "icmp ult": lambda a, b, c: -(a < b),
        "icmp sge": lambda a, b, c: -(s(a) >= s(b)),
        "icmp eq": lambda a, b, c: -(a == b),
        "@uadd.with.overflow": lambda a, b, c: -(a + b >= 2 * top),
        "@usub.with.overflow": lambda a, b, c: -(a < b),
        "@umul.with.overflow": lambda a, b, c: -(a * b >= 2 * top),
        "@sadd.with.overflow": lambda a, b, c: -(clamp(s(a) + s(b)) != s(a) + s(b)),
        "@ssub.with.overflow": lambda a, b, c: -(clamp(s(a) - s(b)) != s(a) - s(b)),
        "@smul.with.overflow": lambda a, b, c: -(clamp(s(a) * s(b)) != s(a) * s(b)),
    }


def piece(name, kind, flag):
    ones = f"splat ({kind.split()[-1][:-1]} -1)" if "<" in kind else -1
    widen = f"\n%r = select {flag} %t, {kind} {ones}, {kind} zeroinitializer"
    if name.startswith("icmp"):
        return f"%t = {name} {kind} %a, %b{widen}"
    second = "%c" if "sh" in name and "fsh" not in name else "%b"
    if not name.startswith("@"):
        return f"%r = {name} {kind} %a, {second}"
    if "overflow" in name:
        pair = f"{{{kind}, {flag}}}"
        return f"%t0 = call {pair} @llvm.{name[1:]}({kind} %a, {kind} %b)\n%t = extractvalue {pair} %t0, 1{widen}"
    rest = {"abs": ", i1 0", "ctlz": ", i1 0", "cttz": ", i1 0", "ctpop": "", "bitreverse": "", "bswap": ""}
    more = f", {kind} %b, {kind} %c" if "fsh" in name else rest.get(name[1:], f", {kind} {second}")
    return f"%r = call {kind} @llvm.{name[1:]}({kind} %a{more})"


class Integers(unittest.TestCase):
    def check(self, target, bits, count, uniform=False, flags=()):
        rng, table = random.Random(bits * count), operations(bits)
        kind, flag = (f"<{count} x i{bits}>", f"<{count} x i1>") if count > 1 else (f"i{bits}", "i1")
        a, b = (interesting_integers(rng, bits, 64 * count) for _ in range(2))
        c = [rng.randrange(bits + 2) % (1 << bits) for _ in a]

        def join(column):
            return [sum(x << bits * k for k, x in enumerate(column[i : i + count])) for i in range(0, len(a), count)]

        pieces = [(kind, piece(name, kind, flag)) for name in table]
        results = evaluate(target, [kind] * 3, pieces, [join(a), join(b), join(c)], 32, uniform, flags)
        for (name, model), column in zip(table.items(), results, strict=False):
            for i, sources in enumerate(zip(a, b, c, strict=False)):
                if (expected := model(*sources)) is not None:
                    got = column[i // count] >> bits * (i % count)
                    self.assertEqual(got % (1 << bits), expected % (1 << bits), f"{name} {kind} {sources} on {target}")

    def test_machine_widths(self):
        for target in (*GCN_TARGETS, "cypress"):
            for bits in (8, 32, 64):
                self.check(target, bits, 1)

    def test_on_the_scalar_unit(self):
        for target in GCN_TARGETS:
            for bits in (32, 64):
                self.check(target, bits, 1, uniform=True)

    def test_odd_and_wide_widths(self):
        for bits in (1, 3, 16, 24, 33, 48, 65, 128, 160):
            self.check("gfx942" if bits % 2 else "gfx1100", bits, 1)

    def test_vectors(self):
        for target, bits, count in (
            ("gfx942", 16, 3),
            ("gfx1100", 16, 4),
            ("gfx803", 16, 2),
            ("gfx942", 8, 7),
            ("gfx1100", 4, 8),
            ("gfx1200", 1, 5),
            ("gfx942", 24, 3),
        ):
            self.check(target, bits, count)

    def test_unoptimised(self):
        for bits, count in ((16, 3), (64, 1), (128, 1)):
            self.check("gfx1100", bits, count, flags=["-O0"])

    def test_division_by_constants_and_of_narrow_numbers(self):
        for bits in (16, 32, 64):
            rng, kind, table = random.Random(bits), f"i{bits}", operations(bits)
            divisors = [
                d
                for d in (1, 2, 3, 6, 7, 10, 14, 64, 641, 1000003, -1, -2, -7, -64, 1 << bits - 1, (1 << bits - 1) - 1)
                if abs(d) < 1 << bits
            ]
            cases = [
                (name, d, kept)
                for name in ("udiv", "urem", "sdiv", "srem")
                for d in (*divisors, None)
                for kept in (bits, 11, min(21, bits - 1))
            ]

            def narrow(name, x, kept, bits=bits):
                return (signed(x, bits) if name[0] == "s" else x) >> bits - kept

            def shift(name):
                return "ashr" if name[0] == "s" else "lshr"

            pieces = [
                (
                    kind,
                    f"%t = {shift(name)} {kind} %a, {bits - kept}\n"
                    f"%r = {name} {kind} %t, {'%b' if d is None else signed(d % (1 << bits), bits)}",
                )
                for name, d, kept in cases
            ]
            a, b = (interesting_integers(rng, bits, 256) for _ in range(2))
            for (name, d, kept), column in zip(cases, evaluate("gfx942", [kind] * 2, pieces, [a, b], 8), strict=False):
                for x, y, got in zip(a, b, column, strict=False):
                    expected = table[name](narrow(name, x, kept) % (1 << bits), y if d is None else d % (1 << bits), 0)
                    if expected is not None:
                        self.assertEqual(
                            got, expected % (1 << bits), f"{name} {kind}: the top {kept} bits of {x} by {d or y}"
                        )


if __name__ == "__main__":
    unittest.main()
