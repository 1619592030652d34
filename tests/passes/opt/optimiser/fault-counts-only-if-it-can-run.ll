; A call of an undefined function is an error only if it is still there after the optimiser.
; RUN: sed s/FLAG/false/ %s | swell compile -mcpu=gfx942 --optimize - -o %t
; RUN: sed s/FLAG/true/ %s | not swell compile -mcpu=gfx942 --optimize - -o %t 2>&1 | FileCheck %s
; CHECK: error: in kernel 'k': function 'missing' is not defined
target triple = "amdgcn-amd-amdhsa"

declare i32 @missing()

define internal i32 @maybe(i1 %wanted) {
  br i1 %wanted, label %yes, label %no
yes:
  %x = call i32 @missing()
  ret i32 %x
no:
  ret i32 0
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @maybe(i1 FLAG)
  store i32 %x, ptr addrspace(1) %out
  ret void
}
