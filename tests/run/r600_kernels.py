"""Small R600 kernels with what NumPy or Python expects of them, and the means to run them on the simulator.

A kernel is the body of a function in LLVM IR. It runs as one workgroup of a full wave and a partial one, and finds:
  %id        its work-item
  %x, %y     its dwords of X and Y, which start with the pairs of edge values
  %a, %b     its floats of A and B
  %in, %out  the buffer that holds WORDS, and the results, which start as zeros
It defines %r, an i32 that is stored at the work-item's place in %out. Without %r, it fills %out itself.
"""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import SWELL, compile_ir, execute

COUNT = 100
MASK = 2**32 - 1
EDGES = np.array([0, 1, 31, 32, 0x7FFFFFFF, 0x80000000, MASK], np.uint32)
RNG = np.random.default_rng(600)
ID = np.arange(COUNT, dtype=np.uint32)
X, Y = RNG.integers(0, 2**32, (2, COUNT), np.uint32)
X[:49], Y[:49] = np.repeat(EDGES, 7), np.tile(EDGES, 7)
A, B = (RNG.integers(-4000, 4000, (2, COUNT)) / 16).astype(np.float32)
A[:4], B[:4] = [np.nan, 1, 2.5, np.inf], [1, np.nan, 2.5, -0.5]
WORDS = np.concatenate([X, Y, A.view(np.uint32), B.view(np.uint32)])


@dataclass
class Kernel:
    name: str
    body: str
    expected: np.ndarray
    globals: str = ""
    llc_can: bool = True  # llc-22 compiles it, and rightly

    def text(self):
        store = "  store i32 %r, ptr addrspace(1) %r.at" if "%r =" in self.body else ""
        return f"""{self.globals}
define amdgpu_kernel void @{self.name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %r.at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x.at = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %y.at = getelementptr i32, ptr addrspace(1) %x.at, i32 {COUNT}
  %a.at = getelementptr i32, ptr addrspace(1) %x.at, i32 {2 * COUNT}
  %b.at = getelementptr i32, ptr addrspace(1) %x.at, i32 {3 * COUNT}
  %x = load i32, ptr addrspace(1) %x.at
  %y = load i32, ptr addrspace(1) %y.at
  %a = load float, ptr addrspace(1) %a.at
  %b = load float, ptr addrspace(1) %b.at
{self.body}
{store}
  ret void
}}
"""


def module_of(kernels):
    return 'target triple = "r600--"\n' + "".join(kernel.text() for kernel in kernels)


def check(kernels, compiler="swell", flags=(), run_flags=()):
    """Compiles the kernels as one module, and fails unless each gives what it should."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "code").write_bytes(compile_ir(module_of(kernels), "cypress", compiler, flags))
        np.save(folder / "in.npy", WORDS)
        launches = []
        for kernel in kernels:
            output = {"type": "u8", "count": kernel.expected.nbytes, "save": f"{kernel.name}.npy"}
            launches.append(
                {"kernel": kernel.name, "grid": [1], "block": [COUNT], "args": [output, {"buffer": "in.npy"}]}
            )
        (folder / "launch.json").write_text(json.dumps(launches))
        execute(SWELL, "run", folder / "code", folder / "launch.json", "--out", folder, *run_flags)
        for kernel in kernels:
            got = np.load(folder / f"{kernel.name}.npy").view(kernel.expected.dtype)
            np.testing.assert_array_equal(got, kernel.expected.ravel(), kernel.name)


def each(function):
    """`function` of each work-item's x and y, as Python's integers, cut to a dword."""
    return np.array([function(int(x), int(y)) & MASK for x, y in zip(X, Y, strict=False)], np.uint32)


def signed(value, bits=32):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def operations_of_width(bits):
    """Each maps LLVM IR for %v, from %p and %q, to the same in Python. %d is a divisor, and %s a shift."""
    kind, top = f"i{bits}", 2 ** (bits - 1)

    def s(value):
        return signed(value, bits)

    def divisor(q):
        return s(q) >> 1 & -4 | 2

    def call(name, arguments=f"{kind} %p, {kind} %q"):
        return f"call {kind} @llvm.{name}({arguments})"

    return {
        f"add {kind} %p, %q": lambda p, q: p + q,
        f"sub {kind} %p, %q": lambda p, q: p - q,
        f"mul {kind} %p, %q": lambda p, q: p * q,
        f"xor {kind} %p, %q": lambda p, q: p ^ q,
        f"shl {kind} %p, %s": lambda p, q: p << q % bits,
        f"lshr {kind} %p, %s": lambda p, q: p >> q % bits,
        f"ashr {kind} %p, %s": lambda p, q: s(p) >> q % bits,
        f"shl {kind} %p, {bits - 3}": lambda p, q: p << bits - 3,
        f"ashr {kind} %p, 5": lambda p, q: s(p) >> 5,
        f"udiv {kind} %p, %d": lambda p, q: p // (divisor(q) % 2**bits),
        f"urem {kind} %p, %d": lambda p, q: p % (divisor(q) % 2**bits),
        f"sdiv {kind} %p, %d": lambda p, q: quotient(s(p), divisor(q)),
        f"srem {kind} %p, %d": lambda p, q: s(p) - divisor(q) * quotient(s(p), divisor(q)),
        call("smin"): lambda p, q: min(s(p), s(q)),
        call("smax"): lambda p, q: max(s(p), s(q)),
        call("umin"): min,
        call("umax"): max,
        call("uadd.sat"): lambda p, q: min(p + q, 2 * top - 1),
        call("usub.sat"): lambda p, q: max(p - q, 0),
        call("sadd.sat"): lambda p, q: max(min(s(p) + s(q), top - 1), -top),
        call("ssub.sat"): lambda p, q: max(min(s(p) - s(q), top - 1), -top),
        call("fshr", f"{kind} %p, {kind} %q, {kind} %q"): lambda p, q: (p << bits | q) >> q % bits,
        call("ctpop", f"{kind} %p"): lambda p, q: bin(p).count("1"),
        call("ctlz", f"{kind} %p, i1 false"): lambda p, q: bits - p.bit_length(),
        call("cttz", f"{kind} %p, i1 false"): lambda p, q: (p & -p).bit_length() - 1 if p else bits,
        call("bitreverse", f"{kind} %p"): lambda p, q: int(f"{p:0{bits}b}"[::-1], 2),
        call("abs", f"{kind} %p, i1 false"): lambda p, q: abs(s(p)),
    }


def integer_kernels():
    for bits in (8, 32, 64):
        for number, (operation, function) in enumerate(operations_of_width(bits).items()):
            body = f"""
  %x64 = zext i32 %x to i64
  %y64 = zext i32 %y to i64
  %xhigh = shl i64 %x64, 32
  %yhigh = shl i64 %y64, 32
  %p64 = or i64 %yhigh, %x64
  %q64 = or i64 %xhigh, %y64
  %p = {"bitcast" if bits == 64 else "trunc"} i64 %p64 to i{bits}
  %q = {"bitcast" if bits == 64 else "trunc"} i64 %q64 to i{bits}
  %s = and i{bits} %q, {bits - 1}
  %halved = ashr i{bits} %q, 1
  %cleared = and i{bits} %halved, -4
  %d = or i{bits} %cleared, 2
  %v = {operation}
  %v.at = getelementptr i{bits}, ptr addrspace(1) %out, i32 %id
  store i{bits} %v, ptr addrspace(1) %v.at"""
            pairs = [
                ((int(y) << 32 | int(x)) % 2**bits, (int(x) << 32 | int(y)) % 2**bits)
                for x, y in zip(X, Y, strict=False)
            ]
            expected = np.array([function(p, q) % 2**bits for p, q in pairs], f"u{bits // 8}")
            yield Kernel(f"integer{bits}_{number}", body, expected)


def float_kernels():
    def of_float(name, body, expected, **more):
        body += "\n  %r = bitcast float %v to i32"
        return Kernel(name, body, np.asarray(expected, np.float32), **more)

    for name, function in {"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply}.items():
        yield of_float(name, f"  %v = {name} float %a, %b", function(A, B))
    for name, function in {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "rint": np.rint}.items():
        yield of_float(name, f"  %v = call float @llvm.{name}(float %a)", function(A))
    for name, function in {"minnum": np.fmin, "maxnum": np.fmax, "copysign": np.copysign}.items():
        yield of_float(name, f"  %v = call float @llvm.{name}(float %a, float %b)", function(A, B))
    modified = """
  %size = call float @llvm.fabs(float %a)
  %negative = fneg float %size
  %product = fmul float %b, -0.5
  %difference = fsub float %negative, %product
  %v = call float @llvm.fma(float %size, float 2.0, float %difference)"""
    with np.errstate(invalid="ignore"):
        yield of_float("modifiers", modified, abs(A) * 2 + (-abs(A) + B / 2))
    scaled = "  %n = sub i32 %id, 50\n  %v = call float @llvm.ldexp(float %a, i32 %n)"
    yield of_float("ldexp", scaled, np.ldexp(A, ID.astype(int) - 50))
    halved = "  %h = fptrunc float %a to half\n  %v = fpext half %h to float"
    yield of_float("half", halved, A.astype(np.float16))
    yield of_float("to_float", "  %v = sitofp i32 %x to float", X.view(np.int32))
    yield of_float("unsigned_to_float", "  %v = uitofp i32 %x to float", X)
    truncated = "  %f = uitofp i32 %id to float\n  %g = fmul float %f, -0.75\n  %r = fptosi float %g to i32"
    yield Kernel("from_float", truncated, (ID * -0.75).astype(np.int32))
    unordered = np.isnan(A) | np.isnan(B)
    for number, name in enumerate("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(), 1):
        truths = (A == B) * 1 + (A > B) * 2 + (A < B) * 4 + unordered * 8
        body = f"  %holds = fcmp {name} float %a, %b\n  %r = select i1 %holds, i32 %x, i32 7"
        yield Kernel(f"compare_{name}", body, np.where(truths & number, X, 7).astype(np.uint32))

    direction = """
  %at = getelementptr float, ptr addrspace(1) %a.at, i32 4
  %u = load <4 x float>, ptr addrspace(1) %at, align 4"""
    rows = np.array([np.concatenate([A, B])[at + 4 : at + 8] for at in range(COUNT)])
    rows = np.where(np.isfinite(rows), rows, np.nan)
    finite = np.isfinite(rows).all(axis=1)
    keep = f"\n  %whole = icmp ult i32 %id, {int(finite.argmin())}\n  %v = select i1 %whole, float %w, float 0.0"
    dot = (
        "\n  %w = call float @llvm.r600.dot4(<4 x float> %u, <4 x float> <float 1.0, float 2.0, float 8.0, float -4.0>)"
    )
    yield of_float("dot4", direction + dot + keep, np.where(ID < finite.argmin(), rows @ [1, 2, 8, -4], 0))
    cube = "\n  %c = call <4 x float> @llvm.r600.cube(<4 x float> %u)\n  %w = extractelement <4 x float> %c, i32 3"
    axes = np.nan_to_num(rows[:, :3])
    major = 2 - abs(axes[:, ::-1]).argmax(axis=1)
    faces = 2 * major + (axes[ID, major] < 0)
    yield of_float("cube_face", direction + cube + keep, np.where(ID < finite.argmin(), faces, 0))


def private_array(name, kind, length, llc_can=True):
    """Fills an array, changes one element at a run-time index, and reads another."""
    bits = int(kind[1:])
    body = f"""
  %array = alloca [{length} x {kind}], align 4, addrspace(5)
  br label %fill
fill:
  %i = phi i32 [0, %entry], [%next, %fill]
  %at = getelementptr {kind}, ptr addrspace(5) %array, i32 %i
  %next = add i32 %i, 1
  %element = {"bitcast" if bits == 32 else "trunc"} i32 %next to {kind}
  store volatile {kind} %element, ptr addrspace(5) %at
  %again = icmp ult i32 %next, {length}
  br i1 %again, label %fill, label %use
use:
  %to = urem i32 %x, {length}
  %from = urem i32 %y, {length}
  %to.at = getelementptr {kind}, ptr addrspace(5) %array, i32 %to
  %from.at = getelementptr {kind}, ptr addrspace(5) %array, i32 %from
  store volatile {kind} -1, ptr addrspace(5) %to.at
  %read = load volatile {kind}, ptr addrspace(5) %from.at
  %r = {"bitcast" if bits == 32 else "sext"} {kind} %read to i32"""
    return Kernel(name, body, each(lambda x, y: -1 if x % length == y % length else y % length + 1), llc_can=llc_can)


def indexed_vector(length):
    vector = f"<{length} x i32>"
    body = f"""
  %loaded = load {vector}, ptr addrspace(1) %in, align 4
  %to = urem i32 %x, {length}
  %from = urem i32 %y, {length}
  %changed = insertelement {vector} %loaded, i32 %id, i32 %to
  %r = extractelement {vector} %changed, i32 %from"""
    expected = np.where(X % length == Y % length, ID, X[Y % length])
    return Kernel(f"vector{length}", body, expected, llc_can=length == 4)


def atomic_kernels():
    x = X.view(np.int32)
    finals = {
        "add": X.sum(dtype=np.uint32), "sub": -int(X.sum(dtype=np.uint32)), "and": 0, "or": MASK,
        "xor": np.bitwise_xor.reduce(X), "max": x.max(), "min": x.min(), "umax": X.max(), "umin": 0,
    }  # fmt: skip
    for name, final in finals.items():
        expected = np.array([int(final) & MASK], np.uint32)
        yield Kernel(f"global_{name}", f"  %old = atomicrmw {name} ptr addrspace(1) %out, i32 %x monotonic", expected)
        local = f"""
  %own = getelementptr i32, ptr addrspace(3) @{name}.cells, i32 %id
  store volatile i32 0, ptr addrspace(3) %own
  call void @llvm.r600.group.barrier()
  %unread = atomicrmw {name} ptr addrspace(3) @{name}.cells, i32 %x monotonic
  call void @llvm.r600.group.barrier()
  %r = atomicrmw {name} ptr addrspace(3) @{name}.cells, i32 {-1 if name in ("and", "umin") else 0} monotonic"""
        cells = f"@{name}.cells = internal addrspace(3) global [{COUNT} x i32] poison"
        yield Kernel(f"local_{name}", local, np.repeat(expected, COUNT), cells)
    swapped = """
  %own = getelementptr i32, ptr addrspace(3) @swap.cells, i32 %id
  store volatile i32 %x, ptr addrspace(3) %own
  %pair = cmpxchg ptr addrspace(3) %own, i32 %y, i32 %id monotonic monotonic
  %r = atomicrmw xchg ptr addrspace(3) %own, i32 0 monotonic"""
    yield Kernel(
        "local_swap", swapped, np.where(X == Y, ID, X), f"@swap.cells = addrspace(3) global [{COUNT} x i32] poison"
    )
    # llc passes the byte address as the index of a dword.
    elsewhere = "  %pair = cmpxchg ptr addrspace(1) %r.at, i32 %x, i32 %id monotonic monotonic"
    yield Kernel("global_swap", elsewhere, np.where(X == 0, ID, 0).astype(np.uint32), llc_can=False)
    yield from old_value_kernels()


def old_value_kernels():
    """Atomics on global memory whose results are used. llc compiles none of them."""
    # Each work-item draws another ticket, and marks that place.
    ticket = f"""
  %counter = getelementptr i32, ptr addrspace(1) %out, i32 {COUNT}
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %ticket
  %unread = atomicrmw add ptr addrspace(1) %at, i32 7 monotonic"""
    yield Kernel("ticket", ticket, np.array([7] * COUNT + [COUNT], np.uint32), llc_can=False)
    chained = """
  %zero = atomicrmw xchg ptr addrspace(1) %r.at, i32 %x monotonic
  %pair = cmpxchg ptr addrspace(1) %r.at, i32 %y, i32 %id monotonic monotonic
  %first = extractvalue { i32, i1 } %pair, 0
  %second = atomicrmw umax ptr addrspace(1) %r.at, i32 %zero monotonic
  %r = sub i32 %first, %second"""
    yield Kernel("old_values", chained, X - np.where(X == Y, ID, X), llc_can=False)
    # These two are loops around a compare-and-swap.
    summed = "  %f = uitofp i32 %id to float\n  %old = atomicrmw fadd ptr addrspace(1) %out, float %f monotonic"
    yield Kernel("global_float_sum", summed, np.array([ID.sum()], np.float32), llc_can=False)
    narrow = """
  %which = and i32 %id, 3
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %which
  %byte = trunc i32 %x to i8
  %old = atomicrmw add ptr addrspace(1) %at, i8 %byte monotonic"""
    yield Kernel("global_byte_sums", narrow, X.reshape(-1, 4).sum(axis=0).astype(np.uint8), llc_can=False)


def memory_kernels():
    mirrored = f"""
  %own = getelementptr i16, ptr addrspace(3) @mirror.cells, i32 %id
  %short = trunc i32 %x to i16
  store i16 %short, ptr addrspace(3) %own
  call void @llvm.r600.group.barrier()
  %other = sub i32 {COUNT - 1}, %id
  %other.at = getelementptr i16, ptr addrspace(3) @mirror.cells, i32 %other
  %read = load i16, ptr addrspace(3) %other.at
  %r = sext i16 %read to i32"""
    cells = f"@mirror.cells = internal addrspace(3) global [{COUNT} x i16] poison"
    yield Kernel("mirror", mirrored, X[::-1].astype(np.int16).astype(np.int32), cells)
    misaligned = """
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %id
  %v = load <3 x i32>, ptr addrspace(1) %from, align 1
  %to = getelementptr [13 x i8], ptr addrspace(1) %out, i32 %id
  store <3 x i32> %v, ptr addrspace(1) %to, align 1"""
    rows = [[*WORDS.view(np.uint8)[at : at + 12], 0] for at in range(COUNT)]
    yield Kernel("misaligned", misaligned, np.array(rows, np.uint8), llc_can=False)
    shuffled = """
  %v = load <4 x i32>, ptr addrspace(1) %x.at, align 4
  %w = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 0, i32 3, i32 1>
  %u = insertelement <4 x i32> %w, i32 %id, i32 1
  %to = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %id
  %both = shufflevector <4 x i32> %w, <4 x i32> %u, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  store <8 x i32> %both, ptr addrspace(1) %to, align 4"""
    columns = [WORDS[ID + 3], X, WORDS[ID + 3], WORDS[ID + 1], WORDS[ID + 3], ID, WORDS[ID + 3], WORDS[ID + 1]]
    yield Kernel("shuffled", shuffled, np.stack(columns, axis=1), llc_can=False)
    table = """
  %index = and i32 %x, 3
  %at = getelementptr i32, ptr addrspace(4) @primes, i32 %index
  %r = load i32, ptr addrspace(4) %at"""
    primes = "@primes = internal addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]"
    yield Kernel("constant_table", table, np.array([2, 3, 5, 7], np.uint32)[X & 3], primes)
    yield private_array("private_dwords", "i32", 24)
    yield private_array("private_bytes", "i8", 50)
    yield private_array("private_in_four_channels", "i16", 700, llc_can=False)
    yield from map(indexed_vector, (3, 4, 7, 16))
    yield from atomic_kernels()


def call_kernel():
    functions = """
define internal i32 @clamped(i32 %v, ptr addrspace(5) %count) {
  %large = icmp ugt i32 %v, 1000
  br i1 %large, label %cut, label %kept
cut:
  %before = load i32, ptr addrspace(5) %count
  %after = add i32 %before, 1
  store i32 %after, ptr addrspace(5) %count
  %lane = call i32 @llvm.r600.read.tidig.x()
  ret i32 %lane
kept:
  ret i32 %v
}
define internal i32 @both(i32 %p, i32 %q) {
  %count = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %count
  %first = call i32 @clamped(i32 %p, ptr addrspace(5) %count)
  %second = call i32 @clamped(i32 %q, ptr addrspace(5) %count)
  %cuts = load i32, ptr addrspace(5) %count
  %sum = add i32 %first, %second
  %result = shl i32 %sum, %cuts
  ret i32 %result
}"""
    sums = np.where(X > 1000, ID, X) + np.where(Y > 1000, ID, Y)
    expected = (sums << (X > 1000).astype(np.uint32) + (Y > 1000)).astype(np.uint32)
    return Kernel("calls", "  %r = call i32 @both(i32 %x, i32 %y)", expected, functions)


def unoptimised_kernel():
    """As clang -O0 leaves it: more variables than the registers hold, and a pointer to a constant in one."""
    lines = [
        "  %slot = alloca ptr addrspace(4), addrspace(5)",
        "  store ptr addrspace(4) @nine, ptr addrspace(5) %slot",
    ]
    lines += [
        "  %at = load ptr addrspace(4), ptr addrspace(5) %slot",
        "  %v0 = load volatile i32, ptr addrspace(4) %at",
    ]
    for i in range(600):
        lines += [
            f"  %slot{i} = alloca i32, addrspace(5)",
            f"  %sum{i} = add i32 %v{i}, %x",
            f"  store i32 %sum{i}, ptr addrspace(5) %slot{i}",
            f"  %v{i + 1} = load i32, ptr addrspace(5) %slot{i}",
        ]
    lines.append("  %r = add i32 %v600, 0")
    return Kernel("variables", "\n".join(lines), X * 600 + 9, "@nine = addrspace(4) constant i32 9", llc_can=False)


def graph_kernel(name, successors, stores=lambda block: True):
    """Walks a flow graph, given as each block's two successors, which may be the end: the number after the last block.

    A work-item takes the second successor where a bit of its hash says so, for as long as its fuel lasts. Each block
    passes its three values on in another order, so that the moves on the edges form chains and cycles.
    """
    end, fuel = len(successors), 3 * len(successors)
    sources = [[] for _ in range(end + 1)]
    sources[0].append(("entry", ["%x", "%y", "%id", str(fuel)]))
    for block, targets in enumerate(successors):
        for target in set(targets):
            sources[target].append((f"b{block}", [f"%h{block}", f"%v{block}.2", f"%v{block}.1", f"%f{block}"]))
    lines = ["  br label %b0"]
    for block in range(end + 1):
        lines.append(f"b{block}:")
        for at in range(4):
            lines.append(f"  %v{block}.{at} = phi i32 " + ", ".join(f"[{v[at]}, %{b}]" for b, v in sources[block]))
        if block == end:
            break
        lines += [
            f"  %m{block} = mul i32 %v{block}.0, {2 * block + 1664525}",
            f"  %h{block} = add i32 %m{block}, %v{block}.1",
            f"  store volatile i32 %h{block}, ptr addrspace(1) %r.at" * stores(block),
            f"  %f{block} = sub i32 %v{block}.3, 1",
            f"  %wants{block} = icmp ugt i32 %h{block}, {2**29}",
            f"  %may{block} = icmp sgt i32 %f{block}, 0",
            f"  %c{block} = and i1 %wants{block}, %may{block}",
        ]
        first, second = successors[block]
        lines.append(
            f"  br label %b{first}" if first == second else f"  br i1 %c{block}, label %b{second}, label %b{first}"
        )
    lines.append(f"  %r = xor i32 %v{end}.0, %v{end}.1")

    def walk(hashed, one, other):
        block, left = 0, fuel
        while block != end:
            hashed = (hashed * (2 * block + 1664525) + one) & MASK
            one, other, left = other, one, left - 1
            block = successors[block][hashed > 2**29 and left > 0]
        return hashed ^ one

    expected = np.array([walk(*map(int, values)) for values in zip(X, Y, ID, strict=False)], np.uint32)
    return Kernel(name, "\n".join(lines), expected, llc_can=False)


def random_graph(seed, size):
    """The first successor lies ahead, so that a work-item without fuel reaches the end."""
    rng = random.Random(seed)
    successors = []
    for block in range(size):
        ahead, anywhere = (
            rng.randint(block + 1, min(block + 3, size)),
            rng.randint(max(block - 6, 0), min(block + 6, size)),
        )
        successors.append((ahead, block + 1) if ahead > block + 1 else (ahead, anywhere))
    storing = {block for block in range(size) if rng.random() < 0.4}
    return graph_kernel(f"graph{seed}", successors, storing.__contains__)


def straight_kernels():
    return [*integer_kernels(), *float_kernels(), *memory_kernels(), call_kernel(), unoptimised_kernel()]
