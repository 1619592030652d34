; A loop's values keep their registers, and one clause both computes and breaks.
; RUN: swell compile -mcpu=cypress -filetype=asm %s -o - | FileCheck %s

target triple = "r600--"

; CHECK:      LOOP_START_DX10
; CHECK-NEXT: ALU_BREAK {{[0-9]+}}, @[[BODY:[0-9]+]],
; CHECK-NEXT: END_LOOP
; CHECK:      ALU clause starting at [[BODY]]:
; CHECK-NOT:  MOV
; CHECK:      MULADD_IEEE{{[ *]+}}[[SUM:T[0-9]+\.[XYZW]]], [[SUM]], KC0[2].W, 1.0,
; CHECK-NOT:  MOV
; CHECK:      PRED_SET{{.*}}ExecMask,PredicateBit (MASKED), {{.*}}{{PV|PS}}
; CHECK:      STACK_SIZE = 2
define amdgpu_kernel void @horner(ptr addrspace(1) %out, i32 %n, float %x) {
entry:
  br label %body

body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %more, %body ]
  %more = call float @llvm.fmuladd.f32(float %sum, float %x, float 1.0)
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %body, label %end

end:
  store float %more, ptr addrspace(1) %out
  ret void
}
