#!/usr/bin/python3
"""Proves with Z3 that the integer rewrites of simplify, propagate and legalize refine their input.

It draws fragments, has Swell rewrite them and name the rules that fired, and proves for every input: where the fragment
is defined, so is the result, and it gives each dword that is not poison the same bits. A rule counts as proved once a
fragment in which it fired is. The program under test is $SWELL, by default build/swell.
"""

import argparse
import collections
import itertools
import re
import sys
from pathlib import Path

import z3

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from as_integers import as_integers  # noqa: E402
from fragments import Fragment  # noqa: E402
from generic_text import function_of, function_texts, run_passes  # noqa: E402
from symbolic import Model, Unsupported, dword_of, either  # noqa: E402
from unoptimised_fragments import UnoptimisedFragment  # noqa: E402

SOURCES = Path(__file__).resolve().parents[2] / "src"
RULE_FILES = ("ir/generic_fold.cpp", "opt/simplify/*.cpp", "opt/propagate/*.cpp", "lower/legalize/*.cpp")
# These go through a float reciprocal, which the hardware only bounds. compare_passes.py runs them instead.
THROUGH_FLOATS = {"divide-by-variable", "divide-in-floats"}
# These rest on the flow graph, on stores or on the dispatch, of which the model knows nothing. tests/passes has cases.
BEYOND_ONE_BLOCK = {
    *("phi-never-changes", "select-like-branch", "address-is-not-null", "group-is-whole"),
    *("load-of-constant", "load-of-group-size", "load-of-known-bytes", "load-through-choice"),
}
UNPROVABLE = frozenset(THROUGH_FLOATS | BEYOND_ONE_BLOCK)
CHIPS = {"propagate": ["gfx942"], "simplify": ["gfx942"], "legalize": ["gfx942", "cypress"]}
MOST_INSTANCES = 200
# Z3 counts its own steps, so a verdict does not depend on how busy the machine is. It counts none in some of its
# nonlinear arithmetic, which is what the time is for.
MOST_STEPS, MOST_MILLISECONDS = 300_000, 3000
MOST_ROUNDS = 12


def integer_rules():
    """A Rewrite opens with its rule's name."""
    text = "".join(path.read_text() for pattern in RULE_FILES for path in SOURCES.glob(pattern))
    return {name for name in re.findall(r'\{"([a-z0-9-]+)",', text) if not name.startswith("float-")}


def refines(before, after):
    claims = []
    for old, new in zip(before.results, after.results, strict=True):
        if not old.poison:
            claims.append(old.bits == new.bits)
        for at, is_poison in enumerate(old.poison):
            is_same = z3.And(z3.Not(new.poison[at]), dword_of(old.bits, at) == dword_of(new.bits, at))
            claims.append(z3.Or(is_poison, is_same))
    return z3.Or(either(before.faults), z3.And(z3.Not(either(after.faults)), *claims))


def candidates(variable, natural, after):
    """What the fragment may pick, to match what the result picked."""
    if z3.is_bool(variable):
        return [z3.BoolVal(True), z3.BoolVal(False)]
    values = [value for value in after.values.values() if value.poison]
    dwords = [dword_of(value.bits, at) for value in values for at in range(len(value.poison))]
    return [
        natural,
        *(term for term in [*(pick for pick, _ in after.choices), *dwords] if term.sort() == variable.sort()),
    ]


def check(formula, tactic):
    solver = z3.Then("simplify", tactic).solver()
    solver.set("rlimit", MOST_STEPS, "timeout", MOST_MILLISECONDS)
    if tactic == "smt":
        solver.set("arith.solver", 2)  # the newer one can ignore both limits
    solver.add(formula)
    return solver.check(), solver


def instance_for(model, claim, before, after):
    """`claim` with picks for the fragment's choices that make it hold for this model's input, or None."""
    variables = [variable for variable, _ in before.choices]
    every_way = itertools.product(*(candidates(*choice, after) for choice in before.choices))
    for picks in itertools.islice(every_way, MOST_INSTANCES):
        instance = claim
        for variable, pick in reversed(list(zip(variables, picks, strict=True))):
            instance = z3.substitute(instance, (variable, pick))
        if z3.is_true(model.eval(instance, model_completion=True)):
            return instance
    return None


def refutation(model, claim, before):
    """The input of `model`, if no choices at all make `claim` hold for it."""
    own = {variable.get_id() for variable, _ in before.choices}
    unknowns = [term for term in z3.z3util.get_vars(claim) if term.get_id() not in own]
    fixed = z3.substitute(claim, *((term, model.eval(term, model_completion=True)) for term in unknowns))
    if before.choices and check(fixed, "qfufbv")[0] != z3.unsat:
        return "undecided"
    return "refuted by " + ", ".join(f"{term} = {model.eval(term, model_completion=True)}" for term in unknowns)


def verdict(old_text, new_text):
    """ "proved", "undecided", or "refuted by" an input.

    For each input there must be choices of the fragment's that match the result's. Those are sought among a few terms,
    and more are added for as long as Z3 finds an input that none of them serves.
    """
    try:
        before, after = Model(function_of(old_text), "old"), Model(function_of(new_text), "new")
    except Unsupported:
        return "undecided"
    claim, divides = refines(before, after), re.search(r"div|rem", old_text)
    failures = before.givens + after.givens + ([] if before.choices else [z3.Not(claim)])
    for _ in range(MOST_ROUNDS):
        formula = z3.And(*failures, True)
        if divides and check(as_integers(formula), "smt")[0] == z3.unsat:
            return "proved"
        outcome, solver = check(formula, "qfufbv")
        if outcome == z3.unknown and not divides and check(as_integers(formula), "smt")[0] == z3.unsat:
            return "proved"
        if outcome != z3.sat:
            return "proved" if outcome == z3.unsat else "undecided"
        instance = instance_for(solver.model(), claim, before, after) if before.choices else None
        if instance is None:
            return refutation(solver.model(), claim, before)
        failures.append(z3.Not(instance))
    return "undecided"


def rewritten(fragments):
    """Yields the text before and after, and the rules that fired, for each fragment in which any did."""
    groups = collections.defaultdict(list)
    for fragment in fragments:
        groups[fragment.pass_name, fragment.system].append(fragment)
    for (pass_name, system), group in groups.items():
        for chip in CHIPS[pass_name]:
            text = f'target "{chip}" system={system}\n' + "".join(fragment.text() for fragment in group)
            output, log = run_passes(text, [pass_name], chip, [f"-pass-remarks={pass_name}"])
            results, fired = function_texts(output), collections.defaultdict(set)
            for name, rule in re.findall(r"function '(\w+)': rule (.*)", log):
                fired[name].add(rule)
            yield from ((each.text(), results[each.name], fired[each.name]) for each in group if each.name in fired)


def prove(first_seed, count, each_rule):
    """Proves the shortest fragments, until each rule has `each_rule`. Returns those counts, and the refuted."""
    seeds = range(first_seed, first_seed + count)
    fragments = [*map(Fragment, seeds), *map(UnoptimisedFragment, seeds[::4])]
    cases = sorted(rewritten(fragments), key=lambda case: case[0].count("\n"))
    proved, tries, refuted, verdicts = collections.Counter(), collections.Counter(), [], collections.Counter()
    for old_text, new_text, rules in cases:
        if rules & UNPROVABLE or all(proved[rule] >= each_rule or tries[rule] >= 3 * each_rule + 6 for rule in rules):
            continue
        outcome = verdict(old_text, new_text)
        tries.update(rules)
        verdicts[outcome.split()[0]] += 1
        if outcome == "proved":
            proved.update(rules)
        elif outcome != "undecided":
            refuted.append(f"{', '.join(sorted(rules))}: {outcome}\n{old_text}became\n{new_text}")
    return proved, refuted, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=20000, help="fragments to draw")
    parser.add_argument("--each-rule", type=int, default=50, help="fragments to prove for each rule")
    options = parser.parse_args()
    proved, refuted, verdicts = prove(options.seed, options.count, options.each_rule)
    print(*refuted, sep="\n")
    missing = sorted(integer_rules() - UNPROVABLE - proved.keys())
    print(f"{len(integer_rules() & proved.keys())} of {len(integer_rules())} rules fired in a proved fragment")
    print("in none:", ", ".join(missing + sorted(UNPROVABLE)))
    print(", ".join(f"{count} {outcome}" for outcome, count in verdicts.items()))
    return int(bool(refuted or missing))


if __name__ == "__main__":
    sys.exit(main())
