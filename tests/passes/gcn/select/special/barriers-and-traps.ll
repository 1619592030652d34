; RUN: swell compile %s -mcpu=gfx803 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,WHOLE,QUEUE
; RUN: swell compile %s -mcpu=gfx1100 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,WHOLE,ABORT
; RUN: swell compile %s -mcpu=gfx1200 -verify-machineinstrs -filetype=asm -o - | FileCheck %s -check-prefixes=CHECK,SPLIT
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: {{^}}many_waves:
; WHOLE:       s_barrier{{$}}
; SPLIT:       s_barrier_signal -1
; SPLIT:       s_barrier_wait
define amdgpu_kernel void @many_waves() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; A lone wave has nothing to wait for.
; CHECK-LABEL: {{^}}one_wave:
; CHECK-NOT:   s_barrier
; CHECK:       s_endpgm
define amdgpu_kernel void @one_wave() "amdgpu-flat-work-group-size"="1,32" {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; A trap acts whatever exec holds, so it is skipped when no lane takes its branch.
; CHECK-LABEL: {{^}}guarded_trap:
; CHECK:       s_cbranch_execz
; QUEUE:       s_{{load_dwordx2|mov_b64}} s[0:1]
; CHECK:       s_trap 2
; ABORT:       s_sendmsg_rtn_b32
; ABORT:       s_sendmsg
; ABORT:       s_sethalt 5
define amdgpu_kernel void @guarded_trap(i32 %bad) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %fails = icmp eq i32 %id, %bad
  br i1 %fails, label %abort, label %done
abort:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; CHECK-LABEL: {{^}}message:
; CHECK:       s_mov_b32 m0, 7
; CHECK:       s_sendmsg
; CHECK:       s_setreg_imm32_b32 hwreg({{.*}}, 23, 1), 1
; CHECK:       s_sleep 3
define amdgpu_kernel void @message() {
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 7)
  call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)
  call void @llvm.amdgcn.s.sleep(i32 3)
  ret void
}
