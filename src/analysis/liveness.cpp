#include "analysis/liveness.h"

#include <algorithm>

#include "ir/copied_pieces.h"

namespace swell {
namespace {
/// Holes beyond these many are taken as live, which bounds the work for each use.
constexpr unsigned kMostHolesForUse = 12, kMostSegments = 48;
constexpr uint32_t kNone = 0xffffffff;
}  // namespace

/// One sweep settles every dword that is read only in its own block, and lists the other uses. Each of those is then
/// followed up the dominator tree, an unbroken run of blocks at a step.
class LivenessBuilder {
 public:
  explicit LivenessBuilder(Liveness& result)
      : result_(result), function_(result.function_), dwords_(result.dwordCount()) {}

  void build() {
    result_.runs_.resize(result_.dwordCount());
    result_.segments_.reserve(result_.dwordCount() + result_.dwordCount() / 4);
    result_.segments_.resize(result_.dwordCount());
    for (uint32_t block = 0; block < function_.blockCount(); ++block) sweep(block);
    for (const auto& [block, phi] : phis_) readPhiSources(block, *phi);
    for (const Remote& remote : remotes_) connectUses(remote.dword, remote.bank);
    for (const uint32_t dword : copied_)
      if (result_.segments_[dword].end == result_.segments_[dword].start && dwords_[dword].lastUse == kNone)
        result_.runs_[dword].count = 0;
  }

 private:
  struct Dword {
    uint32_t block = kNone;  ///< of its definition; kNone while it is undefined
    uint32_t lastUse = kNone;
  };
  struct Use {
    uint32_t block, end, previous;
  };
  struct Remote {
    uint32_t dword;
    Bank bank;
  };

  uint32_t firstDwordOf(const Operand& operand) const { return result_.dwordIndex(operand.id(), operand.first); }

  void define(uint32_t dword, uint32_t block, const Segment& segment) {
    if (dwords_[dword].lastUse != kNone) fail("a value is used before its definition in block {}", block);
    dwords_[dword].block = block;
    result_.segments_[dword] = segment;
    result_.runs_[dword] = {dword, 1};
  }

  void defineResults(const Inst& inst, uint32_t block, uint32_t point) {
    for (const Operand& result : inst.results()) {
      if (!result.isValue()) continue;
      for (uint32_t dword = firstDwordOf(result), end = dword + result.dwords; dword < end; ++dword)
        define(dword, block, {point, point + 1, dword});
    }
  }

  void defineCopies(const Inst& inst, uint32_t block, uint32_t point) {
    forEachCopiedPiece(inst, [&](const Operand& to, const Operand& from) {
      if (!to.isValue() || from.isUndef()) return;
      for (unsigned at = 0; at < to.dwords; ++at) {
        const uint32_t dword = firstDwordOf(to) + at;
        uint32_t content = dword;
        if (from.isValue()) {
          const uint32_t source = firstDwordOf(from) + at;
          if (dwords_[source].block == kNone) continue;
          // A scalar may change while lanes that have left a loop keep their copy of it.
          if (function_.isVector(from) == function_.isVector(to)) content = result_.segments_[source].content;
        }
        define(dword, block, {point, point, content});
        copied_.push_back(dword);
      }
    });
  }

  void read(const Operand& source, uint32_t block, uint32_t end) {
    for (uint32_t dword = firstDwordOf(source), last = dword + source.dwords; dword < last; ++dword) {
      Dword& state = dwords_[dword];
      if (state.block == block) {
        result_.segments_[dword].end = std::max(result_.segments_[dword].end, end);
      } else if (state.block == kNone) {
        state.lastUse = 0;  // for `define` to refuse
      } else if (state.lastUse != kNone && uses_[state.lastUse].block == block) {
        uses_[state.lastUse].end = std::max(uses_[state.lastUse].end, end);
      } else {
        if (state.lastUse == kNone) remotes_.push_back({dword, function_[source.value()].bank});
        uses_.push_back({block, end, state.lastUse});
        state.lastUse = uint32_t(uses_.size() - 1);
      }
    }
  }

  void sweep(uint32_t block) {
    uint32_t point = result_.entryPoint(block);
    for (const Inst* inst : function_.blocks[block].insts) {
      ++point;
      if (inst->is(Pseudo::Phi)) {
        defineResults(*inst, block, result_.entryPoint(block));
        phis_.emplace_back(block, inst);
        continue;
      }
      if (inst->is(Pseudo::DebugValue) || inst->is(Pseudo::ImplicitDef)) continue;
      for (const Operand& source : inst->sources())
        if (source.isValue()) read(source, block, point + source.has(OperandFlag::EarlyClobber));
      if (isCopyLike(*inst)) {
        defineCopies(*inst, block, point);
      } else {
        defineResults(*inst, block, point);
      }
    }
  }

  void readPhiSources(uint32_t block, const Inst& phi) {
    const BlockList& preds =
        Liveness::phiPreds(function_, function_.blocks[block], function_[phi.result().value()].bank);
    SWELL_CHECK(preds.size() == phi.sourceCount);
    for (uint32_t at = 0; at < phi.sourceCount; ++at)
      if (phi.source(at).isValue()) read(phi.source(at), index(preds[at]), result_.exitPoint(index(preds[at])) + 1);
  }

  void connectUses(uint32_t dword, Bank bank) {
    const Segment own = result_.segments_[dword];
    found_.assign(1, own);
    for (uint32_t use = dwords_[dword].lastUse; use != kNone; use = uses_[use].previous)
      connect(uses_[use].block, uses_[use].end, dwords_[dword].block, own.start, result_.approaches(bank));
    for (Segment& segment : found_) segment.content = own.content;
    if (found_.size() == 1) {
      result_.segments_[dword] = found_[0];
    } else {
      result_.runs_[dword] = {uint32_t(result_.segments_.size()), uint32_t(found_.size())};
      result_.segments_.insert(result_.segments_.end(), found_.begin(), found_.end());
    }
  }

  /// Covers every path from the definition, at `start` in block `home`, to the use that ends at `end` in `block`.
  void connect(uint32_t block, uint32_t end, uint32_t home, uint32_t start, const std::vector<Approach>& approaches) {
    const LoopRuns& loops = result_.loops_;
    if (block < home) fail("a value is used before its definition in block {}", home);
    for (unsigned holes = 0; block != home; ++holes) {
      // A loop that the definition is outside of needs the value again in each iteration.
      if (const uint32_t loop = loops.outermostAfter(block, home); loop != kNoBlock) {
        block = loop;
        end = result_.exitPoint(loops.last(loop)) + 1;
      }
      const Approach& top = approaches[approaches[block].unbrokenFrom];
      if (approaches[block].unbrokenFrom <= home || top.dominator < home || holes == kMostHolesForUse) break;
      cover(result_.entryPoint(top.firstBetween), end);
      block = top.dominator;
      end = result_.exitPoint(block) + 1;
    }
    cover(start, end);
  }

  void cover(uint32_t start, uint32_t end) {
    size_t first = 0;
    while (first < found_.size() && found_[first].end < start) ++first;
    size_t last = first;
    for (; last < found_.size() && found_[last].start <= end; ++last) {
      start = std::min(start, found_[last].start);
      end = std::max(end, found_[last].end);
    }
    if (first == last) {
      found_.insert(found_.begin() + ptrdiff_t(first), {start, end});
      if (found_.size() > kMostSegments) found_.assign(1, {found_.front().start, found_.back().end});
      return;
    }
    found_[first] = {start, end};
    found_.erase(found_.begin() + ptrdiff_t(first) + 1, found_.begin() + ptrdiff_t(last));
  }

  Liveness& result_;
  const Function& function_;
  std::vector<Dword> dwords_;
  std::vector<Use> uses_;
  std::vector<Remote> remotes_;
  std::vector<uint32_t> copied_;
  std::vector<std::pair<uint32_t, const Inst*>> phis_;
  std::vector<Segment> found_;
};

Liveness::Liveness(const Function& function)
    : function_(function), loops_(function), linear_(findApproaches(function, Graph::Linear)) {
  if (function.hasLogicalGraph) logical_ = findApproaches(function, Graph::Logical);
  blockStart_.resize(function.blockCount() + 1);
  for (uint32_t block = 0; block < function.blockCount(); ++block)
    blockStart_[block + 1] = blockStart_[block] + uint32_t(function.blocks[block].insts.size()) + 2;
  firstDword_.resize(function.valueCount() + 1);
  for (uint32_t value = 0; value < function.valueCount(); ++value)
    firstDword_[value + 1] = firstDword_[value] + function.values[value].dwords;
  LivenessBuilder(*this).build();
}

bool Liveness::isLiveAt(uint32_t dwordIndex, uint32_t point) const {
  for (const Segment& segment : segments(dwordIndex))
    if (point < segment.end) return point >= segment.start;
  return false;
}

uint32_t Liveness::liveOutDwords(ValueId value, BlockId block) const {
  const uint32_t first = firstDword_[index(value)], exit = exitPoint(index(block));
  uint32_t live = 0;
  for (uint32_t dword = first; dword < firstDword_[index(value) + 1]; ++dword)
    live |= uint32_t{isLiveAt(dword, exit)} << (dword - first);
  return live;
}

std::vector<uint32_t> Liveness::pressureAtPoints(Bank bank, std::span<const uint8_t> isLeftOut) const {
  std::vector<uint32_t> pressure(pointCount() + 1);
  for (uint32_t value = 0; value + 1 < firstDword_.size(); ++value) {
    if (function_.values[value].bank != bank || (value < isLeftOut.size() && isLeftOut[value])) continue;
    forEachSegmentOf(value, [&](const Segment& segment) {
      ++pressure[segment.start];
      --pressure[segment.end];
    });
  }
  pressure.pop_back();
  for (size_t point = 1; point < pressure.size(); ++point) pressure[point] += pressure[point - 1];
  return pressure;
}

std::array<uint32_t, kBankCount> Liveness::peakPressures(std::span<const uint8_t> isLeftOut) const {
  using Counts = std::array<uint32_t, kBankCount>;
  std::vector<Counts> change(pointCount() + 1);
  for (uint32_t value = 0; value + 1 < firstDword_.size(); ++value) {
    if (isLeftOut[value]) continue;
    const auto bank = static_cast<unsigned>(function_.values[value].bank);
    forEachSegmentOf(value, [&](const Segment& segment) {
      ++change[segment.start][bank];
      --change[segment.end][bank];
    });
  }
  Counts now{}, peak{};
  for (const Counts& step : change)
    for (unsigned bank = 0; bank < kBankCount; ++bank) peak[bank] = std::max(peak[bank], now[bank] += step[bank]);
  return peak;
}

std::vector<BlockPressure> Liveness::blockPressures() const {
  std::vector<Pressure> change(pointCount() + 1);
  for (uint32_t value = 0; value + 1 < firstDword_.size(); ++value) {
    uint32_t Pressure::* const file =
        function_.values[value].bank == Bank::Scalar ? &Pressure::scalar : &Pressure::vector;
    forEachSegmentOf(value, [&](const Segment& segment) {
      ++(change[segment.start].*file);
      --(change[segment.end].*file);
    });
  }
  std::vector<BlockPressure> pressures(blockStart_.size() - 1);
  Pressure now;
  for (uint32_t block = 0; block < pressures.size(); ++block) {
    for (uint32_t point = entryPoint(block); point <= exitPoint(block); ++point) {
      now.scalar += change[point].scalar;
      now.vector += change[point].vector;
      if (point == entryPoint(block)) pressures[block].entry = now;
      pressures[block].peak = higherOf(pressures[block].peak, now);
    }
    pressures[block].exit = now;
  }
  return pressures;
}
}  // namespace swell
