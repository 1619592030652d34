; RUN: swell compile %s -mcpu=gfx803 -filetype=asm -o - | FileCheck %s
; On gfx803 an access to LDS must be aligned to its size, also through a generic pointer.
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: loosely_aligned:
; CHECK-COUNT-3: flat_store_dword v
define amdgpu_kernel void @loosely_aligned(ptr addrspace(1) %table, <3 x i32> %data) {
  %place = load ptr, ptr addrspace(1) %table
  store <3 x i32> %data, ptr %place, align 4
  ret void
}

; CHECK-LABEL: fully_aligned:
; CHECK: flat_store_dwordx3
define amdgpu_kernel void @fully_aligned(ptr addrspace(1) %table, <3 x i32> %data) {
  %place = load ptr, ptr addrspace(1) %table
  store <3 x i32> %data, ptr %place, align 16
  ret void
}
