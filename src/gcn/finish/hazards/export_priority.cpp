#include "gcn/finish/hazards/export_priority.h"

#include <algorithm>

#include "gcn/finish/insertions.h"
#include "ir/function.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr unsigned kWhileExporting = 0, kUsual = 2, kHighest = 3;

bool isCompute(const Function& function) {
  const CallingConvention convention = function.signature.convention;
  return function.isKernel() || convention == CallingConvention::ComputeShader ||
         convention == CallingConvention::Chain || convention == CallingConvention::ChainPreserve;
}

void pauseAfterExports(Function& function, size_t position, const Inst* next, Insertions& insertions) {
  const auto add = [&](Op op, unsigned immediate) {
    insertions.addBefore(position, createControl(function, op, immediate));
  };
  const bool goesOn = !next || !next->is(Op::SEndpgm);
  add(Op::SSetprio, kWhileExporting);
  if (goesOn) {
    const Operand noRegister = Operand::ofReg(Reg::Null).withFlags(OperandFlag::Undef);
    insertions.addBefore(position, function.create(Op::SWaitcntExpcnt, {}, {noRegister, Operand::c32(0)}));
  }
  add(Op::SNop, 0);
  add(Op::SNop, 0);
  if (goesOn) add(Op::SSetprio, kUsual);
}
}  // namespace

void setExportPriorities(Function& function) {
  if (isCompute(function) || function.blocks.empty()) return;
  const bool isShader = function.signature.convention != CallingConvention::Callable;
  bool mayExport = false;
  Insertions insertions;
  for (Block& block : function.blocks) {
    for (size_t at = 0; at < block.insts.size(); ++at) {
      Inst& inst = *block.insts[at];
      const Inst* const next = at + 1 < block.insts.size() ? block.insts[at + 1] : nullptr;
      mayExport |= inst.is(Op::Exp) || (isShader && inst.is(Op::SSwappcB64));
      if (inst.is(Op::SSetprio) && inst.source(0).bits < kUsual)
        inst.source(0).bits = std::min<uint64_t>(inst.source(0).bits + kUsual, kHighest);
      if (!inst.is(Op::Exp) || (next && next->is(Op::Exp))) continue;
      if (next && next->is(Op::SSetprio) && next->source(0).bits == kWhileExporting) {
        ++at;
      } else {
        pauseAfterExports(function, at + 1, next, insertions);
      }
    }
    insertions.applyTo(block);
  }
  std::vector<Inst*>& entry = function.blocks[0].insts;
  if (mayExport && (entry.empty() || !entry[0]->is(Op::SSetprio)))
    entry.insert(entry.begin(), createControl(function, Op::SSetprio, kUsual));
}
}  // namespace swell
