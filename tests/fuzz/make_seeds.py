"""Fills FOLDER/{assembly,elf,ir,launch,mir} with inputs for the fuzz targets to start from."""

import io
import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(TESTS := Path(__file__).resolve().parents[1]))
import numpy as np  # noqa: E402

from fuzz.sample_ir import ir_seeds  # noqa: E402
from harness import GCN_TARGETS, compile_ir, llc_assembly  # noqa: E402
from witness.test_final_code import own_modules  # noqa: E402

LARGEST_SEED = 30_000
BUFFER = {"buffer": "a", "save": "b", "expect": "a", "ulp": 1, "atol": 1e-3, "rtol": 0.5}
VALUES = [{"type": "f16", "value": [1, -2.5e3]}, {"type": "u64", "value": "0xff"}, {"value": "a"}]
LAUNCHES = [
    {"kernel": "k", "grid": [1, 2, 3], "block": 64, "offset": [1], "lds": 4, "args": [*VALUES, BUFFER, None]},
    [
        {
            "kernel": "k\u00e9",
            "grid": 1,
            "block": 1,
            "args": [{"type": "i8", "count": 3}, {"local": 8}, {"function": "f"}],
        }
    ],
    {"shader": "s", "grid": 1, "block": 32, "pixel": True, "exec": 5, "vgprs": VALUES, "exports": {"mrt0": BUFFER}}
    | {"faults": {"gws_violations": 1}, "survivors": {"type": "u8", "count": 32}},
]
ARRAYS = [np.arange(6, dtype="f4"), np.ones((2, 3), ">i2", order="F"), np.zeros(2, [("a", "u1"), ("b", "f8", 2)])]


def seeds():
    for target in GCN_TARGETS:
        for ir, flags in own_modules(target):
            yield "elf", compile_ir(ir, target, "swell", flags)
            yield "assembly", compile_ir(ir, target, "swell", [*flags, "-filetype=asm"])
            yield "assembly", llc_assembly(ir, target, flags).encode()
            for stage in ("amdgpu-isel", "regalloc", "branch-relaxation"):
                yield "mir", compile_ir(ir, target, "swell", [*flags, f"-stop-after={stage}"])
    yield from (("mir", path.read_bytes()) for path in sorted(TESTS.glob("passes/**/*.mir")))
    yield from (("ir", text) for text in ir_seeds(200))
    for launch in LAUNCHES:
        for array in ARRAYS:
            np.save(saved := io.BytesIO(), array)
            yield "launch", json.dumps(launch).encode() + b"\0" + saved.getvalue()


if __name__ == "__main__":
    for number, (reader, content) in enumerate(seeds()):
        (folder := Path(sys.argv[1]) / reader).mkdir(parents=True, exist_ok=True)
        if len(content) <= LARGEST_SEED:
            (folder / f"seed-{number}").write_bytes(content)
