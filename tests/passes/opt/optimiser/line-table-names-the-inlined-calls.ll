; LLVM's tools and the simulator both name the calls that a faulting store was inlined through.
; RUN: swell compile -mcpu=gfx942 --optimize %s -o %t
; RUN: llvm-dwarfdump-22 --verify --quiet %t
; RUN: llvm-objdump-22 -d %t | sed -n 's|.*global_store.*// \([0-9A-F]*\):.*|0x\1|p' | llvm-symbolizer-22 -e %t | FileCheck %s
; RUN: echo '{"kernel": "k", "grid": [1], "block": [1], "args": []}' > %t.json
; RUN: not swell run %t %t.json 2>&1 | FileCheck %s --check-prefix=FAULT
; CHECK: inner
; CHECK-NEXT: a.cl:2:3
; CHECK-NEXT: outer
; CHECK-NEXT: a.cl:5:7
; CHECK-NEXT: k
; CHECK-NEXT: a.cl:9:1
; FAULT: a.cl:2:3, in 'inner' called at a.cl:5:7, in 'outer' called at a.cl:9:1
target triple = "amdgcn-amd-amdhsa"

define internal void @inner() !dbg !4 {
  store volatile i32 1, ptr addrspace(1) inttoptr (i64 64 to ptr addrspace(1)), !dbg !DILocation(line: 2, column: 3, scope: !4)
  ret void
}

define internal void @outer() !dbg !5 {
  call void @inner(), !dbg !DILocation(line: 5, column: 7, scope: !5)
  ret void
}

define amdgpu_kernel void @k() !dbg !6 {
  call void @outer(), !dbg !DILocation(line: 9, column: 1, scope: !6)
  ret void, !dbg !DILocation(line: 10, column: 1, scope: !6)
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "inner", file: !2, type: !3, unit: !1, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "outer", file: !2, type: !3, unit: !1, spFlags: DISPFlagDefinition)
!6 = distinct !DISubprogram(name: "k", file: !2, type: !3, unit: !1, spFlags: DISPFlagDefinition)
