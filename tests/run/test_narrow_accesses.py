"""Loads and stores of a byte or a half, on the simulator's quick path and on the one that the timing model watches."""

import itertools
import unittest

import numpy as np

from harness import compile_ir, opencl_to_ir, run

LANES = 64
RANDOM = np.random.default_rng(3)

# Each active lane loads an element into its word, and then stores a part of its old word in that element's place.
SOURCE = """
kernel void {name}(global {type}* elements, global uint* words, ulong active) {{
  local {type} tile[64];
  const int t = __builtin_amdgcn_workitem_id_x();
  {space} {type}* const array = {array};
  array[t] = elements[t];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  if (active >> t & 1) {{
    uint word = words[t];
    __asm volatile("{load} %0, %1{off}\\ns_waitcnt 0\\n{store} %1, %2{off}\\ns_waitcnt 0"
                   : "+&v"(word) : "v"(array + (t ^ 15)), "v"(words[t]) : "memory");
    words[t] = word;
  }}
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  elements[t] = array[t];
}}"""
TYPES = {"u1": "uchar", "i1": "char", "u2": "ushort"}
MNEMONICS = {
    "local": {
        "u1": ("ds_read_u8", "ds_write_b8"),
        "i1": ("ds_read_i8", "ds_write_b8"),
        "u2": ("ds_read_u16", "ds_write_b16"),
    },
    "global": {
        "u1": ("global_load_ubyte", "global_store_byte"),
        "i1": ("global_load_sbyte", "global_store_byte"),
        "u2": ("global_load_ushort", "global_store_short"),
    },
}
# The bits of its register that a load writes, and the lowest of them.
SUFFIXES = {"": (0xFFFFFFFF, 0), "_d16": (0xFFFF, 0), "_d16_hi": (0xFFFF0000, 16)}
CASES = list(itertools.product(MNEMONICS, TYPES, SUFFIXES))
MASKS = (2**LANES - 1, 0x5A5A_0000_0137_FFFF)


def source_of(space, dtype, suffix):
    load, store = MNEMONICS[space][dtype]
    return SOURCE.format(
        name=f"{space}_{dtype}{suffix}",
        type=TYPES[dtype],
        space=space,
        array="tile" if space == "local" else "elements",
        load=(load + suffix).replace("ushort_d16", "short_d16"),
        store=store + suffix * suffix.endswith("hi"),
        off=", off" * (space == "global"),
    )


class NarrowAccesses(unittest.TestCase):
    def check(self, code, case, keeps_other_half, mask, timed):
        space, dtype, suffix = case
        written, shift = SUFFIXES[suffix]
        elements = RANDOM.integers(0, 1 << 16, LANES).astype(dtype)
        words = RANDOM.integers(0, 1 << 32, LANES, "u4")
        lanes = np.array([lane for lane in range(LANES) if mask >> lane & 1])
        kept = words[lanes] & (0xFFFFFFFF ^ written) * keeps_other_half
        new_elements, new_words = elements.copy(), words.copy()
        new_words[lanes] = elements[lanes ^ 15].astype("u4") << shift & written | kept
        new_elements[lanes ^ 15] = (words[lanes] >> shift).astype(dtype)
        run(code, f"{space}_{dtype}{suffix}", [elements, words, np.uint64(mask)], block=LANES, timed=timed)
        np.testing.assert_array_equal(words, new_words)
        np.testing.assert_array_equal(elements, new_elements)

    def test_into_and_out_of_each_part_of_a_register(self):
        source = "".join(source_of(*case) for case in CASES)
        for chip, keeps_other_half in (("gfx942", False), ("gfx1100", True)):  # the first has ECC
            code = compile_ir(opencl_to_ir(source, chip), chip, "llc")
            for case, mask, timed in itertools.product(CASES, MASKS, (False, True)):
                with self.subTest(chip=chip, case=case, mask=mask, timed=timed):
                    self.check(code, case, keeps_other_half, mask, timed)

    def test_a_pointer_to_a_private_array_whether_or_not_the_lanes_agree(self):
        """The callee's accesses are flat. Only the lanes from `split` on add one to the index."""
        source = """
        __attribute__((noinline)) int swap(short* array, int at, int value) {
          const int old = array[at];
          array[at] = value;
          return old;
        }
        kernel void k(global int* out, int split) {
          const int t = __builtin_amdgcn_workitem_id_x();
          short array[3] = {t, 100 + t, 200 + t};
          if (t % 3) out[t] = swap(array, t >= split, -t) + 1000 * array[1 + (t >= split)] + array[0];
        }"""
        t = np.arange(LANES)
        for chip, split, timed in itertools.product(("gfx942", "gfx1100", "gfx803"), (0, 62, LANES), (False, True)):
            with self.subTest(chip=chip, split=split, timed=timed):
                code, out = compile_ir(opencl_to_ir(source, chip), chip, "llc"), np.zeros(LANES, "i4")
                run(code, "k", [out, np.int32(split)], block=LANES, timed=timed)
                expected = np.where(t >= split, 100 + t + 1000 * (200 + t) + t, 1000 * (100 + t))
                np.testing.assert_array_equal(out, expected * (t % 3 > 0))


if __name__ == "__main__":
    unittest.main()
