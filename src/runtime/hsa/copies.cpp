// The copy engine is a thread that moves the host's memory.
#include "runtime/hsa/copies.h"

#include <algorithm>
#include <vector>

#include "runtime/hsa/signals.h"

namespace swell::hsa {
namespace {
constexpr uint32_t kEngineMask = 1;

struct CopyEngine : Attendant {};

void requireReached(const void* data, size_t size) {
  require(data && swell_device_find(device(), data, size, nullptr));
}

/// A box of bytes in pitched memory.
class Box {
 public:
  Box(const hsa_pitched_ptr_t* memory, const hsa_dim3_t* offset, const hsa_dim3_t& range) {
    require(memory && offset);
    pitch_ = memory->pitch;
    slice_ = memory->slice;
    first_ = static_cast<char*>(memory->base) + offset->z * slice_ + offset->y * pitch_ + offset->x;
    requireReached(first_, static_cast<size_t>(row(range.y - 1, range.z - 1) - first_) + range.x);
  }
  char* row(size_t y, size_t z) const { return first_ + z * slice_ + y * pitch_; }

 private:
  char* first_;
  size_t pitch_, slice_;
};
}  // namespace

void copyAfter(uint32_t dependencyCount, const hsa_signal_t* dependencies, hsa_signal_t completion,
               std::function<void()> work) {
  require(dependencies || !dependencyCount);
  const std::vector<hsa_signal_t> awaited(dependencies, dependencies + dependencyCount);
  std::ranges::for_each(awaited, requireSignal);
  if (completion.handle) requireSignal(completion);
  const auto isReady = [awaited] { return std::ranges::none_of(awaited, valueOf); };
  const auto run = [completion, work = std::move(work)] {
    const uint64_t startTime = timestamp();
    work();
    complete(completion, startTime);
  };
  lasting<CopyEngine>().add({isReady, run});
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_memory_copy(void* to, const void* from, size_t size) {
  return guarded([&] {
    require(to && from);
    std::memmove(to, from, size);
  });
}

hsa_status_t hsa_amd_memory_fill(void* data, uint32_t value, size_t count) {
  return guarded([&] {
    require(addressOf(data) % sizeof value == 0 && count <= SIZE_MAX / sizeof value);
    requireReached(data, count * sizeof value);
    std::fill_n(static_cast<uint32_t*>(data), count, value);
  });
}

hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                                       size_t size, uint32_t dependencyCount, const hsa_signal_t* dependencies,
                                       hsa_signal_t completion) {
  return guarded([&] {
    requireAgent(toAgent);
    requireAgent(fromAgent);
    requireSignal(completion);
    requireReached(to, size);
    requireReached(from, size);
    copyAfter(dependencyCount, dependencies, completion, [=] { std::memmove(to, from, size); });
  });
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                                                 size_t size, uint32_t dependencyCount,
                                                 const hsa_signal_t* dependencies, hsa_signal_t completion,
                                                 uint32_t engine, bool) {
  if (engine != kEngineMask) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, size, dependencyCount, dependencies, completion);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t toAgent, hsa_agent_t fromAgent, uint32_t* freeEngines) {
  return guarded([&] {
    requireAgent(toAgent);
    requireAgent(fromAgent);
    Answer(freeEngines).set<uint32_t>(kEngineMask);
  });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* to, const hsa_dim3_t* toOffset,
                                            const hsa_pitched_ptr_t* from, const hsa_dim3_t* fromOffset,
                                            const hsa_dim3_t* range, hsa_agent_t agent, hsa_amd_copy_direction_t,
                                            uint32_t dependencyCount, const hsa_signal_t* dependencies,
                                            hsa_signal_t completion) {
  return guarded([&] {
    requireAgent(agent);
    requireSignal(completion);
    require(range);
    const hsa_dim3_t size = *range;
    if (!size.x || !size.y || !size.z) return copyAfter(dependencyCount, dependencies, completion, [] {});
    const Box target(to, toOffset, size), source(from, fromOffset, size);
    copyAfter(dependencyCount, dependencies, completion, [=] {
      for (size_t z = 0; z < size.z; ++z)
        for (size_t y = 0; y < size.y; ++y) std::memmove(target.row(y, z), source.row(y, z), size.x);
    });
  });
}

/// Every copy's times are kept.
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) {
  return guarded([] {});
}
