#include "gcn/regalloc/constraints.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "gcn/regalloc/allocation.h"
#include "ir/copied_pieces.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
/// Whether the instruction has a shorter form in which its result replaces its third source.
bool accumulates(Op op, const Target& target) {
  switch (op) {
    case Op::VFmaF32: return hasOp(target, Op::VFmacF32);
    case Op::VFmaF16: return hasOp(target, Op::VFmacF16);
    case Op::VFmaF64: return hasOp(target, Op::VFmacF64);
    case Op::VMadF32: return hasOp(target, Op::VMacF32);
    default: return false;
  }
}

class Gatherer {
 public:
  Gatherer(const Allocation& allocation, const Liveness& liveness)
      : allocation_(allocation), function_(allocation.function), liveness_(liveness) {}

  Constraints run() {
    found_.definitionOrder.reserve(function_.valueCount());
    found_.affinities.reserve(function_.valueCount() / 2);
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      point_ = entry_ = liveness_.entryPoint(block);
      depth_ = uint8_t(std::min(liveness_.loops().depth(block), 255U));
      for (const Inst* inst : function_.blocks[block].insts) {
        ++point_;
        visit(*inst);
      }
    }
    return std::move(found_);
  }

 private:
  static ValueDword firstOf(const Operand& value) { return {value.id(), value.first}; }

  void link(const Operand& to, const Operand& from, Affinity::Kind kind) {
    if (!to.isValue() || !from.isValue() || allocation_.bankOfValue(to) != allocation_.bankOfValue(from)) return;
    found_.affinities.push_back({firstOf(to), firstOf(from), point_, std::min(to.dwords, from.dwords), depth_, kind});
  }

  Reg fixedRegisterOf(const Operand& operand) const {
    if (!operand.isValue()) return operand.isReg() ? operand.reg : Reg::None;
    const Reg fixed = allocation_.roleOf(operand).fixed;
    return fixed == Reg::None ? fixed : fixed + operand.first;
  }

  void visitCopy(const Operand& to, const Operand& from) {
    const Reg toRegister = fixedRegisterOf(to), fromRegister = fixedRegisterOf(from);
    if (toRegister == Reg::None && fromRegister == Reg::None) return link(to, from, Affinity::Kind::Copy);
    if (toRegister == Reg::None) found_.wishes.push_back({firstOf(to), fromRegister});
    if (fromRegister == Reg::None && from.isValue()) found_.wishes.push_back({firstOf(from), toRegister});
  }

  enum class Access : uint8_t { Read, Write };

  void visitRegister(const Operand& operand, Access access) {
    const bool isWritten = access == Access::Write;
    if (isScalar(operand.reg) && operand.reg > Reg::VccHi) return;
    if (lastUse_.empty()) lastUse_.resize(kRegCount);
    for (unsigned at = 0; at < operand.dwords; ++at) {
      uint32_t& last = lastUse_[number(operand.reg) + at];
      if (isWritten || !last || found_.registerUses[last - 1].start < entry_) {
        found_.registerUses.push_back({operand.reg + at, isWritten ? point_ : entry_, 0});
        last = uint32_t(found_.registerUses.size());
      }
      found_.registerUses[last - 1].end = point_ + isWritten;
    }
  }

  void holdUndefined(const Operand& source, uint32_t point) {
    for (uint32_t dword = source.first; source.isValue() && dword < source.first + source.dwords; ++dword) {
      if (!liveness_.segments(liveness_.dwordIndex(source.id(), dword)).empty()) continue;
      found_.placeholders.push_back({{source.id(), dword}, point});
      found_.definitionOrder.push_back(source.id());
    }
  }

  void visitVectorAlu(const Inst& inst, const OpInfo& row) {
    if (row.unit == Unit::Matrix) {
      if (!row.has(Trait::Sparse)) {
        holdUndefined(inst.source(kMatrixAddend), point_ - 1);
        link(inst.result(), inst.source(kMatrixAddend),
             hasMatrixOverlapRule(inst) ? Affinity::Kind::MatrixAddend : Affinity::Kind::Addend);
      }
      return;
    }
    if (accumulates(inst.op(), allocation_.target) && !inst.source(0).mods && !inst.source(1).mods &&
        !inst.source(2).mods)
      return link(inst.result(), inst.source(2), Affinity::Kind::Addend);
    const auto wishForVcc = [&](const Operand& mask) {
      if (mask.isValue() && hasEncoding(inst.op(), Encoding::Short, allocation_.target))
        found_.vccWishes.push_back(mask.id());
    };
    for (unsigned at = 0; at < std::min<unsigned>(row.resultCount, inst.resultCount); ++at)
      if (row.results[at].type == OperandType::Mask) wishForVcc(inst.result(at));
    if (row.sources[2].type == OperandType::Mask) wishForVcc(inst.source(2));
  }

  void visit(const Inst& inst) {
    const bool isPhi = inst.is(Pseudo::Phi);
    for (const Operand& source : inst.sources()) {
      if (source.isReg()) {
        visitRegister(source, Access::Read);
      } else if (source.has(OperandFlag::EarlyClobber)) {
        holdUndefined(source, point_);
      } else if (isPhi || source.has(OperandFlag::Tied)) {
        link(inst.result(tiedResultOf(inst, source)), source, Affinity::Kind::Required);
      }
    }
    for (const Operand& result : inst.results()) {
      if (result.isValue()) found_.definitionOrder.push_back(result.id());
      if (!result.isReg()) continue;
      visitRegister(result, Access::Write);
      // What inline assembly clobbers, it may clobber before it has read its inputs.
      if (inst.is(Pseudo::InlineAsm) && (!isScalar(result.reg) || result.reg <= Reg::VccHi))
        for (unsigned at = 0; at < result.dwords; ++at)
          found_.registerUses.push_back({result.reg + at, point_ - 1, point_});
    }
    if (inst.isHardware()) {
      if (const OpInfo& row = info(inst.op()); row.isVectorAlu()) visitVectorAlu(inst, row);
    } else if (isCopyLike(inst)) {
      forEachCopiedPiece(inst, [&](const Operand& to, const Operand& from) { visitCopy(to, from); });
    } else if (inst.is(Pseudo::Call)) {
      found_.callPoints.push_back(point_);
    }
  }

  const Allocation& allocation_;
  const Function& function_;
  const Liveness& liveness_;
  Constraints found_;
  std::vector<uint32_t> lastUse_;  ///< for each register, 1 + its latest entry in registerUses
  uint32_t entry_ = 0, point_ = 0;
  uint8_t depth_ = 0;
};
}  // namespace

Constraints gatherConstraints(const Allocation& allocation, const Liveness& liveness) {
  return Gatherer(allocation, liveness).run();
}
}  // namespace swell::regalloc
