#!/usr/bin/python3
"""Compiles each case, checks that LLVM can read the code, runs it and compares its outputs.

With `--compiler llc` the code comes from llc-22, which tests the simulator instead of the compiler.
The program under test is $SWELL, by default build/swell.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402


def check_disassembly(case: casekit.Case, code: Path) -> None:
    listing = subprocess.run(["llvm-objdump-22", "-d", f"--mcpu={case.target}", code], capture_output=True, text=True)
    if listing.returncode or not re.search(r"^\s+[sv]_\w+", listing.stdout, re.MULTILINE):
        raise casekit.Failure(f"llvm-objdump finds no code: {listing.stderr.strip()[:200]}")
    if bad := re.search(r"^\s+(\.long|\.byte|<unknown>).*|^.*/\*\s*[Ii]nvalid.*", listing.stdout, re.MULTILINE):
        raise casekit.Failure(f"llvm-objdump cannot decode: {bad[0].strip()}")


def failure_of(case: casekit.Case, options: argparse.Namespace) -> str | None:
    sanitizing = ["--sanitize"] * options.sanitize
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch) / "code"
        try:
            casekit.compile_case(
                case, options.compiler, code, options.flag + sanitizing * (options.compiler == "swell")
            )
            if case.target not in casekit.R600_TARGETS:
                check_disassembly(case, code)
            if case.launch and not options.no_run:
                casekit.run_case(case, code, Path(scratch), *sanitizing)
        except casekit.Failure as failure:
            return str(failure)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    casekit.add_selection(parser)
    parser.add_argument("--compiler", choices=["swell", "llc"], default="swell")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler, as --flag=-O0")
    parser.add_argument("--sanitize", action="store_true", help="a finding of the sanitizer fails the case")
    parser.add_argument("--no-run", action="store_true")
    parser.add_argument("--at-least", type=float, default=100, help="percent that must pass")
    parser.add_argument("-j", type=int, default=2)
    options = parser.parse_args()

    cases = casekit.select(options)
    failed = 0
    with ThreadPoolExecutor(options.j) as pool:
        for case, failure in zip(cases, pool.map(lambda case: failure_of(case, options), cases), strict=False):
            if failure:
                failed += 1
                print(f"FAIL {case.name} {case.target}: {failure}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if 100 * (len(cases) - failed) >= options.at_least * len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
