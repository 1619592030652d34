// The C API's device and its memory.
#include "api/device.h"

#include <bit>
#include <cstdlib>
#include <sstream>

#include "api/c_arguments.h"
#include "sim/address_map.h"
#include "sim/sanitize/fresh_memory.h"

namespace swell {
namespace {
constexpr std::string_view kDefaultChip = "gfx942";
constexpr uint64_t kCountedClockHertz = 1'000'000'000;
constexpr size_t kLeastAlignment = 4096;

std::vector<std::string> flagsOfExec() {
  const char* const text = std::getenv(kDeviceFlagsVariable);
  std::istringstream stream(text ? text : "");
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

void createDevice(const char* const* flags, uint32_t options, swell_device** device) {
  if (!device) fail("the place for the device is NULL");
  *device = nullptr;
  if (options & ~uint32_t{SWELL_HOST_CLOCK | SWELL_UNDER_EXEC}) fail("a device has no option 0x{:x}", options);
  std::vector<std::string> words = readFlags(flags);
  if (options & SWELL_UNDER_EXEC) std::ranges::copy(flagsOfExec(), std::back_inserter(words));
  Request request = parseRequest(Command::Run, words, Caller::Library);
  if (!request.compilingFlag.empty())
    fail("{} is a flag for loading a module, not for a device", request.compilingFlag);
  sim::checkRequest({}, request.simulator);

  const sim::Clock clock = options & SWELL_HOST_CLOCK ? sim::Clock::Host : sim::Clock::Counted;
  auto configured = std::make_shared<ConfiguredDevice>(std::move(request), clock);
  if (const char* const folder = std::getenv(kJournalVariable); folder && options & SWELL_UNDER_EXEC)
    configured->journal.emplace(folder);
  *device = new swell_device{std::move(configured)};
}

uint64_t addressOf(const void* data) { return reinterpret_cast<uintptr_t>(data); }
}  // namespace

Target deviceTargetOf(const Request& request) {
  const Target target = findTarget(request.compiler.cpu.empty() ? kDefaultChip : request.compiler.cpu);
  if (target.isR600()) fail("{} has addresses of 32 bits, so it cannot share the host's memory", target.name);
  return target;
}

ConfiguredDevice::ConfiguredDevice(Request theRequest, sim::Clock clock)
    : request(std::move(theRequest)),
      chip(deviceTargetOf(request).name),
      targetId(swell::targetId(deviceTargetOf(request))),
      device(sim::Addressing::Host, clock) {
  const Target target = deviceTargetOf(request);
  info = {.struct_size = sizeof info,
          .chip = chip.c_str(),
          .target_id = targetId.c_str(),
          .wave_size = target.waveSize,
          .max_lds_bytes = target.maxLdsBytes,
          .max_workgroup_size = sim::kMaxWorkgroupSize,
          .max_scratch_bytes = sim::kMaxScratchBytes,
          .simds_per_unit = target.simdsPerCu,
          .max_waves_per_simd = target.maxWavesPerSimd,
          .has_images = target.hasImages,
          .has_xnack = target.xnack != Setting::Unsupported,
          .has_sramecc = target.sramecc != Setting::Unsupported,
          .clock_hertz = clock == sim::Clock::Host ? sim::kHostClockHertz : kCountedClockHertz,
          .lds_aperture = sim::kLdsAperture,
          .scratch_aperture = sim::kScratchAperture,
          .sanitizes = request.simulator.checks.any()};
}
}  // namespace swell

using swell::addressOf;

swell_result* swell_device_create(const char* const* flags, uint32_t options, swell_device** device) {
  return swell::collectResult([&](swell::Result&) { swell::createDevice(flags, options, device); });
}

void swell_device_destroy(swell_device* device) { delete device; }

const swell_device_info* swell_device_describe(const swell_device* device) {
  return device ? &device->shared->info : nullptr;
}

uint64_t swell_device_clock(const swell_device* device) { return device ? device->shared->device.now() : 0; }

void* swell_device_allocate(swell_device* device, size_t size, size_t alignment, const char* name) {
  if (!device || (alignment && !std::has_single_bit(alignment))) return nullptr;
  try {
    swell::sim::Device& simulated = device->shared->device;
    return swell::sim::hostPointer(
        simulated.allocate(size, std::max(alignment, swell::kLeastAlignment), name ? name : "an allocation"));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void* swell_device_allocate_uninitialised(swell_device* device, size_t size, size_t alignment, const char* name) {
  void* const data = swell_device_allocate(device, size, alignment, name);
  if (!data) return nullptr;
  swell::ConfiguredDevice& configured = *device->shared;
  if (configured.request.simulator.checks.has(swell::sim::Check::Uninitialised))
    swell::sim::markPagesAsFresh({static_cast<uint8_t*>(data), size});
  if (configured.findsLeaks()) configured.journal->addAllocation(addressOf(data), size, name ? name : "an allocation");
  return data;
}

int swell_device_free(swell_device* device, void* data) {
  if (!device) return 0;
  // First, because another thread may get the address as soon as it is free.
  if (device->shared->findsLeaks()) device->shared->journal->addRelease(addressOf(data));
  return device->shared->device.free(addressOf(data));
}

int swell_device_map(swell_device* device, void* data, size_t size, uint32_t access, const char* name) {
  constexpr uint64_t kHostAddresses = uint64_t{1} << 47;
  if (!device || !data || access > SWELL_READ_ONLY) return 0;
  if (addressOf(data) > kHostAddresses || size > kHostAddresses - addressOf(data)) return 0;
  try {
    device->shared->device.memory().share({.address = addressOf(data),
                                           .size = size,
                                           .data = static_cast<uint8_t*>(data),
                                           .isWritable = access == SWELL_READ_WRITE,
                                           .name = name ? name : "mapped host memory"});
    return 1;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

int swell_device_unmap(swell_device* device, void* data, size_t size) {
  return device && device->shared->device.memory().unshare(addressOf(data), size);
}

int swell_device_find(swell_device* device, const void* data, size_t size, swell_memory* whole) {
  const swell::sim::SharedRegion region =
      device ? device->shared->device.memory().find(addressOf(data), size) : nullptr;
  if (region && whole) *whole = {region->data, region->size};
  return region != nullptr;
}
