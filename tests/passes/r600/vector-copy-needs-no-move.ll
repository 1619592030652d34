; A fetch puts each component in the channel that the store takes it from.
; RUN: swell compile -mcpu=cypress -filetype=asm %s -o - | FileCheck -implicit-check-not=', T{{[0-9]+}}.{{[XYZW]}},{{$}}' %s

target triple = "r600--"

; CHECK: MEM_RAT_CACHELESS STORE_RAW [[DATA:T[0-9]+]].XYZW
; CHECK: VTX_READ_128 [[DATA]].WZYX
define amdgpu_kernel void @reverse(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %v = load <4 x i32>, ptr addrspace(1) %in
  %w = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  store <4 x i32> %w, ptr addrspace(1) %out
  ret void
}
