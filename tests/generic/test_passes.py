"""Random kernels store the same before and after each pass on generic IR."""

import unittest

from compare_passes import OPTIMISER_PASSES, compare, first_fault
from random_functions import Kernel
from unoptimised_functions import UnoptimisedKernel

# The kernels hold nothing for these. tests/run has their cases.
IDLE_PASSES = {"lower-calls", "preload-arguments", "relax-barriers", "wave-reductions"}


class Passes(unittest.TestCase):
    def test_each_pass_keeps_what_a_kernel_stores(self):
        faults, changes = compare(first_seed=0, count=100)
        self.assertEqual(faults, [])
        self.assertEqual({name for name, count in changes.items() if not count} - IDLE_PASSES, set())

    def test_each_pass_of_the_optimiser_does_too(self):
        faults, changes = compare(first_seed=0, count=100, passes=OPTIMISER_PASSES, kind=UnoptimisedKernel)
        self.assertEqual(faults, [])
        self.assertEqual([name for name, count in changes.items() if not count], [])

    def test_a_damaged_kernel_is_told_apart(self):
        kernels = list(map(Kernel, range(12)))
        for right, wrong in (("xor.i32", "and.i32"), ("freeze.i32", "copy"), ("ashr.i32", "lshr.i32")):
            faults = (first_fault(kernel, [("damage", kernel.text().replace(right, wrong))], 0) for kernel in kernels)
            self.assertTrue(any(faults), right)


if __name__ == "__main__":
    unittest.main()
