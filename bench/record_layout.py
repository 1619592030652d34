#!/usr/bin/python3
"""For scripts/record-profile: compiles cases with a copy of PROGRAM that counts its branches, and packs the counts."""

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402

BENCH = Path(__file__).resolve().parent
TARGETS = ["gfx942", "gfx1100", "gfx1200"]
# Each run takes half a second to write its counts.
CASES_FOR_EACH_SUITE_AND_CHIP = 8


def even_sample(roots: list[Path], left_out: set[str]) -> list[casekit.Case]:
    groups: dict[tuple[Path, str], list[casekit.Case]] = {}
    for root in roots:
        for target in TARGETS:
            for case in casekit.cases_under(root.resolve(), target):
                if case.name not in left_out:
                    groups.setdefault((case.module.parents[1], target), []).append(case)
    return [case for group in groups.values() for case in group[:: -(-len(group) // CASES_FOR_EACH_SUITE_AND_CHIP)]]


def quietly(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="swell as it was linked, with its relocations")
    parser.add_argument("roots", nargs="+", type=Path, help="folders that hold cases, at any depth")
    parser.add_argument("-o", type=Path, required=True)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        counting, merged, layout = folder / "swell", folder / "merged", folder / "layout.yaml"
        records = [f"-instrumentation-file={folder}/counts", "-instrumentation-file-append-pid"]
        quietly("llvm-bolt-22", options.program, "-instrument", *records, "-o", counting)
        casekit.SWELL = str(counting)
        for case in even_sample(options.roots, casekit.names_in(BENCH / "bench.txt")):
            casekit.compile_case(case, "swell", folder / "code", ["-j1"])
        quietly("merge-fdata-22", *folder.glob("counts*"), "-o", merged)
        # This form names blocks by their contents, and so outlasts changes to the code.
        linked = options.program.resolve()
        subprocess.run(
            ["llvm-bolt-22", linked.name, f"-data={merged}", f"-w={layout}", "-o", "/dev/null"],
            cwd=linked.parent,
            check=True,
            capture_output=True,
        )
        with tarfile.open(options.o, "w:xz") as archive:
            archive.add(layout, layout.name)


if __name__ == "__main__":
    main()
