"""Runs another project's OpenCL tests under `swell exec`, or an even sample of them, and counts how they end.

Piglit and CLBlast's tests come from Debian. PyOpenCL's are the folder test/ of the installed release's source.
"""

import argparse
import ast
import collections
import gzip
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

sys.dont_write_bytecode = True
import casekit  # noqa: E402
from corpus.packages import Packages  # noqa: E402


@dataclass
class Test:
    name: str
    command: list[str]
    verdict: Callable[[str], str]  # "pass", "skip" or "fail", from the output of a command that has exited with 0
    folder: Path | None = None
    environment: dict[str, str] = field(default_factory=dict)


def piglit_verdict(output: str) -> str:
    found = re.findall(r'^PIGLIT: \{"result": "(\w+)"', output, re.M)
    return found[-1] if found and found[-1] in ("pass", "skip") else "fail"


def piglit_tests(arguments: argparse.Namespace) -> list[Test]:
    members = ["*/bin/cl-*", "*/lib/libpiglitutil*", "*tests/cl/*", "*/tests/cl.xml.gz"]
    root = next(Packages(arguments.cache / "opencl").debian("piglit", *members).glob("usr/lib/*/piglit"))
    tests = []
    for entry in ElementTree.fromstring(gzip.decompress((root / "tests/cl.xml.gz").read_bytes())):
        options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in entry}
        program, *words = options.get("command") or ["cl-program-tester", options["filename"]]
        environment = {"LD_LIBRARY_PATH": str(root / "lib"), "PIGLIT_SOURCE_DIR": str(root)}
        tests.append(Test(entry.attrib["name"], [f"{root}/bin/{program}", *words], piglit_verdict, root, environment))
    return tests


def clblast_verdict(output: str) -> str:
    return "pass" if re.search(r"\b[1-9]\d* test\(s\) passed", output) else "skip"


def clblast_tests(_: argparse.Namespace) -> list[Test]:
    programs = list(Path("/usr/bin").glob("clblast_test_*"))
    return [Test(program.name, [str(program), "-q"], clblast_verdict) for program in programs]


def pytest_verdict(output: str) -> str:
    return "pass" if re.search(r"\b1 passed", output) else "skip"


def pyopencl_tests(arguments: argparse.Namespace) -> list[Test]:
    if not arguments.source:
        raise SystemExit("name PyOpenCL's folder of tests with --source")
    pytest = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    command = [*launcher(arguments), *pytest, "--collect-only"]
    listing = subprocess.run(command, cwd=arguments.source, capture_output=True, text=True, check=True).stdout
    names = [line for line in listing.splitlines() if "::" in line]
    return [Test(name, [*pytest, name], pytest_verdict, arguments.source, {"PYOPENCL_NO_CACHE": "1"}) for name in names]


SUITES = {"piglit": piglit_tests, "clblast": clblast_tests, "pyopencl": pyopencl_tests}


def launcher(arguments: argparse.Namespace) -> list[str]:
    return [] if arguments.system else [str(Path(casekit.SWELL).resolve()), "exec", f"-mcpu={arguments.target}"]


def run(test: Test, arguments: argparse.Namespace) -> str:
    with subprocess.Popen(
        [*launcher(arguments), *test.command],
        cwd=test.folder,
        env=os.environ | test.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=arguments.timeout)[0]
            verdict = "fail" if process.returncode else test.verdict(output)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, verdict = process.communicate()[0], "timeout"
    details = output if arguments.verbose and verdict != "pass" else ""
    print(f"{verdict} {test.name}\n{details}", end="", flush=True)
    return verdict


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "swell"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--match", default="", help="only the tests in whose name this regular expression is found")
    parser.add_argument("--skip", help="and not those in whose name this one is")
    parser.add_argument("--every", type=int, default=1, help="of those, in the order of their names, only each Nth")
    parser.add_argument("--first", type=int, default=0, help="starting at this one")
    parser.add_argument("--system", action="store_true", help="use the installed driver, such as PoCL, and not Swell")
    parser.add_argument("--source", type=Path, help="PyOpenCL's folder of tests")
    parser.add_argument("--cache", type=Path, default=cache, help="where Debian's packages are unpacked")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each test")
    parser.add_argument("--verbose", action="store_true", help="show the output of the tests that do not pass")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    tests = [test for test in SUITES[arguments.suite](arguments) if re.search(arguments.match, test.name)]
    tests = [test for test in tests if not arguments.skip or not re.search(arguments.skip, test.name)]
    tests = sorted(tests, key=lambda test: test.name)[arguments.first :: arguments.every]
    if not tests:
        raise SystemExit("no test is installed, or none matches")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        counts = collections.Counter(pool.map(lambda test: run(test, arguments), tests))
    print(f"{len(tests)} tests:", ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    sys.exit(bool(counts["fail"] or counts["timeout"]))


if __name__ == "__main__":
    main()
