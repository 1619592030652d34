#!/usr/bin/python3
"""Interprets random kernels before and after each pass on generic IR, and compares what they store.

The program under test is $SWELL, by default build/swell.
"""

import argparse
import functools
import random
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import random_functions  # noqa: E402
from generic_text import function_of, function_texts, run_passes  # noqa: E402
from interpreter import VAGUE, Undefined, Workgroup  # noqa: E402
from unoptimised_functions import UnoptimisedKernel  # noqa: E402

from harness import SWELL, execute  # noqa: E402

KERNELS_IN_BATCH = 50
INPUTS = 2
CHIPS = ("gfx942", "gfx1100", "gfx803")
SETTLING = ["split-aggregates", "propagate", "remove-dead-values", "join-phis", "infer-address-spaces"]
SETTLING += ["simplify-branches", "thread-jumps"]
OPTIMISER_PASSES = ["inline", *SETTLING, *SETTLING, "unroll-fully", *SETTLING, "unroll-partly", "rotate-loops"]
OPTIMISER_PASSES += ["propagate", "remove-dead-values", "remove-dead-stores", "order-blocks", "hoist", "sink-loads"]
DUMP = re.compile(r"^# \*\*\* IR Dump After ([\w-]+) \*\*\*:\n(function @(\w+).*\n(?:(?:  |\w+:).*\n)*)", re.M)


def generic_passes():
    """Those that a compilation runs before selection, so that a new pass is compared without being listed here."""
    ir = 'target triple = "amdgcn-amd-amdhsa"\ndefine void @f() { ret void }\n'
    command = (
        f'"{SWELL}" compile - -mcpu=gfx942 -stop-before=amdgpu-isel -filetype=gir -print-after-all -o /dev/null 2>&1'
    )
    return [name for name, *_ in DUMP.findall(execute("sh", "-c", command, stdin=ir).decode())]


@functools.cache
def functions_of(library):
    return {name: function_of(text) for name, text in function_texts(library).items()}


def run(kernel, function, kernarg, seed, strict, witnesses=None):
    group = Workgroup(
        {**functions_of(kernel.library), function.name: function}, random.Random(seed), strict, kernarg, witnesses
    )
    return group.run(function.name, random_functions.WORK_ITEMS)


def picks_of_freezes(kernel, group):
    """What a run stored for each freeze."""

    def dword_at(address):
        return int.from_bytes(bytes(group.bytes.get(("global", address + at), 0) for at in range(4)), "little")

    return {
        (item, name): dword_at(random_functions.WITNESSES + (item << 12) + 4 * at)
        for item in random_functions.WORK_ITEMS
        for at, name in enumerate(kernel.witnesses)
    }


def difference(before, after):
    if before.volatile_stores != after.volatile_stores:
        return "the volatile stores differ"
    if extra := after.stored - before.stored:
        return f"it also stores to {min(extra)}"
    for place in sorted(before.stored):
        if before.bytes[place] not in (VAGUE, after.bytes.get(place)):
            return f"{place[0]} byte {place[1]:#x} is {after.bytes.get(place)}, not {before.bytes[place]}"
    return None


def first_fault(kernel, stages, seed):
    """`stages` is a pass's name and the text that it left, for each pass."""
    original, kernarg = function_of(kernel.text()), random_functions.kernarg_of(random.Random(seed))
    references = {}
    for name, text in stages:
        try:
            after = run(kernel, function_of(text), kernarg, seed, strict=False)
        except Undefined as fault:
            return f"after {name}: {fault}"
        picks = picks_of_freezes(kernel, after)
        if (key := tuple(picks.values())) not in references:
            references[key] = run(kernel, original, kernarg, seed, strict=True, witnesses=picks)
        if fault := difference(references[key], after):
            return f"after {name}: {fault}"
    return None


def compare_batch(kind, seeds, chip, passes, changes):
    """Yields the faults, and counts in `changes` the kernels that each pass changed."""
    kernels = {kernel.name: kernel for kernel in map(kind, seeds)}
    text = "".join(kernel.text() for kernel in kernels.values()) + kind.library
    latest = function_texts(run_passes(text, ["none"], chip)[0])
    stages = {name: [] for name in kernels}
    for pass_name, dumped, name in DUMP.findall(run_passes(text, passes, chip, ["-print-after-all"])[1]):
        if name in kernels and dumped != latest[name]:
            latest[name] = dumped
            changes[pass_name] = changes.get(pass_name, 0) + 1
            stages[name].append((pass_name, dumped))
    for seed, (name, kernel) in zip(seeds, kernels.items(), strict=True):
        for input_seed in range(INPUTS * seed, INPUTS * (seed + 1)):
            # What holds after the last pass held all the way, but for faults that cancel or that a later pass hides.
            sampled = [*random.Random(input_seed).sample(stages[name], len(stages[name]))[:1], *stages[name][-1:]]
            if first_fault(kernel, sampled, input_seed):
                yield f"seed {seed} on {chip}, {first_fault(kernel, stages[name], input_seed)}"
                break


def compare(first_seed, count, passes=None, kind=random_functions.Kernel):
    """Returns the faults, and how many kernels each pass changed."""
    passes = passes or generic_passes()
    faults, changes = [], dict.fromkeys(passes, 0)
    for first in range(first_seed, first_seed + count, KERNELS_IN_BATCH):
        seeds = range(first, min(first + KERNELS_IN_BATCH, first_seed + count))
        faults += compare_batch(kind, seeds, CHIPS[first // KERNELS_IN_BATCH % len(CHIPS)], passes, changes)
    return faults, changes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--passes", help="with commas between them; by default, all before selection")
    parser.add_argument("--print", action="store_true", help="print the first kernel instead")
    parser.add_argument("--optimize", action="store_true", help="unoptimised kernels, and the optimiser's passes")
    options = parser.parse_args()
    kind, passes = (UnoptimisedKernel, OPTIMISER_PASSES) if options.optimize else (random_functions.Kernel, None)
    if options.print:
        print(kind(options.seed).text() + kind.library)
        return 0
    faults, changes = compare(
        options.seed, options.count, options.passes.split(",") if options.passes else passes, kind
    )
    print(*(f"FAIL {fault}" for fault in faults), sep="\n")
    print("kernels changed:", ", ".join(f"{name} {count}" for name, count in changes.items()))
    print(f"{options.count - len(faults)} passed, {len(faults)} failed")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
