; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s
target triple = "amdgcn-amd-amdpal"

; Channels that are not enabled take no register.
; CHECK-LABEL: {{^}}two_channels:
; CHECK:       exp mrt0{{,?}} v0, off, v1, off done
define amdgpu_ps void @two_channels(float %x, float %y) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 5, float %x, float 1.0, float %y, float 2.0, i1 true, i1 true)
  ret void
}

; CHECK-LABEL: {{^}}exec_from_input:
; CHECK:       s_bfe_u32 [[COUNT:s[0-9]+]], s0, 0x70008
; CHECK:       s_bfm_b32 s{{[0-9]+}}, [[COUNT]], 0
; CHECK:       exec_lo
; CHECK:       v_add_f32
define amdgpu_ps float @exec_from_input(i32 inreg %counts, float %x) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 8)
  %sum = fadd float %x, 1.0
  ret float %sum
}

; Integers return in SGPRs and floats in VGPRs.
; CHECK-LABEL: {{^}}mixed_results:
; CHECK:       v_readfirstlane_b32 s{{[0-9]+}}, v0
; CHECK:       v_mov_b32_e32 v0, s{{[0-9]+}}
; CHECK-NOT:   s_endpgm
define amdgpu_cs {i32, float} @mixed_results(float inreg %scale, i32 %count) {
  %first = insertvalue {i32, float} poison, i32 %count, 0
  %both = insertvalue {i32, float} %first, float %scale, 1
  ret {i32, float} %both
}
