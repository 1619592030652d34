; llc keeps the low byte, which is another message.
; RUN: not swell compile -mcpu=gfx1100 %s -o %t 2>&1 | FileCheck %s
; CHECK: in function 'f': llvm.amdgcn.s.sendmsg.rtn takes a message from 0 to 255, not 384
target triple = "amdgcn-amd-amdhsa"

define i32 @f() {
  %answer = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 384)
  ret i32 %answer
}
