#pragma once

#include <cstddef>

namespace swell {
/// The cores that this process may use.
unsigned availableCores();

void runInParallel(size_t count, unsigned threads, void (*work)(void*, size_t), void* context);

/// Calls `work(i)` for each i below `count`, on up to `threads` threads, the caller's among them; 0 is one for each
/// core. If calls throw, it throws what the lowest i threw, as one thread would.
template <class Work>
void forEachInParallel(size_t count, unsigned threads, Work work) {
  runInParallel(count, threads, [](void* context, size_t at) { (*static_cast<Work*>(context))(at); }, &work);
}
}  // namespace swell
