#!/usr/bin/python3
"""Draws random kernels for the corners of LLVM IR, compiles and runs them, and compares them with a model.

A kernel depends only on its seed and on --without. Many share a module, and the modules take the chips in turn. Every
other round of them runs with its waves shuffled. For R600 there are no generic pointers and no waves that cooperate.
The program under test is $SWELL, by default build/swell.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
import casekit  # noqa: E402
from corners import handover, kernel, statements  # noqa: E402
from irtext import module  # noqa: E402

KERNELS_IN_MODULE = 40


def write_case(seeds: range, target: str, without: frozenset[str], folder: Path) -> casekit.Case:
    if target in casekit.R600_TARGETS:
        without |= statements.NOT_ON_R600
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "input.npy", kernel.INPUT)
    texts, launches = [], []
    for seed in seeds:
        drawn = statements.draw(seed, without)
        text, before, after = drawn.finish()
        texts.append(text)
        np.save(folder / f"{seed}.npy", before)
        np.save(folder / f"{seed}.want.npy", after)
        arguments = [
            {"buffer": f"{seed}.npy", "expect": f"{seed}.want.npy"},
            {"buffer": "input.npy"},
            {"type": "u8", "count": kernel.MAILBOX_BYTES},
            *({"type": "u32", "value": number} for number in drawn.arguments),
        ]
        launches.append({"kernel": drawn.name, "grid": [1], "block": [drawn.lanes], "args": arguments})
    if any("@barrier()" in text for text in texts):
        texts.append(handover.BARRIER_FUNCTION)
    case = casekit.Case(folder.name, target, folder / f"{target}.ll", folder / "launch.json")
    case.module.write_text(module(target, "".join(texts)))
    (folder / "launch.json").write_text(json.dumps(launches) + "\n")
    return case


def failures(seeds: range, target: str, run_flags: list[str], options: argparse.Namespace) -> list[str]:
    """A module that fails is halved, down to the single kernels."""
    without = frozenset(options.without)
    with tempfile.TemporaryDirectory() as scratch:
        case, code = write_case(seeds, target, without, Path(scratch)), Path(scratch) / "code"
        try:
            casekit.compile_case(case, options.compiler, code, options.flag)
            casekit.execute(casekit.SWELL, "run", code, case.launch, *run_flags, *casekit.tolerance_for(code))
            return []
        except casekit.Failure as failure:
            cause = str(failure).replace(f"{scratch}/", "")
    halves = [seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]] if len(seeds) > 1 else []
    if narrowed := [line for half in halves for line in failures(half, target, run_flags, options)]:
        return narrowed
    if options.keep:
        write_case(seeds, target, without, options.keep / f"seed-{seeds[0]}")
    return [f"FAIL --seed={seeds[0]} --count={len(seeds)} --target={target}{' --shuffle' * bool(run_flags)}: {cause}"]


def check_module(options: argparse.Namespace, number: int) -> list[str]:
    seeds = range(options.seed, options.seed + options.count)[number * KERNELS_IN_MODULE :][:KERNELS_IN_MODULE]
    round_number, turn = divmod(number, len(options.target))
    target = options.target[turn]
    if options.write:
        write_case(seeds, target, frozenset(options.without), options.write / f"seed-{seeds[0]}")
        return []
    shuffle = options.shuffle or round_number % 2
    return failures(seeds, target, ["--shuffle=1"] if shuffle else [], options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--target", action="append", help="default: every chip")
    optional = [*sorted(statements.FEATURES), *statements.STATEMENTS]
    parser.add_argument("--without", action="append", choices=optional, default=[], help="leave this out")
    parser.add_argument("--compiler", choices=["swell", "llc"], default="swell")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler, as --flag=-O0")
    parser.add_argument("--shuffle", action="store_true", help="shuffle the waves in every round")
    parser.add_argument("--keep", type=Path, help="write each kernel that fails to this folder, as a case")
    parser.add_argument("--write", type=Path, help="run nothing, but write each module to this folder, as a case")
    parser.add_argument("-j", type=int, default=2)
    options = parser.parse_args()
    options.target = options.target or casekit.all_targets()

    failed = 0
    with ProcessPoolExecutor(options.j) as pool:
        for lines in pool.map(partial(check_module, options), range(-(-options.count // KERNELS_IN_MODULE))):
            failed += len(lines)
            for line in lines:
                print(line, flush=True)
    if not options.write:
        print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
