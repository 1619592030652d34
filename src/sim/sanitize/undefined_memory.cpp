// The loads and stores of UndefinedValues.
#include <algorithm>

#include "sim/engine.h"
#include "sim/sanitize/fresh_memory.h"
#include "sim/sanitize/undefined_values.h"
#include "sim/semantics/bits.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
uint32_t maskOfBytes(unsigned bytes) { return static_cast<uint32_t>(lowBits(8 * std::min(bytes, 4U))); }

uint32_t freshBits(const uint8_t* place, unsigned bytes, const MemoryView& memory) {
  if (bytes >= 4 && reinterpret_cast<uintptr_t>(place) % 4 == 0)
    return std::memcmp(place, &kFreshDword, 4) ? 0 : UINT32_MAX;
  uint32_t bits = 0;
  for (unsigned byte = 0; byte < std::min(bytes, 4U); ++byte)
    if (isFresh(place + byte, memory)) bits |= 0xffU << 8 * byte;
  return bits;
}

bool hasFreshBits(const Access& access, LaneRun run) {
  const uint8_t* const place = access.places[run.firstLane];
  uint32_t bits = 0;
  if (access.bytes >= 4 && reinterpret_cast<uintptr_t>(place) % 4 == 0) {
    for (unsigned done = 0; done < run.bytes; done += 4) bits |= !std::memcmp(place + done, &kFreshDword, 4);
    return bits != 0;
  }
  const unsigned step = std::min(access.bytes, 4U);
  for (unsigned done = 0; done < run.bytes; done += step)
    bits |= freshBits(place + done, step, access.wave.engine.memory);
  return bits != 0;
}

/// The undefined bits of a byte or a half, as the load leaves them in its register.
uint32_t extend(uint32_t bits, unsigned bytes, const OpInfo& row) {
  return bytes < 4 && row.has(Trait::SignExtends) ? static_cast<uint32_t>(signExtend(bits, 8 * bytes)) : bits;
}

uint32_t halfWrittenBy(const OpInfo& row) { return row.has(Trait::D16High) ? 0xffff0000 : 0xffff; }
}  // namespace

/// The quick look, before the work for each dword.
bool UndefinedValues::mayReadUndefined(const Access& access) {
  hasUsedPrivate_ |= access.space == Space::Private;
  bool mayBeUndefined = false;
  access.forEachRun(access.leadingLanes(), [&](LaneRun run) {
    if (access.space == Space::Global) {
      mayBeUndefined |= hasFreshBits(access, run);
      return;
    }
    UndefinedBytes& memory = bytesOf(access, run.firstLane);
    memory.reach(access.offset(run.firstLane) + run.bytes);
    mayBeUndefined |= memory.hasAny(access.offset(run.firstLane), run.bytes);
  });
  return mayBeUndefined;
}

/// Needs mayReadUndefined before it.
UndefinedValues::Loaded UndefinedValues::read(const Access& access, unsigned skippedBytes) {
  const unsigned bytes = access.bytes - skippedBytes;
  Loaded loaded{.bits = {}};
  for (const unsigned lane : LanesOf(access.lanes)) {
    if (access.space == Space::Global) {
      loaded.bits[lane] = freshBits(access.places[lane] + skippedBytes, bytes, access.wave.engine.memory);
    } else {
      const UndefinedBytes& memory = bytesOf(access, lane);
      loaded.bits[lane] = memory.bits(access.offset(lane) + skippedBytes, bytes);
      if (loaded.bits[lane] && !loaded.origin.read) loaded.origin = memory.origin(access.offset(lane) + skippedBytes);
    }
    if (loaded.bits[lane]) loaded.lanes |= laneBit(lane);
  }
  if (loaded.lanes && !loaded.origin.read) loaded.origin = uses_.noteRead(access, loaded.lanes, skippedBytes);
  return loaded;
}

void UndefinedValues::load(const Access& access, const Step& step, Reg first) {
  const OpInfo& row = *step.info;
  if (first == Reg::None) return;
  const bool mayKeepUndefinedHalf = row.has(Trait::D16) && registers_.lanes(first);
  if (!mayReadUndefined(access) && !mayKeepUndefinedHalf) return;
  for (unsigned skipped = 0; skipped < access.bytes; skipped += 4) {
    const Reg reg = first + skipped / 4;
    Loaded loaded = read(access, skipped);
    for (const unsigned lane : LanesOf(access.lanes)) {
      uint32_t& bits = loaded.bits[lane];
      bits = extend(bits, access.bytes, row);
      if (!row.has(Trait::D16)) continue;
      const uint32_t half = halfWrittenBy(row);
      bits = (bits << std::countr_zero(half) & half) | (registers_.bits(reg, lane) & ~half);
    }
    registers_.set(reg, access.lanes, loaded.bits, loaded.lanes ? loaded.origin : registers_.origin(reg));
    loaded_.push_back({reg, access.lanes});
  }
}

void UndefinedValues::store(const Access& access, Reg first) {
  if (access.space == Space::Global) return storeToGlobal(access, first);
  hasUsedPrivate_ |= access.space == Space::Private;
  const unsigned bytes = access.bytes;
  if (first == Reg::None || !registers_.any()) {
    return access.forEachRun(access.leadingLanes(), [&](LaneRun run) {
      UndefinedBytes& memory = bytesOf(access, run.firstLane);
      memory.reach(access.offset(run.firstLane) + run.bytes);
      memory.define(access.offset(run.firstLane), run.bytes);
    });
  }
  for (const unsigned lane : LanesOf(access.lanes)) {
    UndefinedBytes& memory = bytesOf(access, lane);
    const uint32_t offset = access.offset(lane);
    memory.reach(offset + bytes);
    for (unsigned skipped = 0; skipped < bytes; skipped += 4) {
      const Reg reg = first + skipped / 4;
      const uint32_t bits = registers_.bits(reg, lane) >> access.dataShift & maskOfBytes(bytes - skipped);
      memory.set(offset + skipped, bytes - skipped, bits, registers_.origin(reg));
    }
  }
}

/// A computed value is reported at once. A copy may be padding, unless it is the first thing that its lane stores.
void UndefinedValues::storeToGlobal(const Access& access, Reg first) {
  const Wave& wave = access.wave;
  for (const unsigned lane : LanesOf(access.bytes < 4 ? access.lanes : 0))
    if (isFresh(access.places[lane], wave.engine.memory)) markAsWritten(access.places[lane]);

  RecentStore& store = recentStores_.next();
  judge(wave, store);
  store.address = access.site.address;
  std::copy_n(access.places, std::bit_width(access.lanes), store.places.begin());
  for (unsigned skipped = 0; first != Reg::None && registers_.any() && skipped < access.bytes; skipped += 4) {
    const Reg reg = first + skipped / 4;
    const Origin origin = registers_.origin(reg);
    const uint32_t counted = origin.isComputed ? maskOfBytes(access.bytes - skipped) : uint32_t{skipped == 0};
    uint64_t lanes = 0;
    for (const unsigned lane : LanesOf(registers_.lanes(reg) & access.lanes))
      if (registers_.bits(reg, lane) >> access.dataShift & counted) lanes |= laneBit(lane);
    if (origin.isComputed) {
      uses_.report(wave, store.address, lanes, Use::Store, origin);
    } else if (lanes) {
      store.suspectLanes = lanes;
      store.origin = origin;
    }
  }
  store.soundLanes = access.lanes & ~store.suspectLanes;
  recentStores_.clearPadding();
}

void UndefinedValues::judge(const Wave& wave, RecentStore& store) {
  uses_.report(wave, store.address, store.suspectLanes, Use::Store, store.origin);
  store.soundLanes = store.suspectLanes = 0;
}

/// In LDS, what is undefined stays so until it is used. Compilers make atomics on a byte or a half of those on the
/// dword around it, so the old value counts as undefined only if all of it is.
void UndefinedValues::update(const Access& access, const Step& step, Reg data, Reg second, Reg result) {
  const Wave& wave = access.wave;
  const bool swaps = step.info->atomic == AtomicKind::Swap;
  const bool mayHoldUndefined = mayReadUndefined(access);
  if (!mayHoldUndefined && !registers_.any()) return;
  for (unsigned skipped = 0; skipped < access.bytes; skipped += 4) {
    Loaded old = read(access, skipped);
    for (const unsigned lane : LanesOf(old.lanes)) {
      if (old.bits[lane] == UINT32_MAX) continue;
      old.bits[lane] = 0;
      old.lanes &= ~laneBit(lane);
    }
    for (const Reg operand : {data, second})
      if (operand != Reg::None) checkRegister(wave, step.address, operand + skipped / 4, Use::Atomic);
    if (access.space == Space::Global) {
      if (!swaps) uses_.report(wave, step.address, old.lanes, Use::Atomic, old.origin);
      if (!swaps) continue;
    } else {
      for (const unsigned lane : LanesOf(access.lanes))
        bytesOf(access, lane).set(access.offset(lane) + skipped, 4, swaps ? 0 : old.bits[lane], {old.origin.read, 1});
    }
    if (result == Reg::None) continue;
    registers_.set(result + skipped / 4, access.lanes, old.bits, old.origin);
    loaded_.push_back({result + skipped / 4, access.lanes});
  }
}

void UndefinedValues::copyToLds(const Access& from, const Access& to) {
  if (!mayReadUndefined(from)) return;
  for (unsigned skipped = 0; skipped < from.bytes; skipped += 4) {
    const Loaded loaded = read(from, skipped);
    for (const unsigned lane : LanesOf(loaded.lanes & to.lanes))
      lds_.set(to.offset(lane) + skipped, 4, loaded.bits[lane], loaded.origin);
  }
}
}  // namespace swell::sim
