; The old value goes to a buffer that the kernel cannot read.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

; CHECK: error: in kernel 'ticket': needs the old value of an atomic on global memory
define amdgpu_kernel void @ticket(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
