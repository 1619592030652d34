#include "support/parallel.h"

#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace swell {
unsigned availableCores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

void runInParallel(size_t count, unsigned threads, void (*work)(void*, size_t), void* context) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failedAt = count;
  std::exception_ptr failure;
  const auto drain = [&] {
    for (size_t at = next++; at < count; at = next++) {
      try {
        work(context, at);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (at < failedAt) {
          failedAt = at;
          failure = std::current_exception();
        }
      }
    }
  };
  if (threads == 0 && count > 1) threads = availableCores();
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < threads && others.size() + 1 < count) others.emplace_back(drain);
  } catch (const std::system_error&) {  // the threads that did start do all the work
  }
  drain();
  for (std::thread& thread : others) thread.join();
  if (failure) std::rethrow_exception(failure);
}
}  // namespace swell
