; RUN: swell compile %s -mcpu=gfx942 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,PRELOAD
; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,PADDED
; RUN: swell compile %s -mcpu=gfx1200 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,TTMP
target triple = "amdgcn-amd-amdhsa"

; With Y and Z off, v0 holds X alone.
; CHECK-LABEL: {{^}}only_x:
; CHECK-NOT:   0x3ff
; CHECK:       s_endpgm
define amdgpu_kernel void @only_x(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}x_and_z:
; CHECK-DAG:   v_{{(dual_)?}}and_b32{{.*}} 0x3ff, v0
; CHECK-DAG:   v_bfe_u32 v{{[0-9]+}}, v0, 20, 10
; CHECK:       .amdhsa_system_vgpr_workitem_id 2
define amdgpu_kernel void @x_and_z(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  store volatile i32 %x, ptr addrspace(1) %out
  store volatile i32 %z, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}workgroup_y:
; PRELOAD:     mov_b32{{.*}}, s3{{$}}
; PADDED:      mov_b32{{.*}}, s15
; PADDED:      .amdhsa_user_sgpr_count 14
; TTMP:        s_and_b32 {{.*}}, ttmp7, 0xffff
define amdgpu_kernel void @workgroup_y(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; Fourteen dwords fit beside the pointer to the arguments, so the last one is loaded.
; CHECK-LABEL: {{^}}preloaded:
; PRELOAD:     s_load_dword s{{[0-9]+}}, s[0:1], {{0x38|56}}
; PRELOAD:     global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[2:3]
; PRELOAD:     .amdhsa_user_sgpr_kernarg_preload_length 14
define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out, i64 inreg %a, i64 inreg %b, i64 inreg %c, i64 inreg %d,
                                     i64 inreg %e, i32 inreg %f, i32 inreg %fits, i32 inreg %loaded) {
  %sum = add i32 %fits, %loaded
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
