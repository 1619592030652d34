; The Return comes last, behind a loop that its dominator does not dominate. An exit that is never taken keeps the
; masks and the result defined on every path of the wave.
; RUN: swell compile -mcpu=gfx1100 -verify-machineinstrs -filetype=asm %s -o - | FileCheck %s
; RUN: swell compile -O0 -mcpu=gfx942 -verify-machineinstrs -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-DAG: s_sleep 1
; CHECK-DAG: s_sleep 2
; CHECK-DAG: s_setpc_b64
define i32 @spin(i1 %first, i1 %second, i32 inreg %x) {
entry:
  br i1 %first, label %inner, label %outer.spin
inner:
  %y = mul i32 %x, %x
  br i1 %second, label %inner.spin, label %end
inner.spin:
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %inner.spin
outer.spin:
  call void @llvm.amdgcn.s.sleep(i32 2)
  br label %outer.spin
end:
  ret i32 %y
}
