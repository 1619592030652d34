"""An operation on a pair of halves is never folded into its user as if it were one on a dword."""

import unittest

import numpy as np
from lane_kernels import GFX12, GFX942, Kernel, KernelTest

PAIR_OPERATIONS = {"lshr": np.right_shift, "shl": np.left_shift, "add": np.add, "mul": np.multiply}
USERS = {
    "and i32 %d, 65535": lambda d, y: d & 0xFFFF,
    "and i32 %d, 16777215": lambda d, y: d & 0xFFFFFF,
    "lshr i32 %d, 8": lambda d, y: d >> 8,
    "add i32 %d, %y": lambda d, y: d + y,
    "or i32 %d, %y": lambda d, y: d | y,
}


def kernels_for(wave):
    for name, operation in PAIR_OPERATIONS.items():
        for index, (user, use) in enumerate(USERS.items()):
            body = f"""%p = bitcast i32 %x to <2 x i16>
  %q = {name} <2 x i16> %p, <i16 3, i16 {index % 2 * 5}>
  %d = bitcast <2 x i16> %q to i32
  %r = {user}"""
            pairs = operation(wave.x.view(np.uint16).reshape(-1, 2), np.array([3, index % 2 * 5], np.uint16))
            yield Kernel(f"{name}{index}", body, use(pairs.reshape(-1).view(np.uint32), wave.y))


class Pairs(KernelTest):
    def test_users_of_whole_dwords(self):
        self.check(kernels_for, [GFX942, GFX12[0]])


if __name__ == "__main__":
    unittest.main()
