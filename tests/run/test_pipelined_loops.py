"""Pipelined loops give NumPy's results with each expander and depth, at every trip count around the number of stages.

The buffers have no spare byte, so a load for an iteration that does not happen is a fault.
"""

import itertools
import subprocess
import unittest

import numpy as np

from harness import GCN_TARGETS, SWELL, compile_ir, opencl_to_ir, run

LANES = 64
SOURCE = """
#define KERNEL(name) kernel __attribute__((reqd_work_group_size(64, 1, 1))) void name( \\
    int n, global const int *restrict ends, global const int *restrict x, global int *restrict z)
#define FOR(end) for (int i = 0; i < end; ++i)
#define LANE ((int)__builtin_amdgcn_workitem_id_x())
KERNEL(window) {
  int oldest = 1, older = 2, old = 3;
  FOR(n) { int now = x[i * 64 + LANE]; z[i * 64 + LANE] = oldest - now; oldest = older; older = old; old = now; }
  z[n * 64 + LANE] = oldest + 10 * older;
}
KERNEL(ragged) {
  int sum = 0, last = -1;
  FOR(ends[LANE]) { last = x[i * 64 + LANE]; sum += last * i; }
  z[LANE] = sum * 16 + last;
}
KERNEL(guarded) {
  FOR(ends[LANE]) { int now = x[i * 64 + LANE]; if (now & 1) z[i * 64 + LANE] = now * now; }
}
#define MEET() __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); __builtin_amdgcn_s_barrier(); \\
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
kernel void tiled(int n, global const int *ends, global const int *x, global int *z) {
  local int tile[64];
  int sum = 0;
  FOR(n) {
    tile[LANE] = x[i * 64 + LANE];
    MEET();
    __builtin_amdgcn_sched_barrier(0);
    __builtin_amdgcn_s_setprio(1);
    sum = 3 * sum + tile[63 - LANE];
    __builtin_amdgcn_s_setprio(0);
    MEET();
  }
  z[LANE] = sum;
}
"""


def expected(kernel, x, ends):
    z = np.zeros((len(x) + 1, LANES), np.int32)
    runs = np.arange(len(x))[:, None] < ends
    if kernel == "window":
        history = np.vstack([np.repeat([[1], [2], [3]], LANES, axis=1), x])
        z[:-1], z[-1] = history[:-3] - x, history[-3] + 10 * history[-2]
    elif kernel == "ragged":
        last = np.vstack([np.full(LANES, -1), x])[ends, np.arange(LANES)]
        z[0] = (x * runs * np.arange(len(x))[:, None]).sum(0) * 16 + last
    elif kernel == "tiled":
        z[0] = (x[:, ::-1] * 3 ** np.arange(len(x))[::-1, None]).sum(0)
    else:
        z[:-1] = np.where(runs & (x & 1 == 1), x * x, 0)
    return z


class PipelinedLoops(unittest.TestCase):
    def test_every_trip_count(self):
        random = np.random.default_rng(1)
        variants = list(itertools.product((2, 3, 4, 5), ("false", "true")))
        for number, (stages, peels) in enumerate(variants):
            target = GCN_TARGETS[number // 2]
            ir = opencl_to_ir(
                SOURCE, target, ["-fno-unroll-loops", "-fno-vectorize", "-mllvm", "-amdgpu-internalize-symbols"]
            )
            flags = [
                f"-pipeliner-force-stages={stages}",
                f"-pipeliner-experimental-cg={peels}",
                "-verify-machineinstrs",
            ]
            command = [SWELL, "compile", "-", *flags, "-pass-remarks=pipeliner", "-o", "/dev/null"]
            remarks = subprocess.run(command, input=ir, capture_output=True, text=True, check=True).stderr
            self.assertEqual(remarks.count(f"{stages} stages"), 4, remarks)
            code = compile_ir(ir, target, flags=flags)
            for kernel, n in itertools.product(("window", "ragged", "guarded", "tiled"), range(2 * stages + 2)):
                with self.subTest(target=target, stages=stages, peels=peels, kernel=kernel, n=n):
                    x = random.integers(-7, 8, (n, LANES), np.int32)
                    ends = random.integers(0, n + 1, LANES, np.int32)
                    z = np.zeros((n + 1, LANES), np.int32)
                    run(code, kernel, [np.int32(n), ends, x, z], block=LANES)
                    np.testing.assert_array_equal(z, expected(kernel, x, ends))


if __name__ == "__main__":
    unittest.main()
