; Independent work fills x, y, z, w and t; only t multiplies integers.
; RUN: swell compile -mcpu=cypress -filetype=asm %s -o - | FileCheck %s

target triple = "r600--"

; CHECK:      ADD   T{{[0-9]+}}.X
; CHECK-NEXT: ADD   T{{[0-9]+}}.Y
; CHECK-NEXT: ADD   T{{[0-9]+}}.Z
; CHECK-NEXT: ADD   T{{[0-9]+}}.W
; CHECK-NEXT: MULLO_INT *
define amdgpu_kernel void @full(ptr addrspace(1) %data, ptr addrspace(1) %other) {
  %v = load <4 x float>, ptr addrspace(1) %data
  %n = load i32, ptr addrspace(1) %other
  %w = fadd <4 x float> %v, splat (float 3.0)
  %square = mul i32 %n, %n
  store <4 x float> %w, ptr addrspace(1) %data
  store i32 %square, ptr addrspace(1) %other
  ret void
}
