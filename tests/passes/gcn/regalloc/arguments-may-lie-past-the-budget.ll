; The caller chose v135, so the checker does not hold it against the allocator's 128 registers.
; RUN: swell compile -mcpu=gfx942 -verify-machineinstrs -filetype=asm %s -o - | FileCheck %s
; CHECK: v135
target triple = "amdgcn-amd-amdhsa"

define amdgpu_cs_chain_preserve void @f(<128 x i32> %b) {
  %d = shufflevector <128 x i32> %b, <128 x i32> zeroinitializer, <2 x i32> <i32 0, i32 127>
  store <2 x i32> %d, ptr addrspace(1) null
  ret void
}
