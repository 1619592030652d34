"""Three Triton kernels, which the tests run and the benchmark compiles."""

import triton.language as tl

import triton


@triton.jit
def softmax(scores, weights, width, TILE: tl.constexpr):
    """One program for each row."""
    columns = tl.arange(0, TILE)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(scores + places, inside, float("-inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(weights + places, powers / tl.sum(powers, 0), inside)


@triton.jit
def matmul(a, b, c, m, n, k, TM: tl.constexpr, TN: tl.constexpr, TK: tl.constexpr):
    """C = A B for row-major matrices of any size."""
    rows = tl.program_id(0) * TM + tl.arange(0, TM)[:, None]
    columns = tl.program_id(1) * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, k, TK):
        inner = start + tl.arange(0, TK)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


@triton.jit
def attention(q, k, v, out, length, scale, TQ: tl.constexpr, TK: tl.constexpr, DIM: tl.constexpr):
    """softmax(scale Q K^T) V for each head, in one pass over the keys. `length` is a multiple of both tiles."""
    head = tl.program_id(1) * length * DIM
    features = tl.arange(0, DIM)[None, :]
    own = head + (tl.program_id(0) * TQ + tl.arange(0, TQ)[:, None]) * DIM + features
    queries = tl.load(q + own)
    largest = tl.full((TQ,), float("-inf"), tl.float32)
    denominator = tl.zeros((TQ,), tl.float32)
    numerator = tl.zeros((TQ, DIM), tl.float32)
    for start in range(0, length, TK):
        others = head + (start + tl.arange(0, TK)[:, None]) * DIM + features
        scores = scale * tl.dot(queries, tl.trans(tl.load(k + others)))
        raised = tl.maximum(largest, tl.max(scores, 1))
        powers, decay = tl.exp(scores - raised[:, None]), tl.exp(largest - raised)
        denominator = decay * denominator + tl.sum(powers, 1)
        numerator = tl.dot(powers.to(tl.float16), tl.load(v + others), decay[:, None] * numerator)
        largest = raised
    tl.store(out + own, numerator / denominator[:, None])
