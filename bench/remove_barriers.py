#!/usr/bin/python3
"""Takes one barrier at a time out of the OpenCL corpus's sources, and compares the sanitizer with Oclgrind.

Wherever Oclgrind then reports a race between work-items of different waves, Swell must report one too.
The program under test is $SWELL, by default build/swell.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402
import oclgrind  # noqa: E402
from build_corpus import SUITES  # noqa: E402
from corpus.builder import Builder  # noqa: E402
from corpus.packages import Packages  # noqa: E402
from corpus.recipe import Launch, Recipe, write_launches  # noqa: E402

BARRIER = re.compile(r"\bbarrier\s*\([^()]*\)")
WAVE_SIZES = {"gfx942": 64, "gfx1100": 32, "gfx1200": 32, "gfx803": 64}


def macros_of(recipe: Recipe) -> list[str]:
    return [flag for flag in recipe.flags if flag.startswith("-D")]


def live_barriers(recipe: Recipe) -> Iterator[tuple[re.Match[str], list[Launch]]]:
    """Each barrier that the preprocessor leaves, with the first launch of each kernel that may reach it."""
    barriers = list(BARRIER.finditer(recipe.source))
    tagged = BARRIER.sub(lambda found: f"BARRIER_AT_{found.start()}()", recipe.source)
    command = ["clang-22", "-E", "-P", "-x", "cl", "-cl-no-stdinc", *macros_of(recipe), "-"]
    text = subprocess.run(command, input=tagged, capture_output=True, text=True, check=True).stdout
    first_launches = {launch["kernel"]: launch for launch in reversed(recipe.launches)}
    functions = re.split(r"(?=\bvoid\s+\w+\s*\()", text)
    for barrier in barriers:
        holders = [body for body in functions if f"BARRIER_AT_{barrier.start()}(" in body]
        names = {found[1] for body in holders if (found := re.match(r"void\s+(\w+)", body))}
        for body in functions:  # a function comes before its callers
            if (found := re.match(r"void\s+(\w+)", body)) and any(re.search(rf"\b{name}\s*\(", body) for name in names):
                names.add(found[1])
        if launches := [launch for kernel, launch in first_launches.items() if kernel in names]:
            yield barrier, launches


def swell_finds_race(module: Path, target: str, compiler: str, launch: Launch) -> bool:
    folder = module.parent
    write_launches([launch], folder)
    case = casekit.Case("", target, module, None)
    casekit.compile_case(case, compiler, folder / "code", ["--sanitize"] * (compiler == "swell"))
    (findings := folder / "findings.json").unlink(missing_ok=True)
    command = [casekit.SWELL, "run", folder / "code", folder / "launch.json", "--sanitize=race", "--findings", findings]
    # llc-22 lacks some rules of docs/hardware-bugs.md, and a stop for one of them would hide the race.
    command += ["--tolerate=all"] * (compiler == "llc")
    subprocess.run(list(map(str, command)), capture_output=True, timeout=casekit.TIME_LIMIT_S)
    return bool(json.loads(findings.read_text()))


def compare(recipe: Recipe, builder: Builder, folder: Path, options: argparse.Namespace) -> Iterator[str]:
    (source := folder / "source.cl").write_text(recipe.source)
    module = folder / "module.bc"
    clang = builder.command(recipe, options.target)
    made = subprocess.run(clang, input=recipe.source.encode(), cwd=builder.packages.root, stdout=subprocess.PIPE)
    made.check_returncode()
    module.write_bytes(made.stdout)
    for launch in recipe.launches:
        command = [*oclgrind.command(source, macros_of(recipe), launch), "--data-races"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=casekit.TIME_LIMIT_S)
        theirs = any(oclgrind.races_between_waves(done.stderr, launch, WAVE_SIZES[options.target]))
        ours = [swell_finds_race(module, options.target, compiler, launch) for compiler in ("swell", "llc")]
        if done.returncode:
            yield "Oclgrind fails"
        elif theirs:
            yield "both find a race" if all(ours) else "MISSED"
        else:
            yield "only Swell finds a race" if any(ours) else "neither finds a race"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that build_corpus.py has filled")
    parser.add_argument("--target", choices=WAVE_SIZES, default="gfx1100")
    parser.add_argument("--match", default="", help="only names that contain this")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth barrier")
    options = parser.parse_args()

    packages = Packages(options.corpus / ".cache")
    builder = Builder(options.corpus, packages, [options.target])
    recipes = [recipe for suite in ("clblast", "viennacl", "loops") for recipe in SUITES[suite](packages)]
    recipes = [recipe for recipe in recipes if recipe.launches and options.match in recipe.name]
    removals = [(recipe, *barrier) for recipe in recipes for barrier in live_barriers(recipe)]
    print(f"{len(removals)} barriers", flush=True)
    verdicts: Counter[str] = Counter()
    for recipe, barrier, launches in removals[:: options.every]:
        source = recipe.source[: barrier.start()] + recipe.source[barrier.end() :]
        line = source.count("\n", 0, barrier.start()) + 1
        with tempfile.TemporaryDirectory() as scratch:
            for verdict in compare(replace(recipe, source=source, launches=launches), builder, Path(scratch), options):
                verdicts[verdict] += 1
                print(f"{recipe.name}:{line}: {verdict}", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts["MISSED"] or not verdicts["both find a race"] else 0


if __name__ == "__main__":
    sys.exit(main())
