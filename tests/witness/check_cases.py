#!/usr/bin/python3
"""Applies the witnesses to each case under the given folders. The program under test is $SWELL or build/swell."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder) for folder in ("tests", "bench")]
import casekit  # noqa: E402
from harness import Failure  # noqa: E402
from witness import witnesses  # noqa: E402

WITNESSES = {
    "allocation": witnesses.check_allocation,
    "threads": witnesses.check_threads,
    "disassembly": witnesses.check_disassembly,
    "assembly": witnesses.check_assembly,
    "final-mir": witnesses.check_final_mir,
    "comgr": witnesses.check_comgr,
    "shuffle": witnesses.check_shuffled_run,
    "object": witnesses.check_object,
    "simulator": witnesses.check_simulator,
    "damage": witnesses.check_damage_is_caught,
    "lowering": witnesses.check_lowering,
}
NEED_A_LAUNCH = ("shuffle", "simulator", "damage")
# It has llc compile each module twice more.
ONLY_ON_REQUEST = ("lowering",)
MOST_LINES_SHOWN = 30


def findings_of(case, names, own_flags):
    """For each witness that applies to the case, its complaint or None."""
    suite_flags = case.module.parent.with_name("flags")
    flags = suite_flags.read_text().split() if suite_flags.is_file() else []
    flags += [flag for flag in own_flags if flag.startswith("-mattr")]
    subject = witnesses.Subject(case.module.read_bytes(), case.target, flags, own_flags, case.launch)
    findings = {}
    for name in names:
        if name in NEED_A_LAUNCH and not case.launch:
            continue
        try:
            findings[name] = WITNESSES[name](subject)
        except Failure as failure:
            findings[name] = "\n    ".join(str(failure).strip().splitlines()[:MOST_LINES_SHOWN])
    return findings


def parse_options():
    listing = "\n".join(f"  {name:12} {check.__doc__}" for name, check in WITNESSES.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"witnesses:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    casekit.add_selection(parser)
    parser.add_argument("--witness", action="append", choices=WITNESSES, help="default: all but lowering")
    parser.add_argument("--flag", action="append", default=[], help="for Swell, as --flag=-O0")
    parser.add_argument("--without", action="append", default=[], metavar="SUITE/NAME", help="a case to leave out")
    parser.add_argument("-j", type=int, default=2)
    return parser.parse_args()


def main():
    options = parse_options()
    names = options.witness or [name for name in WITNESSES if name not in ONLY_ON_REQUEST]
    cases = [case for case in casekit.select(options) if case.name not in options.without]
    applied, failed = Counter(), Counter()
    with ProcessPoolExecutor(options.j) as pool:
        results = pool.map(partial(findings_of, names=names, own_flags=options.flag), cases)
        for case, findings in zip(cases, results, strict=True):
            applied.update(list(findings))
            for name, complaint in findings.items():
                if complaint is not None:
                    failed[name] += 1
                    print(f"FAIL {case.name} {case.target} {name}: {complaint}", flush=True)
    for name in names:
        print(f"{name}: {applied[name] - failed[name]} passed, {failed[name]} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
