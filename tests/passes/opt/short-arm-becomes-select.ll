; One harmless instruction costs less than the branch round it. A load may fault, and keeps its branch.
; RUN: swell compile -mcpu=gfx942 -stop-after=simplifycfg %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"
; CHECK-LABEL: name: harmless
; CHECK-NOT: branch
; CHECK: select.i32
define i32 @harmless(i32 %x, i1 %test) {
entry:
  br i1 %test, label %then, label %end
then:
  %doubled = mul i32 %x, %x
  br label %end
end:
  %result = phi i32 [ %x, %entry ], [ %doubled, %then ]
  ret i32 %result
}
; CHECK-LABEL: name: may_fault
; CHECK: branch
; CHECK: load.i32
define i32 @may_fault(ptr addrspace(1) %in, i1 %test) {
entry:
  br i1 %test, label %then, label %end
then:
  %loaded = load i32, ptr addrspace(1) %in
  br label %end
end:
  %result = phi i32 [ 0, %entry ], [ %loaded, %then ]
  ret i32 %result
}
