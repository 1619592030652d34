"""Launch files, their arrays and their errors, and the flags of swell run."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from assembly_kernels import kernel, shaders
from harness import GCN_TARGETS, SWELL, Failure, Value, compile_ir, opencl_to_ir, run

SOURCE = """
#define ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()
typedef long long2 __attribute__((ext_vector_type(2)));
typedef struct { char small; double large; } Record;

kernel void keep(global char* data) {}
kernel void values(global long* out, char a, long2 b, Record c, float d, global int* absent) {
  out[0] = a; out[1] = b.x; out[2] = b.y; out[3] = c.small + c.large; out[4] = 4 * d; out[5] = absent == 0;
}
kernel void ids(global uint* out) {
  uint group = (GROUP(z) * 3 + GROUP(y)) * 2 + GROUP(x), item = (ID(z) * 5 + ID(y)) * 7 + ID(x);
  out[group * 105 + item] = group * 105 + item;
}
kernel void hidden(global ulong* out, local int* first, local long* second) {
  constant ulong* arguments = (constant ulong*)__builtin_amdgcn_implicitarg_ptr();
  constant uint* packet = (constant uint*)__builtin_amdgcn_dispatch_ptr();
  out[0] = arguments[0]; out[1] = arguments[6]; out[2] = (ushort)arguments[8]; out[3] = packet[4]; out[4] = packet[7];
  out[5] = (uint)second - (uint)first;
}
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void fixed(local int* shared) {}
kernel void count(global uint* out) { out[GROUP(x) * 64 + ID(x)] += GROUP(x); }
kernel void chain(global uint* out) { out[GROUP(x) + 1] = out[GROUP(x)] * 3 + 1; }
kernel void tickets(global uint* out) { out[1 + GROUP(x)] = __sync_fetch_and_add(out, 1); }
kernel void race(global uint* out) { out[0] = ID(x) / 64; }
kernel void await_later(global uint* flags) {
  while (GROUP(x) < 5 && !__atomic_load_n(&flags[GROUP(x) + 1], __ATOMIC_RELAXED)) {}
  __atomic_store_n(&flags[GROUP(x)], 1, __ATOMIC_RELAXED);
}
"""
CODE = {target: compile_ir(opencl_to_ir(SOURCE, target), target, "llc") for target in GCN_TARGETS}


class FolderTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "code").write_bytes(CODE["gfx942"])

    def swell(self, launch, *flags):
        text = launch if isinstance(launch, (str, bytes)) else json.dumps(launch)
        (self.folder / "launch.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        command = [SWELL, "run", "code", "launch.json", "--out", "out", *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def keep(self, argument, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return self.swell({"kernel": "keep", "grid": [1], "block": [1], "args": [argument]})

    def assert_fails(self, done, message):
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, message)


class Arguments(unittest.TestCase):
    def test_values(self):
        record = np.array((3, 4.0), np.dtype([("small", "i1"), ("large", "f8")], align=True))
        wide = {"type": "i64", "value": [-(2**63), 2**63 - 1]}
        for target, code in CODE.items():
            out = np.zeros(6, np.int64)
            run(
                code,
                "values",
                [out, {"type": "i8", "value": -5}, wide, Value(record), {"type": "f32", "value": 2.5}, None],
            )
            self.assertEqual(out.tolist(), [-5, -(2**63), 2**63 - 1, 7, 10, 1], target)

    def test_ids_in_three_dimensions(self):
        for target, code in CODE.items():
            out = np.zeros(24 * 105, np.uint32)
            run(code, "ids", [out], grid=(2, 3, 4), block=(7, 5, 3))
            np.testing.assert_array_equal(out, np.arange(out.size), target)

    def test_hidden_arguments_and_packet(self):
        for target, code in CODE.items():
            out = np.zeros(6, np.uint64)
            run(code, "hidden", [out, {"local": 12}, {"local": 8}], grid=(2, 3), block=(1, 5), offset=[0, 77], lds=16)
            self.assertEqual(out.tolist(), [3 << 32 | 2, 77, 2, 15, 40, 16], target)


class Arrays(FolderTest):
    def test_every_layout_is_saved_as_it_was_meant(self):
        matrix = np.arange(24).reshape(2, 3, 4)
        records = np.array([(1, 2.0)], [("a", "u2"), ("b", "f4")])
        arrays = [matrix.astype(">i4"), np.asfortranarray(matrix), matrix.astype(">c8"), matrix > 3, records]
        for array in [*arrays, np.zeros((0, 3), "f2"), np.float64(3)]:
            self.assertEqual(self.keep({"buffer": "x.npy", "save": "deep/x.npy"}, x=array).stderr, "")
            saved = np.load(self.folder / "out/deep/x.npy")
            np.testing.assert_array_equal(saved, array)
            self.assertEqual((saved.shape, saved.dtype), (array.shape, array.dtype.newbyteorder("<")))

    def test_comparison(self):
        one, two, big = np.float32(1), np.float32(2), np.int64(2**62)
        next_up = np.nextafter(one, two)
        cases = [
            ([np.nan, -0.0], [np.nan, 0.0], {}, True),
            (next_up, one, {}, False),
            (next_up, one, {"ulp": 1}, True),
            (np.nextafter(next_up, two), one, {"ulp": 1}, False),
            (np.float16(-6e-8), np.float16(6e-8), {"ulp": 2}, True),
            (np.finfo("f4").max, np.float32("inf"), {"ulp": 5}, False),
            (105.0, 100.0, {"rtol": 0.04, "atol": 1}, True),
            (105.5, 100.0, {"rtol": 0.04, "atol": 1}, False),
            (big + 1, big, {}, False),
        ]
        for got, want, tolerance, passes in cases:
            done = self.keep({"buffer": "x.npy", "expect": "y.npy"} | tolerance, x=got, y=want)
            self.assertEqual(done.returncode, 0 if passes else 1, (got, want, tolerance))

    def test_difference_is_described_and_saved(self):
        done = self.keep({"buffer": "x.npy", "expect": "y.npy", "save": "x.npy"}, x=[1, 2, 3], y=[1, 5, 6])
        self.assert_fails(done, r"in kernel 'keep': argument 0: 2 of 3 elements differ; \[1\] is 2, expected 5")
        self.assertEqual(np.load(self.folder / "out/x.npy").tolist(), [1, 2, 3])

    def test_damaged_arrays(self):
        np.save(self.folder / "x.npy", np.arange(8))
        whole = (self.folder / "x.npy").read_bytes()
        for content, message in [
            (whole[:-1], "63 bytes of data"),
            (whole[:20], "inside its header"),
            (b"1,2,3", "not a .npy"),
        ]:
            (self.folder / "x.npy").write_bytes(content)
            self.assert_fails(self.keep({"buffer": "x.npy"}), f"'x.npy': .*{message}")
        self.assert_fails(self.keep({"buffer": "x.npy"}, x=["text"]), "cannot go to a kernel")
        self.assert_fails(self.keep({"buffer": "absent.npy"}), "'absent.npy': cannot read")


class Errors(FolderTest):
    PLAIN = {"kernel": "keep", "grid": [1], "block": [1], "args": [None]}

    def test_text_as_other_systems_save_it(self):
        text = json.dumps(self.PLAIN | {"grid": [1.0], "block": 1}, indent=1).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertEqual(self.swell(text.encode(encoding)).stderr, "")

    def test_bad_json(self):
        cases = {
            "": "1:1: .*the file ends",
            '{"kernel": "keep",\n}': "2:1: .*expected a key",
            '{"grid": [1], "grid": [2]}': "appears twice",
            "[" * 1000: "nested",
            "[]": "empty",
            "{} // why": "no comments",
        }
        for text, message in cases.items():
            self.assert_fails(self.swell(text), f"^launch.json:.*{message}")

    def test_launch_that_does_not_fit(self):
        cases = [
            ({"kernel": "kepe"}, "no such kernel; did you mean 'keep'"),
            ({"blocks": [1]}, "cannot have the key 'blocks'"),
            ({"grid": [0]}, "'grid' must be from 1"),
            ({"grid": [1.5]}, "whole number"),
            ({"grid": [1, 1, 1, 1]}, "one to three"),
            ({"block": [512]}, "compiled for at most 256"),
            ({"block": [64, 64]}, "more than 1024"),
            ({"lds": 65537}, "needs 65537 bytes of LDS"),
            ({"args": []}, "takes 1 argument, but the launch gives 0"),
            ({"args": [{"type": "u64", "value": 1}]}, "argument 0 is a buffer, but the launch gives a value"),
            ({"args": [{"type": "u8", "value": 256}]}, "256 does not fit in u8"),
            ({"args": [{"type": "int", "count": 1}]}, "unknown type 'int'"),
            ({"args": [{"type": "u8", "count": 1, "save": "../x.npy"}]}, "inside the output folder"),
            ({"args": [{"type": "u8", "count": 1, "ulp": 1}]}, "without 'expect'"),
            ({"kernel": "fixed", "args": [{"local": 4}]}, "requires 8 x 1 x 1"),
            (
                {"kernel": "values", "args": [None, {"type": "i32", "value": 1}] + 4 * [None]},
                "has 1 bytes, but the launch gives 4",
            ),
        ]
        for change, message in cases:
            self.assert_fails(self.swell(self.PLAIN | change), message)

    def test_bad_code_and_flags(self):
        self.assert_fails(self.swell(self.PLAIN, "--shufle=1"), "no flag '--shufle'")
        self.assert_fails(self.swell(self.PLAIN, "--shuffle", "x"), "takes a number")
        (self.folder / "code").write_bytes(CODE["gfx942"][:200])
        self.assert_fails(self.swell(self.PLAIN), "^code: error: ")

    def test_fault_saves_nothing(self):
        launch = self.PLAIN | {"kernel": "count", "block": [2], "args": [{"type": "u32", "count": 1, "save": "x.npy"}]}
        self.assert_fails(self.swell(launch, "--stats", "stats.json"), "out of bounds")
        self.assertFalse((self.folder / "out").exists() or (self.folder / "stats.json").exists())


class Order(FolderTest):
    def result(self, name, count, grid, block, *flags):
        buffer = {"type": "u32", "count": count, "save": "x.npy"}
        self.assertEqual(
            self.swell({"kernel": name, "grid": [grid], "block": [block], "args": [buffer]}, *flags).stderr, ""
        )
        return np.load(self.folder / "out/x.npy").tolist()

    def test_threads_do_not_change_the_result(self):
        self.assertEqual(self.result("count", 64 * 3000, 3000, 64, "-j4"), np.repeat(range(3000), 64).tolist())
        self.assertEqual(self.result("chain", 3001, 3000, 1, "-j4"), [(3**n - 1) // 2 % 2**32 for n in range(3001)])
        self.assertEqual(self.result("tickets", 3001, 3000, 1, "-j4"), [3000, *range(3000)])

    def test_shuffle_shows_a_race_and_repeats(self):
        winners = [self.result("race", 1, 1, 256, f"--shuffle={seed}")[0] for seed in [*range(12), 0]]
        self.assertGreater(len(set(winners)), 1)
        self.assertEqual(winners[0], winners[-1])

    def test_workgroup_may_wait_for_a_later_one(self):
        self.assertEqual(self.result("await_later", 7, 6, 1), [1] * 6 + [0])


class Reports(unittest.TestCase):
    LOOP = (
        "s_mov_b32 s8, 2; again: v_add_u32 v1, s8, v0; s_nop 0; s_waitcnt 0; s_sub_u32 s8, s8, 1; s_cbranch_scc0 again"
    )

    def test_instructions_leave_out_waits(self):
        statistics = run(kernel(self.LOOP, "gfx942"), "test", grid=2, block=65).statistics
        self.assertEqual((statistics["instructions"], statistics["waves"]), (4 * 11, 4))

    def test_profile(self):
        profile = run(kernel(self.LOOP, "gfx942"), "test", block=65, flags=["--profile"]).statistics["profile"]
        self.assertEqual([(row["executions"], row["active_lanes"]) for row in profile[:2]], [(2, 65), (6, 195)])
        self.assertGreater(profile[5]["stalls"]["branch"], 0)

    def test_trace_follows_one_wave(self):
        lines = run(kernel(self.LOOP, "gfx942"), "test", block=66, flags=["--trace-wave=1"]).output.splitlines()
        self.assertEqual(len(lines), 17)
        self.assertRegex(lines[1], r"v_add_u32_e32 v1, s8, v0 +; v1=\[42 43\]")


class Shaders(unittest.TestCase):
    def test_registers_in_and_exports_out(self):
        body = "v_add_f32 v1, s1, v0; v_cmpx_gt_f32 vcc, 2.0, v0; exp mrt0 v1, off, v0, off done vm; s_endpgm"
        colour, alive = np.zeros((4, 4), np.float32), np.zeros(4, np.uint8)
        inputs = {"vgprs": [Value(np.arange(4, dtype="f4"))], "exports": {"mrt0": colour}, "survivors": alive}
        run(
            shaders("gfx803", main=body),
            None,
            [np.int32(0), np.float32(10)],
            block=4,
            shader="main",
            pixel=True,
            exec="0xe",
            **inputs,
        )
        self.assertEqual((colour.tolist(), alive.tolist()), ([[0] * 4, [11, 0, 1, 0], [0] * 4, [0] * 4], [0, 1, 0, 0]))

    def test_pixel_shader_owes_an_export(self):
        with self.assertRaisesRegex(Failure, "in shader 'main': .* no export with 'done'"):
            run(shaders("gfx803", main="s_endpgm"), None, shader="main", pixel=True)

    def test_chain_call_falls_back_when_allocation_fails(self):
        code = shaders(
            "gfx1200",
            main="s_alloc_vgpr 48; s_cselect_b64 s[0:1], s[0:1], s[2:3]; s_setpc_b64 s[0:1]",
            callee="v_mov_b32 v47, 1; s_mov_b32 s0, 1; s_endpgm",
            fallback="s_mov_b32 s0, 2; s_endpgm",
        )
        keys = {"shader": "main", "dynamic_vgpr_block": 16}
        for failures in (0, 1):
            final = np.zeros(1, np.uint32)
            functions = [{"function": "callee"}, {"function": "fallback"}]
            run(code, None, functions, faults={"alloc_vgpr_failures": failures}, final_sgprs=final, **keys)
            self.assertEqual(final[0], 1 + failures)
        with self.assertRaisesRegex(Failure, "uses v47, but its allocation gives the wave 16"):
            run(code, None, 2 * [{"function": "callee"}], faults={"alloc_vgpr_failures": 1}, **keys)


class Gws(unittest.TestCase):
    def test_barrier_joins_workgroups(self):
        body = """s_mov_b32 m0, 0; v_mov_b32 v1, 1; v_mov_b32 v2, 4; global_atomic_add v0, v1, s[4:5];
                  ds_gws_barrier v2 gds; s_waitcnt 0; global_load_dword v1, v0, s[4:5]; s_waitcnt 0;
                  global_atomic_add v0, v1, s[4:5] offset:4"""
        for flags in ([], ["--shuffle=3"]):
            sums = np.zeros(2, np.uint32)
            run(kernel(body, "gfx942", 1), "test", [sums], grid=5, flags=flags)
            self.assertEqual(sums.tolist(), [5, 25])

    def test_semaphore_blocks_until_a_later_workgroup_signals(self):
        body = """s_mov_b32 m0, 0; s_cmp_eq_u32 s2, 0; s_cbranch_scc0 signal; ds_gws_sema_p gds; s_waitcnt 0;
                  signal: v_mov_b32 v1, s2; global_store_dword v0, v1, s[4:5]; ds_gws_sema_v gds; s_waitcnt 0"""
        last = np.full(1, 9, np.uint32)
        run(kernel(body, "gfx942", 1), "test", [last], grid=2)
        self.assertEqual(last[0], 0)

    def test_violations_show_only_where_the_hardware_does_not_replay(self):
        body = """s_mov_b32 m0, 0; s_mov_b32 s0, 0; again: s_add_u32 s0, s0, 1;
                  s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 8, 1), 0; ds_gws_init v0 gds; s_waitcnt 0;
                  s_getreg_b32 s1, hwreg(HW_REG_TRAPSTS, 8, 1); s_cmp_eq_u32 s1, 0; s_cbranch_scc0 again"""
        for target, tries in (("gfx803", 4), ("gfx1100", 1)):
            final = np.zeros(1, np.uint32)
            run(shaders(target, main=body), None, shader="main", faults={"gws_violations": 3}, final_sgprs=final)
            self.assertEqual(final[0], tries)


if __name__ == "__main__":
    unittest.main()
