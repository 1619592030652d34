; The lanes get different parts of a matrix even from one address, so the result is never scalar.
; RUN: swell compile -mcpu=gfx1200 -verify-machineinstrs -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK:     global_load_tr_b128 [[ROWS:v\[[0-9]+:[0-9]+\]]]
; CHECK-NOT: readfirstlane
; CHECK:     s_wait_loadcnt 0x0
; CHECK:     global_store_b128 {{.*}}, [[ROWS]]
define amdgpu_kernel void @transpose(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %rows = call <8 x half> @llvm.amdgcn.global.load.tr.b128(ptr addrspace(1) %in)
  store <8 x half> %rows, ptr addrspace(1) %out
  ret void
}
