"""Times an empty launch through OpenCL on Swell and on PoCL, with opencl_launch.cpp."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
import casekit  # noqa: E402


def microseconds(*command: str | Path) -> list[float]:
    environment = os.environ | {"OCL_ICD_VENDORS": "pocl.icd"}  # `swell exec` replaces it
    return [float(word) for word in subprocess.check_output(command, env=environment).split()]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "opencl_launch"
        subprocess.run(["g++", "-O2", Path(__file__).with_suffix(".cpp"), "-lOpenCL", "-o", program], check=True)
        times = zip(microseconds(program), microseconds(casekit.SWELL, "exec", program), strict=True)
    for way, (theirs, ours) in zip(("waited for", "in a batch"), times, strict=True):
        print(f"an empty launch, {way}: PoCL {theirs:.1f} us, Swell {ours:.1f} us, {ours / theirs:.2f} times as long")


if __name__ == "__main__":
    main()
