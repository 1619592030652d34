"""Each integer rule fires in a fragment that Z3 proves, and the prover refuses wrong rewrites."""

import random
import unittest

import z3
from fragments import EDGES, Fragment
from generic_text import function_of
from interpreter import Value, Workgroup, WorkItem
from prove_rules import UNPROVABLE, integer_rules, prove, verdict
from symbolic import Model


def function(*lines):
    body = "".join(f"  {line}\n" for line in ("%x = argument.0", "%y = argument.1", *lines))
    return f"function @f\n  parameter\n  parameter\nentry:\n{body}"


class Rules(unittest.TestCase):
    def test_every_rule_fires_in_a_proved_fragment(self):
        proved, refuted, _ = prove(first_seed=0, count=8000, each_rule=3)
        self.assertEqual(refuted, [])
        self.assertEqual(integer_rules() - proved.keys(), UNPROVABLE)


class Prover(unittest.TestCase):
    def assert_one_way(self, vaguer, sharper):
        self.assertEqual(verdict(function(*vaguer), function(*sharper)), "proved")
        self.assertRegex(verdict(function(*sharper), function(*vaguer)), "^refuted")

    def test_a_flag_may_go_but_not_come(self):
        self.assert_one_way(["%s = add.i32 %x, %y :: nsw", "return %s"], ["%s = add.i32 %x, %y", "return %s"])

    def test_a_freeze_may_come_but_not_go(self):
        self.assert_one_way(["return %x"], ["%f = freeze.i32 %x", "return %f"])

    def test_two_freezes_may_become_one_but_not_one_two(self):
        both = ["%f = freeze.i32 %x", "%g = freeze.i32 %x", "return %f, %g"]
        self.assert_one_way(both, ["%f = freeze.i32 %x", "return %f, %f"])

    def test_a_reciprocal_that_is_one_short_is_not_proved(self):
        division = function("%q = udiv.i32 %x, 5", "return %q")
        for factor, is_right in ((0xCCCCCCCD, True), (0xCCCCCCCC, False)):
            product = function(f"%h = mul_high_u.i32 %x, {factor}", "%q = lshr.i32 %h, 2", "return %q")
            self.assertEqual(verdict(division, product) == "proved", is_right)

    def test_it_agrees_with_the_interpreter(self):
        draw, compared = random.Random(0), 0
        for fragment in map(Fragment, range(400)):
            text = fragment.text()
            if any(word in text for word in ("load", "store", "frame0")):
                continue
            parsed = function_of(text)
            numbers = [draw.choice([draw.choice(EDGES), draw.getrandbits(32 * size)]) for size in parsed.parameters]
            with self.assertRaises(StopIteration) as end:
                next(WorkItem(Workgroup({}, draw, strict=True), 0).call(parsed, list(map(Value, numbers))))
            inputs = []
            for at, (number, size) in enumerate(zip(numbers, parsed.parameters, strict=True)):
                inputs.append((z3.BitVec(f"argument{at}", 32 * size), z3.BitVecVal(number, 32 * size)))
                inputs += [(z3.Bool(f"argument{at}_poison{dword}"), z3.BoolVal(False)) for dword in range(size)]
            model = Model(parsed, "choice")
            if model.choices and ("undef" in text or any(value.vague or value.poison for value in end.exception.value)):
                continue
            for concrete, term in zip(end.exception.value, model.results, strict=True):
                poison = [z3.is_true(z3.simplify(z3.substitute(each, *inputs))) for each in term.poison]
                self.assertEqual(sum(each << at for at, each in enumerate(poison)), concrete.poison, text)
                if not concrete.poison:
                    bits = z3.simplify(z3.substitute(term.bits, *inputs))
                    self.assertEqual(int(z3.is_true(bits)) if z3.is_bool(bits) else bits.as_long(), concrete.bits, text)
                compared += 1
        self.assertGreater(compared, 200)


if __name__ == "__main__":
    unittest.main()
