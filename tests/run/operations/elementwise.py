"""Runs many small pieces of LLVM IR over the same inputs, in one kernel."""

import numpy as np

from harness import compile_ir, run

LANES = 64


def kernel_text(inputs, pieces, slot_bytes, uniform, attributes=""):
    """Work-item i loads element i of each input as %a, %b, ...; a piece leaves its result, of its type, in %r.

    Names in a piece other than the inputs are made its own. With `uniform`, a wave handles one element.
    """
    index = "workgroup" if uniform else "workitem"
    lines = [f"%i = call i32 @llvm.amdgcn.{index}.id.x()"]
    names = "abc"[: len(inputs)]
    for name, kind in zip(names, inputs, strict=False):
        lines.append(f"%{name}.at = getelementptr [{slot_bytes} x i8], ptr addrspace(1) %{name}.in, i32 %i")
        lines.append(f"%{name} = load {kind}, ptr addrspace(1) %{name}.at, align 4")
    lines.append(f"%out.at = getelementptr [{len(pieces) * slot_bytes} x i8], ptr addrspace(1) %out, i32 %i")
    for number, (kind, text) in enumerate(pieces):
        lines.append(text.replace("%r", f"%p{number}.r").replace("%t", f"%p{number}.t"))
        lines.append(f"%at{number} = getelementptr i8, ptr addrspace(1) %out.at, i32 {number * slot_bytes}")
        lines.append(f"store {kind} %p{number}.r, ptr addrspace(1) %at{number}, align 4")
    parameters = "".join(f", ptr addrspace(1) noalias readonly %{name}.in" for name in names)
    body = "\n".join(lines)
    return f"define amdgpu_kernel void @k(ptr addrspace(1) %out{parameters}) {attributes} {{\n{body}\nret void\n}}\n"


def evaluate(target, inputs, pieces, columns, slot_bytes, uniform=False, flags=(), attributes="", metadata=""):
    """`columns` has the bits of each input's elements as integers. Returns the bits of each piece's results."""
    text = kernel_text(inputs, pieces, slot_bytes, uniform, attributes) + metadata
    if target == "cypress":
        text = text.replace("amdgcn.workitem.id", "r600.read.tidig").replace("amdgcn.workgroup.id", "r600.read.tgid")
    count = len(columns[0])
    buffers = [
        np.frombuffer(b"".join(x.to_bytes(slot_bytes, "little") for x in column), np.uint8).copy() for column in columns
    ]
    out = np.zeros((count, len(pieces), slot_bytes), np.uint8)
    run(
        compile_ir(text, target, flags=flags),
        "k",
        [out, *buffers],
        grid=count if uniform else 1,
        block=1 if uniform else count,
    )
    return [[int.from_bytes(slot.tobytes(), "little") for slot in out[:, number]] for number in range(len(pieces))]


def signed(value, bits):
    return value - (value >> (bits - 1) << bits)


def interesting_integers(rng, bits, count):
    edges = [0, 1, 2, -1, -2, 1 << (bits - 1), (1 << (bits - 1)) - 1, 1 << (bits // 2), (1 << (bits // 2)) - 1]

    def pick():
        return rng.choice(
            [
                rng.choice(edges),
                rng.getrandbits(bits),
                rng.getrandbits(rng.randint(1, bits)),
                -rng.getrandbits(rng.randint(1, bits)),
            ]
        )

    return [pick() % (1 << bits) for _ in range(count)]
