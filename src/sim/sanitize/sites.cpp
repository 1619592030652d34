#include "sim/sanitize/sites.h"

#include "isa/decode.h"
#include "sim/sanitize/access_history.h"
#include "sim/sanitize/variables.h"

namespace swell::sim {
namespace {
/// How far the compare-and-swap of a loop may lie from the load that starts it.
constexpr size_t kSwapLoopBytes = 256;
constexpr unsigned kScopeOfDevice = 2;

unsigned scopeFieldOf(const MachineInst& inst) { return inst.mods.cache >> CachePolicy::ScopeShift & 3; }

bool storesShowScope(const Target& target) {
  return target.caches == Caches::ScopeBits || target.caches == Caches::ScopeField;
}

/// How far the cache bits make a load or a store coherent. Nontemporal accesses share some of these bits.
Reach coherenceOf(const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  const unsigned bits = inst.mods.cache;
  if (row.unit == Unit::Lds || row.format == Format::Scratch) return Reach::Wave;
  if (target.caches == Caches::ScopeField) {
    if (scopeFieldOf(inst) >= kScopeOfDevice) return Reach::Device;
    return scopeFieldOf(inst) ? Reach::Workgroup : Reach::Wave;
  }
  if (bits & CachePolicy::Slc) return Reach::Wave;
  if (target.caches == Caches::ScopeBits && row.unit == Unit::VectorMemory) {
    if (bits & CachePolicy::Sc1) return Reach::Device;
    return bits & CachePolicy::Glc ? Reach::Workgroup : Reach::Wave;
  }
  return bits & CachePolicy::Glc && row.has(Trait::Loads) ? Reach::Device : Reach::Wave;
}

bool takesLocks(const OpInfo& row) { return row.atomic == AtomicKind::Swap || row.atomic == AtomicKind::CompareSwap; }

/// Calls `visit` with each instruction of the code, until it returns false.
template <class Visit>
void forEachInst(std::string_view code, const Target& target, Visit visit) {
  MachineInst decoded[2];
  while (decode(code, target, decoded) && visit(decoded[0])) code.remove_prefix(decoded[0].sizeBytes);
}

Receivers findReceivers(const Dispatch& dispatch) {
  constexpr Receivers kAny{true, true, true};
  const std::string_view image = dispatch.module.image();
  if (!dispatch.kernel || !dispatch.kernel->codeBytes) return kAny;
  Receivers found;
  forEachInst(image.substr(dispatch.entryAddress, dispatch.kernel->codeBytes), dispatch.target, [&](const auto& inst) {
    const OpInfo& row = info(inst.op);
    if (row.has(Trait::Call)) found = kAny;
    found.acquiresForDevice |= invalidatesForDevice(inst);
    found.locksLds |= takesLocks(row) && (row.unit == Unit::Lds || row.format == Format::Flat);
    if (row.has(Trait::Loads) && inst.resultCount)
      found.readsAtomically |= row.has(Trait::Atomic) || coherenceOf(inst, dispatch.target) != Reach::Wave;
    return true;
  });
  return found;
}
}  // namespace

bool invalidatesForDevice(const MachineInst& inst) {
  switch (inst.op) {
    case Op::BufferWbinvl1:
    case Op::BufferWbinvl1Vol:
    case Op::BufferInvl2:
    case Op::BufferGl1Inv: return true;
    case Op::BufferInv: return inst.mods.cache & CachePolicy::Sc1;
    case Op::GlobalInv:
    case Op::GlobalWbinv: return scopeFieldOf(inst) >= kScopeOfDevice;
    default: return false;
  }
}

bool writesBackForDevice(const MachineInst& inst) {
  return inst.op == Op::BufferWbl2 && inst.mods.cache & CachePolicy::Sc1;
}

const Site& Sites::findOrAdd(const Step& step, std::optional<OrderingMark> mark) {
  const Site*& site = byAddress_[step.address];
  if (site) return *site;
  if (sites_.size() >> Stamp::kSiteBits)
    fail("the sanitizer follows {} memory instructions of a kernel at most", sites_.size());
  return *(site = &sites_.emplace_back(describe(step, mark)));
}

const Receivers& Sites::receivers() {
  if (!receivers_) receivers_ = findReceivers(dispatch_);
  return *receivers_;
}

Site Sites::describe(const Step& step, std::optional<OrderingMark> mark) const {
  const OpInfo& row = *step.info;
  Site site{.address = step.address,
            .index = static_cast<uint32_t>(sites_.size()),
            .isMarked = tables_.ofFunctionAt(step.address) != nullptr,
            .mayPoll = !row.has(Trait::Stores) || takesLocks(row)};
  const Reach coherence = coherenceOf(step.inst, dispatch_.target);
  if (mark) {
    site.isAtomic = true;
    site.reach = mark->reach;
    site.acquires = mark->acquires;
    site.releases = mark->releases;
  } else if (row.has(Trait::Atomic) || startsSwapLoop(step)) {
    site.isAtomic = true;
  } else if (coherence != Reach::Wave) {
    site.isAtomic = true;
    site.reach = coherence;
  } else {
    site.mayBeAtomic = !site.isMarked && row.has(Trait::Stores) && !storesShowScope(dispatch_.target);
  }
  return site;
}

/// Where a chip lacks an atomic, compilers write a loop of compare-and-swap, and start it with a plain load. That value
/// is only a guess, so the load is as good as atomic.
bool Sites::startsSwapLoop(const Step& load) const {
  if (load.info->has(Trait::Stores) || load.info->memoryBytes > 8) return false;
  bool isFound = false;
  forEachInst(dispatch_.module.image().substr(load.address, kSwapLoopBytes), dispatch_.target, [&](const auto& inst) {
    const OpInfo& row = info(inst.op);
    isFound = row.atomic == AtomicKind::CompareSwap && row.memoryBytes == load.info->memoryBytes &&
              (row.unit == Unit::Lds) == (load.info->unit == Unit::Lds);
    return !row.has(Trait::Stores) && inst.op != Op::SEndpgm && inst.op != Op::SBarrier && inst.op != Op::SBarrierWait;
  });
  return isFound;
}
}  // namespace swell::sim
