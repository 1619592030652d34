#include "opt/merge_accesses.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "analysis/memory_order.h"
#include "ir/generic_access.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
struct Access {
  Inst* inst;
  uint64_t group;     ///< the base, the address space and whether it stores
  uint32_t interval;  ///< accesses of a group with the same number may pass each other
  uint32_t position;
  int64_t offsetBytes;
  uint32_t bytes;
};

/// Numbers the stretches of a block in which accesses to an object may be reordered. A merged load takes the place of
/// its first part, and a merged store that of its last.
class Intervals {
 public:
  uint32_t ofLoad(const MemoryUse& load, uint32_t position) {
    if (load.is(MemoryUse::Kind::ConstantRead)) return 0;
    record(load, accesses_, {position, position, 0});
    return load.isUnclobbered ? barrierToUnclobbered_ : std::max(barrier_, newest(load, stores_).position);
  }

  uint32_t ofStore(const MemoryUse& store, uint64_t group, uint32_t position) {
    const Mark last = newest(store, accesses_);
    const Mark mark{position, last.position > barrier_ && last.group == group ? last.interval : position, group};
    record(store, stores_, mark);
    record(store, accesses_, mark);
    return mark.interval;
  }

  void addBarrier(const MemoryUse& use, uint32_t position) {
    constexpr MemoryUse kUnclobbered{.kind = MemoryUse::Kind::Read, .isUnclobbered = true};
    barrier_ = position;
    if (!use.is(MemoryUse::Kind::Barrier) || mustFollow(use, kUnclobbered)) barrierToUnclobbered_ = position;
  }

 private:
  struct Mark {
    uint32_t position = 0, interval = 0;
    uint64_t group = 0;
  };
  static constexpr unsigned kObjects = 8;
  /// The last access to each object of a Memory; objects share places, which only merges less.
  struct History {
    Mark any, unknown, objects[kObjects];
  };
  using Histories = History[std::size(kMemories)];

  static const Mark& later(const Mark& a, const Mark& b) { return a.position > b.position ? a : b; }

  static Mark newest(const MemoryUse& use, const Histories& histories) {
    Mark found;
    for (const Memory memory : kMemories) {
      if (!use.reaches(memory)) continue;
      const History& history = histories[unsigned(memory)];
      found = later(found, use.object ? later(history.unknown, history.objects[use.object % kObjects]) : history.any);
    }
    return found;
  }

  static void record(const MemoryUse& use, Histories& histories, const Mark& mark) {
    for (const Memory memory : kMemories) {
      if (!use.reaches(memory)) continue;
      History& history = histories[unsigned(memory)];
      history.any = (use.object ? history.objects[use.object % kObjects] : history.unknown) = mark;
    }
  }

  Histories stores_, accesses_;
  uint32_t barrier_ = 0, barrierToUnclobbered_ = 0;
};

/// Accesses may merge only if this is the same for them.
uint64_t groupOf(const Inst& access, const Operand& base) {
  return base.id() | uint64_t{base.first} << 32 | uint64_t(base.kind) << 40 | uint64_t(access.memory.space) << 48 |
         uint64_t{access.memory.isNontemporal} << 55 | uint64_t{access.is(Generic::Store)} << 56;
}

class Merger {
 public:
  Merger(Function& function, const Target& target) : function_(function), target_(target), builder_(function) {}

  void run() {
    for (Block& block : function_.blocks) {
      gather(block.insts);
      if (accesses_.size() < 2) continue;
      std::sort(accesses_.begin(), accesses_.end(), [](const Access& a, const Access& b) {
        return std::tie(a.group, a.interval, a.offsetBytes, a.position) <
               std::tie(b.group, b.interval, b.offsetBytes, b.position);
      });
      for (size_t first = 0, end = 0; first < accesses_.size(); first = end) {
        while (end < accesses_.size() && accesses_[end].group == accesses_[first].group &&
               accesses_[end].interval == accesses_[first].interval)
          ++end;
        findRuns(std::span(accesses_).subspan(first, end - first));
      }
      if (!runs_.empty()) rewrite(block.insts);
    }
    if (forwarded_) resolveAllSources(function_);
  }

 private:
  struct Run {
    std::span<const Access> accesses;
    uint32_t position;
    unsigned alignLog2;
  };

  void gather(const std::vector<Inst*>& insts) {
    accesses_.clear();
    intervals_.addBarrier(MemoryUse::barrier(), ++clock_);
    for (uint32_t at = 0; at < insts.size(); ++at) {
      Inst& inst = *insts[at];
      const uint32_t position = ++clock_;
      if (isArithmetic(inst)) continue;
      const MemoryUse use = memoryUseOf(inst);
      const bool stores = inst.is(Generic::Store);
      if (!(stores || inst.is(Generic::Load)) || use.is(MemoryUse::Kind::Barrier)) {
        if (!use.is(MemoryUse::Kind::None)) intervals_.addBarrier(use, position);
        continue;
      }
      const auto [base, offsetBytes] = plainAddressOf(inst);
      const uint64_t group = groupOf(inst, base);
      const uint32_t interval = stores ? intervals_.ofStore(use, group, position) : intervals_.ofLoad(use, position);
      if (base.isValue() || base == Operand::c32(0) || base.kind == Operand::Kind::Frame)
        accesses_.push_back({&inst, group, interval, at, offsetBytes, bytesMovedBy(inst)});
    }
  }

  bool isScalar(const Inst& inst) const {
    const MemoryAccess& memory = inst.memory;
    return inst.is(Generic::Load) && !function_.isDivergent(inst.result()) &&
           (memory.space == AddressSpace::Constant ||
            (memory.space == AddressSpace::Global && (memory.isInvariant || memory.isUnclobbered)));
  }

  bool isWorthwhile(const Inst& first, uint32_t bytes, unsigned alignLog2) const {
    if (bytes % 4 || (alignLog2 < 2 && (first.memory.space != AddressSpace::Global || !target_.hasGlobalInstructions)))
      return false;
    if (isScalar(first) && alignLog2 >= 2) return std::has_single_bit(bytes);
    // LDS accesses that are not aligned to their size are paired after selection instead.
    if (first.memory.space == AddressSpace::Local) return bytes <= 16 && 1U << alignLog2 >= bytes;
    return bytes <= 16;
  }

  /// What the accesses of one base together tell of the alignment at an offset.
  static unsigned alignLog2At(int64_t offset, const Access& witness) {
    const auto distance = static_cast<uint32_t>(offset - witness.offsetBytes);
    return std::min<unsigned>(witness.inst->memory.alignLog2, std::countr_zero(distance));
  }

  /// How many accesses from the first on are best made as one.
  size_t runLength(std::span<const Access> accesses, unsigned alignLog2) const {
    constexpr int64_t kMostBytes = 64;
    const Access& head = accesses[0];
    const bool scalar = isScalar(*head.inst) && alignLog2 >= 2;
    size_t count = 1;
    int64_t bytes = 0, unusedBytes = 0;
    for (size_t at = 0; at < accesses.size(); ++at) {
      const Access& next = accesses[at];
      const int64_t start = next.offsetBytes - head.offsetBytes;
      // The scalar cache gives what lies between two constants for the price of a register.
      const bool maySkip = scalar && head.inst->memory.isInvariant && next.inst->memory.isInvariant;
      // A run of SGPRs can be read as one only at a multiple of its size.
      const uint32_t step = std::min(std::bit_floor(next.bytes), scalar ? 16U : 4U);
      // Putting four bytes together takes as many instructions as it saves.
      const bool isStoredByte = next.bytes == 1 && next.inst->is(Generic::Store);
      if (start < bytes || (start > bytes && !maySkip) || isStoredByte || start % step ||
          isScalar(*next.inst) != isScalar(*head.inst) || start + next.bytes > kMostBytes)
        break;
      unusedBytes += start - bytes;
      bytes = start + next.bytes;
      if (4 * unusedBytes <= bytes && isWorthwhile(*head.inst, uint32_t(bytes), alignLog2)) count = at + 1;
    }
    return count;
  }

  void findRuns(std::span<const Access> group) {
    if (group.size() < 2) return;
    const bool stores = group[0].inst->is(Generic::Store);
    const Access* bestAligned = group.data();
    for (size_t at = 1; at < group.size(); ++at) {
      if (stores && group[at].offsetBytes < group[at - 1].offsetBytes + group[at - 1].bytes) return;
      if (group[at].inst->memory.alignLog2 > bestAligned->inst->memory.alignLog2) bestAligned = &group[at];
    }
    for (size_t first = 0; first < group.size();) {
      const Access& head = group[first];
      const unsigned alignLog2 =
          std::max<unsigned>(head.inst->memory.alignLog2, alignLog2At(head.offsetBytes, *bestAligned));
      const size_t count = runLength(group.subspan(first), alignLog2);
      if (count > 1) {
        const auto run = group.subspan(first, count);
        const auto [earliest, latest] = std::ranges::minmax(run, {}, &Access::position);
        runs_.push_back({run, stores ? latest.position : earliest.position, alignLog2});
      }
      first += count;
    }
  }

  Inst* appendMerged(const Run& run, std::span<const Operand> results, std::initializer_list<Operand> sources) {
    Inst* const merged =
        function_.createLike(*run.accesses[0].inst, results, std::span(sources.begin(), sources.size()));
    merged->type = Type::I32;
    merged->setVariant(Extension::Zero);
    merged->memory.alignLog2 = run.alignLog2 & 15;
    for (const Access& access : run.accesses) {
      merged->memory.isInvariant &= access.inst->memory.isInvariant;
      merged->memory.isUnclobbered &= access.inst->memory.isUnclobbered;
      if (access.inst->memory.object != merged->memory.object) merged->memory.object = 0;
    }
    builder_.output->push_back(merged);
    return merged;
  }

  /// A value has the bank of the most divergent of `inputs`.
  Operand inBankOf(Operand value, std::initializer_list<Operand> inputs) {
    for (const Operand& input : inputs)
      if (value.isValue() && value.id() >= firstNewValue_ && function_.isDivergent(input))
        function_.setDivergent(value, true);
    return value;
  }

  Operand fieldOf(const Operand& dword, unsigned first, unsigned bits, Extension extension) {
    const bool isSigned = extension == Extension::Sign;
    if (first == 0) return builder_.extendInPlace(dword, bits, extension);
    if (first + bits == 32) return isSigned ? builder_.ashr(dword, first) : builder_.lshr(dword, first);
    return builder_.emit(isSigned ? Generic::ExtractS : Generic::ExtractU, Type::I32,
                         {dword, Operand::c32(first), Operand::c32(bits)});
  }

  void mergeLoads(const Run& run) {
    const Access &head = run.accesses.front(), &tail = run.accesses.back();
    const Operand all = function_.addValue((tail.offsetBytes + tail.bytes - head.offsetBytes) / 4,
                                           function_[head.inst->result().value()].bank);
    appendMerged(run, std::span(&all, 1), {head.inst->source(0)});
    for (const Access& access : run.accesses) {
      const auto start = static_cast<unsigned>(access.offsetBytes - head.offsetBytes);
      Operand piece = all.part(start / 4, (access.bytes + 3) / 4);
      if (access.bytes < 4)
        piece = fieldOf(piece, 8 * (start % 4), 8 * access.bytes, signedIf(isSignedLoad(*access.inst)));
      forward(function_, access.inst->result(), inBankOf(piece, {all}));
    }
    forwarded_ = true;
  }

  void mergeStores(const Run& run) {
    OperandList pieces;
    Operand anyVector;
    for (size_t at = 0; at < run.accesses.size(); ++at) {
      Operand piece = resolve(function_, run.accesses[at].inst->source(1));
      if (run.accesses[at].bytes == 2) {
        // Poison in one half must not spread to the other.
        const Operand other = resolve(function_, run.accesses[++at].inst->source(1));
        const Operand upper = other.isUndef() ? other : inBankOf(builder_.freeze(other), {other});
        piece = piece.isUndef() ? piece : inBankOf(builder_.freeze(piece), {piece});
        piece = inBankOf(builder_.emit(Generic::PackHalves, Type::I32, {piece, upper}), {piece, upper});
      }
      if (function_.isDivergent(piece)) anyVector = piece;
      pieces.push_back(piece);
    }
    const Operand all =
        pieces.size() == 1 ? pieces[0] : inBankOf(builder_.pack({pieces.data(), pieces.size()}), {anyVector});
    appendMerged(run, {}, {run.accesses[0].inst->source(0), all});
  }

  void rewrite(std::vector<Inst*>& insts) {
    std::sort(runs_.begin(), runs_.end(), [](const Run& a, const Run& b) { return a.position < b.position; });
    for (const Run& run : runs_)
      for (const Access& access : run.accesses) insts[access.position] = nullptr;
    std::vector<Inst*> out;
    out.reserve(insts.size());
    builder_.output = &out;
    auto next = runs_.begin();
    for (uint32_t at = 0; at < insts.size(); ++at) {
      if (insts[at]) out.push_back(insts[at]);
      if (next == runs_.end() || next->position != at) continue;
      builder_.location = next->accesses[0].inst->location;
      next->accesses[0].inst->is(Generic::Store) ? mergeStores(*next) : mergeLoads(*next);
      ++next;
    }
    insts = std::move(out);
    runs_.clear();
  }

  Function& function_;
  const Target& target_;
  GenericBuilder builder_;
  const uint32_t firstNewValue_ = function_.valueCount();
  Intervals intervals_;
  uint32_t clock_ = 0;  ///< counts on through the function, so that the marks of earlier blocks are harmless
  std::vector<Access> accesses_;
  std::vector<Run> runs_;
  bool forwarded_ = false;
};
}  // namespace

void mergeAccesses(Function& function, const Target& target) { Merger(function, target).run(); }
}  // namespace swell
