; Two reads from one base become one instruction, unless a write that may touch the second lies between them.
; RUN: swell compile -mcpu=gfx942 -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: {{^}}paired:
; CHECK: ds_read2_b32 v[{{.*}}], v0 offset1:5
define i32 @paired(ptr addrspace(3) %tile) {
  %later = getelementptr inbounds i32, ptr addrspace(3) %tile, i32 5
  %a = load i32, ptr addrspace(3) %tile
  %b = load i32, ptr addrspace(3) %later
  %sum = add i32 %a, %b
  ret i32 %sum
}
; CHECK-LABEL: {{^}}write_between:
; CHECK: ds_read_b32
; CHECK: ds_write_b32
; CHECK: ds_read_b32
define i32 @write_between(ptr addrspace(3) %tile, ptr addrspace(3) %other) {
  %later = getelementptr inbounds i32, ptr addrspace(3) %tile, i32 5
  %a = load i32, ptr addrspace(3) %tile
  store i32 0, ptr addrspace(3) %other
  %b = load i32, ptr addrspace(3) %later
  %sum = add i32 %a, %b
  ret i32 %sum
}
