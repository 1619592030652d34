; After inlining, the kernel knows its workgroup's size, so it needs no hidden arguments and only one of the IDs. Its
; noalias arguments are found to be read or written, so the load may be scalar although a store comes first.
; RUN: swell compile -mcpu=gfx942 --optimize -filetype=asm %s -o - | FileCheck %s --implicit-check-not=hidden_ --implicit-check-not=flat_store
; CHECK: global_store_dword {{.*}}
; CHECK-NOT: global_load
; CHECK-NOT: .amdhsa_system_sgpr_workgroup_id_y 1
; CHECK: .actual_access: write_only
; CHECK: .actual_access: read_only
; CHECK: .kernarg_segment_size: 16
target triple = "amdgcn-amd-amdhsa"

define internal i32 @first_item(i1 %alongY) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %hidden, i64 12
  %half = load i16, ptr addrspace(4) %place
  %size = zext i16 %half to i32
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %group = select i1 %alongY, i32 %y, i32 %x
  %first = mul i32 %group, %size
  ret i32 %first
}

define internal void @copy(ptr %to, ptr %from, i32 %at) {
  store i32 0, ptr %to
  %value = load i32, ptr %from
  %place = getelementptr inbounds i32, ptr %to, i32 %at
  store i32 %value, ptr %place
  ret void
}

define amdgpu_kernel void @k(ptr noalias %out, ptr noalias %in) !reqd_work_group_size !0 {
  %at = call i32 @first_item(i1 false)
  call void @copy(ptr %out, ptr %in, i32 %at)
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
