"""llc finishes, into code that runs, its own MIR with the control flow lowered by Swell."""

import unittest

import numpy as np

from harness import GCN_TARGETS, run
from witness import flow_kernels
from witness.witnesses import PADDED_BY_SELECTION, Subject, through_llc


class RoundTrip(unittest.TestCase):
    def test_own_kernels(self):
        for target in [chip for chip in (*GCN_TARGETS, "gfx1101") if chip not in PADDED_BY_SELECTION]:
            before, after, code = through_llc(Subject(flow_kernels.module(target), target))
            for pseudo in (b"SI_IF ", b"SI_ELSE ", b"SI_IF_BREAK ", b"SI_LOOP ", b"SI_END_CF "):
                self.assertIn(pseudo, before)
                self.assertNotIn(pseudo, after)
            for kernel in flow_kernels.EXPECTED:
                with self.subTest(target=target, kernel=kernel):
                    out = np.zeros(64, np.uint32)
                    run(code, kernel, [out, flow_kernels.INPUT.copy()], block=64)
                    np.testing.assert_array_equal(out, flow_kernels.expected(kernel))


if __name__ == "__main__":
    unittest.main()
