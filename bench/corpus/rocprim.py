"""rocPRIM, AMD's library of parallel primitives, through HIP: heavy templates and cross-lane operations."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .packages import Packages
from .recipe import Recipe, driver, launch, output, random_for

C_TYPES = {
    "u8": "uint8_t", "i16": "int16_t", "i32": "int32_t", "u32": "uint32_t", "i64": "int64_t", "u64": "uint64_t",
    "f16": "__half", "f32": "float", "f64": "double",
}  # fmt: skip
TILES = 3

# Algorithm, element type, work-items in a workgroup, elements for each work-item.
BLOCK_CASES = [
    ("radix-sort", "u32", 256, 4), ("radix-sort", "f32", 128, 8), ("radix-sort", "i64", 256, 3),
    ("bitonic-sort", "i32", 256, 4), ("bitonic-sort", "f64", 128, 2),
    ("scan", "i32", 256, 4), ("scan", "f32", 128, 7), ("scan", "u64", 256, 2),
    ("reduce", "i32", 256, 8), ("reduce", "f64", 128, 4), ("reduce", "i16", 64, 5),
    ("histogram", "u8", 256, 4), ("histogram", "u32", 128, 6),
]  # fmt: skip

DEVICE_CALLS = {
    "radix-sort": "radix_sort_pairs(temp, bytes, keys, keys_out, values, values_out, n)",
    "merge-sort": "merge_sort(temp, bytes, keys, keys_out, values, values_out, n)",
    "segmented-sort": (
        "segmented_radix_sort_pairs(temp, bytes, keys, keys_out, values, values_out, n, 9, counts, counts)"
    ),
    "scan": "inclusive_scan(temp, bytes, keys, values_out, n, rp::plus<Value>())",
    "reduce": "reduce(temp, bytes, keys, values_out, n, rp::plus<Value>())",
    "reduce-by-key": "reduce_by_key(temp, bytes, keys, values, n, keys_out, values_out, counts)",
    "histogram": "histogram_even(temp, bytes, keys, n, counts, 257, Value(0), Value(n))",
    "partition": "partition(temp, bytes, keys, keys_out, counts, n, Positive())",
}
DEVICE_CASES = [
    ("radix-sort", "u32", "u32"), ("radix-sort", "f64", "i64"), ("merge-sort", "f32", "i32"),
    ("merge-sort", "i64", "u8"), ("segmented-sort", "i32", "f32"), ("scan", "f32", "f32"), ("scan", "u8", "u64"),
    ("reduce", "f16", "f32"), ("reduce", "i32", "i64"), ("reduce-by-key", "i32", "f64"),
    ("histogram", "u8", "i32"), ("histogram", "f32", "f32"), ("partition", "f32", "f32"),
]  # fmt: skip


def recipes(packages: Packages) -> Iterator[Recipe]:
    for algorithm, element, block, items in BLOCK_CASES:
        yield block_case(packages, algorithm, element, block, items)
    for algorithm, key, value in DEVICE_CASES:
        yield device_case(packages, f"{algorithm}-{key}-{value}", DEVICE_CALLS[algorithm], key, value)


def hip_recipe(packages: Packages, name: str, source: str, flags: list[str], **rest: Any) -> Recipe:
    hip = packages.debian("libamdhip64-dev", "./usr/*").relative_to(packages.root) / "usr"
    flags = [f"--rocm-path={hip}", f"-I{hip}/include", "-D__HIP_PLATFORM_AMD__", "-std=c++17", "-DNDEBUG", *flags]
    return Recipe(name, driver("hip-prelude.h") + source, flags, language="hip", **rest)


def _recipe(packages: Packages, name: str, source: str, **rest: Any) -> Recipe:
    headers = packages.include(packages.debian("librocprim-dev", "./usr/include/*") / "usr/include")
    flags = [headers, "-Wno-missing-template-arg-list-after-template-kw"]
    return hip_recipe(packages, f"rocprim/{name}", driver("rocprim-prelude.h") + source, flags, **rest)


def device_case(packages: Packages, name: str, call: str, key: str, value: str) -> Recipe:
    settings = f"using Key = {C_TYPES[key]};\nusing Value = {C_TYPES[value]};\n#define CALL {call}\n"
    return _recipe(packages, f"device-{name}", settings + driver("rocprim-device.hip"))


def block_case(packages: Packages, algorithm: str, element: str, block: int, items: int) -> Recipe:
    name = f"block-{algorithm}-{element}"
    dtype = np.dtype(f"{element[0]}{int(element[1:]) // 8}")
    arguments = _block_arguments(algorithm, random_for(name), dtype, block, (TILES, block * items))
    settings = f"using T = {C_TYPES[element]};\nconstexpr int BLOCK = {block}, ITEMS = {items};\n"
    source = f"{settings}#define {algorithm.upper().replace('-', '_')}\n{driver('rocprim-block.hip')}"
    return _recipe(packages, name, source, launches=[launch("run", [TILES], [block], *arguments)])


def _block_arguments(
    algorithm: str, random: np.random.RandomState, dtype: np.dtype, block: int, shape: tuple[int, int]
) -> list[Any]:
    if algorithm == "histogram":
        data = (random.randint(0, block, shape) * random.randint(0, block, shape) // block).astype(dtype)
        counts = np.bincount(data.ravel().astype("i8"), minlength=block).astype("u4")
        return [data, output(counts, np.zeros_like(counts)), output(counts, np.zeros_like(counts))]
    if dtype.kind == "f":
        # Quarters add up exactly, in any order.
        data = (random.randint(-4000, 4000, shape) / 4).astype(dtype)
    else:
        # A signed sum must not overflow.
        limits, room = np.iinfo(dtype), 1 if "sort" in algorithm else shape[1]
        data = random.randint(limits.min // room, limits.max // room, shape, dtype)
    if algorithm == "radix-sort":
        return [data, output(np.sort(data)), output(np.argsort(data, kind="stable").astype("u4"))]
    if algorithm == "bitonic-sort":
        return [data, output(np.sort(data))]
    if algorithm == "scan":
        return [data, output(np.cumsum(data, 1, dtype) - data), output(np.maximum.accumulate(data, 1))]
    return [data, output(data.sum(1, dtype)), output(data.min(1))]
