"""Instructions that compilers seldom emit, against the pseudo-code of AMD's manuals."""

import unittest

import numpy as np

from assembly_kernels import shaders
from harness import Descriptor, Failure, Value, run

LEAST = np.finfo(np.float32).min


def registers_after(body, target, *vgprs, args=(), block=None, wave_size=None, **keys):
    """Runs a shader whose VGPRs start as `vgprs`, and returns v0 to v15, a row for each."""
    block = block or len(vgprs[0])
    final = np.zeros((16, block), np.uint32)
    rows = [Value(row if isinstance(row, np.ndarray) else np.array(row, np.uint32)) for row in vgprs]
    keys |= {"wave_size": wave_size} if wave_size else {}
    code = shaders(target, wave_size, main=body)
    run(code, None, args, block=block, shader="main", vgprs=rows, final_vgprs=final, lds=64, **keys)
    return final


class Arithmetic(unittest.TestCase):
    def test_masked_sums_slide_by_a_byte(self):
        words = np.random.default_rng(1).integers(0, 2**32, (8, 32), np.uint32)
        words[2, ::2] &= 0xFF00FF00
        words[4, 0] = 2**32 - 1
        window = np.ascontiguousarray(words[:2].T).view(np.uint8).astype(np.int64)
        reference = words[2].view(np.uint8).reshape(-1, 4)
        sums = [(abs(window[:, at : at + 4] - reference) * (reference != 0)).sum(1) for at in range(4)] + words[4:]
        for clamp, want in (("", sums % 2**32), ("clamp", np.minimum(sums, 2**32 - 1))):
            got = registers_after(f"v_mqsad_u32_u8 v[8:11], v[0:1], v2, v[4:7] {clamp}", "gfx942", *words)
            np.testing.assert_array_equal(got[8:12], want)

    def test_lighting_product(self):
        cases = [(2, 3, 1, 6), (0, np.inf, 1, 0), (2, 3, 0, LEAST), (2, np.nan, 1, LEAST), (0, LEAST, 1, LEAST)]
        *inputs, want = np.array(cases, np.float32).T.copy()
        got = registers_after("v_mullit_f32 v3, v0, v1, v2", "gfx1100", *inputs)
        np.testing.assert_array_equal(got[3].view(np.float32), want)

    def test_screen_partition(self):
        table = {0: 1, 1: 3, 2: 7, 4: 5, 17: 2, 19: 14, 32: 13, 51: 8, 0x1FF: 1, 252: 9}
        got = registers_after("v_screen_partition_4se_b32 v1, v0", "gfx942", list(table))
        self.assertEqual(got[1].tolist(), list(table.values()))


class Memory(unittest.TestCase):
    def test_ring_buffer_counter(self):
        body = "ds_write_b32 v0, v1; ds_wrap_rtn_b32 v4, v0, v2, v3; ds_read_b32 v5, v0; wait_lds(0)"
        got = registers_after(body, "gfx1100", [0, 4, 8], [9, 5, 4], [5], [100])
        self.assertEqual(got[4:6].tolist(), [[9, 5, 4], [4, 0, 104]])

    def test_conditional_exchange(self):
        body = "ds_write_b64 v4, v[0:1]; ds_condxchg32_rtn_b64 v[6:7], v4, v[2:3]; ds_read_b64 v[8:9], v4; wait_lds(0)"
        got = registers_after(body, "gfx942", [1, 1], [2, 2], [2**31 + 7, 7], [8, 2**31 + 8], [0, 8])
        self.assertEqual(got[6:10].tolist(), [[1, 1], [2, 2], [7, 1], [2, 8]])

    def test_ordered_addition_waits_for_its_ticket(self):
        body = "global_atomic_ordered_add_b64 v[4:5], v2, v[0:1], s[0:1] th:TH_ATOMIC_RETURN; wait_loads(0)"
        counters = np.array([3, 100, 3, 100], np.uint32)
        got = registers_after(body, "gfx1200", [3, 4], [20], [0, 8], args=[counters])
        self.assertEqual((counters.tolist(), got[4:6].tolist()), ([4, 120, 3, 100], [[3, 3], [100, 100]]))

    def test_transposing_loads(self):
        for kind, load in ((np.uint16, "b128 v[4:7]"), (np.uint8, "b64 v[4:5]")):
            tiles = np.arange(256, dtype=kind).reshape(4, 8, 8)
            body, offsets = (
                f"global_load_tr_{load}, v0, s[0:1]; wait_loads(0)",
                range(0, tiles.nbytes, 8 * tiles.itemsize),
            )
            got = registers_after(body, "gfx1200", offsets, args=[tiles])[4 : 4 + 2 * tiles.itemsize]
            np.testing.assert_array_equal(got.T.copy().view(kind).reshape(4, 8, 8), tiles.transpose(0, 2, 1))
            with self.assertRaisesRegex(Failure, "some lanes are inactive"):
                registers_after(body, "gfx1200", offsets[:31], args=[tiles])

    def test_load_reports_a_present_page(self):
        body = "buffer_load_dword v[4:5], v0, s[0:3], 0 offen tfe; wait_loads(0)"
        got = registers_after(body, "gfx1100", [4, 0], args=[Descriptor(np.array([5, 6], np.uint32))])
        self.assertEqual(got[4:6].tolist(), [[6, 5], [0, 0]])


class Control(unittest.TestCase):
    def test_vector_instructions_can_be_skipped(self):
        body = "s_setvskip 2, 1; v_mov_b32 v0, 7; s_mov_b32 s8, 9; s_setvskip 2, 0; v_mov_b32 v1, s8"
        self.assertEqual(registers_after(body, "gfx803", [1])[:2].tolist(), [[1], [9]])

    def test_killed_wave_ends(self):
        body = "s_setkill 0; v_mov_b32 v0, 7; s_setkill 1; v_mov_b32 v0, 8"
        self.assertEqual(registers_after(body, "gfx1100", [1])[0, 0], 7)

    def test_barrier_state_counts_members_and_signals(self):
        body = "s_get_barrier_state s8, -1; wait_scalar(0); s_barrier_signal -1; s_barrier_wait -1; v_mov_b32 v0, s8"
        self.assertEqual(registers_after(body, "gfx1200", block=96)[0, ::32].tolist(), [0x31, 0x10031, 0x20031])

    def test_what_a_launch_lacks_is_named(self):
        cases = [
            ("gfx1100", "ds_add_u32 v0, v0 gds", "global data share"),
            ("gfx803", "ds_ordered_count v0, v0 gds", "global data share"),
            ("gfx1200", "s_barrier_join 1", "barrier other than the workgroup's"),
            ("gfx942", "s_rfe_b64 s[0:1]", "trap handler"),
            ("gfx942", "s_sethalt 1", "halts"),
            ("gfx1100", "s_code_end", "padding"),
        ]
        for target, body, message in cases:
            with self.assertRaisesRegex(Failure, message):
                registers_after(body, target, [0])


if __name__ == "__main__":
    unittest.main()
