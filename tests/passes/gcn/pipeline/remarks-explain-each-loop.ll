; The same copying loop four times. Without noalias a store may change the next load, and metadata has the last word.
; RUN: swell compile -mcpu=gfx942 -pass-remarks=pipeliner %s -o /dev/null 2>&1 | FileCheck %s
; RUN: swell compile -mcpu=gfx942 -filetype=asm %s -o - | FileCheck -check-prefix=CODE %s
; RUN: swell compile -mcpu=gfx942 -enable-pipeliner=false -filetype=asm %s -o - | FileCheck -check-prefix=OFF %s
target triple = "amdgcn-amd-amdhsa"
; CHECK: kernel 'copy': the loop at bb.1 is pipelined: interval {{[0-9]+}} cycles {{.*}} bound {{.*}} 3 stages
; CODE-LABEL: {{^}}copy:
; CODE: s_waitcnt vmcnt({{[2-9]}})
; OFF-LABEL: {{^}}copy:
; OFF: global_load
; OFF-NOT: global_load
; OFF: s_endpgm
define amdgpu_kernel void @copy(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i64 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = or disjoint i64 %i, %lane
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %at
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %at
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %i, 1024
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
; CHECK: kernel 'may_overlap': {{.*}} is left as it is: it has no load that may run ahead
define amdgpu_kernel void @may_overlap(ptr addrspace(1)  %in, ptr addrspace(1)  %out, i64 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = or disjoint i64 %i, %lane
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %at
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %at
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %i, 1024
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
; CHECK: kernel 'disabled': {{.*}} is left as it is: its metadata says so
define amdgpu_kernel void @disabled(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i64 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = or disjoint i64 %i, %lane
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %at
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %at
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %i, 1024
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret void
}
; CHECK: kernel 'with_interval': {{.*}} is pipelined: interval 400 cycles {{.*}} 2 stages
define amdgpu_kernel void @with_interval(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i64 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = or disjoint i64 %i, %lane
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %at
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %at
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %i, 1024
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %end, !llvm.loop !2
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.pipeline.disable", i1 true}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.pipeline.initiationinterval", i32 400}
