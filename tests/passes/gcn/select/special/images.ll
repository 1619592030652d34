; RUN: swell compile %s -mcpu=gfx803 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,TUPLE
; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,PIECES
; RUN: swell compile %s -mcpu=gfx1200 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,PIECES
target triple = "amdgcn-amd-amdpal"

; CHECK-LABEL: {{^}}scattered_address:
; TUPLE:       image_load v[0:3], v[{{[0-9]+:[0-9]+}}], s[0:7] dmask:{{0xf|15}}
; PIECES:      image_load v[0:3], [v2, v0, v1], s[0:7] dmask:{{0xf|15}}
define amdgpu_ps <4 x float> @scattered_address(<8 x i32> inreg %image, i32 %y, i32 %z, i32 %x) {
  %texel = call <4 x float> @llvm.amdgcn.image.load.3d(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %image, i32 0, i32 0)
  ret <4 x float> %texel
}

; The coordinates of a quad's other pixels give the level of detail, so they are computed there too.
; CHECK-LABEL: {{^}}derivatives:
; CHECK:       s_wqm_b{{32 exec_lo|64 exec}}
; CHECK:       v_mul_f32
; CHECK:       image_sample v
; CHECK:       s_mov_b{{32 exec_lo|64 exec}}
define amdgpu_ps float @derivatives(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
  %s = fmul float %x, 3.0
  %texel = call float @llvm.amdgcn.image.sample.1d(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  ret float %texel
}

; CHECK-LABEL: {{^}}explicit_level:
; CHECK-NOT:   s_wqm
; CHECK:       image_sample_lz
define amdgpu_ps float @explicit_level(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
  %texel = call float @llvm.amdgcn.image.sample.lz.1d(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  ret float %texel
}

; The old value comes back in the data's first register.
; CHECK-LABEL: {{^}}compare_swap:
; CHECK:       image_atomic_cmpswap v[0:1], v2, s[0:7] dmask:{{0x3|3}}{{.*}}{{glc|TH_ATOMIC_RETURN}}
define amdgpu_ps float @compare_swap(<8 x i32> inreg %image, i32 %new, i32 %expected, i32 %x) {
  %old = call i32 @llvm.amdgcn.image.atomic.cmpswap.1d(i32 %new, i32 %expected, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %bits = bitcast i32 %old to float
  ret float %bits
}

; CHECK-LABEL: {{^}}status_starts_as_zero:
; CHECK:       mov_b32{{(_e32)?}} v{{[0-9]+}}, 0
; CHECK:       image_load v[{{.*}} tfe
define amdgpu_ps float @status_starts_as_zero(<8 x i32> inreg %image, i32 %x) {
  %both = call {float, i32} @llvm.amdgcn.image.load.1d(i32 1, i32 %x, <8 x i32> %image, i32 1, i32 0)
  %status = extractvalue {float, i32} %both, 1
  %bits = bitcast i32 %status to float
  ret float %bits
}

; CHECK-LABEL: {{^}}divergent_image:
; CHECK-COUNT-8: v_readfirstlane_b32
; CHECK:       image_store
; CHECK:       s_cbranch_execnz
define amdgpu_ps void @divergent_image(<8 x i32> %image, i32 %x, float %value) {
  call void @llvm.amdgcn.image.store.1d(float %value, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
