; noinline and recursion keep a call, optnone keeps its function's variables in memory, and what nothing calls is dropped.
; RUN: swell compile -mcpu=gfx942 --optimize -filetype=gir %s -o - | FileCheck %s --implicit-check-not=@twice --implicit-check-not=@unused
target triple = "amdgcn-amd-amdhsa"

define i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

define i32 @unused(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: function @apart
; CHECK-NOT: frame
define i32 @apart(i32 %x) noinline {
  %copy = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %copy
  %y = load i32, ptr addrspace(5) %copy
  %z = call i32 @twice(i32 %y)
  ret i32 %z
}

; CHECK-LABEL: function @as_written
; CHECK: store.i32 frame0
define i32 @as_written(i32 %x) noinline optnone {
  %copy = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %copy
  %y = load i32, ptr addrspace(5) %copy
  ret i32 %y
}

; CHECK-LABEL: function @recursive
; CHECK: call @recursive
define i32 @recursive(i32 %x) alwaysinline {
  %y = call i32 @recursive(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: function @k
; CHECK: call @apart:2, 6
; CHECK: call @as_written
; CHECK: call @recursive
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %a = call i32 @twice(i32 3)
  %b = call i32 @apart(i32 %a)
  %c = call i32 @as_written(i32 %b)
  %d = call i32 @recursive(i32 %c)
  store i32 %d, ptr addrspace(1) %out
  ret void
}
