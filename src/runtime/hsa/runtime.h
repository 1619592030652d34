#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <system_error>

#include "runtime/hsa/api.h"
#include "swell/device.h"

// What every part of the runtime shares: the device, the two agents, and the way from a refusal to a status.
//
// The parts keep their state in objects that are never destroyed, because AMD's HIP runtime still calls in from the
// destructors of its own statics.
namespace swell::hsa {
constexpr hsa_agent_t kCpu{1}, kGpu{2};
/// Few, because libraries size their grids by it; even, because on RDNA two make a workgroup processor.
constexpr uint32_t kComputeUnits = 4;

/// The simulated GPU. Only for use once hsa_init has succeeded.
swell_device* device();
const swell_device_info& chip();
uint32_t wavesPerComputeUnit();

/// AMD's HIP runtime takes the times of events for nanoseconds, whatever frequency it is told.
constexpr uint64_t kTimestampHertz = 1'000'000'000;
inline uint64_t timestamp() { return swell_device_clock(device()) * (kTimestampHertz / chip().clock_hertz); }

/// Thrown to end a call with that status.
struct Refusal {
  hsa_status_t status;
};

/// AMD's own codes are not of HSA's type.
template <class Status>
[[noreturn]] void refuse(Status status) {
  throw Refusal{static_cast<hsa_status_t>(status)};
}

template <class Claim, class Status = hsa_status_t>
void require(const Claim& claim, Status otherwise = HSA_STATUS_ERROR_INVALID_ARGUMENT) {
  if (!claim) refuse(otherwise);
}

void requireInitialised();
void requireAgent(hsa_agent_t agent);
inline bool isGpu(hsa_agent_t agent) { return agent.handle == kGpu.handle; }

/// The body of a call of the API.
template <class Work>
hsa_status_t guarded(Work work) {
  try {
    requireInitialised();
    work();
    return HSA_STATUS_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::bad_alloc&) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  } catch (const std::system_error&) {  // a thread could not start
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
}

/// An iteration ends with the first status of its callback that is not success, and returns that.
inline void continueIf(hsa_status_t status) { require(status == HSA_STATUS_SUCCESS, status); }

/// Where the answer to a query goes. The type must be named, because it is all that gives the answer's size.
class Answer {
 public:
  explicit Answer(void* place) : place_(place) { require(place); }

  template <class T>
  void set(const std::type_identity_t<T>& value) const {
    std::memcpy(place_, &value, sizeof value);
  }
  /// Fills `size` bytes, with zeros after the text.
  void setText(std::string_view text, size_t size) const {
    std::memset(place_, 0, size);
    text.copy(static_cast<char*>(place_), size);
  }

 private:
  void* place_;
};

template <class State>
State& lasting() {
  static State& state = *new State;
  return state;
}

inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// Frees the result, after printing what it has to say. Returns whether it is a success.
bool report(swell_result* result);

struct FreeOnDevice {
  void operator()(void* data) const { swell_device_free(device(), data); }
};
template <class T>
using DevicePointer = std::unique_ptr<T, FreeOnDevice>;

/// Zeroed items of the runtime's own, which kernels reach too.
template <class T>
DevicePointer<T[]> allocateOnDevice(size_t count, const char* name) {
  void* const data = swell_device_allocate(device(), count * sizeof(T), 0, name);
  require(data, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  return DevicePointer<T[]>(static_cast<T*>(data));
}
}  // namespace swell::hsa
