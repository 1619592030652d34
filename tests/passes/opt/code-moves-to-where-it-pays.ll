; The product leaves the loop that does not change it, and the difference goes into the only arm that needs it.
; RUN: swell compile -mcpu=gfx942 -stop-after=sink %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: mul.i32
; CHECK: loop-end
; CHECK: branch
; CHECK: branch
; CHECK: sub.i32
; CHECK-NEXT: store.i32
define void @k(ptr addrspace(1) %out, i32 %a, i32 %b, i1 %test) {
entry:
  %difference = sub i32 %a, %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %product = mul i32 %a, %b
  %next = xor i32 %i, %product
  %again = icmp ult i32 %next, %a
  br i1 %again, label %loop, label %after
after:
  br i1 %test, label %then, label %end
then:
  store volatile i32 %difference, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
