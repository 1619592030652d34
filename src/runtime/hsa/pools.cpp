// Memory pools, their allocations, and host memory that is locked for the GPU. It is all the host's memory, which
// kernels reach at the same addresses; the pools differ only in what they say of themselves.
#include "runtime/hsa/pools.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/hsa/call_site.h"
#include "runtime/hsa/runtime.h"

namespace swell::hsa {
namespace {
constexpr size_t kPageBytes = 4096;
/// The device library finds a slab of its heap by rounding an address down to this.
constexpr size_t kSlabBytes = 2 << 20;

struct Pool {
  hsa_agent_t agent;
  hsa_amd_segment_t segment;
  uint32_t flags;
};
constexpr uint32_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
/// A pool's handle is its place here, from 1. It serves as the handle of a region too.
constexpr Pool kPools[] = {
    {kCpu, HSA_AMD_SEGMENT_GLOBAL, kFine},
    {kCpu, HSA_AMD_SEGMENT_GLOBAL, kFine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT},
    {kCpu, HSA_AMD_SEGMENT_GLOBAL, kCoarse},
    {kGpu, HSA_AMD_SEGMENT_GLOBAL, kCoarse},
    {kGpu, HSA_AMD_SEGMENT_GLOBAL, kFine},
    {kGpu, HSA_AMD_SEGMENT_GROUP, 0},
};

struct Block {
  void* data;
  size_t size;
  const Pool* pool;
};

struct Blocks {
  std::mutex mutex;
  std::map<uint64_t, Block> allocated;    ///< by address
  std::multimap<uint64_t, Block> locked;  ///< likewise
  uint64_t usedBytes[2] = {};             ///< of the host's pools, and of the GPU's
};

const Pool& poolOf(uint64_t handle) {
  require(handle >= 1 && handle <= std::size(kPools), HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
  return kPools[handle - 1];
}

/// The GPU has half of the host's memory, and the host's pools have it all.
uint64_t capacityOf(hsa_agent_t agent) {
  const auto physicalBytes = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return isGpu(agent) ? physicalBytes / 2 / kSlabBytes * kSlabBytes : physicalBytes;
}

void* allocate(const Pool& pool, size_t size) {
  require(size);
  require(pool.segment == HSA_AMD_SEGMENT_GLOBAL && size <= capacityOf(pool.agent),
          HSA_STATUS_ERROR_INVALID_ALLOCATION);
  const std::string name = nameAllocation(isGpu(pool.agent) ? "device memory" : "pinned memory");
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  uint64_t& used = blocks.usedBytes[isGpu(pool.agent)];
  require(size <= capacityOf(pool.agent) - used, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  const auto allocator =
      isGpu(pool.agent) && isCalledByProgram() ? swell_device_allocate_uninitialised : swell_device_allocate;
  void* const data = allocator(device(), size, size >= kSlabBytes ? kSlabBytes : 0, name.c_str());
  require(data, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  blocks.allocated[addressOf(data)] = {data, size, &pool};
  used += size;
  return data;
}

void release(void* data) {
  if (!data) return;
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  const auto block = blocks.allocated.extract(addressOf(data));
  require(block, HSA_STATUS_ERROR_INVALID_ALLOCATION);
  blocks.usedBytes[isGpu(block.mapped().pool->agent)] -= block.mapped().size;
  swell_device_free(device(), data);
}

void lockMemory(void* data, size_t size, const Pool& pool, void** agentData) {
  require(data && size && agentData);
  require(!isGpu(pool.agent), HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  require(swell_device_map(device(), data, size, SWELL_READ_WRITE, "registered host memory"));
  blocks.locked.emplace(addressOf(data), Block{data, size, &pool});
  *agentData = data;
}

/// The call does not say which lock of the address has ended, so the smallest goes, and the others stay covered.
void unlockMemory(void* data) {
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  const auto [first, end] = blocks.locked.equal_range(addressOf(data));
  require(first != end);
  const auto smallest = std::min_element(first, end, [](auto& a, auto& b) { return a.second.size < b.second.size; });
  swell_device_unmap(device(), data, smallest->second.size);
  blocks.locked.erase(smallest);
}

hsa_amd_pointer_info_t describe(const Block& block, hsa_amd_pointer_type_t type) {
  return {.type = type,
          .agentBaseAddress = block.data,
          .hostBaseAddress = block.data,
          .sizeInBytes = block.size,
          .agentOwner = block.pool->agent,
          .global_flags = block.pool->flags};
}

hsa_amd_pointer_info_t describePointer(uint64_t address) {
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  const auto holds = [&](const auto& entry) { return address - entry.first < entry.second.size; };
  if (auto before = blocks.allocated.upper_bound(address); before != blocks.allocated.begin() && holds(*--before))
    return describe(before->second, HSA_EXT_POINTER_TYPE_HSA);
  if (const auto locked = std::ranges::find_if(blocks.locked, holds); locked != blocks.locked.end())
    return describe(locked->second, HSA_EXT_POINTER_TYPE_LOCKED);
  return {.type = HSA_EXT_POINTER_TYPE_UNKNOWN};
}

/// The attributes of a region have the same numbers, but for its largest allocation.
void answerPool(const Pool& pool, uint32_t attribute, Answer answer) {
  const bool isGlobal = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return answer.set<hsa_amd_segment_t>(pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer.set<uint32_t>(pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return answer.set<size_t>(isGlobal ? capacityOf(pool.agent) : chip().max_lds_bytes);
    case HSA_REGION_INFO_ALLOC_MAX_SIZE:
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return answer.set<size_t>(isGlobal ? capacityOf(pool.agent) : 0);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL: return answer.set<bool>(isGlobal);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case pool_info::RecommendedGranule: return answer.set<size_t>(isGlobal ? kPageBytes : 0);
    case pool_info::Location: return answer.set<uint32_t>(isGpu(pool.agent) ? 1 : 0);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

void answerAccess(hsa_agent_t agent, const Pool& pool, hsa_amd_agent_memory_pool_info_t attribute, Answer answer) {
  const bool isOwn = agent.handle == pool.agent.handle, isReached = isOwn || pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  const bool isOneHopAway = isReached && !isOwn;
  switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
      return answer.set<hsa_amd_memory_pool_access_t>(isReached ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                                                : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return answer.set<uint32_t>(isOneHopAway ? 1 : 0);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
      if (!isOneHopAway) return;
      return answer.set<hsa_amd_memory_pool_link_info_t>({.atomic_support_32bit = true,
                                                          .atomic_support_64bit = true,
                                                          .coherent_support = true,
                                                          .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                                          .numa_distance = 20});
  }
  refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

/// Visits the handle of each pool that `isListed`.
template <class Handle, class Filter>
hsa_status_t iterate(hsa_agent_t agent, hsa_status_t (*callback)(Handle, void*), void* data, Filter isListed) {
  return guarded([&] {
    requireAgent(agent);
    require(callback);
    for (uint64_t handle = 1; handle <= std::size(kPools); ++handle)
      if (isListed(poolOf(handle))) continueIf(callback({handle}, data));
  });
}
}  // namespace

uint64_t availableDeviceBytes() {
  Blocks& blocks = lasting<Blocks>();
  const std::lock_guard lock(blocks.mutex);
  return capacityOf(kGpu) - blocks.usedBytes[1];
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  return iterate(agent, callback, data, [&](const Pool& pool) { return pool.agent.handle == agent.handle; });
}

/// An agent's regions are all that it reaches.
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent, hsa_status_t (*callback)(hsa_region_t, void*), void* data) {
  return iterate(agent, callback, data, [&](const Pool& pool) { return isGpu(agent) || !isGpu(pool.agent); });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
                                          void* value) {
  return guarded([&] { answerPool(poolOf(pool.handle), attribute, Answer(value)); });
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void* value) {
  return guarded([&] { answerPool(poolOf(region.handle), attribute, Answer(value)); });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void* value) {
  return guarded([&] {
    requireAgent(agent);
    answerAccess(agent, poolOf(pool.handle), attribute, Answer(value));
  });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t, void** data) {
  return guarded([&] {
    require(data);
    *data = allocate(poolOf(pool.handle), size);
  });
}

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** data) {
  return hsa_amd_memory_pool_allocate({region.handle}, size, 0, data);
}

hsa_status_t hsa_amd_memory_pool_free(void* data) {
  return guarded([&] { release(data); });
}

hsa_status_t hsa_memory_free(void* data) { return hsa_amd_memory_pool_free(data); }

/// Both agents reach every allocation from the start.
hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t* agents, const uint32_t*, const void* data) {
  return guarded([&] {
    require(count && agents && swell_device_find(device(), data, 1, nullptr));
    std::for_each_n(agents, count, requireAgent);
  });
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* data, size_t size, hsa_agent_t*, int, hsa_amd_memory_pool_t pool,
                                         uint32_t, void** agentData) {
  return guarded([&] { lockMemory(data, size, poolOf(pool.handle), agentData); });
}

hsa_status_t hsa_amd_memory_lock(void* data, size_t size, hsa_agent_t*, int, void** agentData) {
  return guarded([&] { lockMemory(data, size, kPools[0], agentData); });
}

hsa_status_t hsa_amd_memory_unlock(void* data) {
  return guarded([&] { unlockMemory(data); });
}

// These two are only hints.
hsa_status_t hsa_memory_register(void* data, size_t size) {
  return guarded([&] { require(!data || size); });
}
hsa_status_t hsa_memory_deregister(void*, size_t) {
  return guarded([] {});
}

hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info, void* (*allocateList)(size_t),
                                  uint32_t* agentCount, hsa_agent_t** agents) {
  return guarded([&] {
    require(info && info->size);
    hsa_amd_pointer_info_t found = describePointer(addressOf(pointer));
    found.size = std::min<uint32_t>(info->size, sizeof found);
    std::memcpy(info, &found, found.size);
    if (!allocateList || !agentCount || !agents) return;
    *agentCount = found.type == HSA_EXT_POINTER_TYPE_UNKNOWN ? 0 : 1;
    *agents = static_cast<hsa_agent_t*>(allocateList(sizeof(hsa_agent_t)));
    require(*agents, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    **agents = kGpu;
  });
}
