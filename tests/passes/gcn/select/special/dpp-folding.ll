; RUN: swell compile %s -mcpu=gfx942 -verify-machineinstrs -filetype=asm -o - | FileCheck %s
; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s
; RUN: sed s/273/322/ %s > %t.ll && not swell compile %t.ll -mcpu=gfx1100 -o %t.co 2>&1 | FileCheck %s -check-prefix=REFUSED
; REFUSED: 'identity_as_old': gfx1100 has no DPP control 322
target triple = "amdgcn-amd-amdhsa"

; Where the move writes nothing, min(-1, y) is y, which the folded instruction keeps.
; CHECK-LABEL: {{^}}identity_as_old:
; CHECK-NOT:   v_mov_b32_dpp
; CHECK:       v_min_u32_dpp [[Y:v[0-9]+]], v{{[0-9]+}}, {{v[0-9]+}} row_shr:1
define i32 @identity_as_old(i32 %x, i32 %y) {
  %moved = call i32 @llvm.amdgcn.update.dpp(i32 -1, i32 %x, i32 273, i32 15, i32 15, i1 0)
  %least = call i32 @llvm.umin(i32 %y, i32 %moved)
  ret i32 %least
}

; CHECK-LABEL: {{^}}other_old:
; CHECK:       v_mov_b32_dpp
; CHECK:       v_min_u32_e32
define i32 @other_old(i32 %x, i32 %y) {
  %moved = call i32 @llvm.amdgcn.update.dpp(i32 7, i32 %x, i32 273, i32 15, i32 15, i1 0)
  %least = call i32 @llvm.umin(i32 %y, i32 %moved)
  ret i32 %least
}

; CHECK-LABEL: {{^}}with_modifier:
; CHECK:       v_mul_f32_dpp v0, |v0|, v1 row_mirror
define float @with_modifier(float %x, float %y) {
  %moved = call float @llvm.amdgcn.update.dpp(float poison, float %x, i32 320, i32 15, i32 15, i1 1)
  %size = call float @llvm.fabs(float %moved)
  %product = fmul float %size, %y
  ret float %product
}
