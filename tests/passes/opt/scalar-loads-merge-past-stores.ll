; No store of this kernel can change what the loads read, so they merge even past a volatile one.
; RUN: swell compile -mcpu=gfx1100 -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global i32 poison
; CHECK-COUNT-2: s_load_b64
; CHECK-NOT: s_load
define amdgpu_kernel void @k(ptr addrspace(1) %in) {
  %a = load i32, ptr addrspace(1) %in
  store volatile i32 %a, ptr addrspace(3) @tile
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load i32, ptr addrspace(1) %second
  store volatile i32 %b, ptr addrspace(3) @tile
  ret void
}
