"""Makes the inputs that fuzz_ir starts from. Given that program, it runs a short and seeded stretch of fuzzing."""

import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.dont_write_bytecode = True
sys.path[:0] = [str(TESTS), str(TESTS.parent / "bench")]
from corners import handover, statements  # noqa: E402
from harness import GCN_TARGETS  # noqa: E402
from irtext import module  # noqa: E402

# What the random kernels lack: floats, aggregates, switches, atomics and the intrinsics on memory.
MIXED = """
@table = addrspace(4) constant [2 x { i16, float }] [{ i16, float } { i16 1, float 2.0 }, { i16, float } poison]
define { float, <2 x i16> } @pair(float %x, <2 x i16> inreg %y) {
  %a = insertvalue { float, <2 x i16> } poison, float %x, 0
  %b = insertvalue { float, <2 x i16> } %a, <2 x i16> %y, 1
  ret { float, <2 x i16> } %b
}
define amdgpu_kernel void @mixed(ptr addrspace(1) %out, <2 x i16> %y, <4 x half> %h, i64 %n) #0 {
  %own = alloca [8 x float], addrspace(5)
  %id = call i32 @id.x()
  call void @llvm.memcpy(ptr addrspace(5) %own, ptr addrspace(4) @table, i64 16, i1 false)
  %x = load float, ptr addrspace(5) %own, align 4
  switch i32 %id, label %done [ i32 1, label %floats i32 7, label %atomics ]
floats:
  %root = call float @llvm.sqrt(float %x)
  %share = fdiv float %x, %root
  %whole = fptosi float %share to i64
  %back = uitofp i64 %whole to double
  %most = call <4 x half> @llvm.maxnum(<4 x half> %h, <4 x half> %h)
  %sum = call half @llvm.vector.reduce.fadd(half 0.0, <4 x half> %most)
  store volatile double %back, ptr addrspace(1) %out, align 8
  store volatile half %sum, ptr addrspace(1) %out, align 2
  br label %done
atomics:
  %old = atomicrmw add ptr addrspace(1) %out, i32 %id monotonic
  %swap = cmpxchg ptr addrspace(1) %out, i32 %old, i32 %id seq_cst acquire
  %total = atomicrmw fadd ptr addrspace(1) %out, float %x acq_rel
  call void @llvm.memset(ptr addrspace(1) %out, i8 1, i64 %n, i1 false)
  br label %done
done:
  %chosen = phi float [ %x, %0 ], [ %share, %floats ], [ %total, %atomics ]
  %both = call { float, <2 x i16> } @pair(float %chosen, <2 x i16> inreg %y)
  store { float, <2 x i16> } %both, ptr addrspace(1) %out, align 4
  ret void
}
"""


def ir_seeds(kernels):
    for target in GCN_TARGETS:
        yield module(target, MIXED).encode()
    for seed in range(kernels):
        target = (*GCN_TARGETS, "cypress")[seed % 5]
        text = statements.draw(seed, statements.NOT_ON_R600 if target == "cypress" else frozenset()).finish()[0]
        yield module(target, text + handover.BARRIER_FUNCTION * ("@barrier()" in text)).encode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, content in enumerate(ir_seeds(10)):
            Path(corpus, f"seed-{number}").write_bytes(content)
        flags = ["-seed=1", "-runs=150", "-max_len=40000", "-len_control=0", "-reload=0", "-verbosity=0"]
        sys.exit(subprocess.run([sys.argv[1], corpus, *flags, f"-artifact_prefix={sys.argv[1]}-"]).returncode)
