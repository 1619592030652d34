#include "gcn/combine/pair_lds_accesses.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "analysis/memory_order.h"
#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell {
namespace {
struct Pairing {
  Op single, pair, stridedPair;
  int32_t bytes;
};
constexpr Pairing kPairings[] = {
    {Op::DsReadB32, Op::DsRead2B32, Op::DsRead2st64B32, 4},
    {Op::DsReadB64, Op::DsRead2B64, Op::DsRead2st64B64, 8},
    {Op::DsWriteB32, Op::DsWrite2B32, Op::DsWrite2st64B32, 4},
    {Op::DsWriteB64, Op::DsWrite2B64, Op::DsWrite2st64B64, 8},
};

const Pairing* pairingOf(const Inst& inst) {
  for (const Pairing& pairing : kPairings)
    if (inst.is(pairing.single)) return inst.mods.gds || inst.memory.alignLog2 < 2 ? nullptr : &pairing;
  return nullptr;
}

/// How two offsets fit the instruction's two bytes.
struct Fit {
  int32_t baseBytes, unitBytes;
};

std::optional<Fit> fitOffsets(int32_t a, int32_t b, int32_t elementBytes) {
  constexpr int32_t kSteps = 256, kStride = 64;
  const int32_t low = std::min(a, b), high = std::max(a, b);
  for (const bool movesBase : {false, true}) {
    for (const int32_t unit : {elementBytes, kStride * elementBytes}) {
      // A round base is one that the next pairs can share.
      for (const int32_t round : {unit * kSteps, unit * kSteps / 2, unit}) {
        const int32_t base = movesBase ? low % unit + low / round * round : 0;
        if (a != b && (low - base) % unit == 0 && (high - base) % unit == 0 && (high - base) / unit < kSteps)
          return Fit{base, unit};
      }
    }
  }
  return std::nullopt;
}

class Pairer {
 public:
  Pairer(Function& function, const Target& target) : function_(function), target_(target) {}

  void run(std::vector<Inst*>& insts) {
    waiting_.clear();
    pairs_.clear();
    for (uint32_t at = 0; at < insts.size(); ++at) {
      const Inst& inst = *insts[at];
      const MemoryUse use = memoryUseOf(inst);
      if (use.is(MemoryUse::Kind::Barrier)) {
        waiting_.clear();
      } else if (use.reaches(Memory::Lds)) {
        visit({&inst, use, at, baseOf(inst)});
      }
    }
    if (!pairs_.empty()) rewrite(insts);
  }

 private:
  static constexpr unsigned kWindow = 16;
  struct Access {
    const Inst* inst;
    MemoryUse use;
    uint32_t position;
    Operand base;
  };
  struct Pair {
    Access first, second;
    Fit fit;
    uint32_t position() const { return first.inst->resultCount ? first.position : second.position; }
  };

  /// Selection copies a scalar or a constant base anew for each access.
  Operand baseOf(const Inst& inst) const {
    const Inst* const copy = inst.sourceCount ? function_.definitionOf(inst.source(0)) : nullptr;
    if (copy && copy->is(Pseudo::Copy) && copy->result().dwords == 1) return copy->source(0);
    return inst.sourceCount ? inst.source(0) : Operand::off();
  }

  /// Whether `later` keeps `earlier` from joining a partner that is yet to come.
  static bool comesBetween(const Access& earlier, const Access& later) {
    if (!mustFollow(earlier.use, later.use)) return false;
    // A read that is yet to come would move up past a write, and where it reads is not known yet.
    if (earlier.inst->resultCount || !pairingOf(*later.inst) || !(earlier.base == later.base)) return true;
    const int32_t gap = later.inst->mods.offset - earlier.inst->mods.offset;
    return gap < pairingOf(*earlier.inst)->bytes && -gap < pairingOf(*later.inst)->bytes;
  }

  void visit(const Access& access) {
    for (unsigned at = waiting_.size(); at-- > 0;)
      if (comesBetween(waiting_[at], access)) waiting_.eraseAt(at);
    const Pairing* const pairing = pairingOf(*access.inst);
    if (!pairing) return;
    unsigned best = waiting_.size();
    std::optional<Fit> bestFit;
    for (unsigned at = waiting_.size(); at-- > 0 && (!bestFit || bestFit->baseBytes);) {
      const Inst& other = *waiting_[at].inst;
      if (other.opcode != access.inst->opcode || !(waiting_[at].base == access.base) ||
          other.memory.object != access.inst->memory.object)
        continue;
      const std::optional<Fit> fit = fitOffsets(other.mods.offset, access.inst->mods.offset, pairing->bytes);
      if (fit && (!bestFit || !fit->baseBytes)) {
        best = at;
        bestFit = fit;
      }
    }
    if (bestFit) {
      pairs_.push_back({waiting_[best], access, *bestFit});
      return waiting_.eraseAt(best);
    }
    if (waiting_.size() == kWindow) waiting_.eraseAt(0);
    waiting_.push_back(access);
  }

  Operand movedBase(const Pair& pair, const Inst& model, std::vector<Inst*>& out) {
    if (!pair.fit.baseBytes) return model.source(0);
    const Operand base = function_.addValue(1, Bank::Vector), distance = Operand::c32(pair.fit.baseBytes);
    if (pair.first.base.isConstant()) {
      out.push_back(function_.create(Pseudo::Copy, {base}, {Operand::c32(pair.first.base.bits + distance.bits)}));
    } else if (hasOp(target_, Op::VAddU32)) {
      out.push_back(function_.create(Op::VAddU32, {base}, {distance, model.source(0)}));
      out.back()->encoding = target_.hasLongLiterals ? Encoding::Default : Encoding::Short;
    } else {
      const Operand scalar = function_.addValue(1);
      out.push_back(function_.create(Pseudo::Copy, {scalar}, {distance}));
      out.push_back(function_.create(Op::VAddCoU32, {base, function_.addLaneMask(target_.maskDwords())},
                                     {scalar, model.source(0)}));
    }
    return base;
  }

  void emitPair(const Pair& pair, std::vector<Inst*>& out) {
    const bool reads = pair.first.inst->resultCount;
    const Inst& model = *(reads ? pair.first : pair.second).inst;
    const bool isRising = pair.first.inst->mods.offset < pair.second.inst->mods.offset;
    const Inst &low = *(isRising ? pair.first : pair.second).inst, &high = *(isRising ? pair.second : pair.first).inst;
    const Pairing& pairing = *pairingOf(model);
    const unsigned dwords = pairing.bytes / 4;
    SmallVector<Operand, 4> sources{movedBase(pair, model, out)};
    if (!reads) sources.push_back(low.source(1));
    if (!reads) sources.push_back(high.source(1));
    for (const Operand& source : model.sources())
      if (source.has(OperandFlag::Implicit)) sources.push_back(source);
    const Operand both = reads ? function_.addValue(2 * dwords, Bank::Vector) : Operand::off();
    Inst* const merged = function_.createLike(model, std::span(&both, reads), {sources.data(), sources.size()});
    merged->opcode = pair.fit.unitBytes == pairing.bytes ? pairing.pair : pairing.stridedPair;
    merged->mods.offset = (low.mods.offset - pair.fit.baseBytes) / pair.fit.unitBytes;
    merged->mods.offset1 = (high.mods.offset - pair.fit.baseBytes) / pair.fit.unitBytes;
    out.push_back(merged);
    if (!reads) return;
    out.push_back(function_.create(Pseudo::Copy, {low.result()}, {both.part(0, dwords)}));
    out.push_back(function_.create(Pseudo::Copy, {high.result()}, {both.part(dwords, dwords)}));
  }

  void rewrite(std::vector<Inst*>& insts) {
    std::sort(pairs_.begin(), pairs_.end(), [](const Pair& a, const Pair& b) { return a.position() < b.position(); });
    for (const Pair& pair : pairs_) insts[pair.first.position] = insts[pair.second.position] = nullptr;
    std::vector<Inst*> out;
    out.reserve(insts.size() + 2 * pairs_.size());
    auto next = pairs_.begin();
    for (uint32_t at = 0; at < insts.size(); ++at) {
      if (insts[at]) out.push_back(insts[at]);
      if (next != pairs_.end() && next->position() == at) emitPair(*next++, out);
    }
    insts = std::move(out);
  }

  Function& function_;
  const Target& target_;
  SmallVector<Access, kWindow> waiting_;
  std::vector<Pair> pairs_;
};
}  // namespace

void pairLdsAccesses(Function& function, const Target& target) {
  Pairer pairer(function, target);
  for (Block& block : function.blocks) pairer.run(block.insts);
}
}  // namespace swell
