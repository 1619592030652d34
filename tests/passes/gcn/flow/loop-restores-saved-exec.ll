; All lanes that enter the loop meet after it, so an iteration only narrows exec, and no mask is collected.
; RUN: swell compile -mcpu=gfx1100 -verify-machineinstrs -stop-after=linearize %s -o - | FileCheck -implicit-check-not=S_OR %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: [[SAVED:%[0-9]+]]:{{.*}} = COPY $exec_lo
; CHECK: $exec_lo = S_AND_B32 $exec_lo,
; CHECK-NEXT: S_CBRANCH_EXECNZ
; CHECK: $exec_lo = S_MOV_B32 [[SAVED]]
define amdgpu_kernel void @count(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %id
  br i1 %again, label %loop, label %end
end:
  store volatile i8 0, ptr addrspace(1) %out
  ret void
}
