; An inner operation with one use is folded, and so are negation and absolute value. One with a second use is not.
; RUN: swell compile -mcpu=gfx1100 -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: {{^}}shift_add:
; CHECK: v_lshl_add_u32 v0, v0, 3, v1
define i32 @shift_add(i32 %x, i32 %y) {
  %shifted = shl i32 %x, 3
  %sum = add i32 %shifted, %y
  ret i32 %sum
}
; CHECK-LABEL: {{^}}shift_used_twice:
; CHECK-NOT: v_lshl_add
; CHECK: s_setpc
define i32 @shift_used_twice(i32 %x, i32 %y) {
  %shifted = shl i32 %x, 3
  %sum = add i32 %shifted, %y
  %both = mul i32 %sum, %shifted
  ret i32 %both
}
; CHECK-LABEL: {{^}}modifiers:
; CHECK: v_mul_f32_e64 v0, -|v0|, v1
define float @modifiers(float %x, float %y) {
  %size = call float @llvm.fabs.f32(float %x)
  %negated = fneg float %size
  %product = fmul float %negated, %y
  ret float %product
}
; CHECK-LABEL: {{^}}bounds:
; CHECK: v_med3_i32 v0, v0, -3, 9
define i32 @bounds(i32 %x) {
  %above = call i32 @llvm.smax.i32(i32 %x, i32 -3)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 9)
  ret i32 %within
}
