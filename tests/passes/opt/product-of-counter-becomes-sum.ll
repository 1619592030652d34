; A 64-bit product of the counter costs far more than adding its step. A shift does not, and stays.
; RUN: swell compile -mcpu=gfx1100 -stop-after=loop-reduce %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: name: product
; CHECK: loop-end
; CHECK-COUNT-2: PHI
; CHECK-NOT: mul
; CHECK: store.i32
define void @product(ptr addrspace(1) %out, i64 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = mul i64 %i, %stride
  %place = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  store i32 1, ptr addrspace(1) %place
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}
; CHECK-LABEL: name: shift
; CHECK: PHI
; CHECK-NOT: PHI
; CHECK: store.i32
define void @shift(ptr addrspace(3) %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr addrspace(3) %out, i32 %i
  store i32 1, ptr addrspace(3) %place
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}
