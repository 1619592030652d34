"""Small random flow graphs, with uniform and divergent branches mixed, give the values of a walk in Python.

Each carries a hash that differs between lanes, a count and a flag that differ only where the flow makes them, and the
steps taken, which bound the loops. SWELL_RANDOM_GRAPHS sets how many random graphs there are, and
SWELL_GRAPH_BLOCKS the size at which every shape is tried.
"""

import itertools
import json
import os
import random
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import GCN_TARGETS, SWELL, compile_ir, execute, tolerance_for

GRAPHS, GRAPHS_IN_MODULE = int(os.environ.get("SWELL_RANDOM_GRAPHS", "300")), 50
LANES, ARGUMENT, MOST_STEPS, MASK = 70, 0x5A6C9, 9, 2**32 - 1
VARIABLES = {"hash": "i32", "count": "i32", "steps": "i32", "flag": "i1"}
TABLE = np.random.default_rng(1).integers(0, 2**32, 128, np.uint32)

# Each is a variable, the IR that gives its new value as %.r, and the same in Python. K is a random constant.
UPDATES = [
    ("hash", "%.a = mul i32 %.hash, K; %.r = add i32 %.a, %.count", lambda s, k: s["hash"] * k + s["count"]),
    ("hash", "%.r = xor i32 %.hash, K", lambda s, k: s["hash"] ^ k),
    (
        "hash",
        "%.a = add i32 %id, %.steps; %.p = getelementptr i32, ptr addrspace(1) %table, i32 %.a;"
        "%.b = load i32, ptr addrspace(1) %.p; %.r = add i32 %.b, %.hash",
        lambda s, k: s["hash"] + int(TABLE[s["id"] + s["steps"]]),
    ),
    ("count", "%.r = add i32 %.count, K", lambda s, k: s["count"] + k),
    ("count", "%.r = xor i32 %n, K", lambda s, k: ARGUMENT ^ k),
    ("flag", "%.r = xor i1 %.flag, true", lambda s, k: not s["flag"]),
    ("flag", "%.r = icmp ult i32 %.hash, K", lambda s, k: s["hash"] < k),
    ("flag", "%.r = icmp ult i32 %.count, K", lambda s, k: s["count"] < k),
    ("hash", "store i32 %.hash, ptr addrspace(1) %own; %.r = add i32 %.hash, 1", lambda s, k: s["hash"] + 1),
]
CONDITIONS = [
    ("%.r = icmp ult i32 %.hash, K", lambda s, k: s["hash"] < k),
    ("%.a = mul i32 %id, K; %.r = icmp slt i32 %.a, 0", lambda s, k: s["id"] * k >> 31 & 1),
    ("%.a = urem i32 K, 71; %.r = icmp ult i32 %id, %.a", lambda s, k: s["id"] < k % 71),
    ("%.a = mul i32 %n, K; %.r = icmp slt i32 %.a, 0", lambda s, k: ARGUMENT * k >> 31 & 1),
    ("%.a = mul i32 %.count, K; %.r = icmp slt i32 %.a, 0", lambda s, k: s["count"] * k >> 31 & 1),
    ("%.r = and i1 %.flag, true", lambda s, k: s["flag"]),
]


def random_graph(seed):
    rng = random.Random(seed)
    size, back_edges = rng.randint(3, 16), rng.choice([0, 0.15, 0.4])
    conditions = rng.sample(CONDITIONS, rng.randint(2, len(CONDITIONS)))
    blocks = []
    for block in range(size):
        updates = [(rng.choice(UPDATES), rng.getrandbits(32)) for _ in range(rng.choice([0, 1, 1, 2, 3]))]
        ahead = min(block + rng.choice([1, 1, 1, 2, 3, 4]), size)
        step = -rng.randint(0, 5) if rng.random() < back_edges else rng.randint(1, 6)
        second = ahead if rng.random() < 0.25 else min(max(block + step, 0), size)
        if ahead > block + 1 and second > block and rng.random() < 0.6:
            second = block + 1
        blocks.append((updates, (rng.choice(conditions), rng.getrandbits(32)), ahead, second))
    return Graph(f"graph{seed}", blocks)


def every_graph_without_loops(size):
    """All branches part the lanes. Each block stores, so that none is flattened, and leaves its mark on the hash."""
    rng = random.Random(size)
    choices = (itertools.combinations_with_replacement(range(block + 1, size + 1), 2) for block in range(size))
    for number, edges in enumerate(itertools.product(*choices)):
        if len(set(itertools.chain(*edges))) == size:
            marks = [[(UPDATES[0], rng.getrandbits(32) | 1), (UPDATES[-1], 0)] for _ in edges]
            tests = [(CONDITIONS[0], 2**31)] * size
            yield Graph(
                f"shape{number}",
                [(*rest, *rng.sample(pair, 2)) for *rest, pair in zip(marks, tests, edges, strict=True)],
            )


def loop_with_exits(seed, count):
    """Each exit has a block of its own, which leads to the end."""
    rng, blocks = random.Random(seed), []

    def some_updates():
        return [(rng.choice(UPDATES), rng.getrandbits(32)), (UPDATES[0], rng.getrandbits(32) | 1), (UPDATES[-1], 0)]

    for at in range(count):
        blocks.append((some_updates(), (CONDITIONS[0], 2**26), at + 1, count + 1 + at))
    blocks.append(([], (CONDITIONS[0], MASK), end := 2 * count + 1, 0))
    return Graph(f"exits{seed}", blocks + [(some_updates(), (CONDITIONS[0], 0), end, end) for _ in range(count)])


@dataclass
class Graph:
    """A block goes ahead, or, if its condition holds, to a second block. That may lie behind while steps are left."""

    name: str
    blocks: list  # each with its updates, its condition, and those two successors

    def text(self):
        lines = [f"%{name} = alloca {kind}, addrspace(5)" for name, kind in VARIABLES.items()]
        lines += ["%id = call i32 @llvm.amdgcn.workitem.id.x()", "%seed = mul i32 %id, 2654435761"]
        lines.append("%own = getelementptr i32, ptr addrspace(1) %out, i32 %id")

        def compute(code, constant=0):
            prefix = f"%t{len(lines)}."
            lines.extend(f"{prefix}{name} = load {kind}, ptr addrspace(5) %{name}" for name, kind in VARIABLES.items())
            lines.extend(code.replace("%.", prefix).replace("K", str(constant)).split(";"))
            return f"{prefix}r"

        def assign(name, value):
            lines.append(f"store {VARIABLES[name]} {value}, ptr addrspace(5) %{name}")

        for name, start in zip(VARIABLES, ("%seed", "%n", 0, "false"), strict=True):
            assign(name, start)
        lines.append("br label %b0")
        for block, (updates, ((test, _), constant), ahead, second) in enumerate(self.blocks):
            lines.append(f"b{block}:")
            for (name, code, _), operand in updates:
                assign(name, compute(code, operand))
            taken = compute(test, constant)
            if second <= block:
                taken = compute(f"%.a = icmp ult i32 %.steps, {MOST_STEPS}; %.r = and i1 %.a, {taken}")
                assign(
                    "steps", compute(f"%.a = add i32 %.steps, 1; %.r = call i32 @llvm.umin(i32 %.a, i32 {MOST_STEPS})")
                )
            lines.append(
                f"br label %b{ahead}" if ahead == second else f"br i1 {taken}, label %b{second}, label %b{ahead}"
            )
        lines.append(f"b{len(self.blocks)}:")
        result = compute("%.a = select i1 %.flag, i32 %.count, i32 %.steps; %.r = add i32 %.a, %.hash")
        lines += [f"store i32 {result}, ptr addrspace(1) %own", "ret void"]
        parameters = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %table, i32 %n"
        return "\n".join([f"define amdgpu_kernel void @{self.name}({parameters}) {{", *lines, "}\n"])

    def walk(self, lane):
        state, block = {"id": lane, "hash": lane * 2654435761 & MASK, "count": ARGUMENT, "steps": 0, "flag": 0}, 0
        while block < len(self.blocks):
            updates, ((_, test), constant), ahead, second = self.blocks[block]
            for (name, _, model), operand in updates:
                state[name] = model(state, operand) & MASK
            taken = test(state, constant)
            if second <= block:
                taken = taken and state["steps"] < MOST_STEPS
                state["steps"] = min(state["steps"] + 1, MOST_STEPS)
            block = second if taken else ahead
        return (state["count" if state["flag"] else "steps"] + state["hash"]) & MASK


def write_launches(graphs, folder):
    np.save(folder / "table.npy", TABLE)
    launches = []
    for graph in graphs:
        np.save(folder / f"{graph.name}.npy", np.array([graph.walk(lane) for lane in range(LANES)], np.uint32))
        out = {"type": "u32", "count": LANES, "expect": f"{graph.name}.npy"}
        arguments = [out, {"buffer": "table.npy"}, {"type": "u32", "value": ARGUMENT}]
        launches.append({"kernel": graph.name, "grid": 1, "block": LANES, "args": arguments})
    (folder / "launch.json").write_text(json.dumps(launches))


class RandomGraphs(unittest.TestCase):
    SETTINGS = [(target, []) for target in GCN_TARGETS] + [
        ("gfx942", ["-O0"]),
        ("gfx1100", ["-mattr=+wavefrontsize64", "-pipeliner-force-stages=2"]),
        ("gfx942", ["-pipeliner-force-stages=3", "-pipeliner-experimental-cg"]),
    ]

    def check(self, graphs, passes="mem2reg,instsimplify"):
        ir = execute(
            "opt-22", "-mtriple=amdgcn-amd-amdhsa", f"-passes={passes}", stdin="".join(map(Graph.text, graphs))
        )
        with tempfile.TemporaryDirectory() as scratch:
            write_launches(graphs, folder := Path(scratch))
            for target, flags in self.SETTINGS:
                with self.subTest(target=target, flags=flags):
                    code = compile_ir(ir, target, flags=["-verify-machineinstrs", *flags])
                    execute(SWELL, "run", "-", folder / "launch.json", *tolerance_for(code), stdin=code)

    def test_random(self):
        for first in range(0, GRAPHS, GRAPHS_IN_MODULE):
            graphs = [random_graph(seed) for seed in range(first, first + GRAPHS_IN_MODULE)]
            self.check(graphs, "mem2reg,instsimplify" + ",simplifycfg" * (first // GRAPHS_IN_MODULE % 2))

    def test_loops_with_many_exits(self):
        self.check([loop_with_exits(seed, 20) for seed in range(8)])

    def test_every_shape(self):
        graphs = every_graph_without_loops(int(os.environ.get("SWELL_GRAPH_BLOCKS", "5")))
        while some := list(itertools.islice(graphs, GRAPHS_IN_MODULE)):
            self.check(some)


if __name__ == "__main__":
    unittest.main()
