"""Measures Swell beside llc-22 on the modules of bench.txt, in one run, and prints Markdown tables.

Times are CPU times on one thread, less the compiler's own time on an empty module. Ratios are geometric means over
the modules. The program under test is $SWELL, by default build/swell.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.dont_write_bytecode = True
import casekit  # noqa: E402
import chart  # noqa: E402
import compare_llc  # noqa: E402
import whole_compile  # noqa: E402

HERE = Path(__file__).resolve().parent
QUALITY = ("memory", "instructions", "cycles", "size", "vgprs", "scratch")


@dataclass(frozen=True)
class Row:
    suite: str
    swell: dict[str, float]
    llc: dict[str, float]
    swell_o0_s: float
    llc_o0_s: float
    pass_micros: Counter[str]


def time_at_o0(case: casekit.Case, compiler: str, start_up: float) -> float:
    flags = ["-O0", "-j1"] if compiler == "swell" else ["-O0"]
    with tempfile.TemporaryDirectory() as scratch:
        usage = casekit.compile_case(case, compiler, Path(scratch) / "code", flags)
    return max(usage.cpu_s - start_up, casekit.SHORTEST_TIME_S)


def pass_microseconds(case: casekit.Case) -> Counter[str]:
    flags = case.module.parent.with_name("flags")
    settings = [f"-mcpu={case.target}", *(flags.read_text().split() if flags.is_file() else [])]
    command = [casekit.SWELL, "compile", str(case.module), *settings, "-j1", "-time-passes", "-o", "/dev/null"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    lines = re.findall(r"^ *([\d.]+) +[\d.]+%  (.+)$", report, re.MULTILINE)
    return Counter({name: round(1000 * float(milliseconds)) for milliseconds, name in lines})


def measure(case: casekit.Case, options: argparse.Namespace, start_up: dict[str, float]) -> Row:
    print(f"measuring {case.name} {case.target}", file=sys.stderr, flush=True)
    swell, llc = (compare_llc.measure(case, compiler, options, start_up[compiler]) for compiler in start_up)
    swell_o0, llc_o0 = (time_at_o0(case, compiler, start_up[compiler]) for compiler in start_up)
    return Row(case.name.split("/")[0], swell, llc, swell_o0, llc_o0, pass_microseconds(case))


def print_table(header: list[str], lines: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *lines):
        print("|", " | ".join(cells), "|")
    print()


def speed_line(name: str, rows: list[Row]) -> list[str]:
    speedups = [row.llc["time"] / row.swell["time"] for row in rows]
    theirs, ours = sum(row.llc["time"] for row in rows), sum(row.swell["time"] for row in rows)
    theirs_o0, ours_o0 = sum(row.llc_o0_s for row in rows), sum(row.swell_o0_s for row in rows)
    seconds = [f"{value:.2f}" for value in (theirs, theirs_o0, ours, ours_o0)]
    ratios = [f"{value:.1f}" for value in (theirs / ours, geometric_mean(speedups), min(speedups), theirs_o0 / ours)]
    return [name, str(len(rows)), *seconds, *ratios]


def quality_line(name: str, rows: list[Row]) -> list[str]:
    columns = [[row.swell[key] / row.llc[key] for row in rows if row.llc.get(key)] for key in QUALITY]
    return [name, *(f"{geometric_mean(ratios):.2f}" if ratios else "not run" for ratios in columns)]


def report(suites: dict[str, list[Row]], rows: list[Row], start_up: dict[str, float]) -> None:
    groups = {**suites, "all": rows}
    times = ["llc -O3, s", "llc -O0, s", "Swell, s", "Swell -O0, s"]
    speedups = ["speed-up of the sum", "mean speed-up", "least speed-up", "over llc -O0"]
    print_table(["suite", "modules", *times, *speedups], [speed_line(*group) for group in groups.items()])
    print_table(["Swell over llc -O3", *QUALITY], [quality_line(*group) for group in groups.items()])
    passes: Counter[str] = sum((row.pass_micros for row in rows), Counter())
    total = passes.pop("total")
    shares = [[name, f"{micros / 1000:.0f}", f"{100 * micros / total:.1f}%"] for name, micros in passes.most_common()]
    print_table(["pass", "ms", "share"], shares)
    print(f"An empty module: Swell {1000 * start_up['swell']:.1f} ms, llc {1000 * start_up['llc']:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that build_corpus.py has filled")
    parser.add_argument("--chart", type=Path, help="draw the chart into this SVG file")
    parser.add_argument("--match", default="", help="only names that contain this")
    parser.add_argument("--repeat", type=int, default=3, help="keep the best of this many compilations")
    parser.set_defaults(target=None, list=HERE / "bench.txt", flag=[], run=True)
    options = parser.parse_args()
    options.roots = [options.corpus, HERE / "triton"]

    cases = casekit.select(options)
    start_up = {compiler: casekit.start_up(cases[0], compiler).cpu_s for compiler in ("swell", "llc")}
    rows = [measure(case, options, start_up) for case in cases]
    suites = {suite: [row for row in rows if row.suite == suite] for suite in dict.fromkeys(row.suite for row in rows)}
    report(suites, rows, start_up)
    from_source = whole_compile.measure_suites(options.corpus, options.repeat, options.match)
    if from_source:
        whole_compile.report(from_source)
    if options.chart:
        seconds = {
            suite: (sum(row.llc["time"] for row in group), sum(row.swell["time"] for row in group))
            for suite, group in suites.items()
        }
        whole = {suite: whole_compile.sums(times) for suite, times in from_source.items()}
        panels = [
            chart.Panel("The back end: CPU time for gfx942 and gfx1100, without start-up", "llc -O3", seconds),
            chart.Panel("The whole compile, from OpenCL source to code object", "clang -O3", whole),
        ]
        options.chart.write_text(chart.draw(panels))


if __name__ == "__main__":
    main()
