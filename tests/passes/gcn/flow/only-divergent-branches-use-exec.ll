; The same diamond twice: on a lane's ID it is structured and its Phi is a vector; on an argument it stays a jump.
; RUN: swell compile -mcpu=gfx942 -verify-machineinstrs -stop-after=linearize %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: name: divergent
; CHECK: [[REST:%[0-9]+]]:{{.*}} = SI_IF
; CHECK: [[DONE:%[0-9]+]]:{{.*}} = SI_ELSE [[REST]]
; CHECK: vgpr_32 = PHI
; CHECK: SI_END_CF [[DONE]]
define amdgpu_kernel void @divergent(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp ult i32 %id, 7
  br i1 %test, label %then, label %else
then:
  store volatile i8 1, ptr addrspace(1) %out
  br label %end
else:
  store volatile i16 2, ptr addrspace(1) %out
  br label %end
end:
  %which = phi i32 [ 10, %then ], [ 20, %else ]
  store volatile i32 %which, ptr addrspace(1) %out
  ret void
}
; CHECK-LABEL: name: uniform
; CHECK-NOT: SI_IF
; CHECK: S_CBRANCH_SCC
; CHECK: sreg_32 = PHI
; CHECK-NOT: SI_END_CF
define amdgpu_kernel void @uniform(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %test = icmp ult i32 %n, 7
  br i1 %test, label %then, label %else
then:
  store volatile i8 1, ptr addrspace(1) %out
  br label %end
else:
  store volatile i16 2, ptr addrspace(1) %out
  br label %end
end:
  %which = phi i32 [ 10, %then ], [ 20, %else ]
  store volatile i32 %which, ptr addrspace(1) %out
  ret void
}
