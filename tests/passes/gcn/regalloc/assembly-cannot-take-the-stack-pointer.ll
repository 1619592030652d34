; The caller needs its stack pointer back.
; RUN: not swell compile -mcpu=gfx942 %s -o %t 2>&1 | FileCheck %s
; CHECK: in function 'f': inline assembly writes s32
target triple = "amdgcn-amd-amdhsa"

define void @f(i32 inreg %x) {
  call void asm sideeffect "s_nop 0", "{s32}"(i32 %x)
  ret void
}
