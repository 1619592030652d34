; Two blocks that jump to each other are both entered from outside. One new header picks between them, and neither is copied.
; RUN: swell compile -O0 -mcpu=gfx942 -verify-machineinstrs -stop-after=order-blocks %s -o - | FileCheck -implicit-check-not=store -implicit-check-not=loop-end %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: loop-end
; CHECK: [[SELECTOR:%[0-9]+]]:{{.*}} = PHI
; CHECK: icmp.ult.i32 [[SELECTOR]], 1
; CHECK-DAG: store.i8
; CHECK-DAG: store.i16
define amdgpu_kernel void @tangle(ptr addrspace(1) %out, i32 %x, i32 %y, i32 %z) {
entry:
  %first = icmp eq i32 %x, 0
  %second = icmp eq i32 %y, 0
  %third = icmp eq i32 %z, 0
  br i1 %first, label %a, label %b
a:
  store volatile i8 1, ptr addrspace(1) %out
  br i1 %second, label %b, label %end
b:
  store volatile i16 2, ptr addrspace(1) %out
  br i1 %third, label %a, label %end
end:
  ret void
}
