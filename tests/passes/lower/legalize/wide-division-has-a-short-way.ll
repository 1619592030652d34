; A quotient and its remainder share one test of the upper halves. Operands that are known to fit need none.
; RUN: swell compile -mcpu=gfx942 -stop-after=bypass-slow-division %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: name: both
; CHECK: branch
; CHECK-NOT: branch
; CHECK-DAG: udiv.i32
; CHECK-DAG: urem.i32
; CHECK-DAG: sdiv.i64
; CHECK-DAG: srem.i64
define i64 @both(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  %twice = add i64 %quotient, %quotient
  %remainder = srem i64 %x, %y
  %sum = add i64 %twice, %remainder
  ret i64 %sum
}
; CHECK-LABEL: name: fits
; CHECK-NOT: branch
define i64 @fits(i32 %x, i32 %y) {
  %wide.x = zext i32 %x to i64
  %wide.y = zext i32 %y to i64
  %quotient = udiv i64 %wide.x, %wide.y
  ret i64 %quotient
}
