; Neighbouring dwords are loaded at once, but not across a store that may change one of them.
; RUN: swell compile -mcpu=gfx1100 -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: {{^}}merged:
; CHECK: global_load_b64
define i32 @merged(ptr addrspace(1) %in) {
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load i32, ptr addrspace(1) %second
  %a = load i32, ptr addrspace(1) %in
  %sum = sub i32 %a, %b
  ret i32 %sum
}
; CHECK-LABEL: {{^}}store_between:
; CHECK: global_load_b32
; CHECK: global_store_b32
; CHECK: global_load_b32
define i32 @store_between(ptr addrspace(1) %in, ptr addrspace(1) %other) {
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load i32, ptr addrspace(1) %second
  store i32 0, ptr addrspace(1) %other
  %a = load i32, ptr addrspace(1) %in
  %sum = sub i32 %a, %b
  ret i32 %sum
}
