"""Floating-point operations and conversions against NumPy and exact fractions."""

import math
import random
import unittest
from fractions import Fraction

import numpy as np
from elementwise import evaluate, interesting_integers, signed

from harness import GCN_TARGETS

# The bits of the exponent and of the fraction.
FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52)}
FLUSHING = '"denormal-fp-math-f32"="preserve-sign"'


def value_of(kind, bits):
    if kind == "bfloat":
        return value_of("float", bits << 16)
    size = (sum(FORMATS[kind]) + 1) // 8
    return float(np.frombuffer(bits.to_bytes(size, "little"), f"f{size}")[0])


def rounded(kind, exact):
    """The bits of the nearest number, ties to even."""
    exponent_bits, fraction_bits = FORMATS[kind]
    bias, infinity = (1 << exponent_bits - 1) - 1, (1 << exponent_bits) - 1 << fraction_bits
    sign = (exact < 0 or (exact == 0 and math.copysign(1, exact) < 0)) << exponent_bits + fraction_bits
    if isinstance(exact, float) and not math.isfinite(exact):
        return sign | infinity | math.isnan(exact)
    magnitude = abs(Fraction(exact))
    power = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    power = max(power - (magnitude < Fraction(2) ** power), 1 - bias) if magnitude else 1 - bias
    return sign | min(
        (power + bias - 1 << fraction_bits) + round(magnitude / Fraction(2) ** (power - fraction_bits)), infinity
    )


def samples(rng, kind, count):
    edges = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        1.5,
        2.5,
        -0.49999997,
        math.inf,
        -math.inf,
        math.nan,
        1e-40,
        1e-310,
        6e-8,
        3e38,
        2.0**63,
    ]
    width = sum(FORMATS[kind]) + 1

    def choices():
        return [
            rounded(kind, rng.choice(edges)),
            rng.getrandbits(width),
            rng.getrandbits(width),
            rounded(kind, rng.uniform(-110, 110)),
        ]

    def quiet(bits):
        return bits | 1 << FORMATS[kind][1] - 1 if math.isnan(value_of(kind, bits)) else bits

    return [quiet(rng.choice(choices())) for _ in range(count)]


def call(kind, name, arity=1):
    return f"%r = call {kind} @llvm.{name}({', '.join(f'{kind} %{x}' for x in 'ab'[:arity])})"


class Floats(unittest.TestCase):
    def check(self, target, kind, cases, attributes="", flushes=False):
        """A case is IR, a model on doubles, and the error allowed in ulps."""
        rng = random.Random(1)
        a, b = samples(rng, kind, 512), samples(rng, kind, 512)
        pieces = [(kind, text) for text, _, _ in cases]
        results = evaluate(target, [kind] * 2, pieces, [a, b], 8, attributes=attributes, metadata="!0 = !{float 2.5}")
        for (text, model, ulps), column in zip(cases, results, strict=False):
            for x, y, got in zip(a, b, column, strict=False):
                sources = [np.float64(value_of(kind, bits)) for bits in (x, y)]
                with np.errstate(all="ignore"):
                    exact = float(model(*sources))
                if flushes and any(0 < abs(value) < 2.0**-125 for value in (*sources, exact)):
                    continue
                message = f"{text} of {sources} on {target}: {value_of(kind, got)}, not {exact}"
                if math.isnan(exact):
                    self.assertTrue(math.isnan(value_of(kind, got)), message)
                else:
                    self.assertLessEqual(abs(got - rounded(kind, exact)), ulps, message)

    def test_exact_operations(self):
        def away(a, b):
            return np.trunc(a) + np.copysign(abs(a - np.trunc(a)) >= 0.5, a)

        def least(a, b):
            return np.minimum(a, b) if a or b else -0.0 if np.signbit(a) or np.signbit(b) else 0.0

        for target in GCN_TARGETS:
            for kind in FORMATS:
                cases = [
                    (f"%r = {name} {kind} %a, %b", model, 0)
                    for name, model in (("fdiv", np.divide), ("frem", np.fmod), ("fsub", np.subtract))
                ]
                cases += [
                    (f"%r = fdiv {kind} %a, 3.0", lambda a, b: a / 3, 0),
                    (f"%r = fdiv {kind} %a, 4.0", lambda a, b: a / 4, 0),
                ]
                cases += [(call(kind, "sqrt"), lambda a, b: np.sqrt(a), 0), (call(kind, "round"), away, 0)]
                cases += [(call(kind, "minimum", 2), least, 0), (call(kind, "copysign", 2), np.copysign, 0)]
                self.check(target, kind, cases)

    def test_division_is_exact_where_denormals_are_flushed(self):
        for target in GCN_TARGETS:
            cases = [("%r = fdiv float %a, %b", np.divide, 0), (call("float", "sqrt"), lambda a, b: np.sqrt(a), 0)]
            self.check(target, "float", cases, FLUSHING, flushes=True)

    def test_approximations_keep_opencls_bounds(self):
        models = {
            "exp": np.exp,
            "exp2": np.exp2,
            "exp10": lambda x: 10**x,
            "log": np.log,
            "log2": np.log2,
            "log10": np.log10,
        }
        for target, kind, attributes in (
            ("gfx942", "float", ""),
            ("gfx1100", "float", FLUSHING),
            ("gfx1200", "half", ""),
        ):
            cases = [(call(kind, name), lambda a, b, model=model: model(a), 2) for name, model in models.items()]
            cases += [
                (f"%r = fdiv {kind} {x}, {y}, !fpmath !0", model, 2)
                for x, y, model in (
                    ("%a", "%b", np.divide),
                    ("1.0", "%b", lambda a, b: 1 / b),
                    ("-6.0", "%b", lambda a, b: -6 / b),
                    ("%a", "7.0", lambda a, b: a / 7),
                )
            ]
            cases.append((call(kind, "sqrt") + ", !fpmath !0", lambda a, b: np.sqrt(a), 1))
            self.check(target, kind, cases, attributes, flushes=bool(attributes))

    def test_conversions_between_floats_round_once(self):
        rng = random.Random(2)
        for source in FORMATS:
            others = [kind for kind in FORMATS if sum(FORMATS[kind]) != sum(FORMATS[source])]
            near_ties = [rounded(source, 1 + 2.0**-tie) + step for tie in (8, 11, 24) for step in (-1, 0, 1)]
            a = samples(rng, source, 247) + near_ties
            pieces = [
                (
                    kind,
                    f"%r = {'fpext' if sum(FORMATS[kind]) > sum(FORMATS[source]) else 'fptrunc'} {source} %a to {kind}",
                )
                for kind in others
            ]
            for kind, column in zip(others, evaluate("gfx942", [source], pieces, [a], 8), strict=False):
                for x, got in zip(a, column, strict=False):
                    value = value_of(source, x)
                    self.assertTrue(
                        math.isnan(value_of(kind, got)) if math.isnan(value) else got == rounded(kind, value),
                        f"{value} to {kind}",
                    )

    def test_integers_to_floats_round_once(self):
        for bits in (1, 8, 32, 64, 128):
            near_ties = [
                ((1 << tie) + 1 << bits - 2 - tie) + step
                for tie in (8, 24, 53)
                if tie < bits - 3
                for step in (-1, 0, 1)
            ]
            a = interesting_integers(random.Random(bits), bits, 200) + near_ties
            cases = [(kind, sign) for kind in FORMATS for sign in "su"]
            pieces = [(kind, f"%r = {sign}itofp i{bits} %a to {kind}") for kind, sign in cases]
            for (kind, sign), column in zip(cases, evaluate("gfx1100", [f"i{bits}"], pieces, [a], 16), strict=False):
                self.assertEqual(
                    column,
                    [rounded(kind, signed(x, bits) if sign == "s" else x) for x in a],
                    f"{sign}itofp i{bits} to {kind}",
                )

    def test_floats_to_integers_saturate(self):
        cases = [(bits, sign) for bits in (8, 32, 64, 128) for sign in "su"]
        for kind in FORMATS:
            rng = random.Random(3)
            a = samples(rng, kind, 128) + [rounded(kind, rng.uniform(-1, 1) * 2.0**power) for power in range(128)]
            pieces = [(f"i{bits}", f"%r = call i{bits} @llvm.fpto{sign}i.sat({kind} %a)") for bits, sign in cases]
            for (bits, sign), column in zip(cases, evaluate("gfx942", [kind], pieces, [a], 16), strict=False):
                least, most = (-(1 << bits - 1), (1 << bits - 1) - 1) if sign == "s" else (0, (1 << bits) - 1)
                for x, got in zip(a, column, strict=False):
                    value = value_of(kind, x)
                    self.assertEqual(
                        got,
                        0 if math.isnan(value) else int(max(least, min(most, value))) % (1 << bits),
                        f"{value} to {sign}{bits}",
                    )


if __name__ == "__main__":
    unittest.main()
