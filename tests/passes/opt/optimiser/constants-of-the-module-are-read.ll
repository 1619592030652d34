; A constant's bytes are known, unless the host may set them. The address of a variable in LDS is not null, and no
; workgroup of a kernel with uniform ones is the partial last.
; RUN: swell compile -mcpu=gfx942 --optimize -filetype=gir %s -o - | FileCheck %s --implicit-check-not=@table
; CHECK: symbol_address @set_by_host
; CHECK-NOT: icmp
; CHECK: store.i32 {{%[0-9]+}}, 30
; CHECK: store.i32 {{%[0-9]+}}, 1
; CHECK: store.i32 {{%[0-9]+}}, 2
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@set_by_host = addrspace(4) externally_initialized constant i32 5
@shared = internal addrspace(3) global i32 undef

define internal i32 @entry(i32 %at) {
  %place = getelementptr inbounds i32, ptr addrspace(4) @table, i32 %at
  %value = load i32, ptr addrspace(4) %place
  ret i32 %value
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) "uniform-work-group-size"="true" {
  %unknown = load i32, ptr addrspace(4) @set_by_host
  store volatile i32 %unknown, ptr addrspace(1) %out
  %known = call i32 @entry(i32 2)
  store volatile i32 %known, ptr addrspace(1) %out
  %isSet = icmp ne ptr addrspacecast (ptr addrspace(3) @shared to ptr), null
  %one = zext i1 %isSet to i32
  store volatile i32 %one, ptr addrspace(1) %out
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %isWhole = icmp ult i32 %group, %count
  %two = select i1 %isWhole, i32 2, i32 3
  store volatile i32 %two, ptr addrspace(1) %out
  ret void
}
