// Managed memory is any range that the program has made accessible to the GPU. Nothing has to migrate, so the other
// attributes are only remembered, for each page, as a driver would.
#include "runtime/hsa/managed_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/hsa/call_site.h"
#include "runtime/hsa/copies.h"

namespace swell::hsa {
namespace {
constexpr uint64_t kPageBytes = 4096;

struct Attributes {
  uint8_t grain = HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED;
  uint8_t isReadMostly = 0;
  uint8_t preferredAgent = 0, prefetchedAgent = 0;  ///< handles
  uint8_t isInPlaceForCpu = 0, isInPlaceForGpu = 0;
};
using Field = uint8_t Attributes::*;

struct Range {
  void* data;
  size_t size;
  std::vector<Attributes> pages;
};

struct Ranges {
  std::mutex mutex;
  std::list<Range> all;
};

uint64_t pageOf(const void* data, size_t offset = 0) { return (addressOf(data) + offset) / kPageBytes; }
size_t pageCount(const void* data, size_t size) { return pageOf(data, size - 1) - pageOf(data) + 1; }

bool isMappedByHost(const void* data, size_t size) {
  return ::msync(std::bit_cast<void*>(pageOf(data) * kPageBytes), pageCount(data, size) * kPageBytes, MS_ASYNC) == 0;
}

template <class Test>
void forgetIf(Ranges& ranges, Test isGone) {
  std::erase_if(ranges.all, [&](const Range& range) {
    return isGone(range) && swell_device_unmap(device(), range.data, range.size);
  });
}

/// Nothing if no one range has all of the bytes.
std::span<Attributes> findPages(Ranges& ranges, const void* data, size_t size) {
  for (Range& range : ranges.all) {
    const uint64_t offset = addressOf(data) - addressOf(range.data);
    if (offset < range.size && size <= range.size - offset)
      return std::span(range.pages).subspan(pageOf(data) - pageOf(range.data), pageCount(data, size));
  }
  return {};
}

/// A range that overlaps the new one, but does not hold it, was released before the system handed its pages out again.
std::span<Attributes> addRange(Ranges& ranges, void* data, size_t size) {
  require(isMappedByHost(data, size));
  forgetIf(ranges, [&](const Range& range) {
    return addressOf(range.data) < addressOf(data) + size && addressOf(data) < addressOf(range.data) + range.size;
  });
  require(swell_device_map(device(), data, size, SWELL_READ_WRITE, nameAllocation("managed memory").c_str()));
  return ranges.all.emplace_back(Range{data, size, std::vector<Attributes>(pageCount(data, size))}).pages;
}

Field inPlaceField(uint64_t agent) {
  requireAgent({agent});
  return isGpu({agent}) ? &Attributes::isInPlaceForGpu : &Attributes::isInPlaceForCpu;
}

void setField(std::span<Attributes> pages, Field field, uint64_t value) {
  for (Attributes& page : pages) page.*field = static_cast<uint8_t>(value);
}

/// `mixed` where the pages differ.
uint64_t commonValue(std::span<const Attributes> pages, Field field, uint64_t mixed) {
  const uint8_t first = pages.front().*field;
  return std::ranges::all_of(pages, [&](const Attributes& page) { return page.*field == first; }) ? first : mixed;
}

void setAttribute(std::span<Attributes> pages, const hsa_amd_svm_attribute_pair_t& pair) {
  switch (pair.attribute) {
    case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
      require(pair.value <= HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED);
      return setField(pages, &Attributes::grain, pair.value);
    case HSA_AMD_SVM_ATTRIB_READ_MOSTLY: return setField(pages, &Attributes::isReadMostly, pair.value != 0);
    case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION:
      if (pair.value) requireAgent({pair.value});
      return setField(pages, &Attributes::preferredAgent, pair.value);
    case HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE: return setField(pages, inPlaceField(pair.value), 1);
    case HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE:
      // Unless it takes back access in place, this begins an allocation, maybe on the pages of an earlier one.
      if (!commonValue(pages, inPlaceField(pair.value), 1)) std::ranges::fill(pages, Attributes{});
      return setField(pages, inPlaceField(pair.value), 0);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

void getAttribute(std::span<const Attributes> pages, hsa_amd_svm_attribute_pair_t& pair) {
  switch (pair.attribute) {
    case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
      pair.value = commonValue(pages, &Attributes::grain, HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE);
      return;
    case HSA_AMD_SVM_ATTRIB_READ_MOSTLY: pair.value = commonValue(pages, &Attributes::isReadMostly, 0); return;
    case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION: pair.value = commonValue(pages, &Attributes::preferredAgent, 0); return;
    case HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION: pair.value = commonValue(pages, &Attributes::prefetchedAgent, 0); return;
    case HSA_AMD_SVM_ATTRIB_ACCESS_QUERY:
      pair.attribute = commonValue(pages, inPlaceField(pair.value), 0) ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE
                                                                       : HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE;
      return;
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

enum class IfUnknown : uint8_t { Refuse, Add };

/// As `guarded`, for work on the attributes of a range's pages.
template <class Work>
hsa_status_t withPages(void* data, size_t size, IfUnknown ifUnknown, Work work) {
  return guarded([&] {
    require(data && size && size < UINT64_MAX - addressOf(data));
    Ranges& ranges = lasting<Ranges>();
    const std::lock_guard lock(ranges.mutex);
    const std::span<Attributes> pages = findPages(ranges, data, size);
    require(!pages.empty() || ifUnknown == IfUnknown::Add);
    work(pages.empty() ? addRange(ranges, data, size) : pages);
  });
}
}  // namespace

void forgetReleasedManagedMemory() {
  Ranges& ranges = lasting<Ranges>();
  const std::lock_guard lock(ranges.mutex);
  forgetIf(ranges, [](const Range& range) { return !isMappedByHost(range.data, range.size); });
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_amd_svm_attributes_set(void* data, size_t size, hsa_amd_svm_attribute_pair_t* pairs, size_t count) {
  if (!pairs) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  forgetReleasedManagedMemory();
  return withPages(data, size, IfUnknown::Add, [&](std::span<Attributes> pages) {
    for (const hsa_amd_svm_attribute_pair_t& pair : std::span(pairs, count)) setAttribute(pages, pair);
  });
}

hsa_status_t hsa_amd_svm_attributes_get(void* data, size_t size, hsa_amd_svm_attribute_pair_t* pairs, size_t count) {
  if (!pairs) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return withPages(data, size, IfUnknown::Refuse, [&](std::span<Attributes> pages) {
    for (hsa_amd_svm_attribute_pair_t& pair : std::span(pairs, count)) getAttribute(pages, pair);
  });
}

hsa_status_t hsa_amd_svm_prefetch_async(void* data, size_t size, hsa_agent_t agent, uint32_t dependencyCount,
                                        const hsa_signal_t* dependencies, hsa_signal_t completion) {
  return withPages(data, size, IfUnknown::Add, [&](std::span<Attributes> pages) {
    requireAgent(agent);
    setField(pages, &Attributes::prefetchedAgent, agent.handle);
    copyAfter(dependencyCount, dependencies, completion, [] {});
  });
}
