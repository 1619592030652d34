; The maximum of a value that differs between lanes takes a loop over them. A uniform value needs none.
; RUN: swell compile -mcpu=gfx942 -stop-after=wave-reductions -filetype=gir %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: function @divergent
; CHECK: loop-end
; CHECK: intrinsic.readlane
define i32 @divergent(i32 %x) {
  %most = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  ret i32 %most
}
; CHECK-LABEL: function @uniform
; CHECK-NOT: loop-end
define i32 @uniform(i32 inreg %x) {
  %most = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  ret i32 %most
}
