"""Finds cases, compiles them with Swell or llc, and runs them on Swell's simulator.

Results are compared here, not by the program under test, which never sees the expected values.
"""

import argparse
import json
import os
import signal
import subprocess
import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

SWELL = str(Path(os.environ.get("SWELL", "build/swell")).resolve())
R600_TARGETS = {"cypress", "cayman"}
TIME_LIMIT_S = 300
# Below this, a time is lost in the noise of starting a process.
SHORTEST_TIME_S = 0.0005
# In a suite's flags: its modules are not optimised yet, so the peer is opt-22 -O3 and then llc-22.
OPTIMISE = "--optimize"
COMPARISON_KEYS = ("expect", "ulp", "atol", "rtol")


class Failure(Exception):
    """A case did not compile, did not run, or gave a wrong result."""


@dataclass(frozen=True)
class Case:
    name: str
    target: str
    module: Path
    launch: Path | None


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    peak_mib: float


def all_targets() -> list[str]:
    listing = subprocess.run([SWELL, "print", "targets"], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.split()[0] for line in listing.splitlines()]


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("roots", nargs="+", type=Path, help="folders that hold cases, at any depth")
    parser.add_argument("--target", action="append", help="default: gfx942 and gfx1100")
    parser.add_argument("--list", type=Path, help="only the SUITE/NAME lines of this file")
    parser.add_argument("--match", default="", help="only names that contain this")


def select(options: argparse.Namespace) -> list[Case]:
    cases = [
        case
        for target in options.target or ["gfx942", "gfx1100"]
        for root in options.roots
        for case in cases_under(root.resolve(), target)
    ]
    if options.list:
        wanted = names_in(options.list)
        if missing := wanted - {case.name for case in cases}:
            raise SystemExit(f"{len(missing)} listed cases are absent, such as {min(missing)}")
        cases = [case for case in cases if case.name in wanted]
    cases = [case for case in cases if options.match in case.name]
    if not cases:
        raise SystemExit("no case selected")
    return cases


def names_in(listing: Path) -> set[str]:
    return set(filter(None, (line.split("#")[0].strip() for line in listing.read_text().splitlines())))


def cases_under(root: Path, target: str) -> list[Case]:
    modules = sorted([*root.rglob(f"{target}.ll"), *root.rglob(f"{target}.bc")])
    cases = []
    for module in modules:
        folder = module.parent
        launches = [folder / f"launch.{target}.json", folder / "launch.json"]
        launch = next((path for path in launches if path.exists()), None)
        cases.append(Case(f"{folder.parent.name}/{folder.name}", target, module, launch))
    return cases


def execute(*command: object) -> Usage:
    """Runs a command to its end and returns what it used."""
    with tempfile.TemporaryFile("w+", errors="replace") as log, tempfile.NamedTemporaryFile("r") as peak:
        # A direct child would inherit this interpreter's peak memory; GNU time's child does not.
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)]
        process = subprocess.Popen(words, stdout=log, stderr=log, start_new_session=True)
        watchdog = threading.Timer(TIME_LIMIT_S, os.killpg, [process.pid, signal.SIGKILL])
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        program = Path(str(command[0])).name
        if process.returncode == -signal.SIGKILL:
            raise Failure(f"{program} did not end within {TIME_LIMIT_S} s")
        if process.returncode:
            log.seek(0)
            raise Failure(f"{program} exited {process.returncode}: {log.readline().strip()[:200]}")
        return Usage(usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def suite_flags(case: Case) -> list[str]:
    path = case.module.parent.with_name("flags")
    return path.read_text().split() if path.is_file() else []


def start_up(like: Case, compiler: str) -> Usage:
    """What the compiler uses on an empty module."""
    triple = "r600--" if like.target in R600_TARGETS else "amdgcn-amd-amdhsa"
    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch) / "case/empty.ll"
        empty.parent.mkdir()
        if OPTIMISE in suite_flags(like):
            empty.parent.with_name("flags").write_text(OPTIMISE)
        empty.write_text(f'target triple = "{triple}"\n')
        usages = [compile_case(replace(like, module=empty), compiler, empty.with_suffix(""), []) for _ in range(7)]
    return min(usages, key=lambda usage: usage.cpu_s)


def compile_case(case: Case, compiler: str, output: Path, flags: list[str]) -> Usage:
    """Writes loadable code to `output`. llc's link step is left out of its usage."""
    settings = [f"-mcpu={case.target}", *suite_flags(case)]
    if compiler == "swell":
        return execute(SWELL, "compile", case.module, *settings, *flags, "-o", output)
    is_r600 = case.target in R600_TARGETS
    unlinked = output if is_r600 else output.with_suffix(".o")
    module, before = case.module, Usage(0, 0)
    if OPTIMISE in settings:
        settings.remove(OPTIMISE)
        module = output.with_suffix(".bc")
        before = execute("opt-22", "-O3", "-amdgpu-internalize-symbols", *settings, case.module, "-o", module)
    usage = execute("llc-22", module, *settings, *(flags or ["-O3"]), "-filetype=obj", "-o", unlinked)
    if not is_r600:
        execute("ld.lld-22", "-shared", unlinked, "-o", output)
    return Usage(before.cpu_s + usage.cpu_s, max(before.peak_mib, usage.peak_mib))


def tolerance_for(code: Path) -> list[str]:
    """Code from llc, which lld has linked, may break those rules of docs/hardware-bugs.md that LLVM 22 lacks."""
    return ["--tolerate=all"] if b"Linker: " in code.read_bytes() else []


def run_case(case: Case, code: Path, scratch: Path, *flags: str) -> list[dict[str, Any]]:
    """Runs every launch of the case, checks its outputs, and returns each launch's statistics."""
    assert case.launch
    launches = json.loads(case.launch.read_text())
    launches = launches if isinstance(launches, list) else [launches]
    checks = _take_expectations(launches, case.launch.parent)
    if not checks:
        raise Failure("the launch file expects nothing")
    out = Path(tempfile.mkdtemp(dir=scratch))
    (out / "launch.json").write_text(json.dumps(launches))
    execute(
        SWELL,
        "run",
        code,
        out / "launch.json",
        "--out",
        out,
        "--stats",
        out / "stats.json",
        *tolerance_for(code),
        *flags,
    )
    for saved, check in checks.items():
        if not (out / saved).exists():
            raise Failure(f"{saved} was not saved")
        want = np.load(case.launch.parent / check["expect"])
        if difference := compare(np.load(out / saved), want, check):
            raise Failure(f"{saved}: {difference}")
    return list(json.loads((out / "stats.json").read_text()))


def _take_expectations(launches: list[dict[str, Any]], folder: Path) -> dict[str, dict[str, Any]]:
    """Rewrites the launches to save their outputs instead, and to run from any folder."""
    checks = {}
    for launch_index, launch in enumerate(launches):
        for arg_index, arg in enumerate(launch["args"]):
            if arg is None:
                continue
            for key in ("buffer", "value"):
                if isinstance(arg.get(key), str):
                    arg[key] = str(folder / arg[key])
            arg.pop("save", None)
            if "expect" in arg:
                arg["save"] = f"launch{launch_index}-arg{arg_index}.npy"
                checks[arg["save"]] = {key: arg.pop(key) for key in COMPARISON_KEYS if key in arg}
    return checks


def compare(got: np.ndarray, want: np.ndarray, tolerance: dict[str, Any]) -> str | None:
    """Describes the first difference beyond the tolerance, if there is one."""
    if got.nbytes != want.nbytes:
        return f"{got.nbytes} bytes, expected {want.nbytes}"
    got, want = got.ravel().view(want.dtype), want.ravel()
    close = got == want
    if want.dtype.kind == "f":
        close |= np.isnan(got) & np.isnan(want)
    comparable = ~close & np.isfinite(got) & np.isfinite(want)
    if "ulp" in tolerance:
        close[comparable] |= _ulps_apart(got[comparable], want[comparable]) <= tolerance["ulp"]
    if "atol" in tolerance or "rtol" in tolerance:
        atol, rtol = tolerance.get("atol", 0), tolerance.get("rtol", 0)
        close[comparable] |= np.isclose(got[comparable].astype("f8"), want[comparable].astype("f8"), rtol, atol)
    if close.all():
        return None
    first = int(np.argmin(close))
    return f"{int((~close).sum())} of {close.size} differ; [{first}] is {got[first]}, expected {want[first]}"


def _ulps_apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    def ordinal(values: np.ndarray) -> np.ndarray:
        if values.dtype.kind != "f":
            return values.astype(object)
        magnitude = np.abs(values).view(f"u{values.itemsize}").astype(object)
        return np.where(np.signbit(values), -magnitude, magnitude)

    return np.abs(ordinal(a) - ordinal(b))
