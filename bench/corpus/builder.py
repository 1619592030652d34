"""Turns recipes into cases, as a front end would: device library linked, internalised, optimised."""

import argparse
import hashlib
import os
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .packages import Packages, require, run
from .recipe import GCN_TARGETS, R600_TARGETS, Recipe, write_launches

Suite = Callable[[Packages], Iterable[Recipe]]

LIBCLC = Path("/usr/lib/clc")
WAVE32_TARGETS = {"gfx1100", "gfx1200"}
COMMON_FLAGS = ["-O3", "-w", "-emit-llvm", "-c", "-Xclang", "-no-emit-llvm-uselists"]
UNOPTIMISED = ["-Xclang", "-disable-llvm-passes"]
INTERNALISE = ["-mllvm", "-amdgpu-internalize-symbols"]


class Builder:
    def __init__(self, out: Path, packages: Packages, targets: list[str], is_raw: bool = False) -> None:
        self.is_raw = is_raw
        self.out = out.resolve()
        self.packages = packages
        self.version = run("clang-22", "--version").splitlines()[0]
        self.libraries = {target: self._library(target) for target in targets}

    def _library(self, target: str) -> list[str]:
        if target not in R600_TARGETS:
            return [f"--rocm-device-lib-path={self.packages.device_library().name}", "-mcode-object-version=6"]
        require("llc-22")
        library = LIBCLC / f"{target}-r600--.bc"
        if not library.exists():
            raise SystemExit(f"{library} is missing (apt-get install libclc-22)")
        return ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]

    def command(self, recipe: Recipe, target: str) -> list[str]:
        if recipe.language == "hip":
            # Older HIP headers read the wave size from a macro that clang 22 does not define.
            wave = f"-D__AMDGCN_WAVEFRONT_SIZE={32 if target in WAVE32_TARGETS else 64}"
            machine = [f"--offload-arch={target}", "--cuda-device-only", "--no-gpu-bundle-output", "-cuid=0", wave]
        else:
            triple = "r600--" if target in R600_TARGETS else "amdgcn-amd-amdhsa"
            machine = [f"--target={triple}", f"-mcpu={target}", *INTERNALISE]
        flags = [*machine, *self.libraries[target], *COMMON_FLAGS, *recipe.flags]
        flags += UNOPTIMISED if self.is_raw else []
        return ["clang-22", *flags, "-x", recipe.language, "-", "-o", "-"]

    def build(self, recipe: Recipe, target: str) -> str:
        """Brings one module up to date, and says what became of it."""
        command = self.command(recipe, target)
        module = self.out / recipe.name / f"{target}.bc"
        stamp = self.packages.root / "stamps" / recipe.name / target
        digest = hashlib.sha256("\0".join([self.version, *command, recipe.source]).encode()).hexdigest()
        last = stamp.read_text() if stamp.exists() else ""
        if last == f"{digest} unsupported":
            return "unsupported"
        if last == f"{digest} built" and module.exists():
            return "up to date"

        clang = subprocess.run(command, input=recipe.source.encode(), cwd=self.packages.root, capture_output=True)
        if target in R600_TARGETS and (clang.returncode or not _llc_accepts(clang.stdout, target)):
            outcome = "unsupported"
            module.unlink(missing_ok=True)
        elif clang.returncode:
            print(f"FAIL {recipe.name} {target}:\n{clang.stderr.decode(errors='replace')[:2000]}", flush=True)
            return "failed"
        else:
            outcome = "built"
            _replace(module, clang.stdout)
        _replace(stamp, f"{digest} {outcome}".encode())
        return outcome

    def build_case(self, recipe: Recipe) -> list[str]:
        outcomes = [self.build(recipe, target) for target in self.libraries if target in recipe.targets]
        if (self.out / recipe.name).exists():
            write_launches(recipe.launches, self.out / recipe.name)
            if self.is_raw:
                (self.out / recipe.name).with_name("flags").write_text("--optimize\n")
        return outcomes


def _llc_accepts(bitcode: bytes, target: str) -> bool:
    command = ["llc-22", "-O3", f"-mcpu={target}", "-filetype=obj", "--disable-symbolication", "-o", os.devnull]
    return subprocess.run(command, input=bitcode, capture_output=True).returncode == 0


def _replace(path: Path, content: bytes) -> None:
    """Never leaves half a file under the final name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content)
    partial.rename(path)


def read_list(path: Path) -> set[str]:
    return set(filter(None, (line.split("#")[0].strip() for line in path.read_text().splitlines())))


def main(description: str, suites: dict[str, Suite]) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path, help="gets SUITE/NAME/TARGET.bc, and the packages under .cache")
    parser.add_argument("--suite", action="append", choices=list(suites), help="default: all")
    parser.add_argument(
        "--target", action="append", choices=GCN_TARGETS + R600_TARGETS, help="default: gfx942 and gfx1100"
    )
    parser.add_argument("--list", type=Path, action="append", help="only the SUITE/NAME lines of this file")
    parser.add_argument("--raw", action="store_true", help="as the front end leaves it, before LLVM's optimiser")
    parser.add_argument("-j", type=int, default=2)
    options = parser.parse_args()

    chosen = [suite for suite in suites if suite in (options.suite or suites)]
    wanted = {name for path in options.list or [] for name in read_list(path)}
    if options.list:
        chosen = [suite for suite in chosen if any(name.startswith(f"{suite}/") for name in wanted)]
    packages = Packages(options.out / ".cache")
    builder = Builder(options.out, packages, options.target or ["gfx942", "gfx1100"], options.raw)

    total: Counter[str] = Counter()
    missing = {name for name in wanted if not options.suite or name.split("/")[0] in options.suite}
    for suite in chosen:
        recipes = [recipe for recipe in suites[suite](packages) if not options.list or recipe.name in wanted]
        missing -= {recipe.name for recipe in recipes}
        with ThreadPoolExecutor(options.j) as pool:
            counts = Counter(outcome for outcomes in pool.map(builder.build_case, recipes) for outcome in outcomes)
        summary = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
        print(f"{suite}: {summary or 'nothing for these targets'}", flush=True)
        total += counts
    for name in sorted(missing):
        print(f"FAIL {name}: no such case")
    return 1 if total["failed"] or missing else 0
