#include "gcn/finish/hazards/forwarding.h"

#include <algorithm>

#include "gcn/finish/flow_forwards.h"
#include "gcn/finish/hazards/dependency_waits.h"
#include "gcn/finish/register_set.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// A result that is still in the vector ALU's pipeline. Its age is counted in vector ALU instructions.
struct RecentWrite {
  enum Kind : uint8_t { Transcendental, Wmma, ExecByCompare, Plain };
  Kind kind;
  uint8_t dwords;
  Reg reg;
  uint8_t age = 0;
  uint8_t events = 0;  ///< since then: transcendental instructions for Transcendental, writes to exec for Plain

  bool operator==(const RecentWrite&) const = default;
  bool overlaps(const Operand& operand) const { return operand.overlaps(reg, dwords); }
};
constexpr uint8_t kLifetimes[] = {6, 1, 1, 8};
constexpr uint8_t kTranscendentalsThatHide = 2, kMaxExecWrites = 3, kOldestLaterHalf = 4;

struct Pipeline {
  SmallVector<RecentWrite, 4> writes;
  SgprSet masksBeingRead;

  bool absorb(const Pipeline& other) {
    bool grew = masksBeingRead.absorb(other.masksBeingRead);
    for (const RecentWrite& write : other.writes) {
      if (writes.contains(write)) continue;
      writes.push_back(write);
      grew = true;
    }
    return grew;
  }

  template <class Predicate>
  void dropIf(Predicate isOver) {
    writes.resize(static_cast<size_t>(std::remove_if(writes.begin(), writes.end(), isOver) - writes.begin()));
  }
  void drainVgprWrites() {
    dropIf([](const RecentWrite& write) {
      return write.kind == RecentWrite::Transcendental || write.kind == RecentWrite::Plain;
    });
  }
};

bool isPermlane(const Inst& inst) {
  switch (inst.op()) {
    case Op::VPermlane16B32:
    case Op::VPermlanex16B32:
    case Op::VPermlane64B32:
    case Op::VPermlane16VarB32:
    case Op::VPermlanex16VarB32: return true;
    default: return false;
  }
}

bool writesExec(const Inst& inst, const OpInfo& row) {
  return row.has(Trait::WritesExec) || (inst.resultCount && inst.result().overlaps(Reg::Exec, 2));
}

bool reads(const Inst& inst, const RecentWrite& write) {
  return std::any_of(inst.sources().begin(), inst.sources().end(),
                     [&](const Operand& source) { return write.overlaps(source); });
}

class ForwardingHazards {
 public:
  ForwardingHazards(Function& function, const Target& target)
      : function_(function),
        hasTranscendentalHazard_(target.hasTransUseHazard),
        hasWave64Hazards_(target.hasWave64ForwardingHazards && target.waveSize == 64) {}

  void visit(Block& block, Pipeline& pipeline) {
    for (size_t at = 0; at < block.insts.size();) {
      const std::span<Inst* const> group = issueGroupAt(block, at);
      const Inst& inst = *group[0];
      if (!pipeline.writes.empty()) separate(block, at, group, pipeline);
      at += group.size();
      if (!inst.isHardware()) {
        if (inst.is(Pseudo::InlineAsm)) noteAssembly(inst, pipeline);
        continue;
      }
      const OpInfo& row = info(inst.op());
      if (row.isVectorAlu()) {
        stepVectorAlu(group, row, pipeline);
      } else if (!pipeline.writes.empty()) {
        stepOther(inst, row, pipeline);
      }
      if (hasWave64Hazards_ && (row.isVectorAlu() || row.isScalarAlu())) guardMasks(block, at, inst, row, pipeline);
    }
    insertions_.applyTo(block);
  }

 private:
  /// In wave64 each half of a source is forwarded under the exec of its own time.
  static bool readsAcrossExecWrite(const Inst& inst, const Pipeline& pipeline, const RecentWrite& older) {
    return older.events > 0 &&
           std::any_of(pipeline.writes.begin(), pipeline.writes.end(), [&](const RecentWrite& later) {
             return later.kind == RecentWrite::Plain && later.age <= kOldestLaterHalf && later.age < older.age &&
                    (later.events < older.events || older.events == kMaxExecWrites) && reads(inst, later);
           });
  }

  void separate(Block& block, size_t position, std::span<Inst* const> group, Pipeline& pipeline) {
    const Inst& first = *group[0];
    const bool isHardware = first.isHardware();
    const bool leavesFunction = first.is(Op::SSetpcB64) || (isHardware && info(first.op()).has(Trait::Call));
    if (!leavesFunction && !(isHardware ? info(first.op()).isVectorAlu() : first.is(Pseudo::InlineAsm))) return;

    bool needsDrain = false;
    Inst* filler = nullptr;
    for (const RecentWrite& write : pipeline.writes) {
      for (const Inst* inst : group) {
        switch (write.kind) {
          case RecentWrite::Transcendental: needsDrain |= leavesFunction || reads(*inst, write); break;
          case RecentWrite::Plain:
            needsDrain |= reads(*inst, write) && readsAcrossExecWrite(*inst, pipeline, write);
            break;
          case RecentWrite::Wmma:
            if (isHardware && multipliesResult(*inst, write)) filler = createVectorNop();
            break;
          case RecentWrite::ExecByCompare:
            if (isPermlane(*inst)) filler = createSelfMove(inst->source(0));
            break;
        }
      }
    }
    if (needsDrain) {
      addDependencyWait(function_, block, position, {.vaVdst = 0}, insertions_);
      pipeline.drainVgprWrites();
    }
    if (filler) {
      insertions_.addBefore(position, filler);
      stepVectorAlu({&filler, 1}, info(filler->op()), pipeline);
    }
  }

  /// Only the addend of a WMMA may be the result of the one before.
  static bool multipliesResult(const Inst& inst, const RecentWrite& write) {
    const OpInfo& row = info(inst.op());
    return row.unit == Unit::Matrix && (write.overlaps(inst.source(0)) || write.overlaps(inst.source(1)) ||
                                        (row.has(Trait::Sparse) && write.overlaps(inst.source(2))));
  }

  Inst* createVectorNop() {
    Inst* const nop = function_.allocate(Op::VNop, 0, 0);
    nop->encoding = Encoding::Short;
    return nop;
  }

  /// A v_nop would not do: it is dropped before it reaches the pipeline.
  Inst* createSelfMove(const Operand& source) {
    const Operand vector = Operand::ofReg(source.isReg() ? source.reg : vgpr(0));
    Inst* const move = function_.create(Op::VMovB32, {vector}, {vector.withFlags(source.flags & OperandFlag::Undef)});
    move->encoding = Encoding::Short;
    return move;
  }

  void stepVectorAlu(std::span<Inst* const> group, const OpInfo& row, Pipeline& pipeline) const {
    const bool isTranscendental = row.has(Trait::Transcendental);
    if (!pipeline.writes.empty()) {
      for (RecentWrite& write : pipeline.writes) {
        write.age += write.kind != RecentWrite::ExecByCompare || !group[0]->is(Op::VNop);
        write.events += isTranscendental && write.kind == RecentWrite::Transcendental;
      }
      pipeline.dropIf([](const RecentWrite& write) {
        return write.age >= kLifetimes[write.kind] ||
               (write.kind == RecentWrite::Transcendental && write.events >= kTranscendentalsThatHide);
      });
    }
    if (row.has(Trait::Compare) && writesExec(*group[0], row))
      pipeline.writes.push_back({RecentWrite::ExecByCompare, 0, Reg::Exec});
    for (const Operand& result : group[0]->results()) {
      if (!result.isReg() || isScalar(result.reg)) continue;
      if (isTranscendental && hasTranscendentalHazard_)
        pipeline.writes.push_back({RecentWrite::Transcendental, result.dwords, result.reg});
      if (row.unit == Unit::Matrix) pipeline.writes.push_back({RecentWrite::Wmma, result.dwords, result.reg});
      if (hasWave64Hazards_) pipeline.writes.push_back({RecentWrite::Plain, result.dwords, result.reg});
    }
  }

  static void stepOther(const Inst& inst, const OpInfo& row, Pipeline& pipeline) {
    // Memory instructions and exports issue only once the vector ALU has written its results.
    if (row.unit >= Unit::Lds || dependencyWaitOf(inst).vaVdst == 0) return pipeline.drainVgprWrites();
    if (!writesExec(inst, row)) return;
    for (RecentWrite& write : pipeline.writes)
      write.events += write.kind == RecentWrite::Plain && write.events < kMaxExecWrites;
  }

  void noteAssembly(const Inst& inst, Pipeline& pipeline) const {
    if (!hasTranscendentalHazard_) return;
    for (const Operand& result : inst.results()) {
      const RecentWrite write{RecentWrite::Transcendental, result.dwords, result.reg};
      if (result.isReg() && !isScalar(result.reg) && !pipeline.writes.contains(write)) pipeline.writes.push_back(write);
    }
  }

  /// The second half of a wave64 instruction reads its lane mask late, and may hide a write to it from later readers.
  void guardMasks(Block& block, size_t after, const Inst& inst, const OpInfo& row, Pipeline& pipeline) {
    DependencyWait wait;
    for (const Operand& result : inst.results()) {
      if (!result.isReg() || number(result.reg) >= number(Reg::Ttmp0) || !pipeline.masksBeingRead.hasAny(result))
        continue;
      (row.isScalarAlu() ? wait.saSdst : isSgpr(result.reg) ? wait.vaSdst : wait.vaVcc) = 0;
      pipeline.masksBeingRead.remove(result.reg, result.dwords);
    }
    const uint16_t there = after < block.insts.size() ? dependencyWaitOf(*block.insts[after]).pack() : 0xffff;
    if (there & ~wait.pack() & DependencyWait{}.pack()) addDependencyWait(function_, block, after, wait, insertions_);
    if (!row.isVectorAlu()) return;

    const auto isNamedSgpr = [](const Operand& source) { return source.isReg() && number(source.reg) < 108; };
    if (row.has(Trait::ReadsVcc)) pipeline.masksBeingRead.add(Reg::Vcc, 2);
    if (row.sources[2].type == OperandType::Mask && isNamedSgpr(inst.source(2)))
      pipeline.masksBeingRead.add(inst.source(2));
  }

  Function& function_;
  const bool hasTranscendentalHazard_, hasWave64Hazards_;
  Insertions insertions_;
};
}  // namespace

void resolveForwardingHazards(Function& function, const Target& target) {
  ForwardingHazards hazards(function, target);
  flowForwards(function, Pipeline{}, [&](BlockId block, Pipeline& state) { hazards.visit(function[block], state); });
}
}  // namespace swell
