"""llc's verifier accepts Swell's final MIR, and Swell reads back what it prints at each stage.

Arguments name more modules to try: files such as gfx942.ll, named for their target, or folders that hold them.
"""

import re
import sys
import unittest
from pathlib import Path

from harness import GCN_TARGETS, SWELL, execute
from run import test_chain_calls, test_gws, test_kills, test_waterfalls
from run.lane_patterns import WAVE64
from witness import flow_kernels

MODULES = []
LAST_PASS = "branch-relaxation"


def stop_after(name, ir, target, flags=()):
    command = [SWELL, "compile", "-", f"-mcpu={target}", *flags, "-verify-machineinstrs", "-j1"]
    return execute(*command, f"-stop-after={name}", "-o", "-", stdin=ir)


def verify(ir, target, flags=()):
    mir = stop_after(LAST_PASS, ir, target, flags)
    features = [flag for flag in flags if flag.startswith("-mattr")]
    execute("llc-22", "-x", "mir", f"-mcpu={target}", *features, "-run-pass=machineverifier", "-o", "-", stdin=mir)
    return mir


def own_modules(target):
    hsa = 'target triple = "amdgcn-amd-amdhsa"\n'
    yield flow_kernels.module(target), ()
    yield hsa + test_waterfalls.INDEXING, ("-amdgpu-use-divergent-register-indexing",)
    yield hsa + test_waterfalls.BUFFERS + test_waterfalls.CALLS, ()
    if target in test_gws.TARGETS:
        yield hsa + test_gws.IR, ()
    if target in test_kills.TARGETS:
        yield test_kills.shaders("amdgpu_ps", "llvm.amdgcn.kill", test_kills.EXPORT), ()
        yield test_kills.RETURNING, ()
    if target in ("gfx1100", "gfx1200"):
        yield test_chain_calls.plain(64), WAVE64
    if target == "gfx1200":
        yield test_chain_calls.DYNAMIC, ()


def without_value_numbers(mir):
    """The reader numbers values in the order in which they first come."""
    functions = []
    for text in mir.decode().split("\n---\n"):
        numbers = {name: at for at, name in enumerate(dict.fromkeys(re.findall(r"%\d+", text)))}
        functions.append(re.sub(r"%\d+", lambda name, numbers=numbers: f"%{numbers[name[0]]}", text))
    return "".join(functions).splitlines()


class MachineVerifier(unittest.TestCase):
    def test_own_modules(self):
        for target in GCN_TARGETS:
            for at, (ir, flags) in enumerate(own_modules(target)):
                with self.subTest(target=target, module=at):
                    self.assertIn(b"bb.0:", verify(ir, target, flags))

    def test_reading_back(self):
        for target in GCN_TARGETS:
            ir = flow_kernels.module(target)
            for stage in ("finalize-isel", "si-optimize-exec-masking", LAST_PASS):
                with self.subTest(target=target, stage=stage):
                    mir = stop_after(stage, ir, target)
                    again = execute(SWELL, "opt", "-", f"-mcpu={target}", "-run-pass=none", "-o", "-", stdin=mir)
                    self.assertEqual(without_value_numbers(again), without_value_numbers(mir))

    def test_named_modules(self):
        for module in MODULES:
            with self.subTest(module=str(module)):
                verify(module.read_bytes(), module.stem)


if __name__ == "__main__":
    for root in map(Path, sys.argv[1:]):
        found = [root, *sorted(root.rglob("gfx*"))]
        MODULES += [path for path in found if path.stem in GCN_TARGETS and path.suffix in (".ll", ".bc")]
    unittest.main(argv=sys.argv[:1])
