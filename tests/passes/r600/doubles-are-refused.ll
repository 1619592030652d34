; Swell has no double-precision arithmetic for R600.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

; CHECK: doubles-are-refused.ll: error: in kernel 'square': uses double precision, which is not supported on R600
define amdgpu_kernel void @square(ptr addrspace(1) %out, double %x) {
  %y = fmul double %x, %x
  store double %y, ptr addrspace(1) %out
  ret void
}
