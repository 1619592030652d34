"""The witnesses hold on kernels and shaders that use each lowering, and each one objects to a damaged subject."""

import re
import unittest

from harness import GCN_TARGETS, SWELL, Failure, execute
from run import test_chain_calls, test_gws, test_kills, test_waterfalls
from run.lane_patterns import WAVE64
from witness import flow_kernels, witnesses
from witness.witnesses import LAST_PASS, Subject

CHECKS = (witnesses.check_allocation, witnesses.check_final_mir, witnesses.check_disassembly, witnesses.check_threads)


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


class FinalCode(unittest.TestCase):
    def test_own_modules(self):
        for target in GCN_TARGETS:
            for at, (ir, flags) in enumerate(own_modules(target)):
                subject = Subject(ir, target, flags)
                for check in CHECKS:
                    with self.subTest(check.__name__, target=target, module=at):
                        check(subject)

    def test_reading_back(self):
        for target in GCN_TARGETS:
            subject = Subject(flow_kernels.module(target), target)
            for stage in ("finalize-isel", "si-optimize-exec-masking", LAST_PASS):
                with self.subTest(target=target, stage=stage):
                    mir = subject.compile(f"-stop-after={stage}")
                    again = execute(SWELL, "opt", "-", f"-mcpu={target}", "-run-pass=none", "-o", "-", stdin=mir)
                    self.assertEqual(without_value_numbers(again), without_value_numbers(mir))


class DamagedSubjects(unittest.TestCase):
    def check_objects(self, check, part, damage, complaint, target="gfx942"):
        subject = Subject(flow_kernels.module(target), target)
        damaged = damage(getattr(subject, part))
        self.assertNotEqual(damaged, getattr(subject, part))
        setattr(subject, part, damaged)
        with self.assertRaisesRegex(Failure, complaint):
            check(subject)

    def test_missing_padding(self):
        for target, padding in (("gfx942", "S_NOP"), ("gfx1200", "S_WAITCNT_DEPCTR")):
            with self.subTest(target):
                unpad = lambda mir, padding=padding: re.sub(rf".*{padding}.*\n", "", mir)  # noqa: E731
                self.check_objects(witnesses.check_final_mir, "final_mir", unpad, padding, target)

    def test_illegal_operand(self):
        def to_vgprs(mir):
            return re.sub(r"(S_LOAD_DWORD\w+ )\$\w+", r"\1$vgpr0_vgpr1", mir)

        self.check_objects(witnesses.check_final_mir, "final_mir", to_vgprs, "Bad machine code")

    def test_other_instruction(self):
        def end_to_nop(code):
            return code.replace(bytes.fromhex("000081bf"), bytes.fromhex("000080bf"))

        self.check_objects(witnesses.check_assembly, "code", end_to_nop, "s_nop")
        self.check_objects(witnesses.check_threads, "code", end_to_nop, "threads")

    def test_other_metadata(self):
        def other_wave_size(code):
            return code.replace(b".wavefront_size\x40", b".wavefront_size\x20")

        self.check_objects(witnesses.check_object, "code", other_wave_size, "wavefront_size")
        self.check_objects(witnesses.check_comgr, "code", lambda code: code.replace(b".symbol", b".cymbal"), "comgr")


if __name__ == "__main__":
    unittest.main()
