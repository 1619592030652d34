"""Kernels with divergent control flow, each with the NumPy function that says what it stores."""

import numpy as np

from harness import opencl_to_ir

SOURCE = """
#define KERNEL(name) kernel void name(global volatile uint* out, global const uint* in)
#define LOAD uint id = __builtin_amdgcn_workitem_id_x(), x = in[id]
KERNEL(nested) { LOAD; if (x & 1) { out[id] = 1; if (x & 2) { out[id] = 2; if (x & 4) out[id] = 3; } } }
KERNEL(either) { LOAD; if (x % 3) { out[id] = 7; out[id] += x; } else { out[id] = x * x; } }
KERNEL(steps) { LOAD; uint n = 0; for (x += 1; x != 1; ++n) x = x & 1 ? 3 * x + 1 : x / 2; out[id] = n; }
KERNEL(search) {
  LOAD;
  for (uint i = 0; i < 64; ++i) {
    if (in[i] % 5 == 0) continue;
    if (in[i] > x) { out[id] = i; return; }
    if (in[i] == x && x % 2) break;
  }
  out[id] = 99;
}
KERNEL(pick) { LOAD; uint16 v = ((global const uint16*)in)[id & 1]; v[x & 15] += 5; out[id] = v[x >> 2 & 15]; }
__attribute__((noinline)) uint digits(uint x) { uint n = 0; for (; x; x /= 10) n += x % 10; return n; }
KERNEL(calling) { LOAD; if (x & 1) out[id] = digits(x); }
KERNEL(halves) { LOAD; ushort2 v = __builtin_astype(x * 65537, ushort2);
  out[id] = __builtin_astype(v * v.yx + v, uint); }
KERNEL(floats) { LOAD; out[id] = (uint)((double)x * 1.5 + (float)x * 0.25f); }
"""
INPUT = (np.arange(64, dtype=np.uint32) * 37 + 11) % 251


def steps(_, x):
    x, count = x + 1, 0
    while x != 1:
        x, count = 3 * x + 1 if x & 1 else x // 2, count + 1
    return count


def search(_, x):
    for at, item in enumerate(INPUT.tolist()):
        if item % 5 and item > x:
            return at
        if item % 5 and item == x and x % 2:
            break
    return 99


EXPECTED = {
    "nested": lambda _, x: 0 if not x & 1 else 1 if not x & 2 else 2 if not x & 4 else 3,
    "either": lambda _, x: 7 + x if x % 3 else x * x,
    "steps": steps,
    "search": search,
    "pick": lambda lane, x: int(INPUT[16 * (lane & 1) + (x >> 2 & 15)]) + 5 * (x & 15 == x >> 2 & 15),
    "calling": lambda _, x: sum(map(int, str(x))) if x & 1 else 0,
    "halves": lambda _, x: (x * x + x) % 65536 * 65537,
    "floats": lambda _, x: int(x * 1.75),
}


def module(target):
    return opencl_to_ir(SOURCE, target)


def expected(kernel):
    return np.array([EXPECTED[kernel](lane, x) for lane, x in enumerate(INPUT.tolist())], np.uint32)
