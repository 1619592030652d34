#include "ir/machine_builder.h"

namespace swell {
namespace {
constexpr Op kMaskOps[][2] = {
    {Op::SMovB32, Op::SMovB64},
    {Op::SAndB32, Op::SAndB64},
    {Op::SOrB32, Op::SOrB64},
    {Op::SXorB32, Op::SXorB64},
    {Op::SAndn2B32, Op::SAndn2B64},
    {Op::SCselectB32, Op::SCselectB64},
    {Op::SWqmB32, Op::SWqmB64},
    {Op::SAndSaveexecB32, Op::SAndSaveexecB64},
    {Op::SOrSaveexecB32, Op::SOrSaveexecB64},
    {Op::SXorSaveexecB32, Op::SXorSaveexecB64},
    {Op::SAndn2SaveexecB32, Op::SAndn2SaveexecB64},
};
}  // namespace

Op MachineBuilder::opFor(MaskOp op) const { return kMaskOps[unsigned(op)][target_.waveSize == 64]; }

Inst* MachineBuilder::make(Opcode opcode, std::span<const Operand> results, std::span<const Operand> sources) {
  SmallVector<Operand, 6> allResults, allSources;
  allResults.append(results.data(), results.data() + results.size());
  allSources.append(sources.data(), sources.data() + sources.size());
  Inst model{.opcode = opcode, .flags = flags_, .location = location_};
  if (model.isHardware()) {
    const OpInfo& row = info(model.op());
    if (row.has(Trait::WritesExec)) allResults.push_back(exec().withFlags(OperandFlag::Implicit));
    if (row.has(Trait::WritesScc)) allResults.push_back(implicitRegister(Reg::Scc).withFlags(OperandFlag::Dead));
    if (row.has(Trait::WritesM0)) allResults.push_back(implicitRegister(Reg::M0));
    if (row.has(Trait::WritesMode)) allResults.push_back(implicitRegister(Reg::Mode));
    if (row.has(Trait::ReadsScc)) allSources.push_back(implicitRegister(Reg::Scc));
    if (row.has(Trait::ReadsVcc)) allSources.push_back(implicitRegister(Reg::Vcc, target_.maskDwords()));
    if (row.has(Trait::ReadsM0)) allSources.push_back(implicitRegister(Reg::M0));
    if (row.isVectorAlu() && !hasEncoding(model.op(), Encoding::Default, target_)) model.encoding = Encoding::Short;
  }
  return function_.createLike(model, {allResults.data(), allResults.size()}, {allSources.data(), allSources.size()});
}

bool hasLiveScc(const Inst& inst) {
  for (const Operand& result : inst.results())
    if (result.isReg(Reg::Scc)) return !result.has(OperandFlag::Dead);
  return false;
}

Inst* withLiveScc(Inst* inst, bool isLive) {
  for (Operand& result : inst->results())
    if (result.isReg(Reg::Scc))
      result.flags = isLive ? OperandFlag::Implicit : OperandFlag::Implicit | OperandFlag::Dead;
  return inst;
}
}  // namespace swell
