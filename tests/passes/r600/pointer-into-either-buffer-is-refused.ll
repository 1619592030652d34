; A fetch names its buffer, so it cannot serve both a table of the module and an argument.
; RUN: not swell compile -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

target triple = "r600--"

@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]

; CHECK: error: in kernel 'either': a load chooses at run time between
define amdgpu_kernel void @either(ptr addrspace(1) %out, ptr addrspace(4) %other, i32 %n) {
  %first = icmp eq i32 %n, 0
  %at = select i1 %first, ptr addrspace(4) @table, ptr addrspace(4) %other
  %x = load i32, ptr addrspace(4) %at
  store i32 %x, ptr addrspace(1) %out
  ret void
}
