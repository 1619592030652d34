// One walk down the blocks. Each source is first followed through copies and Packs to the dwords that it really reads.
// A pure instruction is then looked up in a small table: if an equal one is available here, that takes its place. If
// not, it enters the table, and moves out of the loops that leave its sources alone. Writes to SCC and M0 are no
// values, so they are only compared with the last writer in the block.
#include "gcn/combine/number_values.h"

#include <algorithm>
#include <bit>

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "isa/op_info.h"

namespace swell {
namespace {
bool haveSameSources(const Inst& a, const Inst& b) {
  return a.opcode == b.opcode && a.encoding == b.encoding && a.mods == b.mods && a.flags == b.flags &&
         a.resultCount == b.resultCount && std::ranges::equal(a.sources(), b.sources());
}

uint32_t hashOf(const Inst& inst) {
  uint64_t hash = inst.opcode.number;
  for (const Operand& source : inst.sources())
    hash = (hash ^ source.bits ^ uint64_t{source.first} << 40) * 0x9e3779b97f4a7c15;
  return static_cast<uint32_t>(hash >> 32);
}

class ValueNumbering {
 public:
  explicit ValueNumbering(Function& function)
      : function_(function),
        dominators_(function),
        replacements_(function.valueCount()),
        homes_(function.valueCount(), BlockId(0)),
        hoisted_(function.blockCount()) {
    size_t count = 0;
    for (const Block& block : function.blocks) count += block.insts.size();
    table_.resize(std::bit_ceil(std::min(2 * count, kMostEntries)));
  }

  void run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      block_ = BlockId(at);
      sccWriter_ = m0Writer_ = nullptr;
      std::erase_if(function_[block_].insts, [&](Inst* inst) { return !visit(*inst); });
    }
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      for (Inst* const phi : phisOf(function_.blocks[at]))
        for (Operand& source : phi->sources()) forward(source, Reader::Move);
      insts.insert(insts.end() - 1, hoisted_[at].begin(), hoisted_[at].end());
    }
  }

 private:
  /// A newer instruction takes the place of one with the same hash, which bounds the table and how long shared values
  /// live.
  static constexpr size_t kMostEntries = 4096;
  struct Entry {
    const Inst* inst = nullptr;
    BlockId block = BlockId::None;
    uint32_t hash = 0;
  };

  /// A copy, a Pack or a Phi takes a constant wherever it takes a value.
  enum class Reader : uint8_t { Move, Other };

  bool inSameBank(const Operand& a, const Operand& b) const {
    return function_[a.value()].bank == function_[b.value()].bank;
  }

  static void redirect(Operand& source, const Operand& whole, unsigned first) {
    source.bits = whole.bits;
    source.first = static_cast<uint8_t>(whole.first + first);
  }

  /// A tuple's registers are aligned, so only some runs of it can be read as one.
  bool canRead(const Operand& whole, unsigned first, unsigned dwords) const {
    return (whole.first + first) % std::min(std::bit_ceil(dwords), function_.isVector(whole) ? 2U : 4U) == 0;
  }

  void forward(Operand& source, Reader reader) const {
    if (!source.isValue()) return;
    if (const Operand& other = replacements_[source.id()]; other.isValue()) redirect(source, other, source.first);
    const Inst* const pack = function_.definitionOf(source);
    if (!pack || !pack->is(Pseudo::Pack) || source.dwords == pack->result().dwords) return;
    unsigned start = 0;
    for (const Operand& piece : pack->sources()) {
      const unsigned inside = source.first - start;
      if (source.first >= start && inside + source.dwords <= piece.dwords) {
        if (piece.isValue() && inSameBank(source, piece) && canRead(piece, inside, source.dwords))
          redirect(source, piece, inside);
        if (piece.isConstant() && reader == Reader::Move) source = piece.part(inside, source.dwords);
        return;
      }
      start += piece.dwords;
    }
  }

  /// The run of one value that a Copy or a Pack only repeats, or Off.
  Operand repeatedRun(const Inst& inst) const {
    Operand run = inst.source(0);
    if (!run.isValue() || !inst.result().isValue() || !inSameBank(run, inst.result())) return {};
    for (const Operand& piece : inst.sources().subspan(1)) {
      if (!piece.isValue() || piece.value() != run.value() || piece.first != run.first + run.dwords) return {};
      run.dwords = static_cast<uint8_t>(run.dwords + piece.dwords);
    }
    return canRead(run, 0, run.dwords) ? run : Operand{};
  }

  /// Whether its results follow from its sources alone, in each active lane.
  bool isPure(const Inst& inst) const {
    if (inst.resultCount == 0 || inst.has(InstFlag::Pinned | InstFlag::WholeWave)) return false;
    if (!inst.isHardware() && !inst.is(Pseudo::Copy) && !inst.is(Pseudo::Pack) && !inst.is(Pseudo::PcRelativeAddress))
      return false;
    if (inst.isHardware()) {
      const OpInfo& row = info(inst.op());
      const bool isAlu = row.unit == Unit::VectorAlu || row.unit == Unit::ScalarAlu;
      const bool crossesLanes =
          row.has(Trait::CrossLane) || (inst.encoding >= Encoding::Dpp16 && inst.encoding <= Encoding::LongDpp8);
      // A ballot is a compare into a plain scalar, whose bits for inactive lanes must be 0.
      if (row.has(Trait::Compare) && inst.result().isValue() && !function_[inst.result().value()].isLaneMask)
        return false;
      if (!isAlu || row.has(Trait::SideEffects | Trait::WritesMode) || crossesLanes) return false;
    }
    for (const Operand& operand : inst.operands())
      if (operand.isReg() ? !operand.has(OperandFlag::Dead) : operand.has(OperandFlag::Fixed)) return false;
    return true;
  }

  /// The block that an instruction is best in: before the loops that leave its sources alone.
  BlockId bestBlockFor(const Inst& inst) const {
    BlockId best = block_;
    if (function_[best].loop == BlockId::None || inst.is(Pseudo::Pack)) return best;
    BlockId latest = BlockId(0);
    for (const Operand& source : inst.sources())
      if (source.isValue()) latest = std::max(latest, homes_[source.id()]);
    // What needs a VGPR leaves only a loop that always runs it, and only the innermost.
    const bool isVector = function_.isVector(inst.result());
    for (BlockId loop = function_[best].loop; loop != BlockId::None && latest < loop; loop = function_[best].loop) {
      if (isVector && (best != block_ || !dominators_.dominates(block_, function_[loop].loopEnd))) break;
      best = function_[loop].preds[0];
    }
    return best;
  }

  /// Scalars and masks do not outlast their loop, and a mask tells `linearize` most where it is made.
  bool isAvailable(const Entry& entry, const Inst& inst) const {
    if (entry.block == block_) return true;
    const bool isCheapAgain =
        inst.is(Pseudo::Pack) ||
        (inst.is(Pseudo::Copy) && function_[block_].loop == BlockId::None && inst.source(0).isConstant());
    return !isCheapAgain && dominators_.dominates(entry.block, block_) &&
           loopContains(function_, function_[entry.block].loop, block_);
  }

  bool isSame(const Entry& entry, const Inst& inst) const {
    return entry.inst && haveSameSources(*entry.inst, inst) && entry.inst->result().dwords == inst.result().dwords &&
           inSameBank(entry.inst->result(), inst.result());
  }

  /// The entry of an equal instruction, or an empty one, or else the first of those that it may take.
  Entry& entryFor(const Inst& inst, uint32_t hash) {
    constexpr unsigned kWays = 4;
    for (unsigned way = 0; way < kWays; ++way) {
      Entry& entry = table_[(hash ^ way) & (table_.size() - 1)];
      if (!entry.inst || (entry.hash == hash && isSame(entry, inst))) return entry;
    }
    return table_[hash & (table_.size() - 1)];
  }

  /// Returns whether the instruction stays where it is.
  bool share(Inst& inst) {
    const uint32_t hash = hashOf(inst);
    Entry& entry = entryFor(inst, hash);
    if (entry.hash == hash && isSame(entry, inst) && isAvailable(entry, inst)) {
      for (unsigned at = 0; at < inst.resultCount; ++at)
        if (inst.result(at).isValue()) replacements_[inst.result(at).id()] = entry.inst->result(at);
      return false;
    }
    entry = {&inst, bestBlockFor(inst), hash};
    for (const Operand& result : inst.results())
      if (result.isValue()) homes_[result.id()] = entry.block;
    if (entry.block != block_) hoisted_[index(entry.block)].push_back(&inst);
    return entry.block == block_;
  }

  /// Returns false if SCC or M0 already holds what the instruction would put there.
  bool trackRegisters(const Inst& inst) {
    if (inst.resultCount == 1 && inst.result().isReg(Reg::M0) && m0Writer_ && haveSameSources(*m0Writer_, inst))
      return false;
    if (inst.resultCount == 1 && hasLiveScc(inst) && sccWriter_ && haveSameSources(*sccWriter_, inst)) return false;
    const bool clobbersAll = inst.is(Pseudo::Call) || inst.is(Pseudo::InlineAsm);
    if (clobbersAll) sccWriter_ = m0Writer_ = nullptr;
    for (const Operand& result : inst.results()) {
      if (result.isReg(Reg::Scc)) sccWriter_ = inst.resultCount == 1 && hasLiveScc(inst) ? &inst : nullptr;
      if (result.isReg(Reg::M0)) m0Writer_ = inst.is(Op::SMovB32) ? &inst : nullptr;
    }
    return true;
  }

  bool visit(Inst& inst) {
    const bool moves = inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack);
    if (!inst.is(Pseudo::Phi))
      for (Operand& source : inst.sources()) forward(source, moves ? Reader::Move : Reader::Other);
    if (moves && !inst.has(InstFlag::Pinned | InstFlag::WholeWave)) {
      if (const Operand run = repeatedRun(inst); run.isValue()) {
        replacements_[inst.result().id()] = run;
        return false;
      }
    }
    if (isPure(inst)) {
      if (!share(inst)) return false;
    } else {
      for (const Operand& result : inst.results())
        if (result.isValue()) homes_[result.id()] = block_;
    }
    return trackRegisters(inst);
  }

  Function& function_;
  const Dominators dominators_;
  std::vector<Operand> replacements_;
  std::vector<BlockId> homes_;
  std::vector<std::vector<Inst*>> hoisted_;  ///< for the end of each preheader
  std::vector<Entry> table_;
  BlockId block_ = BlockId::None;
  const Inst* sccWriter_ = nullptr;
  const Inst* m0Writer_ = nullptr;
};
}  // namespace

void numberMachineValues(Function& function, const Target& /*target*/) { ValueNumbering(function).run(); }
}  // namespace swell
