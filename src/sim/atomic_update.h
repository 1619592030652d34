#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>

// Both functions replace the 4 or 8 bytes at `place` by what `apply` makes of them.
namespace swell::sim {
struct Update {
  uint64_t old = 0;
  bool hasChanged = false;
};

/// For memory that no other thread reaches.
template <class Apply>
Update updatePlainly(uint8_t* place, unsigned bytes, Apply apply) {
  uint64_t old = 0;
  std::memcpy(&old, place, bytes);
  const uint64_t updated = apply(old);
  std::memcpy(place, &updated, bytes);
  return {old, std::memcmp(&old, &updated, bytes) != 0};
}

template <class Word, class Apply>
Update updateWord(uint8_t* place, Apply apply) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(place));
  Word old = word.load(), updated = 0;
  do {
    updated = static_cast<Word>(apply(old));
  } while (updated != old && !word.compare_exchange_weak(old, updated));
  return {old, updated != old};
}

/// For global memory, on which the host and other dispatches may run atomics at the same time. Nothing else shares a
/// buffer whose host address is less aligned than the device's.
template <class Apply>
Update updateAtomically(uint8_t* place, unsigned bytes, Apply apply) {
  if (reinterpret_cast<uintptr_t>(place) % bytes) return updatePlainly(place, bytes, apply);
  return bytes == 8 ? updateWord<uint64_t>(place, apply) : updateWord<uint32_t>(place, apply);
}
}  // namespace swell::sim
