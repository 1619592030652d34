; gfx942's 64-bit forms take no literal, so the constant needs an SGPR. Both uses share it, and it is set before the loop.
; RUN: swell compile -mcpu=gfx942 -filetype=asm %s -o - | FileCheck -implicit-check-not=0x12345679 %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: s_mov_b32 [[FACTOR:s[0-9]+]], 0x12345679
; CHECK: {{^\.L.*}}:
; CHECK: v_mul_lo_u32 {{.*}}[[FACTOR]]
; CHECK: v_mul_lo_u32 {{.*}}[[FACTOR]]
define i32 @hash(i32 %seed, i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ %seed, %entry ], [ %twice, %loop ]
  %once = mul i32 %h, 305419897
  %mixed = xor i32 %once, %i
  %twice = mul i32 %mixed, 305419897
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %twice
}
