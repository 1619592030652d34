"""llc finishes, into code that runs, its own MIR with the control flow lowered by Swell.

Arguments name more cases to try on gfx942: folders with a gfx942.ll or .bc and a launch file.
"""

import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from harness import GCN_TARGETS, SWELL, execute, link, run
from witness import flow_kernels

CASES = []


def round_trip(ir, target, flags=()):
    """Returns llc's MIR, Swell's, and the code."""
    llc = ["llc-22", f"-mcpu={target}", "-O3", *flags, "-o", "-"]
    before = execute(*llc, "-stop-before=si-lower-control-flow", stdin=ir)
    opt = [SWELL, "opt", f"-mcpu={target}", "-verify-machineinstrs", "-run-pass=si-lower-control-flow"]
    after = execute(*opt, "-", "-o", "-", stdin=before)
    finish = ["-x", "mir", "-start-before=twoaddressinstruction", "-filetype=obj"]
    return before, after, link(execute(*llc, *finish, stdin=after))


class RoundTrip(unittest.TestCase):
    def test_own_kernels(self):
        for target in GCN_TARGETS:
            before, after, code = round_trip(flow_kernels.module(target), target)
            for pseudo in (b"SI_IF ", b"SI_ELSE ", b"SI_IF_BREAK ", b"SI_LOOP ", b"SI_END_CF "):
                self.assertIn(pseudo, before)
                self.assertNotIn(pseudo, after)
            for kernel in flow_kernels.EXPECTED:
                with self.subTest(target=target, kernel=kernel):
                    out = np.zeros(64, np.uint32)
                    run(code, kernel, [out, flow_kernels.INPUT.copy()], block=64)
                    np.testing.assert_array_equal(out, flow_kernels.expected(kernel))

    def test_cases(self):
        for case in CASES:
            with self.subTest(case=str(case)), tempfile.TemporaryDirectory() as scratch:
                module = next(path for path in (case / "gfx942.ll", case / "gfx942.bc") if path.exists())
                launch = next(path for path in (case / "launch.gfx942.json", case / "launch.json") if path.exists())
                flags = path.read_text().split() if (path := case.with_name("flags")).is_file() else []
                (code := Path(scratch) / "code").write_bytes(round_trip(module.read_bytes(), "gfx942", flags)[2])
                execute(SWELL, "run", code, launch, "--out", scratch)


if __name__ == "__main__":
    CASES += map(Path, sys.argv[1:])
    unittest.main(argv=sys.argv[:1])
