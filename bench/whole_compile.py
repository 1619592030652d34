#!/usr/bin/python3
"""Measures the whole compile of OpenCL programs, from source to code object, beside clang-22 -O3.

The programs are CLBlast's and darktable's of bench.txt, with ROCm's device library. Times are CPU times of all the
processes, start-up included. The program under test is $SWELL, by default build/swell.
"""

import argparse
import contextlib
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.dont_write_bytecode = True
import casekit  # noqa: E402
from corpus import builder, clblast, darktable  # noqa: E402
from corpus.packages import Packages  # noqa: E402
from corpus.recipe import Recipe  # noqa: E402

LIST = Path(__file__).resolve().with_name("bench.txt")
SUITES = {"clblast": clblast.recipes, "darktable": darktable.recipes}
TARGETS = ("gfx942", "gfx1100")


@dataclass(frozen=True)
class Times:
    clang_s: float
    swell_s: float


def measure(recipe: Recipe, target: str, packages: Packages, repeat: int) -> Times:
    print(f"measuring {recipe.name} {target} from source", file=sys.stderr, flush=True)
    library = packages.device_library()
    # The recipes name their include folders from the root of the packages.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(packages.root):
        source, code = Path(scratch) / "program.cl", Path(scratch) / "code"
        source.write_text(recipe.source)
        common = [source, f"-mcpu={target}", "-O3", "-o", code]
        clang = ["clang-22", "--target=amdgcn-amd-amdhsa", f"--rocm-device-lib-path={library}", "-w", *recipe.flags]
        swell = [casekit.SWELL, "compile", "-j1", f"--device-lib={library}"]
        swell += [f"--clang-flag={flag}" for flag in ("-w", *recipe.flags)]
        return Times(*(min(casekit.execute(*each, *common).cpu_s for _ in range(repeat)) for each in (clang, swell)))


def measure_suites(corpus: Path, repeat: int, match: str = "") -> dict[str, list[Times]]:
    packages, listed = Packages(corpus / ".cache"), builder.read_list(LIST)
    suites = {}
    for suite, recipes in SUITES.items():
        chosen = [recipe for recipe in recipes(packages) if recipe.name in listed and match in recipe.name]
        if chosen:
            suites[suite] = [measure(recipe, target, packages, repeat) for recipe in chosen for target in TARGETS]
    return suites


def sums(times: list[Times]) -> tuple[float, float]:
    return sum(each.clang_s for each in times), sum(each.swell_s for each in times)


def report(suites: dict[str, list[Times]]) -> None:
    print("| from source | programs | clang -O3, s | Swell, s | speed-up of the sum | mean speed-up | least speed-up |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, times in {**suites, "all": [each for suite in suites.values() for each in suite]}.items():
        (theirs, ours), speedups = sums(times), [each.clang_s / each.swell_s for each in times]
        figures = (theirs, ours, theirs / ours, geometric_mean(speedups), min(speedups))
        print(f"| {name} | {len(times)} |", " | ".join(f"{figure:.2f}" for figure in figures), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that build_corpus.py has filled")
    parser.add_argument("--match", default="", help="only names that contain this")
    parser.add_argument("--repeat", type=int, default=3, help="keep the best of this many compilations")
    options = parser.parse_args()
    report(measure_suites(options.corpus, options.repeat, options.match))


if __name__ == "__main__":
    main()
