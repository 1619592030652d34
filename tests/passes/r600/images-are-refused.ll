; An image needs resources that a launch does not bind.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

; CHECK: error: in kernel 'blur': takes an argument of type image2d_t, but images are not supported on R600
define amdgpu_kernel void @blur(ptr addrspace(1) %picture) !kernel_arg_type !0 !kernel_arg_base_type !0 {
  ret void
}

!0 = !{!"image2d_t"}
