#include "import/intrinsics/dispatch_values.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

#include "import/body/accesses.h"
#include "import/body/inputs.h"
#include "import/body/pointers.h"
#include "import/body/values.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

constexpr std::pair<Id::ID, KernelInput> kInputs[] = {
    {Id::amdgcn_workitem_id_x, KernelInput::WorkItemIdX},    {Id::amdgcn_workitem_id_y, KernelInput::WorkItemIdY},
    {Id::amdgcn_workitem_id_z, KernelInput::WorkItemIdZ},    {Id::amdgcn_workgroup_id_x, KernelInput::WorkgroupIdX},
    {Id::amdgcn_workgroup_id_y, KernelInput::WorkgroupIdY},  {Id::amdgcn_workgroup_id_z, KernelInput::WorkgroupIdZ},
    {Id::r600_read_tidig_x, KernelInput::WorkItemIdX},       {Id::r600_read_tidig_y, KernelInput::WorkItemIdY},
    {Id::r600_read_tidig_z, KernelInput::WorkItemIdZ},       {Id::r600_read_tgid_x, KernelInput::WorkgroupIdX},
    {Id::r600_read_tgid_y, KernelInput::WorkgroupIdY},       {Id::r600_read_tgid_z, KernelInput::WorkgroupIdZ},
    {Id::amdgcn_dispatch_ptr, KernelInput::DispatchPointer}, {Id::amdgcn_queue_ptr, KernelInput::QueuePointer},
    {Id::amdgcn_dispatch_id, KernelInput::DispatchId}};

/// The dwords that come before an R600 kernel's arguments.
constexpr Id::ID kGridHeader[] = {Id::r600_read_ngroups_x,     Id::r600_read_ngroups_y,     Id::r600_read_ngroups_z,
                                  Id::r600_read_global_size_x, Id::r600_read_global_size_y, Id::r600_read_global_size_z,
                                  Id::r600_read_local_size_x,  Id::r600_read_local_size_y,  Id::r600_read_local_size_z};
}  // namespace

std::optional<Imported> importDispatchValue(Body& body, const llvm::CallInst& call, Id::ID id) {
  for (const auto& [theirs, which] : kInputs) {
    if (theirs != id) continue;
    const unsigned dimension = unsigned(which) - unsigned(KernelInput::WorkItemIdX);
    const bool isZero = dimension < 3 && (body.function.kernel.requiredWorkgroupSize[dimension] == 1 ||
                                          body.function.attributes.maxWorkgroupSize == 1);
    return keep(body, isZero ? Operand::c32(0) : input(body, which));
  }
  if (const auto* const field = llvm::find(kGridHeader, id); field != std::end(kGridHeader))
    return loadValue(body, call.getType(), kernargAt(body, 4 * uint32_t(field - kGridHeader)));
  switch (id) {
    case Id::amdgcn_implicitarg_ptr:
    case Id::r600_implicitarg_ptr: return keep(body, implicitArguments(body));
    case Id::amdgcn_kernarg_segment_ptr:
      return keep(body, body.function.isKernel() ? kernargAt(body, 0).base : Operand::c64(0));
    case Id::amdgcn_wavefrontsize: return keep(body, Operand::c32(body.target.waveSize));
    case Id::amdgcn_groupstaticsize: return keep(body, Operand::c32(body.function.kernel.ldsBytes));
    case Id::amdgcn_is_shared:
    case Id::amdgcn_is_private: {
      const AddressSpace asked = id == Id::amdgcn_is_shared ? AddressSpace::Local : AddressSpace::Private;
      const Imported pointer = rawValueOf(body, call.getArgOperand(0));
      if (pointer.origin.space != AddressSpace::Flat && pointer.origin.space != asked)
        return keep(body, Operand::boolean(false));
      const Operand high = body.builder.high(scalarOf(body, call.getArgOperand(0)));
      return keep(body, body.builder.compare(IntPredicate::Eq, high, aperture(body, asked)));
    }
    case Id::amdgcn_addrspacecast_nonnull: return importAddressCast(body, call, Nullness::NeverNull);
    case Id::amdgcn_dead: return keep(body, partsOf(body, llvm::PoisonValue::get(call.getType())));
    case Id::amdgcn_s_prefetch_data:
    case Id::amdgcn_s_buffer_prefetch_data:
    case Id::amdgcn_unreachable: return Imported{};
    default: return {};
  }
}
}  // namespace swell
