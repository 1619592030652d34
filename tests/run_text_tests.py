"""Runs the RUN lines of the given files, or of those under the given folders.

In a line, %s is the file, %t a scratch path, `swell` the program in $SWELL, and `not` expects a refusal.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SWELL = Path(os.environ.get("SWELL", "build/swell")).resolve()
PRELUDE = f"""
swell() {{ timeout 120 {shlex.quote(str(SWELL))} "$@"; }}
FileCheck() {{ FileCheck-22 "$@"; }}
not() {{ "$@"; local status=$?; [ $status -gt 0 ] && [ $status -lt 124 ]; }}
"""


def failures_of(test):
    lines = re.findall(r"^(?:#|;|//) RUN: *(.+)", test.read_text(errors="replace"), re.MULTILINE)
    failures = [] if lines else ["no RUN line"]
    with tempfile.TemporaryDirectory() as scratch:
        for line in lines:
            command = line.replace("%s", shlex.quote(str(test))).replace("%t", f"{scratch}/t")
            shell = ["bash", "-o", "pipefail", "-c", PRELUDE + command]
            done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False)
            if done.returncode:
                failures.append(f"{command}\n{done.stderr[:1500]}")
    return failures


def main():
    paths = [path for root in map(Path, sys.argv[1:]) for path in (root, *sorted(root.rglob("*")))]
    tests = [path for path in paths if path.suffix in (".mir", ".gir", ".ll", ".s")]
    failed = 0
    for test in tests:
        failures = failures_of(test)
        failed += bool(failures)
        for failure in failures:
            print(f"FAIL {test}: {failure}")
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
