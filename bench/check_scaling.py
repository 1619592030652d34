#!/usr/bin/python3
"""Compares each case SHAPE-10x from make_scaling_cases.py with its SHAPE-1x.

Prints how many times the CPU time and the peak memory grow, each less what an empty module takes.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402

# Growth from less than this says more about noise and page sizes than about the algorithm.
FLOOR = casekit.Usage(cpu_s=0.005, peak_mib=4)


def cost(case: casekit.Case, options: argparse.Namespace, start_up: casekit.Usage) -> casekit.Usage:
    flags = ["-j1"] if options.compiler == "swell" else []
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch) / "code"
        usages = [casekit.compile_case(case, options.compiler, code, flags) for _ in range(options.repeat)]
    return casekit.Usage(
        max(min(usage.cpu_s for usage in usages) - start_up.cpu_s, FLOOR.cpu_s),
        max(usages[0].peak_mib - start_up.peak_mib, FLOOR.peak_mib),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    casekit.add_selection(parser)
    parser.add_argument("--compiler", choices=["swell", "llc"], default="swell")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--at-most", type=float, default=15, help="the growth that still passes")
    options = parser.parse_args()

    cases = {(case.name, case.target): case for case in casekit.select(options)}
    start_up = casekit.start_up(next(iter(cases.values())), options.compiler)
    verdicts = []
    for (name, target), large in cases.items():
        if not name.endswith("-10x"):
            continue
        shape = name.removesuffix("-10x")
        try:
            before, after = (cost(case, options, start_up) for case in (cases[f"{shape}-1x", target], large))
            time, memory = after.cpu_s / before.cpu_s, after.peak_mib / before.peak_mib
            verdicts.append(max(time, memory) <= options.at_most)
            finding = f"time x{time:.1f} to {after.cpu_s:.2f} s, memory x{memory:.1f} to {after.peak_mib:.0f} MiB"
        except casekit.Failure as failure:
            verdicts.append(False)
            finding = str(failure)
        print(f"{'ok  ' if verdicts[-1] else 'FAIL'} {shape} {target}: {finding}", flush=True)
    print(f"{sum(verdicts)} passed, {len(verdicts) - sum(verdicts)} failed")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
