; Every call is inlined, which never ends for a recursive one.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

; CHECK: error: in kernel 'start': 'forever' is recursive
define internal void @forever() {
  call void @forever()
  ret void
}

define amdgpu_kernel void @start() {
  call void @forever()
  ret void
}
