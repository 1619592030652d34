; A branch that an inlined call's constant argument decides is folded, and the accesses around it become one each.
; RUN: swell compile -mcpu=cypress -filetype=asm %s -o - | FileCheck -implicit-check-not=JUMP -implicit-check-not=MEM_RAT %s

target triple = "r600--"

define internal void @put(ptr addrspace(1) %to, float %x, i1 %wanted) {
  br i1 %wanted, label %write, label %end
write:
  store float %x, ptr addrspace(1) %to
  br label %end
end:
  ret void
}

; CHECK-LABEL: {{^}}swap:
; CHECK: MEM_RAT_CACHELESS STORE_RAW T{{[0-9]+}}.XY,
; CHECK: VTX_READ_64
define amdgpu_kernel void @swap(ptr addrspace(1) %pair) {
  %second = getelementptr float, ptr addrspace(1) %pair, i32 1
  %x = load float, ptr addrspace(1) %pair
  %y = load float, ptr addrspace(1) %second
  call void @put(ptr addrspace(1) %pair, float %y, i1 true)
  call void @put(ptr addrspace(1) %pair, float 0.0, i1 false)
  call void @put(ptr addrspace(1) %second, float %x, i1 true)
  ret void
}
