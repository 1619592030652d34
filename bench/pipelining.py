"""Prints the modelled cycles of each loop's longest launch, Swell's over llc's, under three conditions.

On a full unit, the workgroups repeat the same work, so that most loads hit the cache and there is little to hide.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

sys.dont_write_bytecode = True
import casekit  # noqa: E402

CONDITIONS = {"one workgroup": (1, 1.0), "half the latency": (1, 0.5), "a full unit": (64, 1.0)}


def cycles(case: casekit.Case, code: Path, workgroups: int, latency: float) -> int:
    assert case.launch
    launch = json.loads(case.launch.read_text())[-1] | {"grid": [workgroups]}
    for argument in launch["args"]:
        if "buffer" in argument:
            argument["buffer"] = str(case.launch.parent.resolve() / argument["buffer"])
        for key in ("expect", "ulp", "atol", "rtol"):
            argument.pop(key, None)
    (launch_file := code.with_name("launch.json")).write_text(json.dumps(launch))
    stats = code.with_name("stats.json")
    flags = [f"--memory-latency={latency}", *casekit.tolerance_for(code)]
    casekit.execute(casekit.SWELL, "run", code, launch_file, *flags, "--stats", stats)
    return int(json.loads(stats.read_text())[0]["cycles"])


def ratios(case: casekit.Case) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch) / "swell", Path(scratch) / "llc"
        for code in (ours, theirs):
            casekit.compile_case(case, code.name, code, [])
        return [cycles(case, ours, *each) / cycles(case, theirs, *each) for each in CONDITIONS.values()]


def is_pipelined(case: casekit.Case) -> bool:
    command = [casekit.SWELL, "compile", str(case.module), "-pass-remarks=pipeliner", "-o", "/dev/null"]
    return "is pipelined" in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    casekit.add_selection(parser)
    rows = []
    print("| loop | chip | pipelined |", " | ".join(CONDITIONS), "|\n" + "| --- " * (3 + len(CONDITIONS)) + "|")
    for case in casekit.select(parser.parse_args()):
        rows.append(ratios(case))
        cells = [case.name, case.target, "yes" if is_pipelined(case) else "no", *(f"{x:.2f}" for x in rows[-1])]
        print("|", " | ".join(cells), "|")
    print("| mean | | |", " | ".join(f"{geometric_mean(column):.2f}" for column in zip(*rows, strict=True)), "|")


if __name__ == "__main__":
    main()
