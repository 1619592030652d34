"""The modelled time on a whole card, and the sample that it is taken from."""

import unittest

import numpy as np

import swell

SOURCE = """
#define LANE __builtin_amdgcn_workitem_id_x()
#define X __builtin_amdgcn_workgroup_id_x()
#define Y __builtin_amdgcn_workgroup_id_y()
kernel void increment(global float* x) { x[64 * X + LANE] += 1; }
kernel void count(global int* total) { if (!LANE) __atomic_fetch_add(total, 1, __ATOMIC_RELAXED); }
kernel void rows_by_columns(const global float* a, const global float* b, global float* out, int depth) {
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[(Y * depth + k) * 64 + LANE] * b[(X * depth + k) * 64 + LANE];
  if (sum == -1) *out = sum;
}
kernel void periodic(const global float* a, global float* out, int depth, int period) {
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[(X % period * depth + k) * 64 + LANE];
  if (sum == -1) *out = sum;
}
kernel void spin(global float* out, int rounds, int last) {
  float x = LANE;
  for (int k = 0; k < (X >= last ? rounds : 0); ++k) x = x * x + 1;
  if (x == -1) *out = x;
}
kernel void relay(global int* turn) {
  while (__atomic_load_n(turn, __ATOMIC_RELAXED) != X) {}
  __atomic_store_n(turn, X + 1, __ATOMIC_RELAXED);
}"""
CODE = swell.compile(SOURCE, "gfx942", name="kernels.cl")
UNITS, GIGABYTES_PER_SECOND = 304, 4200


def zeros(count=1):
    return np.zeros(count, "f4")


def sample(kernel, args, grid, block=64, **keys):
    return swell.run(CODE, kernel, args, grid=grid, block=block, sample=True, **keys)


class ChipTime(unittest.TestCase):
    def test_sample_gives_the_time_of_the_whole_launch_and_changes_nothing(self):
        x = zeros(64 * 40_000)
        part = sample("increment", [x], 40_000)
        self.assertTrue(part.is_sample)
        self.assertLess(part.waves, 200)
        self.assertFalse(x.any())
        whole = swell.run(CODE, "increment", [x], grid=40_000, block=64, cycles=True)
        self.assertTrue((x == 1).all())
        self.assertEqual(part.chip, whole.chip)

    def test_small_launch_runs_whole(self):
        x = zeros(64 * 8)
        statistics = sample("increment", [x], 8)
        self.assertFalse(statistics.is_sample)
        self.assertTrue((x == 1).all())
        self.assertEqual(statistics.chip["bound"], "launch")

    def test_atomics_are_undone(self):
        total = np.zeros(1, "i4")
        self.assertTrue(sample("count", [total], 5000).is_sample)
        self.assertEqual(total[0], 0)

    def test_workgroups_that_wait_for_others_run_whole(self):
        turn = np.zeros(1, "i4")
        self.assertFalse(sample("relay", [turn], 500, flags=["--max-instructions=100000"]).is_sample)
        self.assertEqual(turn[0], 500)

    def test_fault_in_the_sample_is_reported(self):
        with self.assertRaisesRegex(swell.Error, "out of bounds"):
            sample("increment", [zeros(64)], 5000)

    def test_stream_takes_its_bytes_over_the_bandwidth(self):
        depth, workgroups = 64, 30_000
        chip = sample("periodic", [zeros(64 * depth * workgroups), zeros(), depth, workgroups], workgroups).chip
        self.assertEqual(chip["bound"], "memory")
        self.assertAlmostEqual(chip["memory_bytes"] / (256 * depth * workgroups), 1, delta=0.02)
        self.assertAlmostEqual(chip["memory_bytes"] / chip["microseconds"] / 1000 / GIGABYTES_PER_SECOND, 1, delta=0.1)

    def test_update_in_place_moves_its_bytes_both_ways(self):
        x = zeros(64 * 400_000)
        self.assertAlmostEqual(sample("increment", [x], 400_000).chip["memory_bytes"] / x.nbytes, 2, delta=0.04)

    def test_shared_lines_come_from_memory_once(self):
        a, b = zeros(64 * 64 * 48), zeros(64 * 64 * 48)
        chip = sample("rows_by_columns", [a, b, zeros(), 64], (48, 48)).chip
        self.assertAlmostEqual(chip["memory_bytes"] / (a.nbytes + b.nbytes), 1, delta=0.2)
        self.assertEqual(chip["operations"], 2 * 64 * 64 * 48 * 48)
        chip = sample("periodic", [a, zeros(), 64, 47], 47 * 48).chip
        self.assertLess(chip["memory_bytes"], 2 * a.nbytes)

    def test_time_grows_with_the_rounds_of_workgroups(self):
        def microseconds(rounds):
            return sample("spin", [zeros(), 400, 0], 8 * UNITS * rounds, block=256).microseconds

        one, two, many = (microseconds(rounds) for rounds in (1, 2, 101))
        self.assertAlmostEqual((many - one) / (two - one), 100, delta=10)

    def test_one_long_workgroup_sets_the_time(self):
        alone, last = (sample("spin", [zeros(), 20_000, grid - 1], grid).microseconds for grid in (1, 200))
        self.assertAlmostEqual(last / alone, 1, delta=0.01)

    def test_every_chip_has_a_card(self):
        for target in (chip.name for chip in swell.targets()):
            if target != "cypress":
                code = swell.compile("kernel void nothing() {}", target, name="nothing.cl")
                self.assertGreater(swell.run(code, "nothing", cycles=True).microseconds, 1, target)


if __name__ == "__main__":
    unittest.main()
