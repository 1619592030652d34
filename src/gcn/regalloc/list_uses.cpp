#include "gcn/regalloc/spill_plan.h"
#include "ir/copied_pieces.h"
#include "isa/opcodes.h"

namespace swell::regalloc {
namespace {
constexpr uint32_t kNone = SpillPlan::kNone;

class UseLister {
 public:
  UseLister(const Allocation& allocation, const Liveness& liveness, SpillPlan& plan)
      : allocation_(allocation), function_(allocation.function), liveness_(liveness), plan_(plan) {}

  void run() {
    plan_.dwords.resize(liveness_.dwordCount());
    plan_.isMemoryPhi.resize(function_.valueCount());
    linkPhis();
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      uint32_t point = liveness_.entryPoint(block);
      for (const Inst* inst : function_.blocks[block].insts) visit(*inst, block, ++point);
    }
    sortByDword();
  }

 private:
  uint32_t dwordOf(const Operand& value) const { return liveness_.dwordIndex(value.id(), value.first); }

  void linkPhis() {
    plan_.phiResultOf.assign(function_.valueCount(), kNone);
    for (const Block& block : function_.blocks) {
      size_t waiting = 0;
      for (const Inst* inst : block.insts) {
        if (inst->is(Pseudo::Phi)) {
          plan_.phiResultOf[inst->result().id()] = inst->result().id();
          ++waiting;
          continue;
        }
        if (!waiting) break;
        for (unsigned at = 0; inst->is(Pseudo::ParallelCopy) && at < inst->sourceCount; ++at) {
          const Inst* const phi = function_.definitionOf(inst->source(at));
          if (!phi || !phi->is(Pseudo::Phi) || plan_.phiResultOf[inst->source(at).id()] == kNone) continue;
          for (const Operand& carrier : phi->operands())
            if (carrier.isValue()) plan_.phiResultOf[carrier.id()] = inst->result(at).id();
          --waiting;
        }
      }
    }
  }

  void noteConstant(const Operand& to, const Operand& from) {
    if (!isPlanned(allocation_, plan_, to)) return;
    for (unsigned at = 0; at < to.dwords; ++at) {
      uint32_t& constant = plan_.dwords[dwordOf(to) + at].constant;
      if (from.isConstant() || from.kind == Operand::Kind::Frame) {
        constant = uint32_t(plan_.constants.size());
        plan_.constants.push_back(from.isConstant() ? from.part(at) : from);
      } else if (isPlanned(allocation_, plan_, from)) {
        constant = plan_.dwords[dwordOf(from) + at].constant;
      }
    }
  }

  void visit(const Inst& inst, uint32_t block, uint32_t point) {
    if (inst.is(Pseudo::Phi)) return;
    for (unsigned at = 0; at < inst.sourceCount; ++at) {
      const Operand& source = inst.source(at);
      if (!isPlanned(allocation_, plan_, source)) continue;
      const bool copiesToValue = inst.is(Pseudo::ParallelCopy) && inst.result(at).isValue();
      const uint32_t phi = copiesToValue ? plan_.phiResultOf[inst.result(at).id()] : kNone;
      for (unsigned dword = 0; dword < source.dwords; ++dword)
        found_.push_back(
            {dwordOf(source) + dword, point, block, phi == kNone ? kNone : liveness_.dwordIndex(phi, dword)});
    }
    bool definesPlanned = false;
    for (const Operand& result : inst.results()) {
      if (!isPlanned(allocation_, plan_, result)) continue;
      definesPlanned = true;
      for (unsigned dword = 0; dword < result.dwords; ++dword)
        plan_.dwords[dwordOf(result) + dword] = {result.id(), block};
    }
    if (!definesPlanned) return;
    if (isCopyLike(inst)) {
      forEachCopiedPiece(inst, [&](const Operand& to, const Operand& from) { noteConstant(to, from); });
    } else if (isMoveOfConstant(inst)) {
      noteConstant(inst.result(), inst.source(0));
    }
  }

  void sortByDword() {
    std::vector<uint32_t>& first = plan_.firstUse;
    first.assign(liveness_.dwordCount() + 2, 0);
    for (const Found& use : found_) ++first[use.dword + 2];
    for (size_t at = 2; at < first.size(); ++at) first[at] += first[at - 1];
    plan_.uses.resize(found_.size());
    for (const Found& use : found_) plan_.uses[first[use.dword + 1]++] = {use.point, use.block, use.phiDword};
  }

  struct Found {
    uint32_t dword, point, block, phiDword;
  };

  const Allocation& allocation_;
  const Function& function_;
  const Liveness& liveness_;
  SpillPlan& plan_;
  std::vector<Found> found_;
};
}  // namespace

bool isMoveOfConstant(const Inst& inst) {
  const bool isMove = inst.is(Op::SMovB32) || inst.is(Op::SMovB64) || inst.is(Op::VMovB32) || inst.is(Op::VMovB64);
  return isMove && inst.encoding <= Encoding::Short && inst.sourceCount == 1 && inst.source(0).isConstant() &&
         !inst.source(0).mods && !inst.has(InstFlag::WholeWave | InstFlag::Pinned);
}

void listUses(const Allocation& allocation, const Liveness& liveness, SpillPlan& plan) {
  UseLister(allocation, liveness, plan).run();
}
}  // namespace swell::regalloc
