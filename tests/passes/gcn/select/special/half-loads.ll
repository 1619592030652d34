; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s
; With error correction a load of one half clears the other, so the halves are joined afterwards.
; RUN: swell compile %s -mcpu=gfx942 -filetype=asm -o - | FileCheck %s -check-prefix=ECC -implicit-check-not=d16
; ECC: v_perm_b32
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: {{^}}low_first:
; CHECK:       ds_load_u16 [[PAIR:v[0-9]+]],
; CHECK:       ds_load_u16_d16_hi [[PAIR]],
; CHECK-NOT:   v_perm_b32
define <2 x half> @low_first(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %low = load half, ptr addrspace(3) %p
  %high = load half, ptr addrspace(3) %q
  %half = insertelement <2 x half> poison, half %low, i32 0
  %pair = insertelement <2 x half> %half, half %high, i32 1
  ret <2 x half> %pair
}

; The loads keep their order.
; CHECK-LABEL: {{^}}high_first:
; CHECK:       ds_load_u16_d16_hi [[PAIR:v[0-9]+]],
; CHECK:       ds_load_u16_d16 [[PAIR]],
define <2 x half> @high_first(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %high = load volatile half, ptr addrspace(3) %q
  %low = load volatile half, ptr addrspace(3) %p
  %half = insertelement <2 x half> poison, half %low, i32 0
  %pair = insertelement <2 x half> %half, half %high, i32 1
  ret <2 x half> %pair
}

; CHECK-LABEL: {{^}}read_alone_too:
; CHECK-NOT:   d16
; CHECK:       v_perm_b32
define <2 x half> @read_alone_too(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %low = load half, ptr addrspace(3) %p
  %high = load half, ptr addrspace(3) %q
  store half %high, ptr addrspace(3) %p
  %half = insertelement <2 x half> poison, half %low, i32 0
  %pair = insertelement <2 x half> %half, half %high, i32 1
  ret <2 x half> %pair
}
