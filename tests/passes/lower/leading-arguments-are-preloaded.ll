; On a chip that can, the leading `inreg` argument arrives in registers. The one after it is still loaded.
; RUN: swell compile -mcpu=gfx942 -stop-after=preload-arguments -filetype=gir %s -o - | FileCheck %s
; RUN: swell compile -mcpu=gfx1100 -stop-after=preload-arguments -filetype=gir %s -o - | FileCheck -check-prefix=LOADED %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: preloaded-dwords=2
; CHECK: = argument
; CHECK: load.i32 {{.*}} offset=8
; LOADED-NOT: = argument
define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i32 %x) {
  store i32 %x, ptr addrspace(1) %out
  ret void
}
