; What all lanes share is computed once, and the lane's part goes into the access as an offset from a scalar base.
; RUN: swell compile -mcpu=gfx942 -filetype=asm %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: s_mul_i32
; CHECK: s_xor_b32
; CHECK: global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}] offset:64
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %product = mul i32 %a, %b
  %mixed = xor i32 %product, %a
  %bytes = shl i32 %id, 2
  %wide = zext i32 %bytes to i64
  %row = getelementptr i8, ptr addrspace(1) %out, i64 %wide
  %at = getelementptr i8, ptr addrspace(1) %row, i64 64
  store i32 %mixed, ptr addrspace(1) %at
  ret void
}
