"""The device in Python: memory, variables, constructors and the clock, from one launch to the next."""

import unittest

import numpy as np

import harness
import swell

SOURCE = """
global int launches;
constant int steps[2] = {3, 4};

kernel void advance(global int* data, int step, local int* spare) {
  int at = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  spare[at % 64] = steps[step];
  data[at] += spare[at % 64];
  if (at == 0) ++launches;
}
kernel void follow(global ulong* table) { *(global int*)table[0] = 9; }
kernel void stamp(global ulong* time) { *time = __builtin_readcyclecounter(); }
kernel void stop() { __builtin_trap(); }
"""

CONSTRUCTED = """
@state = protected addrspace(1) global i32 1
@witness = protected addrspace(1) global ptr addrspace(1) null
@llvm.global_ctors = appending addrspace(1) global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @begin, ptr null}]
@llvm.global_dtors = appending addrspace(1) global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @end, ptr null}]
define internal void @begin() {
  store i32 2, ptr addrspace(1) @state
  ret void
}
define internal void @end() {
  %witness = load ptr addrspace(1), ptr addrspace(1) @witness
  store i32 3, ptr addrspace(1) %witness
  ret void
}
"""


class Device(unittest.TestCase):
    def setUp(self):
        self.device = swell.Device("gfx942")
        self.addCleanup(self.device.close)
        self.module = self.load()

    def load(self):
        return self.device.load(SOURCE, name="advance.cl", flags=["-std=CL2.0", "-nogpulib"])

    def integers(self, address, count=1):
        return np.frombuffer(self.device.read(address, 4 * count), "i4").tolist()

    def test_memory_and_variables_last(self):
        data = self.device.allocate(512)
        self.device.write(data, np.arange(128, dtype="i4"))
        for step in (0, 1):
            self.module.launch("advance", [data, step, swell.Local(256)], grid=2, block=64)
        self.assertEqual(self.integers(data, 128), list(range(7, 135)))
        self.assertEqual(self.integers(self.module.variables["launches"].address), [2])
        other = self.load()
        self.assertEqual(self.integers(other.variables["launches"].address), [0])
        self.assertTrue(other.variables["steps"].is_constant)

    def test_raw_arguments_and_pointers_in_memory(self):
        target, table = np.zeros(1, "i4"), self.device.allocate(8)
        self.device.write(table, np.array([self.device.map(target)], "u8"))
        self.module.launch("follow", table.to_bytes(8, "little"))
        self.assertEqual(target[0], 9)
        self.device.unmap(target)
        with self.assertRaises(swell.Fault) as caught:
            self.module.launch("follow", [table])
        self.assertEqual((caught.exception.kind, caught.exception.address), ("memory", target.ctypes.data))

    def test_clock_runs_on(self):
        times = np.zeros((2, 1), "u8")
        cycles = self.module.launch("stamp", [times[0]], cycles=True).cycles
        self.assertEqual(self.device.clock, cycles)
        self.module.launch("stamp", [times[1]])
        self.assertEqual(times[1, 0] - times[0, 0], cycles)

    def test_constructors_and_destructors_run(self):
        for compiler in harness.COMPILERS:
            with self.subTest(compiler):
                module = self.device.load(harness.compile_ir(CONSTRUCTED, "gfx942", compiler))
                self.assertEqual(self.integers(module.variables["state"].address), [2])
                witness = self.device.allocate(4)
                self.device.write(module.variables["witness"].address, witness.to_bytes(8, "little"))
                module.unload()
                self.assertEqual(self.integers(witness), [3])

    def test_refusals(self):
        with self.assertRaises(swell.Fault) as caught:
            self.module.launch("stop")
        self.assertEqual(caught.exception.kind, "trap")
        data = self.device.allocate(4)
        self.assertRaisesRegex(ValueError, "no 5 bytes", self.device.read, data, 5)
        self.device.free(data)
        self.assertRaisesRegex(ValueError, "no allocation", self.device.free, data)
        self.assertRaises(MemoryError, self.device.allocate, 1 << 60)
        self.assertRaisesRegex(swell.Error, "is for gfx1100", self.device.load, harness.compile_ir("", "gfx1100"))
        self.module.unload()
        self.assertRaisesRegex(ValueError, "module is closed", self.module.launch, "stop")


if __name__ == "__main__":
    unittest.main()
