"""On random code, llc finds no hazard that Swell's passes have left, and Swell pads little more than llc does."""

import difflib
import os
import re
import subprocess
import unittest

from witness.hazard_programs import TEMPLATES, programs

SWELL = os.environ.get("SWELL", "build/swell")
PASSES = "-run-pass=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
PROGRAM_COUNT = int(os.environ.get("SWELL_HAZARD_PROGRAMS", "500"))


def run(tool, chip, mir, passes=PASSES):
    command = [*tool, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", passes, "-", "-o", "-"]
    done = subprocess.run(command, input=mir, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"{command}: {done.stderr[:2000]}")
    return done.stdout


def llc(chip, mir, passes=PASSES):
    return run(["llc-22", "-x", "mir"], chip, mir, passes)


def bodies(mir):
    return dict(re.findall(r"^name: +(\S+)$.*?^body:(.*?)^\.\.\.$", mir, re.MULTILINE | re.DOTALL))


def padding(body):
    """Wait states of s_nop, dependency waits, and the vector instructions that only separate others."""
    states = sum(int(count) + 1 for count in re.findall(r"S_NOP (\d+)", body))
    return states + len(re.findall(r"S_WAITCNT_DEPCTR|V_NOP|(\$\w+) = V_MOV_B32_e32 (?:\w+ )?\1,", body))


def unresolved(chip, mir):
    """The functions in which llc's hazard passes change anything, each as a diff."""
    before, after = bodies(llc(chip, mir, "-run-pass=none")), bodies(llc(chip, mir))
    return [
        "\n".join(difflib.unified_diff(before[name].splitlines(), body.splitlines(), name, lineterm="", n=20))
        for name, body in after.items()
        if body != before[name]
    ]


class HazardRules(unittest.TestCase):
    def test_random_programs(self):
        for chip in TEMPLATES:
            with self.subTest(chip=chip):
                mir = programs(chip, PROGRAM_COUNT)
                resolved = run([SWELL, "opt"], chip, mir)
                missed = unresolved(chip, resolved)
                self.assertFalse(bool(missed), f"llc adds to {len(missed)}, such as {min(missed, key=len, default='')}")
                original = padding(mir)
                ours, theirs = padding(resolved) - original, padding(llc(chip, mir)) - original
                self.assertGreater(theirs, 0)
                self.assertLessEqual(ours, theirs * 1.1)


if __name__ == "__main__":
    unittest.main()
