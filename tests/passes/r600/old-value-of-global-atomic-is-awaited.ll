; The old value goes to the lane's own dword of another buffer, and is there once the write has been acknowledged.
; RUN: swell compile -mcpu=cypress -filetype=asm %s -o - | FileCheck %s

target triple = "r600--"

; CHECK-LABEL: {{^}}ticket:
; CHECK:      MEM_RAT ATOMIC_ADD {{.*}} ACK
; CHECK-NEXT: WAIT_ACK
; CHECK-NEXT: TEX 0
; CHECK:      VTX_READ_32 {{.*}} #160
; CHECK:      MULADD_UINT24 {{.*}}HW_WAVE_ID
define amdgpu_kernel void @ticket(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}count:
; CHECK-NOT: {{_ACK|#160|HW_WAVE_ID}}
define amdgpu_kernel void @count(ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}
