; The count is uniform inside the loop, but lanes leave with different ones, so each keeps a copy.
; RUN: swell compile -O0 -mcpu=gfx942 -stop-after=keep-leaked-values %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: name: lanes_leave_apart
; CHECK: [[NEXT:%[0-9]+]]:sreg_32 = add.i32
; CHECK: [[KEPT:%[0-9]+]]:vgpr_32 = COPY [[NEXT]]
; CHECK: store.i32 {{.*}}, [[KEPT]]
define amdgpu_kernel void @lanes_leave_apart(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %id
  br i1 %again, label %loop, label %end
end:
  store i32 %next, ptr addrspace(1) %out
  ret void
}
; CHECK-LABEL: name: lanes_leave_together
; CHECK: [[NEXT:%[0-9]+]]:sreg_32 = add.i32
; CHECK: store.i32 {{.*}}, [[NEXT]]
define amdgpu_kernel void @lanes_leave_together(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  store i32 %next, ptr addrspace(1) %out
  ret void
}
