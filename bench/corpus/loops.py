"""Loops that wait on memory, for software pipelining. The kernels are this project's own.

Each case runs at trip counts from 0 up, on buffers without a spare byte, so that a load for an
iteration that does not happen is a fault. The last launch is the long one, whose cycles are compared.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .packages import Packages
from .recipe import Launch, Recipe, launch, output, random_for

LANES = 64
TRIP_COUNTS = (0, 1, 2, 3, 4, 5, 7, 17, 200)
PRELUDE = """
#define KERNEL kernel __attribute__((reqd_work_group_size(64, 1, 1))) void run
#define IN(type) global const type *restrict
#define OUT(type) global type *restrict
#define FOR(i, first, end) _Pragma("nounroll") for (int i = first; i < end; ++i)
#define LANE ((int)get_local_id(0))
#define AT(i) ((i) * 64 + LANE)
"""

Random = np.random.RandomState
Arguments = Callable[[Random, int], list[object]]
KERNELS: dict[str, tuple[str, Arguments]] = {}


def kernel(source: str) -> Callable[[Arguments], Arguments]:
    def register(arguments: Arguments) -> Arguments:
        KERNELS[arguments.__name__.replace("_", "-")] = (source, arguments)
        return arguments

    return register


def rows(random: Random, count: int, dtype: str = "f4") -> np.ndarray:
    """Small whole numbers, so that sums are exact."""
    return random.randint(-7, 8, (count, LANES)).astype(dtype)


@kernel("KERNEL(int n, IN(float) x, IN(float) y, OUT(float) z) { FOR(i, 0, n) z[AT(i)] = 3 * x[AT(i)] + y[AT(i)]; }")
def triad(random: Random, n: int) -> list[object]:
    x, y = rows(random, n), rows(random, n)
    return [n, x, y, output(3 * x + y)]


@kernel("""KERNEL(int n, IN(float) x, IN(float) y, OUT(float) z) {
  float sum = 0;
  FOR(i, 0, n) sum += x[AT(i)] * y[AT(i)];
  z[LANE] = sum;
}""")
def dot(random: Random, n: int) -> list[object]:
    x, y = rows(random, n), rows(random, n)
    return [n, x, y, output((x * y).sum(0))]


@kernel("""KERNEL(int n, IN(float) weights, IN(double) x, OUT(double) z) {
  double sum = 0;
  FOR(i, 0, n) sum += weights[i] * x[AT(i)];
  z[LANE] = sum;
}""")
def uniform_weights(random: Random, n: int) -> list[object]:
    weights, x = rows(random, n)[:, 0], rows(random, n, "f8")
    return [n, weights, x, output(weights @ x)]


@kernel("""KERNEL(int n, IN(float) x, OUT(float) z) {
  float older = 0, old = 0;
  FOR(i, 0, n) { float now = x[AT(i)]; z[AT(i)] = older - 2 * old + now; older = old; old = now; }
}""")
def sliding_window(random: Random, n: int) -> list[object]:
    x = np.pad(rows(random, n), ((2, 0), (0, 0)))
    return [n, x[2:], output(x[:-2] - 2 * x[1:-1] + x[2:])]


@kernel("""KERNEL(int n, IN(uint) x, OUT(uint) z) {
  uint h = LANE;
  FOR(i, 0, n) { h = (h ^ x[AT(i)]) * 16777619u; h ^= h >> 13; }
  z[LANE] = h;
}""")
def recurrence(random: Random, n: int) -> list[object]:
    x, h = rows(random, n, "u4"), np.arange(LANES, dtype="u4")
    for row in x:
        h = (h ^ row) * np.uint32(16777619)
        h ^= h >> 13
    return [n, x, output(h)]


@kernel("""KERNEL(int n, IN(int) where, IN(float) table, OUT(float) z) {
  float sum = 0;
  FOR(i, 0, n) sum += table[where[AT(i)]];
  z[LANE] = sum;
}""")
def gather(random: Random, n: int) -> list[object]:
    where, table = random.randint(0, 8 * LANES, (n, LANES)).astype("i4"), rows(random, 8).ravel()
    return [n, where, table, output(table[where].sum(0))]


@kernel("""KERNEL(IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) z) {
  float sum = 0;
  int end = starts[LANE + 1];
  FOR(i, starts[LANE], end) sum += values[i] * x[columns[i]];
  z[LANE] = sum;
}""")
def divergent_rows(random: Random, n: int) -> list[object]:
    lengths = random.randint(0, n + 1, LANES)
    starts = np.pad(lengths.cumsum(), (1, 0)).astype("i4")
    columns = random.randint(0, LANES, starts[-1]).astype("i4")
    values, x = rows(random, n).ravel()[: starts[-1]], rows(random, 1).ravel()
    sums = np.bincount(np.repeat(np.arange(LANES), lengths), values * x[columns], LANES).astype("f4")
    return [starts, columns, values, x, output(sums)]


@kernel("""KERNEL(int size, IN(float) x, OUT(float) z) {
  _Pragma("nounroll") for (int i = LANE; i < size; i += 64) z[i] = x[i] * x[i];
}""")
def grid_stride(random: Random, n: int) -> list[object]:
    x = rows(random, n).ravel()[: max(n * LANES - 23, 0)]
    return [x.size, x, output(x * x)]


@kernel("""KERNEL(int n, IN(int) x, OUT(int) z) {
  FOR(i, 0, n) { int value = x[AT(i)]; if (value > 0) z[AT(i)] = value * value; }
}""")
def guarded_store(random: Random, n: int) -> list[object]:
    x, before = rows(random, n, "i4"), rows(random, n, "i4")
    return [n, x, output(np.where(x > 0, x * x, before), before)]


@kernel("""KERNEL(int n, IN(float) a, IN(float) b, OUT(float) z) {
  local float tile[64];
  float sum = 0;
  FOR(i, 0, n) {
    tile[LANE] = a[AT(i)];
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += (tile[LANE ^ 1] + tile[63 - LANE]) * b[AT(i)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  z[LANE] = sum;
}""")
def lds_tile(random: Random, n: int) -> list[object]:
    a, b = rows(random, n), rows(random, n)
    return [n, a, b, output(((a[:, np.arange(LANES) ^ 1] + a[:, ::-1]) * b).sum(0))]


# In the last two, a load that is moved to an earlier iteration is wrong.
@kernel("KERNEL(int n, int back, global int *x) { FOR(i, back, n + back) x[AT(i)] += x[AT(i - back)]; }")
def carried_through_memory(random: Random, n: int) -> list[object]:
    x = rows(random, n + 1, "i4")
    return [n, 1, output(x.cumsum(0, "i4"), x)]


@kernel("""KERNEL(IN(int) x, OUT(int) z) {
  int i = 0;
  _Pragma("nounroll") while (x[AT(i)] != 99) ++i;
  z[LANE] = i;
}""")
def search(random: Random, n: int) -> list[object]:
    x, places = rows(random, n + 1, "i4"), random.randint(n // 2, n + 1, LANES).astype("i4")
    places[-1] = n
    x[places, np.arange(LANES)] = 99
    return [x, output(places)]


def recipes(_: Packages) -> Iterator[Recipe]:
    return from_kernels("loops", KERNELS)


def from_kernels(suite: str, kernels: dict[str, tuple[str, Arguments]]) -> Iterator[Recipe]:
    for name, (source, arguments) in kernels.items():
        random = random_for(name)
        launches: list[Launch] = [launch("run", [1], [LANES], *arguments(random, n)) for n in TRIP_COUNTS]
        yield Recipe(f"{suite}/{name}", PRELUDE + source, ["-cl-std=CL1.2"], launches)
