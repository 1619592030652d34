"""Each float operation that Swell expands, on every pair of special values and on random ones, against an exact model.

The model is the C library's in extended precision. A special result must be met exactly, with the sign of a zero.
"""

import itertools
import math
import random
import re
import unittest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from elementwise import evaluate, kernel_text
from test_floats import FLUSHING, FORMATS, rounded, value_of

from harness import compile_ir

ROOT = Path(__file__).resolve().parents[3]
EXTENDED = np.longdouble
RANDOM_PAIRS = 448


class Case(NamedTuple):
    text: str  # with T for the type
    model: object
    ulps: int = 0
    kinds: tuple = tuple(FORMATS)


def call(name, flags="", arguments="T %a"):
    return f"%r = call {flags} T @llvm.{name}({arguments})"


def binary(name, flags=""):
    return call(name, flags, "T %a, T %b")


def extreme(pick, keeps_nan):
    def model(a, b):
        if np.isnan(a) or np.isnan(b):
            return a + b if keeps_nan else np.fmax(a, b)
        return pick(a, b, key=lambda x: (x, not np.signbit(x)))

    return model


def away(a, b):
    return a if not np.isfinite(a) else np.trunc(a) + np.copysign(EXTENDED(abs(a - np.trunc(a)) >= 0.5), a)


NARROW = ("half", "bfloat", "float")
CASES = [
    Case("%r = fdiv T %a, %b", np.divide),
    Case("%r = fdiv T 1.0, %b", lambda a, b: 1 / b),
    Case("%r = fdiv T %a, -0.25", lambda a, b: a * -4),
    Case("%r = fdiv T %a, %b, !fpmath !0", np.divide, 2),
    Case("%r = fdiv T -1.0, %b, !fpmath !0", lambda a, b: -1 / b, 2),
    Case("%r = fdiv T 6.0, %b, !fpmath !0", lambda a, b: 6 / b, 2),
    Case("%r = frem T %a, %b", np.fmod),
    Case(call("sqrt"), lambda a, b: np.sqrt(a)),
    Case(call("sqrt") + ", !fpmath !0", lambda a, b: np.sqrt(a), 1),
    Case(call("round"), away),
    Case(binary("minimum"), extreme(min, keeps_nan=True)),
    Case(binary("maximum"), extreme(max, keeps_nan=True)),
    Case(binary("minimumnum"), extreme(min, keeps_nan=False)),
    Case(binary("maximumnum"), extreme(max, keeps_nan=False)),
    Case(call("exp"), lambda a, b: np.exp(a), 2, NARROW),
    Case(call("exp2"), lambda a, b: np.exp2(a), 2, NARROW),
    Case(call("exp10"), lambda a, b: np.power(EXTENDED(10), a), 2, NARROW),
    Case(call("log"), lambda a, b: np.log(a), 2, NARROW),
    Case(call("log2"), lambda a, b: np.log2(a), 2, NARROW),
    Case(call("log10"), lambda a, b: np.log10(a), 2, NARROW),
    Case(binary("pow"), np.power, 2, NARROW),
    Case(binary("pow", "afn"), np.power, 256, ("float",)),
    Case(call("powi", arguments="T %a, i32 0"), lambda a, b: EXTENDED(1)),
    Case(call("powi", arguments="T %a, i32 3"), lambda a, b: a * a * a, 2),
    Case(call("powi", arguments="T %a, i32 -1"), lambda a, b: 1 / a),
    Case("%t = call {T, T} @llvm.modf(T %a)\n%r = extractvalue {T, T} %t, 0", lambda a, b: np.modf(a)[0]),
]
# These are the hardware's, as in llc: their error is absolute, and grows with the angle.
WAVES = [Case(call("sin"), np.sin, kinds=NARROW), Case(call("cos"), np.cos, kinds=NARROW)]


def special_values(kind):
    exponent_bits, fraction_bits = FORMATS[kind]
    sign, infinity = 1 << exponent_bits + fraction_bits, (1 << exponent_bits) - 1 << fraction_bits
    least_normal, one = 1 << fraction_bits, rounded(kind, 1)
    magnitudes = [0, 1, least_normal - 1, least_normal, one, one + 1, infinity - 1, infinity]
    magnitudes += [rounded(kind, number) for number in (0.5, 2, 3)]
    return [*magnitudes, *(sign | bits for bits in magnitudes), one - 1, infinity | least_normal >> 1]


def inputs(kind):
    draw, width = random.Random(4), sum(FORMATS[kind]) + 1

    def finite():
        bits = draw.choice(
            [draw.getrandbits(width), rounded(kind, draw.uniform(-40, 40)), rounded(kind, draw.uniform(0.9, 1.1))]
        )
        return bits if math.isfinite(value_of(kind, bits)) else finite()

    pairs = [*itertools.product(special_values(kind), repeat=2), *((finite(), finite()) for _ in range(RANDOM_PAIRS))]
    return [list(column) for column in zip(*pairs, strict=True)]


def nearest(kind, exact):
    """The bits for an extended number. Going through a double rounds twice, which no case with ulps=0 can tell."""
    return rounded(kind, float(exact))


class Expansions(unittest.TestCase):
    def results(self, target, kind, cases, attributes=""):
        cases = [case for case in cases if kind in case.kinds]
        columns, pieces = inputs(kind), [(kind, case.text.replace("T", kind)) for case in cases]
        results = evaluate(target, [kind] * 2, pieces, columns, 8, attributes=attributes, metadata="!0 = !{float 2.5}")
        # Doubles are divided as doubles, since rounding an extended quotient again could be off.
        number = np.float64 if kind == "double" else EXTENDED
        sources = [[number(value_of(kind, bits)) for bits in column] for column in columns]
        for case, column in zip(cases, results, strict=True):
            yield from ((case, a, b, got) for a, b, got in zip(*sources, column, strict=True))

    def check(self, target, kind, attributes=""):
        faults = {}
        for case, a, b, got in self.results(target, kind, CASES, attributes):
            with np.errstate(all="ignore"):
                exact = case.model(a, b)
                wanted = nearest(kind, exact)
            if attributes == FLUSHING and any(0 < abs(x) < 2.0**-125 for x in (a, b, exact)):
                continue
            if np.isnan(exact):
                is_right = math.isnan(value_of(kind, got))
            else:
                is_special = exact == 0 or np.isinf(exact) or (abs(exact) == 1 and (abs(a) in (0, 1) or b == 0))
                is_right = abs(got - wanted) <= (0 if is_special else case.ulps)
                is_right &= not math.isnan(value_of(kind, got))
            if not is_right:
                faults.setdefault(case.text, f"({a}, {b}) gives {value_of(kind, got)}, not {exact}")
        self.assertEqual(faults, {}, f"{kind} on {target} {attributes}")

    def test_each_type_on_each_kind_of_chip(self):
        for target, kind in itertools.product(("gfx942", "gfx1200", "gfx803"), FORMATS):
            with self.subTest(target=target, kind=kind):
                self.check(target, kind)

    def test_where_denormals_are_flushed(self):
        self.check("gfx1100", "float", FLUSHING)

    def test_sine_and_cosine(self):
        for target, (kind, error) in itertools.product(("gfx942", "gfx803"), (("float", 2**-16), ("half", 2**-10))):
            for case, a, _, got in self.results(target, kind, WAVES):
                value, message = value_of(kind, got), f"{case.text} of {a} on {target}"
                if not np.isfinite(a):
                    self.assertTrue(math.isnan(value), message)
                elif a == 0:
                    self.assertEqual(value, case.model(a), message)
                else:
                    self.assertLessEqual(abs(value - case.model(a)), error if abs(a) <= 40 else 2, message)

    def test_no_expansion_is_left_out(self):
        rows = (ROOT / "src/ir/generic_traits.cpp").read_text()
        expanded = set(re.findall(r'"(\w+)", (?:FloatDivision|Elementary)', rows))
        pieces = [("float", case.text.replace("T", "float")) for case in CASES + WAVES]
        pieces.append(("float", "%r = frem afn float %a, %b"))
        text = kernel_text(["float"] * 2, pieces, 8, uniform=False) + "!0 = !{float 2.5}"
        used = set(re.findall(r" = (\w+)\.", compile_ir(text, "gfx942", flags=["-filetype=gir"]).decode()))
        self.assertGreater(len(expanded), 10)
        self.assertEqual(expanded - used, set())


if __name__ == "__main__":
    unittest.main()
