#include "gcn/finish/delay_alu.h"

#include <algorithm>

#include "gcn/finish/hazards/dependency_waits.h"
#include "ir/estimated_cycles.h"

namespace swell {
namespace {
constexpr unsigned kFurthestValu = 4, kFurthestTranscendental = 3, kLongestSaluDelay = 3, kLongestSkip = 5;

/// The last ALU instruction to write a register.
struct Writer {
  enum Kind : uint8_t { Valu, Transcendental, Salu };
  uint32_t readyAt = 0;
  uint32_t ordinal : 30 = 0;  ///< among those of its kind
  Kind kind : 2 = Valu;
};

class AluDelays {
 public:
  AluDelays(Function& function, const Target& target) : function_(function), estimator_(target) {}

  void run(Block& block) {
    constexpr unsigned kPastEveryResult = 64;
    now_ += kPastEveryResult;
    open_ = nullptr;
    for (size_t at = 0; at < block.insts.size();) {
      const std::span<Inst* const> group = issueGroupAt(block, at);
      const Inst& inst = *group[0];
      if (!inst.isHardware()) {
        open_ = nullptr;
      } else if (const OpInfo& row = info(inst.op()); row.isVectorAlu() || row.isScalarAlu()) {
        if (!inst.has(InstFlag::BundledWithPrevious)) delay(at, group, row);
        noteResults(group, row);
      } else if (row.unit >= Unit::Lds || dependencyWaitOf(inst).vaVdst == 0) {
        now_ += kPastEveryResult;
      } else {
        ++now_;
      }
      ++sinceOpen_;
      at += group.size();
    }
    insertions_.applyTo(block);
  }

 private:
  void delay(size_t position, std::span<Inst* const> group, const OpInfo& row) {
    unsigned nearest[3] = {~0U, ~0U, ~0U};
    uint32_t start = now_;
    for (const Inst* inst : group) {
      for (const Operand& source : inst->sources()) {
        if (!source.isReg()) continue;
        for (unsigned reg = number(source.reg); reg < number(source.reg) + source.dwords; ++reg) {
          const Writer& writer = writers_[reg];
          // The scalar unit waits for its operands by itself, without holding up other waves' vector work.
          if (writer.readyAt <= now_ || row.isScalarAlu()) continue;
          const unsigned back =
              writer.kind == Writer::Salu ? writer.readyAt - now_ : issued_[writer.kind] - writer.ordinal;
          nearest[writer.kind] = std::min(nearest[writer.kind], back);
          start = std::max(start, writer.readyAt);
        }
      }
    }
    if (start == now_) return;
    now_ = start;

    SmallVector<uint8_t, 3> codes;
    if (nearest[Writer::Transcendental] <= kFurthestTranscendental)
      codes.push_back(static_cast<uint8_t>(AluDelay::Trans1 + nearest[Writer::Transcendental] - 1));
    if (nearest[Writer::Valu] <= kFurthestValu)
      codes.push_back(static_cast<uint8_t>(AluDelay::Valu1 + nearest[Writer::Valu] - 1));
    if (codes.empty() && nearest[Writer::Salu] <= kLongestSaluDelay)
      codes.push_back(static_cast<uint8_t>(AluDelay::SaluCycle1 + nearest[Writer::Salu] - 1));
    if (!codes.empty()) place(position, codes[0], codes.size() > 1 ? codes[1] : uint8_t{AluDelay::None});
  }

  /// An s_delay_alu has room for a second delay, of an instruction a little further on.
  void place(size_t position, uint8_t first, uint8_t second) {
    if (open_ && second == AluDelay::None && sinceOpen_ <= kLongestSkip) {
      open_->source(0).bits |= AluDelay{.skip = static_cast<uint8_t>(sinceOpen_), .second = first}.pack();
      open_ = nullptr;
      return;
    }
    Inst* const inst = createControl(function_, Op::SDelayAlu, AluDelay{.first = first, .second = second}.pack());
    insertions_.addBefore(position, inst);
    open_ = second == AluDelay::None ? inst : nullptr;
    sinceOpen_ = 0;
  }

  void noteResults(std::span<Inst* const> group, const OpInfo& row) {
    const EstimatedCycles cycles = estimator_.of(*group[0]);
    const Writer::Kind kind = row.isScalarAlu()                ? Writer::Salu
                              : row.has(Trait::Transcendental) ? Writer::Transcendental
                                                               : Writer::Valu;
    const Writer writer{now_ + cycles.result, issued_[kind]++, kind};
    for (const Inst* inst : group)
      for (const Operand& result : inst->results())
        if (result.isReg()) std::fill_n(writers_ + number(result.reg), result.dwords, writer);
    now_ += row.unit == Unit::Matrix ? cycles.result : cycles.issue;
  }

  Function& function_;
  const CycleEstimator estimator_;
  Insertions insertions_;
  Writer writers_[kRegCount];
  uint32_t issued_[3] = {};
  uint32_t now_ = 0;
  Inst* open_ = nullptr;  ///< the last s_delay_alu, while its second half is free
  unsigned sinceOpen_ = 0;
};
}  // namespace

void insertAluDelays(Function& function, const Target& target) {
  if (!target.hasDelayAlu) return;
  AluDelays delays(function, target);
  for (Block& block : function.blocks) delays.run(block);
}
}  // namespace swell
