#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/memory.h"

namespace swell::sim {
class HostPages;
struct Wave;

/// A barrier or a semaphore of the global wave sync unit.
struct GwsResource {
  bool isInitialised = false;
  int64_t counter = 0;
  std::vector<Wave*> waiting;
};

/// What a kernel's clocks show.
enum class Clock : uint8_t {
  Counted,  ///< the work done so far, the same on every run
  Host,     ///< the host's steady time, in ticks of kHostClockHertz
};
constexpr uint64_t kHostClockHertz = 100'000'000;

/// What lasts from one dispatch to the next: memory, the heap, the clock and the global wave sync unit. Modules are
/// loaded into it (sim/module.h), and `simulate` runs their kernels. Any number of threads may use it at once.
class Device {
 public:
  explicit Device(Addressing addressing, Clock clock = Clock::Counted) : memory_(addressing), clockKind_(clock) {}

  Memory& memory() { return memory_; }
  /// The address of new zeroed memory. `alignment` is a power of two, up to 2 MiB where addresses are sparse.
  /// Throws std::bad_alloc.
  uint64_t allocate(uint64_t size, uint64_t alignment, std::string name);
  /// False if `allocate` did not give this address, or it is free already.
  bool free(uint64_t address);

  /// These two are made when they are first asked for.
  uint64_t queueAddress();
  /// The state of the device library's malloc, which asks for the memory itself by hostcall.
  uint64_t heapAddress();

  Clock clockKind() const { return clockKind_; }
  uint64_t now() const;
  void advanceClock(uint64_t ticks) { clock_ += ticks; }

  /// A runtime sets the unit up in one dispatch, for use in the next.
  std::vector<GwsResource> gws() const;
  void keepGws(std::vector<GwsResource> resources);

 private:
  Memory memory_;
  const Clock clockKind_;
  std::atomic<uint64_t> clock_ = 0;
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<HostPages>> allocations_;
  std::optional<Record> queue_, heap_;
  std::vector<GwsResource> gws_;
};
}  // namespace swell::sim
