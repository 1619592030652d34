#pragma once

namespace swell {
bool runGuarded(void (*work)(void*), void* context);

/// Calls `work`, and returns false if that ended in a memory fault, a stack overflow, a trap or an abort on this
/// thread. It is for LLVM's reader, which trusts bitcode too far. After a crash no destructor has run, and what `work`
/// built must be left alone, so it must own no thread or lock. Exceptions pass through. Safe from many threads, and
/// nested.
///
/// The signals' handlers are replaced only while some call is under way, and other threads' signals go to the old ones.
template <class Work>
[[nodiscard]] bool survives(Work work) {
  return runGuarded([](void* context) { (*static_cast<Work*>(context))(); }, &work);
}
}  // namespace swell
