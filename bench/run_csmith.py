#!/usr/bin/python3
"""Runs Csmith's random C programs as kernels of one work-item, and compares their checksums with the host's.

COUNT programs are checked, from SEED on, and they take the chips in turn. A seed whose program runs too long is passed
over. Checksums and IR are kept in the cache folder. The program under test is $SWELL, by default build/swell.
"""

import argparse
import hashlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
import casekit  # noqa: E402

HEADER = Path(__file__).resolve().parent / "csmith" / "csmith.h"
# Csmith takes the addresses of packed members, which C leaves undefined. The rest keeps a program small.
CSMITH = "csmith --no-packed-struct --no-argc --concise --max-funcs 4 --max-block-depth 3 --max-expr-complexity 6 "
CSMITH += "--max-array-dim 2 --max-array-len-per-dim 5"
FEWEST_LINES = 100
CLANG = ["clang-22", "-w", f"-I{HEADER.parent}"]
HOST = ["-fsanitize-coverage=trace-pc", "-fno-sanitize-link-runtime", "-DMOST_BLOCKS=30000"]
DEVICE = ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-ffreestanding", "-emit-llvm", "-c"]
LEVELS = {"O0": ["-O0"], "O3": ["-O3"], "raw": ["-O3", "-Xclang", "-disable-llvm-passes"]}
RECIPE = hashlib.sha256(repr((CSMITH, HOST, DEVICE, LEVELS, HEADER.read_text())).encode()).hexdigest()[:12]


def prepare(cache: Path, seed: int) -> Path | None:
    """The folder of a program and its launch, unless it runs too long or does next to nothing."""
    folder = cache / RECIPE / f"seed-{seed}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        subprocess.run([*CSMITH.split(), "--seed", str(seed), "--output", "program.c"], cwd=draft, check=True)
        if (draft / "program.c").read_text().count("\n") >= FEWEST_LINES:
            subprocess.run([*CLANG, *HOST, "program.c", "-o", "host"], cwd=draft, check=True)
            if checksum := subprocess.run(draft / "host", stdout=subprocess.PIPE, check=True).stdout:
                np.save(draft / "want.npy", np.array([int(checksum)], np.uint32))
                arguments = [{"type": "u32", "count": 1, "expect": "want.npy"}]
                launch = {"kernel": "check", "grid": [1], "block": [1], "args": arguments}
                (draft / "launch.json").write_text(json.dumps(launch) + "\n")
            (draft / "host").unlink()
        draft.rename(folder)
    return folder if (folder / "launch.json").exists() else None


def module_at(level: str, folder: Path) -> Path:
    """The IR names no chip, so that it serves them all."""
    module = folder / f"{level}.bc"
    if not module.exists():
        subprocess.run([*CLANG, *DEVICE, *LEVELS[level], folder / "program.c", "-o", module], check=True)
    return module


def failures(options: argparse.Namespace, folder: Path, target: str) -> list[str]:
    lines = []
    for level in options.level or ["O0", "O3"]:
        case = casekit.Case(folder.name, target, module_at(level, folder), folder / "launch.json")
        with tempfile.NamedTemporaryFile() as code:
            try:
                casekit.compile_case(case, options.compiler, Path(code.name), options.flag)
                casekit.execute(casekit.SWELL, "run", code.name, case.launch, *casekit.tolerance_for(Path(code.name)))
            except casekit.Failure as failure:
                lines.append(f"FAIL {case.module} {target}: {str(failure).replace(str(folder), '.')}")
    return lines


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "swell" / "csmith"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--target", action="append", help="default: every chip with generic pointers")
    parser.add_argument("--level", action="append", choices=LEVELS, help="default: O0 and O3; raw is for --optimize")
    parser.add_argument("--compiler", choices=["swell", "llc"], default="swell")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler, as --flag=--optimize")
    parser.add_argument("--cache", type=Path, default=cache)
    parser.add_argument("-j", type=int, default=2)
    options = parser.parse_args()
    targets = options.target or [target for target in casekit.all_targets() if target not in casekit.R600_TARGETS]

    folders: list[Path] = []
    seeds, failed = itertools.count(options.seed), 0
    with ThreadPoolExecutor(options.j) as pool:
        while missing := options.count - len(folders):
            folders += filter(None, pool.map(partial(prepare, options.cache), itertools.islice(seeds, missing)))
        for lines in pool.map(partial(failures, options), folders, itertools.cycle(targets)):
            failed += bool(lines)
            for line in lines:
                print(line, flush=True)
    print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
