; Setting up the stack would overwrite the thirty-third argument.
; RUN: not swell compile -c -mcpu=gfx1100 %s -o %t 2>&1 | FileCheck %s
; CHECK: in shader 'f': an argument arrives in s32
target triple = "amdgcn--amdpal"

declare amdgpu_gfx void @use(i32)

define amdgpu_cs_chain void @f(<36 x i32> inreg %a) {
  %x = extractelement <36 x i32> %a, i32 32
  call amdgpu_gfx void @use(i32 %x)
  ret void
}
