; RUN: swell compile %s -mcpu=gfx942 -verify-machineinstrs -filetype=asm -o - | FileCheck %s
; RUN: swell compile %s -mcpu=gfx942 -verify-machineinstrs --optimize -filetype=asm -o - | FileCheck %s
; No value reaches the default, which is the only reader of %sum. That must not leave a read without a definition.
; CHECK-DAG: 0x457
; CHECK-DAG: 0x8ae
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a) {
  %sum = add i32 %a, 7
  %odd = trunc i32 %a to i1
  switch i1 %odd, label %never [ i1 false, label %first
                                 i1 true, label %second ]
never:
  store i32 %sum, ptr addrspace(1) %out
  ret void
first:
  store i32 1111, ptr addrspace(1) %out
  ret void
second:
  store volatile i32 2222, ptr addrspace(1) %out
  ret void
}
