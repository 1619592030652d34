#!/usr/bin/python3
"""For scripts/record-profile: compiles cases with $SWELL, a build that records a profile, and merges the records."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402

BENCH = Path(__file__).resolve().parent
TARGETS = ["gfx942", "gfx1100", "gfx1200", "gfx803", "cypress"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="+", type=Path, help="folders that hold cases, at any depth")
    parser.add_argument("--without", type=Path, action="append", default=[BENCH / "bench.txt"], help="a list of cases")
    parser.add_argument("-o", type=Path, required=True)
    options = parser.parse_args()
    left_out = set().union(*map(casekit.names_in, options.without))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["LLVM_PROFILE_FILE"] = f"{scratch}/%m.profraw"
        targets = [f"--target={target}" for target in TARGETS]
        subprocess.run([BENCH / "run_corner_kernels.py", "--count=200", *targets, "--write", folder], check=True)
        for target in TARGETS:
            for root in *options.roots, folder:
                for case in casekit.cases_under(root.resolve(), target):
                    if case.name not in left_out:
                        casekit.compile_case(case, "swell", folder / "code", ["-j1"])
        # A function that never ran is left out, so that it does not count as cold.
        subprocess.run(
            ["llvm-profdata-22", "merge", "--sparse", *folder.glob("*.profraw"), "-o", options.o], check=True
        )


if __name__ == "__main__":
    main()
