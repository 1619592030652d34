; RUN: swell compile -mcpu=gfx942 -filetype=asm %s -o - | FileCheck -check-prefixes=CHECK,SETREG %s
; RUN: swell compile -mcpu=gfx1100 -filetype=asm %s -o - | FileCheck -check-prefixes=CHECK,DENORM %s
; The refinement steps of a division need denormals, so a function that flushes them switches the mode, once each way.
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: {{^}}flushing:
; SETREG:      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
; DENORM:      s_denorm_mode {{15|0xf}}
; CHECK-NOT:   s_{{setreg|denorm_mode}}
; CHECK-COUNT-5: v_fma
; SETREG:      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0
; DENORM:      s_denorm_mode {{12|0xc}}
; CHECK:       v_add_f32
define float @flushing(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %quotient = fdiv float %a, %b
  %sum = fadd float %quotient, %a
  ret float %sum
}

; CHECK-LABEL: {{^}}keeping:
; CHECK-NOT:   s_{{setreg|denorm_mode}}
; CHECK:       s_setpc_b64
define float @keeping(float %a, float %b) {
  %quotient = fdiv float %a, %b
  ret float %quotient
}
