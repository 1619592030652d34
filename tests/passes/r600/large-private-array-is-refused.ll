; Private memory lives in registers.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

; CHECK: error: in kernel 'table': needs 4096 bytes of private memory
define amdgpu_kernel void @table(i32 %i) {
  %array = alloca [1024 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
