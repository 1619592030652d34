; A callee has 31 registers for arguments, so it loads the last dword of these from its caller's stack.
; RUN: swell compile -mcpu=gfx942 -stop-after=lower-calls -filetype=gir %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: function @many
; CHECK: frame {{.*}}incoming
; CHECK: load.i32 frame0
define i32 @many(<32 x i32> %all) {
  %last = extractelement <32 x i32> %all, i32 31
  ret i32 %last
}
; CHECK-LABEL: function @few
; CHECK-NOT: load
define i32 @few(i32 %x) {
  ret i32 %x
}
