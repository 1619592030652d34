#include "import/intrinsics/dispatch.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "import/body/arithmetic.h"
#include "import/body/calls.h"
#include "import/builders/atomic_builder.h"
#include "import/intrinsics/buffers.h"
#include "import/intrinsics/dispatch_values.h"
#include "import/intrinsics/element_counts.h"
#include "import/intrinsics/environment.h"
#include "import/intrinsics/float_environment.h"
#include "import/intrinsics/floats.h"
#include "import/intrinsics/global_memory.h"
#include "import/intrinsics/images.h"
#include "import/intrinsics/integers.h"
#include "import/intrinsics/lanes.h"
#include "import/intrinsics/matrices.h"
#include "import/intrinsics/one_instruction.h"
#include "import/intrinsics/pass_on.h"
#include "import/intrinsics/rearrangements.h"
#include "import/intrinsics/rounding.h"
#include "import/intrinsics/small_floats.h"
#include "import/intrinsics/target_arithmetic.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

constexpr std::pair<Id::ID, Op> kTransposingLoads[] = {
    {Id::amdgcn_global_load_tr_b64, Op::GlobalLoadTrB64}, {Id::amdgcn_global_load_tr_b128, Op::GlobalLoadTrB128},
    {Id::amdgcn_ds_read_tr4_b64, Op::DsReadB64TrB4},      {Id::amdgcn_ds_read_tr6_b96, Op::DsReadB96TrB6},
    {Id::amdgcn_ds_read_tr8_b64, Op::DsReadB64TrB8},      {Id::amdgcn_ds_read_tr16_b64, Op::DsReadB64TrB16}};

std::optional<Imported> importTargetIntrinsic(Body& body, const llvm::CallInst& call, Id::ID id) {
  llvm::StringRef name = Id::getBaseName(id);
  const bool isForGcn = name.consume_front("llvm.amdgcn.");
  // libclc uses this one on both families.
  require(body, call,
          isForGcn ? !body.target.isR600() || id == Id::amdgcn_exp2
                   : body.target.isR600() && name.starts_with("llvm.r600."));
  if (name.starts_with("mfma.") || name.starts_with("smfmac.") || name.starts_with("wmma.") ||
      name.starts_with("swmmac."))
    return importMatrix(body, call, name);
  if (name.starts_with("cvt.scalef32.") || id == Id::amdgcn_cvt_sr_f16_f32 || id == Id::amdgcn_cvt_sr_bf16_f32)
    return importSmallFloatConversion(body, call, name);
  if (name.starts_with("raw.") || name.starts_with("struct.") || id == Id::amdgcn_s_buffer_load)
    return importBufferAccess(body, call, name);
  if (name.starts_with("image.")) return importImageAccess(body, call, name);
  for (const auto& [theirs, op] : kTransposingLoads)
    if (theirs == id) return importTransposingLoad(body, call, op);
  if (name.ends_with(".atomic.fmin.num") || name.ends_with(".atomic.fmax.num"))
    return importAtomicExtreme(body, call, name.ends_with("fmin.num") ? Update::FMin : Update::FMax);
  if (id == Id::amdgcn_make_buffer_rsrc) return makeDescriptor(body, call);
  if (id == Id::amdgcn_global_load_lds || id == Id::amdgcn_load_to_lds) return importLoadToLds(body, call);
  if (id == Id::amdgcn_cs_chain) return importChainCall(body, call), Imported{};
  if (const auto result = importDispatchValue(body, call, id)) return result;
  if (const auto result = importLaneOperation(body, call, id)) return result;
  if (const auto result = importTargetArithmetic(body, call, id)) return result;
  return importOneInstruction(body, call, id);
}
}  // namespace

Imported importIntrinsic(Body& body, const llvm::CallInst& call, const llvm::Function& callee) {
  const Id::ID id = callee.getIntrinsicID();
  refuseQuadruplePrecision(call);
  std::optional<Imported> result;
  if (callee.isTargetIntrinsic()) {
    result = importTargetIntrinsic(body, call, id);
  } else {
    result = importFloatIntrinsic(body, call, id);
    if (!result) result = importIntegerIntrinsic(body, call, id);
    if (!result) result = importOtherIntrinsic(body, call, id);
    if (!result) result = importRoundingIntrinsic(body, call, id);
    if (!result) result = importRearrangement(body, call, id);
    if (!result) result = importElementCount(body, call, id);
    if (!result) result = importFloatEnvironment(body, call, id);
  }
  if (!result)
    fail("the intrinsic '{}' is {}", callee.getName().str(), id == Id::not_intrinsic ? "unknown" : "not supported");
  return *result;
}
}  // namespace swell
