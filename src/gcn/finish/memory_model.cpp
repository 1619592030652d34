#include "gcn/finish/memory_model.h"

#include "gcn/finish/insertions.h"
#include "gcn/finish/waits/counted_events.h"
#include "ir/module.h"
#include "ir/pseudo.h"
#include "isa/ordering_mark.h"

namespace swell {
namespace {
/// The bits that make an access coherent across a workgroup that spans two caches, an agent and the system.
struct CoherenceBits {
  uint8_t workgroup = 0, agent = 0, system = 0;
};
struct CacheRules {
  CoherenceBits load, store, atomic;
  uint8_t volatileLoad, volatileStore, nontemporalLoad, nontemporalStore;
};

constexpr uint8_t kGlc = CachePolicy::Glc, kSlc = CachePolicy::Slc, kDlc = CachePolicy::Dlc, kSc1 = CachePolicy::Sc1;
constexpr CoherenceBits kScBits{kGlc, kSc1, kGlc | kSc1};
constexpr CoherenceBits kScopeField{1 << CachePolicy::ScopeShift, 2 << CachePolicy::ScopeShift,
                                    3 << CachePolicy::ScopeShift};
constexpr uint8_t kNontemporalHint = 1;
constexpr CacheRules rulesOf(Caches caches) {
  constexpr uint8_t kStreaming = kGlc | kSlc, kPastL1 = kGlc | kDlc, kSystem = kScopeField.system;
  switch (caches) {
    case Caches::L1:
    case Caches::L1AndSystemL2: return {{0, kGlc, kGlc}, {}, {}, kGlc, 0, kStreaming, kStreaming};
    case Caches::ScopeBits: return {kScBits, kScBits, {0, 0, kSc1}, kScBits.system, kScBits.system, kSlc, kSlc};
    case Caches::L0AndL1: return {{kGlc, kPastL1, kPastL1}, {}, {}, kPastL1, 0, kSlc, kStreaming};
    case Caches::L0AndL1AndMall: return {{kGlc, kGlc, kGlc}, {}, {}, kGlc | kDlc, kDlc, kSlc | kDlc, kStreaming | kDlc};
    case Caches::ScopeField: break;
  }
  return {kScopeField, kScopeField, kScopeField, kSystem, kSystem, kNontemporalHint, kNontemporalHint};
}

struct Memories {
  bool global = false, lds = false;
};

Memories memoriesOf(const Inst& inst, const OpInfo& row) {
  if (row.unit == Unit::Lds) return {.lds = true};
  if (row.format == Format::Scratch || inst.memory.space == AddressSpace::Private) return {};
  return {.global = true, .lds = row.format == Format::Flat && inst.memory.space == AddressSpace::Flat};
}

bool acquires(Ordering ordering) { return ordering >= Ordering::Acquire && ordering != Ordering::Release; }
bool releases(Ordering ordering) { return ordering >= Ordering::Release; }

Reach reachOf(Scope scope) {
  if (scope == Scope::Workgroup) return Reach::Workgroup;
  return scope > Scope::Workgroup ? Reach::Device : Reach::Wave;
}

class MemoryModel {
 public:
  MemoryModel(Function& function, const Target& target)
      : function_(function), target_(target), rules_(rulesOf(target.caches)) {}

  void run(Block& block) {
    bool hasFence = false;
    for (size_t at = 0; at < block.insts.size(); ++at) {
      Inst& inst = *block.insts[at];
      const MemoryAccess& access = inst.memory;
      if (access.ordering == Ordering::NotAtomic && !access.isVolatile && !access.isNontemporal) continue;
      position_ = at;
      if (inst.is(Pseudo::Fence)) {
        hasFence = true;
        markForSanitizer(inst);
        expandFence(access);
        continue;
      }
      if (!inst.isHardware()) continue;
      const OpInfo& row = info(inst.op());
      if (!row.accessesMemory() || (row.unit != Unit::VectorMemory && row.unit != Unit::Lds)) continue;
      markForSanitizer(inst);
      if (access.ordering >= Ordering::Monotonic) {
        expandAtomic(inst, row);
      } else if (row.unit == Unit::VectorMemory && !row.has(Trait::Atomic)) {
        expandPlain(inst, row);
      }
    }
    insertions_.applyTo(block);
    if (hasFence) std::erase_if(block.insts, [](const Inst* inst) { return inst->is(Pseudo::Fence); });
  }

 private:
  /// From gfx10 on, a workgroup may run on two compute units, each with a cache of its own.
  bool workgroupSpansCaches() const { return target_.hasWgpMode && !target_.cuMode; }

  uint8_t bitsFor(const CoherenceBits& bits, Scope scope) const {
    if (scope == Scope::Workgroup) return target_.hasWgpMode && target_.cuMode ? 0 : bits.workgroup;
    return scope == Scope::System ? bits.system : scope == Scope::Agent ? bits.agent : 0;
  }

  void add(Inst* inst) { insertions_.addBefore(position_, inst); }

  /// A volatile access to global memory passes the caches by, as a relaxed atomic does, and programs use it as one.
  void markForSanitizer(const Inst& inst) {
    if (!function_.module->options.sanitizes) return;
    const MemoryAccess& access = inst.memory;
    const bool isFence = inst.is(Pseudo::Fence), isAtomic = access.ordering != Ordering::NotAtomic;
    if (!isAtomic && !(access.isVolatile && memoriesOf(inst, info(inst.op())).global)) return;
    Reach reach = isAtomic ? reachOf(access.scope) : Reach::Device;
    if (isFence && access.skipsGlobal) reach = std::min(reach, Reach::Workgroup);
    Inst* const mark = function_.allocate(OrderingMark::kOp, 0, 1);
    mark->source(0) =
        Operand::c32(OrderingMark{reach, isFence, acquires(access.ordering), releases(access.ordering)}.pack());
    add(mark);
  }

  void addCacheControl(Op op, uint8_t bits = 0) {
    Inst* const inst = function_.allocate(op, 0, 0);
    inst->mods.cache = bits;
    add(inst);
  }

  void addWait(std::span<const Counter> counters) {
    Wait wait;
    for (const Counter counter : counters) wait.require(counterOn(target_, counter), 0);
    for (Inst* const inst : createWait(function_, target_, wait)) {
      inst->variant = kOptionalWait;
      add(inst);
    }
  }

  /// Waits until what was issued on `globalCounters`, and to LDS, is visible throughout the scope.
  void complete(const MemoryAccess& access, Scope scope, Memories memories,
                std::initializer_list<Counter> globalCounters) {
    SmallVector<Counter, kCounterCount> counters;
    const bool workgroupNeedsWait = workgroupSpansCaches() || (target_.hasWgpMode && releases(access.ordering));
    if (memories.global && (scope > Scope::Workgroup || (scope == Scope::Workgroup && workgroupNeedsWait)))
      counters.append(globalCounters.begin(), globalCounters.end());
    // All waves see LDS operations in one order, so only their order with other memory needs a wait.
    if (memories.lds && scope >= Scope::Workgroup && !access.oneAddressSpace) counters.push_back(Counter::Lds);
    addWait({counters.data(), counters.size()});
  }

  void completeAll(const MemoryAccess& access, Scope scope, Memories memories) {
    complete(access, scope, memories, {Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh});
  }

  void writeBack(Scope scope) {
    if (target_.caches == Caches::ScopeBits && scope >= Scope::Agent)
      addCacheControl(Op::BufferWbl2, bitsFor(kScBits, scope));
    if (target_.caches == Caches::L1AndSystemL2 && scope == Scope::System) addCacheControl(Op::BufferWbl2);
    if (target_.caches == Caches::ScopeField && scope == Scope::System)
      addCacheControl(Op::GlobalWb, kScopeField.system);
  }

  void invalidate(Scope scope) {
    if (scope < (workgroupSpansCaches() ? Scope::Workgroup : Scope::Agent)) return;
    switch (target_.caches) {
      case Caches::L1AndSystemL2:
        if (scope == Scope::System) addCacheControl(Op::BufferInvl2);
        [[fallthrough]];
      case Caches::L1: {
        const OperatingSystem system = function_.module->operatingSystem;
        const bool isGraphics = system == OperatingSystem::Pal || system == OperatingSystem::Mesa;
        return addCacheControl(isGraphics ? Op::BufferWbinvl1 : Op::BufferWbinvl1Vol);
      }
      case Caches::ScopeBits: return addCacheControl(Op::BufferInv, bitsFor(kScBits, scope));
      case Caches::L0AndL1:
      case Caches::L0AndL1AndMall:
        if (scope >= Scope::Agent) addCacheControl(Op::BufferGl1Inv);
        return addCacheControl(Op::BufferGl0Inv);
      case Caches::ScopeField: return addCacheControl(Op::GlobalInv, bitsFor(kScopeField, scope));
    }
  }

  void expandFence(const MemoryAccess& fence) {
    const Memories ordered{.global = !fence.skipsGlobal, .lds = !fence.skipsLocal};
    if (releases(fence.ordering)) {
      if (ordered.global) writeBack(fence.scope);
      completeAll(fence, fence.scope, ordered);
    } else {
      complete(fence, fence.scope, ordered, {Counter::Load, Counter::Store});
    }
    if (acquires(fence.ordering) && ordered.global) invalidate(fence.scope);
  }

  void expandAtomic(Inst& inst, const OpInfo& row) {
    const MemoryAccess& access = inst.memory;
    const Memories accessed = memoriesOf(inst, row);
    if (!accessed.global && !accessed.lds) return;
    const Scope scope = accessed.global ? access.scope : std::min(access.scope, Scope::Workgroup);
    const Memories ordered = access.oneAddressSpace ? accessed : Memories{true, true};
    const bool loads = row.has(Trait::Loads), stores = row.has(Trait::Stores);
    if (accessed.global)
      inst.mods.cache |= bitsFor(!stores ? rules_.load : loads ? rules_.atomic : rules_.store, scope);

    if (releases(access.ordering)) {
      if (stores && ordered.global) writeBack(scope);
      completeAll(access, scope, ordered);
    }
    if (!loads || !acquires(access.ordering)) return;
    ++position_;
    complete(access, scope, accessed, {inst.resultCount ? Counter::Load : Counter::Store});
    if (ordered.global) invalidate(scope);
  }

  void expandPlain(Inst& inst, const OpInfo& row) {
    const bool stores = row.has(Trait::Stores) && !row.has(Trait::Loads);
    const bool hasHintField = target_.caches == Caches::ScopeField;
    if (inst.memory.isNontemporal && (!inst.memory.isVolatile || hasHintField)) {
      if (hasHintField) inst.mods.cache &= static_cast<uint8_t>(~CachePolicy::TemporalHintMask);
      inst.mods.cache |= stores ? rules_.nontemporalStore : rules_.nontemporalLoad;
    }
    if (!inst.memory.isVolatile) return;
    inst.mods.cache |= stores ? rules_.volatileStore : rules_.volatileLoad;
    static constexpr Counter kBeforeSystemStore[] = {Counter::Load, Counter::Sample, Counter::Bvh, Counter::Scalar,
                                                     Counter::Store};
    static constexpr Counter kLoads[] = {Counter::Load, Counter::Sample, Counter::Bvh}, kStores[] = {Counter::Store};
    if (stores && hasHintField) addWait(kBeforeSystemStore);
    ++position_;
    addWait(stores ? std::span<const Counter>(kStores) : kLoads);
  }

  Function& function_;
  const Target& target_;
  const CacheRules rules_;
  Insertions insertions_;
  size_t position_ = 0;
};
}  // namespace

void applyMemoryModel(Function& function, const Target& target) {
  MemoryModel model(function, target);
  for (Block& block : function.blocks) model.run(block);
}
}  // namespace swell
